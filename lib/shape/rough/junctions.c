#include "shape/rough/junctions.h"

#include <string.h>

#define NEAR 8 /* In lattice steps. A point is on an edge this near to it, but for rounding. */

static uint32_t point_at(const fr_fragment *fragment, uint32_t edge, uint32_t corners_on)
{
    return fragment->triangles[edge / 3].at[(edge + corners_on) % 3];
}

static bool is_same(const fr_fragment *fragment, uint32_t a, uint32_t b)
{
    return memcmp(&fragment->points[a], &fragment->points[b], sizeof(fr_point)) == 0;
}

/* The opposite edge, if it is in another flat face; or FR_NONE. */
static uint32_t find_twin(const fr_fragment *fragment, const fr_face *face, uint32_t edge)
{
    for (uint32_t e = 3 * fragment->shaded_triangle_count; e < 3 * fragment->triangle_count; e++)
        if (point_at(fragment, e, 0) == point_at(fragment, edge, 1) &&
            point_at(fragment, e, 1) == point_at(fragment, edge, 0) && e / 3 - face->first >= face->count)
            return e;
    return FR_NONE;
}

static bool lies_within(const fr_fragment *fragment, uint32_t edge, fr_point point)
{
    fr_vec3 start = fr_point_vector(fragment->points[point_at(fragment, edge, 0)]);
    fr_vec3 side = fr_vec3_sub(fr_point_vector(fragment->points[point_at(fragment, edge, 1)]), start);
    fr_vec3 offset = fr_vec3_sub(fr_point_vector(point), start);
    double along = fr_vec3_dot(offset, side);
    return along > 0 && along < fr_vec3_dot(side, side) && fr_vec3_length(fr_vec3_off_segment(offset, side)) <= NEAR;
}

/* The triangles must have room for one more. */
static void split_triangle(fr_fragment *fragment, uint32_t edge, uint32_t point)
{
    uint32_t t = edge / 3;
    fr_corners *at = fragment->triangles + t;
    memmove(at + 1, at, (fragment->triangle_count++ - t) * sizeof *at);
    at[0].at[edge % 3] = at[1].at[(edge + 1) % 3] = point;
    for (fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
        face->count += t - face->first < face->count;
        face->first += face->first > t;
    }
}

static void drop_triangle(fr_fragment *fragment, uint32_t t)
{
    memmove(fragment->triangles + t, fragment->triangles + t + 1,
            (--fragment->triangle_count - t) * sizeof(fr_corners));
    for (fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
        face->count -= t - face->first < face->count;
        face->first -= face->first > t;
    }
}

/* A twin whose triangle has the point as its third corner is a sliver that stood in for this split. */
static fr_status split_edge(fr_arena *arena, fr_fragment *fragment, uint32_t edge, uint32_t twin, fr_point point)
{
    uint32_t number = 0;
    while (number < fragment->point_count && memcmp(&fragment->points[number], &point, sizeof point) != 0)
        number++;
    if (number < fragment->point_count && is_same(fragment, number, point_at(fragment, twin, 2)))
        number = point_at(fragment, twin, 2);
    fr_point *points = fr_arena_array(arena, fragment->point_count + 1, sizeof *points);
    fr_corners *triangles = fr_arena_array(arena, fragment->triangle_count + 2, sizeof *triangles);
    if (!points || !triangles)
        return FR_ERR_MEMORY;
    fragment->points = memcpy(points, fragment->points, fragment->point_count * sizeof *points);
    fragment->triangles = memcpy(triangles, fragment->triangles, fragment->triangle_count * sizeof *triangles);
    points[number] = point;
    fragment->point_count += number == fragment->point_count;
    split_triangle(fragment, edge, number);
    twin += twin > edge ? 3 : 0;
    if (number == point_at(fragment, twin, 2))
        drop_triangle(fragment, twin / 3);
    else
        split_triangle(fragment, twin, number);
    return FR_OK;
}

static fr_status add_corner(fr_arena *arena, fr_fragment *fragment, const fr_face *face, fr_point point,
                            int64_t *work_left)
{
    uint32_t first = 3 * face->first, end = first + 3 * face->count;
    *work_left -= end - first;
    for (uint32_t edge = first; edge < end; edge++)
        if (memcmp(&fragment->points[point_at(fragment, edge, 0)], &point, sizeof point) == 0)
            return FR_OK;
    for (uint32_t edge = first; edge < end; edge++) {
        if (!lies_within(fragment, edge, point))
            continue;
        *work_left -= 16 * (int64_t)fragment->triangle_count;
        uint32_t twin = find_twin(fragment, face, edge);
        if (twin != FR_NONE)
            return split_edge(arena, fragment, edge, twin, point);
    }
    return FR_OK;
}

fr_status fr_junctions_split(fr_arena *arena, fr_fragment_list *fragments, uint32_t number, const fr_face *face,
                             int64_t *work_left)
{
    if (face->neighbour >= fragments->count || face->neighbour == number)
        return FR_OK;
    const fr_fragment *other = &fragments->items[face->neighbour];
    for (const fr_face *back = other->faces; back < other->faces + other->face_count; back++) {
        if (back->neighbour != number || fr_vec3_dot(fr_face_normal(face), fr_face_normal(back)) > -0.9999)
            continue;
        for (uint32_t edge = 3 * back->first; edge < 3 * (back->first + back->count) && *work_left > 0; edge++)
            FR_TRY(
                add_corner(arena, &fragments->items[number], face, other->points[point_at(other, edge, 0)], work_left));
    }
    return fr_context_check(arena->context);
}
