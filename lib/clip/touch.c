#include "clip/touch.h"

#include "base/simd.h"
#include "base/union_find.h"
#include "mesh/packet.h"

#define FEW_PAIRS 256
#define MOST_DEPTH 40

/* Floats hold the lattice exactly. The fourth numbers are 0. */
typedef struct fr_triangle_box {
    fr_four_floats low, high;
} triangle_box;

/* Two fragments, and the triangles of each that are in one box. */
typedef struct pairing {
    const fr_fragment *fragments[2];
    const triangle_box *boxes[2];
    size_t first[2], count[2]; /* In the touch test's lists. */
    fr_bounds box;
} pairing;

static inline triangle_box box_around(triangle_box a, triangle_box b)
{
    return (triangle_box){fr_four_least(a.low, b.low), fr_four_greatest(a.high, b.high)};
}

static inline bool boxes_meet(triangle_box a, triangle_box b, float reach)
{
    return fr_four_signs((fr_four_ints)(a.high - b.low + reach) | (fr_four_ints)(b.high - a.low + reach)) == 0;
}

static inline triangle_box box_of_point(const fr_point *point)
{
    fr_four_floats at = __builtin_convertvector(fr_point_lanes(point), fr_four_floats);
    return (triangle_box){at, at};
}

static fr_status find_boxes(fr_touch_test *touch_test, const fr_fragment *fragment, size_t *first)
{
    if (*first != SIZE_MAX)
        return FR_OK;
    *first = touch_test->boxes.count;
    if (!fr_list_resize(touch_test->arena, &touch_test->boxes, *first + fragment->triangle_count))
        return FR_ERR_MEMORY;
    triangle_box *boxes = touch_test->boxes.items + *first;
    const fr_point *points = fragment->points;
    for (const fr_corners *next = fragment->triangles, *end = next + fragment->triangle_count; next < end; next++)
        *boxes++ = box_around(box_around(box_of_point(&points[next->at[0]]), box_of_point(&points[next->at[1]])),
                              box_of_point(&points[next->at[2]]));
    return FR_OK;
}

static inline bool separates(fr_vec3 axis, const fr_vec3 a[3], const fr_vec3 b[3], double reach)
{
    double p = fr_vec3_dot(axis, a[0]), q = fr_vec3_dot(axis, a[1]), r = fr_vec3_dot(axis, a[2]);
    double s = fr_vec3_dot(axis, b[0]), t = fr_vec3_dot(axis, b[1]), u = fr_vec3_dot(axis, b[2]);
    double gap =
        fr_max(fr_min(fr_min(p, q), r) - fr_max(fr_max(s, t), u), fr_min(fr_min(s, t), u) - fr_max(fr_max(p, q), r));
    return gap * fabs(gap) > reach * reach * fr_vec3_dot(axis, axis);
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
    float reach = (float)floor(touch_test->reach);
    for (size_t i = pair->first[0]; i < pair->first[0] + pair->count[0]; i++)
        for (size_t j = pair->first[1]; j < pair->first[1] + pair->count[1]; j++) {
            uint32_t s = touch_test->triangles[0].items[i], t = touch_test->triangles[1].items[j];
            if (!boxes_meet(pair->boxes[0][s], pair->boxes[1][t], reach))
                continue;
            fr_vec3 a[3], b[3];
            fr_fragment_corners(pair->fragments[0], s, a);
            fr_fragment_corners(pair->fragments[1], t, b);
            if (triangles_touch(a, b, touch_test->reach))
                return true;
        }
    return false;
}

/* Copies those of the triangles that meet `window`, shrinks it to their bounds, and counts them. */
static size_t keep_within(const triangle_box *boxes, const uint32_t *triangles, size_t count, triangle_box *window,
                          uint32_t *kept)
{
    triangle_box within = *window, all = {(fr_four_floats){0} + INFINITY, (fr_four_floats){0} - INFINITY};
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t triangle = kept[kept_count] = triangles[i];
        kept_count += boxes_meet(boxes[triangle], within, 0);
    }
    for (size_t i = 0; i < kept_count; i++)
        all = box_around(all, boxes[kept[i]]);
    *window = all;
    return kept_count;
}

/* A coordinate toward zero, kept where a float holds it. */
static float whole_steps(double steps)
{
    return (float)(int32_t)fr_clamp(steps, -2.0 * FR_LATTICE_REACH, 2.0 * FR_LATTICE_REACH);
}

/* Lists, after a side's triangles, those of them that meet the pairing's box, and shrinks the box to them. */
static fr_status narrow(fr_touch_test *touch_test, pairing *pair, int side)
{
    size_t first = pair->first[side], end = first + pair->count[side];
    touch_test->triangles[side].count = end;
    if (!fr_list_reserve(touch_test->arena, &touch_test->triangles[side], end + pair->count[side]))
        return FR_ERR_MEMORY;
    uint32_t *triangles = touch_test->triangles[side].items;
    triangle_box window = {{0}, {0}};
    for (int k = 0; k < 3; k++) {
        window.low[k] = whole_steps(pair->box.low.at[k] - touch_test->reach);
        window.high[k] = whole_steps(pair->box.high.at[k] + touch_test->reach);
    }
    pair->first[side] = end;
    pair->count[side] = keep_within(pair->boxes[side], triangles + first, end - first, &window, triangles + end);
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
    size_t *firsts = touch_test->first_boxes.items;
    FR_TRY(find_boxes(touch_test, &fragments[a], &firsts[a]));
    FR_TRY(find_boxes(touch_test, &fragments[b], &firsts[b]));
    pairing pair = {.fragments = {&fragments[a], &fragments[b]},
                    .boxes = {touch_test->boxes.items + firsts[a], touch_test->boxes.items + firsts[b]},
                    .box = bounds[b]};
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
        !fr_list_reserve(touch_test->arena, &touch_test->first_boxes, count) ||
        !fr_list_reserve(touch_test->arena, &touch_test->order, 2 * count))
        return FR_ERR_MEMORY;
    fr_bounds *bounds = touch_test->bounds.items, all = fr_bounds_empty();
    touch_test->boxes.count = 0;
    for (size_t i = 0; i < count; i++) {
        triangle_box box = box_of_point(fragments[i].points);
        for (uint32_t p = 1; p < fragments[i].point_count; p++)
            box = box_around(box, box_of_point(&fragments[i].points[p]));
        bounds[i] = (fr_bounds){{{box.low[0], box.low[1], box.low[2]}}, {{box.high[0], box.high[1], box.high[2]}}};
        touch_test->first_boxes.items[i] = SIZE_MAX;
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
