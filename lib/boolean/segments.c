/* Finds the segments along which pairs of triangles cross. */
#include "base/simd.h"
#include "boolean/arrangement.h"

#define SEGMENT_WORK 100

/* An edge whose ends lie on opposite sides of a triangle's plane. */
typedef struct straddle {
    uint32_t edge, front, back;
} straddle;

/* Where a triangle meets another's plane. Its outline comes out from behind at one edge and goes in at another. Where
 * it passes through a corner that they share, the edge is FR_NONE. */
typedef struct chord {
    straddle out, in;
    uint32_t shared;
} chord;

/* Finds where the corners of each pair's first or second triangle lie, and keeps the pairs in which it may have some on
 * both sides of the other's plane. Nearly all pairs end here, and no branch could predict which. */
static inline size_t keep_straddling(const fr_arrangement *self, fr_triangle_pair *pairs, size_t count, int own)
{
    const fr_vec3 *at = self->positions.items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        fr_triangle_pair pair = pairs[i];
        const uint32_t *corners = fr_arranged_corners(self, pair.triangles[own]);
        const int32_t *others = (const int32_t *)fr_arranged_corners(self, pair.triangles[!own]);
        fr_plane_filter plane = self->planes[pair.triangles[!own]];
        fr_four_ints points = *(const fr_four_ints *)corners;
        unsigned unshared = ~fr_four_signs((points == others[0]) | (points == others[1]) | (points == others[2]));
        double offset = fr_vec3_dot(plane.normal, at[others[0]]);
        unsigned front = 0, back = 0;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            double height = fr_vec3_dot(plane.normal, at[corners[k]]) - offset;
            front |= (unsigned)(height >= -plane.error) << k;
            back |= (unsigned)(height <= plane.error) << k;
        }
        front &= unshared;
        back &= unshared;
        pairs[kept] = pair;
        pairs[kept].fronts[own] = (uint8_t)front;
        pairs[kept].backs[own] = (uint8_t)back;
        unsigned either = front | back;
        kept += (front != 0) & (back != 0) & ((either & (either - 1)) != 0);
    }
    return kept;
}

/* False unless the pair's first or second triangle has corners on both sides of the other's plane. */
static inline bool find_chord(fr_arrangement *self, const fr_triangle_pair *pair, int own, chord *found)
{
    static const uint8_t next[4] = {1, 2, 0};
    uint32_t triangle = pair->triangles[own];
    const uint32_t *corners = fr_arranged_corners(self, triangle);
    unsigned front = pair->fronts[own], back = pair->backs[own];
    for (unsigned unsure = front & back; unsure; unsure &= unsure - 1) {
        unsigned is_front = fr_point_side(self, corners[__builtin_ctz(unsure)], pair->triangles[!own]) > 0;
        back ^= unsure & -unsure & -is_front;
        front ^= unsure & -unsure & (is_front - 1);
    }
    if (!front | !back)
        return false;
    /* Each is a corner, or 3 if there is none. */
    uint32_t in = (uint32_t)__builtin_ctz((front & (back >> 1 | back << 2)) | 8);
    uint32_t out = (uint32_t)__builtin_ctz((back & (front >> 1 | front << 2)) | 8);
    uint32_t shared = (uint32_t)__builtin_ctz(~(front | back));
    const uint32_t points[4] = {corners[0], corners[1], corners[2], FR_NONE};
    const uint32_t edges[4] = {3 * triangle, 3 * triangle + 1, 3 * triangle + 2, FR_NONE};
    *found = (chord){.out = {edges[out], points[next[out]], points[out]},
                     .in = {edges[in], points[in], points[next[in]]},
                     .shared = points[shared]};
    return true;
}

/* Whether an edge of the first triangle meets the planes' common line before an edge of the second does (Guigue and
 * Devillers, "Fast and robust triangle-triangle overlap test using orientation predicates", 2003). */
static bool comes_first(fr_arrangement *self, straddle a, straddle b)
{
    const fr_vec3 *at = self->positions.items;
    return fr_strict_sign(self, fr_fine_height(at[a.front], at[a.back], at[b.front], at[b.back])) > 0;
}

