/* Keeps the parts of triangles that lie between places with different owners, and brings them back to the lattice. */
#include <stdlib.h>

#include "boolean/arrangement.h"
#include "geometry/sweep.h"

#define BURIED (FR_NONE - 1)

/* A crossing moves at most this many steps along its edge to reach the plane that it crosses, as that was before it
 * grew. Further off, the two are all but parallel. */
#define LONGEST_SLIDE (16 * FR_MOST_GROWTH)

/* A stretch of a line that has a kept part of the triangle on its left. */
typedef struct border {
    uint32_t neighbour; /* The rank in front of that part, or FR_NONE. */
    uint32_t order;
    fr_directed_edge ends;
} border;

/* A point's attribute rows on the latest triangle that used it. */
typedef struct point_rows {
    uint32_t triangle, own, socket;
} point_rows;

typedef struct extraction {
    fr_arrangement *self;
    fr_solid *solid;
    fr_boundaries *out;
    fr_vec3 *places; /* Of each point, in steps before rounding. */
    double *alongs;  /* Of each crossing on its edge. */
    point_rows *rows;
    FR_LIST(border) borders;
    FR_LIST(fr_directed_edge) edges;
    fr_sweep sweep;
    uint32_t latest_cut; /* The triangle that add_cut last took, plus 1. */
} extraction;

static fr_vec3 unperturbed(const fr_arrangement *self, uint32_t point)
{
    return fr_point_vector(self->mesh->points.items[point]);
}

/* New points go back onto the faces as they were, so that the ledges between flush faces have no height. */
static void place_point(extraction *work, const fr_stop *stop)
{
    const fr_arrangement *self = work->self;
    const fr_new_point *made = fr_new_point_at(self, stop->point);
    if (made->edge == FR_NONE) {
        fr_vec3 place = fr_vec3_scale(self->positions.items[stop->point], 1 / FR_FINE);
        fr_quadric planes = {0};
        for (int k = 0; k < 3; k++) {
            fr_vec3 normal = fr_steady_normal(self->mesh, made->triangles[k]);
            fr_vec3 offset = fr_vec3_sub(fr_triangle_corner(self->mesh, made->triangles[k], 0), place);
            fr_quadric plane = fr_quadric_of_plane(normal, fr_vec3_dot(normal, offset));
            fr_quadric_add(&planes, &plane);
        }
        work->places[stop->point] = fr_vec3_add(place, fr_quadric_solve(&planes));
        return;
    }
    fr_vec3 from = unperturbed(self, fr_edge_point(self->mesh, made->edge));
    fr_vec3 edge = fr_vec3_sub(unperturbed(self, fr_edge_end(self->mesh, made->edge)), from);
    fr_vec3 normal = fr_steady_normal(self->mesh, stop->triangle);
    double rise = fr_vec3_dot(normal, edge), along = stop->along;
    double gap = fr_vec3_dot(normal, fr_vec3_sub(fr_triangle_corner(self->mesh, stop->triangle, 0), from));
    if (fabs(gap - along * rise) * fr_vec3_length(edge) < LONGEST_SLIDE * fabs(rise))
        along = fr_clamp(gap / rise, 0, 1);
    work->alongs[stop->point] = along;
    work->places[stop->point] = fr_vec3_step(from, edge, along);
}

/* The material has the highest rank, so it ends the list. */
static bool is_in_material(const fr_arrangement *self, uint32_t winding)
{
    for (const fr_layer_winding *each = &self->windings.items[winding]; each->layer != FR_NONE;
         each = &self->windings.items[each->rest])
        if (each->number > 0 && self->operands[each->layer].rank == self->labelling->rest)
            return true;
    return false;
}

/* The rank in front of a place on a triangle, FR_NONE for empty space, or BURIED unless the triangle's rank begins
 * there. */
static uint32_t neighbour_at(const fr_arrangement *self, uint32_t triangle, uint32_t winding)
{
    uint32_t layer = self->layers[self->operand_of[triangle]], owner = self->windings.items[winding].owner;
    uint32_t rank = fr_arranged_rank(self, triangle);
    /* The material's surface shows in any label, and a label's only within the material. */
    bool is_material = self->labelling && rank == self->labelling->rest;
    if ((self->labelling && is_in_material(self, winding) == is_material) || (!is_material && owner <= rank))
        return BURIED;
    while (self->windings.items[winding].layer < layer)
        winding = self->windings.items[winding].rest;
    return self->windings.items[winding].layer == layer ? BURIED : owner;
}

