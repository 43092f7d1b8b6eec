/* Threads that run items in the order they came. Threads with nothing to do help the items that ask for it. */
#ifndef SERVER_BASE_POOL_H
#define SERVER_BASE_POOL_H

#include "fracture.h"

typedef struct pool pool;

/* It belongs to the caller and must live until `run` is called or it is withdrawn. */
typedef struct pool_item {
    void (*run)(void *user);
    void *user;
    struct pool_item *next;
} pool_item;

/* The name must outlast the pool. */
pool *pool_create(unsigned thread_count, const char *thread_name);

/* One thread for work that is to overlap the caller's. It keeps off the caller's present core, if there is another:
 * Linux tends to wake a thread where its waker runs, and the two would take turns. */
pool *pool_create_aside(const char *thread_name);

/* The threads run all that was submitted, and then end. */
void pool_close(pool *self);

/* Closes the pool and waits for that. */
void pool_join(pool *self);

/* Joins the pool if that has not been done. Accepts NULL. */
void pool_destroy(pool *self);

void pool_submit(pool *self, pool_item *item);

/* Returns false if a thread has already taken the item. */
bool pool_withdraw(pool *self, pool_item *item);

/* Submits an item that catches up with something. If it still waits from the last time, it runs once for both. */
void pool_resubmit(pool *self, pool_item *item);

/* How many items no thread is free to take. */
size_t pool_backlog(pool *self);

/* How many items run or wait. */
size_t pool_load(pool *self);

/* What fr_call.share asks for, to be called from a running item. Helpers leave between steps when items wait. */
void pool_share(pool *self, fr_step step, void *work);

#endif
