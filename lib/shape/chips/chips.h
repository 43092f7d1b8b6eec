/* Takes chips off the edges where cracks meet the surface. */
#ifndef FR_SHAPE_CHIPS_CHIPS_H
#define FR_SHAPE_CHIPS_CHIPS_H

#include "mesh/result.h"

#define FR_MOST_CHIPPED 1000 /* Fragments of one job. */
#define FR_MOST_CHIPS 8      /* Of one fragment. */

/* Chips the finest level, whose cuts are already rough and whose colliders and bonds are made. The chips follow that
 * level's other fragments, in their order. */
fr_status fr_chips_take(fr_result *result, fr_arena *scratch);

/* Bonds each chip to the fragment that it came from, and hands on to it the part of that one's bonds that it carries.
 * The chips of fragment i are those from `starts[i]` up to `starts[i + 1]`. */
fr_status fr_chips_bond(fr_result *result, fr_arena *scratch, const uint32_t *starts);

#endif
