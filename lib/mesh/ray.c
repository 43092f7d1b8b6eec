#include "mesh/ray.h"

#include <string.h>

#include "base/simd.h"
#include "mesh/bvh.h"

/* Boxes grow by this many steps, so that rounding never hides a triangle that lies in a box's side. */
#define BOX_MARGIN 0x1p-12
#define SUBSTEP_BITS __builtin_ctz(FR_RAY_SUBSTEPS)

typedef struct ray {
    fr_vec3 origin, inverse;
    int across[2], along;
    double shear[2];
    size_t near[3], far[3]; /* Where in a node the sides are by which it enters and leaves the box. */
    fr_vec3 ahead, behind;  /* The origin, moved by the margin along each axis with the ray, and against it. */
} ray;

/* The whole numbers on either side of a ray along x, and the ends of its stretch. */
typedef struct ray_path {
    const fr_bvh_node *nodes;
    fr_four_ints below, above;
} ray_path;

static inline bool is_on_path(const void *query, uint32_t index)
{
    const ray_path *path = query;
    const fr_bvh_node *node = &path->nodes[index];
    fr_four_ints ahead = path->below - *(const fr_four_ints *)node->low;
    fr_four_ints behind = *(const fr_four_ints *)node->high - path->above;
    return (fr_four_signs(ahead | behind) & 7) == 0;
}

/* Whole bodies that lie ahead are entered as often as they are left. */
static inline bool is_on_endless_path(const void *query, uint32_t index)
{
    const ray_path *path = query;
    const fr_bvh_node *node = &path->nodes[index];
    fr_four_ints ahead = path->below - *(const fr_four_ints *)node->low;
    fr_four_ints behind = *(const fr_four_ints *)node->high - path->above;
    return ((fr_four_signs(ahead) & (6U + (node->body == FR_NONE))) | (fr_four_signs(behind) & 7)) == 0;
}

static ray_path path_from(const fr_solid *solid, const fr_winding *start)
{
    ray_path path = {.nodes = solid->nodes.items};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        path.below[k] = (int32_t)(start->origin[k] >> SUBSTEP_BITS);
        path.above[k] = (int32_t)((start->origin[k] + FR_RAY_SUBSTEPS - 1) >> SUBSTEP_BITS);
    }
    return path;
}

fr_winding fr_ray_winding(const fr_solid *solid, uint32_t root, fr_vec3 point)
{
    const fr_bvh_node *nodes = solid->nodes.items;
    point = fr_ray_round(point);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        if (!(point.at[k] >= nodes[root].low[k] && point.at[k] <= nodes[root].high[k]))
            return (fr_winding){0};
    fr_winding winding = fr_winding_begin(point);
    ray_path path = path_from(solid, &winding);
    fr_search search;
    fr_search_begin(&search, nodes, root, is_on_endless_path, &path);
    for (const fr_bvh_node *leaf; (leaf = fr_search_next(&search, is_on_endless_path, &path));)
        for (uint32_t t = leaf->first; t < leaf->first + leaf->count; t++)
            fr_winding_add(&winding, solid->points.items, solid->triangles.items[t].points);
    return winding;
}

/* Triangles off the stretch between the two places count alike for both. */
fr_winding fr_ray_winding_from(const fr_solid *solid, fr_vec3 point, int32_t x, int number)
{
    fr_winding winding = fr_winding_begin(point), known = winding;
    known.origin[0] = (int64_t)x * FR_RAY_SUBSTEPS;
    ray_path path = path_from(solid, &winding);
    path.below[0] = x > path.below[0] ? x : path.below[0];
    path.above[0] = x < path.above[0] ? x : path.above[0];
    fr_search search;
    fr_search_begin(&search, path.nodes, 0, is_on_path, &path);
    for (const fr_bvh_node *leaf; (leaf = fr_search_next(&search, is_on_path, &path));)
        for (uint32_t t = leaf->first; t < leaf->first + leaf->count; t++)
            if (fr_winding_line_meets(&winding, solid->points.items, solid->triangles.items[t].points)) {
                fr_winding_cross(&winding, solid->points.items, solid->triangles.items[t].points);
                fr_winding_cross(&known, solid->points.items, solid->triangles.items[t].points);
            }
    winding.number += number - known.number;
    return winding;
}

