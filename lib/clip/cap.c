#include "clip/cap.h"

#include <limits.h>
#include <stdlib.h>

#include "clip/plain_rims.h"

#define UNKNOWN INT_MIN

/* One face's side of a cell edge. */
struct fr_rim {
    int depth;             /* Just after its start, less that of its face's first edge. */
    int corner_step;       /* The change of depth at its start. */
    int change;            /* From there to its end. */
    uint32_t first, count; /* The stops on the edge, which its twin shares. */
};

/* A place on a cell edge where a cap edge ends. Both faces break their rims there, or their caps would not meet. */
struct fr_rim_stop {
    double along;
    uint32_t edge; /* The lower-numbered of the twins, along which the stops are sorted. */
    uint32_t vertex;
    uint32_t owner; /* The twin whose depth changes. */
    int step;
};

static fr_status report_fault(const fr_caps *caps)
{
    return fr_fail(caps->draft->arena->context, FR_ERR_INTERNAL, "internal_error",
                   "The cuts around a cell do not meet. This is a fault in Fracture; another seed may avoid it.");
}

fr_status fr_caps_begin(fr_caps *caps)
{
    size_t vertex_count = caps->outline->cell->vertices.count;
    if (!fr_list_reserve(caps->draft->arena, &caps->corner_vertices, vertex_count))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < vertex_count; v++)
        caps->corner_vertices.items[v] = FR_NONE;
    caps->edges.count = caps->turns.count = caps->rims.count = caps->stops.count = 0;
    return FR_OK;
}

static inline uint32_t corner_vertex(fr_caps *caps, uint32_t corner)
{
    uint32_t *vertex = &caps->corner_vertices.items[corner];
    if (*vertex == FR_NONE)
        *vertex = fr_caps_add_corner(caps, corner);
    return *vertex;
}

/* The edge of `face` that starts at the corner where a contact with three faces lies. */
static uint32_t edge_from_contact(const fr_caps *caps, uint32_t face, const fr_contact *contact)
{
    const uint32_t *faces = contact->faces;
    uint32_t other = faces[0] == face ? faces[1] : faces[0];
    uint32_t third = faces[0] == face || faces[1] == face ? faces[2] : faces[1];
    return fr_outline_edge_from(caps->outline, face, other, third);
}

fr_status fr_caps_meet_corner(fr_caps *caps, fr_contact *contact)
{
    fr_outline_link(caps->outline);
    uint32_t edge = edge_from_contact(caps, contact->faces[0], contact);
    if (edge == FR_NONE)
        return report_fault(caps);
    contact->vertex = corner_vertex(caps, caps->outline->edges.items[edge].corner);
    return FR_OK;
}

fr_status fr_caps_reserve(fr_caps *caps, size_t count)
{
    fr_arena *arena = caps->draft->arena;
    size_t face_count = caps->edges.count ? 0 : caps->outline->faces.count; /* Most cells never get an edge. */
    if (!fr_list_reserve(arena, &caps->faces, face_count) ||
        !fr_list_reserve(arena, &caps->edges, caps->edges.count + count) ||
        !fr_list_reserve(arena, &caps->turns, caps->turns.count + count))
        return FR_ERR_MEMORY;
    for (size_t f = 0; f < face_count; f++)
        caps->faces.items[f] = (fr_cap_face){FR_NONE, UNKNOWN, false};
    return FR_OK;
}

/* Makes the rims unless they are made, and room for `count` more stops. */
static fr_status reserve_stops(fr_caps *caps, size_t count)
{
    fr_arena *arena = caps->draft->arena;
    fr_outline *outline = caps->outline;
    if (caps->rims.count == 0) {
        fr_outline_link(outline);
        if (!fr_list_resize(arena, &caps->rims, outline->edges.count))
            return FR_ERR_MEMORY;
        memset(caps->rims.items, 0, caps->rims.count * sizeof *caps->rims.items);
    }
    return fr_list_reserve(arena, &caps->stops, caps->stops.count + count) ? FR_OK : FR_ERR_MEMORY;
}

/* A stop on the edge `owner` that as yet changes no depth. */
static inline fr_rim_stop stop_at(const fr_caps *caps, uint32_t owner, uint32_t vertex)
{
    const fr_outline *outline = caps->outline;
    const fr_outline_edge *edges = outline->edges.items;
    uint32_t edge = owner < edges[owner].twin ? owner : edges[owner].twin;
    fr_vec3 start = fr_cell_position(outline->cell, edges[edge].corner);
    fr_vec3 direction = fr_vec3_sub(fr_cell_position(outline->cell, edges[edges[edge].next].corner), start);
    /* Any order closes the caps, as long as both faces use the same; so the rough position will do. */
    double along = fr_vec3_dot(fr_vec3_sub(caps->draft->vertices.items[vertex].position, start), direction);
    return (fr_rim_stop){along, edge, vertex, owner, 0};
}

