#include "clip/surface.h"

#include "clip/place.h"
#include "clip/winding.h"

fr_status fr_surface_begin(fr_surface *surface)
{
    fr_arena *arena = surface->caps->sweep.draft->arena;
    size_t face_count = surface->caps->outline->faces.count;
    if (!surface->vertex_of_point)
        surface->vertex_of_point =
            fr_arena_zeroed(arena, surface->caps->snapped->solid->points.count, sizeof(uint32_t));
    if (!surface->vertex_of_point || !fr_list_reserve(arena, &surface->contacts, face_count + 3) ||
        !fr_list_reserve(arena, &surface->rows, face_count + 3))
        return FR_ERR_MEMORY;
    FR_TRY(fr_grazes_begin(&surface->grazes, surface->caps->outline));
    return fr_piece_reserve(&surface->piece, arena, face_count);
}

static uint32_t vertex_at_point(fr_surface *surface, uint32_t point)
{
    fr_draft *draft = surface->caps->sweep.draft;
    const fr_snapped *snapped = surface->caps->snapped;
    uint32_t *vertex = &surface->vertex_of_point[point];
    if (*vertex >= draft->vertices.count || draft->vertices.items[*vertex].source != point) {
        size_t known = draft->vertices.count;
        *vertex =
            fr_draft_vertex_at(draft, fr_point_vector(snapped->points[point]), fr_point_vector(snapped->places[point]));
        draft->vertices.items[*vertex].source = point;
        draft->crowded |= *vertex < known;
    }
    return *vertex;
}

static const float *source_row(const fr_solid *solid, uint32_t row)
{
    return solid->attributes.items + (size_t)row * solid->model->layout.stride;
}

/* The draft must have room. */
static void add_whole(fr_surface *surface, const fr_triangle *triangle)
{
    fr_draft *draft = surface->caps->sweep.draft;
    fr_corners vertices, rows;
    for (int k = 0; k < 3; k++) {
        const float *source = source_row(surface->caps->snapped->solid, triangle->rows[k]);
        fr_draft_row row = {.sources = {source, source, source}, .material = triangle->material};
        vertices.at[k] = vertex_at_point(surface, triangle->points[k]);
        rows.at[k] = fr_draft_row_at(draft, vertices.at[k], &row);
    }
    fr_draft_add(draft, &draft->shaded, vertices, rows, triangle->material);
}

/* Names only the rows that have weight, in a fixed order, so that both triangles at an edge find the same blend. */
static fr_draft_row blend_rows(const fr_solid *solid, const fr_triangle *triangle, const double weights[3])
{
    fr_draft_row row = {.material = triangle->material};
    int count = 0;
    for (int k = 0; k < 3; k++) {
        if (weights[k] == 0)
            continue;
        const float *source = source_row(solid, triangle->rows[k]);
        int slot = count++;
        for (; slot > 0 && row.sources[slot - 1] > source; slot--) {
            row.sources[slot] = row.sources[slot - 1];
            row.weights[slot] = row.weights[slot - 1];
        }
        row.sources[slot] = source;
        row.weights[slot] = weights[k];
    }
    for (; count < 3; count++)
        row.sources[count] = row.sources[0];
    return row;
}

static bool lies_on(const fr_piece *piece, const fr_piece_vertex *vertex, uint32_t line)
{
    return vertex->lines[0] == line || vertex->lines[1] == line || fr_piece_side(piece, vertex, line) == 0;
}

static fr_contact find_contact(const fr_piece *piece, const fr_piece_vertex *vertex)
{
    fr_contact contact = {0};
    if (piece->tied) {
        for (uint32_t line = FR_FIRST_PLANE_LINE; line < piece->lines.count && contact.face_count < 3; line++)
            if (lies_on(piece, vertex, line))
                contact.faces[contact.face_count++] = piece->lines.items[line].face;
    } else {
        for (int i = 0; i < 2; i++)
            if (vertex->lines[i] >= FR_FIRST_PLANE_LINE)
                contact.faces[contact.face_count++] = piece->lines.items[vertex->lines[i]].face;
    }
    return contact;
}

/* The lowest face that the edge between two vertices lies on, or FR_NONE. */
static uint32_t face_of_edge(const fr_piece *piece, const fr_piece_vertex *from, const fr_piece_vertex *to)
{
    for (uint32_t line = FR_FIRST_PLANE_LINE; piece->tied && line < piece->lines.count; line++)
        if (lies_on(piece, from, line) && lies_on(piece, to, line))
            return piece->lines.items[line].face;
    return piece->lines.items[from->leaving].face;
}

static fr_status place_vertex(fr_surface *surface, const fr_triangle *triangle, uint32_t index)
{
    const fr_piece_vertex *vertex = &surface->piece.vertices[index];
    const fr_snapped *snapped = surface->caps->snapped;
    fr_draft *draft = surface->caps->sweep.draft;
    double weights[3];
    fr_weights_normalise(vertex->weights, weights);

    fr_contact *contact = &surface->contacts.items[index];
    *contact = find_contact(&surface->piece, vertex);
    if (contact->face_count == 3)
        FR_TRY(fr_caps_meet_corner(surface->caps, contact));
    else if (vertex->lines[1] < FR_FIRST_PLANE_LINE)
        contact->vertex = vertex_at_point(surface, triangle->points[3 - vertex->lines[0] - vertex->lines[1]]);
    else
        contact->vertex = fr_draft_vertex_at(draft, fr_blend_points(snapped->points, triangle, weights),
                                             fr_blend_points(snapped->places, triangle, weights));
    fr_draft_row row = blend_rows(snapped->solid, triangle, weights);
    surface->rows.items[index] = fr_draft_row_at(draft, contact->vertex, &row);
    return FR_OK;
}

