/* Items are sorted along a Morton curve and split where their codes first differ (Lauterbach et al., 2009): first the
 * bodies, then the triangles of each. */
#include "mesh/tree.h"

#include "base/sort.h"

#define MOST_IN_LEAF 8
#define CODE_BITS 10 /* For each axis. */

/* Below this depth ranges are halved, which takes at most 28 more levels for bodies and 25 for triangles. */
#define MOST_UNEVEN_DEPTH 40

typedef struct builder {
    fr_context *context;
    fr_arena *arena;
    const fr_solid *source;
    fr_solid built;
    fr_tree_node *extents; /* For each body, the box of its triangles' corner sums, and its run of `triangles`. */
    fr_keyed *bodies, *triangles, *spare;
} builder;

/* A range of sorted bodies, or of one body's sorted triangles, that waits for its node. */
typedef struct range {
    uint32_t first, count, body, depth;
    uint32_t parent; /* The node whose second child it is, or FR_NONE. */
} range;

static const fr_tree_node empty_node = {.low = {INT32_MAX, INT32_MAX, INT32_MAX},
                                        .high = {INT32_MIN, INT32_MIN, INT32_MIN}};

static inline void enclose(fr_tree_node *node, const int32_t low[3], const int32_t high[3])
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        node->low[k] = low[k] < node->low[k] ? low[k] : node->low[k];
        node->high[k] = high[k] > node->high[k] ? high[k] : node->high[k];
    }
}

/* The last lane is unused. */
typedef int32_t lanes __attribute__((vector_size(16)));
typedef float float_lanes __attribute__((vector_size(16)));

static inline lanes lanes_make(const int32_t at[3])
{
    return (lanes){at[0], at[1], at[2], 0};
}

static inline lanes corner_sum(const fr_solid *solid, size_t triangle)
{
    const uint32_t *corners = solid->triangles.items[triangle].points;
    const fr_point *points = solid->points.items;
    const int32_t *a = points[corners[0]].at, *b = points[corners[1]].at, *c = points[corners[2]].at;
    return (lanes){a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2], 0};
}

/* Maps a box to codes. One scale serves all axes, so that a flat body is not split across its thickness first. */
typedef struct coding {
    lanes low;
    float scale;
} coding;

static coding coding_make(const fr_tree_node *box)
{
    double longest = 1;
    for (int k = 0; k < 3; k++)
        longest = fr_max(longest, box->high[k] - box->low[k]);
    return (coding){lanes_make(box->low), (float)(((1 << CODE_BITS) - 0.5) / longest)};
}

static inline uint32_t morton_code(coding code, lanes point)
{
    lanes bits = __builtin_convertvector(__builtin_convertvector(point - code.low, float_lanes) * code.scale, lanes);
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    bits = (bits | bits << 2) & 0x09249249;
    return (uint32_t)(bits[0] * 4 + bits[1] * 2 + bits[2]);
}

/* The extent of a body that has the whole solid, from its points, which are fewer than its triangles. */
static fr_tree_node whole_extent(const fr_solid *solid)
{
    fr_tree_node extent = empty_node;
    for (size_t p = 0; p < solid->points.count; p++)
        enclose(&extent, solid->points.items[p].at, solid->points.items[p].at);
    for (int k = 0; k < 3; k++) {
        extent.low[k] *= 3;
        extent.high[k] *= 3;
    }
    return extent;
}

/* Gives each body its extent and its run of `triangles`. */
static fr_status group_triangles(builder *work, const uint32_t *owners, uint32_t body_count)
{
    size_t count = work->source->triangles.count;
    bool is_whole = body_count == 1 && work->source->points.count < count;
    for (uint32_t b = 0; b < body_count; b++)
        work->extents[b] = is_whole ? whole_extent(work->source) : empty_node;
    for (size_t first = 0, end; first < count; first = end) {
        end = fr_owner_run_end(owners, first, count);
        FR_TRY(fr_context_tick(work->context, end - 1, 2 * count));
        if (owners[first] == FR_NONE)
            continue;
        fr_tree_node extent = work->extents[owners[first]];
        for (size_t t = first; t < end && !is_whole; t++) {
            lanes sum = corner_sum(work->source, t);
            const int32_t at[3] = {sum[0], sum[1], sum[2]};
            enclose(&extent, at, at);
        }
        extent.count += (uint32_t)(end - first);
        work->extents[owners[first]] = extent;
    }
    for (uint32_t b = 0, total = 0; b < body_count; b++) {
        work->extents[b].first = total;
        total += work->extents[b].count;
        work->extents[b].count = 0;
    }
    for (uint32_t t = 0; t < count; t++)
        if (owners[t] != FR_NONE) {
            fr_tree_node *extent = &work->extents[owners[t]];
            work->triangles[extent->first + extent->count++].index = t;
        }
    return FR_OK;
}

static void sort_bodies(builder *work, uint32_t body_count)
{
    fr_tree_node all = empty_node;
    for (uint32_t b = 0; b < body_count; b++)
        enclose(&all, work->extents[b].low, work->extents[b].high);
    coding code = coding_make(&all);
    for (uint32_t b = 0; b < body_count; b++) {
        fr_point middle;
        for (int k = 0; k < 3; k++)
            middle.at[k] = (work->extents[b].low[k] + work->extents[b].high[k]) / 2;
        work->bodies[b] = (fr_keyed){morton_code(code, lanes_make(middle.at)), b};
    }
    fr_keyed_sort(work->bodies, work->spare, body_count);
}

