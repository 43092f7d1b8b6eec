/* Makes corners whose attributes are equal use one row, so that they can share a vertex in the result. */
#include <string.h>

#include "base/hash_table.h"
#include "base/pass.h"
#include "repair/repair.h"

#define AHEAD 16 /* Rows whose slots are fetched before their turn. */

typedef struct merging {
    const float *rows;
    size_t stride;
    fr_triangle *triangles;
    uint32_t *hashes, *firsts; /* For each row. The latter is the first row that equals it. */
} merging;

static void hash_rows(void *job, size_t first, size_t end)
{
    const merging work = *(const merging *)job;
    for (size_t r = first; r < end; r++) {
        uint64_t hash = 0;
        for (size_t k = 0; k < work.stride; k++) {
            uint32_t bits;
            memcpy(&bits, &work.rows[r * work.stride + k], sizeof bits);
            hash = fr_hash_add(hash, bits);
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

fr_status fr_rows_merge(fr_repairer *repair, fr_arena *scratch)
{
    const fr_solid *solid = repair->solid;
    size_t count;
    merging work = {.rows = fr_repair_rows(solid, &count),
                    .stride = solid->model->layout.stride,
                    .triangles = solid->triangles.items};
    work.hashes = fr_arena_zeroed(scratch, count + AHEAD, sizeof *work.hashes);
    work.firsts = fr_arena_array(scratch, count, sizeof *work.firsts);
    if (!work.hashes || !work.firsts)
        return FR_ERR_MEMORY;
    fr_hash_table table = {0};
    FR_TRY(fr_hash_table_reset(&table, scratch, count));
    FR_TRY(fr_pass_run(repair->context, solid->may_use_threads, (fr_pass){count, hash_rows, NULL, &work}));
    bool has_twins = false;
    for (uint32_t r = 0; r < count; r++) {
        FR_TRY(fr_context_tick(repair->context, r, SIZE_MAX));
        __builtin_prefetch(fr_hash_table_slot(&table, work.hashes[r + AHEAD]));
        uint32_t *slot = fr_hash_table_slot(&table, work.hashes[r]);
        while (*slot != FR_NONE && !are_equal(&work, *slot, r))
            slot = fr_hash_table_next(&table, slot);
        has_twins |= *slot != FR_NONE;
        work.firsts[r] = *slot = *slot == FR_NONE ? r : *slot;
    }
    fr_pass pass = {has_twins ? solid->triangles.count : 0, use_firsts, NULL, &work};
    return fr_pass_run(repair->context, solid->may_use_threads, pass);
}
