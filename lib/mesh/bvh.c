/* Items are sorted along a Morton curve and split where their codes first differ (Lauterbach et al., 2009): first the
 * bodies, then the triangles of each. */
#include "mesh/bvh.h"

#include "base/pass.h"
#include "base/sort.h"
#include "mesh/packet.h"

#define AHEAD 64     /* Triangles that are fetched before their turn. */
#define CODE_BITS 10 /* For each axis. */

/* Below this depth ranges are halved, which takes at most 28 more levels for bodies and 25 for triangles. */
#define MOST_UNEVEN_DEPTH 40

typedef struct builder {
    fr_context *context;
    fr_arena *arena;
    const fr_solid *source;
    const uint32_t *owners;
    uint32_t most_in_leaf;
    fr_solid built;
    fr_bvh_node *extents; /* For each body, the box of its triangles' corner sums, and its run of `triangles`. */
    fr_keyed *bodies, *triangles, *spare;
} builder;

/* A range of sorted bodies, or of one body's sorted triangles, that waits for its node. */
typedef struct range {
    uint32_t first, count, body, depth;
    uint32_t parent; /* The node whose second child it is, or FR_NONE. */
} range;

static const fr_bvh_node empty_node = {.low = {INT32_MAX, INT32_MAX, INT32_MAX},
                                       .high = {INT32_MIN, INT32_MIN, INT32_MIN}};

static inline void enclose(fr_bvh_node *node, const int32_t low[3], const int32_t high[3])
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        node->low[k] = low[k] < node->low[k] ? low[k] : node->low[k];
        node->high[k] = high[k] > node->high[k] ? high[k] : node->high[k];
    }
}

FR_SIMD_INLINE fr_four_ints corner_sum(const fr_point *points, const fr_triangle *triangle)
{
    return fr_point_lanes(&points[triangle->points[0]]) + fr_point_lanes(&points[triangle->points[1]]) +
           fr_point_lanes(&points[triangle->points[2]]);
}

/* Maps a box to codes. One scale serves all axes, so that a flat body is not split across its thickness first. */
typedef struct coding {
    fr_four_ints low;
    float scale;
} coding;

static coding coding_make(const fr_bvh_node *box)
{
    double longest = 1;
    for (int k = 0; k < 3; k++)
        longest = fr_max(longest, box->high[k] - box->low[k]);
    return (coding){{box->low[0], box->low[1], box->low[2], 0}, (float)(((1 << CODE_BITS) - 0.5) / longest)};
}

