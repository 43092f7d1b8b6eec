/* Takes one order through the library and into the blob store. */
#ifndef SERVER_JOBS_COMPUTE_H
#define SERVER_JOBS_COMPUTE_H

#include <stdatomic.h>

#include "base/pool.h"
#include "jobs/order.h"
#include "settings.h"

typedef struct workshop {
    const settings *limits;
    blob_store *store;
    pool *workers;
} workshop;

/* How other threads follow and stop a computation. */
typedef struct compute_control {
    _Atomic double progress;
    atomic_bool stop;
} compute_control;

/* Runs on one of the workshop's workers. It frees the order's upload as soon as that is no longer needed. */
void compute_order(const workshop *shop, order *wanted, compute_control *control, outcome *out);

#endif