static inline void add_stop(fr_caps *caps, fr_rim_stop stop, uint32_t owner, int step)
{
    stop.owner = owner;
    stop.step = step;
    caps->rims.items[owner].change += step;
    caps->stops.items[caps->stops.count++] = stop;
}

static fr_status stop_at_turns(fr_caps *caps)
{
    FR_TRY(reserve_stops(caps, 2 * caps->turns.count));
    for (const fr_cap_turn *turn = caps->turns.items; turn < caps->turns.items + caps->turns.count; turn++) {
        uint32_t owner = fr_outline_edge_between(caps->outline, turn->after, turn->before);
        if (owner == FR_NONE)
            return report_fault(caps);
        fr_rim_stop stop = stop_at(caps, owner, turn->vertex);
        add_stop(caps, stop, owner, 1);
        add_stop(caps, stop, caps->outline->edges.items[owner].twin, -1);
    }
    return FR_OK;
}

/* Notes that a cap edge arrives (step 1) or leaves (-1) on the rim of its face. */
static fr_status touch_rim(fr_caps *caps, uint32_t face, const fr_contact *contact, int step)
{
    const fr_outline *outline = caps->outline;
    bool at_corner = contact->face_count > 2;
    uint32_t owner = at_corner ? edge_from_contact(caps, face, contact)
                               : fr_outline_edge_between(outline, face, contact->faces[contact->faces[0] == face]);
    if (owner == FR_NONE)
        return report_fault(caps);
    if (at_corner) {
        caps->rims.items[owner].corner_step += step;
        return FR_OK;
    }
    caps->faces.items[outline->edges.items[outline->edges.items[owner].twin].face].is_touched = true;
    add_stop(caps, stop_at(caps, owner, contact->vertex), owner, step);
    return FR_OK;
}

fr_status fr_caps_add_edge(fr_caps *caps, uint32_t face, const fr_contact *from, const fr_contact *to)
{
    FR_TRY(fr_caps_reserve(caps, 1));
    FR_TRY(reserve_stops(caps, 2));
    fr_caps_add_plain_edge(caps, face, from->vertex, to->vertex);
    if (from->face_count > 1)
        FR_TRY(touch_rim(caps, face, from, 1));
    return to->face_count > 1 ? touch_rim(caps, face, to, -1) : FR_OK;
}