static fr_status add_piece(fr_surface *surface, const fr_triangle *triangle)
{
    const fr_piece *piece = &surface->piece;
    fr_draft *draft = surface->caps->sweep.draft;
    const fr_contact *contacts = surface->contacts.items;
    const uint32_t *rows = surface->rows.items;
    FR_TRY(fr_draft_reserve(draft, piece->count, piece->count, 0));
    draft->crowded |= piece->tied;
    for (uint32_t i = 0; i < piece->count; i++)
        FR_TRY(place_vertex(surface, triangle, i));
    for (uint32_t i = 2; i < piece->count; i++) {
        fr_corners vertices = {{contacts[0].vertex, contacts[i - 1].vertex, contacts[i].vertex}};
        fr_draft_add(draft, &draft->shaded, vertices, (fr_corners){{rows[0], rows[i - 1], rows[i]}},
                     triangle->material);
    }
    for (uint32_t i = 0; i < piece->count; i++) {
        uint32_t next = i + 1 < piece->count ? i + 1 : 0;
        uint32_t face = face_of_edge(piece, &piece->vertices[i], &piece->vertices[next]);
        if (face != FR_NONE)
            FR_TRY(fr_caps_add_edge(surface->caps, face, &contacts[i], &contacts[next]));
    }
    return FR_OK;
}

static bool faces_same_way(const fr_point *const corners[3], const fr_plane *plane)
{
    int64_t normal[3];
    fr_snapped_normal(corners, normal);
    int axis = fr_vec3_dominant(plane->normal);
    return (double)normal[axis] * plane->normal.at[axis] > 0;
}

static bool misses_bounds(const fr_vec3 at[3], const fr_bounds *bounds, double margin)
{
    bool misses = false;
    for (int k = 0; k < 3; k++)
        misses |= (fr_min(fr_min(at[0].at[k], at[1].at[k]), at[2].at[k]) > bounds->high.at[k] + margin) ||
                  (fr_max(fr_max(at[0].at[k], at[1].at[k]), at[2].at[k]) < bounds->low.at[k] - margin);
    return misses;
}

/* Whether the whole cell is clear of the triangle's plane. It spares clipping a large triangle down to nothing. */
static bool misses_plane(const fr_vec3 at[3], const fr_cell *cell)
{
    fr_vec3 normal = fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0]));
    double offset = fr_vec3_dot(normal, at[0]), doubt = fr_vec3_sum_of_sizes(normal), low = INFINITY, high = -INFINITY;
    for (uint32_t v = 0; v < cell->vertices.count; v++) {
        double height = fr_vec3_dot(normal, fr_cell_position(cell, v));
        low = fr_min(low, height);
        high = fr_max(high, height);
    }
    return low > offset + doubt || high < offset - doubt;
}

static fr_status add_triangle(fr_surface *surface, const fr_triangle *triangle, const uint32_t *faces,
                              size_t face_count)
{
    const fr_outline *outline = surface->caps->outline;
    const fr_point *points = surface->caps->snapped->points;
    const fr_point *corners[3] = {&points[triangle->points[0]], &points[triangle->points[1]],
                                  &points[triangle->points[2]]};
    fr_vec3 at[3] = {fr_point_vector(*corners[0]), fr_point_vector(*corners[1]), fr_point_vector(*corners[2])};
    if (face_count > 2 && misses_bounds(at, &outline->bounds, surface->grazes.reach))
        return FR_OK;

    fr_piece *piece = &surface->piece;
    size_t line_count = FR_FIRST_PLANE_LINE;
    for (size_t i = 0; i < face_count; i++) {
        const fr_plane *plane = &outline->faces.items[faces[i]].plane;
        double a = fr_vec3_dot(plane->normal, at[0]) - plane->offset,
               b = fr_vec3_dot(plane->normal, at[1]) - plane->offset,
               c = fr_vec3_dot(plane->normal, at[2]) - plane->offset;
        double lowest = fr_min(fr_min(a, b), c), highest = fr_max(fr_max(a, b), c);
        double furthest = fr_max(highest, -lowest);
        if (furthest <= surface->grazes.bands.items[faces[i]] && furthest > 0)
            FR_TRY(fr_grazes_add(&surface->grazes, outline, at, faces[i], faces, face_count));
        /* A triangle in a wall belongs to the cell that its solid is in. */
        if (lowest >= 0 && (highest > 0 || !faces_same_way(corners, plane)))
            return FR_OK;
        piece->lines.items[line_count] = (fr_line){{a, b, c}, faces[i]};
        line_count += highest >= 0;
    }
    if (line_count == FR_FIRST_PLANE_LINE) {
        FR_TRY(fr_draft_reserve(surface->caps->sweep.draft, 3, 1, 0));
        add_whole(surface, triangle);
        return FR_OK;
    }
    if (line_count > FR_FIRST_PLANE_LINE + 4 && misses_plane(at, outline->cell))
        return FR_OK;
    piece->lines.count = line_count;
    fr_piece_clip(piece);
    return piece->count ? add_piece(surface, triangle) : FR_OK;
}

fr_status fr_surface_add(fr_surface *surface, const fr_tree_node *node, const uint32_t *faces, size_t face_count)
{
    const fr_triangle *triangles = surface->caps->snapped->solid->triangles.items + node->first;
    for (uint32_t t = 0; t < node->count; t++)
        FR_TRY(add_triangle(surface, &triangles[t], faces, face_count));
    return FR_OK;
}
