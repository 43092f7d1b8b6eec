#include "cell/outline.h"

#include <assert.h>

#include "base/union_find.h"

/* The link that leaves a vertex with the plane on its left. */
static inline uint32_t leaving_link(const fr_cell_vertex *vertex, uint32_t plane)
{
    return (uint32_t)(vertex->planes[2] == plane) + 2 * (uint32_t)(vertex->planes[0] == plane);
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
                fr_union_find_join(corners, v, vertex->links[k]);
        }
    }
    for (uint32_t v = 0; v < cell->vertices.count; v++)
        corners[v] = fr_union_find_root(corners, v);
}

/* A link is named by 4 × its vertex + its number there. Finds, for each, the next around the face on its left. */
static void chain_links(fr_outline *outline, uint32_t *starts)
{
    const fr_cell_vertex *vertices = outline->cell->vertices.items;
    uint32_t *after = outline->next_links.items;
    for (uint32_t v = 0, count = (uint32_t)outline->cell->vertices.count; v < count; v++) {
        fr_cell_vertex own = vertices[v];
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t plane = own.planes[(k + 1) % 3];
            after[4 * (size_t)v + k] = 4 * own.links[k] + leaving_link(&vertices[own.links[k]], plane);
            starts[plane] = 4 * v + k;
        }
    }
}

static void add_face(fr_outline *outline, uint32_t plane, uint32_t end)
{
    uint32_t first = (uint32_t)outline->edges.count;
    outline->edges.items[end - 1].next = first;
    outline->edges.count = end;
    outline->faces.items[outline->faces.count++] =
        (fr_outline_face){outline->cell->planes.items[plane], first, end - first};
}

/* Until the edges are paired, `twin` is the link after theirs. */
static void trace_face(fr_outline *outline, uint32_t plane, uint32_t start)
{
    const uint32_t *after = outline->next_links.items;
    uint32_t end = (uint32_t)outline->edges.count, face = (uint32_t)outline->faces.count, link = start;
    uint32_t *edge_of_link = outline->edge_of_link.items;
    fr_outline_edge *edge = outline->edges.items + end;
    do {
        edge_of_link[link] = end++;
        edge->corner = link / 4;
        edge->face = face;
        edge->next = end;
        edge++->twin = link = after[link];
    } while (link != start);
    add_face(outline, plane, end);
}

static void trace_tied_face(fr_outline *outline, uint32_t plane, uint32_t start)
{
    const uint32_t *corners = outline->corner_of_vertex.items, *after = outline->next_links.items;
    uint32_t end = (uint32_t)outline->edges.count, face = (uint32_t)outline->faces.count, link = start;
    do {
        outline->edges.items[end] = (fr_outline_edge){.corner = corners[link / 4], .face = face, .next = end + 1};
        end += corners[link / 4] != corners[after[link] / 4];
        link = after[link];
    } while (link != start);
    if (end - outline->edges.count >= 3)
        add_face(outline, plane, end);
}

void fr_outline_begin(fr_outline *outline, const fr_cell *cell)
{
    assert(cell->vertices.count > 0);
    outline->cell = cell;
    outline->traced = outline->linked = false;
    const double *columns[3] = {cell->x, cell->y, cell->z};
    double low[3][2], high[3][2];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        low[k][0] = low[k][1] = high[k][0] = high[k][1] = columns[k][0];
    for (size_t v = 0; v < cell->vertices.count; v += 2) {
#pragma GCC unroll 6
        for (size_t i = 0; i < 6; i++) {
            low[i / 2][i % 2] = fr_min(low[i / 2][i % 2], columns[i / 2][v + i % 2]);
            high[i / 2][i % 2] = fr_max(high[i / 2][i % 2], columns[i / 2][v + i % 2]);
        }
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        outline->bounds.low.at[k] = fr_min(low[k][0], low[k][1]) - 1;
        outline->bounds.high.at[k] = fr_max(high[k][0], high[k][1]) + 1;
    }
}

