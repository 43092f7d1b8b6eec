/* Makes corners whose attributes are equal use one row, so that they can share a vertex in the result. */
#include <string.h>

#include "base/hash_table.h"
#include "base/pass.h"
#include "repair/repair.h"

#define AHEAD 64 /* Rows whose slots are fetched before their turn. */

typedef struct merging {
    const float *rows;
    size_t stride;
    fr_triangle *triangles;
    uint32_t *hashes, *firsts; /* For each row. The latter is the first row that equals it. */
} merging;

/* Every row starts with a normal, and many have no more. */
static void hash_rows(void *job, size_t first, size_t end)
{
    const merging work = *(const merging *)job;
    for (size_t r = first; r < end; r++) {
        const float *row = work.rows + r * work.stride;
        uint64_t pair;
        uint32_t last;
        memcpy(&pair, row, sizeof pair);
        memcpy(&last, row + work.stride - 1, sizeof last);
        uint64_t hash = fr_hash_add(last, pair);
        for (size_t k = 2; k + 1 < work.stride; k += 2) {
            memcpy(&pair, row + k, sizeof pair);
            hash = fr_hash_add(hash, pair);
        }
        work.hashes[r] = fr_hash_end(hash);
    }
}

static bool are_equal(const merging *work, size_t a, size_t b)
{
    const char *bytes = (const char *)work->rows;
    size_t size = work->stride * sizeof *work->rows;
    return work->hashes[a] == work->hashes[b] && memcmp(bytes + a * size, bytes + b * size, size) == 0;
}

static void use_firsts(void *job, size_t first, size_t end)
{
    const merging work = *(const merging *)job;
    for (size_t t = first; t < end; t++)
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            work.triangles[t].rows[k] = work.firsts[work.triangles[t].rows[k]];
}

/* Returns whether any of these rows equals an earlier one. */
static bool find_firsts(merging work, fr_hash_table table, uint32_t first, uint32_t end)
{
    bool has_twins = false;
    for (uint32_t r = first; r < end; r++) {
        __builtin_prefetch(fr_hash_table_slot(&table, work.hashes[r + AHEAD]));
        uint32_t *slot = fr_hash_table_slot(&table, work.hashes[r]);
        while (*slot != FR_NONE && !are_equal(&work, *slot, r))
            slot = fr_hash_table_next(&table, slot);
        if (*slot == FR_NONE)
            *slot = r;
        else
            has_twins = true;
        work.firsts[r] = *slot;
    }
    return has_twins;
}

fr_status fr_rows_merge(fr_repairer *repair, fr_arena *scratch)
{
    const fr_solid *solid = repair->solid;
    if (solid->model->is_faceted) /* The faces that lie in one plane got one row as they were shaded. */
        return FR_OK;
    size_t count;
    merging work = {.rows = fr_repair_rows(solid, &count),
                    .stride = solid->model->layout.stride,
                    .triangles = solid->triangles.items};
    work.hashes = fr_arena_zeroed(scratch, count + AHEAD, sizeof *work.hashes);
    work.firsts = fr_arena_array(scratch, count, sizeof *work.firsts);
    if (!work.hashes || !work.firsts)
        return FR_ERR_MEMORY;
    fr_hash_table table = {0};
    FR_TRY(fr_hash_table_reset(&table, scratch, 2 * count)); /* Most rows differ, so they seldom collide. */
    FR_TRY(fr_pass_run(repair->context, solid->may_use_threads, (fr_pass){count, hash_rows, NULL, &work}));
    bool has_twins = false;
    for (uint32_t r = 0; r < count; r += FR_PASS_GRAIN) {
        FR_TRY(fr_context_check(repair->context));
        has_twins |= find_firsts(work, table, r, (uint32_t)fr_pass_stretch_end(r, FR_PASS_GRAIN, count));
    }
    fr_pass pass = {has_twins ? solid->triangles.count : 0, use_firsts, NULL, &work};
    return fr_pass_run(repair->context, solid->may_use_threads, pass);
}
