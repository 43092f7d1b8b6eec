/* The bounds get a constrained Delaunay triangulation, whose triangles are then joined while they stay convex (Hertel
 * and Mehlhorn, 1983). */
#include "pattern/mosaic.h"

#include <assert.h>

#include "base/numbering.h"
#include "base/sort.h"
#include "cell/triangles.h"
#include "pattern/margin.h"

#define MARGIN 1.25 /* How deep the strips along borders are, as a multiple of what the gap takes. */
#define ROUNDING 32 /* In grid units: how far a corner of a strip may be from its place. */

typedef struct tiling {
    fr_delaunay mesh;
    uint32_t *next;                /* For each edge, the one after it round its cell. */
    uint32_t *cells;               /* For each edge, its cell, or FR_NONE if it lies within one. */
    FR_LIST(uint32_t) first_edges; /* Of each cell. */
    uint32_t *cracks; /* For each triangle in a strip, the edge on the strip's border; otherwise FR_NONE. */
} tiling;

typedef struct tiler {
    fr_arena *arena, *scratch;
    tiling *out;
    fr_triangulation mesh;
    FR_LIST(fr_vec2) ends;      /* Two for each border, on the grid. */
    FR_LIST(fr_border) borders; /* Those that pass through the rectangle. */
    uint32_t *leaving;          /* An edge from each point. */
    fr_numbering fixed;         /* The ends of the edges that lie on borders. */
    FR_LIST(uint32_t) lefts;    /* The piece to the left of each of those. */
    fr_vec2 from, to;           /* Of the border that is being inserted. */
    uint32_t *pieces;           /* Of each triangle. */
} tiler;

static fr_vec2 start_of(const tiler *self, uint32_t edge)
{
    return self->out->mesh.points[self->mesh.starts.items[edge]];
}

static fr_vec2 end_of(const tiler *self, uint32_t edge)
{
    return start_of(self, fr_edge_next(edge));
}

/* Shortens a segment to what lies in the rectangle. False if that is nothing. */
static bool clip_segment(const fr_rectangle *box, fr_vec3 ends[2])
{
    for (int side = 0; side < 4; side++) {
        int k = side / 2;
        double limit = side % 2 ? box->high[k] : box->low[k], sign = side % 2 ? 1 : -1;
        double beyond[2] = {sign * (ends[0].at[k] - limit), sign * (ends[1].at[k] - limit)};
        int outer = beyond[1] > beyond[0];
        if (beyond[outer] <= box->margins[k])
            continue;
        if (beyond[!outer] >= 0)
            return false;
        ends[outer] = fr_vec3_step(ends[outer], fr_vec3_sub(ends[!outer], ends[outer]),
                                   beyond[outer] / (beyond[outer] - beyond[!outer]));
    }
    return true;
}

static fr_status triangulate(tiler *self, const fr_mosaic *map, const fr_grid *grid, const fr_solid *solid)
{
    fr_rectangle box = fr_rectangle_fit(grid, solid);
    for (size_t i = 0; i < map->borders.count; i++) {
        fr_border border = map->borders.items[i];
        fr_vec2 a = map->points.items[border.from], b = map->points.items[border.to];
        fr_vec3 ends[2] = {{{a.x * grid->scale, a.y * grid->scale, 0}}, {{b.x * grid->scale, b.y * grid->scale, 0}}};
        if (!clip_segment(&box, ends) || !fr_rectangle_snap(&box, ends[0], &a) || !fr_rectangle_snap(&box, ends[1], &b))
            continue;
        if (!fr_list_push(self->scratch, &self->ends, a) || !fr_list_push(self->scratch, &self->ends, b) ||
            !fr_list_push(self->scratch, &self->borders, border))
            return FR_ERR_MEMORY;
    }
    fr_delaunay *mesh = &self->out->mesh;
    FR_TRY(fr_delaunay_make(self->arena, (fr_vec2){box.low[0], box.low[1]}, (fr_vec2){box.high[0], box.high[1]},
                            self->ends.items, self->ends.count, mesh));
    self->mesh = (fr_triangulation){.arena = self->scratch, .lists_changes = true};
    self->mesh.starts.items = mesh->starts;
    self->mesh.opposites.items = mesh->opposites;
    self->mesh.starts.count = self->mesh.opposites.count = 3 * (size_t)mesh->triangle_count;
    self->leaving = fr_arena_array(self->scratch, mesh->point_count, sizeof *self->leaving);
    if (!self->leaving)
        return FR_ERR_MEMORY;
    for (uint32_t edge = 0; edge < self->mesh.starts.count; edge++)
        self->leaving[mesh->starts[edge]] = edge;
    return FR_OK;
}