static fr_status add_border(extraction *work, uint32_t neighbour, uint32_t from, uint32_t to, bool is_forward)
{
    border added = {neighbour, (uint32_t)work->borders.count, {is_forward ? from : to, is_forward ? to : from}};
    return neighbour == BURIED || fr_list_push(work->self->arena, &work->borders, added) ? FR_OK : FR_ERR_MEMORY;
}

/* `other` is the triangle that crosses along a segment, or FR_NONE for an edge, which has the triangle on one side. */
static fr_status add_line(extraction *work, uint32_t triangle, uint32_t other, uint32_t line, const uint32_t ends[2],
                          bool is_forward)
{
    fr_arrangement *self = work->self;
    uint32_t from = ends[0], winding = self->line_windings[line], end = self->stop_starts[line + 1];
    for (uint32_t s = self->stop_starts[line];; s++) {
        uint32_t to = s < end ? self->stops.items[s].point : ends[1];
        uint32_t right = other == FR_NONE ? BURIED : neighbour_at(self, triangle, winding);
        if (other != FR_NONE)
            FR_TRY(fr_winding_step(self, &winding, other, 1));
        uint32_t left = neighbour_at(self, triangle, winding);
        if (left != right) {
            FR_TRY(add_border(work, left, from, to, is_forward));
            FR_TRY(add_border(work, right, from, to, !is_forward));
        }
        if (s == end)
            return FR_OK;
        from = to;
        winding = self->stops.items[s].winding;
    }
}

static void find_weights(const extraction *work, uint32_t triangle, uint32_t point, double weights[3])
{
    const fr_solid *mesh = work->self->mesh;
    uint32_t line = fr_new_point_at(work->self, point)->edge;
    uint32_t edge = line == FR_NONE || line / 3 == triangle ? line : work->self->opposites[line];
    if (edge / 3 == triangle) {
        weights[(edge + 1) % 3] = edge == line ? work->alongs[point] : 1 - work->alongs[point];
        weights[edge % 3] = 1 - weights[(edge + 1) % 3];
        weights[(edge + 2) % 3] = 0;
        return;
    }
    fr_vec3 normal = fr_triangle_normal(mesh, triangle), place = work->places[point];
    for (int k = 0; k < 3; k++) {
        fr_vec3 u = fr_vec3_sub(fr_triangle_corner(mesh, triangle, (k + 1) % 3), place);
        fr_vec3 v = fr_vec3_sub(fr_triangle_corner(mesh, triangle, (k + 2) % 3), place);
        weights[k] = fr_max(fr_vec3_dot(fr_vec3_cross(u, v), normal), 0) + 0x1p-100;
    }
    double total = weights[0] + weights[1] + weights[2];
    for (int k = 0; k < 3; k++)
        weights[k] /= total;
}

/* Whether the point is on an edge between two triangles that have the same rows there. */
static bool is_seamless(const fr_arrangement *self, uint32_t point, uint32_t a, uint32_t b)
{
    const fr_new_point *made = fr_new_point_at(self, point);
    if (!made || made->edge / 3 != a || self->opposites[made->edge] / 3 != b)
        return false;
    const uint32_t *first = self->mesh->triangles.items[a].rows, *second = self->mesh->triangles.items[b].rows;
    uint32_t i = made->edge % 3, j = self->opposites[made->edge] % 3;
    return first[i] == second[(j + 1) % 3] && first[(i + 1) % 3] == second[j];
}

static fr_status find_own_row(extraction *work, uint32_t triangle, uint32_t point, uint32_t *row)
{
    const fr_triangle *source = &work->self->mesh->triangles.items[triangle];
    point_rows *known = &work->rows[point];
    if (known->triangle != triangle)
        *known = (point_rows){
            triangle, is_seamless(work->self, point, known->triangle, triangle) ? known->own : FR_NONE, FR_NONE};
    for (int k = 0; k < 3; k++)
        known->own = source->points[k] == point ? source->rows[k] : known->own;
    if (known->own == FR_NONE) {
        double weights[3];
        find_weights(work, triangle, point, weights);
        FR_TRY(fr_solid_add_blend(work->self->lasting, work->solid, source->rows, weights, &known->own));
    }
    *row = known->own;
    return FR_OK;
}

static fr_vec3 unit_normal(const fr_arrangement *self, uint32_t triangle)
{
    fr_vec3 normal = fr_triangle_normal(self->mesh, triangle);
    return fr_vec3_unit(fr_vec3_dot(normal, normal) > 0 ? normal : self->planes[triangle].normal);
}

