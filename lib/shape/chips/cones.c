#include "shape/chips/cones.h"

#include "geometry/edges.h"

#define MOST_COSINE 0.9   /* Between the surface and the cut, either way. */
#define CORNER_COSINE 0.7 /* A crack that turns by more has a corner. */
#define CORNER_SHARE 0.4  /* Of the chips. */
#define LEAST_DEPTH 64    /* In steps. */

static fr_status add_edge(fr_arena *scratch, const fr_fragment *fragment, uint32_t edge, fr_vec3 inner,
                          fr_cracks *cracks)
{
    fr_vec3 at[3];
    fr_fragment_corners(fragment, edge / 3, at);
    const uint32_t *points = fragment->triangles[edge / 3].at;
    fr_vec3 outer = fr_vec3_unit(fr_vec3_normal(at[0], at[1], at[2]));
    fr_crack_edge made = {points[edge % 3], points[(edge + 1) % 3], at[edge % 3], at[(edge + 1) % 3], outer, inner};
    double before = cracks->lengths.count ? cracks->lengths.items[cracks->lengths.count - 1] : 0;
    return fr_list_push(scratch, &cracks->edges, made) &&
                   fr_list_push(scratch, &cracks->lengths, before + fr_vec3_length(fr_vec3_sub(made.end, made.start)))
               ? FR_OK
               : FR_ERR_MEMORY;
}

/* Unit length, unless the surface and the cut are parallel. It runs from the edge's start to its end. */
static fr_vec3 direction_of(const fr_crack_edge *edge)
{
    return fr_vec3_unit(fr_vec3_cross(edge->outer, edge->inner));
}