static bool is_fixed(const tiler *self, uint32_t edge, uint32_t *number)
{
    uint32_t key[2] = {self->mesh.starts.items[edge], self->mesh.starts.items[fr_edge_next(edge)]};
    return fr_numbering_has(&self->fixed, key, sizeof key, number);
}

static bool is_free(const tiler *self, uint32_t edge)
{
    return !is_fixed(self, edge, &(uint32_t){0});
}

/* The piece to the left of an edge that lies on a border, or else FR_NONE. */
static uint32_t piece_beside(const tiler *self, uint32_t edge)
{
    uint32_t number;
    return is_fixed(self, edge, &number) ? self->lefts.items[number] : FR_NONE;
}

static fr_status fix_edge(tiler *self, uint32_t from, uint32_t to, uint32_t left)
{
    uint32_t key[2] = {from, to}, number;
    FR_TRY(fr_numbering_intern(&self->fixed, self->scratch, key, sizeof key, &number));
    return number < self->lefts.count || fr_list_push(self->scratch, &self->lefts, left) ? FR_OK : FR_ERR_MEMORY;
}

/* Whether a flip lowers the surface through four corners at these heights: the edge's ends, its apex and the apex
 * beyond. Heights from a convex function allow that only where the flip is valid, and never for ever. */
static bool is_ridge(const fr_vec2 p[4], const double heights[4])
{
    double weights[4] = {fr_orient2d(p[3], p[1], p[2]), fr_orient2d(p[0], p[3], p[2]), fr_orient2d(p[0], p[1], p[3]),
                         -fr_orient2d(p[0], p[1], p[2])};
    fr_wide sum = 0;
    for (int k = 0; k < 4; k++)
        sum += (fr_wide)(int64_t)weights[k] * (int64_t)heights[k];
    return sum > 0;
}

static void find_quad(const tiler *self, uint32_t edge, uint32_t opposite, fr_vec2 corners[4])
{
    corners[0] = start_of(self, edge);
    corners[1] = start_of(self, opposite);
    corners[2] = start_of(self, fr_edge_previous(edge));
    corners[3] = start_of(self, fr_edge_previous(opposite));
}

/* With the distance from the border as height, the lowest surface has a crease along the border. */
static bool blocks_border(void *user, uint32_t edge, uint32_t opposite)
{
    const tiler *self = user;
    fr_vec2 p[4];
    find_quad(self, edge, opposite, p);
    if (fr_orient2d(self->from, self->to, p[0]) * fr_orient2d(self->from, self->to, p[1]) >= 0 ||
        fr_orient2d(p[0], p[1], self->from) * fr_orient2d(p[0], p[1], self->to) >= 0)
        return false;
    double heights[4];
    for (int k = 0; k < 4; k++)
        heights[k] = fabs(fr_orient2d(self->from, self->to, p[k]));
    return is_ridge(p, heights) && is_free(self, edge);
}

static bool is_not_delaunay(void *user, uint32_t edge, uint32_t opposite)
{
    fr_vec2 p[4];
    find_quad(user, edge, opposite, p);
    double heights[4];
    for (int k = 0; k < 4; k++)
        heights[k] = fr_vec2_squared_distance(p[3], p[k]);
    return is_ridge(p, heights) && is_free(user, edge);
}