/* A socket is flat, and needs no other attribute than its normal. */
static fr_status find_socket_row(extraction *work, uint32_t triangle, uint32_t point, uint32_t *row)
{
    point_rows *known = &work->rows[point];
    if (known->socket == FR_NONE) {
        fr_vec3 normal = unit_normal(work->self, triangle);
        FR_TRY(fr_solid_add_normal(work->self->lasting, work->solid, fr_vec3_scale(normal, -1), &known->socket));
    }
    *row = known->socket;
    return FR_OK;
}

static fr_status add_triangle(extraction *work, const fr_triangle *triangle, uint32_t rank)
{
    fr_arena *arena = work->self->arena;
    bool added = fr_list_push(arena, &work->out->triangles, *triangle) && fr_list_push(arena, &work->out->ranks, rank);
    return added ? FR_OK : FR_ERR_MEMORY;
}

/* Adds both sides of a cut. Those of one triangle toward one neighbour come together, and share their materials. */
static fr_status add_cut(extraction *work, uint32_t triangle, uint32_t neighbour, const uint32_t points[3])
{
    fr_labelling *labelling = work->self->labelling;
    uint32_t rank = fr_arranged_rank(work->self, triangle);
    if (work->latest_cut != triangle + 1 || labelling->cuts.items[labelling->cuts.count - 2].neighbour != neighbour) {
        fr_vec3 normal = unit_normal(work->self, triangle);
        if (!fr_list_push(labelling->arena, &labelling->cuts, (fr_cut_face){neighbour, normal}) ||
            !fr_list_push(labelling->arena, &labelling->cuts,
                          (fr_cut_face){rank, fr_vec3_sub(fr_vec3_make(0, 0, 0), normal)}))
            return FR_ERR_MEMORY;
        work->latest_cut = triangle + 1;
    }
    uint32_t back = FR_FIRST_CUT_FACE + (uint32_t)labelling->cuts.count - 1;
    FR_TRY(add_triangle(work, &(fr_triangle){{points[0], points[1], points[2]}, .material = back - 1}, rank));
    return add_triangle(work, &(fr_triangle){{points[2], points[1], points[0]}, .material = back}, neighbour);
}

/* Adds a face to the triangle's rank, and its reverse as a cut face to the rank in front of it. With a labelling, the
 * material's face goes to the label that it lies in. */
static fr_status add_face(extraction *work, uint32_t triangle, uint32_t neighbour, const uint32_t points[3])
{
    fr_arrangement *self = work->self;
    uint32_t rank = fr_arranged_rank(self, triangle);
    if (self->labelling && rank != self->labelling->rest)
        return add_cut(work, triangle, neighbour, points);
    if (self->labelling && neighbour != FR_NONE) {
        rank = neighbour;
        neighbour = FR_NONE;
    }
    fr_triangle own = {.material = self->mesh->triangles.items[triangle].material},
                socket = {.material = FR_MATERIAL_INTERIOR};
    for (int k = 0; k < 3; k++) {
        own.points[k] = socket.points[2 - k] = points[k];
        FR_TRY(find_own_row(work, triangle, points[k], &own.rows[k]));
        if (neighbour != FR_NONE)
            FR_TRY(find_socket_row(work, triangle, points[k], &socket.rows[2 - k]));
    }
    FR_TRY(add_triangle(work, &own, rank));
    return neighbour == FR_NONE ? FR_OK : add_triangle(work, &socket, neighbour);
}

static int compare_borders(const void *left, const void *right)
{
    const border *a = left, *b = right;
    return a->neighbour != b->neighbour ? 2 * (a->neighbour > b->neighbour) - 1
                                        : (a->order > b->order) - (a->order < b->order);
}

