#include "clip/surface.h"

#include "clip/place.h"
#include "clip/ring.h"
#include "clip/winding.h"

/* Points that are this far apart in number share a hint, so a thread's memory does not grow with the solid. */
#define MOST_HINTS 0x20000U
#define MOST_PLAIN_LINES 6       /* With more, a triangle is so large that it may well miss the cell. */
#define WHOLE_BATCH ((size_t)32) /* Triangles for which room is made at once. */

fr_status fr_surface_begin(fr_surface *surface)
{
    fr_arena *arena = surface->caps->sweep.draft->arena;
    size_t face_count = surface->caps->outline->faces.count;
    size_t point_count = surface->caps->snapped->solid->points.count;
    if (!surface->corner_of_point)
        surface->corner_of_point =
            fr_arena_zeroed(arena, point_count < MOST_HINTS ? point_count : MOST_HINTS, sizeof(uint32_t));
    if (!surface->corner_of_point || !fr_list_reserve(arena, &surface->contacts, face_count + 3) ||
        !fr_list_reserve(arena, &surface->rows, face_count + 3))
        return FR_ERR_MEMORY;
    FR_TRY(fr_grazes_begin(&surface->grazes, surface->caps->outline));
    return fr_piece_reserve(&surface->piece, arena, face_count);
}

fr_status fr_surface_begin_body(fr_surface *surface)
{
    surface->corners.count = 0;
    return fr_caps_begin(surface->caps);
}

static const float *source_row(const fr_solid *solid, uint32_t row)
{
    return solid->attributes.items + (size_t)row * solid->model->layout.stride;
}

/* Makes room as fr_draft_reserve does. */
static inline fr_status reserve(fr_surface *surface, size_t vertex_count, size_t triangle_count)
{
    fr_draft *draft = surface->caps->sweep.draft;
    if (!fr_list_reserve(draft->arena, &surface->corners, surface->corners.count + vertex_count))
        return FR_ERR_MEMORY;
    return fr_draft_reserve(draft, vertex_count, triangle_count, 0);
}

static fr_kept_corner *keep_corner(fr_surface *surface, uint32_t point, uint32_t row, uint32_t material)
{
    fr_draft *draft = surface->caps->sweep.draft;
    const fr_snapped *snapped = surface->caps->snapped;
    uint32_t *index = &surface->corner_of_point[point % MOST_HINTS];
    if (*index >= surface->corners.count || surface->corners.items[*index].source_point != point) {
        size_t known = draft->vertices.count;
        uint32_t vertex = fr_draft_vertex_on(draft, &snapped->points[point], &snapped->places[point]);
        draft->crowded |= vertex < known && draft->vertices.items[vertex].source != point;
        draft->vertices.items[vertex].source = point;
        *index = (uint32_t)surface->corners.count++;
        surface->corners.items[*index] =
            (fr_kept_corner){.source_point = point, .vertex = vertex, .point = draft->vertices.items[vertex].point};
    }
    fr_kept_corner *corner = &surface->corners.items[*index];
    corner->source_row = row;
    corner->material = material;
    corner->row = fr_draft_copy_at(draft, corner->point, source_row(snapped->solid, row), material);
    return corner;
}

static inline const fr_kept_corner *corner_of(fr_surface *surface, const fr_triangle *triangle, int k)
{
    uint32_t point = triangle->points[k], index = surface->corner_of_point[point % MOST_HINTS];
    if (index < surface->corners.count) {
        const fr_kept_corner *corner = &surface->corners.items[index];
        if (corner->source_point == point && corner->source_row == triangle->rows[k] &&
            corner->material == triangle->material)
            return corner;
    }
    return keep_corner(surface, point, triangle->rows[k], triangle->material);
}

static fr_status add_whole(fr_surface *surface, const fr_triangle *triangles, const uint32_t *chosen, size_t count)
{
    fr_draft *draft = surface->caps->sweep.draft;
    for (size_t i = 0; i < count; i++) {
        if (i % WHOLE_BATCH == 0)
            FR_TRY(reserve(surface, 3 * WHOLE_BATCH, WHOLE_BATCH));
        const fr_triangle *triangle = &triangles[chosen[i]];
        const fr_kept_corner *a = corner_of(surface, triangle, 0), *b = corner_of(surface, triangle, 1),
                             *c = corner_of(surface, triangle, 2);
        fr_draft_add_points(draft, &draft->shaded, (fr_corners){{a->point, b->point, c->point}},
                            (fr_corners){{a->row, b->row, c->row}}, triangle->material);
    }
    return FR_OK;
}

