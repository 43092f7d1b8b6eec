#include "clip/touch.h"

#include "base/union_find.h"
#include "clip/snapped.h"

#define FEW_PAIRS 256
#define MOST_DEPTH 40

/* Two fragments, and the triangles of each that are in one box. */
typedef struct pairing {
    const fr_fragment *fragments[2];
    size_t first[2], count[2]; /* In the touch test's lists. */
    fr_bounds box;
} pairing;

static inline fr_bounds triangle_bounds(const fr_vec3 corners[3])
{
    fr_bounds bounds = {corners[0], corners[0]};
    fr_bounds_add(&bounds, corners[1]);
    fr_bounds_add(&bounds, corners[2]);
    return bounds;
}

static bool separates(fr_vec3 axis, const fr_vec3 a[3], const fr_vec3 b[3], double reach)
{
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int k = 0; k < 6; k++) {
        double along = fr_vec3_dot(axis, k < 3 ? a[k] : b[k - 3]);
        low[k / 3] = fr_min(low[k / 3], along);
        high[k / 3] = fr_max(high[k / 3], along);
    }
    double gap = fr_max(low[0] - high[1], low[1] - high[0]);
    return gap > 0 && gap * gap > reach * reach * fr_vec3_dot(axis, axis);
}

/* The separating axis test. The axes within each triangle's plane are for coplanar triangles. */
static bool triangles_touch(const fr_vec3 a[3], const fr_vec3 b[3], double reach)
{
    fr_vec3 a_edges[3], b_edges[3];
    for (int k = 0; k < 3; k++) {
        a_edges[k] = fr_vec3_sub(a[(k + 1) % 3], a[k]);
        b_edges[k] = fr_vec3_sub(b[(k + 1) % 3], b[k]);
    }
    fr_vec3 a_normal = fr_vec3_cross(a_edges[0], a_edges[1]), b_normal = fr_vec3_cross(b_edges[0], b_edges[1]);
    if (fr_vec3_dot(a_normal, a_normal) == 0 || fr_vec3_dot(b_normal, b_normal) == 0 ||
        separates(a_normal, a, b, reach) || separates(b_normal, a, b, reach))
        return false;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            if (separates(fr_vec3_cross(a_edges[i], b_edges[j]), a, b, reach))
                return false;
        if (separates(fr_vec3_cross(a_edges[i], a_normal), a, b, reach) ||
            separates(fr_vec3_cross(b_edges[i], b_normal), a, b, reach))
            return false;
    }
    return true;
}

static bool any_pair_touches(const fr_touch_test *touch_test, const pairing *pair)
{
    for (size_t i = 0; i < pair->count[0]; i++) {
        fr_vec3 a[3], b[3];
        fr_fragment_corners(pair->fragments[0], touch_test->triangles[0].items[pair->first[0] + i], a);
        fr_bounds a_bounds = triangle_bounds(a);
        for (size_t j = 0; j < pair->count[1]; j++) {
            fr_fragment_corners(pair->fragments[1], touch_test->triangles[1].items[pair->first[1] + j], b);
            fr_bounds b_bounds = triangle_bounds(b);
            if (fr_bounds_meet(&a_bounds, &b_bounds, touch_test->reach) && triangles_touch(a, b, touch_test->reach))
                return true;
        }
    }
    return false;
}

static inline int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

/* Copies those of the triangles that meet `window`, shrinks it to their bounds, and counts them. */
static size_t keep_within(const fr_fragment *fragment, const uint32_t *triangles, size_t count, fr_grid_box *window,
                          uint32_t *kept)
{
    fr_grid_box within = *window, all = {{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}};
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *at = fragment->triangles[triangles[i]].at;
        const int32_t *a = fragment->points[at[0]].at, *b = fragment->points[at[1]].at, *c = fragment->points[at[2]].at;
        fr_grid_box box;
        int32_t gaps = 0;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            box.low[k] = least(least(a[k], b[k]), c[k]);
            box.high[k] = most(most(a[k], b[k]), c[k]);
            gaps |= (within.high[k] - box.low[k]) | (box.high[k] - within.low[k]);
        }
        if (gaps < 0)
            continue;
        kept[kept_count++] = triangles[i];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            all.low[k] = least(all.low[k], box.low[k]);
            all.high[k] = most(all.high[k], box.high[k]);
        }
    }
    *window = all;
    return kept_count;
}

/* A coordinate toward zero, kept where differences with the lattice's fit 32 bits. */
static int32_t whole_steps(double steps)
{
    return (int32_t)fr_clamp(steps, -2.0 * FR_LATTICE_REACH, 2.0 * FR_LATTICE_REACH);
}

