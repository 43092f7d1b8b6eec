/* Pieces are taken in batches, one step at a time for all their vertices. What kind a vertex is, and whether the draft
 * has it, cannot be predicted; this way no branch depends on either, and no division or read waits for another. */
#include "clip/skin.h"

#include "clip/cut_vertex.h"

#define SEEN_SIZE 1024

/* Where the lines of two faces meet. */
typedef struct turn {
    const fr_triangle *triangle;
    uint32_t index, before, after;
} turn;

/* Where a face crosses the edge opposite a corner. */
typedef struct crossing {
    const fr_triangle *triangle;
    uint32_t index, opposite, line;
} crossing;

typedef struct fan_triangle {
    uint32_t material;
    uint32_t first, last; /* Its third vertex is the one before the last. */
} fan_triangle;

typedef struct face_edge {
    uint32_t face;
    uint32_t from, to;
} face_edge;

#define BATCH_LIST(type)                                                                                               \
    struct {                                                                                                           \
        size_t count;                                                                                                  \
        type items[FR_BATCH_SIZE];                                                                                     \
    }

/* Without a branch. */
#define add_if(list, condition, ...) ((list).items[(list).count] = (__VA_ARGS__), (list).count += (condition))

/* Each `index` is one into `placed`. */
typedef struct fr_skin_batch {
    size_t count, line_count;
    BATCH_LIST(fr_corner_use) corners;
    BATCH_LIST(crossing) crossings;
    BATCH_LIST(turn) turns;
    BATCH_LIST(fan_triangle) triangles;
    BATCH_LIST(face_edge) edges;
    fr_line lines[FR_BATCH_SIZE + FR_BATCH_SIZE / 3]; /* A piece may take one more than it has vertices. */
    fr_placed placed[FR_BATCH_SIZE];
    fr_cut_vertex cuts[FR_BATCH_SIZE];
} skin_batch;

static void clear_batch(skin_batch *batch)
{
    batch->count = batch->corners.count = batch->crossings.count = batch->turns.count = 0;
    batch->line_count = batch->triangles.count = batch->edges.count = 0;
}

fr_status fr_skin_begin_body(fr_skin *skin)
{
    if (!skin->batch) {
        skin->batch = fr_arena_array(skin->caps->draft->arena, 1, sizeof *skin->batch);
        skin->corners = (fr_corner_cache){.snapped = skin->caps->snapped, .draft = skin->caps->draft};
    }
    if (!skin->batch)
        return FR_ERR_MEMORY;
    clear_batch(skin->batch);
    FR_TRY(fr_corner_cache_begin(&skin->corners));
    return fr_caps_begin(skin->caps);
}