/* Names only the rows that have weight, in a fixed order, so that both triangles at an edge find the same blend. */
static fr_draft_row blend_rows(const fr_solid *solid, const fr_triangle *triangle, const double weights[3])
{
    /* Each key is whether the weight is 0, then the row, then the corner. They are sorted without branches. */
    uint64_t keys[3];
#pragma GCC unroll 3
    for (unsigned k = 0; k < 3; k++)
        keys[k] = (uint64_t)(weights[k] <= 0) << 34 | (uint64_t)triangle->rows[k] << 2 | k;
    uint64_t low = keys[0] < keys[1] ? keys[0] : keys[1], high = keys[0] ^ keys[1] ^ low;
    uint64_t first = low < keys[2] ? low : keys[2], last = high > keys[2] ? high : keys[2];
    uint64_t sorted[3] = {first, keys[0] ^ keys[1] ^ keys[2] ^ first ^ last, last};
    fr_draft_row row = {.material = triangle->material};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        row.sources[k] = source_row(solid, (uint32_t)(sorted[k * (sorted[k] >> 34 == 0)] >> 2));
        row.weights[k] = weights[sorted[k] & 3];
    }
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
        /* The lines are in rising order, and the triangle's own come first. */
        contact.face_count = (vertex->lines[0] >= FR_FIRST_PLANE_LINE) + (vertex->lines[1] >= FR_FIRST_PLANE_LINE);
        contact.faces[0] = piece->lines.items[vertex->lines[contact.face_count < 2]].face;
        contact.faces[1] = piece->lines.items[vertex->lines[1]].face;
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
        contact->vertex = corner_of(surface, triangle, (int)(3 - vertex->lines[0] - vertex->lines[1]))->vertex;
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
    FR_TRY(reserve(surface, piece->count, piece->count));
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

/* The same vertex and row as place_vertex makes, where a face crosses the edge between two corners. */
static void split_edge(fr_surface *surface, const fr_triangle *triangle, const fr_line *line, int from, int to,
                       uint32_t *vertex, uint32_t *row)
{
    const fr_snapped *snapped = surface->caps->snapped;
    fr_draft *draft = surface->caps->sweep.draft;
    bool swap = triangle->rows[from] > triangle->rows[to];
    int i = swap ? to : from, j = swap ? from : to;
    double total = fabs(line->heights[i]) + fabs(line->heights[j]);
    double u = fabs(line->heights[j]) / total, v = fabs(line->heights[i]) / total;
    uint32_t a = triangle->points[i], b = triangle->points[j];
    fr_vec3 position =
        fr_vec3_step(fr_vec3_scale(fr_point_vector(snapped->points[a]), u), fr_point_vector(snapped->points[b]), v);
    fr_vec3 steps =
        fr_vec3_step(fr_vec3_scale(fr_point_vector(snapped->places[a]), u), fr_point_vector(snapped->places[b]), v);
    *vertex = fr_draft_vertex_at(draft, position, steps);
    const float *first = source_row(snapped->solid, triangle->rows[i]);
    fr_draft_row blend = {.sources = {first, source_row(snapped->solid, triangle->rows[j]), first},
                          .weights = {u, v, 0},
                          .material = triangle->material};
    *row = fr_draft_row_at(draft, *vertex, &blend);
}

