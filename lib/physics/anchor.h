/* Which fragments are held in place. */
#ifndef FR_PHYSICS_ANCHOR_H
#define FR_PHYSICS_ANCHOR_H

#include "mesh/result.h"

/* Marks the fragments, of all levels, that touch the job's `anchor`, as the current phase of the call. */
fr_status fr_anchors_find(fr_result *result);

#endif
