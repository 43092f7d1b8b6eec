/* Lets cracks wander over small triangles. The solid's points are shifted along its surface before the flat cut, and
 * sent back after it, which bends the cracks and leaves the surface as it was. */
#ifndef FR_SHAPE_ROUGH_BEND_H
#define FR_SHAPE_ROUGH_BEND_H

#include "shape/rough/field.h"

/* Makes a bent copy of the field's solid in `arena`, which shares all but its points and nodes. `*bent` is NULL if no
 * point would move. */
fr_status fr_bend(fr_arena *arena, const fr_rough_field *field, const fr_solid **bent);

/* Where a point of the field's bent solid belongs. One on the surface goes to the same place in its triangle, and the
 * others follow the nearest of those, less and less with depth. */
fr_point fr_unbend(const fr_rough_field *field, fr_point point);

#endif
