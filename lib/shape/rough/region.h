/* Finds the planar regions of a surface: connected triangles in one plane, with one material, whose attributes are one
 * linear function of place. A point can slide within a region, and its triangles can be replaced, without a visible
 * change. */
#ifndef FR_SHAPE_ROUGH_REGION_H
#define FR_SHAPE_ROUGH_REGION_H

#include "mesh/solid.h"

/* Rounding may leave a point of a region this many lattice steps from its plane. */
#define FR_REGION_SLACK 6

typedef struct fr_regions {
    uint32_t *seeds;     /* For each triangle, the one that its region grew from, which is the largest. */
    uint32_t *opposites; /* As in mesh/edges.h. */
} fr_regions;

/* These read only the points, triangles, attributes and layout of `surface`, which may be open. */
fr_status fr_regions_find(fr_arena *arena, const fr_solid *surface, fr_regions *regions);

/* Whether a triangle is too thin to have a plane. Its region holds no other. */
bool fr_region_is_sliver(const fr_solid *surface, uint32_t seed);

/* The attributes that a region, which is no sliver, has at a place. */
void fr_region_row(const fr_solid *surface, uint32_t seed, fr_vec3 place, float *row);

static inline bool fr_regions_is_border(const fr_regions *regions, uint32_t edge)
{
    uint32_t opposite = regions->opposites[edge];
    return opposite == FR_NONE || regions->seeds[opposite / 3] != regions->seeds[edge / 3];
}

#endif
