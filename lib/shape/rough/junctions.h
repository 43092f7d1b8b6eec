/* Where several cells meet in one line, one side of a wall may have more corners along it than the other. This gives
 * both sides the same corners, so that they can share their rough triangles. */
#ifndef FR_SHAPE_ROUGH_JUNCTIONS_H
#define FR_SHAPE_ROUGH_JUNCTIONS_H

#include "mesh/fragment.h"

/* Splits the outline of a linked fragment's flat face at the corners of its other side. The fragment's new points and
 * triangles go in `arena`, and its faces stay where they are. It gives up when `*work_left` runs out. */
fr_status fr_junctions_split(fr_arena *arena, fr_fragment_list *fragments, uint32_t number, const fr_face *face,
                             int64_t *work_left);

#endif
