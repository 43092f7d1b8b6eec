/* Each side of a border moves into its piece, and its ends follow the bisectors of the corners. Their tracks are the
 * start of a straight skeleton (Aichholzer and others, 1995), with edge events but no split events. */
#include "pattern/margin.h"

#include <string.h>

#define STAGES 16 /* Sides that vanish are taken in order of depth, to within one of these. */
#define LEAST_OPENING 1e-6

/* Side 2n is to the left of border n, and side 2n + 1 runs back along its right. */
typedef struct side {
    uint32_t previous, next; /* FR_NONE where the border just ends. */
    uint32_t start;          /* The point from which its start has moved since `depth`. */
    double depth;
    fr_vec3 along;
    bool is_gone;
} side;

typedef struct front {
    fr_arena *arena;
    fr_mosaic *map;
    side *sides;
    uint32_t count;
} front;

static fr_vec3 point_of(const front *self, uint32_t point)
{
    return fr_vec3_make(self->map->points.items[point].x, self->map->points.items[point].y, 0);
}

/* Where a side starts at a depth. */
static fr_vec3 start_at(const front *self, uint32_t index, double depth)
{
    const side *each = &self->sides[index];
    fr_vec3 a = each->along, b = each->previous == FR_NONE ? a : self->sides[each->previous].along;
    fr_vec3 inward = fr_vec3_make(-a.y - b.y, a.x + b.x, 0);
    return fr_vec3_step(point_of(self, each->start), inward,
                        (depth - each->depth) / fr_max(1 + fr_vec3_dot(a, b), LEAST_OPENING));
}

/* The depth at which a side has shrunk to nothing. */
static double last_depth(const front *self, uint32_t index)
{
    if (index == FR_NONE || self->sides[index].is_gone || self->sides[index].next == FR_NONE ||
        self->sides[index].previous == FR_NONE)
        return INFINITY;
    const side *each = &self->sides[index];
    double now = fr_max(each->depth, self->sides[each->next].depth), lengths[2];
    for (int k = 0; k < 2; k++)
        lengths[k] =
            fr_vec3_dot(each->along, fr_vec3_sub(start_at(self, each->next, now + k), start_at(self, index, now + k)));
    return lengths[1] < lengths[0] ? now + fr_max(0, lengths[0]) / (lengths[0] - lengths[1]) : (double)INFINITY;
}

static fr_status add_border(front *self, uint32_t from, uint32_t to)
{
    return fr_list_push(self->arena, &self->map->borders, (fr_border){from, to, FR_NONE, FR_NONE}) ? FR_OK
                                                                                                   : FR_ERR_MEMORY;
}

/* Draws the track of a side's start up to a new point, which is the map's last. */
static fr_status add_track(front *self, uint32_t from, fr_vec3 to)
{
    if (!fr_list_push(self->arena, &self->map->points, fr_vec3_xy(to)))
        return FR_ERR_MEMORY;
    return add_border(self, from, (uint32_t)self->map->points.count - 1);
}

static fr_status remove_side(front *self, uint32_t index, double depth)
{
    side *each = &self->sides[index], *previous = &self->sides[each->previous], *next = &self->sides[each->next];
    uint32_t point = (uint32_t)self->map->points.count;
    FR_TRY(add_track(self, each->start, start_at(self, index, depth)));
    FR_TRY(add_border(self, next->start, point));
    each->is_gone = true;
    if (next->next == each->previous) {
        previous->is_gone = next->is_gone = true;
        return add_border(self, previous->start, point);
    }
    previous->next = each->next;
    *next = (side){each->previous, next->next, point, depth, next->along, false};
    return FR_OK;
}

static fr_status advance(front *self, double depth)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        FR_TRY(fr_context_check(self->arena->context));
        for (uint32_t i = 0; i < self->count; i++) {
            double last = last_depth(self, i);
            if (last > depth || last > last_depth(self, self->sides[i].previous) ||
                last > last_depth(self, self->sides[i].next))
                continue;
            FR_TRY(remove_side(self, i, last));
            has_changed = true;
        }
    }
    return FR_OK;
}

