/* Flat shading for a scan whose reader left that for later. It is quicker once the triangles are in the BVH's order. */
#include "base/pass.h"
#include "mesh/packet.h"
#include "repair/repair.h"

#define BATCH 64 /* Triangles. Their normals are found first, so that their roots and quotients overlap. */

/* A triangle without an area shows nothing, and gets any direction. */
FR_SIMD_INLINE void shade_batch(const fr_solid *solid, size_t first, size_t count)
{
    fr_triangle *triangles = solid->triangles.items + first;
    float *rows = solid->attributes.items + 3 * first;
    fr_four_floats normals[BATCH / 4][3];
    for (size_t t = 0; t < count; t += 4) {
        fr_packet four;
        fr_packet_load(solid->points.items, triangles + t, count - t, &four);
        fr_packet_round_normals(&four, normals[t / 4]);
    }
    for (size_t t = 0; t < count; t += 4) {
        const fr_four_floats *axes = normals[t / 4];
        fr_four_floats lengths = fr_four_lengths(axes),
                       missing = -__builtin_convertvector(lengths == 0, fr_four_floats);
        lengths += missing;
        fr_four_ints units[4] = {(fr_four_ints)(axes[0] / lengths + 0.0F), (fr_four_ints)(axes[1] / lengths + missing),
                                 (fr_four_ints)(axes[2] / lengths + 0.0F)};
        fr_four_transpose(units);
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++)
            *(fr_four_ints *)(rows + 3 * (t + i)) = units[i];
        memcpy(rows + 3 * (t + 3), &units[3], 3 * sizeof *rows);
    }
    for (size_t t = 0; t < count; t++)
        triangles[t].rows[0] = triangles[t].rows[1] = triangles[t].rows[2] = (uint32_t)(first + t);
}

FR_SIMD_INLINE void shade_simd(const fr_solid *solid, size_t first, size_t end)
{
    for (; first < end; first += BATCH)
        shade_batch(solid, first, fr_pass_stretch_end(first, BATCH, end) - first);
}

static void shade_plainly(void *solid, size_t first, size_t end)
{
    shade_simd(solid, first, end);
}

FR_AVX2 static void shade_with_avx2(void *solid, size_t first, size_t end)
{
    shade_simd(solid, first, end);
}

fr_status fr_facets_shade(fr_arena *arena, fr_solid *solid)
{
    size_t count = solid->triangles.count;
    solid->attributes.items = fr_arena_array(arena, count + 3, 3 * sizeof(float));
    solid->attributes.count = 3 * count;
    solid->attributes.capacity = 3 * (count + 3);
    if (!solid->attributes.items)
        return FR_ERR_MEMORY;
    return fr_pass_run(arena->context, solid->may_use_threads,
                       (fr_pass){count, fr_has_avx2() ? shade_with_avx2 : shade_plainly, NULL, solid});
}
