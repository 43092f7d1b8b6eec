#include "cell/outline.h"

#include <assert.h>
#include <string.h>

#include "base/union_find.h"

/* An edge has no length if one end lies on the third plane of the other. */
static void merge_corners(fr_outline *outline)
{
    const fr_cell *cell = outline->cell;
    uint32_t *corners = outline->corner_of_vertex.items;
    fr_union_find_reset(corners, cell->vertices.count);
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
static void chain_links(fr_outline *outline)
{
    const fr_cell_vertex *vertices = outline->cell->vertices.items;
    uint32_t *after = outline->next_links.items;
    for (uint32_t v = 0, count = (uint32_t)outline->cell->vertices.count; v < count; v++) {
        fr_cell_vertex own = vertices[v];
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            const fr_cell_vertex *far = &vertices[own.links[k]];
            after[4 * (size_t)v + k] = 4 * own.links[k] + fr_cell_leaving_link(far, own.planes[(k + 1) % 3]);
        }
    }
}

/* Until the edges are paired, `twin` is the link after theirs. Returns where the face's edges end. */
static uint32_t trace_face(fr_outline *outline, uint32_t face, uint32_t start, uint32_t end)
{
    const uint32_t *after = outline->next_links.items;
    uint32_t *edge_of_link = outline->edge_of_link.items, link = start;
    fr_outline_edge *edge = outline->edges.items + end;
    do {
        edge_of_link[link] = end++;
        edge->corner = link / 4;
        edge->face = face;
        edge->next = end;
        edge++->twin = link = after[link];
    } while (link != start);
    return end;
}

static uint32_t trace_tied_face(fr_outline *outline, uint32_t face, uint32_t start, uint32_t end)
{
    const uint32_t *corners = outline->corner_of_vertex.items, *after = outline->next_links.items;
    uint32_t link = start;
    do {
        outline->edges.items[end] = (fr_outline_edge){.corner = corners[link / 4], .face = face, .next = end + 1};
        end += corners[link / 4] != corners[after[link] / 4];
        link = after[link];
    } while (link != start);
    return end;
}

void fr_outline_begin(fr_outline *outline, const fr_cell *cell)
{
    assert(cell->vertices.count > 0);
    outline->cell = cell;
    outline->is_listed = outline->is_traced = outline->is_linked = false;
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

/* Until the faces are traced, `first` is one of their links. */
fr_status fr_outline_list(fr_outline *outline)
{
    if (outline->is_listed)
        return FR_OK;
    outline->is_listed = true;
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

    uint32_t *starts = memset(outline->link_of_plane.items, 0xff, plane_count * sizeof *starts);
    for (uint32_t v = 0; v < vertex_count; v++) {
        const uint32_t *planes = cell->vertices.items[v].planes;
        starts[planes[1]] = 4 * v;
        starts[planes[2]] = 4 * v + 1;
        starts[planes[0]] = 4 * v + 2;
    }
    fr_outline_face *face = outline->faces.items;
    for (size_t plane = 0; plane < plane_count; plane++) {
        face->plane = cell->planes.items[plane];
        face->first = starts[plane];
        face += starts[plane] != FR_NONE;
    }
    outline->faces.count = (size_t)(face - outline->faces.items);
    if (cell->tied) { /* Only its edges tell whether a plane has a face. */
        merge_corners(outline);
        fr_outline_trace(outline);
    }
    return FR_OK;
}

void fr_outline_trace(fr_outline *outline)
{
    assert(outline->is_listed);
    if (outline->is_traced)
        return;
    outline->is_traced = true;
    chain_links(outline);
    fr_outline_face *faces = outline->faces.items;
    uint32_t count = 0, first = 0;
    for (size_t f = 0; f < outline->faces.count; f++) {
        uint32_t end = outline->cell->tied ? trace_tied_face(outline, count, faces[f].first, first)
                                           : trace_face(outline, count, faces[f].first, first);
        if (end - first < 3)
            continue;
        faces[count++] = (fr_outline_face){faces[f].plane, first, end - first};
        outline->edges.items[end - 1].next = first;
        first = end;
    }
    outline->faces.count = count;
    outline->edges.count = first;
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
    if (outline->is_linked)
        return;
    outline->is_linked = true;
    fr_outline_trace(outline);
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
    assert(outline->is_linked);
    const fr_outline_face *own = &outline->faces.items[face];
    const fr_outline_edge *edges = outline->edges.items;
    for (uint32_t e = own->first; e < own->first + own->count; e++)
        if (edges[edges[e].twin].face == other)
            return e;
    return FR_NONE;
}

uint32_t fr_outline_edge_from(const fr_outline *outline, uint32_t face, uint32_t other, uint32_t third)
{
    assert(outline->is_linked);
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