static fr_status close_strips(front *self, double depth)
{
    for (uint32_t i = 0; i < self->count; i++) {
        side *each = &self->sides[i];
        if (each->is_gone)
            continue;
        FR_TRY(add_track(self, each->start, start_at(self, i, depth)));
        each->start = (uint32_t)self->map->points.count - 1;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        const side *each = &self->sides[i];
        if (each->is_gone)
            continue;
        if (each->next == FR_NONE) {
            fr_border border = self->map->borders.items[i / 2];
            uint32_t end = i % 2 ? border.from : border.to;
            FR_TRY(add_track(self, end,
                             fr_vec3_step(point_of(self, end), fr_vec3_make(-each->along.y, each->along.x, 0), depth)));
        }
        FR_TRY(
            add_border(self, each->start,
                       each->next == FR_NONE ? (uint32_t)self->map->points.count - 1 : self->sides[each->next].start));
    }
    return FR_OK;
}

/* Rises with the angle by which a direction turns left from another. */
static double turn_between(fr_vec3 a, fr_vec3 b)
{
    return (1 - fr_vec3_dot(a, b)) * (fr_vec3_cross(a, b).z < 0 ? -1 : 1);
}

/* Each side goes on with the one that turns most to the left at its end. */
static fr_status link_sides(front *self)
{
    uint32_t *latest = fr_arena_array(self->arena, self->map->points.count, sizeof *latest);
    uint32_t *earlier = fr_arena_array(self->arena, self->count, sizeof *earlier);
    if (!latest || !earlier)
        return FR_ERR_MEMORY;
    memset(latest, UINT8_MAX, self->map->points.count * sizeof *latest);
    side *sides = self->sides;
    for (uint32_t i = 0; i < self->count; i++) {
        fr_border border = self->map->borders.items[i / 2];
        uint32_t from = i % 2 ? border.to : border.from, to = i % 2 ? border.from : border.to;
        fr_vec3 along = fr_vec3_sub(point_of(self, to), point_of(self, from));
        bool is_empty = fr_vec3_length(along) == 0;
        sides[i] = (side){FR_NONE, FR_NONE, from, 0, is_empty ? along : fr_vec3_unit(along), is_empty};
        earlier[i] = latest[from];
        latest[from] = is_empty ? latest[from] : i;
    }
    for (uint32_t i = 0; i < self->count; i++) {
        uint32_t best = FR_NONE;
        for (uint32_t k = latest[sides[i ^ 1].start]; k != FR_NONE && !sides[i].is_gone; k = earlier[k])
            if (k != (i ^ 1) && (best == FR_NONE || turn_between(sides[i].along, sides[k].along) >
                                                        turn_between(sides[i].along, sides[best].along)))
                best = k;
        if (best != FR_NONE && sides[best].previous == FR_NONE) {
            sides[i].next = best;
            sides[best].previous = i;
        }
    }
    return FR_OK;
}

fr_status fr_margin_outline(fr_arena *arena, const fr_mosaic *map, double depth, fr_mosaic *out)
{
    *out = *map;
    out->points.items = fr_arena_copy(arena, map->points.items, map->points.count, sizeof(fr_vec2));
    out->borders.items = fr_arena_copy(arena, map->borders.items, map->borders.count, sizeof(fr_border));
    out->points.capacity = map->points.count;
    out->borders.capacity = map->borders.count;
    front self = {arena, out, fr_arena_array(arena, map->borders.count, 2 * sizeof(side)),
                  2 * (uint32_t)map->borders.count};
    if (!out->points.items || !out->borders.items || !self.sides)
        return FR_ERR_MEMORY;
    FR_TRY(link_sides(&self));
    for (int stage = 1; stage <= STAGES; stage++)
        FR_TRY(advance(&self, depth * stage / STAGES));
    return close_strips(&self, depth);
}
