/* Gives every corner an attribute row with a normal. */
#include <string.h>

#include "base/pass.h"
#include "mesh/packet.h"
#include "repair/repair.h"

#define CREASE_COSINE 0.766F
#define HALF_CREASE_COSINE 0.94F
#define BATCH 512 /* Triangles. */
#define PREFETCHED_STEPS 7

/* A triangle's normal, of unit length or zero without an area, and then its weight. */
typedef fr_four_floats facet;

typedef struct fan_corner {
    facet face;
    uint32_t *row, source_row;
    bool lacks_normal;
} fan_corner;

/* The OR of some numbers, and the OR of their complements. These mirror each other only if the numbers are all equal.
 */
typedef struct tally {
    uint32_t ones, zeros;
} tally;

/* Where no row has a normal, most points need one row only, which has their own number, and is found without walking
 * round them. Otherwise the rows stay, and only points that lack a normal are walked round. */
typedef struct shading {
    fr_arena *arena, *scratch;
    fr_solid *solid;
    const float *source_rows;
    size_t stride;
    uint32_t row_count;
    const uint32_t *opposites;
    facet *facets;           /* NULL if the rows stay, as are the next three. */
    fr_four_floats *means;   /* For each point the mean normal of its triangles. */
    tally *seen;             /* For each point the rows of its corners. NULL if there is only one. */
    bool *needs_walk;        /* For each point. */
    uint8_t *is_done;        /* For each corner. */
    FR_LIST(fan_corner) fan; /* The corners round one point, in order. */
} shading;

static inline const float *source_row(const shading *work, uint32_t row)
{
    return work->source_rows + row * work->stride;
}

static inline float dot(fr_four_floats a, fr_four_floats b)
{
    fr_four_floats products = a * b;
    fr_four_floats sums = products + __builtin_shufflevector(products, products, 1, 1, 1, 1);
    return (sums + __builtin_shufflevector(products, products, 2, 2, 2, 2))[0];
}

static facet make_facet(const fr_solid *solid, uint32_t triangle)
{
    fr_vec3 normal = fr_triangle_normal(solid, triangle), unit = fr_vec3_unit(normal);
    return (facet){(float)unit.x, (float)unit.y, (float)unit.z, (float)fr_vec3_length(normal)};
}

/* Whether two neighbouring corners need different normals. */
static inline bool is_crease(const fan_corner *a, const fan_corner *b)
{
    return a->lacks_normal != b->lacks_normal || (a->lacks_normal && dot(a->face, b->face) < CREASE_COSINE);
}

static fr_vec3 mean_normal(const fan_corner *run, size_t count)
{
    fr_vec3 sum = {{0, 0, 0}};
    for (size_t i = 0; i < count; i++)
        sum = fr_vec3_step(sum, fr_vec3_make(run[i].face[0], run[i].face[1], run[i].face[2]), run[i].face[3]);
    /* Triangles without an area are never seen, so any direction serves. */
    return fr_vec3_dot(sum, sum) > 0 ? fr_vec3_unit(sum) : fr_vec3_make(0, 0, 1);
}

static inline void write_row(float *row, const float *source, size_t stride, fr_four_floats normal)
{
    memcpy(row, &normal, 3 * sizeof *row);
    for (size_t k = 3; k < stride; k++)
        row[k] = source[k];
}

static inline fr_status add_row(shading *work, const float *source, fr_vec3 normal, uint32_t *number)
{
    fr_solid *solid = work->solid;
    size_t used = solid->attributes.count;
    if (!fr_list_resize(work->arena, &solid->attributes, used + work->stride))
        return FR_ERR_MEMORY;
    write_row(solid->attributes.items + used, source, work->stride,
              (fr_four_floats){(float)normal.x, (float)normal.y, (float)normal.z, 0});
    *number = work->row_count++;
    return FR_OK;
}

/* Makes the rows of corners that have no crease between them. */
static fr_status shade_run(shading *work, const fan_corner *run, size_t count)
{
    if (!run[0].lacks_normal)
        return FR_OK;
    fr_vec3 normal = mean_normal(run, count);
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && run[i].source_row == run[0].source_row) {
            *run[i].row = *run[0].row;
        } else if (i > 1 && run[i].source_row == run[i - 1].source_row) {
            *run[i].row = *run[i - 1].row;
        } else {
            FR_TRY(add_row(work, source_row(work, run[i].source_row), normal, run[i].row));
        }
    }
    return FR_OK;
}

