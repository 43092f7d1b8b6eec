/* Makes level 0 of a result, by cutting each batch of its plan. */
#ifndef FR_JOB_BATCHES_H
#define FR_JOB_BATCHES_H

#include "clip/clip.h"
#include "mesh/result.h"

/* Fills in the defaults of the result's options and of each group's, and sets the fragments, sites, centers, bonds and
 * the first ledger. It runs as the current phase of the call. The watcher may be NULL. It sees a cut only if that makes
 * all of level 0, with nothing joined or left out. */
fr_status fr_batches_break(fr_result *result, fr_arena *scratch, fr_watcher *watcher);

#endif