/* Puts two clear bits between each two of a cell's number. */
FR_SIMD_INLINE fr_four_ints spread_bits(fr_four_ints offsets, float scale)
{
    fr_four_ints bits = __builtin_convertvector(__builtin_convertvector(offsets, fr_four_floats) * scale, fr_four_ints);
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

static inline uint32_t morton_code(coding code, fr_four_ints point)
{
    fr_four_ints bits = spread_bits(point - code.low, code.scale);
    return (uint32_t)(bits[0] * 4 + bits[1] * 2 + bits[2]);
}

/* The extent of a body that has the whole solid, from its points, which are fewer than its triangles. */
static fr_bvh_node whole_extent(const fr_solid *solid)
{
    fr_bvh_node extent = empty_node;
    for (size_t p = 0; p < solid->points.count; p++)
        enclose(&extent, solid->points.items[p].at, solid->points.items[p].at);
    for (int k = 0; k < 3; k++) {
        extent.low[k] *= 3;
        extent.high[k] *= 3;
    }
    return extent;
}

/* Gives each body its extent and the number of its triangles. */
static fr_status measure_bodies(builder *work, uint32_t body_count)
{
    const fr_solid *source = work->source;
    const uint32_t *owners = work->owners;
    size_t count = source->triangles.count;
    bool is_whole = body_count == 1 && source->points.count < count;
    for (uint32_t b = 0; b < body_count; b++)
        work->extents[b] = is_whole ? whole_extent(source) : empty_node;
    for (size_t first = 0, end; first < count; first = end) {
        end = fr_owner_run_end(owners, first, count);
        FR_TRY(fr_context_tick(work->context, end - 1, 2 * count));
        if (owners[first] == FR_NONE)
            continue;
        fr_bvh_node extent = work->extents[owners[first]];
        for (size_t t = first; t < end && !is_whole; t++) {
            fr_four_ints sum = corner_sum(source->points.items, &source->triangles.items[t]);
            const int32_t at[3] = {sum[0], sum[1], sum[2]};
            enclose(&extent, at, at);
        }
        extent.count += (uint32_t)(end - first);
        work->extents[owners[first]] = extent;
    }
    return FR_OK;
}

static void sort_bodies(builder *work, uint32_t body_count)
{
    fr_bvh_node all = empty_node;
    for (uint32_t b = 0; b < body_count; b++)
        enclose(&all, work->extents[b].low, work->extents[b].high);
    coding code = coding_make(&all);
    for (uint32_t b = 0; b < body_count; b++) {
        fr_point middle;
        for (int k = 0; k < 3; k++)
            middle.at[k] = (work->extents[b].low[k] + work->extents[b].high[k]) / 2;
        work->bodies[b] = (fr_keyed){morton_code(code, fr_point_lanes(&middle)), b};
    }
    fr_keyed_sort(work->bodies, work->spare, body_count);
}

/* Gives each body its run of `triangles`, in the order of the sorted bodies. */
static void group_triangles(builder *work, uint32_t body_count)
{
    uint32_t total = 0;
    for (uint32_t b = 0; b < body_count; b++) {
        fr_bvh_node *extent = &work->extents[work->bodies[b].index];
        extent->first = total;
        total += extent->count;
    }
    work->built.triangles.count = total;
    const uint32_t *owners = work->owners;
    for (size_t first = 0, end, count = work->source->triangles.count; first < count; first = end) {
        end = fr_owner_run_end(owners, first, count);
        if (owners[first] == FR_NONE)
            continue;
        fr_keyed *items = work->triangles + work->extents[owners[first]].first;
        work->extents[owners[first]].first += (uint32_t)(end - first);
#pragma GCC unroll 4
        for (size_t t = first; t < end; t++)
            (items++)->index = (uint32_t)t;
    }
    for (uint32_t b = 0; b < body_count; b++)
        work->extents[b].first -= work->extents[b].count;
}

/* The items are of one body. */
FR_SIMD_INLINE void code_run(const fr_solid *source, coding code, fr_keyed *items, size_t count)
{
    const fr_point *points = source->points.items;
    const fr_triangle *triangles = source->triangles.items;
    for (; count >= 4; count -= 4, items += 4) {
        fr_four_ints sums[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sums[i] = corner_sum(points, &triangles[items[i].index]) - code.low;
        fr_four_transpose(sums);
        fr_four_ints keys = spread_bits(sums[0], code.scale) << 2 | spread_bits(sums[1], code.scale) << 1 |
                            spread_bits(sums[2], code.scale);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            items[i].key = (uint32_t)keys[i];
    }
    for (size_t i = 0; i < count; i++)
        items[i].key = morton_code(code, corner_sum(points, &triangles[items[i].index]));
}

FR_SIMD_INLINE void code_simd(const builder *work, size_t first, size_t end)
{
    for (size_t run_end; first < end; first = run_end) {
        const fr_bvh_node *extent = &work->extents[work->owners[work->triangles[first].index]];
        run_end = extent->first + extent->count < end ? extent->first + extent->count : end;
        code_run(work->source, coding_make(extent), work->triangles + first, run_end - first);
    }
}

static void code_plainly(void *job, size_t first, size_t end)
{
    code_simd(job, first, end);
}

FR_AVX2 static void code_with_avx2(void *job, size_t first, size_t end)
{
    code_simd(job, first, end);
}

static fr_status sort_triangles(builder *work, uint32_t body_count)
{
    fr_pass pass = {work->built.triangles.count, fr_has_avx2() ? code_with_avx2 : code_plainly, NULL, work};
    FR_TRY(fr_pass_run(work->context, work->source->may_use_threads, pass));
    for (size_t b = 0, unpolled = 0; b < body_count; b++) {
        fr_keyed_sort(work->triangles + work->extents[b].first, work->spare, work->extents[b].count);
        unpolled += work->extents[b].count;
        if (unpolled >= FR_PASS_GRAIN) {
            unpolled = 0;
            FR_TRY(fr_context_check(work->context));
        }
    }
    return FR_OK;
}

static void copy_triangles(void *job, size_t first, size_t end)
{
    const builder *work = job;
    const fr_triangle *source = work->source->triangles.items;
    const fr_keyed *items = work->triangles;
    fr_triangle *sorted = work->built.triangles.items;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end) {
            __builtin_prefetch(source[items[i + AHEAD].index].points);
            __builtin_prefetch(&source[items[i + AHEAD].index].material);
        }
        sorted[i] = source[items[i].index];
    }
}

/* Turns a range of one body into the range of its triangles. */
static void enter_body(builder *work, range *part)
{
    part->body = work->bodies[part->first].index;
    part->first = work->extents[part->body].first;
    part->count = work->extents[part->body].count;
    work->built.bodies.items[part->body] = (fr_body){.root = (uint32_t)work->built.nodes.count};
}

