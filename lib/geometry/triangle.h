/* Questions about one triangle on the lattice: its normal, its distance from a point, and whether a ray crosses it. */
#ifndef FR_GEOMETRY_TRIANGLE_H
#define FR_GEOMETRY_TRIANGLE_H

#include "geometry/exact.h"
#include "geometry/lattice.h"

/* The normal in integers, twice the area long. */
static inline void fr_exact_normal(const fr_point *const corners[3], int64_t normal[3])
{
    const int32_t *a = corners[0]->at, *b = corners[1]->at, *c = corners[2]->at;
    int64_t ux = b[0] - a[0], uy = b[1] - a[1], uz = b[2] - a[2], vx = c[0] - a[0], vy = c[1] - a[1], vz = c[2] - a[2];
    normal[0] = uy * vz - uz * vy;
    normal[1] = uz * vx - ux * vz;
    normal[2] = ux * vy - uy * vx;
}

/* The squared distance from a place to the triangle, or `best` if that is less. */
double fr_triangle_squared_distance(const fr_point *points, const uint32_t corners[3], fr_vec3 place, double best);

/* Whichever of `a` and `b` is nearer to the target; `a` on a tie. */
static inline fr_vec3 fr_vec3_nearer(fr_vec3 target, fr_vec3 a, fr_vec3 b)
{
    fr_vec3 to_a = fr_vec3_sub(a, target), to_b = fr_vec3_sub(b, target);
    return fr_vec3_dot(to_b, to_b) < fr_vec3_dot(to_a, to_a) ? b : a;
}

/* The point of a triangle that is nearest to the target, in lattice units. */
fr_vec3 fr_triangle_nearest(const fr_vec3 corners[3], fr_vec3 target);

/* The exact side of a plane on which a ray starts: 1 where the normal points, or -1. It settles ties by moving the
 * start infinitesimally, and is 0 only if the start cannot leave the plane. */
typedef int (*fr_start_side)(void *ray, const int64_t normal[3], const fr_point *on_plane);

/* The one crossing rule for winding numbers. The ray runs along `axis`, in the `direction` 1 or -1. Returns 1 if it
 * leaves through the triangle, -1 if it enters, and otherwise 0. A start that lies in the triangle counts as outside.
 */
static inline __attribute__((always_inline)) int fr_ray_crossing(const fr_point *const corners[3], int axis,
                                                                 int direction, fr_start_side side_of, void *ray)
{
    int u = (axis + 1) % 3, v = (axis + 2) % 3;
    int64_t normal[3];
    fr_exact_normal(corners, normal);
    if (normal[axis] == 0)
        return 0;
    int facing = normal[axis] > 0 ? 1 : -1;
    for (int k = 0; k < 3; k++) {
        const fr_point *from = corners[k], *to = corners[(k + 1) % 3];
        int64_t inward[3] = {0};
        inward[u] = from->at[v] - to->at[v];
        inward[v] = to->at[u] - from->at[u];
        if (side_of(ray, inward, from) != facing)
            return 0;
    }
    int leaves = facing * direction, side = side_of(ray, normal, corners[0]);
    if (side == 0)
        return leaves < 0 ? -1 : 0;
    return side != leaves ? leaves : 0;
}

/* Winding numbers are taken at multiples of a step divided by this. */
#define FR_RAY_SUBSTEPS 128

/* The winding number of triangles about a point, summed along a ray toward +x. It is exact. A point on the surface
 * counts as if moved a little along +x, less along +y and least along +z. */
typedef struct fr_winding {
    int64_t origin[3]; /* In substeps. */
    int number;
    bool is_tied; /* The ray met an edge, or began on a face. If not, the point is certainly off the surface. */
} fr_winding;

/* The nearest point at which winding numbers are taken. */
static inline fr_vec3 fr_ray_round(fr_vec3 point)
{
    for (int k = 0; k < 3; k++)
        point.at[k] = floor(point.at[k] * FR_RAY_SUBSTEPS + 0.5) / FR_RAY_SUBSTEPS;
    return point;
}

/* The point is within the lattice's reach, and one that fr_ray_round leaves alone. */
static inline fr_winding fr_winding_begin(fr_vec3 point)
{
    fr_vec3 fine = fr_vec3_scale(point, FR_RAY_SUBSTEPS);
    return (fr_winding){.origin = {(int64_t)fine.x, (int64_t)fine.y, (int64_t)fine.z}};
}

/* Counts a triangle that the ray's line meets. */
void fr_winding_cross(fr_winding *winding, const fr_point *points, const uint32_t corners[3]);

static inline bool fr_winding_line_meets(fr_winding *winding, const fr_point *points, const uint32_t corners[3])
{
    /* Offsets are at most 2^31, so twice an area fits. */
    int64_t y[3], z[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        y[k] = (int64_t)points[corners[k]].at[1] * FR_RAY_SUBSTEPS - winding->origin[1];
        z[k] = (int64_t)points[corners[k]].at[2] * FR_RAY_SUBSTEPS - winding->origin[2];
    }
    int64_t u = y[1] * z[2] - z[1] * y[2], v = y[2] * z[0] - z[2] * y[0], w = y[0] * z[1] - z[0] * y[1];
    if (((u | v | w) & (-u | -v | -w)) < 0) /* Their signs differ. */
        return false;
    if (y[0] == y[1] && y[0] == y[2] && z[0] == z[1] && z[0] == z[2]) /* It has no area, and lies along the ray. */
        return false;
    winding->is_tied |= u == 0 || v == 0 || w == 0;
    return true;
}

static inline void fr_winding_add(fr_winding *winding, const fr_point *points, const uint32_t corners[3])
{
    if (fr_winding_line_meets(winding, points, corners))
        fr_winding_cross(winding, points, corners);
}

#endif
