#include "mesh/shells.h"

#include <string.h>

#include "mesh/tree.h"

static inline uint32_t neighbour(uint32_t opposite, uint32_t otherwise)
{
    return opposite == FR_NONE ? otherwise : opposite / 3;
}

/* Hands a triangle's shell on to its neighbours, queues those that had none, and counts them. It has no branch, since
 * none could be predicted. */
static inline size_t spread(uint32_t t, uint32_t shell, const uint32_t *opposites, uint32_t *owners, uint32_t *queue)
{
    const uint32_t *sides = opposites + (size_t)3 * t;
    uint32_t a = neighbour(sides[0], t), b = neighbour(sides[1], t), c = neighbour(sides[2], t);
    size_t has_a = owners[a] == FR_NONE, has_b = (owners[b] == FR_NONE) & (b != a);
    size_t has_c = (owners[c] == FR_NONE) & (c != a) & (c != b);
    owners[a] = owners[b] = owners[c] = shell;
    queue[0] = a;
    queue[has_a] = b;
    queue[has_a + has_b] = c;
    return has_a + has_b + has_c;
}

/* Spreads from each triangle that has no shell yet. `queue` has room for all triangles and one more. */
static fr_status number_shells(fr_context *context, size_t count, const uint32_t *opposites, uint32_t *queue,
                               fr_shells *shells)
{
    uint32_t *owners = memset(shells->owners, 0xff, count * sizeof *owners);
    size_t done = 0, queued = 0;
    for (uint32_t seed = 0; queued < count; seed++) {
        if (owners[seed] != FR_NONE)
            continue;
        uint32_t shell = owners[seed] = shells->count++;
        for (queue[queued++] = seed; done < queued; done++) {
            FR_TRY(fr_context_tick(context, done, SIZE_MAX));
            queued += spread(queue[done], shell, opposites, owners, queue + queued);
        }
    }
    return FR_OK;
}

/* Adds triangles to the measures of their shell. */
static void measure_run(const fr_solid *solid, const uint32_t *opposites, size_t first, size_t end, fr_shell *shell,
                        double *largest_size)
{
    fr_shell sum = *shell;
    double largest = *largest_size;
    for (size_t t = first; t < end; t++) {
        fr_exact_normal normal = fr_triangle_exact_normal(solid, t);
        const int32_t *corner = solid->points.items[solid->triangles.items[t].points[0]].at;
        sum.six_volumes +=
            (__int128)normal.x * corner[0] + (__int128)normal.y * corner[1] + (__int128)normal.z * corner[2];
        if (opposites[3 * t] == FR_NONE || opposites[3 * t + 1] == FR_NONE || opposites[3 * t + 2] == FR_NONE)
            sum.is_open = true;
        double size = fr_vec3_length(fr_vec3_make((double)normal.x, (double)normal.y, (double)normal.z));
        sum.two_areas += size;
        if (size > largest) {
            largest = size;
            sum.largest = (uint32_t)t;
        }
    }
    *shell = sum;
    *largest_size = largest;
}

fr_status fr_shells_find(fr_context *context, fr_arena *arena, const fr_solid *solid, const uint32_t *opposites,
                         fr_shells *shells)
{
    size_t count = solid->triangles.count;
    *shells = (fr_shells){.owners = fr_arena_array(arena, count, sizeof *shells->owners)};
    fr_arena scratch = fr_arena_make(context);
    uint32_t *queue = fr_arena_array(&scratch, count + 1, sizeof *queue);
    fr_status status =
        shells->owners && queue ? number_shells(context, count, opposites, queue, shells) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    FR_TRY(status);
    shells->items = fr_arena_array(arena, shells->count, sizeof *shells->items);
    double *largest_sizes = fr_arena_zeroed(arena, shells->count, sizeof *largest_sizes);
    if (!shells->items || !largest_sizes)
        return FR_ERR_MEMORY;
    for (size_t first = 0, end, begun = 0; first < count; first = end) {
        uint32_t owner = shells->owners[first];
        if (owner == begun)
            shells->items[begun++] = (fr_shell){.largest = (uint32_t)first, .host = FR_NONE};
        end = fr_owner_run_end(shells->owners, first, count);
        measure_run(solid, opposites, first, end, &shells->items[owner], &largest_sizes[owner]);
        FR_TRY(fr_context_tick(context, end - 1, SIZE_MAX));
    }
    return FR_OK;
}