/* How many of the items go to the first child. */
static uint32_t split(const fr_keyed *items, uint32_t count, uint32_t depth)
{
    uint32_t differing = items[0].key ^ items[count - 1].key;
    if (!differing || depth >= MOST_UNEVEN_DEPTH)
        return count / 2;
    uint32_t bit = 0x80000000U >> __builtin_clz(differing), last_clear = 0;
    for (; count > 1; count -= count / 2)
        last_clear += items[last_clear + count / 2].key & bit ? 0 : count / 2;
    return last_clear + 1;
}

static fr_status make_nodes(void *job)
{
    builder *work = job;
    fr_solid *built = &work->built;
    range stack[FR_BVH_MOST_DEPTH + 1];
    stack[0] = (range){0, (uint32_t)built->bodies.count, FR_NONE, 0, FR_NONE};
    for (size_t waiting = 1; waiting;) {
        range part = stack[--waiting];
        if (part.parent != FR_NONE)
            built->nodes.items[part.parent].second = (uint32_t)built->nodes.count;
        for (;; part.depth++) { /* Down the first children. */
            uint32_t index = (uint32_t)built->nodes.count;
            if (index % 4096 == 4095)
                FR_TRY(fr_context_check(work->context));
            if (part.body == FR_NONE && part.count == 1)
                enter_body(work, &part);
            fr_bvh_node node = {.first = part.first, .count = part.count, .body = part.body};
            if (!fr_list_push(work->arena, &built->nodes, node))
                return FR_ERR_MEMORY;
            if (part.body != FR_NONE && part.count <= work->most_in_leaf)
                break;
            const fr_keyed *items = part.body == FR_NONE ? work->bodies : work->triangles;
            uint32_t half = split(items + part.first, part.count, part.depth);
            stack[waiting++] = (range){part.first + half, part.count - half, part.body, part.depth + 1, index};
            part.count = half;
        }
    }
    return FR_OK;
}

static fr_status build(builder *work, fr_arena *scratch, uint32_t body_count)
{
    size_t count = work->source->triangles.count;
    fr_solid *built = &work->built;
    work->extents = fr_arena_array(scratch, body_count, sizeof *work->extents);
    work->bodies = fr_arena_array(scratch, body_count, sizeof *work->bodies);
    work->triangles = fr_arena_array(scratch, count, sizeof *work->triangles);
    work->spare = fr_arena_array(scratch, count, sizeof *work->spare);
    if (!work->extents || !work->bodies || !work->triangles || !work->spare ||
        !fr_list_reserve(work->arena, &built->triangles, count) ||
        !fr_list_reserve(work->arena, &built->nodes, count * 2 / 5 + body_count) ||
        !fr_list_resize(work->arena, &built->bodies, body_count))
        return FR_ERR_MEMORY;
    FR_TRY(measure_bodies(work, body_count));
    sort_bodies(work, body_count);
    group_triangles(work, body_count);
    FR_TRY(sort_triangles(work, body_count));
    return fr_pass_run(work->context, work->source->may_use_threads,
                       (fr_pass){built->triangles.count, copy_triangles, make_nodes, work});
}

fr_status fr_bvh_arrange(fr_context *context, fr_arena *arena, fr_solid *solid, const uint32_t *owners,
                         uint32_t body_count, uint32_t most_in_leaf)
{
    fr_arena scratch = fr_arena_make(context);
    builder work = {
        .context = context,
        .arena = arena,
        .source = solid,
        .owners = owners,
        .most_in_leaf = most_in_leaf,
    };
    fr_status status = build(&work, &scratch, body_count);
    fr_arena_release(&scratch);
    FR_TRY(status);
    solid->triangles = work.built.triangles;
    solid->nodes = work.built.nodes;
    solid->bodies = work.built.bodies;
    return FR_OK;
}

fr_status fr_bvh_build(fr_context *context, fr_arena *arena, fr_solid *solid, const uint32_t *owners,
                       uint32_t body_count)
{
    FR_TRY(fr_bvh_arrange(context, arena, solid, owners, body_count, FR_BVH_MOST_IN_LEAF));
    return fr_bvh_fit(context, solid);
}

uint32_t fr_bvh_body(const fr_solid *solid, uint32_t triangle)
{
    const fr_bvh_node *nodes = solid->nodes.items, *node = nodes;
    while (node->body == FR_NONE)
        node = triangle < nodes[node->second].first ? node + 1 : &nodes[node->second];
    return node->body;
}
