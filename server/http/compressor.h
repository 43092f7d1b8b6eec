/* Makes the compressed copies of results and puts them in the store, on threads of its own. Those who ask for the same
 * copy at the same time share one compression. */
#ifndef SERVER_HTTP_COMPRESSOR_H
#define SERVER_HTTP_COMPRESSOR_H

#include "http/coding.h"

typedef struct compressor compressor;

/* It belongs to the caller and must live until `finished` is called. */
typedef struct copy_waiter {
    /* Called once, on any thread. It takes the descriptor of `copy`, which is NULL if none came in time. */
    void (*finished)(void *user, const blob *copy);
    void *user;
    double deadline; /* By clock_seconds. A compression that has begun goes on without its waiters. */
    struct copy_waiter *next;
} copy_waiter;

/* NULL if memory or threads are short. */
compressor *compressor_create(blob_store *store, unsigned thread_count);

/* Finds or makes the copy of `result`, which is only borrowed. It does not wait. */
void compressor_submit(compressor *self, const char key[FR_HASH_SIZE], const blob *result, content_coding coding,
                       copy_waiter *waiter);

/* Gives up all compressions, now and from now on. */
void compressor_stop(compressor *self);

/* Accepts NULL. */
void compressor_destroy(compressor *self);

#endif