static ray ray_make(fr_vec3 origin, fr_vec3 direction)
{
    ray line = {.origin = origin, .along = fr_vec3_dominant(direction)};
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        line.inverse.at[k] = fabs(direction.at[k]) > 1e-200 ? 1 / direction.at[k] : 1e200;
        size_t falls = line.inverse.at[k] < 0, apart = offsetof(fr_bvh_node, high) - offsetof(fr_bvh_node, low);
        line.near[k] = offsetof(fr_bvh_node, low) + k * sizeof(int32_t) + falls * apart;
        line.far[k] = offsetof(fr_bvh_node, high) + k * sizeof(int32_t) - falls * apart;
        line.ahead.at[k] = origin.at[k] + copysign(BOX_MARGIN, line.inverse.at[k]);
        line.behind.at[k] = origin.at[k] - copysign(BOX_MARGIN, line.inverse.at[k]);
    }
    for (int k = 0; k < 2; k++) {
        line.across[k] = (line.along + 1 + k) % 3;
        line.shear[k] = direction.at[line.across[k]] * line.inverse.at[line.along];
    }
    return line;
}

static inline double side_at(const fr_bvh_node *node, size_t offset)
{
    int32_t side;
    memcpy(&side, (const char *)node + offset, sizeof side);
    return side;
}

/* The distance at which the ray enters the box, or infinity. */
static inline double enter_box(const ray *line, const fr_bvh_node *node)
{
    double entry = 0, leave = INFINITY;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        entry = fr_max(entry, (side_at(node, line->near[k]) - line->ahead.at[k]) * line->inverse.at[k]);
        leave = fr_min(leave, (side_at(node, line->far[k]) - line->behind.at[k]) * line->inverse.at[k]);
    }
    return entry <= leave ? entry : INFINITY;
}

/* Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). Gives 0 for a miss. */
static double meet_triangle(const ray *line, const fr_solid *solid, uint32_t triangle)
{
    double x[3], y[3], z[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const int32_t *corner = solid->points.items[solid->triangles.items[triangle].points[k]].at;
        z[k] = corner[line->along] - line->origin.at[line->along];
        x[k] = corner[line->across[0]] - line->origin.at[line->across[0]] - line->shear[0] * z[k];
        y[k] = corner[line->across[1]] - line->origin.at[line->across[1]] - line->shear[1] * z[k];
    }
    double u = x[1] * y[2] - y[1] * x[2], v = x[2] * y[0] - y[2] * x[0], w = x[0] * y[1] - y[0] * x[1];
    if ((fr_min(fr_min(u, v), w) < 0) == (fr_max(fr_max(u, v), w) > 0))
        return 0;
    return (u * z[0] + v * z[1] + w * z[2]) / (u + v + w) * line->inverse.at[line->along];
}

fr_hit fr_ray_try(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach, int64_t *steps)
{
    const fr_bvh_node *nodes = solid->nodes.items;
    ray line = ray_make(origin, direction);
    fr_hit hit = {FR_NONE, reach};
    fr_bvh_walk walk;
    double entries[FR_BVH_MOST_DEPTH + 2]; /* Of the pending nodes. */
    entries[0] = enter_box(&line, &nodes[root]);
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, nodes, root); node && *steps > 0; node = fr_bvh_next(&walk)) {
        if (entries[walk.count] >= hit.distance)
            continue;
        *steps -= node->second ? 1 : 1 + node->count;
        if (node->second) {
            double first = enter_box(&line, node + 1), second = enter_box(&line, &nodes[node->second]);
            entries[walk.count] = fr_max(first, second);
            entries[walk.count + 1] = fr_min(first, second);
            fr_bvh_open_in_order(&walk, node, second < first);
            continue;
        }
        for (uint32_t t = node->first; t < node->first + node->count; t++) {
            double distance = meet_triangle(&line, solid, t);
            if (distance > 0 && distance < hit.distance)
                hit = (fr_hit){t, distance};
        }
    }
    return hit;
}

fr_hit fr_ray_cast(const fr_solid *solid, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach)
{
    int64_t steps = INT64_MAX;
    return fr_ray_try(solid, root, origin, direction, reach, &steps);
}

fr_hit fr_surface_nearest(const fr_solid *solid, fr_vec3 place, double reach)
{
    const fr_bvh_node *nodes = solid->nodes.items;
    double best = reach * reach;
    uint32_t nearest = FR_NONE;
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, nodes, 0); node; node = fr_bvh_next(&walk)) {
        if (fr_bvh_squared_distance(node, place) >= best)
            continue;
        if (node->second) {
            double first = fr_bvh_squared_distance(node + 1, place);
            fr_bvh_open_in_order(&walk, node, fr_bvh_squared_distance(&nodes[node->second], place) < first);
            continue;
        }
        for (uint32_t t = node->first; t < node->first + node->count; t++) {
            double own =
                fr_triangle_squared_distance(solid->points.items, solid->triangles.items[t].points, place, best);
            nearest = own < best ? t : nearest;
            best = own;
        }
    }
    return (fr_hit){nearest, nearest == FR_NONE ? reach : sqrt(best)};
}
