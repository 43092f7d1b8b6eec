/* Four triangles at a time, one in each lane. */
#ifndef FR_MESH_PACKET_H
#define FR_MESH_PACKET_H

#include <string.h>

#include "base/simd.h"
#include "mesh/solid.h"

typedef struct fr_packet {
    fr_doubles corner[3]; /* The first of each triangle, axis by axis. */
    fr_doubles normal[3]; /* As fr_triangle_normal gives it. */
} fr_packet;

/* The last lane is 0. */
FR_SIMD_INLINE fr_four_ints fr_point_lanes(const fr_point *point)
{
    typedef int64_t halves __attribute__((vector_size(16)));
    int64_t low;
    memcpy(&low, point->at, sizeof low);
    return __builtin_shufflevector((fr_four_ints)(halves){low, 0}, (fr_four_ints){point->at[2], 0, 0, 0}, 0, 1, 4, 5);
}

/* Turns rows into columns. */
FR_SIMD_INLINE void fr_four_transpose(fr_four_ints rows[4])
{
    fr_four_ints a = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
    fr_four_ints b = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
    fr_four_ints c = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
    fr_four_ints d = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = __builtin_shufflevector(a, b, 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(a, b, 2, 3, 6, 7);
    rows[2] = __builtin_shufflevector(c, d, 0, 1, 4, 5);
    rows[3] = __builtin_shufflevector(c, d, 2, 3, 6, 7);
}

FR_SIMD_INLINE void fr_four_to_axes(fr_four_ints vectors[4], fr_doubles axes[3])
{
    fr_four_transpose(vectors);
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        fr_four_widen(vectors[k], &axes[k]);
}

/* Takes the first four of `count` triangles. If there are fewer, the other lanes get triangles without an area. */
FR_SIMD_INLINE void fr_packet_load(const fr_point *points, const fr_triangle *triangles, size_t count, fr_packet *out)
{
    fr_triangle padded[4];
    if (count < 4)
        triangles = memcpy(memset(padded, 0, sizeof padded), triangles, count * sizeof *triangles);
    fr_four_ints corners[4], firsts[4], seconds[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        corners[i] = fr_point_lanes(&points[triangles[i].points[0]]);
        firsts[i] = fr_point_lanes(&points[triangles[i].points[1]]) - corners[i];
        seconds[i] = fr_point_lanes(&points[triangles[i].points[2]]) - corners[i];
    }
    fr_doubles u[3], v[3];
    fr_four_to_axes(corners, out->corner);
    fr_four_to_axes(firsts, u);
    fr_four_to_axes(seconds, v);
    out->normal[0] = u[1] * v[2] - u[2] * v[1];
    out->normal[1] = u[2] * v[0] - u[0] * v[2];
    out->normal[2] = u[0] * v[1] - u[1] * v[0];
}

/* Axis by axis. Normals have 50 bits at most, so their squares fit a float. */
FR_SIMD_INLINE void fr_packet_round_normals(const fr_packet *four, fr_four_floats axes[3])
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        axes[k] = __builtin_convertvector(four->normal[k], fr_four_floats);
}

FR_SIMD_INLINE fr_four_floats fr_four_lengths(const fr_four_floats axes[3])
{
    fr_four_floats squares = axes[0] * axes[0] + axes[1] * axes[1] + axes[2] * axes[2];
    return (fr_four_floats){sqrtf(squares[0]), sqrtf(squares[1]), sqrtf(squares[2]), sqrtf(squares[3])};
}

#endif
