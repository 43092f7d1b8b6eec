#include "shape/rough/surface.h"

#include "cell/grid.h"
#include "geometry/planar.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"
#include "mesh/ray.h"

#define STRAIGHT 2e-3      /* The angle by which rounding may bend a straight crease. */
#define SAME_COSINE 0.9998 /* Normals that differ by more make facets that can be seen. */
#define FACET_SHARE 0.5    /* Such facets count as large from this share of the usual length. */
#define STIFFEST 1e8
#define CREASE_FALLOFF 1.5 /* The springs of creases and corners reach 1 / this as far as those of faces. */
#define MOST_TRIANGLES 256 /* With more along the creases in reach a point stays: it would have next to no motion. */
#define MOST_WALK 512      /* Triangles that a sliding point may cross. */

static fr_vec3 edge_vector(const fr_solid *solid, uint32_t edge)
{
    return fr_vec3_sub(fr_triangle_corner(solid, edge / 3, (int)((edge + 1) % 3)),
                       fr_triangle_corner(solid, edge / 3, (int)(edge % 3)));
}

static bool is_large(const fr_solid *solid, uint32_t triangle, double longest)
{
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
        if (fr_vec3_length(edge_vector(solid, edge)) > longest)
            return true;
    return false;
}

static fr_vec3 corner_normal(const fr_solid *solid, uint32_t edge)
{
    const float *row = fr_region_corner_row(solid, edge / 3, (int)(edge % 3));
    return fr_vec3_make(row[0], row[1], row[2]);
}

static bool is_smooth(const fr_solid *solid, uint32_t edge, uint32_t opposite, double longest)
{
    const fr_triangle *here = &solid->triangles.items[edge / 3], *there = &solid->triangles.items[opposite / 3];
    const fr_layout *layout = &solid->model->layout;
    const float *rows = solid->attributes.items;
    fr_vec3 normal = corner_normal(solid, edge), other = corner_normal(solid, fr_edge_next(opposite));
    if (fr_vec3_dot(normal, other) < SAME_COSINE)
        longest *= FACET_SHARE;
    return here->material == there->material && !is_large(solid, edge / 3, longest) &&
           !is_large(solid, opposite / 3, longest) &&
           fr_rows_agree(layout, rows, here->rows[edge % 3], there->rows[(opposite + 1) % 3]) &&
           fr_rows_agree(layout, rows, here->rows[(edge + 1) % 3], there->rows[opposite % 3]) &&
           fr_vec3_dot(fr_vec3_unit(fr_triangle_normal(solid, edge / 3)),
                       fr_vec3_unit(fr_triangle_normal(solid, opposite / 3))) > FR_CREASE_COSINE;
}

/* The creases that leave a point. */
typedef struct junction {
    fr_vec3 directions;
    uint32_t count;
} junction;

static fr_status find_creases(fr_arena *scratch, fr_rough_surface *surface, const fr_regions *regions, double longest)
{
    const fr_solid *solid = surface->solid;
    junction *junctions = fr_arena_zeroed(scratch, solid->points.count, sizeof *junctions);
    if (!junctions)
        return FR_ERR_MEMORY;
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++) {
        if (edge % 0x4000 == 0x3fff)
            FR_TRY(fr_context_check(scratch->context));
        uint32_t opposite = regions->opposites[edge], point = fr_edge_point(solid, edge);
        surface->normals[point] = fr_vec3_add(surface->normals[point], fr_triangle_normal(solid, edge / 3));
        surface->is_crease[edge] =
            opposite == FR_NONE || (fr_regions_is_border(regions, edge) && !is_smooth(solid, edge, opposite, longest));
        if (!surface->is_crease[edge])
            continue;
        junction *at = &junctions[point];
        *at = (junction){fr_vec3_add(at->directions, fr_vec3_unit(edge_vector(solid, edge))), at->count + 1};
    }
    for (size_t p = 0; p < solid->points.count; p++) {
        surface->normals[p] = junctions[p].count ? fr_vec3_make(0, 0, 0) : fr_vec3_unit(surface->normals[p]);
        surface->is_corner[p] = junctions[p].count > 2 || fr_vec3_length(junctions[p].directions) > STRAIGHT;
    }
    return FR_OK;
}