/* The edge from a point whose triangle the way to `to` starts in, or runs along. */
static uint32_t edge_toward(const tiler *self, uint32_t point)
{
    const uint32_t *opposites = self->mesh.opposites.items;
    uint32_t first = self->leaving[point], edge = first;
    while (opposites[edge] != FR_NONE && fr_edge_next(opposites[edge]) != first)
        edge = fr_edge_next(opposites[edge]);
    fr_vec2 at = start_of(self, edge);
    while (fr_orient2d(at, end_of(self, edge), self->to) < 0 ||
           fr_orient2d(at, start_of(self, fr_edge_previous(edge)), self->to) > 0) {
        edge = opposites[fr_edge_previous(edge)];
        assert(edge != FR_NONE);
    }
    return edge;
}

/* Queues the edges that the border crosses on its way from a point, and finds the next point that lies on it. */
static fr_status walk(tiler *self, uint32_t point, uint32_t *reached)
{
    uint32_t edge = fr_edge_next(edge_toward(self, point)), corner = edge;
    if (fr_orient2d(self->from, self->to, start_of(self, corner)) != 0)
        corner = fr_edge_next(edge);
    for (double side = fr_orient2d(self->from, self->to, start_of(self, corner)); side != 0;) {
        FR_TRY(fr_triangulation_queue(&self->mesh, edge));
        uint32_t opposite = self->mesh.opposites.items[edge];
        corner = fr_edge_previous(opposite);
        side = fr_orient2d(self->from, self->to, start_of(self, corner));
        edge = side > 0 ? fr_edge_next(opposite) : corner;
    }
    *reached = self->mesh.starts.items[corner];
    return FR_OK;
}

static fr_status insert_border(tiler *self, fr_border border)
{
    fr_triangulation *mesh = &self->mesh;
    self->from = self->out->mesh.points[border.from];
    self->to = self->out->mesh.points[border.to];
    for (uint32_t point = border.from, reached; point != border.to; point = reached) {
        FR_TRY(walk(self, point, &reached));
        FR_TRY(fr_triangulation_flip(mesh, blocks_border, self));
        while (mesh->changed.count) {
            uint32_t first = 3 * mesh->changed.items[--mesh->changed.count];
            for (uint32_t edge = first; edge < first + 3; edge++)
                self->leaving[mesh->starts.items[edge]] = edge;
        }
        FR_TRY(fix_edge(self, point, reached, border.left));
        FR_TRY(fix_edge(self, reached, point, border.right));
    }
    return FR_OK;
}

static fr_status number_point(tiler *self, fr_numbering *points, fr_vec2 point, uint32_t *number)
{
    int32_t key[2] = {(int32_t)point.x, (int32_t)point.y};
    return fr_numbering_intern(points, self->scratch, key, sizeof key, number);
}

static fr_status insert_borders(tiler *self)
{
    fr_numbering points = {0};
    for (uint32_t i = 0, number; i < self->out->mesh.point_count; i++)
        FR_TRY(number_point(self, &points, self->out->mesh.points[i], &number));
    for (size_t i = 0; i < self->borders.count; i++) {
        FR_TRY(fr_context_tick(self->scratch->context, i, SIZE_MAX));
        fr_border border = self->borders.items[i];
        FR_TRY(number_point(self, &points, self->ends.items[2 * i], &border.from));
        FR_TRY(number_point(self, &points, self->ends.items[2 * i + 1], &border.to));
        FR_TRY(insert_border(self, border));
    }
    self->mesh.lists_changes = false;
    for (uint32_t edge = 0; edge < self->mesh.starts.count; edge++)
        FR_TRY(fr_triangulation_queue(&self->mesh, edge));
    return fr_triangulation_flip(&self->mesh, is_not_delaunay, self);
}

/* Spreads the pieces from the borders over all triangles. Without borders, all is piece 0. */
static fr_status spread_pieces(tiler *self)
{
    uint32_t count = self->out->mesh.triangle_count, queued = 0;
    uint32_t *pieces = self->pieces = fr_arena_array(self->scratch, count, 2 * sizeof *pieces);
    if (!pieces)
        return FR_ERR_MEMORY;
    uint32_t *queue = pieces + count;
    for (uint32_t t = 0; t < count; t++) {
        pieces[t] = FR_NONE;
        for (uint32_t k = 0; k < 3 && pieces[t] == FR_NONE; k++)
            pieces[t] = piece_beside(self, 3 * t + k);
        if (pieces[t] != FR_NONE)
            queue[queued++] = t;
    }
    if (queued == 0)
        pieces[0] = queue[queued++] = 0;
    for (uint32_t i = 0; i < queued; i++) {
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t opposite = self->mesh.opposites.items[3 * queue[i] + k];
            if (opposite != FR_NONE && pieces[opposite / 3] == FR_NONE) {
                pieces[opposite / 3] = pieces[queue[i]];
                queue[queued++] = opposite / 3;
            }
        }
    }
    return FR_OK;
}