/* Lists the corners from one on, until the walk is round or meets a boundary. */
static fr_status gather_fan(shading *work, uint32_t first, bool *is_open)
{
    work->fan.count = 0;
    uint32_t corner = first;
    do {
        work->is_done[corner] = true;
        uint32_t t = corner / 3, *row = &work->solid->triangles.items[t].rows[corner % 3];
        fan_corner member = {work->facets ? work->facets[t] : make_facet(work->solid, t), row, *row,
                             work->facets || fr_row_lacks_normal(source_row(work, *row))};
        if (!fr_list_push(work->scratch, &work->fan, member))
            return FR_ERR_MEMORY;
        *is_open = work->opposites[corner] == FR_NONE;
        corner = *is_open ? first : fr_edge_next(work->opposites[corner]);
    } while (corner != first);
    return FR_OK;
}

static fr_status shade_fan(shading *work, uint32_t corner)
{
    bool is_open;
    FR_TRY(gather_fan(work, corner, &is_open));
    if (is_open) {
        while (work->opposites[fr_edge_previous(corner)] != FR_NONE)
            corner = work->opposites[fr_edge_previous(corner)];
        FR_TRY(gather_fan(work, corner, &is_open));
    }
    size_t count = work->fan.count, start = 0;
    while (!is_open && start < count &&
           !is_crease(&work->fan.items[(start ? start : count) - 1], &work->fan.items[start]))
        start++;
    if (start == count)
        return shade_run(work, work->fan.items, count);

    /* The corners before the first crease continue the last run. */
    if (!fr_list_reserve(work->scratch, &work->fan, count + start))
        return FR_ERR_MEMORY;
    fan_corner *fan = work->fan.items;
    memcpy(fan + count, fan, start * sizeof *fan);
    for (size_t end = start + count, i = start + 1; i <= end; i++)
        if (i == end || is_crease(&fan[i - 1], &fan[i])) {
            FR_TRY(shade_run(work, fan + start, i - start));
            start = i;
        }
    return FR_OK;
}

/* Leaves each normal at its full length. */
FR_SIMD_INLINE void make_facets_simd(const shading *work, size_t first, size_t end)
{
    const fr_point *points = work->solid->points.items;
    const fr_triangle *triangles = work->solid->triangles.items;
    facet *facets = work->facets;
    for (size_t t = first; t < end; t += 4) {
        fr_packet four;
        fr_packet_load(points, triangles + t, end - t, &four);
        fr_four_floats axes[3];
        fr_packet_round_normals(&four, axes);
        fr_four_ints rows[4] = {(fr_four_ints)axes[0], (fr_four_ints)axes[1], (fr_four_ints)axes[2],
                                (fr_four_ints)fr_four_lengths(axes)};
        fr_four_transpose(rows);
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++)
            facets[t + i] = (facet)rows[i];
    }
}

static void make_facets_plainly(void *job, size_t first, size_t end)
{
    make_facets_simd(job, first, end);
}

FR_AVX2 static void make_facets_with_avx2(void *job, size_t first, size_t end)
{
    make_facets_simd(job, first, end);
}

static fr_status gather_rows(void *job)
{
    const shading *work = job;
    tally *seen = work->seen;
    const fr_triangle *triangles = work->solid->triangles.items;
    for (size_t t = 0, count = seen ? work->solid->triangles.count : 0; t < count; t++) {
        FR_TRY(fr_context_tick(work->scratch->context, t, SIZE_MAX));
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            tally *point = &seen[triangles[t].points[k]];
            *point = (tally){point->ones | triangles[t].rows[k], point->zeros | ~triangles[t].rows[k]};
        }
    }
    return FR_OK;
}

/* Sums are rounded, so they are made in the order of the triangles. */
static void gather_normals(const shading *work, size_t first, size_t end)
{
    const fr_triangle *triangles = work->solid->triangles.items;
    const facet *facets = work->facets;
    fr_four_floats *means = work->means;
    for (size_t t = first; t < end; t++) {
        facet face = facets[t];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            means[triangles[t].points[k]] += face;
    }
}

