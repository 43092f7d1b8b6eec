/* The stages of one job, in order. */
#ifndef FR_JOB_STAGES_H
#define FR_JOB_STAGES_H

#include "mesh/result.h"

/* Fills a result that has only its arena, solid, options and key. */
fr_status fr_stages_run(fr_result *result);

#endif
