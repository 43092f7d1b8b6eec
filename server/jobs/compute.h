/* Takes one order through the library and into the blob store. */
#ifndef SERVER_JOBS_COMPUTE_H
#define SERVER_JOBS_COMPUTE_H

#include <stdatomic.h>

#include "base/pool.h"
#include "jobs/memory.h"
#include "jobs/order.h"
#include "jobs/prepared.h"
#include "settings.h"

typedef struct workshop {
    const settings *limits;
    blob_store *store;
    pool *workers;
    unsigned worker_count;
    memory_ledger *memory;
    mesh_shelf *shelf;
    double trial_seconds; /* A computation that takes longer is put back. 0 is no limit. */
} workshop;

/* How other threads follow and stop a computation. */
typedef struct compute_control {
    _Atomic double progress;
    atomic_bool stop;
    memory_account account;
} compute_control;

/* A product that is written, and that only has to reach stable storage. */
typedef struct product_draft {
    blob_draft *blob; /* NULL if the outcome is final. */
    buffer note;
    double began;
} product_draft;

/* Runs on one of the workshop's workers. Returns false, with nothing in `out`, if the order is put back: it gave way
 * to others, and is to be computed again. `draft` must be zeroed. */
bool compute_order(const workshop *shop, order *wanted, compute_control *control, outcome *out, product_draft *draft);

/* Makes the outcome final. It holds none of the job's memory and mostly waits, so it needs no worker. */
void compute_commit(blob_store *store, product_draft *draft, outcome *out);

#endif
