/* Rays and distances in a solid's BVH, in lattice coordinates. `root` is 0 for the whole solid, or a body's root. */
#ifndef FR_MESH_RAY_H
#define FR_MESH_RAY_H

#include "geometry/triangle.h"
#include "mesh/solid.h"

typedef struct fr_hit {
    uint32_t triangle; /* FR_NONE for a miss. */
    double distance;   /* In lengths of the direction; `reach` for a miss. */
} fr_hit;

/* How many bodies hold the point, once fr_ray_round has rounded it. */
fr_winding fr_ray_winding(const fr_solid *solid, uint32_t root, fr_vec3 point);

/* The same for the whole solid, given the `number` at another `x` on the ray's line, off the surface. The point must be
 * one that fr_ray_round leaves alone. */
fr_winding fr_ray_winding_from(const fr_solid *solid, fr_vec3 point, int32_t x, int number);

/* The nearest triangle, facing either way, at a distance above 0 and below `reach`, which may be infinite. A ray
 * cannot slip between two triangles that share an edge. */
fr_hit fr_ray_cast(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach);

/* fr_ray_cast that takes 1 from `steps` for each box and triangle it enters. When none are left it gives the nearest
 * hit so far, which may be a miss. */
fr_hit fr_ray_try(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach,
                  int64_t *steps);

/* The nearest triangle at a distance below `reach`, which may be infinite. */
fr_hit fr_surface_nearest(const fr_solid *solid, fr_vec3 place, double reach);

/* The distance to the surface, or `reach` if that is less. */
static inline double fr_surface_distance(const fr_solid *solid, fr_vec3 place, double reach)
{
    return fr_surface_nearest(solid, place, reach).distance;
}

#endif
