/* The requests on this node that wait for a job on the board to end. */
#ifndef SERVER_CLUSTER_WAITING_H
#define SERVER_CLUSTER_WAITING_H

#include "cluster/board.h"
#include "jobs/jobs.h"

typedef struct waiting waiting;

waiting *waiting_start(const board *shared, blob_store *store, problem *error);

/* Each answers its party once, perhaps before it returns: when the job ends, storage is away or the node stops. */
void waiting_add_watcher(waiting *self, const char *id, job_watcher *watcher);
void waiting_add_caller(waiting *self, const char *id, const order *wanted, waiter *party);

/* Takes a watcher or a caller away, and cancels a caller's call. Returns false if it is not waiting. */
bool waiting_remove(waiting *self, const void *party);

/* Answers everyone, now and from now on. */
void waiting_stop(waiting *self);

/* Accepts NULL. */
void waiting_destroy(waiting *self);

#endif
