/* Triangulates a short loop by cutting off the ear with the shortest diagonal, again and again. It gives up where
 * geometry/sweep.h would not. */
#ifndef FR_GEOMETRY_EARS_H
#define FR_GEOMETRY_EARS_H

#include "geometry/lattice.h"
#include "geometry/planar.h"

#define FR_EARS_MOST 64 /* Corners. */

/* Gives `count` - 2 triangles that index the places. False unless each is an ear, as fr_is_ear has it. */
bool fr_ears_cut(const fr_vec2 *places, uint32_t count, double sliver, fr_corners *triangles);

#endif
