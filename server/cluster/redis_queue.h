/* A cluster's jobs, in Redis: the operations of redis_queue.lua. Equal jobs share a task, which one worker at a time
 * holds by a lease. Every function may be called from any thread. */
#ifndef SERVER_CLUSTER_REDIS_QUEUE_H
#define SERVER_CLUSTER_REDIS_QUEUE_H

#include "cluster/redis.h"
#include "jobs/job_spec.h"
#include "settings.h"
#include "store/job_queue.h"

/* The pub/sub channel that announces the id of each job that ends. */
#define REDIS_QUEUE_CHANNEL "fracture:1:ends"

typedef struct redis_queue {
    const settings *limits;
    redis *server;
    char node[JOB_ID_SIZE];
} redis_queue;

typedef struct cluster_job {
    job_record record; /* A call's sequence is 0. */
    phase_times times;
} cluster_job;

/* A task that this node holds. */
typedef struct task_lease {
    char task[JOB_ID_SIZE], token[JOB_ID_SIZE];
    unsigned crashes;
    double queued_seconds;
    bool proved_large; /* Once it is released, it passes no others. */
} task_lease;

bool redis_queue_open(redis_queue *self, const settings *limits, problem *error);

/* Deletes what has expired and counts the waiting tasks. It is the only call that tries a server known to be
 * unreachable. It works at Redis's maxmemory too, but then sets `error`, since no job can be added. */
bool redis_queue_expire(const redis_queue *self, uint64_t *queued, problem *error);

/* ---- For nodes that take requests ---- */

/* A call is the job behind a synchronous request. It is not listed, and is cancelled unless redis_queue_find_ended
 * keeps renewing it. */
bool redis_queue_add(const redis_queue *self, const char *id, const job_spec *spec, bool is_call, bool is_small,
                     problem *error);
bool redis_queue_add_hit(const redis_queue *self, const char *id, const char *key, const char *report, problem *error);
bool redis_queue_cancel(const redis_queue *self, const char *id, problem *error);
bool redis_queue_list(const redis_queue *self, const job_filter *filter, job_visitor visit, void *user, problem *error);

/* Gives the record without its report, or an empty id if there is none. */
bool redis_queue_get(const redis_queue *self, const char *id, cluster_job *out, problem *error);

/* Visits those of the ids, which spaces separate, that are not under way. */
bool redis_queue_find_ended(const redis_queue *self, const char *ids, bool renews,
                            void (*visit)(void *user, const char *id), void *user, problem *error);

/* ---- For workers ---- */

typedef enum task_choice {
    TASK_NEXT,  /* The oldest, waiting a moment for one. */
    TASK_SMALL, /* The oldest small one, ahead of its turn. */
    TASK_STALE, /* One whose lease has run out. */
} task_choice;

/* Returns false if there is no such task.
 * Otherwise `spec` is the task's job spec, or `refusal` says why this node cannot make one.
 * `crashes_held` is the most crashes that any task now on this node has seen. */
bool redis_queue_take(const redis_queue *self, task_choice choice, unsigned crashes_held, task_lease *lease,
                      job_spec *spec, problem *refusal);

typedef enum lease_status {
    LEASE_OK,
    LEASE_LOST, /* The task is another's now, or was cancelled. */
    LEASE_UNREACHABLE,
} lease_status;

lease_status redis_queue_renew(const redis_queue *self, const task_lease *lease, double progress);
lease_status redis_queue_release(const redis_queue *self, const task_lease *lease);
lease_status redis_queue_finish(const redis_queue *self, const task_lease *lease, const cluster_job *ended);

#endif
