/* Rays through a solid's tree, in lattice coordinates. `root` is 0 for the whole solid, or a body's root. */
#ifndef FR_MESH_RAY_H
#define FR_MESH_RAY_H

#include "mesh/solid.h"

/* Winding numbers are taken at multiples of a step divided by this. */
#define FR_RAY_SUBSTEPS 128

typedef struct fr_winding {
    int number;  /* How many bodies hold the point. */
    bool grazes; /* The ray met an edge, or began on a face. If not, the point is certainly off the surface. */
} fr_winding;

typedef struct fr_hit {
    uint32_t triangle; /* FR_NONE for a miss. */
    double distance;   /* In lengths of the direction; `reach` for a miss. */
} fr_hit;

/* The nearest point at which winding numbers are taken. */
fr_vec3 fr_ray_round(fr_vec3 point);

/* Exact for the rounded point. One on the surface counts as if moved a little along +x, less along +y and least along
 * +z. */
fr_winding fr_ray_winding(const fr_solid *solid, uint32_t root, fr_vec3 point);

/* The nearest triangle, facing either way, at a distance above 0 and below `reach`, which may be infinite. A ray
 * cannot slip between two triangles that share an edge. */
fr_hit fr_ray_cast(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach);

/* fr_ray_cast that takes 1 from `steps` for each box and triangle it enters. When none are left it gives the nearest
 * hit so far, which may be a miss. */
fr_hit fr_ray_try(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach,
                  int64_t *steps);

#endif