/* Makes room for pieces with this many vertices in all. */
static fr_status reserve(fr_skin *skin, size_t count)
{
    fr_draft *draft = skin->caps->draft;
    if (!fr_list_reserve(draft->arena, &draft->blends, draft->blends.count + count))
        return FR_ERR_MEMORY;
    return fr_draft_reserve(draft, count, count, 0);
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

static fr_status place_vertex(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece, uint32_t index)
{
    const fr_piece_vertex *vertex = &piece->vertices[index];
    const fr_snapped *snapped = skin->caps->snapped;
    fr_draft *draft = skin->caps->draft;
    fr_cut_vertex cut;
    fr_cut_anywhere(snapped, triangle, vertex->weights, &cut);

    fr_contact *contact = &skin->contacts.items[index];
    *contact = find_contact(piece, vertex);
    if (contact->face_count == 3)
        FR_TRY(fr_caps_meet_corner(skin->caps, contact));
    else if (vertex->lines[1] < FR_FIRST_PLANE_LINE)
        contact->vertex =
            fr_corner_cache_vertex(&skin->corners, triangle->points[3 - vertex->lines[0] - vertex->lines[1]]);
    else
        contact->vertex = fr_cut_find_vertex(draft, &cut);
    skin->rows.items[index] =
        fr_draft_find_blend(draft, draft->vertices.items[contact->vertex].point, cut.row, cut.weights);
    return FR_OK;
}

fr_status fr_skin_add_piece(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece)
{
    fr_draft *draft = skin->caps->draft;
    if (!fr_list_reserve(draft->arena, &skin->contacts, piece->count) ||
        !fr_list_reserve(draft->arena, &skin->rows, piece->count))
        return FR_ERR_MEMORY;
    const fr_contact *contacts = skin->contacts.items;
    const uint32_t *rows = skin->rows.items;
    FR_TRY(reserve(skin, piece->count));
    draft->has_welds |= piece->tied;
    for (uint32_t i = 0; i < piece->count; i++)
        FR_TRY(place_vertex(skin, triangle, piece, i));
    for (uint32_t i = 2; i < piece->count; i++) {
        fr_corners vertices = {{contacts[0].vertex, contacts[i - 1].vertex, contacts[i].vertex}};
        fr_draft_add(draft, &draft->shaded, vertices, (fr_corners){{rows[0], rows[i - 1], rows[i]}},
                     triangle->material);
    }
    for (uint32_t i = 0; i < piece->count; i++) {
        uint32_t next = i + 1 < piece->count ? i + 1 : 0;
        uint32_t face = face_of_edge(piece, &piece->vertices[i], &piece->vertices[next]);
        if (face != FR_NONE)
            FR_TRY(fr_caps_add_edge(skin->caps, face, &contacts[i], &contacts[next]));
    }
    return FR_OK;
}

FR_SIMD_INLINE void place_cuts(fr_skin *skin)
{
    skin_batch *batch = skin->batch;
    const fr_snapped *snapped = skin->caps->snapped;
    fr_draft *draft = skin->caps->draft;
    fr_cut_vertex *end = batch->cuts;
    for (const crossing *at = batch->crossings.items, *last = at + batch->crossings.count; at < last; at++, end++) {
        fr_cut_edge(snapped, at->triangle, &batch->lines[at->line], at->opposite, end);
        end->index = at->index;
    }
    for (const turn *at = batch->turns.items, *last = at + batch->turns.count; at < last; at++, end++) {
        double raw[3];
        fr_lines_meet(&batch->lines[at->before], &batch->lines[at->after], raw);
        fr_cut_anywhere(snapped, at->triangle, raw, end);
        end->index = at->index;
    }
    /* Half of the vertices are new. Those that look it come first, so that the searches are easy to predict. */
    const fr_cut_vertex *order[FR_BATCH_SIZE], **front = order, **back = order + (end - batch->cuts) - 1;
    uint8_t seen[SEEN_SIZE] = {0};
    for (const fr_cut_vertex *cut = batch->cuts; cut < end; cut++) {
        uint64_t hash = fr_point_hash(fr_cut_rounded(cut));
        size_t is_known = seen[hash % SEEN_SIZE] | (*fr_hash_table_slot(&draft->table, hash) != FR_NONE);
        seen[hash % SEEN_SIZE] = 1;
        *front = *back = cut;
        front += 1 - is_known;
        back -= is_known;
    }
    for (const fr_cut_vertex **next = order; next < order + (end - batch->cuts); next++) {
        const fr_cut_vertex *cut = *next;
        uint32_t vertex = fr_cut_find_vertex(draft, cut), point = draft->vertices.items[vertex].point;
        batch->placed[cut->index] =
            (fr_placed){vertex, point, fr_draft_find_blend(draft, point, cut->row, cut->weights)};
    }
}

FR_SIMD_INLINE fr_status add_simd(fr_skin *skin)
{
    skin_batch *batch = skin->batch;
    fr_draft *draft = skin->caps->draft;
    const fr_placed *all = batch->placed;
    FR_TRY(reserve(skin, batch->count));
    FR_TRY(fr_corner_cache_place(&skin->corners, batch->corners.items, batch->corners.count, batch->placed));
    place_cuts(skin);
    for (const fan_triangle *at = batch->triangles.items, *end = at + batch->triangles.count; at < end; at++) {
        const fr_placed *a = &all[at->first], *c = &all[at->last], *b = c - 1;
        fr_draft_add_points(draft, &draft->shaded, (fr_corners){{a->point, b->point, c->point}},
                            (fr_corners){{a->row, b->row, c->row}}, at->material);
    }
    if (batch->edges.count)
        FR_TRY(fr_caps_reserve(skin->caps, batch->edges.count));
    for (const face_edge *at = batch->edges.items, *end = at + batch->edges.count; at < end; at++)
        fr_caps_add_plain_edge(skin->caps, at->face, all[at->from].vertex, all[at->to].vertex);
    for (const turn *at = batch->turns.items, *end = at + batch->turns.count; at < end; at++)
        FR_TRY(fr_caps_add_turn(skin->caps, all[at->index].vertex, batch->lines[at->before].face,
                                batch->lines[at->after].face));
    clear_batch(batch);
    return FR_OK;
}

FR_AVX2 static fr_status add_with_avx2(fr_skin *skin)
{
    return add_simd(skin);
}

static fr_status add_batch(fr_skin *skin)
{
    return fr_cell_uses_avx2(skin->caps->outline->cell) ? add_with_avx2(skin) : add_simd(skin);
}

fr_status fr_skin_end_body(fr_skin *skin)
{
    return skin->batch->count ? add_batch(skin) : FR_OK;
}

static inline fr_status make_room(fr_skin *skin)
{
    return skin->batch->count + FR_RING_MOST > FR_BATCH_SIZE ? add_batch(skin) : FR_OK;
}

fr_status fr_skin_add_split(fr_skin *skin, const fr_triangle *triangle, const fr_line *line)
{
    /* By the corners that stay: the edges by which the outline comes back and leaves, and the corners between. */
    static const struct {
        uint32_t back, away, corners[2];
    } ways[8] = {{0}, {1, 2, {0, 0}}, {2, 0, {1, 1}}, {1, 0, {0, 1}}, {0, 1, {2, 2}}, {0, 2, {2, 0}}, {2, 1, {1, 2}}};
    FR_TRY(make_room(skin));
    skin_batch *batch = skin->batch;
    int way = (line->heights[0] < 0) + 2 * (line->heights[1] < 0) + 4 * (line->heights[2] < 0);
    uint32_t first = (uint32_t)batch->count, own = (uint32_t)batch->line_count++;
    size_t has_four = ways[way].corners[0] != ways[way].corners[1];
    batch->lines[own] = *line;
    add_if(batch->crossings, 1, (crossing){triangle, first, ways[way].away, own});
    add_if(batch->crossings, 1, (crossing){triangle, first + 1, ways[way].back, own});
    add_if(batch->corners, 1, (fr_corner_use){triangle, ways[way].corners[0], first + 2U});
    add_if(batch->corners, has_four, (fr_corner_use){triangle, ways[way].corners[1], first + 3U});
    add_if(batch->triangles, 1, (fan_triangle){triangle->material, first, first + 2});
    add_if(batch->triangles, has_four, (fan_triangle){triangle->material, first, first + 3});
    add_if(batch->edges, 1, (face_edge){line->face, first, first + 1});
    batch->count += 3 + has_four;
    return FR_OK;
}

fr_status fr_skin_add_ring(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece, const fr_ring *ring)
{
    FR_TRY(make_room(skin));
    skin_batch *batch = skin->batch;
    uint32_t first = (uint32_t)batch->count, own = (uint32_t)batch->line_count;
    uint32_t before = ring->lines[ring->count - 1];
    batch->lines[own] = piece->lines.items[before];
    for (uint32_t i = first, end = first + ring->count; i < end; i++) {
        uint32_t after = ring->lines[i - first];
        bool comes_on_face = before >= FR_FIRST_PLANE_LINE, leaves_on_face = after >= FR_FIRST_PLANE_LINE;
        uint32_t earlier = own;
        own += comes_on_face;
        batch->lines[own] = piece->lines.items[after];
        add_if(batch->corners, !comes_on_face & !leaves_on_face, (fr_corner_use){triangle, 3 - before - after, i});
        add_if(batch->crossings, comes_on_face ^ leaves_on_face,
               (crossing){triangle, i, before < after ? before : after, earlier});
        add_if(batch->turns, comes_on_face & leaves_on_face, (turn){triangle, i, earlier, own});
        add_if(batch->triangles, i >= first + 2, (fan_triangle){triangle->material, first, i});
        add_if(batch->edges, leaves_on_face,
               (face_edge){batch->lines[own].face, i, fr_choose(i + 1 < end, i + 1U, first)});
        before = after;
    }
    batch->count += ring->count;
    batch->line_count = own + 1U;
    return FR_OK;
}