/* The usual piece of a dense mesh: one face crosses the triangle, and passes through no corner. */
static fr_status add_split(fr_surface *surface, const fr_triangle *triangle, const fr_line *line)
{
    static const int after[5] = {0, 1, 2, 0, 1};
    fr_draft *draft = surface->caps->sweep.draft;
    FR_TRY(reserve(surface, 4, 2));
    bool in[3] = {line->heights[0] < 0, line->heights[1] < 0, line->heights[2] < 0};
    int lone = (in[0] == in[2]) + 2 * (in[0] == in[1]), kept = in[lone] ? 1 : 2;
    int first = after[lone + kept - 1], last = after[first + kept - 1];

    /* The kept corners, where the outline leaves the cell, and where it comes back. */
    uint32_t vertices[4], rows[4];
    for (int i = 0; i < kept; i++) {
        const fr_kept_corner *corner = corner_of(surface, triangle, after[first + i]);
        vertices[i] = corner->vertex;
        rows[i] = corner->row;
    }
    split_edge(surface, triangle, line, last, after[last + 1], &vertices[kept], &rows[kept]);
    split_edge(surface, triangle, line, after[first + 2], first, &vertices[kept + 1], &rows[kept + 1]);
    for (int i = 1; i <= kept; i++)
        fr_draft_add(draft, &draft->shaded, (fr_corners){{vertices[0], vertices[i], vertices[i + 1]}},
                     (fr_corners){{rows[0], rows[i], rows[i + 1]}}, triangle->material);
    fr_contact from = {vertices[kept], {line->face}, 1}, to = {vertices[kept + 1], {line->face}, 1};
    return fr_caps_add_edge(surface->caps, line->face, &from, &to);
}

/* The same vertex and row as place_vertex makes, where two faces meet within the triangle. */
static void pierce(fr_surface *surface, const fr_triangle *triangle, const fr_line *a, const fr_line *b,
                   uint32_t *vertex, uint32_t *row)
{
    const fr_snapped *snapped = surface->caps->snapped;
    fr_draft *draft = surface->caps->sweep.draft;
    double raw[3], weights[3];
    fr_lines_meet(a, b, raw);
    fr_weights_normalise(raw, weights);
    *vertex = fr_draft_vertex_at(draft, fr_blend_points(snapped->points, triangle, weights),
                                 fr_blend_points(snapped->places, triangle, weights));
    fr_draft_row blend = blend_rows(snapped->solid, triangle, weights);
    *row = fr_draft_row_at(draft, *vertex, &blend);
}

static fr_status add_ring(fr_surface *surface, const fr_triangle *triangle, const fr_ring *ring)
{
    static const int after[4] = {1, 2, 0, 1};
    const fr_line *lines = surface->piece.lines.items;
    fr_draft *draft = surface->caps->sweep.draft;
    FR_TRY(reserve(surface, FR_RING_MOST, FR_RING_MOST));
    fr_contact contacts[FR_RING_MOST + 1];
    uint32_t rows[FR_RING_MOST];
    for (uint32_t i = 0, before = ring->lines[ring->count - 1]; i < ring->count; before = ring->lines[i++]) {
        uint32_t low = before < ring->lines[i] ? before : ring->lines[i], high = before ^ ring->lines[i] ^ low;
        fr_contact *contact = &contacts[i];
        if (high < FR_FIRST_PLANE_LINE) {
            const fr_kept_corner *corner = corner_of(surface, triangle, (int)(3 - low - high));
            contact->vertex = corner->vertex;
            rows[i] = corner->row;
        } else if (low < FR_FIRST_PLANE_LINE) {
            contact->face_count = 1;
            split_edge(surface, triangle, &lines[high], after[low], after[low + 1], &contact->vertex, &rows[i]);
        } else {
            *contact = (fr_contact){0, {lines[low].face, lines[high].face}, 2};
            pierce(surface, triangle, &lines[low], &lines[high], &contact->vertex, &rows[i]);
        }
    }
    contacts[ring->count] = contacts[0];
    uint32_t on_faces = 1 | (uint32_t)(ring->lines[1] >= FR_FIRST_PLANE_LINE) << 1;
    for (uint32_t i = 2; i < ring->count; i++) {
        fr_corners vertices = {{contacts[0].vertex, contacts[i - 1].vertex, contacts[i].vertex}};
        fr_draft_add(draft, &draft->shaded, vertices, (fr_corners){{rows[0], rows[i - 1], rows[i]}},
                     triangle->material);
        on_faces |= (uint32_t)(ring->lines[i] >= FR_FIRST_PLANE_LINE) << i;
    }
    for (; on_faces; on_faces &= on_faces - 1) {
        int i = __builtin_ctz(on_faces);
        FR_TRY(fr_caps_add_edge(surface->caps, lines[ring->lines[i]].face, &contacts[i], &contacts[i + 1]));
    }
    return FR_OK;
}

