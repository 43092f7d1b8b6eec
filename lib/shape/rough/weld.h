/* Where many cells meet in one corner, rounding may leave several points there, and not the same ones on both sides of
 * a wall. Welding them lets the two sides share their rough triangles. */
#ifndef FR_SHAPE_ROUGH_WELD_H
#define FR_SHAPE_ROUGH_WELD_H

#include "base/numbering.h"
#include "mesh/fragment.h"

/* The points to which others are welded. It starts zeroed. */
typedef struct fr_welds {
    fr_numbering cubes;
    FR_LIST(fr_point) points; /* For each cube. */
} fr_welds;

/* Adds those of a face's corners that are near no earlier one. */
fr_status fr_welds_add(fr_arena *scratch, fr_welds *welds, const fr_fragment *fragment, const fr_face *face);

/* Moves the fragment's points that are near a weld onto it. They keep their numbers, so some may then be equal. */
void fr_welds_apply(const fr_welds *welds, fr_fragment *fragment);

#endif
