#include "clip/surface.h"

#include "mesh/bvh.h"

#define MOST_PLAIN_LINES 6 /* With more, a triangle is so large that it may well miss the cell. */

fr_status fr_surface_begin(fr_surface *surface)
{
    const fr_outline *outline = surface->culler.outline;
    if (!surface->rings && !(surface->rings = fr_arena_array(outline->cell->arena, 1, sizeof *surface->rings)))
        return FR_ERR_MEMORY;
    FR_TRY(fr_coplanar_begin(&surface->coplanar, outline));
    return fr_piece_reserve(&surface->piece, outline->cell->arena, outline->faces.count);
}

static bool faces_same_way(const fr_point *const corners[3], const fr_plane *plane)
{
    int64_t normal[3];
    fr_exact_normal(corners, normal);
    int axis = fr_vec3_dominant(plane->normal);
    return (double)normal[axis] * plane->normal.at[axis] > 0;
}

static bool misses_bounds(const fr_vec3 at[3], const fr_bounds *bounds, double margin)
{
    bool misses = false;
    for (int k = 0; k < 3; k++)
        misses |= (fr_min(fr_min(at[0].at[k], at[1].at[k]), at[2].at[k]) > bounds->high.at[k] + margin) ||
                  (fr_max(fr_max(at[0].at[k], at[1].at[k]), at[2].at[k]) < bounds->low.at[k] - margin);
    return misses;
}

/* Whether the whole cell is clear of the triangle's plane. It spares clipping a large triangle down to nothing. */
static bool misses_plane(const fr_vec3 at[3], const fr_cell *cell)
{
    fr_vec3 normal = fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0]));
    double offset = fr_vec3_dot(normal, at[0]), doubt = fr_vec3_sum_of_sizes(normal), low = INFINITY, high = -INFINITY;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        double height = fr_vec3_dot(normal, fr_cell_position(cell, v));
        low = fr_min(low, height);
        high = fr_max(high, height);
    }
    return low > offset + doubt || high < offset - doubt;
}

static fr_status add_triangle(fr_surface *surface, const fr_triangle *triangle, const uint32_t *faces,
                              size_t face_count)
{
    const fr_outline *outline = surface->culler.outline;
    const fr_point *points = surface->culler.snapped->points;
    const fr_point *corners[3] = {&points[triangle->points[0]], &points[triangle->points[1]],
                                  &points[triangle->points[2]]};
    fr_vec3 at[3] = {fr_point_vector(*corners[0]), fr_point_vector(*corners[1]), fr_point_vector(*corners[2])};
    if (face_count > 2 && misses_bounds(at, &outline->bounds, surface->coplanar.reach))
        return FR_OK;

    fr_piece *piece = &surface->piece;
    size_t line_count = FR_FIRST_PLANE_LINE;
    for (size_t i = 0; i < face_count; i++) {
        const fr_plane *plane = &outline->faces.items[faces[i]].plane;
        double a = fr_vec3_dot(plane->normal, at[0]) - plane->offset,
               b = fr_vec3_dot(plane->normal, at[1]) - plane->offset,
               c = fr_vec3_dot(plane->normal, at[2]) - plane->offset;
        double lowest = fr_min(fr_min(a, b), c), highest = fr_max(fr_max(a, b), c);
        double furthest = fr_max(highest, -lowest);
        if (furthest <= surface->coplanar.bands.items[faces[i]] && furthest > 0)
            FR_TRY(fr_coplanar_add(&surface->coplanar, outline, at, faces[i], faces, face_count));
        /* A triangle in a wall belongs to the cell that its solid is in. */
        if (lowest >= 0 && (highest > 0 || !faces_same_way(corners, plane)))
            return FR_OK;
        piece->lines.items[line_count] = (fr_line){{a, b, c}, faces[i]};
        line_count += highest >= 0;
    }
    if (line_count == FR_FIRST_PLANE_LINE)
        return fr_corner_cache_add_whole(
            &surface->skin.corners, &(uint32_t){(uint32_t)(triangle - surface->culler.snapped->solid->triangles.items)},
            1);
    if (line_count > FR_FIRST_PLANE_LINE + MOST_PLAIN_LINES && misses_plane(at, outline->cell))
        return FR_OK;
    piece->lines.count = line_count;
    fr_piece_clip(piece);
    return piece->count ? fr_skin_add_piece(&surface->skin, triangle, piece) : FR_OK;
}

static fr_status add_candidate(fr_surface *surface, fr_candidate candidate, const uint32_t *faces)
{
    uint32_t listed[FR_CULL_FACES];
    size_t count = 0;
    for (uint32_t bits = candidate.faces; bits; bits &= bits - 1)
        listed[count++] = faces[__builtin_ctz(bits)];
    return add_triangle(surface, &surface->culler.snapped->solid->triangles.items[candidate.index], listed, count);
}

fr_status fr_surface_add(fr_surface *surface, uint32_t node, const uint32_t *faces, size_t face_count)
{
    const fr_solid *solid = surface->culler.snapped->solid;
    const fr_triangle *triangles = solid->triangles.items;
    if (!fr_can_cull(surface->culler.snapped, node, face_count)) {
        for (uint32_t t = 0; t < solid->nodes.items[node].count; t++)
            FR_TRY(add_triangle(surface, &triangles[solid->nodes.items[node].first + t], faces, face_count));
        return FR_OK;
    }
    fr_culler *culler = &surface->culler;
    FR_TRY(fr_cull(culler, node, faces, face_count));
    FR_TRY(fr_corner_cache_add_whole(&surface->skin.corners, culler->inside.items, culler->inside.count));
    fr_rings *rings = surface->rings;
    for (size_t first = 0; first < culler->straddling.count; first += FR_RINGS_AT_ONCE) {
        size_t left = culler->straddling.count - first;
        rings->triangles = culler->straddling.items + first;
        rings->count = left < FR_RINGS_AT_ONCE ? left : FR_RINGS_AT_ONCE;
        fr_rings_clip(rings, culler, faces, surface->coplanar.bands.items);
        FR_TRY(fr_skin_add_rings(&surface->skin, rings));
        for (size_t i = 0; i < rings->count; i++)
            if (rings->items[i].count == FR_RING_UNKNOWN)
                FR_TRY(add_candidate(surface, rings->triangles[i], faces));
    }
    return FR_OK;
}
