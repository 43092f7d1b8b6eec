/* A cluster's jobs, in Redis: the operations of board.lua. Equal jobs share a task, which one worker at a time holds by
 * a lease. Every function may be called from any thread. */
#ifndef SERVER_CLUSTER_BOARD_H
#define SERVER_CLUSTER_BOARD_H

#include "cluster/redis.h"
#include "jobs/order.h"
#include "settings.h"
#include "store/job_queue.h"

/* Carries the id of each job that ends. */
#define BOARD_CHANNEL "fracture:1:ends"

typedef struct board {
    const settings *limits;
    redis *server;
    char node[JOB_ID_SIZE];
} board;

typedef struct board_job {
    job_record record; /* A call's sequence is 0. */
    phase_times times;
} board_job;

/* A task that this node holds. */
typedef struct board_lease {
    char task[JOB_ID_SIZE], token[JOB_ID_SIZE];
    unsigned crashes;
    double queued_seconds;
} board_lease;

bool board_open(board *self, const settings *limits, problem *error);

/* Clears away what has expired and counts the waiting tasks. No other call tries a server known to be away. */
bool board_tidy(const board *self, uint64_t *queued, problem *error);

/* ---- For nodes that take requests ---- */

/* A call is a job that is not listed, and is cancelled unless board_find_ended keeps renewing it. */
bool board_add(const board *self, const char *id, const order *wanted, bool is_call, problem *error);
bool board_add_hit(const board *self, const char *id, const char *key, const char *report, problem *error);
bool board_cancel(const board *self, const char *id, problem *error);
bool board_list(const board *self, const job_filter *filter, job_visitor visit, void *user, problem *error);

/* Gives the record without its report, or an empty id if there is none. */
bool board_get(const board *self, const char *id, board_job *out, problem *error);

/* Visits those of the ids, which spaces separate, that are not under way. */
bool board_find_ended(const board *self, const char *ids, bool renews, void (*visit)(void *user, const char *id),
                      void *user, problem *error);

/* ---- For workers ---- */

/* Waits a moment for a new task or, if `stale`, takes one whose lease has run out. Returns false if there is none.
 * Otherwise `wanted` is the task's order, or `refusal` says why this node cannot make one.
 * `crashes_held` is the most crashes that any task now on this node has seen. */
bool board_take(const board *self, bool stale, unsigned crashes_held, board_lease *lease, order *wanted,
                problem *refusal);

typedef enum board_verdict {
    BOARD_DONE,
    BOARD_LOST, /* The task is another's now, or was cancelled. */
    BOARD_AWAY,
} board_verdict;

board_verdict board_renew(const board *self, const board_lease *lease, double progress);
board_verdict board_hand_back(const board *self, const board_lease *lease);
board_verdict board_finish(const board *self, const board_lease *lease, const board_job *ended);

#endif
