#include "mesh/shells.h"

#include "base/sets.h"
#include "mesh/tree.h"

static fr_status number_shells(fr_context *context, size_t count, const uint32_t *opposites, fr_shells *shells)
{
    uint32_t *owners = shells->owners;
    fr_sets_reset(owners, count);
    for (uint32_t edge = 0; edge < 3 * count; edge++) {
        FR_TRY(fr_context_tick(context, edge, SIZE_MAX));
        if (opposites[edge] < edge)
            fr_sets_join(owners, edge / 3, opposites[edge] / 3);
    }
    /* A parent is never above its child, so it has been given its shell's number by then. */
    for (uint32_t t = 0; t < count; t++)
        owners[t] = owners[t] == t ? shells->count++ : owners[owners[t]];
    return FR_OK;
}

fr_status fr_shells_find(fr_context *context, fr_arena *arena, const fr_solid *solid, const uint32_t *opposites,
                         fr_shells *shells)
{
    *shells = (fr_shells){.owners = fr_arena_array(arena, solid->triangles.count, sizeof *shells->owners)};
    if (!shells->owners)
        return FR_ERR_MEMORY;
    FR_TRY(number_shells(context, solid->triangles.count, opposites, shells));
    shells->items = fr_arena_array(arena, shells->count, sizeof *shells->items);
    double *largest_sizes = fr_arena_zeroed(arena, shells->count, sizeof *largest_sizes);
    if (!shells->items || !largest_sizes)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0, begun = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(context, t, SIZE_MAX));
        uint32_t owner = shells->owners[t];
        if (owner == begun)
            shells->items[begun++] = (fr_shell){.largest = t, .host = FR_NONE};
        fr_shell *shell = &shells->items[owner];
        fr_vec3 normal = fr_triangle_normal(solid, t);
        const int32_t *corner = solid->points.items[solid->triangles.items[t].points[0]].at;
        for (uint32_t k = 0; k < 3; k++) {
            shell->six_volumes += (__int128)(int64_t)normal.at[k] * corner[k];
            shell->is_open |= opposites[3 * t + k] == FR_NONE;
        }
        double size = fr_vec3_length(normal);
        shell->two_areas += size;
        if (size > largest_sizes[owner]) {
            largest_sizes[owner] = size;
            shell->largest = t;
        }
    }
    return FR_OK;
}
