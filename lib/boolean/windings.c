/* One ray gives each shell a winding, which then spreads along its edges and from there along the segments. Wherever
 * two routes meet they must agree, which checks all the stages before. */
#include "boolean/arrangement.h"

#define BEYOND (FR_FINE * (FR_LATTICE_REACH + 1024)) /* All points are nearer to the origin. */

static uint32_t *winding_slot(const fr_arrangement *self, fr_layer_winding key)
{
    uint64_t hash = fr_scramble(((uint64_t)key.layer << 32 | key.rest) * 131 + (uint32_t)key.number);
    uint32_t *slot = fr_hash_table_slot(&self->winding_table, hash);
    while (*slot != FR_NONE && memcmp(&self->windings.items[*slot], &key, sizeof key) != 0)
        slot = fr_hash_table_next(&self->winding_table, slot);
    return slot;
}

/* Puts a number in front of the list `*winding`. */
static fr_status prepend(fr_arrangement *self, uint32_t layer, int number, uint32_t *winding)
{
    if (number == 0)
        return FR_OK;
    if (self->windings.count >= fr_hash_table_room(&self->winding_table)) {
        FR_TRY(fr_hash_table_reset(&self->winding_table, self->arena, 4 * self->windings.count));
        for (uint32_t w = 1; w < self->windings.count; w++)
            *winding_slot(self, self->windings.items[w]) = w;
    }
    fr_layer_winding key = {layer, *winding, number,
                            number > 0 ? self->operands[layer].rank : self->windings.items[*winding].owner};
    uint32_t *slot = winding_slot(self, key);
    if (*slot == FR_NONE) {
        *slot = (uint32_t)self->windings.count;
        self->work_left -= 30;
        if (!fr_list_push(self->arena, &self->windings, key))
            return FR_ERR_MEMORY;
    }
    *winding = *slot;
    return FR_OK;
}

fr_status fr_winding_step(fr_arrangement *self, uint32_t *winding, uint32_t triangle, int step)
{
    uint32_t layer = self->layers[self->operand_of[triangle]];
    self->passed.count = 0;
    for (; self->windings.items[*winding].layer < layer; *winding = self->windings.items[*winding].rest)
        if (!fr_list_push(self->arena, &self->passed, *winding))
            return FR_ERR_MEMORY;
    fr_layer_winding own = self->windings.items[*winding];
    *winding = own.layer == layer ? own.rest : *winding;
    FR_TRY(prepend(self, layer, (own.layer == layer ? own.number : 0) + step, winding));
    for (size_t i = self->passed.count; i-- > 0;) {
        fr_layer_winding lower = self->windings.items[self->passed.items[i]];
        FR_TRY(prepend(self, lower.layer, lower.number, winding));
    }
    return fr_arrangement_spend(self, 2 + 2 * (int64_t)self->passed.count);
}

static uint32_t winding_at_end(const fr_arrangement *self, uint32_t line)
{
    uint32_t end = self->stop_starts[line + 1];
    return end > self->stop_starts[line] ? self->stops.items[end - 1].winding : self->line_windings[line];
}

/* Carries `*winding` from one end of a line to the other, and notes it on the way unless the line has its windings. */
static inline fr_status follow(fr_arrangement *self, uint32_t line, bool is_forward, uint32_t *winding)
{
    if (self->line_windings[line] != FR_NONE) {
        uint32_t start = self->line_windings[line], end = winding_at_end(self, line);
        self->is_degenerate |= *winding != (is_forward ? start : end);
        *winding = is_forward ? end : start;
        return FR_OK;
    }
    uint32_t first = self->stop_starts[line], count = self->stop_starts[line + 1] - first, start = *winding;
    for (uint32_t i = 0; i < count && self->work_left >= 0; i++) {
        fr_stop *stop = &self->stops.items[first + (is_forward ? i : count - 1 - i)];
        uint32_t before = *winding;
        int step = is_forward ? stop->step : -stop->step;
        FR_TRY(fr_winding_step(self, winding, stop->triangle, step));
        stop->winding = is_forward ? *winding : before;
        fr_new_point_at(self, stop->point)->winding = step > 0 ? before : *winding;
    }
    self->line_windings[line] = is_forward ? start : *winding;
    return FR_OK;
}