/* Stops that tie are at one vertex, where their order makes no difference. */
static int compare_stops(const void *left, const void *right)
{
    const fr_rim_stop *a = left, *b = right;
    if (a->edge != b->edge)
        return a->edge < b->edge ? -1 : 1;
    if (a->along != b->along)
        return a->along < b->along ? -1 : 1;
    return (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static fr_status sort_stops(fr_caps *caps)
{
    size_t count = caps->stops.count;
    if (count == 0)
        return FR_OK;
    if (!fr_list_reserve(caps->draft->arena, &caps->stops, 2 * count))
        return FR_ERR_MEMORY;
    fr_rim *rims = caps->rims.items;
    fr_rim_stop *stops = caps->stops.items;
    uint32_t end = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        rims[stops[i].edge].count++;
    for (size_t i = 0; i < count; i++) {
        fr_rim *rim = &rims[stops[i].edge], *twin = &rims[caps->outline->edges.items[stops[i].edge].twin];
        if (twin->count == 0) {
            rim->first = twin->first = end;
            end += rim->count;
        }
        stops[rim->first + twin->count++] = stops[i];
        /* A lone pair of stops is one vertex, seen from its two faces, and needs no sorting. */
        if (twin->count == rim->count && rim->count > 2)
            qsort(stops + rim->first, rim->count, sizeof *stops, compare_stops);
    }
    return FR_OK;
}

/* Goes round each touched face. False unless the depth comes back to where it began. */
static bool sum_rims(fr_caps *caps)
{
    fr_rim *rims = caps->rims.items;
    int faults = 0;
    for (size_t f = 0; f < caps->outline->faces.count; f++) {
        if (!caps->faces.items[f].is_touched)
            continue;
        const fr_outline_face *face = &caps->outline->faces.items[f];
        int depth = -rims[face->first].corner_step;
        for (fr_rim *rim = rims + face->first, *end = rim + face->count; rim < end; depth += rim++->change)
            rim->depth = depth += rim->corner_step;
        faults |= depth + rims[face->first].corner_step;
    }
    return faults == 0;
}

/* From face to face: the depth at the end of an edge is that at the start of its twin. */
static fr_status spread_depth(fr_caps *caps, uint32_t known, int depth)
{
    const fr_outline_edge *edges = caps->outline->edges.items;
    const fr_rim *rims = caps->rims.items;
    fr_cap_face *faces = caps->faces.items;
    uint32_t *pending = caps->pending.items;
    int faults = !sum_rims(caps);
    pending[0] = edges[known].face;
    faces[pending[0]].depth = depth - rims[known].depth;
    for (size_t next = 0, count = 1; next < count; next++) {
        const fr_outline_face *face = &caps->outline->faces.items[pending[next]];
        int own = faces[pending[next]].depth;
        for (uint32_t e = face->first, end = e + face->count; e < end; e++) {
            uint32_t twin = edges[e].twin, other = pending[count] = edges[twin].face;
            int implied = own + rims[e].depth + rims[e].change - rims[twin].depth,
                is_new = faces[other].depth == UNKNOWN;
            faults |= (faces[other].depth ^ implied) & (is_new - 1);
            faces[other].depth = implied;
            count += (size_t)is_new;
        }
    }
    return faults ? report_fault(caps) : FR_OK;
}

static bool add_repeated_boundary(fr_caps *caps, uint32_t from, uint32_t to, int depth)
{
    fr_directed_edge edge = depth > 0 ? (fr_directed_edge){from, to} : (fr_directed_edge){to, from};
    for (int i = from == to ? 0 : abs(depth); i > 0; i--)
        if (!fr_list_push(caps->draft->arena, &caps->boundary, edge))
            return false;
    return true;
}

static inline bool add_boundary(fr_caps *caps, uint32_t from, uint32_t to, int depth)
{
    if ((unsigned)depth > 1 || caps->boundary.count == caps->boundary.capacity)
        return add_repeated_boundary(caps, from, to, depth);
    caps->boundary.items[caps->boundary.count] = (fr_directed_edge){from, to};
    caps->boundary.count += (size_t)depth & (from != to);
    return true;
}

static bool add_rim(fr_caps *caps, uint32_t edge)
{
    const fr_outline_edge *edges = caps->outline->edges.items;
    const fr_rim *rim = &caps->rims.items[edge];
    int depth = caps->faces.items[edges[edge].face].depth + rim->depth;
    uint32_t from = depth ? corner_vertex(caps, edges[edge].corner) : FR_NONE;
    for (uint32_t i = 0; i < rim->count; i++) {
        const fr_rim_stop *stop = &caps->stops.items[rim->first + (edge < edges[edge].twin ? i : rim->count - 1 - i)];
        if (!add_boundary(caps, from, stop->vertex, depth))
            return false;
        from = stop->vertex;
        depth += stop->owner == edge ? stop->step : 0;
    }
    return depth == 0 || add_boundary(caps, from, corner_vertex(caps, edges[edges[edge].next].corner), depth);
}

static inline void begin_cut(fr_caps *caps, const fr_outline_face *face)
{
    fr_cut_face_begin(&caps->draft->cuts.items[caps->draft->cuts.count++], caps->snapped->grid, &face->plane);
}

static fr_status cap_whole_face(fr_caps *caps, const fr_outline_face *face, int depth)
{
    if (depth == 0)
        return FR_OK;
    FR_TRY(fr_draft_reserve(caps->draft, 0, 0, (size_t)abs(depth) * face->count));
    begin_cut(caps, face);
    uint32_t *ring = caps->pending.items;
    for (uint32_t i = 0; i < face->count; i++)
        ring[depth > 0 ? i : face->count - 1 - i] =
            corner_vertex(caps, caps->outline->edges.items[face->first + i].corner);
    for (int i = abs(depth); i > 0; i--)
        fr_fan_add_convex(caps->draft, ring, face->count);
    return FR_OK;
}

static fr_status fill_boundary(fr_caps *caps, const fr_outline_face *face)
{
    fr_vec3 normal = face->plane.normal;
    fr_draft *draft = caps->draft;
    const fr_directed_edge *edges = caps->boundary.items;
    size_t count = caps->boundary.count;
    if (count == 0)
        return FR_OK;
    bool done;
    begin_cut(caps, face);
    FR_TRY(fr_draft_reserve(draft, 0, 0, 3 * count));
    FR_TRY(fr_fan_try(&caps->fan, draft, fr_projection_along(normal), caps->sweep.sliver, edges, count, &done));
    if (done)
        return FR_OK;
    FR_TRY(fr_sweep_fill(&caps->sweep, &draft->vertices.items->position, sizeof(fr_draft_vertex), draft->vertices.count,
                         normal, edges, count));
    for (size_t t = 0; t < caps->sweep.triangles.count; t++) {
        const uint32_t *at = caps->sweep.triangles.items[t].at;
        fr_draft_add_flat(draft, at[0], at[1], at[2]);
    }
    return FR_OK;
}

static bool add_chain(fr_caps *caps, uint32_t face)
{
    if (!fr_list_reserve(caps->draft->arena, &caps->boundary, caps->edges.count))
        return false;
    const fr_cap_edge *edges = caps->edges.items;
    fr_directed_edge *out = caps->boundary.items;
    for (uint32_t e = caps->faces.items[face].latest_edge; e != FR_NONE; e = edges[e].earlier)
        if (edges[e].ends.from != edges[e].ends.to)
            *out++ = edges[e].ends;
    caps->boundary.count = (size_t)(out - caps->boundary.items);
    return true;
}

static fr_status cap_face(fr_caps *caps, uint32_t index)
{
    const fr_outline_face *face = &caps->outline->faces.items[index];
    if (!caps->faces.items[index].is_touched)
        return cap_whole_face(caps, face, caps->faces.items[index].depth);
    if (!add_chain(caps, index))
        return FR_ERR_MEMORY;
    for (uint32_t e = face->first; e < face->first + face->count; e++)
        if (!add_rim(caps, e))
            return FR_ERR_MEMORY;
    return fill_boundary(caps, face);
}

static fr_status cap_plain_faces(fr_caps *caps, const fr_plain_rims *rims)
{
    const fr_outline_face *faces = caps->outline->faces.items;
    uint64_t touched = 0, whole = 0;
    for (size_t f = 0; f < caps->outline->faces.count; f++) {
        touched |= (uint64_t)caps->faces.items[f].is_touched << f;
        whole |= (uint64_t)(caps->faces.items[f].latest_edge != FR_NONE) << f;
    }
    FR_TRY(fr_draft_reserve(caps->draft, 0, 0, 2 * caps->outline->cell->vertices.count));
    for (whole &= ~touched; whole; whole &= whole - 1) {
        uint32_t ring[FR_PLAIN_MOST], face = (uint32_t)__builtin_ctzll(whole);
        begin_cut(caps, &faces[face]);
        fr_fan_add_convex(caps->draft, ring, fr_plain_rims_list(rims, caps->outline->cell, face, ring));
    }
    for (; touched; touched &= touched - 1) {
        uint32_t face = (uint32_t)__builtin_ctzll(touched);
        FR_TRY(add_chain(caps, face) ? fill_boundary(caps, &faces[face]) : FR_ERR_MEMORY);
    }
    return FR_OK;
}

static uint32_t edge_of_spot(const fr_outline *outline, fr_spot spot)
{
    if (spot.edge != FR_NONE)
        return spot.edge;
    uint32_t edge = 0, corner = outline->cell->tied ? outline->corner_of_vertex.items[spot.corner] : spot.corner;
    while (outline->edges.items[edge].corner != corner)
        edge++;
    return edge;
}

fr_status fr_caps_close(fr_caps *caps, fr_spot known)
{
    const fr_outline *outline = caps->outline;
    fr_draft *draft = caps->draft;
    if (caps->edges.count == 0 && known.depth == 0)
        return FR_OK;
    if (!fr_list_reserve(draft->arena, &caps->pending, 3 * outline->cell->vertices.count) ||
        !fr_list_reserve(draft->arena, &draft->cuts, draft->cuts.count + outline->faces.count))
        return FR_ERR_MEMORY;
    FR_TRY(fr_draft_reserve(draft, outline->cell->vertices.count, 0, 0));
    if (caps->edges.count && !caps->rims.count) {
        fr_plain_rims rims;
        FR_TRY(fr_caps_reserve(caps, 3 * outline->cell->vertices.count + caps->turns.count));
        if (fr_plain_rims_add(&rims, caps, known))
            return cap_plain_faces(caps, &rims);
    }
    fr_outline_trace(caps->outline);
    if (caps->edges.count == 0) {
        for (size_t f = 0; f < outline->faces.count; f++)
            FR_TRY(cap_whole_face(caps, &outline->faces.items[f], known.depth));
        return FR_OK;
    }
    FR_TRY(stop_at_turns(caps));
    FR_TRY(sort_stops(caps));
    FR_TRY(spread_depth(caps, edge_of_spot(outline, known), known.depth));
    for (uint32_t f = 0; f < outline->faces.count; f++)
        FR_TRY(cap_face(caps, f));
    return FR_OK;
}