fr_status fr_outline_trace(fr_outline *outline)
{
    if (outline->traced)
        return FR_OK;
    outline->traced = true;
    const fr_cell *cell = outline->cell;
    fr_arena *arena = cell->arena;
    size_t vertex_count = cell->vertices.count, plane_count = cell->planes.count;
    outline->faces.count = outline->edges.count = 0;
    if (!fr_list_reserve(arena, &outline->faces, plane_count) ||
        !fr_list_reserve(arena, &outline->edges, 3 * vertex_count + 1) ||
        !fr_list_reserve(arena, &outline->corner_of_vertex, vertex_count) ||
        !fr_list_reserve(arena, &outline->link_of_plane, plane_count) ||
        !fr_list_reserve(arena, &outline->next_links, 4 * vertex_count) ||
        !fr_list_reserve(arena, &outline->edge_of_link, 4 * vertex_count))
        return FR_ERR_MEMORY;

    fr_union_find_reset(outline->corner_of_vertex.items, vertex_count);
    if (cell->tied)
        merge_corners(outline);

    uint32_t *starts = outline->link_of_plane.items;
    for (size_t plane = 0; plane < plane_count; plane++)
        starts[plane] = FR_NONE;
    chain_links(outline, starts);
    for (uint32_t plane = 0; plane < plane_count; plane++)
        if (starts[plane] != FR_NONE && cell->tied)
            trace_tied_face(outline, plane, starts[plane]);
        else if (starts[plane] != FR_NONE)
            trace_face(outline, plane, starts[plane]);
    return FR_OK;
}

/* Chains the edges that leave each corner, and looks among them for the one that leads back. (These are the edges of
 * polygons, which geometry/edges.h cannot pair.) */
static void link_tied(fr_outline *outline)
{
    fr_outline_edge *edges = outline->edges.items;
    uint32_t *leaving = outline->next_links.items, *siblings = outline->edge_of_link.items;
    for (size_t v = 0; v < outline->cell->vertices.count; v++)
        leaving[v] = FR_NONE;
    for (uint32_t e = 0; e < outline->edges.count; e++) {
        siblings[e] = leaving[edges[e].corner];
        leaving[edges[e].corner] = e;
    }
    for (uint32_t e = 0; e < outline->edges.count; e++) {
        uint32_t twin = leaving[edges[edges[e].next].corner];
        while (edges[edges[twin].next].corner != edges[e].corner)
            twin = siblings[twin];
        edges[e].twin = twin;
    }
}

void fr_outline_link(fr_outline *outline)
{
    if (outline->linked)
        return;
    outline->linked = true;
    if (outline->cell->tied) {
        link_tied(outline);
        return;
    }
    /* At an edge's far end, the link back follows the link onward. */
    const uint32_t *edge_of_link = outline->edge_of_link.items;
    for (fr_outline_edge *edge = outline->edges.items, *end = edge + outline->edges.count; edge < end; edge++)
        edge->twin = edge_of_link[edge->twin + 1 - 3 * (edge->twin >> 1 & 1)];
}

uint32_t fr_outline_edge_between(const fr_outline *outline, uint32_t face, uint32_t other)
{
    assert(outline->linked);
    const fr_outline_face *own = &outline->faces.items[face];
    const fr_outline_edge *edges = outline->edges.items;
    for (uint32_t e = own->first; e < own->first + own->count; e++)
        if (edges[edges[e].twin].face == other)
            return e;
    return FR_NONE;
}

uint32_t fr_outline_edge_from(const fr_outline *outline, uint32_t face, uint32_t other, uint32_t third)
{
    assert(outline->linked);
    const fr_outline_face *own = &outline->faces.items[face];
    const fr_outline_edge *edges = outline->edges.items;
    for (uint32_t e = own->first; e < own->first + own->count; e++) {
        int found = 0;
        for (uint32_t s = edges[edges[e].twin].next; s != e; s = edges[edges[s].twin].next)
            found += (edges[s].face == other) + (edges[s].face == third);
        if (found == 2)
            return e;
    }
    return FR_NONE;
}