/* Queues the triangle of an edge whose start has a winding, unless it was. That could not be predicted. */
static inline void enqueue(fr_keyed start, bool *is_queued, fr_keyed **queue_end)
{
    **queue_end = start;
    *queue_end += !is_queued[start.index / 3];
    is_queued[start.index / 3] = true;
}

/* The edges of a triangle that nothing crosses have no stops, and one winding. */
static inline void go_round_uncut(fr_arrangement *self, fr_keyed start, bool *is_queued, fr_keyed **queue_end)
{
    uint32_t first = start.index / 3 * 3;
#pragma GCC unroll 3
    for (uint32_t edge = first; edge < first + 3; edge++) {
        uint32_t *known = &self->line_windings[fr_edge_line(self, edge)];
        self->is_degenerate |= (*known != FR_NONE) & (*known != start.key);
        *known = start.key;
        enqueue((fr_keyed){start.key, self->opposites[edge]}, is_queued, queue_end);
    }
}

/* Goes round a triangle from an edge whose start has the winding. Turning a corner crosses the segments that end
 * there. Edges of triangles that were not queued yet are appended to the queue, each with its winding. */
static fr_status go_round(fr_arrangement *self, fr_keyed start, bool *is_queued, fr_keyed **queue_end)
{
    uint32_t triangle = start.index / 3, edge = start.index, winding = start.key;
    if (self->side_starts[triangle] == self->side_starts[triangle + 1]) {
        go_round_uncut(self, start, is_queued, queue_end);
        return fr_arrangement_spend(self, 2);
    }
    for (int k = 0; k < 3; k++, edge = fr_edge_next(edge)) {
        uint32_t opposite = self->opposites[edge], corner = fr_edge_end(self->mesh, edge);
        FR_TRY(follow(self, fr_edge_line(self, edge), edge < opposite, &winding));
        enqueue((fr_keyed){winding, opposite}, is_queued, queue_end);
        for (uint32_t i = self->side_starts[triangle]; i < self->side_starts[triangle + 1]; i++) {
            const fr_segment *segment = &self->segments.items[self->sides[i] / 2];
            uint32_t own = self->sides[i] % 2;
            int step = (segment->ends[!own] == corner) - (segment->ends[own] == corner);
            if (step)
                FR_TRY(fr_winding_step(self, &winding, segment->triangles[!own], step));
        }
    }
    self->is_degenerate |= winding != start.key;
    return fr_arrangement_spend(self, 2);
}

static bool is_further(fr_vec3 a, fr_vec3 b)
{
    return a.x >= b.x && (a.x > b.x || a.y > b.y);
}

/* Marks the triangles of a shell, and returns an edge that starts at its last point along x. */
static uint32_t find_tip(const fr_arrangement *self, uint32_t seed, bool *is_seen, fr_keyed *queue)
{
    const fr_vec3 *at = self->positions.items;
    uint32_t tip = 3 * seed;
    fr_vec3 best = at[fr_edge_point(self->mesh, tip)];
    fr_keyed *end = queue;
    enqueue((fr_keyed){0, tip}, is_seen, &end);
    for (const fr_keyed *next = queue; next < end; next++) {
        uint32_t triangle = next->index / 3;
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            enqueue((fr_keyed){0, self->opposites[3 * triangle + k]}, is_seen, &end);
            const fr_vec3 *corner = &at[fr_arranged_corners(self, triangle)[k]];
            if (is_further(*corner, best)) {
                best = *corner;
                tip = 3 * triangle + k;
            }
        }
    }
    return tip;
}