static bool is_in_strip(const tiler *self, uint32_t triangle, uint32_t crack, double depth)
{
    fr_vec2 from = start_of(self, crack), to = end_of(self, crack);
    double length = sqrt(fr_vec2_squared_distance(from, to));
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        double height = fr_orient2d(from, to, start_of(self, edge)) / length;
        if (height < -ROUNDING || height > 1.01 * depth + ROUNDING)
            return false;
    }
    return true;
}

/* Spreads each edge on a border over the triangles of its strip, which is `depth` deep on the grid. */
static fr_status spread_cracks(tiler *self, double depth)
{
    uint32_t count = self->out->mesh.triangle_count, queued = 0;
    uint32_t *cracks = self->out->cracks = fr_arena_array(self->arena, count, sizeof *cracks);
    uint32_t *queue = fr_arena_array(self->scratch, count, sizeof *queue);
    const uint32_t *opposites = self->mesh.opposites.items;
    if (!cracks || !queue)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < count; t++) {
        cracks[t] = FR_NONE;
        for (uint32_t edge = 3 * t; edge < 3 * t + 3 && depth > 0; edge++)
            if (opposites[edge] != FR_NONE && self->pieces[opposites[edge] / 3] != self->pieces[t])
                cracks[t] = edge;
        if (cracks[t] != FR_NONE)
            queue[queued++] = t;
    }
    for (uint32_t i = 0; i < queued; i++) {
        uint32_t crack = cracks[queue[i]];
        for (uint32_t edge = 3 * queue[i]; edge < 3 * queue[i] + 3; edge++) {
            uint32_t beyond = opposites[edge] / 3;
            if (opposites[edge] != FR_NONE && cracks[beyond] == FR_NONE && is_free(self, edge) &&
                is_in_strip(self, beyond, crack, depth)) {
                cracks[beyond] = crack;
                queue[queued++] = beyond;
            }
        }
    }
    return FR_OK;
}

/* Removes an edge if the cell that results is strictly convex, so that each of its walls has one neighbour. */
static void try_removing(tiler *self, uint32_t *previous, uint32_t edge)
{
    uint32_t *next = self->out->next, sides[2] = {edge, self->mesh.opposites.items[edge]};
    for (int k = 0; k < 2; k++)
        if (fr_orient2d(start_of(self, previous[sides[k]]), start_of(self, sides[k]), end_of(self, next[sides[!k]])) <=
            0)
            return;
    for (int k = 0; k < 2; k++) {
        next[previous[sides[k]]] = next[sides[!k]];
        previous[next[sides[!k]]] = previous[sides[k]];
    }
    next[sides[0]] = next[sides[1]] = FR_NONE;
}

/* The longest edges go first, which leaves the cells compact. */
static fr_status join_triangles(tiler *self)
{
    size_t edge_count = self->mesh.starts.count, count = 0;
    uint32_t *previous = fr_arena_array(self->scratch, edge_count, sizeof *previous);
    fr_keyed *inner = fr_arena_array(self->scratch, edge_count, sizeof *inner);
    self->out->next = fr_arena_array(self->arena, edge_count, sizeof *self->out->next);
    if (!previous || !inner || !self->out->next)
        return FR_ERR_MEMORY;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint32_t opposite = self->mesh.opposites.items[edge];
        self->out->next[edge] = fr_edge_next(edge);
        previous[edge] = fr_edge_previous(edge);
        if (opposite < edge && self->pieces[edge / 3] == self->pieces[opposite / 3] &&
            self->out->cracks[edge / 3] == self->out->cracks[opposite / 3])
            inner[count++] =
                (fr_keyed){(uint32_t)sqrt(fr_vec2_squared_distance(start_of(self, edge), end_of(self, edge))), edge};
    }
    fr_keyed_sort(inner, inner + count, count);
    while (count > 0)
        try_removing(self, previous, inner[--count].index);
    return FR_OK;
}