/* Turns a range of one body into the range of its triangles, and appends those in their final order. */
static void enter_body(builder *work, range *part)
{
    part->body = work->bodies[part->first].index;
    const fr_tree_node *extent = &work->extents[part->body];
    part->first = extent->first;
    part->count = extent->count;
    work->built.bodies.items[part->body].root = (uint32_t)work->built.nodes.count;

    fr_keyed *items = work->triangles + part->first;
    coding code = coding_make(extent);
    for (uint32_t i = 0; i < part->count; i++)
        items[i].key = morton_code(code, corner_sum(work->source, items[i].index));
    fr_keyed_sort(items, work->spare, part->count);
    fr_triangle *sorted = work->built.triangles.items + work->built.triangles.count;
    for (uint32_t i = 0; i < part->count; i++)
        sorted[i] = work->source->triangles.items[items[i].index];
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

static fr_tree_node take_leaf(fr_solid *built, const range *part)
{
    fr_tree_node leaf = {.first = (uint32_t)built->triangles.count, .count = part->count, .body = part->body};
    built->triangles.count += part->count;
    return leaf;
}

/* Coordinates are exact as floats, whose least and greatest every processor finds four at a time. */
static void fit_leaf(const fr_solid *built, fr_tree_node *leaf)
{
    float low[4] = {INFINITY, INFINITY, INFINITY, INFINITY}, high[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
    const fr_triangle *triangles = built->triangles.items + leaf->first;
    for (size_t t = 0; t < leaf->count; t++)
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++) {
            float_lanes at =
                __builtin_convertvector(lanes_make(built->points.items[triangles[t].points[c]].at), float_lanes);
            for (int k = 0; k < 4; k++) {
                low[k] = low[k] < at[k] ? low[k] : at[k];
                high[k] = high[k] > at[k] ? high[k] : at[k];
            }
        }
    for (int k = 0; k < 3; k++) {
        leaf->low[k] = (int32_t)low[k];
        leaf->high[k] = (int32_t)high[k];
    }
}

static fr_status make_nodes(builder *work, uint32_t body_count)
{
    fr_solid *built = &work->built;
    range stack[FR_TREE_MOST_DEPTH + 1];
    stack[0] = (range){0, body_count, FR_NONE, 0, FR_NONE};
    for (size_t waiting = 1; waiting;) {
        range part = stack[--waiting];
        uint32_t index = (uint32_t)built->nodes.count;
        if (index % 4096 == 4095)
            FR_TRY(fr_context_poll(work->context,
                                   0.5 + 0.5 * (double)built->triangles.count / (double)built->triangles.capacity));
        if (part.parent != FR_NONE)
            built->nodes.items[part.parent].second = index;
        if (part.body == FR_NONE && part.count == 1)
            enter_body(work, &part);
        bool is_leaf = part.body != FR_NONE && part.count <= MOST_IN_LEAF;
        fr_tree_node node = is_leaf ? take_leaf(built, &part) : (fr_tree_node){.body = part.body};
        if (!fr_list_push(work->arena, &built->nodes, node))
            return FR_ERR_MEMORY;
        if (is_leaf)
            continue;
        const fr_keyed *items = part.body == FR_NONE ? work->bodies : work->triangles;
        uint32_t half = split(items + part.first, part.count, part.depth);
        stack[waiting++] = (range){part.first + half, part.count - half, part.body, part.depth + 1, index};
        stack[waiting++] = (range){part.first, half, part.body, part.depth + 1, FR_NONE};
    }
    return FR_OK;
}

static fr_status fit_boxes(builder *work)
{
    fr_tree_node *nodes = work->built.nodes.items;
    for (size_t i = work->built.nodes.count; i-- > 0;) {
        FR_TRY(i % 4096 == 4095 ? fr_context_check(work->context) : FR_OK);
        fr_tree_node *node = &nodes[i];
        if (!node->second) {
            fit_leaf(&work->built, node);
            continue;
        }
        const fr_tree_node *first = node + 1, *second = &nodes[node->second];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            node->low[k] = first->low[k] < second->low[k] ? first->low[k] : second->low[k];
            node->high[k] = first->high[k] > second->high[k] ? first->high[k] : second->high[k];
        }
        node->first = first->first;
        node->count = first->count + second->count;
    }
    return FR_OK;
}

static fr_status build(builder *work, fr_arena *scratch, const uint32_t *owners, uint32_t body_count)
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
    FR_TRY(group_triangles(work, owners, body_count));
    sort_bodies(work, body_count);
    FR_TRY(make_nodes(work, body_count));
    return fit_boxes(work);
}

fr_status fr_tree_build(fr_context *context, fr_arena *arena, fr_solid *solid, const uint32_t *owners,
                        uint32_t body_count)
{
    fr_arena scratch = fr_arena_make(context);
    builder work = {.context = context, .arena = arena, .source = solid, .built.points = solid->points};
    fr_status status = build(&work, &scratch, owners, body_count);
    fr_arena_release(&scratch);
    FR_TRY(status);
    solid->triangles = work.built.triangles;
    solid->nodes = work.built.nodes;
    solid->bodies = work.built.bodies;
    return FR_OK;
}

uint32_t fr_tree_body(const fr_solid *solid, uint32_t triangle)
{
    const fr_tree_node *nodes = solid->nodes.items, *node = nodes;
    while (node->body == FR_NONE)
        node = triangle < nodes[node->second].first ? node + 1 : &nodes[node->second];
    return node->body;
}
