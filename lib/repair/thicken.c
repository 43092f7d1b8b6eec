/* Thickens (solidifies) open parts: gives them a back, offset behind their surface, and walls along their boundary. */
#include <string.h>

#include "repair/close.h"
#include "repair/panes.h"
#include "repair/sides.h"

#define MOST_MITRE 2.0  /* Times the thickness. */
#define LEAST_DEPTH 4.0 /* Steps, so that rounding leaves a wall. */
#define MOST_HALVINGS 8
#define MOST_SMOOTHINGS 16
#define MOST_LAYERS 4 /* Fronts of other parts that a probe passes. */

/* The triangles that are joined round a point. They share one point of the back. */
typedef struct fan {
    fr_vec3 inward; /* The offset of that point, for a depth of 1. */
    double depth;
    fr_vec3 pull;    /* While smoothing: towards the offsets of its close neighbours. */
    double weight;   /* Of `pull`. */
    uint32_t corner; /* One of its corners. */
    bool is_too_deep;
} fan;

typedef struct thickener {
    fr_closing *work;
    fr_solid *solid;
    FR_LIST(uint32_t) fronts; /* The triangles to thicken. */
    FR_LIST(fan) fans;
    uint32_t *fan_of;  /* For each corner of those. */
    uint32_t *back_of; /* For each of those triangles. */
    FR_LIST(uint32_t) corners;
} thickener;

/* Grows with the angle at a corner, and is near enough to it to serve as a weight. */
static double corner_weight(const fr_solid *solid, uint32_t corner)
{
    fr_vec3 at = fr_edge_start(solid, corner);
    fr_vec3 ahead = fr_vec3_unit(fr_edge_vector(solid, corner));
    fr_vec3 behind = fr_vec3_unit(fr_vec3_sub(fr_edge_start(solid, fr_edge_previous(corner)), at));
    return fr_vec3_length(fr_vec3_sub(ahead, behind));
}

static fr_vec3 solve(const fr_vec3 rows[3], fr_vec3 target)
{
    fr_vec3 x = fr_vec3_cross(rows[1], rows[2]), y = fr_vec3_cross(rows[2], rows[0]);
    fr_vec3 sum = fr_vec3_step(fr_vec3_scale(x, target.x), y, target.y);
    return fr_vec3_scale(fr_vec3_step(sum, fr_vec3_cross(rows[0], rows[1]), target.z), 1 / fr_vec3_dot(rows[0], x));
}

/* The offset that comes nearest to lying 1 behind every triangle of the fan. It is found by damped least squares from
 * the mean normal, so that the slight creases of a smooth surface do not send it sideways. */
static fr_vec3 find_offset(const fr_solid *solid, const uint32_t *corners, size_t count)
{
    fr_vec3 moments[3] = {0}, sum = {0};
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        fr_vec3 normal = fr_unit_normal(solid, corners[i] / 3);
        fr_vec3 weighted = fr_vec3_scale(normal, corner_weight(solid, corners[i]));
        for (int k = 0; k < 3; k++)
            moments[k] = fr_vec3_step(moments[k], weighted, normal.at[k]);
        sum = fr_vec3_add(sum, weighted);
        total += fr_vec3_length(weighted);
    }
    if (fr_vec3_length(sum) <= 1e-9 * total) {
        fr_vec3 normal = fr_unit_normal(solid, corners[0] / 3);
        return fr_vec3_length(normal) > 0 ? fr_vec3_scale(normal, -1) : fr_vec3_make(0, -1, 0);
    }
    double damping = 0.03 * total;
    for (int k = 0; k < 3; k++)
        moments[k].at[k] += damping;
    fr_vec3 offset = fr_vec3_unit(sum);
    for (int round = 0; round < 4; round++)
        offset = solve(moments, fr_vec3_step(sum, offset, damping));
    double length = fr_vec3_length(offset);
    return fr_vec3_scale(offset, -fr_clamp(length, 1, MOST_MITRE) / length);
}

