#include "clip/fan.h"

#include "cell/grid.h"
#include "clip/place.h"
#include "geometry/ears.h"

static inline void add_from(fr_draft *draft, const uint32_t *ring, size_t count, size_t apex)
{
    assert(draft->flat.count + count - 2 <= draft->flat.capacity);
    const fr_draft_vertex *vertices = draft->vertices.items;
    fr_draft_triangle *out = draft->flat.items + draft->flat.count;
    size_t at = apex + 1 < count ? apex + 1 : 0;
    uint32_t tip = vertices[ring[apex]].point, previous = vertices[ring[at]].point,
             cut = (uint32_t)draft->cuts.count - 1;
    for (size_t i = 2; i < count; i++) {
        at = (at + 1) & -(size_t)(at + 1 < count);
        fr_corners points = out->points = (fr_corners){{tip, previous, vertices[ring[at]].point}};
        out->face = cut;
        previous = points.at[2];
        if (fr_draft_has_collapsed(points))
            draft->has_welds = true;
        else
            out++;
    }
    draft->flat.count = (size_t)(out - draft->flat.items);
}

void fr_fan_add_convex(fr_draft *draft, const uint32_t *ring, size_t count)
{
    size_t apex = 0;
    int64_t lowest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t height = fr_fan_height(draft->vertices.items[ring[i]].rounded);
        apex = height < lowest ? i : apex;
        lowest = height < lowest ? height : lowest;
    }
    add_from(draft, ring, count, apex);
}

/* Lists the loop from a vertex, and forgets its successors. Returns its length, or 0 if it runs into another. */
static size_t follow_loop(fr_fan *self, const fr_draft *draft, fr_projection view, uint32_t start)
{
    uint32_t *successors = self->successors.items, *ring = self->ring.items, at = start;
    const fr_draft_vertex *vertices = draft->vertices.items;
    fr_vec2 *places = self->places.items;
    size_t count = 0;
    for (uint32_t next; (next = successors[at]) != FR_NONE; at = next) {
        successors[at] = FR_NONE;
        ring[count] = at;
        places[count++] = fr_project_tilted(view, &vertices[at].position);
    }
    return at == start ? count : 0;
}

/* Whether each triangle from the first place is higher than a sliver. */
static bool sees_all(const fr_vec2 *places, size_t count, double sliver)
{
    double least = INFINITY;
    fr_vec2 a = {places[1].x - places[0].x, places[1].y - places[0].y};
    double size_of_a = fabs(a.x) + fabs(a.y);
    for (size_t i = 2; i < count; i++) {
        fr_vec2 b = {places[i].x - places[0].x, places[i].y - places[0].y};
        double size_of_b = fabs(b.x) + fabs(b.y);
        least = fr_min(least, a.x * b.y - a.y * b.x - sliver * (size_of_a + size_of_b));
        a = b;
        size_of_a = size_of_b;
    }
    return least > 0;
}

static bool has_only_ears(const fr_vec2 *places, size_t count, double sliver)
{
    for (size_t i = 0; i < count; i++)
        if (!fr_is_ear(places[i], places[i + 1], places[i + 2], sliver))
            return false;
    return true;
}

static bool add_ears(const fr_fan *fan, fr_draft *draft, size_t count, double sliver)
{
    fr_corners ears[FR_EARS_MOST];
    if (count > FR_EARS_MOST || !fr_ears_cut(fan->places.items, (uint32_t)count, sliver, ears))
        return false;
    const uint32_t *ring = fan->ring.items;
    for (const fr_corners *ear = ears; ear < ears + count - 2; ear++)
        fr_draft_add_flat(draft, ring[ear->at[0]], ring[ear->at[1]], ring[ear->at[2]]);
    return true;
}

static bool fill_loop(const fr_fan *fan, fr_draft *draft, size_t count, double sliver)
{
    fr_vec2 *places = fan->places.items;
    const uint32_t *ring = fan->ring.items;
    /* The largest ear is nearly always at a corner of the cell, and the same for the cells on both sides. */
    size_t apex = 0;
    double least = INFINITY, most = 0;
    fr_vec2 at = places[count - 1], before = {at.x - places[count - 2].x, at.y - places[count - 2].y};
    for (size_t i = 0; i < count; i++) {
        fr_vec2 next = places[count + i] = places[i], after = {next.x - at.x, next.y - at.y};
        double area = before.x * after.y - before.y * after.x;
        apex ^= (apex ^ i) & -(size_t)(area > most);
        most = fr_max(most, area);
        least = fr_min(least, area);
        at = next;
        before = after;
    }
    apex = (apex ? apex : count) - 1;
    /* No diagonal is longer than the grid is wide. */
    if (least > 8 * FR_GRID_REACH * sliver || (least > 0 && has_only_ears(places, count, sliver)))
        fr_fan_add_convex(draft, ring, count);
    else if (sees_all(places + apex, count, sliver))
        add_from(draft, ring, count, apex);
    else
        return add_ears(fan, draft, count, sliver);
    return true;
}

fr_status fr_fan_try(fr_fan *fan, fr_draft *draft, fr_projection view, double sliver, const fr_directed_edge *edges,
                     size_t edge_count, bool *done)
{
    if (!fr_list_reserve(draft->arena, &fan->successors, draft->vertices.count) ||
        !fr_list_reserve(draft->arena, &fan->ring, edge_count) ||
        !fr_list_reserve(draft->arena, &fan->places, 2 * edge_count))
        return FR_ERR_MEMORY;
    uint32_t *successors = fan->successors.items;
    for (size_t e = 0; e < edge_count; e++)
        successors[edges[e].from] = edges[e].to;
    size_t known = draft->flat.count, left = edge_count;
    for (size_t e = 0; e < edge_count && left; e++) {
        if (successors[edges[e].from] == FR_NONE)
            continue;
        size_t count = follow_loop(fan, draft, view, edges[e].from);
        if (count < 3 || !fill_loop(fan, draft, count, sliver))
            break;
        left -= count;
    }
    *done = left == 0;
    draft->flat.count = *done ? draft->flat.count : known;
    return FR_OK;
}
