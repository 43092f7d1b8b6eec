#include "cell/outline.h"

#include "base/sets.h"

/* The link that leaves a vertex with the plane on its left. */
static int leaving_link(const fr_cell_vertex *vertex, uint32_t plane)
{
    return (vertex->planes[2] == plane) + 2 * (vertex->planes[0] == plane);
}

/* An edge has no length if one end lies on the third plane of the other. */
static void merge_corners(fr_outline *outline)
{
    const fr_cell *cell = outline->cell;
    uint32_t *corners = outline->corner_of_vertex.items;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        const fr_cell_vertex *vertex = &cell->vertices.items[v];
        for (int k = 0; k < 3; k++) {
            const fr_plane *third = &cell->planes.items[vertex->planes[(k + 2) % 3]];
            if (vertex->links[k] > v && fr_cell_plane_side(cell, vertex->links[k], third) == 0)
                fr_sets_join(corners, v, vertex->links[k]);
        }
    }
    for (uint32_t v = 0; v < cell->vertices.count; v++)
        corners[v] = fr_sets_find(corners, v);
}

static void trace_face(fr_outline *outline, uint32_t plane, uint32_t start)
{
    const fr_cell *cell = outline->cell;
    const uint32_t *corners = outline->corner_of_vertex.items;
    fr_outline_edge *edges = outline->edges.items;
    uint32_t first = (uint32_t)outline->edges.count, end = first, face = (uint32_t)outline->faces.count, v = start;
    do {
        const fr_cell_vertex *vertex = &cell->vertices.items[v];
        uint32_t next = vertex->links[leaving_link(vertex, plane)];
        edges[end] = (fr_outline_edge){.corner = corners[v], .face = face, .next = end + 1};
        end += corners[v] != corners[next];
        v = next;
    } while (v != start);
    if (end - first < 3)
        return;
    edges[end - 1].next = first;
    outline->edges.count = end;
    outline->faces.items[outline->faces.count++] = (fr_outline_face){cell->planes.items[plane], first, end - first};
}

fr_status fr_outline_trace(fr_outline *outline, const fr_cell *cell)
{
    fr_arena *arena = cell->arena;
    size_t vertex_count = cell->vertices.count, plane_count = cell->planes.count;
    outline->cell = cell;
    outline->linked = false;
    outline->faces.count = outline->edges.count = 0;
    if (!fr_list_reserve(arena, &outline->faces, plane_count) ||
        !fr_list_reserve(arena, &outline->edges, 3 * vertex_count + 1) ||
        !fr_list_reserve(arena, &outline->corner_of_vertex, vertex_count) ||
        !fr_list_reserve(arena, &outline->vertex_of_plane, plane_count))
        return FR_ERR_MEMORY;

    fr_sets_reset(outline->corner_of_vertex.items, vertex_count);
    if (cell->tied)
        merge_corners(outline);

    uint32_t *starts = outline->vertex_of_plane.items;
    fr_bounds bounds = fr_bounds_empty();
    for (size_t plane = 0; plane < plane_count; plane++)
        starts[plane] = FR_NONE;
    for (uint32_t v = 0; v < vertex_count; v++) {
        const uint32_t *planes = cell->vertices.items[v].planes;
        starts[planes[0]] = starts[planes[1]] = starts[planes[2]] = v;
        fr_bounds_add(&bounds, fr_cell_position(cell, v));
    }
    outline->bounds.low = fr_vec3_sub(bounds.low, fr_vec3_make(1, 1, 1));
    outline->bounds.high = fr_vec3_add(bounds.high, fr_vec3_make(1, 1, 1));
    for (uint32_t plane = 0; plane < plane_count; plane++)
        if (starts[plane] != FR_NONE)
            trace_face(outline, plane, starts[plane]);
    return FR_OK;
}

fr_status fr_outline_link(fr_outline *outline)
{
    if (outline->linked)
        return FR_OK;
    size_t vertex_count = outline->cell->vertices.count;
    if (!fr_list_reserve(outline->cell->arena, &outline->edge_of_corner, vertex_count))
        return FR_ERR_MEMORY;
    fr_outline_edge *edges = outline->edges.items;
    uint32_t *leaving = outline->edge_of_corner.items;
    for (size_t v = 0; v < vertex_count; v++)
        leaving[v] = FR_NONE;
    for (uint32_t e = 0; e < outline->edges.count; e++) {
        edges[e].sibling = leaving[edges[e].corner];
        leaving[edges[e].corner] = e;
    }
    for (uint32_t e = 0; e < outline->edges.count; e++) {
        uint32_t twin = leaving[edges[edges[e].next].corner];
        /* Nearly every corner has three edges, so two steps are taken without a branch. */
        for (int step = 0; step < 2; step++)
            twin ^= (twin ^ edges[twin].sibling) * (edges[edges[twin].next].corner != edges[e].corner);
        while (edges[edges[twin].next].corner != edges[e].corner)
            twin = edges[twin].sibling;
        edges[e].twin = twin;
    }
    outline->linked = true;
    return FR_OK;
}

uint32_t fr_outline_edge_between(const fr_outline *outline, uint32_t face, uint32_t other)
{
    const fr_outline_face *own = &outline->faces.items[face];
    const fr_outline_edge *edges = outline->edges.items;
    for (uint32_t e = own->first; e < own->first + own->count; e++)
        if (edges[edges[e].twin].face == other)
            return e;
    return FR_NONE;
}

uint32_t fr_outline_edge_from(const fr_outline *outline, uint32_t face, uint32_t other, uint32_t third)
{
    const fr_outline_face *own = &outline->faces.items[face];
    const fr_outline_edge *edges = outline->edges.items;
    for (uint32_t e = own->first; e < own->first + own->count; e++) {
        int found = 0;
        for (uint32_t s = outline->edge_of_corner.items[edges[e].corner]; s != FR_NONE; s = edges[s].sibling)
            found += (edges[s].face == other) + (edges[s].face == third);
        if (found == 2)
            return e;
    }
    return FR_NONE;
}