/* A point that turns out to need a walk leaves its row unused. */
static void shade_points(void *job, size_t first, size_t end)
{
    const shading work = *(const shading *)job;
    float *rows = work.solid->attributes.items;
    for (size_t p = first; p < end; p++) {
        fr_four_floats normal = work.means[p];
        float square = dot(normal, normal);
        if (square > 0)
            normal /= sqrtf(square);
        work.means[p] = normal;
        tally seen = work.seen ? work.seen[p] : (tally){0, UINT32_MAX};
        bool is_alike = seen.ones == ~seen.zeros;
        work.needs_walk[p] = !is_alike;
        write_row(rows + p * work.stride, work.source_rows + (is_alike ? seen.ones : 0) * work.stride, work.stride,
                  normal);
    }
}

/* Brings the facets to unit length. Triangles that are all within half the crease angle of their mean have no crease
 * between them. */
static void check_smoothness(void *job, size_t first, size_t end)
{
    const shading *work = job;
    const fr_triangle *triangles = work->solid->triangles.items;
    const fr_four_floats *means = work->means;
    facet *facets = work->facets;
    for (size_t t = first; t < end; t++) {
        float length = facets[t][3];
        facet face = facets[t];
        if (length > 0)
            face /= length;
        facets[t] = face;
        facets[t][3] = length;
        const uint32_t *points = triangles[t].points;
        fr_four_ints products[4] = {(fr_four_ints)(face * means[points[0]]), (fr_four_ints)(face * means[points[1]]),
                                    (fr_four_ints)(face * means[points[2]])};
        fr_four_transpose(products);
        fr_four_floats cosines =
            (fr_four_floats)products[0] + (fr_four_floats)products[1] + (fr_four_floats)products[2];
        unsigned rough = fr_four_signs(cosines < HALF_CREASE_COSINE);
        if (!(rough & 7))
            continue;
        bool ignored;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            bool *const places[2] = {&ignored, &work->needs_walk[points[k]]};
            fr_pass_store(places[rough >> k & 1], true);
        }
    }
}

/* Each step of a walk misses the cache, so the walks from these corners are first prefetched in lockstep. */
static void prefetch_walks(const shading *work, uint32_t *corners, size_t count)
{
    for (int step = 0; step < PREFETCHED_STEPS; step++)
        for (size_t i = 0; i < count; i++) {
            uint32_t opposite = work->opposites[corners[i]];
            if (opposite == FR_NONE)
                continue;
            corners[i] = fr_edge_next(opposite);
            __builtin_prefetch(&work->opposites[corners[i]]);
            __builtin_prefetch(&work->facets[opposite / 3]);
            __builtin_prefetch(work->solid->triangles.items[opposite / 3].rows);
        }
}

/* Gives each corner the row of its point, or walks round the point if it needs several. */
static fr_status shade_batch(shading *work, size_t first, size_t end)
{
    fr_triangle *triangles = work->solid->triangles.items;
    const bool *needs_walk = work->needs_walk;
    uint32_t corners[3 * BATCH];
    size_t count = 0;
    for (size_t t = first; t < end; t++) {
        const uint32_t *points = triangles[t].points;
        const bool needs[3] = {needs_walk[points[0]], needs_walk[points[1]], needs_walk[points[2]]};
        if (!(needs[0] | needs[1] | needs[2])) {
            memcpy(triangles[t].rows, points, sizeof triangles->rows);
            continue;
        }
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            uint32_t kept = -(uint32_t)needs[k];
            triangles[t].rows[k] = (triangles[t].rows[k] & kept) | (points[k] & ~kept);
            corners[count] = (uint32_t)(3 * t + k);
            count += needs[k] & !work->is_done[3 * t + k];
        }
    }
    /* Where walks are many, they lie close together. */
    uint32_t starts[BATCH / 4];
    if (count <= BATCH / 4)
        prefetch_walks(work, memcpy(starts, corners, count * sizeof *starts), count);
    for (size_t i = 0; i < count; i++)
        if (!work->is_done[corners[i]])
            FR_TRY(shade_fan(work, corners[i]));
    return FR_OK;
}

