/* Where the points of a solid's surface may slide. Creases are the edges that none may cross: sharp edges, seams, and
 * the borders of planar regions whose triangles are large. Between creases a point follows the surface. */
#ifndef FR_SHAPE_ROUGH_SURFACE_H
#define FR_SHAPE_ROUGH_SURFACE_H

#include "shape/rough/region.h"

/* Rounding may leave a point of the surface this many lattice steps from it. */
#define FR_ROUGH_SLACK 16

/* Of the angle between two triangles whose edge is just sharp. */
#define FR_CREASE_COSINE 0.72

/* Landing on a curved surface lengthens a shift by this factor at most. */
#define FR_LANDING_STRETCH 1.15

typedef struct fr_rough_surface {
    const fr_solid *solid;
    uint32_t *opposites;
    fr_vec3 *normals; /* For each point, or zero on a crease. */
    bool *is_crease;  /* For each edge. */
    bool *is_corner;  /* For each point, whether creases end, bend or meet there. */
    bool *has_crease; /* For each node of the BVH. */
} fr_rough_surface;

/* A triangle is large if it has an edge over `longest` steps. */
fr_status fr_rough_surface_make(fr_arena *arena, const fr_solid *solid, double longest, fr_rough_surface *surface);

/* The part of a shift that is left by the creases and corners within `reach`, and by the `nearest` triangle: it runs
 * along a face or a crease, and is zero at a corner. It grows to the whole shift at `reach`, and is never longer. */
fr_vec3 fr_rough_surface_slide(const fr_rough_surface *surface, uint32_t nearest, fr_vec3 place, double reach,
                               fr_vec3 shift);

/* Where a point of `triangle` lands on the surface after a shift. It stops at creases. */
fr_point fr_rough_surface_land(const fr_rough_surface *surface, uint32_t triangle, fr_point rest, fr_vec3 shift);

/* Turns the attributes of a corner at `rest` into those at `moved`, on the same side of any seam. */
void fr_rough_surface_carry(const fr_rough_surface *surface, uint32_t material, fr_point rest, fr_point moved,
                            float *row);

#endif
