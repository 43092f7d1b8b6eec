#include "mesh/shells.h"

#include "base/pass.h"
#include "mesh/bvh.h"
#include "mesh/packet.h"

#define AHEAD 16 /* Places in the queue. */
#define BATCH 64 /* Triangles whose volumes can be summed in doubles without rounding. */

typedef struct shell_search {
    fr_arena *arena, scratch;
    const fr_solid *solid;
    const uint32_t *opposites;
    uint32_t *owners;
    bool *is_reached; /* Smaller than `owners`, so that it stays in the cache. */
    uint32_t *queue;  /* Room for all triangles and one more. */
    FR_LIST(fr_shell) shells;
    double *sizes;     /* For each triangle twice its area. */
    __int128 *volumes; /* For each batch six times its volume. */
} shell_search;

/* Queues a triangle unless it was reached before. A branch on that would be mispredicted. */
static inline uint32_t *reach(uint32_t t, bool *is_reached, uint32_t *queue_end)
{
    bool before = is_reached[t];
    is_reached[t] = true;
    *queue_end = t;
    return queue_end + !before;
}

/* Flood-fills the newest shell from its seed, and counts its triangles. */
static fr_status flood(shell_search *work, uint32_t seed, size_t *reached)
{
    const uint32_t *opposites = work->opposites;
    uint32_t shell = (uint32_t)work->shells.count - 1, *queue = work->queue;
    bool *is_reached = work->is_reached;
    uint32_t *end = reach(seed, is_reached, queue);
    for (const uint32_t *next = queue; next < end;) {
        FR_TRY(next > queue ? fr_context_check(work->arena->context) : FR_OK);
        for (size_t left = FR_PASS_GRAIN; left && next < end; left--, next++) {
            if (end - next > AHEAD)
                __builtin_prefetch(opposites + (size_t)3 * next[AHEAD] + 1);
            const uint32_t *own = opposites + (size_t)3 * *next, sides[3] = {own[0], own[1], own[2]};
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++)
                if (sides[k] != FR_NONE)
                    end = reach(sides[k] / 3, is_reached, end);
                else
                    work->shells.items[shell].is_open = true;
        }
    }
    for (const uint32_t *next = queue; shell && next < end; next++)
        work->owners[*next] = shell;
    *reached += (size_t)(end - queue);
    return FR_OK;
}

static fr_status number_shells(void *job)
{
    shell_search *work = job;
    size_t count = work->solid->triangles.count, reached = 0;
    for (uint32_t seed = 0; reached < count; seed++) {
        FR_TRY(seed % FR_PASS_GRAIN == FR_PASS_GRAIN - 1 ? fr_context_check(work->arena->context) : FR_OK);
        if (work->is_reached[seed])
            continue;
        if (!fr_list_push(work->arena, &work->shells, (fr_shell){.largest = seed, .host = FR_NONE}))
            return FR_ERR_MEMORY;
        FR_TRY(flood(work, seed, &reached));
    }
    return FR_OK;
}

static inline int64_t sum_lanes(const fr_doubles *values)
{
    return (int64_t)(*values)[0] + (int64_t)(*values)[1] + (int64_t)(*values)[2] + (int64_t)(*values)[3];
}

/* A normal has 49 bits and a corner 23. Split at bit 24, a normal gives products small enough that the
 * doubles sum a whole batch of them exactly. */
FR_SIMD_INLINE void measure_simd(const shell_search *work, size_t first, size_t end)
{
    const double rounder = 0x1.8p76;
    const fr_point *points = work->solid->points.items;
    const fr_triangle *triangles = work->solid->triangles.items;
    for (size_t batch = first; batch < end; batch += BATCH) {
        fr_doubles high_sum = {0}, low_sum = {0};
        for (size_t t = batch; t < fr_pass_stretch_end(batch, BATCH, end); t += 4) {
            fr_packet four;
            fr_packet_load(points, triangles + t, end - t, &four);
            const fr_doubles *normal = four.normal;
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) {
                fr_doubles high = normal[k] + rounder - rounder;
                high_sum += high * four.corner[k];
                low_sum += (normal[k] - high) * four.corner[k];
            }
            fr_doubles squares = normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2];
            double *sizes = work->sizes + t;
            for (int i = 0; i < 4; i++)
                sizes[i] = sqrt(squares[i]);
        }
        high_sum *= 0x1p-24;
        work->volumes[batch / BATCH] = (__int128)sum_lanes(&high_sum) * (1 << 24) + sum_lanes(&low_sum);
    }
}