static fr_status add_fan(thickener *thick, uint32_t corner)
{
    const uint32_t *opposites = thick->work->opposites.items;
    uint32_t first = corner;
    while (opposites[first] != FR_NONE && fr_edge_next(opposites[first]) != corner)
        first = fr_edge_next(opposites[first]);
    thick->corners.count = 0;
    for (uint32_t at = first; at != FR_NONE && thick->fan_of[at] == FR_NONE; at = opposites[fr_edge_previous(at)]) {
        thick->fan_of[at] = (uint32_t)thick->fans.count;
        if (!fr_list_push(thick->work->arena, &thick->corners, at))
            return FR_ERR_MEMORY;
    }
    fan added = {.inward = find_offset(thick->solid, thick->corners.items, thick->corners.count),
                 .depth = thick->work->thickness,
                 .corner = corner};
    return fr_list_push(thick->work->arena, &thick->fans, added) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status find_fans(thickener *thick)
{
    fr_closing *work = thick->work;
    memset(thick->fan_of, 0xff, work->opposites.count * sizeof *thick->fan_of);
    for (uint32_t t = 0; t < work->owners.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        if (!work->parts.items[work->owners.items[t]].is_thickened)
            continue;
        if (!fr_list_push(work->arena, &thick->fronts, t))
            return FR_ERR_MEMORY;
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
            if (thick->fan_of[corner] == FR_NONE)
                FR_TRY(add_fan(thick, corner));
    }
    return FR_OK;
}

/* Bumps that are smaller than the thickness would tangle the back, so points that lie closer than that, and whose
 * offsets differ enough to cross, move their offsets towards each other. */
static fr_status smooth_offsets(thickener *thick)
{
    double thickness = thick->work->thickness;
    fan *fans = thick->fans.items;
    bool is_changed = true;
    for (int round = 0; round < MOST_SMOOTHINGS && is_changed; round++) {
        is_changed = false;
        for (size_t i = 0; i < 3 * thick->fronts.count; i++) {
            FR_TRY(fr_context_tick(thick->work->context, i, SIZE_MAX));
            uint32_t edge = 3 * thick->fronts.items[i / 3] + (uint32_t)(i % 3), next = fr_edge_next(edge);
            fan *from = &fans[thick->fan_of[edge]], *to = &fans[thick->fan_of[next]];
            fr_vec3 along = fr_edge_vector(thick->solid, edge);
            fr_vec3 change = fr_vec3_sub(to->inward, from->inward);
            double square = fr_vec3_dot(along, along);
            if (square > thickness * thickness || 16 * thickness * thickness * fr_vec3_dot(change, change) < square ||
                fr_vec3_dot(from->inward, to->inward) <= 0)
                continue;
            is_changed = true;
            from->pull = fr_vec3_add(from->pull, change);
            to->pull = fr_vec3_sub(to->pull, change);
            from->weight++;
            to->weight++;
        }
        for (fan *at = fans; at < fans + thick->fans.count; at++) {
            at->inward = fr_vec3_step(at->inward, at->pull, 1 / (at->weight + 2));
            at->pull = fr_vec3_make(0, 0, 0);
            at->weight = 0;
        }
    }
    return FR_OK;
}

/* How deep a back may lie behind a point: short of halfway to its own part, whose other side needs room too, and short
 * of coming out through the front of another. */
static double room_behind(fr_closing *work, uint32_t part, fr_vec3 point, fr_vec3 inward)
{
    double travelled = LEAST_DEPTH, reach = work->thickness / 0.45;
    for (int layer = 0; layer < MOST_LAYERS && travelled < reach; layer++) {
        fr_hit hit = fr_closing_cast(work, 0, fr_vec3_step(point, inward, travelled), inward, reach - travelled);
        if (hit.triangle == FR_NONE)
            break;
        travelled += hit.distance;
        if (fr_bvh_body(&work->scene, hit.triangle) == part)
            return 0.45 * travelled;
        if (fr_vec3_dot(fr_triangle_normal(&work->scene, hit.triangle), inward) > 0)
            return 0.9 * travelled;
        travelled += 1;
    }
    return work->thickness;
}

static void limit_depth(fan *limited, double depth)
{
    limited->depth = fr_max(fr_min(limited->depth, depth), LEAST_DEPTH);
}

/* Probes from every point, and from the middle of each triangle that is large enough to miss something between them. */
static fr_status fit_depths(thickener *thick)
{
    fr_closing *work = thick->work;
    for (size_t i = 0; i < thick->fans.count; i++) {
        FR_TRY(fr_context_tick(work->context, i, SIZE_MAX));
        fan *at = &thick->fans.items[i];
        uint32_t part = work->owners.items[at->corner / 3];
        limit_depth(at, room_behind(work, part, fr_edge_start(thick->solid, at->corner), at->inward));
    }
    for (size_t i = 0; i < thick->fronts.count; i++) {
        FR_TRY(fr_context_tick(work->context, i, SIZE_MAX));
        uint32_t t = thick->fronts.items[i];
        fr_vec3 normal = fr_triangle_normal(thick->solid, t), middle = {0};
        double size = fr_vec3_length(normal);
        if (size < 0.25 * work->thickness * work->thickness)
            continue;
        for (int k = 0; k < 3; k++)
            middle = fr_vec3_step(middle, fr_triangle_corner(thick->solid, t, k), 1.0 / 3);
        double room = room_behind(work, work->owners.items[t], middle, fr_vec3_scale(normal, -1 / size));
        for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
            limit_depth(&thick->fans.items[thick->fan_of[corner]], room);
    }
    return FR_OK;
}

static fr_vec3 back_position(const thickener *thick, const fan *at)
{
    return fr_vec3_step(fr_edge_start(thick->solid, at->corner), at->inward, at->depth);
}

/* Whether the back of a triangle has turned over. That of a sliver may, as it holds next to nothing. */
static bool is_overturned(const thickener *thick, uint32_t triangle)
{
    fr_vec3 back[3], normal = fr_triangle_normal(thick->solid, triangle);
    double depth = 0;
    for (uint32_t k = 0; k < 3; k++) {
        const fan *at = &thick->fans.items[thick->fan_of[3 * triangle + k]];
        back[k] = back_position(thick, at);
        depth = fr_max(depth, at->depth);
    }
    fr_vec3 turned = fr_vec3_cross(fr_vec3_sub(back[1], back[0]), fr_vec3_sub(back[2], back[0]));
    return fr_vec3_dot(turned, normal) < -0.01 * depth * depth * fr_vec3_length(normal);
}

/* Halves the depth where the surface curves too tightly for it. */
static fr_status unfold(thickener *thick)
{
    bool is_folded = true;
    for (int round = 0; round < MOST_HALVINGS && is_folded; round++) {
        is_folded = false;
        for (size_t i = 0; i < thick->fronts.count; i++) {
            FR_TRY(fr_context_tick(thick->work->context, i, SIZE_MAX));
            uint32_t t = thick->fronts.items[i];
            if (!is_overturned(thick, t))
                continue;
            is_folded = true;
            for (uint32_t corner = 3 * t; corner < 3 * t + 3; corner++)
                thick->fans.items[thick->fan_of[corner]].is_too_deep = true;
        }
        for (fan *at = thick->fans.items; at < thick->fans.items + thick->fans.count; at++) {
            limit_depth(at, at->is_too_deep ? at->depth / 2 : at->depth);
            at->is_too_deep = false;
        }
    }
    return FR_OK;
}

static fr_status add_points(thickener *thick)
{
    for (size_t i = 0; i < thick->fans.count; i++) {
        fr_vec3 position = back_position(thick, &thick->fans.items[i]);
        fr_point point;
        for (int k = 0; k < 3; k++)
            point.at[k] = (int32_t)floor(fr_clamp(position.at[k], -FR_LATTICE_REACH, FR_LATTICE_REACH) + 0.5);
        if (!fr_list_push(thick->work->repair->arena, &thick->solid->points, point))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* Corner k of a front is corner 2 - k of its back, so its edge k lies before edge 1 - k (modulo 3). */
static uint32_t edge_behind(const thickener *thick, uint32_t edge)
{
    return 3 * thick->back_of[edge / 3] + (4 - edge % 3) % 3;
}

static fr_status add_backs(thickener *thick, uint32_t first_point)
{
    fr_closing *work = thick->work;
    size_t stride = thick->solid->model->layout.stride, row_count = thick->solid->attributes.count / stride;
    uint32_t *back_rows = fr_arena_zeroed(work->arena, row_count, sizeof *back_rows);
    if (!back_rows)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < thick->fronts.count; i++) {
        uint32_t t = thick->fronts.items[i];
        fr_triangle front = thick->solid->triangles.items[t], back = {.material = front.material};
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t row = front.rows[k];
            const float *normal = fr_repair_row(thick->solid, row);
            if (!back_rows[row])
                FR_TRY(
                    fr_closing_add_row(work, row, fr_vec3_make(-normal[0], -normal[1], -normal[2]), &back_rows[row]));
            back.points[2 - k] = first_point + thick->fan_of[3 * t + k];
            back.rows[2 - k] = back_rows[row];
        }
        thick->back_of[t] = (uint32_t)thick->solid->triangles.count;
        FR_TRY(fr_closing_add_triangle(work, back));
    }
    return FR_OK;
}

/* Two triangles from a boundary edge to the edge behind it. They take its material and attributes. */
static fr_status add_wall(thickener *thick, uint32_t edge)
{
    const fr_solid *solid = thick->solid;
    uint32_t behind = edge_behind(thick, edge);
    uint32_t corners[4] = {fr_edge_next(edge), edge, fr_edge_next(behind), behind}, points[4], rows[4];
    fr_vec3 normal = fr_vec3_cross(fr_vec3_sub(fr_edge_start(solid, corners[2]), fr_edge_start(solid, corners[0])),
                                   fr_vec3_sub(fr_edge_start(solid, corners[3]), fr_edge_start(solid, corners[1])));
    fr_triangle front = solid->triangles.items[edge / 3];
    for (int k = 0; k < 4; k++) {
        points[k] = fr_edge_point(solid, corners[k]);
        uint32_t source = front.rows[corners[k == 1 || k == 2] % 3];
        FR_TRY(fr_closing_add_row(thick->work, source, fr_vec3_unit(normal), &rows[k]));
    }
    for (int k = 1; k < 3; k++) {
        fr_triangle half = {{points[0], points[k], points[k + 1]}, {rows[0], rows[k], rows[k + 1]}, front.material};
        FR_TRY(fr_closing_add_triangle(thick->work, half));
    }
    FR_TRY(fr_closing_queue_edge(thick->work, edge));
    return fr_closing_queue_edge(thick->work, behind);
}

static fr_status join_backs(thickener *thick)
{
    fr_closing *work = thick->work;
    size_t first_wall = thick->solid->triangles.count;
    for (size_t i = 0; i < 3 * thick->fronts.count; i++) {
        uint32_t edge = 3 * thick->fronts.items[i / 3] + (uint32_t)(i % 3), opposite = work->opposites.items[edge];
        if (opposite == FR_NONE)
            FR_TRY(add_wall(thick, edge));
        else
            work->opposites.items[edge_behind(thick, edge)] = edge_behind(thick, opposite);
    }
    return fr_closing_pair_queued(work, first_wall);
}

/* A back starts as a copy of its front. That of a card gets its own look, and that of glass none. */
static fr_status paint_backs(thickener *thick)
{
    fr_closing *work = thick->work;
    uint32_t *copies = fr_arena_array(work->arena, thick->fronts.count, sizeof *copies);
    size_t count = 0;
    if (!copies)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < thick->fronts.count; i++) {
        FR_TRY(fr_context_tick(work->context, i, SIZE_MAX));
        uint32_t front = thick->fronts.items[i];
        bool is_painted;
        FR_TRY(fr_sides_paint_back(work->repair, front, thick->back_of[front], &is_painted));
        if (!is_painted)
            copies[count++] = thick->back_of[front];
    }
    return fr_panes_clear_backs(work->arena, thick->solid, work->owners.count, copies, count);
}

fr_status fr_parts_thicken(fr_closing *work)
{
    thickener thick = {.work = work,
                       .solid = work->solid,
                       .fan_of = fr_arena_array(work->arena, work->opposites.count, sizeof(uint32_t)),
                       .back_of = fr_arena_array(work->arena, work->owners.count, sizeof(uint32_t))};
    if (!thick.fan_of || !thick.back_of)
        return FR_ERR_MEMORY;
    FR_TRY(fr_closing_need_scene(work));
    FR_TRY(find_fans(&thick));
    FR_TRY(smooth_offsets(&thick));
    FR_TRY(fit_depths(&thick));
    FR_TRY(unfold(&thick));
    uint32_t first_point = (uint32_t)work->solid->points.count;
    FR_TRY(add_points(&thick));
    FR_TRY(add_backs(&thick, first_point));
    FR_TRY(join_backs(&thick));
    return paint_backs(&thick);
}
