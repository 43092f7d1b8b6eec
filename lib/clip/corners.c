/* Whether a point was seen before cannot be predicted. So a first loop only numbers the points, without a branch, a
 * second makes the new ones, and a last one sees to corners on seams, which need another row than their point's first.
 */
#include "clip/corners.h"

/* Points that are this far apart in number share a hint, so a thread's memory does not grow with the solid. A hint is
 * the number of a kept corner, exclusive-or its point. With another point, that gives too high a number. */
#define MOST_HINTS 0x20000U

/* A point of the solid, with the row that it was first used with. */
typedef struct fr_kept_corner {
    uint32_t source_point, source_row, material;
    fr_placed made;
} kept_corner;

static void forget_corners(fr_corner_cache *cache)
{
    for (size_t i = 0; i < cache->kept.count; i++)
        cache->hints[cache->kept.items[i].source_point % MOST_HINTS] = FR_NONE;
    cache->kept.count = 0;
}

fr_status fr_corner_cache_begin(fr_corner_cache *cache)
{
    if (!cache->hints) {
        size_t point_count = cache->snapped->solid->points.count,
               count = point_count < MOST_HINTS ? point_count : MOST_HINTS;
        cache->hints = fr_arena_array(cache->draft->arena, count, sizeof *cache->hints);
        if (!cache->hints)
            return FR_ERR_MEMORY;
        memset(cache->hints, 0xff, count * sizeof *cache->hints);
    }
    forget_corners(cache);
    return FR_OK;
}

static fr_status reserve(fr_corner_cache *cache, size_t count)
{
    if (cache->kept.count + count > MOST_HINTS)
        forget_corners(cache);
    return fr_list_reserve(cache->draft->arena, &cache->kept, cache->kept.count + count) ? FR_OK : FR_ERR_MEMORY;
}

FR_SIMD_INLINE uint32_t vertex_of_point(const fr_snapped *snapped, fr_draft *draft, uint32_t point)
{
    size_t known = draft->vertices.count;
    fr_point place = snapped->places[point]; /* Only one that was moved can be off the lattice. */
    uint32_t vertex = snapped->places == snapped->solid->points.items
                          ? fr_draft_find_vertex(draft, fr_point_vector(snapped->points[point]), place)
                          : fr_draft_vertex_on(draft, &snapped->points[point], &snapped->places[point]);
    if (vertex < known)
        draft->has_welds |= draft->vertices.items[vertex].source != point;
    draft->vertices.items[vertex].source = point;
    return vertex;
}

uint32_t fr_corner_cache_vertex(const fr_corner_cache *cache, uint32_t point)
{
    return vertex_of_point(cache->snapped, cache->draft, point);
}

/* The number of the kept corner at a point. If there is none, it is `*count`, which then grows. */
static inline uint32_t number_corner(uint32_t *hints, uint32_t point, size_t *count)
{
    size_t hinted = hints[point % MOST_HINTS] ^ point, number = hinted < *count ? hinted : *count;
    hints[point % MOST_HINTS] = (uint32_t)number ^ point;
    *count += *count < hinted;
    return (uint32_t)number;
}

static inline fr_draft_row row_of(const fr_solid *solid, uint32_t corner)
{
    const fr_triangle *triangle = &solid->triangles.items[corner / 4];
    return (fr_draft_row){.source = fr_source_row(solid, triangle->rows[corner % 4]), .material = triangle->material};
}

/* Makes `count` more kept corners, from the cache's `firsts`. */
FR_SIMD_INLINE void keep_corners(fr_corner_cache *cache, size_t count)
{
    const uint32_t *firsts = cache->firsts;
    const fr_snapped snapped = *cache->snapped;
    const fr_triangle *triangles = snapped.solid->triangles.items;
    fr_draft *draft = cache->draft;
    kept_corner *kept = cache->kept.items + cache->kept.count;
    for (size_t i = 0; i < count; i++) {
        uint32_t source = kept[i].source_point = triangles[firsts[i] / 4].points[firsts[i] % 4];
        __builtin_prefetch(&snapped.points[source]);
        __builtin_prefetch(fr_hash_table_slot(&draft->table, fr_point_hash(snapped.places[source])));
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = vertex_of_point(&snapped, draft, kept[i].source_point);
        kept[i].source_row = kept[i].material = FR_NONE;
        kept[i].made = (fr_placed){vertex, draft->vertices.items[vertex].point, FR_NONE};
    }
    cache->kept.count += count;
    if (snapped.solid->model->is_faceted) /* No other triangle would use their rows. */
        return;
    for (size_t i = 0; i < count; i++) {
        fr_draft_row row = row_of(snapped.solid, firsts[i]);
        __builtin_prefetch(row.source);
        kept[i].source_row = triangles[firsts[i] / 4].rows[firsts[i] % 4];
        kept[i].material = row.material;
        kept[i].made.row = fr_draft_find_row(draft, kept[i].made.point, row);
    }
}