/* Lists, after a side's triangles, those of them that meet the pairing's box, and shrinks the box to them. */
static fr_status narrow(fr_touch_test *touch_test, pairing *pair, int side)
{
    size_t first = pair->first[side], end = first + pair->count[side];
    touch_test->triangles[side].count = end;
    if (!fr_list_reserve(touch_test->arena, &touch_test->triangles[side], end + pair->count[side]))
        return FR_ERR_MEMORY;
    uint32_t *triangles = touch_test->triangles[side].items;
    fr_grid_box window;
    for (int k = 0; k < 3; k++) {
        window.low[k] = whole_steps(pair->box.low.at[k] - touch_test->reach);
        window.high[k] = whole_steps(pair->box.high.at[k] + touch_test->reach);
    }
    pair->first[side] = end;
    pair->count[side] = keep_within(pair->fragments[side], triangles + first, end - first, &window, triangles + end);
    for (int k = 0; k < 3; k++) {
        pair->box.low.at[k] = fr_max(pair->box.low.at[k], window.low[k] - touch_test->reach);
        pair->box.high.at[k] = fr_min(pair->box.high.at[k], window.high[k] + touch_test->reach);
    }
    return FR_OK;
}

/* Halves the box for as long as that thins the pairs out. */
static fr_status surfaces_touch(fr_touch_test *touch_test, pairing pair, int depth, bool *touch)
{
    double before = (double)pair.count[0] * (double)pair.count[1];
    FR_TRY(narrow(touch_test, &pair, 0));
    FR_TRY(narrow(touch_test, &pair, 1));
    double pairs = (double)pair.count[0] * (double)pair.count[1];
    depth += pairs > 0.7 * before ? MOST_DEPTH / 5 : 1;
    if (pairs <= FEW_PAIRS || depth >= MOST_DEPTH) {
        *touch = any_pair_touches(touch_test, &pair);
        return pairs > FEW_PAIRS ? fr_context_check(touch_test->arena->context) : FR_OK;
    }
    int axis = fr_vec3_dominant(fr_bounds_size(pair.box));
    pairing low = pair, high = pair;
    low.box.high.at[axis] = high.box.low.at[axis] = fr_bounds_middle(pair.box).at[axis];
    FR_TRY(surfaces_touch(touch_test, low, depth, touch));
    return *touch ? FR_OK : surfaces_touch(touch_test, high, depth, touch);
}

static fr_status fragments_touch(fr_touch_test *touch_test, const fr_fragment *fragments, uint32_t a, uint32_t b,
                                 bool *touch)
{
    const fr_bounds *bounds = touch_test->bounds.items;
    *touch = (fr_bounds_hold(&bounds[a], &bounds[b]) &&
              fr_fragment_holds(&fragments[a], fr_point_vector(fragments[b].points[0]))) ||
             (fr_bounds_hold(&bounds[b], &bounds[a]) &&
              fr_fragment_holds(&fragments[b], fr_point_vector(fragments[a].points[0])));
    if (*touch)
        return FR_OK;
    pairing pair = {.fragments = {&fragments[a], &fragments[b]}, .box = bounds[b]};
    for (int side = 0; side < 2; side++) {
        pair.count[side] = pair.fragments[side]->triangle_count;
        if (!fr_list_reserve(touch_test->arena, &touch_test->triangles[side], pair.count[side]))
            return FR_ERR_MEMORY;
        fr_union_find_reset(touch_test->triangles[side].items, pair.count[side]);
    }
    return surfaces_touch(touch_test, pair, 0, touch);
}

static bool may_join(const fr_fragment *fragments, const uint32_t *bodies, uint32_t a, uint32_t b)
{
    return bodies[a] != bodies[b] && bodies[a] != FR_NONE && bodies[b] != FR_NONE &&
           fragments[a].group == fragments[b].group;
}

fr_status fr_fragments_join_touching(fr_touch_test *touch_test, const fr_fragment *fragments, const uint32_t *bodies,
                                     size_t count, uint32_t *sets)
{
    if (!fr_list_reserve(touch_test->arena, &touch_test->bounds, count) ||
        !fr_list_reserve(touch_test->arena, &touch_test->order, 2 * count))
        return FR_ERR_MEMORY;
    fr_bounds *bounds = touch_test->bounds.items, all = fr_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        bounds[i] = fr_bounds_empty();
        for (uint32_t p = 0; p < fragments[i].point_count; p++)
            fr_bounds_add(&bounds[i], fr_point_vector(fragments[i].points[p]));
        fr_bounds_add(&all, bounds[i].low);
    }
    int axis = fr_vec3_dominant(fr_bounds_size(all));
    fr_keyed *order = touch_test->order.items;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (fr_keyed){(uint32_t)(bounds[i].low.at[axis] - all.low.at[axis]), i};
    fr_keyed_sort(order, order + count, count);

    for (size_t i = 0; i < count; i++) {
        if (i % 64 == 63)
            FR_TRY(fr_context_check(touch_test->arena->context));
        uint32_t a = order[i].index;
        for (size_t j = i + 1; j < count; j++) {
            uint32_t b = order[j].index;
            if (bounds[b].low.at[axis] > bounds[a].high.at[axis] + touch_test->reach)
                break;
            if (!may_join(fragments, bodies, a, b) || !fr_bounds_meet(&bounds[a], &bounds[b], touch_test->reach) ||
                fr_union_find_root(sets, a) == fr_union_find_root(sets, b))
                continue;
            bool touch;
            FR_TRY(fragments_touch(touch_test, fragments, a, b, &touch));
            if (touch)
                fr_union_find_join(sets, a, b);
        }
    }
    return FR_OK;
}
