/* Sorts a solid's groups into batches. A batch is the groups that the same cells cut: usually all, or else those of one
 * rule. */
#ifndef FR_JOB_PLAN_H
#define FR_JOB_PLAN_H

#include "shape/breakage.h"

typedef struct fr_batch {
    const fr_solid *solid;
    fr_options *options;
    bool is_whole, is_share;  /* The second: it is one part of a rule, and may well stay in one piece. */
    fr_warning_list warnings; /* These two are left empty, for the cut. */
    fr_breakage breakage;
} fr_batch;

typedef FR_LIST(fr_batch) fr_batch_list;

/* Also fills in the defaults of the result's options, of which `given` is a copy, and of each group's. */
fr_status fr_batches_plan(fr_result *result, fr_arena *scratch, const fr_options *given, fr_batch_list *batches);

#endif