/* Sets `start` to an edge at the tip that is on the shell's silhouette as seen along z, and the winding there. */
static fr_status wind_at_tip(fr_arrangement *self, uint32_t tip, fr_triangle_numbers *ahead, fr_keyed *start)
{
    const fr_solid *mesh = self->mesh;
    const fr_vec3 *at = self->positions.items;
    uint32_t point = fr_edge_point(mesh, tip), outermost = tip, winding = 0;
    fr_vec3 above = fr_vec3_add(at[point], fr_vec3_make(0, 0, 1)), far = fr_vec3_make(BEYOND, at[point].y, at[point].z);
    for (uint32_t edge = fr_edge_next(self->opposites[tip]); edge != tip; edge = fr_edge_next(self->opposites[edge]))
        if (fr_strict_sign(self, fr_fine_height(at[point], above, at[fr_edge_end(mesh, outermost)],
                                                at[fr_edge_end(mesh, edge)])) > 0)
            outermost = edge;
    /* Where the shell is concave at its outermost edge it is a cavity, and the space around is behind it. */
    uint32_t apex = fr_edge_point(mesh, fr_edge_previous(self->opposites[outermost]));
    if (fr_point_side(self, apex, outermost / 3) > 0)
        FR_TRY(fr_winding_step(self, &winding, outermost / 3, -1));

    FR_TRY(fr_triangles_ahead(self, at[point], ahead));
    for (size_t i = 0; i < ahead->count && self->work_left >= 0; i++) {
        const uint32_t *corners = fr_arranged_corners(self, ahead->items[i]);
        int side = fr_point_side(self, point, ahead->items[i]), turns = 0;
        for (int k = 0; side && k < 3; k++)
            turns += fr_strict_sign(self, fr_fine_height(at[point], far, at[corners[k]], at[corners[(k + 1) % 3]]));
        if (side && turns == -3 * side)
            FR_TRY(fr_winding_step(self, &winding, ahead->items[i], -side));
    }
    *start = (fr_keyed){winding, outermost};
    return FR_OK;
}

static fr_status wind_segment(fr_arrangement *self, uint32_t segment)
{
    const uint32_t *ends = self->segments.items[segment].ends;
    const fr_new_point *start = fr_new_point_at(self, ends[0]), *end = fr_new_point_at(self, ends[1]);
    assert(start || end);
    uint32_t winding = (start ? start : end)->winding;
    FR_TRY(follow(self, fr_segment_line(self, segment), start, &winding));
    self->is_degenerate |= start && end && winding != end->winding;
    return FR_OK;
}

static fr_status find_layers(fr_arrangement *self)
{
    uint32_t *layers = self->layers = fr_arena_array(self->arena, self->operand_count, sizeof *layers),
             shared = FR_NONE;
    if (!layers)
        return FR_ERR_MEMORY;
    memset(layers, 0xff, self->operand_count * sizeof *layers);
    for (size_t s = 0; s < self->segments.count; s++) {
        uint32_t operand = self->operand_of[self->segments.items[s].triangles[0]];
        if (operand == self->operand_of[self->segments.items[s].triangles[1]])
            layers[operand] = operand;
    }
    for (uint32_t i = 0; i < self->operand_count; i++)
        if (layers[i] == FR_NONE)
            layers[i] = shared =
                shared != FR_NONE && self->operands[shared].rank == self->operands[i].rank ? shared : i;
    return FR_OK;
}

fr_status fr_windings_spread(fr_arrangement *self)
{
    size_t count = self->mesh->triangles.count, line_count = fr_segment_line(self, (uint32_t)self->segments.count);
    fr_keyed *queue = fr_arena_array(self->arena, count + 1, sizeof *queue);
    bool *is_seen = fr_arena_zeroed(self->arena, 2 * count, sizeof *is_seen);
    self->line_windings = fr_arena_array(self->arena, line_count, sizeof *self->line_windings);
    if (!queue || !is_seen || !self->line_windings ||
        !fr_list_push(self->arena, &self->windings, (fr_layer_winding){.layer = FR_NONE, .owner = FR_NONE}))
        return FR_ERR_MEMORY;
    memset(self->line_windings, 0xff, line_count * sizeof *self->line_windings);
    FR_TRY(find_layers(self));
    bool *is_queued = is_seen + count;
    fr_triangle_numbers ahead = {0};
    for (uint32_t seed = 0; seed < count && !fr_arrangement_has_failed(self); seed++) {
        if (is_seen[seed])
            continue;
        FR_TRY(wind_at_tip(self, find_tip(self, seed, is_seen, queue), &ahead, &queue[0]));
        is_queued[queue[0].index / 3] = true;
        for (fr_keyed *next = queue, *end = queue + 1; next < end && !fr_arrangement_has_failed(self); next++)
            FR_TRY(go_round(self, *next, is_queued, &end));
    }
    for (uint32_t s = 0; s < self->segments.count && !fr_arrangement_has_failed(self); s++)
        FR_TRY(wind_segment(self, s));
    return FR_OK;
}
