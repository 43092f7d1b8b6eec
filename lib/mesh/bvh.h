/* Builds the BVH over a solid's triangles. */
#ifndef FR_MESH_BVH_H
#define FR_MESH_BVH_H

#include <string.h>

#include "geometry/triangle.h"
#include "mesh/solid.h"

/* Edges are numbered in 32 bits, and FR_BVH_MOST_DEPTH relies on it too. */
#define FR_BVH_MOST_TRIANGLES ((size_t)1 << 28)

/* Replaces the solid's triangles, nodes and bodies with new lists in `arena`. `owners` names the body of each triangle,
 * or is FR_NONE to leave it out. There must be a body, and each must have a triangle. Bodies keep their numbers. */
fr_status fr_bvh_build(fr_context *context, fr_arena *arena, fr_solid *solid, const uint32_t *owners,
                       uint32_t body_count);

/* The two halves of fr_bvh_build: all but the boxes, and the boxes. Points may be renumbered in between. */
fr_status fr_bvh_arrange(fr_context *context, fr_arena *arena, fr_solid *solid, const uint32_t *owners,
                         uint32_t body_count, uint32_t most_in_leaf);
fr_status fr_bvh_fit(fr_context *context, fr_solid *solid);

/* The body that holds a triangle. */
uint32_t fr_bvh_body(const fr_solid *solid, uint32_t triangle);

static inline fr_vec3 fr_triangle_corner(const fr_solid *solid, size_t triangle, int corner)
{
    return fr_point_vector(solid->points.items[solid->triangles.items[triangle].points[corner]]);
}

/* Points outward, and is as long as twice the area in lattice units. It is exact. */
static inline fr_vec3 fr_triangle_normal(const fr_solid *solid, size_t triangle)
{
    fr_vec3 first = fr_triangle_corner(solid, triangle, 0);
    return fr_vec3_cross(fr_vec3_sub(fr_triangle_corner(solid, triangle, 1), first),
                         fr_vec3_sub(fr_triangle_corner(solid, triangle, 2), first));
}

/* Of the cone from the origin to a triangle. It is exact. */
static inline fr_wide fr_triangle_six_volumes(const fr_solid *solid, size_t t)
{
    const uint32_t *indices = solid->triangles.items[t].points;
    const fr_point *points = solid->points.items;
    const fr_point *corners[3] = {&points[indices[0]], &points[indices[1]], &points[indices[2]]};
    int64_t normal[3];
    fr_exact_normal(corners, normal);
    const int32_t *corner = corners[0]->at;
    return (fr_wide)normal[0] * corner[0] + (fr_wide)normal[1] * corner[1] + (fr_wide)normal[2] * corner[2];
}

/* Where the run of triangles that share the owner of `first` ends. Runs also end where fr_context_tick polls. */
static inline size_t fr_owner_run_end(const uint32_t *owners, size_t first, size_t count)
{
    size_t end = first + 1, limit = (first | 0x3fff) < count ? (first | 0x3fff) + 1 : count;
    if (memcmp(owners + first, owners + end, (limit - end) * sizeof *owners) == 0)
        return limit;
    while (owners[end] == owners[first])
        end++;
    return end;
}

#endif