static bool touches_crease(const fr_rough_surface *surface, uint32_t triangle)
{
    const bool *edges = surface->is_crease + 3 * (size_t)triangle;
    return edges[0] || edges[1] || edges[2];
}

/* Children come after their parents. */
static void mark_nodes(fr_rough_surface *surface)
{
    for (size_t n = surface->solid->nodes.count; n-- > 0;) {
        const fr_bvh_node *node = &surface->solid->nodes.items[n];
        bool any = node->second && (surface->has_crease[n + 1] || surface->has_crease[node->second]);
        for (uint32_t t = node->first; !node->second && t < node->first + node->count; t++)
            any |= touches_crease(surface, t);
        surface->has_crease[n] = any;
    }
}

fr_status fr_rough_surface_make(fr_arena *arena, const fr_solid *solid, double longest, fr_rough_surface *surface)
{
    fr_regions regions;
    FR_TRY(fr_regions_find(arena, solid, &regions));
    *surface = (fr_rough_surface){solid,
                                  regions.opposites,
                                  fr_arena_zeroed(arena, solid->points.count, sizeof(fr_vec3)),
                                  fr_arena_array(arena, solid->triangles.count, 3),
                                  fr_arena_array(arena, solid->points.count, 1),
                                  fr_arena_zeroed(arena, solid->nodes.count, 1)};
    if (!surface->normals || !surface->is_crease || !surface->is_corner || !surface->has_crease)
        return FR_ERR_MEMORY;
    FR_TRY(find_creases(arena, surface, &regions, longest));
    mark_nodes(surface);
    return FR_OK;
}

static fr_vec3 nearest_on(const fr_solid *solid, uint32_t triangle, fr_vec3 place)
{
    const fr_vec3 corners[3] = {fr_triangle_corner(solid, triangle, 0), fr_triangle_corner(solid, triangle, 1),
                                fr_triangle_corner(solid, triangle, 2)};
    return fr_triangle_nearest(corners, place);
}

/* The normal at a place on or near a triangle, which turns smoothly between creases. */
static fr_vec3 smooth_normal(const fr_rough_surface *surface, uint32_t triangle, fr_vec3 place)
{
    const fr_solid *solid = surface->solid;
    fr_vec3 plane = fr_vec3_unit(fr_triangle_normal(solid, triangle)), sum = {{0, 0, 0}};
    if (fr_region_is_sliver(solid, triangle))
        return plane;
    double weights[3];
    fr_region_weights(solid, triangle, nearest_on(solid, triangle, place), weights);
    for (int k = 0; k < 3; k++) {
        fr_vec3 normal = surface->normals[solid->triangles.items[triangle].points[k]];
        sum = fr_vec3_step(sum, fr_vec3_dot(normal, normal) > 0 ? normal : plane, weights[k]);
    }
    return fr_vec3_dot(sum, plane) > 0.5 ? fr_vec3_unit(sum) : plane;
}

/* Each face, crease and corner near a place is a spring against the motion that would take a point off it, stiffer the
 * nearer it is. A spring of stiffness 1 pulls toward the whole shift, and the point rests where they balance. */
typedef struct springs {
    const fr_rough_surface *surface;
    fr_vec3 place;
    double reach, nearest_corner;
    fr_vec3 rows[3];
} springs;

static double stiffness_at(const springs *s, double distance)
{
    double x = fr_min(fr_max((distance - FR_ROUGH_SLACK) / (s->reach - FR_ROUGH_SLACK), 0), 1);
    return 1 / fr_max(x * x * (3 - 2 * x), 1 / STIFFEST) - 1;
}

