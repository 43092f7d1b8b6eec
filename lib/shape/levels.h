/* Breaks fragments again, once for each entry of `levels`. */
#ifndef FR_SHAPE_LEVELS_H
#define FR_SHAPE_LEVELS_H

#include "mesh/result.h"

#define FR_MOST_LEVEL_FRAGMENTS 10000000 /* Of all levels together. */

/* Takes a result that holds level 0, with its sites, centers and bonds, and leaves it with all levels as result.h lays
 * them out, but for the volume. A face that a fragment inherits has no `neighbour`. It runs as the current phase of the
 * call. */
fr_status fr_levels_refine(fr_result *result);

#endif