/* Clips by the piece's lines, each of which has a corner that is not inside it. */
static fr_status add_clipped(fr_surface *surface, const fr_triangle *triangle)
{
    fr_ring ring;
    if (fr_ring_clip(&surface->piece, fr_cell_uses_avx2(surface->caps->outline->cell), &ring))
        return ring.count ? add_ring(surface, triangle, &ring) : FR_OK;
    return surface->piece.count ? add_piece(surface, triangle) : FR_OK;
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
    if (line_count == FR_FIRST_PLANE_LINE)
        return add_whole(surface, triangle, &(uint32_t){0}, 1);
    const fr_line *line = &piece->lines.items[FR_FIRST_PLANE_LINE];
    if (line_count == FR_FIRST_PLANE_LINE + 1 && line->heights[0] * line->heights[1] * line->heights[2] != 0)
        return add_split(surface, triangle, line);
    if (line_count > FR_FIRST_PLANE_LINE + MOST_PLAIN_LINES && misses_plane(at, outline->cell))
        return FR_OK;
    piece->lines.count = line_count;
    return add_clipped(surface, triangle);
}

/* Nearly always each of the faces passes between the corners, and well clear of them. */
static fr_status add_doubtful(fr_surface *surface, const fr_triangle *triangle, const uint32_t *faces, uint32_t chosen)
{
    const fr_point *points = surface->caps->snapped->points;
    fr_vec3 a = fr_point_vector(points[triangle->points[0]]), b = fr_point_vector(points[triangle->points[1]]),
            c = fr_point_vector(points[triangle->points[2]]);
    fr_line *lines = surface->piece.lines.items + FR_FIRST_PLANE_LINE;
    size_t count = 0;
    double clearance = INFINITY;
    for (; chosen; chosen &= chosen - 1) {
        uint32_t face = faces[__builtin_ctz(chosen)];
        const fr_plane *plane = &surface->caps->outline->faces.items[face].plane;
        double of_a = fr_vec3_dot(plane->normal, a) - plane->offset,
               of_b = fr_vec3_dot(plane->normal, b) - plane->offset,
               of_c = fr_vec3_dot(plane->normal, c) - plane->offset;
        double straddle = fr_min(fr_max(fr_max(of_a, of_b), of_c), -fr_min(fr_min(of_a, of_b), of_c));
        straddle = fr_min(straddle - surface->grazes.bands.items[face], fabs(of_a * of_b * of_c));
        clearance = fr_min(clearance, straddle);
        lines[count++] = (fr_line){{of_a, of_b, of_c}, face};
    }
    if (clearance <= 0 || count > MOST_PLAIN_LINES) {
        uint32_t listed[FR_SIEVE_FACES];
        for (size_t i = 0; i < count; i++)
            listed[i] = lines[i].face;
        return add_triangle(surface, triangle, listed, count);
    }
    if (count == 1)
        return add_split(surface, triangle, lines);
    surface->piece.lines.count = FR_FIRST_PLANE_LINE + count;
    return add_clipped(surface, triangle);
}

fr_status fr_surface_add(fr_surface *surface, uint32_t node, const uint32_t *faces, size_t face_count)
{
    const fr_solid *solid = surface->caps->snapped->solid;
    const fr_triangle *triangles = solid->triangles.items;
    if (face_count > FR_SIEVE_FACES) {
        for (uint32_t t = 0; t < solid->nodes.items[node].count; t++)
            FR_TRY(add_triangle(surface, &triangles[solid->nodes.items[node].first + t], faces, face_count));
        return FR_OK;
    }
    fr_sieve *sieve = &surface->sieve;
    FR_TRY(fr_sieve_run(sieve, node, faces, face_count));
    FR_TRY(add_whole(surface, triangles, sieve->inside.items, sieve->inside.count));
    for (const fr_doubt *doubt = sieve->doubtful.items; doubt < sieve->doubtful.items + sieve->doubtful.count; doubt++)
        FR_TRY(add_doubtful(surface, &triangles[doubt->index], faces, doubt->faces));
    return FR_OK;
}