static void measure_plainly(void *job, size_t first, size_t end)
{
    measure_simd(job, first, end);
}

FR_AVX2 static void measure_with_avx2(void *job, size_t first, size_t end)
{
    measure_simd(job, first, end);
}

/* Adds triangles to the measures of their shell. Areas are rounded, so their order counts. */
static void add_run(const shell_search *work, size_t first, size_t end, fr_shell *shell)
{
    fr_shell sum = *shell;
    double largest = work->sizes[sum.largest];
    for (size_t t = first; t < end; t++) {
        sum.two_areas += work->sizes[t];
        if (work->sizes[t] > largest) {
            largest = work->sizes[t];
            sum.largest = (uint32_t)t;
        }
    }
    for (size_t t = first; t < end;) {
        bool is_whole_batch = t % BATCH == 0 && end - t >= BATCH;
        sum.six_volumes += is_whole_batch ? work->volumes[t / BATCH] : fr_triangle_six_volumes(work->solid, t);
        t += is_whole_batch ? BATCH : 1;
    }
    *shell = sum;
}

static fr_status find(fr_context *context, shell_search *work)
{
    size_t count = work->solid->triangles.count;
    work->owners = fr_arena_zeroed(work->arena, count, sizeof *work->owners);
    work->is_reached = fr_arena_zeroed(&work->scratch, count, sizeof *work->is_reached);
    work->queue = fr_arena_array(&work->scratch, count + 1, sizeof *work->queue);
    work->sizes = fr_arena_array(&work->scratch, count + 3, sizeof *work->sizes);
    work->volumes = fr_arena_array(&work->scratch, count / BATCH + 1, sizeof *work->volumes);
    if (!work->owners || !work->is_reached || !work->queue || !work->sizes || !work->volumes)
        return FR_ERR_MEMORY;
    fr_pass pass = {count, fr_has_avx2() ? measure_with_avx2 : measure_plainly, number_shells, work};
    FR_TRY(fr_pass_run(context, work->solid->may_use_threads, pass));
    for (size_t first = 0, end; first < count; first = end) {
        end = fr_owner_run_end(work->owners, first, count);
        add_run(work, first, end, &work->shells.items[work->owners[first]]);
        FR_TRY(fr_context_tick(context, end - 1, SIZE_MAX));
    }
    return FR_OK;
}

fr_status fr_shells_find(fr_context *context, fr_arena *arena, const fr_solid *solid, const uint32_t *opposites,
                         fr_shells *shells)
{
    shell_search work = {.arena = arena, .scratch = fr_arena_make(context), .solid = solid, .opposites = opposites};
    fr_status status = find(context, &work);
    fr_arena_release(&work.scratch);
    *shells = (fr_shells){work.shells.items, (uint32_t)work.shells.count, work.owners};
    return status;
}

void fr_shell_add(fr_shell *shell, const fr_solid *solid, size_t triangle)
{
    shell->six_volumes += fr_triangle_six_volumes(solid, triangle);
    shell->two_areas += fr_vec3_length(fr_triangle_normal(solid, triangle));
}

fr_shell fr_shell_measure(const fr_solid *solid, size_t first, size_t count)
{
    fr_shell shell = {.host = FR_NONE};
    double sizes[BATCH];
    __int128 volume;
    fr_solid batch = {.points = solid->points};
    shell_search work = {.solid = &batch, .sizes = sizes, .volumes = &volume};
    for (size_t done = 0; done < count; done += BATCH) {
        size_t size = fr_pass_stretch_end(done, BATCH, count) - done;
        batch.triangles.items = solid->triangles.items + first + done;
        (fr_has_avx2() ? measure_with_avx2 : measure_plainly)(&work, 0, size);
        shell.six_volumes += volume;
        for (size_t t = 0; t < size; t++)
            shell.two_areas += sizes[t];
    }
    return shell;
}