static void resist_along(springs *s, fr_vec3 direction, double stiffness)
{
    for (int k = 0; k < 3; k++)
        s->rows[k] = fr_vec3_step(s->rows[k], direction, stiffness * direction.at[k]);
}

static void resist_all(springs *s, double stiffness)
{
    for (int k = 0; k < 3; k++)
        s->rows[k].at[k] += stiffness;
}

static double distance_to(const fr_solid *solid, uint32_t triangle, fr_vec3 place, double reach)
{
    return sqrt(fr_triangle_squared_distance(solid->points.items, solid->triangles.items[triangle].points, place,
                                             reach * reach));
}

static void add_creases(springs *s, uint32_t triangle)
{
    const fr_solid *solid = s->surface->solid;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        if (!s->surface->is_crease[edge])
            continue;
        fr_vec3 offset = fr_vec3_sub(s->place, fr_triangle_corner(solid, triangle, (int)(edge % 3)));
        if (s->surface->is_corner[fr_edge_point(solid, edge)])
            s->nearest_corner = fr_min(s->nearest_corner, fr_vec3_length(offset));
        if (!fr_edge_rises(solid, edge))
            continue;
        fr_vec3 side = edge_vector(solid, edge);
        double stiffness = stiffness_at(s, CREASE_FALLOFF * fr_vec3_length(fr_vec3_off_segment(offset, side)));
        resist_all(s, stiffness);
        resist_along(s, side, -stiffness / fr_max(fr_vec3_dot(side, side), 1));
    }
}

/* False if there are too many. */
static bool add_creases_in_reach(springs *s)
{
    const fr_bvh_node *nodes = s->surface->solid->nodes.items;
    uint32_t added = 0;
    fr_bvh_walk walk;
    const fr_bvh_node *node = fr_bvh_begin(&walk, nodes, 0);
    for (; node && added <= MOST_TRIANGLES; node = fr_bvh_next(&walk)) {
        if (!s->surface->has_crease[node - nodes] || fr_bvh_squared_distance(node, s->place) >= s->reach * s->reach ||
            fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++) {
            added += touches_crease(s->surface, t);
            add_creases(s, t);
        }
    }
    return added <= MOST_TRIANGLES;
}

/* Elimination needs no pivoting here, since the matrix is positive definite. */
static fr_vec3 solve(fr_vec3 rows[3], fr_vec3 pull)
{
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < 3; i++) {
            if (i == k)
                continue;
            double factor = rows[i].at[k] / rows[k].at[k];
            rows[i] = fr_vec3_step(rows[i], rows[k], -factor);
            pull.at[i] -= factor * pull.at[k];
        }
    }
    return fr_vec3_make(pull.x / rows[0].x, pull.y / rows[1].y, pull.z / rows[2].z);
}

fr_vec3 fr_rough_surface_slide(const fr_rough_surface *surface, uint32_t nearest, fr_vec3 place, double reach,
                               fr_vec3 shift)
{
    springs s = {.surface = surface, .place = place, .reach = reach, .nearest_corner = INFINITY};
    if (!add_creases_in_reach(&s) || s.nearest_corner <= FR_ROUGH_SLACK)
        return fr_vec3_make(0, 0, 0);
    resist_all(&s, 1 + stiffness_at(&s, CREASE_FALLOFF * s.nearest_corner));
    fr_vec3 normal = smooth_normal(surface, nearest, place);
    double stiffness = stiffness_at(&s, distance_to(surface->solid, nearest, place, reach));
    return solve(s.rows, fr_vec3_step(shift, normal, -fr_vec3_dot(shift, normal) * stiffness / (1 + stiffness)));
}

/* Walks toward the triangle that holds the target, as seen along `normal`, and gives the target's weights in the last
 * one. Some are negative if a crease is in the way. */