/* Not 0 unless the kept corner has the row that this corner needs. */
static inline uint32_t row_differs(const kept_corner *kept, const fr_triangle *triangle, uint32_t corner)
{
    return (kept->source_row ^ triangle->rows[corner]) | (kept->material ^ triangle->material);
}

static void add_whole(fr_corner_cache *cache, const uint32_t *chosen, size_t count)
{
    fr_draft *draft = cache->draft;
    const fr_solid *solid = cache->snapped->solid;
    const fr_triangle *triangles = solid->triangles.items;
    fr_corner_use uses[FR_BATCH_SIZE];
    uint32_t numbers[FR_BATCH_SIZE];
    size_t known = cache->kept.count, total = known, seam_count = 0;
    for (size_t t = 0; t < count; t++) {
        uint32_t triangle = chosen[t];
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            cache->firsts[total - known] = 4 * triangle + k;
            numbers[3 * t + k] = number_corner(cache->hints, triangles[triangle].points[k], &total);
        }
    }
    keep_corners(cache, total - known);
    bool is_faceted = solid->model->is_faceted;
    fr_draft_triangle *first = draft->shaded.items + draft->shaded.count, *out = first;
    for (size_t t = 0; t < count; t++) {
        const fr_triangle *triangle = &triangles[chosen[t]];
        const kept_corner *all = cache->kept.items;
        const kept_corner *at[3] = {&all[numbers[3 * t]], &all[numbers[3 * t + 1]], &all[numbers[3 * t + 2]]};
        out->points = (fr_corners){{at[0]->made.point, at[1]->made.point, at[2]->made.point}};
        out->face = triangle->material;
        if (draft->has_welds && fr_draft_has_collapsed(out->points))
            continue;
        if (is_faceted && fr_is_facet(triangle)) {
            uint32_t row = fr_draft_add_unlisted_row(draft, fr_source_row(solid, triangle->rows[0]));
            out++->rows = (fr_corners){{row, row, row}};
            continue;
        }
        out->rows = (fr_corners){{at[0]->made.row, at[1]->made.row, at[2]->made.row}};
        if (row_differs(at[0], triangle, 0) | row_differs(at[1], triangle, 1) | row_differs(at[2], triangle, 2))
#pragma GCC unroll 3
            for (uint32_t k = 0; k < 3; k++) {
                uses[seam_count] = (fr_corner_use){4 * chosen[t] + k, (uint32_t)(out - first)};
                seam_count += row_differs(at[k], triangle, k) != 0;
            }
        out++;
    }
    draft->shaded.count += (size_t)(out - first);
    for (const fr_corner_use *use = uses; use < uses + seam_count; use++)
        first[use->index].rows.at[use->corner % 4] =
            fr_draft_find_row(draft, first[use->index].points.at[use->corner % 4], row_of(solid, use->corner));
}

fr_status fr_corner_cache_add_whole(fr_corner_cache *cache, const uint32_t *chosen, size_t count)
{
    for (size_t first = 0; first < count; first += FR_BATCH_SIZE / 3) {
        size_t size = count - first < FR_BATCH_SIZE / 3 ? count - first : FR_BATCH_SIZE / 3;
        FR_TRY(reserve(cache, 3 * size));
        FR_TRY(fr_draft_reserve(cache->draft, 3 * size, size, 0));
        add_whole(cache, chosen + first, size);
    }
    return FR_OK;
}

fr_status fr_corner_cache_place(fr_corner_cache *cache, const fr_corner_use *all, size_t count, bool needs_rows,
                                fr_placed *placed)
{
    FR_TRY(reserve(cache, count));
    fr_corner_use uses[FR_BATCH_SIZE];
    const fr_triangle *triangles = cache->snapped->solid->triangles.items;
    uint32_t numbers[FR_BATCH_SIZE];
    size_t known = cache->kept.count, total = known, seam_count = 0;
    for (size_t i = 0; i < count; i++) {
        cache->firsts[total - known] = all[i].corner;
        numbers[i] = number_corner(cache->hints, triangles[all[i].corner / 4].points[all[i].corner % 4], &total);
    }
    keep_corners(cache, total - known);
    for (size_t i = 0; i < count; i++) {
        const kept_corner *kept = &cache->kept.items[numbers[i]];
        placed[all[i].index] = kept->made;
        if (!needs_rows)
            continue;
        uses[seam_count] = all[i];
        seam_count += row_differs(kept, &triangles[all[i].corner / 4], all[i].corner % 4) ? 1 : 0;
    }
    for (const fr_corner_use *use = uses; use < uses + seam_count; use++) {
        fr_placed *own = &placed[use->index];
        own->row = fr_draft_find_row(cache->draft, own->point, row_of(cache->snapped->solid, use->corner));
    }
    return FR_OK;
}
