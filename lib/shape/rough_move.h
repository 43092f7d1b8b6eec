/* Moves the points of walls by the field. */
#ifndef FR_SHAPE_ROUGH_MOVE_H
#define FR_SHAPE_ROUGH_MOVE_H

#include "shape/rough_field.h"
#include "shape/rough_wall.h"

/* Sets each wall's `moved`. Equal points move alike. Between its ends an edge could still meet a detail of the surface
 * that is finer than `spacing`: the ends of such an edge stay where they are. */
fr_status fr_walls_move(fr_arena *scratch, const fr_rough_field *field, double spacing, fr_wall *walls, size_t count);

#endif
