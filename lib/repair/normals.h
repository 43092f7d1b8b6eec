/* Gives every corner of a solid an attribute row with a normal. */
#ifndef FR_REPAIR_NORMALS_H
#define FR_REPAIR_NORMALS_H

#include "mesh/solid.h"

/* Takes triangles whose rows lie in `source_rows`, and gives the solid rows of its own, in `arena`. Corners that
 * share one of them have the same point and material. A zero normal becomes the mean, by area, of the triangles around
 * the point as far as the nearest creases of more than 40 degrees, or edges without an opposite. */
fr_status fr_normals_complete(fr_context *context, fr_arena *arena, fr_solid *solid, const float *source_rows,
                              const uint32_t *opposites);

#endif