static fr_status find_corners(fr_arena *scratch, uint32_t point_count, fr_cracks *cracks)
{
    const fr_crack_edge **arriving = fr_arena_zeroed(scratch, point_count, sizeof(const fr_crack_edge *));
    if (!arriving)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < cracks->edges.count; i++)
        arriving[cracks->edges.items[i].to] = &cracks->edges.items[i];
    for (uint32_t i = 0; i < cracks->edges.count; i++) {
        const fr_crack_edge *edge = &cracks->edges.items[i], *before = arriving[edge->from];
        if (before && fr_vec3_dot(direction_of(before), direction_of(edge)) < CORNER_COSINE &&
            !fr_list_push(scratch, &cracks->corners, i))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_cracks_find(fr_arena *scratch, const fr_fragment *fragment, fr_cracks *cracks)
{
    *cracks = (fr_cracks){0};
    uint32_t count = fragment->triangle_count;
    uint32_t *opposites = fr_arena_array(scratch, count, 3 * sizeof *opposites);
    bool *is_outer = fr_arena_array(scratch, count, sizeof *is_outer);
    if (!opposites || !is_outer)
        return FR_ERR_MEMORY;
    fr_indexed_mesh mesh = {fragment->triangles->at, 3, count, .point_count = fragment->point_count};
    FR_TRY(fr_edges_cancel(scratch, &mesh, opposites));
    const fr_face *end = fragment->faces + fragment->face_count;
    for (const fr_face *face = fragment->faces; face < end; face++)
        for (uint32_t t = face->first; t < face->first + face->count; t++)
            is_outer[t] = face->material != FR_MATERIAL_INTERIOR;
    for (const fr_face *face = fragment->faces; face < end; face++)
        for (uint32_t t = face->first; t < face->first + face->count; t++) {
            fr_vec3 at[3];
            fr_fragment_corners(fragment, t, at);
            fr_vec3 normal = fr_vec3_normal(at[0], at[1], at[2]);
            cracks->area += fr_vec3_length(normal) / 2;
            /* A rough cut keeps the normal of its plane, unless it was inherited from a coarser level. */
            normal = fr_vec3_length(fr_face_normal(face)) > 0 ? fr_face_normal(face) : normal;
            for (uint32_t edge = 3 * t; edge < 3 * t + 3 && !is_outer[t]; edge++)
                if (opposites[edge] != FR_NONE && is_outer[opposites[edge] / 3])
                    FR_TRY(add_edge(scratch, fragment, opposites[edge], fr_vec3_unit(normal), cracks));
        }
    return find_corners(scratch, fragment->point_count, cracks);
}

static double draw_between(fr_random *random, double low, double high)
{
    return low + (high - low) * fr_random_unit(random);
}

/* The middle of a chip: anywhere on the cracks, or so near a corner that the chip takes it along. */
static const fr_crack_edge *draw_place(const fr_cracks *cracks, double length, fr_random *random, fr_vec3 *place)
{
    const fr_crack_edge *edge = cracks->edges.items;
    if (cracks->corners.count && fr_random_unit(random) < CORNER_SHARE) {
        edge += cracks->corners.items[fr_random_bits(random) % cracks->corners.count];
        *place = fr_vec3_step(edge->start, direction_of(edge), length * draw_between(random, 0.15, 0.3));
    } else {
        edge += fr_random_pick(random, cracks->lengths.items, cracks->lengths.count);
        *place = fr_vec3_step(edge->start, fr_vec3_sub(edge->end, edge->start), fr_random_unit(random));
    }
    return edge;
}

/* Rays through an ellipse, which makes the cone convex. They are spaced unevenly. */
static void draw_rays(fr_vec3 middle, fr_vec3 first_axis, fr_vec3 second_axis, fr_random *random, fr_cone *cone)
{
    static const double hexagon[FR_CONE_SIDES][2] = {{1, 0},  {0.5, 0.87},   {-0.5, 0.87},
                                                     {-1, 0}, {-0.5, -0.87}, {0.5, -0.87}};
    double sense = fr_vec3_dot(middle, fr_vec3_cross(first_axis, second_axis)) > 0 ? 1 : -1;
    cone->axis = fr_vec3_scale(fr_vec3_unit(fr_vec3_cross(first_axis, second_axis)), sense);
    for (int k = 0; k < FR_CONE_SIDES; k++) {
        double turn = draw_between(random, -0.45, 0.45), scale = 1 / sqrt(1 + turn * turn);
        double x = hexagon[k][0] - turn * hexagon[k][1], y = hexagon[k][1] + turn * hexagon[k][0];
        cone->rays[k] = fr_vec3_step(fr_vec3_step(middle, first_axis, x * scale), second_axis, sense * y * scale);
    }
}

/* Seen along the crack, the chip spans `across` on the surface and `down` on the cut. The apex lies a little behind the
 * line between those two ends, so the scar is a shallow scoop. */
bool fr_cone_draw(const fr_cracks *cracks, double length, double most_depth, fr_random *random, fr_cone *cone)
{
    fr_vec3 place;
    const fr_crack_edge *edge = draw_place(cracks, length, random, &place);
    fr_vec3 along = fr_vec3_cross(edge->outer, edge->inner);
    double width = length * draw_between(random, 0.14, 0.4);
    double depth = fr_min(width * draw_between(random, 0.5, 1.1), most_depth);
    if (!(fr_vec3_dot(along, along) > 1 - MOST_COSINE * MOST_COSINE) || depth < LEAST_DEPTH)
        return false;
    along = fr_vec3_unit(along);
    fr_vec3 across = fr_vec3_scale(fr_vec3_cross(edge->outer, along), width);
    fr_vec3 down = fr_vec3_scale(fr_vec3_cross(along, edge->inner), depth);
    fr_vec3 diagonal = fr_vec3_add(across, down);
    double scoop = draw_between(random, 0.6, 0.75), lean = draw_between(random, -0.25, 0.25) * length;
    double skew = draw_between(random, -0.2, 0.2) * length, shrink = (scoop - 0.5) / scoop;
    fr_vec3 inward = fr_vec3_step(fr_vec3_scale(diagonal, scoop), along, lean);
    fr_vec3 apex = fr_vec3_add(place, inward);
    for (int k = 0; k < 3; k++)
        if (fabs(apex.at[k]) > FR_LATTICE_REACH)
            return false;
    cone->apex = fr_nearest_point(apex);
    cone->reach = 1.1 * length;
    draw_rays(fr_vec3_scale(inward, -shrink), fr_vec3_scale(along, shrink * length / 2),
              fr_vec3_step(fr_vec3_scale(fr_vec3_sub(across, down), 0.5), along, skew), random, cone);
    return true;
}