static uint32_t walk_to(const fr_rough_surface *surface, uint32_t triangle, fr_vec3 normal, fr_vec3 target,
                        double weights[3])
{
    for (int step = 0;; step++) {
        uint32_t exit = FR_NONE;
        double least = 0;
        for (int k = 0; k < 3; k++) {
            uint32_t edge = 3 * triangle + (uint32_t)(k + 1) % 3;
            weights[k] = fr_orient2d_about(normal, target, fr_triangle_corner(surface->solid, triangle, (k + 1) % 3),
                                           fr_triangle_corner(surface->solid, triangle, (k + 2) % 3));
            if (weights[k] < least && !surface->is_crease[edge]) {
                least = weights[k];
                exit = edge;
            }
        }
        if (exit == FR_NONE || step == MOST_WALK)
            return triangle;
        triangle = surface->opposites[exit] / 3;
    }
}

fr_point fr_rough_surface_land(const fr_rough_surface *surface, uint32_t triangle, fr_point rest, fr_vec3 shift)
{
    if (fr_vec3_dot(shift, shift) < 1)
        return rest;
    fr_vec3 start = fr_point_vector(rest), sum = {{0, 0, 0}};
    double weights[3];
    triangle = walk_to(surface, triangle, smooth_normal(surface, triangle, start), fr_vec3_add(start, shift), weights);
    double total = weights[0] + weights[1] + weights[2];
    if (total <= 0)
        return rest;
    for (int k = 0; k < 3; k++)
        sum = fr_vec3_step(sum, fr_triangle_corner(surface->solid, triangle, k), weights[k] / total);
    fr_vec3 end = nearest_on(surface->solid, triangle, sum);
    if (fr_vec3_length(fr_vec3_sub(end, start)) > FR_LANDING_STRETCH * fr_vec3_length(shift))
        return rest;
    end = fr_vec3_round(end);
    return (fr_point){{(int32_t)end.x, (int32_t)end.y, (int32_t)end.z}};
}

/* How far a triangle's attributes at a place on it are from a row. */
static double row_error(const fr_solid *solid, uint32_t triangle, fr_vec3 place, const float *row)
{
    double weights[3], sum = 0;
    fr_region_weights(solid, triangle, place, weights);
    for (uint32_t i = 0; i < solid->model->layout.stride; i++) {
        double error = row[i];
        for (int k = 0; k < 3; k++)
            error -= weights[k] * fr_region_corner_row(solid, triangle, k)[i];
        sum += fabs(error);
    }
    return sum;
}

/* Of the triangles at a place, the one whose attributes are most like `row`, or FR_NONE. */
static uint32_t find_owner(const fr_solid *solid, uint32_t material, fr_vec3 place, const float *row)
{
    uint32_t owner = FR_NONE;
    double least = INFINITY;
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0); node; node = fr_bvh_next(&walk)) {
        if (fr_bvh_squared_distance(node, place) > FR_ROUGH_SLACK * FR_ROUGH_SLACK || fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++) {
            if (solid->triangles.items[t].material != material ||
                distance_to(solid, t, place, FR_ROUGH_SLACK) >= FR_ROUGH_SLACK || fr_region_is_sliver(solid, t))
                continue;
            double error = row_error(solid, t, place, row);
            owner = error < least ? t : owner;
            least = fr_min(least, error);
        }
    }
    return owner;
}

void fr_rough_surface_carry(const fr_rough_surface *surface, uint32_t material, fr_point rest, fr_point moved,
                            float *row)
{
    const fr_solid *solid = surface->solid;
    fr_vec3 start = fr_point_vector(rest), end = fr_point_vector(moved);
    uint32_t owner = find_owner(solid, material, start, row);
    if (owner == FR_NONE)
        return;
    double weights[3];
    uint32_t last = walk_to(surface, owner, smooth_normal(surface, owner, start), end, weights);
    if (fr_region_is_sliver(solid, last))
        fr_region_row(solid, owner, end, row);
    else
        fr_region_row(solid, last, nearest_on(solid, last, end), row);
}
