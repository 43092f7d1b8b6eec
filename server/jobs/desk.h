/* Where requests hand in their work: to this process alone, or to a cluster. Every operation may be called from any
 * thread. Each does what the function of its name in scheduler.h or jobs.h does. */
#ifndef SERVER_JOBS_DESK_H
#define SERVER_JOBS_DESK_H

#include "jobs/jobs.h"

typedef struct desk desk;

struct desk {
    bool (*submit)(desk *self, order *wanted, waiter *party, problem *error);
    bool (*create)(desk *self, order *wanted, char id[JOB_ID_SIZE], problem *error);
    bool (*cancel)(desk *self, const char *id, problem *error);
    void (*watch)(desk *self, const char *id, job_watcher *watcher);
    bool (*list)(desk *self, const job_filter *filter, job_visitor visit, void *user, problem *error);

    /* These four never wait for storage. */
    bool (*withdraw)(desk *self, waiter *party);
    bool (*unwatch)(desk *self, const char *id, job_watcher *watcher);
    void (*count)(desk *self, uint64_t *queued, uint64_t *running);
    bool (*is_ready)(desk *self);

    /* Puts running jobs back in the queue, and answers everyone who waits, now and from now on. */
    void (*stop)(desk *self);
    void (*destroy)(desk *self);
};

/* Takes `queue`, whatever happens. */
desk *local_desk_open(const settings *limits, job_queue *queue, blob_store *store, problem *error);

#endif
