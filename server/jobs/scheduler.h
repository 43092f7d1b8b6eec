/* Gives job specs to the workers. Equal job specs share one task, which lives for as long as anyone waits for it. */
#ifndef SERVER_JOBS_SCHEDULER_H
#define SERVER_JOBS_SCHEDULER_H

#include "jobs/job_spec.h"
#include "settings.h"

typedef struct scheduler scheduler;

/* A subscriber to the outcome of a task. No callback runs under the scheduler's lock. */
typedef struct waiter {
    /* Called once, on a thread of the scheduler or by scheduler_stop, unless the waiter is withdrawn. The outcome is
     * borrowed. */
    void (*finished)(void *user, const outcome *result);
    void *user;

    /* May be NULL. It can come late, even after the waiter has gone, so it gets a context that outlives the waiter,
     * and comes once for all who wait at that moment. */
    void (*started)(void *context, const char *key);
    void *context;

    bool exempt; /* Was accepted earlier, so the limit of the queue does not apply. */

    struct task *task; /* The rest is the scheduler's. */
    double last_progress;
    struct waiter *next;
} waiter;

scheduler *scheduler_create(const settings *limits, blob_store *store);

/* Ends every task with 503, refuses new ones, and returns once every waiter has been told. */
void scheduler_stop(scheduler *self);
void scheduler_destroy(scheduler *self);

/* Empties `spec`, whatever happens. On success `subscriber` may be finished even before this returns. */
bool scheduler_submit(scheduler *self, job_spec *spec, waiter *subscriber, problem *error);

/* Returns false if it is too late, and `finished` is or will be called. */
bool scheduler_withdraw(scheduler *self, waiter *subscriber);

/* Tasks, however many wait for each. One that has left its worker and only waits for storage is neither. */
void scheduler_count(scheduler *self, uint64_t *queued, uint64_t *running);

/* Whether a small task would now go to the express thread. */
bool scheduler_uses_express(scheduler *self);

/* Whether the waiter's task is under way and is not small, by its looks or because it took too long. */
bool scheduler_is_large(scheduler *self, const waiter *subscriber);

double scheduler_progress(scheduler *self, const waiter *subscriber);

#endif