static fr_status make_room(shading *work, bool is_uniform)
{
    fr_solid *solid = work->solid;
    size_t count = solid->triangles.count, point_count = solid->points.count;
    work->row_count = (uint32_t)point_count;
    work->facets = fr_arena_array(work->scratch, count + 3, sizeof *work->facets);
    work->is_done = fr_arena_zeroed(work->scratch, count, 3);
    work->means = fr_arena_zeroed(work->scratch, point_count, sizeof *work->means);
    work->needs_walk = fr_arena_array(work->scratch, point_count, sizeof *work->needs_walk);
    work->seen = is_uniform ? NULL : fr_arena_zeroed(work->scratch, point_count, sizeof *work->seen);
    bool has_room = work->facets && work->is_done && work->means && work->needs_walk && (is_uniform || work->seen) &&
                    fr_list_reserve(work->arena, &solid->attributes, (point_count + point_count / 8) * work->stride);
    solid->attributes.count = has_room ? point_count * work->stride : 0;
    return has_room ? FR_OK : FR_ERR_MEMORY;
}

static fr_status shade_all(shading *work, size_t source_count)
{
    fr_context *context = work->scratch->context;
    fr_solid *solid = work->solid;
    size_t count = solid->triangles.count;
    FR_TRY(make_room(work, source_count == 1));
    fr_pass facets = {count, fr_has_avx2() ? make_facets_with_avx2 : make_facets_plainly, gather_rows, work};
    FR_TRY(fr_pass_run(context, solid->may_use_threads, facets));
    for (size_t t = 0; t < count; t += FR_PASS_GRAIN) {
        FR_TRY(fr_context_poll(context, (double)t / (double)(2 * count)));
        gather_normals(work, t, fr_pass_stretch_end(t, FR_PASS_GRAIN, count));
    }
    FR_TRY(fr_pass_run(context, solid->may_use_threads, (fr_pass){solid->points.count, shade_points, NULL, work}));
    FR_TRY(fr_pass_run(context, solid->may_use_threads, (fr_pass){count, check_smoothness, NULL, work}));
    for (size_t t = 0; t < count; t += BATCH) {
        FR_TRY(t % FR_PASS_GRAIN ? FR_OK : fr_context_poll(context, (double)(count + t) / (double)(2 * count)));
        FR_TRY(shade_batch(work, t, fr_pass_stretch_end(t, BATCH, count)));
    }
    return FR_OK;
}

/* No row from `missing_end` on lacks a normal. */
static fr_status shade_rest(shading *work, size_t source_count, size_t missing_end)
{
    fr_solid *solid = work->solid;
    size_t count = missing_end ? solid->triangles.count : 0;
    work->row_count = (uint32_t)source_count;
    work->is_done = fr_arena_zeroed(work->scratch, count, 3);
    solid->attributes.count = solid->attributes.capacity = source_count * work->stride;
    solid->attributes.items = fr_arena_copy(work->arena, work->source_rows, solid->attributes.count, sizeof(float));
    if (!work->is_done || !solid->attributes.items)
        return FR_ERR_MEMORY;
    const fr_triangle *triangles = solid->triangles.items;
    for (uint32_t first = 0; first < count; first += FR_PASS_GRAIN) {
        FR_TRY(first ? fr_context_poll(work->scratch->context, (double)first / (double)count) : FR_OK);
        for (size_t t = first, end = fr_pass_stretch_end(first, FR_PASS_GRAIN, count); t < end; t++)
#pragma GCC unroll 3
            for (uint32_t k = 0; k < 3; k++)
                if (__builtin_expect(triangles[t].rows[k] < missing_end, 0) &&
                    fr_row_lacks_normal(source_row(work, triangles[t].rows[k])))
                    FR_TRY(shade_fan(work, 3 * (uint32_t)t + k));
    }
    return FR_OK;
}

fr_status fr_normals_complete(fr_repairer *repair, fr_arena *scratch)
{
    fr_solid *solid = repair->solid;
    size_t count;
    shading work = {.arena = repair->arena,
                    .scratch = scratch,
                    .solid = solid,
                    .source_rows = fr_repair_rows(solid, &count),
                    .stride = solid->model->layout.stride,
                    .opposites = repair->opposites};
    size_t first_given = 0, missing_end = count;
    while (first_given < count && fr_row_lacks_normal(source_row(&work, (uint32_t)first_given)))
        first_given++;
    while (missing_end && !fr_row_lacks_normal(source_row(&work, (uint32_t)missing_end - 1)))
        missing_end--;
    solid->attributes.items = NULL; /* The new rows go into a new list. */
    solid->attributes.count = solid->attributes.capacity = 0;
    return first_given == count ? shade_all(&work, count) : shade_rest(&work, count, missing_end);
}
