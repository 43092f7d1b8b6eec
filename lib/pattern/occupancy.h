/* A coarse grid of the places that are known to lie inside or outside a solid. It spares most rays. */
#ifndef FR_PATTERN_OCCUPANCY_H
#define FR_PATTERN_OCCUPANCY_H

#include "mesh/ray.h"

#define FR_OCCUPANCY_SIDE 32
#define FR_OCCUPANCY_UNKNOWN (-1)

typedef struct fr_occupancy {
    fr_vec3 low, scale;
    /* By z and y: for the winding numbers 0 and 1, a bit for each x that is known to have it. */
    uint32_t rows[FR_OCCUPANCY_SIDE][FR_OCCUPANCY_SIDE][2];
} fr_occupancy;

void fr_occupancy_make(fr_occupancy *occupancy, const fr_solid *solid);

/* The winding number of all places within a step of the point, which is 0 or 1, or else FR_OCCUPANCY_UNKNOWN. */
static inline int fr_occupancy_winding(const fr_occupancy *self, fr_vec3 point)
{
    int at[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        at[k] = (int)fr_min(fr_max((point.at[k] - self->low.at[k]) * self->scale.at[k], 0), FR_OCCUPANCY_SIDE - 1);
    const uint32_t *row = self->rows[at[2]][at[1]];
    return (int)((row[0] >> at[0] & 1) + 2 * (row[1] >> at[0] & 1)) - 1;
}

/* What fr_ray_winding gives for a point in the solid's bounds that fr_ray_round leaves alone, by a ray that ends at the
 * nearest known place. */
fr_winding fr_occupancy_cast(const fr_occupancy *occupancy, const fr_solid *solid, fr_vec3 point);

#endif
