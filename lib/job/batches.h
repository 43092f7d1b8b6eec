/* Makes level 0 of a result, by cutting each batch of its plan. */
#ifndef FR_JOB_BATCHES_H
#define FR_JOB_BATCHES_H

#include "mesh/result.h"

/* Fills in the defaults of the result's options and of each group's, and sets the fragments, sites, centers, bonds and
 * the first ledger. It runs as the current phase of the call. */
fr_status fr_batches_break(fr_result *result, fr_arena *scratch);

#endif