static fr_status fill_borders(extraction *work, uint32_t triangle, const border *borders, size_t count)
{
    fr_arrangement *self = work->self;
    if (!fr_list_resize(self->arena, &work->edges, count))
        return FR_ERR_MEMORY;
    uint64_t balance = 0;
    for (size_t i = 0; i < count; i++) {
        work->edges.items[i] = borders[i].ends;
        balance += fr_scramble(borders[i].ends.from) - fr_scramble(borders[i].ends.to);
    }
    self->is_degenerate |= balance != 0;
    FR_TRY(fr_arrangement_spend(self, 20 * (int64_t)count + (int64_t)(count * count / 256)));
    if (fr_arrangement_has_failed(self))
        return FR_OK;
    const fr_directed_edge *edges = work->edges.items;
    if (count == 3)
        return add_face(work, triangle, borders->neighbour,
                        (uint32_t[]){edges[0].from, edges[0].to, edges[edges[1].from == edges[0].to ? 1 : 2].to});
    FR_TRY(fr_sweep_fill(&work->sweep, self->positions.items, sizeof(fr_vec3), self->positions.count,
                         self->planes[triangle].normal, work->edges.items, count));
    for (size_t t = 0; t < work->sweep.triangles.count; t++)
        FR_TRY(add_face(work, triangle, borders->neighbour, work->sweep.triangles.items[t].at));
    return FR_OK;
}

static fr_status extract_cut(extraction *work, uint32_t triangle)
{
    fr_arrangement *self = work->self;
    work->borders.count = 0;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        uint32_t line = fr_edge_line(self, edge),
                 ends[2] = {fr_edge_point(self->mesh, line), fr_edge_end(self->mesh, line)};
        FR_TRY(add_line(work, triangle, FR_NONE, line, ends, line == edge));
    }
    for (uint32_t i = self->side_starts[triangle]; i < self->side_starts[triangle + 1]; i++) {
        uint32_t number = self->sides[i] / 2, own = self->sides[i] % 2;
        const fr_segment *segment = &self->segments.items[number];
        FR_TRY(add_line(work, triangle, segment->triangles[!own], fr_segment_line(self, number), segment->ends, !own));
    }
    border *borders = work->borders.items;
    size_t count = work->borders.count, same = 0;
    while (same < count && borders[same].neighbour == borders->neighbour)
        same++;
    if (same < count)
        qsort(borders, count, sizeof *borders, compare_borders);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && borders[end].neighbour == borders[first].neighbour)
            end++;
        FR_TRY(fill_borders(work, triangle, borders + first, end - first));
    }
    return FR_OK;
}

fr_status fr_boundaries_extract(fr_arrangement *self, fr_solid *solid, fr_boundaries *out)
{
    size_t count = self->positions.count, expected = self->mesh->triangles.count + 2 * self->segments.count;
    extraction work = {self, solid, out, .sweep = {.arena = self->arena, .sliver = FR_SNAP_DISTANCE * FR_FINE}};
    work.places = fr_arena_array(self->arena, count, sizeof *work.places);
    work.alongs = fr_arena_array(self->arena, count, sizeof *work.alongs);
    work.rows = fr_arena_array(self->arena, count, sizeof *work.rows);
    out->points = fr_arena_array(self->arena, count, sizeof *out->points);
    if (!work.places || !work.alongs || !work.rows || !out->points ||
        !fr_list_reserve(self->arena, &out->triangles, expected) ||
        !fr_list_reserve(self->arena, &out->ranks, expected))
        return FR_ERR_MEMORY;
    memset(work.rows, 0xff, count * sizeof *work.rows);
    memcpy(out->points, self->mesh->points.items, self->mesh->points.count * sizeof *out->points);
    for (const fr_stop *stop = self->stops.items; stop < self->stops.items + self->stops.count; stop++) {
        const fr_new_point *made = fr_new_point_at(self, stop->point);
        if (made->edge == FR_NONE && stop->triangle != made->triangles[0])
            continue; /* A triple point has three stops. */
        FR_TRY(fr_arrangement_spend(self, 4));
        place_point(&work, stop);
        out->points[stop->point] = fr_nearest_point(work.places[stop->point]);
    }
    for (uint32_t t = 0; t < self->mesh->triangles.count && !fr_arrangement_has_failed(self); t++) {
        FR_TRY(fr_arrangement_spend(self, 2));
        bool is_cut = self->side_starts[t + 1] > self->side_starts[t];
        uint32_t neighbour = is_cut ? BURIED : neighbour_at(self, t, self->line_windings[fr_edge_line(self, 3 * t)]);
        out->is_changed[self->operand_of[t]] |= neighbour != FR_NONE;
        if (is_cut)
            FR_TRY(extract_cut(&work, t));
        else if (neighbour == FR_NONE)
            FR_TRY(add_triangle(&work, &self->mesh->triangles.items[t], fr_arranged_rank(self, t)));
        else if (neighbour != BURIED)
            FR_TRY(add_face(&work, t, neighbour, fr_arranged_corners(self, t)));
    }
    return FR_OK;
}