static fr_status number_cells(tiler *self, fr_cells *cells)
{
    tiling *out = self->out;
    uint32_t *pieces = fr_arena_array(self->arena, out->mesh.triangle_count, sizeof *pieces);
    out->cells = fr_arena_array(self->arena, self->mesh.starts.count, sizeof *out->cells);
    if (!pieces || !out->cells)
        return FR_ERR_MEMORY;
    for (size_t edge = 0; edge < self->mesh.starts.count; edge++)
        out->cells[edge] = FR_NONE;
    for (uint32_t i = 0; i < self->mesh.starts.count; i++) {
        uint32_t first = 3 * out->mesh.order[i / 3] + i % 3, number = (uint32_t)out->first_edges.count;
        if (out->next[first] == FR_NONE || out->cells[first] != FR_NONE)
            continue;
        for (uint32_t edge = first; out->cells[edge] == FR_NONE; edge = out->next[edge])
            out->cells[edge] = number;
        pieces[number] = self->pieces[first / 3];
        if (!fr_list_push(self->arena, &out->first_edges, first))
            return FR_ERR_MEMORY;
    }
    cells->count = cells->number_count = out->first_edges.count;
    cells->pieces = pieces;
    return FR_OK;
}

static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const tiling *self = maker;
    uint32_t first = self->first_edges.items[number], edge = first;
    do {
        uint32_t opposite = self->mesh.opposites[edge];
        if (opposite != FR_NONE) {
            fr_plane wall = fr_prism_wall(&self->mesh, edge, self->cells[opposite]);
            FR_TRY(fr_cell_cut(cell, &wall));
        }
        edge = self->next[edge];
    } while (edge != first);
    return FR_OK;
}

static bool find_crack(const void *maker, uint32_t number, fr_plane *wall)
{
    const tiling *self = maker;
    uint32_t edge = self->cracks[self->first_edges.items[number] / 3];
    if (edge == FR_NONE || self->cells[edge] == number)
        return false;
    *wall = fr_prism_wall(&self->mesh, edge, self->cells[self->mesh.opposites[edge]]);
    return true;
}

static fr_status tile(tiler *self, const fr_setting *setting, const fr_mosaic *map, fr_cells *cells)
{
    /* Beside what stays unbroken, one side gives up the whole gap. */
    double depth = MARGIN * setting->options->gap * (isnan(setting->options->extent) ? 0.5 : 1);
    fr_mosaic outlined = *map;
    if (depth > 0 && map->borders.count > 0)
        FR_TRY(fr_margin_outline(self->scratch, map, depth, &outlined));
    FR_TRY(triangulate(self, &outlined, &cells->grid, setting->solid));
    FR_TRY(insert_borders(self));
    FR_TRY(spread_pieces(self));
    FR_TRY(spread_cracks(self, depth * cells->grid.scale));
    FR_TRY(join_triangles(self));
    for (int axis = 0; axis < 2; axis++)
        FR_TRY(fr_prism_walls_find(self->arena, self->scratch, &self->out->mesh, axis, cells));
    return number_cells(self, cells);
}

fr_status fr_mosaic_cells(const fr_setting *setting, fr_arena *arena, const fr_mosaic *map, fr_cells *cells)
{
    assert(map->piece_count > 0);
    tiling *out = fr_arena_zeroed(arena, 1, sizeof *out);
    if (!out)
        return FR_ERR_MEMORY;
    *cells = (fr_cells){.grid = fr_grid_fit(setting->solid, &setting->basis),
                        .piece_count = map->piece_count,
                        .build = build_cell,
                        .maker = out,
                        .find_crack = find_crack,
                        .has_fixed_walls = true};
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = tile(&(tiler){.arena = arena, .scratch = &scratch, .out = out}, setting, map, cells);
    fr_arena_release(&scratch);
    return status;
}