static uint32_t *crossing_slot(const fr_arrangement *self, uint32_t line, uint32_t triangle)
{
    uint32_t *slot = fr_hash_table_slot(&self->crossings, fr_scramble((uint64_t)line << 32 | triangle));
    while (*slot != FR_NONE && (self->stops.items[*slot].line != line || self->stops.items[*slot].triangle != triangle))
        slot = fr_hash_table_next(&self->crossings, slot);
    return slot;
}

/* Both triangles at an edge find its crossing, and get the same point. */
static fr_status find_crossing(fr_arrangement *self, straddle edge, uint32_t triangle, uint32_t *point)
{
    if (self->stops.count >= fr_hash_table_room(&self->crossings)) {
        FR_TRY(fr_hash_table_reset(&self->crossings, self->arena, 4 * self->stops.count + 256));
        for (uint32_t s = 0; s < self->stops.count; s++)
            *crossing_slot(self, self->stops.items[s].line, self->stops.items[s].triangle) = s;
    }
    uint32_t line = fr_edge_line(self, edge.edge), *slot = crossing_slot(self, line, triangle);
    if (*slot == FR_NONE) {
        uint32_t from = fr_edge_point(self->mesh, line), to = fr_edge_end(self->mesh, line);
        double start = fr_wide_to_double(fr_exact_height(self, from, triangle));
        double along = start / (start - fr_wide_to_double(fr_exact_height(self, to, triangle)));
        const fr_vec3 *at = self->positions.items;
        fr_vec3 position = fr_vec3_step(at[from], fr_vec3_sub(at[to], at[from]), along);
        fr_stop stop = {line,   (uint32_t)self->positions.count, triangle, from == edge.front ? 1 : -1, 0, along,
                        0x1p-48};
        *slot = (uint32_t)self->stops.count;
        if (!fr_list_push(self->arena, &self->stops, stop) || !fr_list_push(self->arena, &self->positions, position) ||
            !fr_list_push(self->arena, &self->new_points, (fr_new_point){.edge = line, .triangles = {triangle}}))
            return FR_ERR_MEMORY;
    }
    *point = self->stops.items[*slot].point;
    return FR_OK;
}

/* Along the planes' common line, the first triangle runs from `out` to `in`, and the second from `in` to `out`. */
static fr_status cross_triangles(fr_arrangement *self, const fr_triangle_pair *pair)
{
    uint32_t first = pair->triangles[0], second = pair->triangles[1];
    chord a, b;
    if (!find_chord(self, pair, 0, &a) || !find_chord(self, pair, 1, &b))
        return FR_OK;
    bool is_apart = a.shared != FR_NONE ? (a.out.edge == FR_NONE) != (b.in.edge == FR_NONE)
                                        : !comes_first(self, a.out, b.out) || comes_first(self, a.in, b.in);
    if (is_apart)
        return FR_OK;
    fr_segment segment = {{first, second}, {a.shared, a.shared}};
    if (a.out.edge != FR_NONE)
        FR_TRY(comes_first(self, a.out, b.in) ? find_crossing(self, b.in, first, &segment.ends[0])
                                              : find_crossing(self, a.out, second, &segment.ends[0]));
    if (a.in.edge != FR_NONE)
        FR_TRY(comes_first(self, a.in, b.out) ? find_crossing(self, a.in, second, &segment.ends[1])
                                              : find_crossing(self, b.out, first, &segment.ends[1]));
    self->work_left -= SEGMENT_WORK;
    return fr_list_push(self->arena, &self->segments, segment) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_segments_add(fr_arrangement *self, fr_triangle_pair *pairs, size_t count)
{
    count = keep_straddling(self, pairs, count, 0);
    self->work_left -= 2 * (int64_t)count;
    count = keep_straddling(self, pairs, count, 1);
    for (size_t i = 0; i < count; i++)
        FR_TRY(cross_triangles(self, &pairs[i]));
    return FR_OK;
}
