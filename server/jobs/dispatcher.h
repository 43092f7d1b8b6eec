/* The interface through which routes submit and follow work, either in this process or on a cluster. Every operation
 * may be called from any thread. Each does what the function of its name in scheduler.h or jobs.h does. */
#ifndef SERVER_JOBS_DISPATCHER_H
#define SERVER_JOBS_DISPATCHER_H

#include "base/logger.h"
#include "jobs/jobs.h"

typedef struct dispatcher dispatcher;

struct dispatcher {
    bool (*submit)(dispatcher *self, job_spec *spec, waiter *subscriber, problem *error);
    bool (*create)(dispatcher *self, job_spec *spec, char id[JOB_ID_SIZE], problem *error);
    bool (*cancel)(dispatcher *self, const char *id, problem *error);
    void (*watch)(dispatcher *self, const char *id, job_watcher *watcher);
    bool (*list)(dispatcher *self, const job_filter *filter, job_visitor visit, void *user, problem *error);

    /* These four never wait for storage. */
    bool (*withdraw)(dispatcher *self, waiter *subscriber);
    bool (*unwatch)(dispatcher *self, const char *id, job_watcher *watcher);
    void (*count)(dispatcher *self, uint64_t *queued, uint64_t *running);
    bool (*is_ready)(dispatcher *self, problem *error);

    /* Puts running jobs back in the queue, and answers everyone who waits, now and from now on. */
    void (*stop)(dispatcher *self);
    void (*destroy)(dispatcher *self);
};

/* Takes `queue`, whatever happens. */
dispatcher *local_dispatcher_open(const settings *limits, job_queue *queue, blob_store *store, problem *error);

/* For a node in a cluster. Every node must see the same blobs in `store`. Redis need not be up yet. */
dispatcher *cluster_dispatcher_open(const settings *limits, blob_store *store, logger *log, problem *error);

#endif
