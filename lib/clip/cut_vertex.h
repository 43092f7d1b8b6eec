/* The place and the row of a vertex that a cell makes on a triangle. */
#ifndef FR_CLIP_CUT_VERTEX_H
#define FR_CLIP_CUT_VERTEX_H

#include "clip/draft.h"
#include "clip/piece.h"
#include "clip/snapped.h"
#include "mesh/packet.h"

/* Each vector ends with a spare number. */
typedef struct fr_cut_vertex {
    double position[4];
    int32_t rounded[4];
    fr_draft_row row;
    double weights[3];
    uint32_t index; /* For the caller. */
} fr_cut_vertex;

FR_SIMD_INLINE void fr_cut_add_point(fr_doubles *sum, const fr_point *point, double weight, bool is_first)
{
    fr_doubles term;
    fr_four_widen(fr_point_lanes(point), &term);
    term *= weight;
    if (!is_first)
        term += *sum;
    *sum = term;
}

/* On a triangle's edge one weight is 0, and the sum of the other two terms is the same in either order. So both
 * triangles at the edge, and both cells at the wall, get the same bits. */
FR_SIMD_INLINE void fr_cut_place(const fr_snapped *snapped, const uint32_t *points, const double *weights, int count,
                                 fr_cut_vertex *out)
{
    fr_doubles position = {0}, steps = {0};
#pragma GCC unroll 3
    for (int k = 0; k < count; k++) {
        fr_cut_add_point(&position, &snapped->points[points[k]], weights[k], k == 0);
        fr_cut_add_point(&steps, &snapped->places[points[k]], weights[k], k == 0);
    }
    fr_doubles_at(out->position, 0) = position;
    fr_nearest_points(&steps, (fr_four_ints *)out->rounded);
}

FR_SIMD_INLINE fr_point fr_cut_rounded(const fr_cut_vertex *cut)
{
    return (fr_point){{cut->rounded[0], cut->rounded[1], cut->rounded[2]}};
}

FR_SIMD_INLINE uint32_t fr_cut_find_vertex(fr_draft *draft, const fr_cut_vertex *cut)
{
    return fr_draft_find_vertex(draft, fr_vec3_make(cut->position[0], cut->position[1], cut->position[2]),
                                fr_cut_rounded(cut));
}

/* Names only the rows that have weight, in a fixed order, so that both triangles at an edge find the same blend. */
FR_SIMD_INLINE void fr_cut_anywhere(const fr_snapped *snapped, const fr_triangle *triangle, const double raw[3],
                                    fr_cut_vertex *out)
{
    double weights[3];
    fr_weights_normalise(raw, weights);
    fr_cut_place(snapped, triangle->points, weights, 3, out);
    /* Each key is whether the weight is 0, then the row, then the corner. They are sorted without branches. */
    uint64_t keys[3];
#pragma GCC unroll 3
    for (unsigned k = 0; k < 3; k++)
        keys[k] = (uint64_t)(weights[k] <= 0) << 34 | (uint64_t)triangle->rows[k] << 2 | k;
    uint64_t low = keys[0] < keys[1] ? keys[0] : keys[1], high = keys[0] ^ keys[1] ^ low;
    uint64_t first = low < keys[2] ? low : keys[2], last = high > keys[2] ? high : keys[2];
    uint64_t sorted[3] = {first, keys[0] ^ keys[1] ^ keys[2] ^ first ^ last, last};
    uint32_t rows[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        rows[k] = (uint32_t)(sorted[k * (sorted[k] >> 34 == 0)] >> 2);
        out->weights[k] = weights[sorted[k] & 3];
    }
    out->row = (fr_draft_row){.source = fr_source_row(snapped->solid, rows[0]),
                              .others = {(int32_t)(rows[1] - rows[0]), (int32_t)(rows[2] - rows[0])},
                              .material = triangle->material};
}

/* The same as fr_cut_anywhere gives, where a face crosses the edge opposite a corner. */
FR_SIMD_INLINE void fr_cut_edge(const fr_snapped *snapped, const fr_triangle *triangle, const fr_line *line,
                                uint32_t opposite, fr_cut_vertex *out)
{
    static const uint8_t after[4] = {1, 2, 0, 1};
    uint32_t from = after[opposite], to = after[opposite + 1];
    uint32_t i = fr_choose(triangle->rows[from] > triangle->rows[to], to, from), j = from ^ to ^ i;
    double total = fabs(line->heights[i]) + fabs(line->heights[j]);
    double u = fabs(line->heights[j]) / total, v = fabs(line->heights[i]) / total;
    fr_cut_place(snapped, (uint32_t[]){triangle->points[i], triangle->points[j]}, (double[]){u, v}, 2, out);
    out->row = (fr_draft_row){.source = fr_source_row(snapped->solid, triangle->rows[i]),
                              .others = {(int32_t)(triangle->rows[j] - triangle->rows[i]), 0},
                              .material = triangle->material};
    out->weights[0] = u;
    out->weights[1] = v;
    out->weights[2] = 0;
}

#endif
