/* Pieces are taken in batches, one step at a time for all their vertices. What kind a vertex is, and whether the draft
 * has it, cannot be predicted; this way no branch depends on either, and no division or read waits for another. */
#include "clip/skin.h"

#include "clip/cut_vertex.h"

#define SLOT_BITS 10
#define ROOM (FR_BATCH_SIZE + FR_FLOAT_LANES)

_Static_assert(FR_RINGS_AT_ONCE <= FR_BATCH_SIZE / FR_RING_MOST, "the rings must fit");

/* The outline of a piece arrives at a vertex, and leaves it, along the triangle's edge or along a face. */
enum {
    CORNER, /* Edge and edge. */
    EXIT,   /* Edge and face. */
    ENTRY,  /* Face and edge. */
    TURN,   /* Face and face. */
    KINDS
};

typedef struct vertex_list {
    uint32_t count;
    uint16_t items[ROOM];
} vertex_list;

/* The vertices of all pieces in a row. */
typedef struct fr_skin_batch {
    const fr_triangle *all_triangles;
    const fr_line *lines;
    bool shares_rows; /* A batch of facets alone does not: each vertex gets a row of its own, without a search. */
    uint32_t count;
    uint32_t triangles[ROOM], firsts[ROOM]; /* Of its piece. */
    uint32_t before[ROOM], after[ROOM];     /* Its lines. */
    vertex_list kinds[KINDS];
    vertex_list lasts;                 /* Those that end a triangle. Each piece is a fan from its first vertex. */
    uint16_t twins[FR_BATCH_SIZE / 2]; /* For each entry. */
    fr_placed placed[FR_BATCH_SIZE];
    fr_cut_vertex cuts[FR_BATCH_SIZE];
    uint16_t exit_at[1 << SLOT_BITS]; /* By the hash of its key. Others are left from earlier batches. */
} skin_batch;

fr_status fr_skin_begin_body(fr_skin *skin)
{
    if (!skin->batch) {
        skin->batch = fr_arena_zeroed(skin->caps->draft->arena, 1, sizeof *skin->batch);
        skin->corners = (fr_corner_cache){.snapped = skin->caps->snapped, .draft = skin->caps->draft};
    }
    if (!skin->batch)
        return FR_ERR_MEMORY;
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

FR_SIMD_INLINE void list_vertices(skin_batch *batch, const fr_rings *rings)
{
    uint32_t count = 0;
    for (size_t i = 0; i < rings->count; i++) {
        const fr_ring *ring = &rings->items[i];
        uint32_t size = ring->count & -(uint32_t)(ring->count != FR_RING_UNKNOWN);
        *(fr_ints *)(batch->triangles + count) = (fr_ints){0} + (int32_t)rings->triangles[i].index;
        *(fr_ints *)(batch->firsts + count) = (fr_ints){0} + (int32_t)count;
        *(fr_ints *)(batch->before + count) = *(const fr_ints *)(ring->lines + (size - 1) % FR_RING_MOST);
        *(fr_ints *)(batch->after + count) = *(const fr_ints *)ring->lines;
        count += size;
    }
    batch->count = batch->firsts[count] = count;
    uint64_t counts = 0; /* 16 bits for each kind. In memory, each would wait for the one before. */
    size_t last_count = 0;
    for (uint32_t v = 0; v < count; v++) {
        unsigned kind = 2U * (batch->before[v] >= FR_FIRST_PLANE_LINE) + (batch->after[v] >= FR_FIRST_PLANE_LINE);
        batch->kinds[kind].items[(uint16_t)(counts >> 16 * kind)] = batch->lasts.items[last_count] = (uint16_t)v;
        counts += (uint64_t)1 << 16 * kind;
        last_count += v >= batch->firsts[v] + 2;
    }
    for (int kind = 0; kind < KINDS; kind++)
        batch->kinds[kind].count = (uint16_t)(counts >> 16 * kind);
    batch->lasts.count = (uint32_t)last_count;
}

static inline const fr_triangle *triangle_of(const skin_batch *batch, uint32_t vertex)
{
    return &batch->all_triangles[batch->triangles[vertex]];
}

/* All that the place and the row of an exit or an entry depend on. */
typedef struct crossing_key {
    uint64_t points, rows, face_and_material;
} crossing_key;

static inline crossing_key key_of(const skin_batch *batch, uint32_t vertex, int is_entry)
{
    static const uint8_t next[4] = {1, 2, 0, 1};
    const fr_triangle *triangle = triangle_of(batch, vertex);
    size_t edge = (is_entry ? batch->after : batch->before)[vertex];
    size_t from = next[edge + (size_t)is_entry], to = next[edge + 1 - (size_t)is_entry];
    return (crossing_key){(uint64_t)triangle->points[from] << 32 | triangle->points[to],
                          batch->shares_rows ? (uint64_t)triangle->rows[from] << 32 | triangle->rows[to] : 0,
                          (uint64_t)triangle->material << 32 |
                              batch->lines[(is_entry ? batch->before : batch->after)[vertex]].face};
}

static inline size_t slot_of(crossing_key key)
{
    return fr_hash_slot(key.points + (key.face_and_material << 20), SLOT_BITS);
}

/* An entry is the exit of the triangle across its edge. Where that is in the batch and has the same rows, it is the
 * entry's twin. Any other entry is its own, and is listed in `lone`. */
static void find_twins(skin_batch *batch, uint16_t *twins, vertex_list *lone)
{
    const vertex_list *exits = &batch->kinds[EXIT], *entries = &batch->kinds[ENTRY];
    crossing_key keys[FR_BATCH_SIZE / 2 + 1];
    uint32_t count = exits->count, lone_count = 0; /* There are as many entries. */
    for (uint32_t i = 0; i < count; i++) {
        crossing_key key = keys[i] = key_of(batch, exits->items[i], 0);
        batch->exit_at[slot_of(key)] = (uint16_t)i;
    }
    keys[count] = (crossing_key){0};
    for (uint32_t i = 0; i < count; i++) {
        crossing_key key = key_of(batch, entries->items[i], 1);
        uint32_t other = batch->exit_at[slot_of(key)];
        other = other < count ? other : count;
        bool is_twin = ((key.points ^ keys[other].points) | (key.rows ^ keys[other].rows) |
                        (key.face_and_material ^ keys[other].face_and_material)) == 0;
        twins[i] = (uint16_t)fr_choose(is_twin, exits->items[other], entries->items[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        lone->items[lone_count] = twins[i];
        lone_count += twins[i] == entries->items[i];
    }
    lone->count = lone_count;
}

FR_SIMD_INLINE fr_cut_vertex *cut_edges(const fr_skin *skin, const vertex_list *list, const uint32_t *edges,
                                        const uint32_t *lines, fr_cut_vertex *out)
{
    const fr_snapped *snapped = skin->caps->snapped;
    const skin_batch *batch = skin->batch;
    for (const uint16_t *at = list->items, *end = at + list->count; at < end; at++, out++) {
        fr_cut_edge(snapped, triangle_of(batch, *at), &batch->lines[lines[*at]], edges[*at], out);
        out->index = *at;
    }
    return out;
}

/* Turns and exits are mostly new to the draft, and entries are not, so in this order the searches are predictable. */
FR_SIMD_INLINE void place_cuts(fr_skin *skin)
{
    skin_batch *batch = skin->batch;
    fr_draft *draft = skin->caps->draft;
    const vertex_list *turns = &batch->kinds[TURN], *entries = &batch->kinds[ENTRY];
    uint16_t *twins = batch->twins;
    vertex_list lone;
    find_twins(batch, twins, &lone);
    fr_cut_vertex *end = batch->cuts;
    for (uint32_t i = 0; i < turns->count; i++) {
        uint32_t v = end[i].index = turns->items[i];
        fr_lines_meet(&batch->lines[batch->before[v]], &batch->lines[batch->after[v]], end[i].weights);
    }
    for (; end < batch->cuts + turns->count; end++)
        fr_cut_anywhere(skin->caps->snapped, triangle_of(batch, end->index), end->weights, end);
    end = cut_edges(skin, &batch->kinds[EXIT], batch->before, batch->after, end);
    end = cut_edges(skin, &lone, batch->after, batch->before, end);
    for (const fr_cut_vertex *cut = batch->cuts; cut < end; cut++) {
        uint32_t vertex = fr_cut_find_vertex(draft, cut), point = draft->vertices.items[vertex].point;
        uint32_t row = batch->shares_rows ? fr_draft_find_blend(draft, point, cut->row, cut->weights) : FR_NONE;
        batch->placed[cut->index] = (fr_placed){vertex, point, row};
    }
    for (uint32_t i = 0; i < entries->count; i++)
        batch->placed[entries->items[i]] = batch->placed[twins[i]];
}

static fr_status place_corners(fr_skin *skin)
{
    skin_batch *batch = skin->batch;
    const vertex_list *corners = &batch->kinds[CORNER];
    fr_corner_use uses[FR_BATCH_SIZE];
    for (uint32_t i = 0; i < corners->count; i++) {
        uint32_t v = corners->items[i];
        uses[i] = (fr_corner_use){4 * batch->triangles[v] + 3 - batch->before[v] - batch->after[v], v};
    }
    return corners->count
               ? fr_corner_cache_place(&skin->corners, uses, corners->count, batch->shares_rows, batch->placed)
               : FR_OK;
}

static void add_facet_rows(skin_batch *batch, const fr_solid *solid, fr_draft *draft)
{
    for (uint32_t v = 0, count = batch->count; v < count; v++)
        batch->placed[v].row = fr_draft_add_unlisted_row(draft, fr_source_row(solid, triangle_of(batch, v)->rows[0]));
}

static void add_triangles(const skin_batch *batch, fr_draft *draft)
{
    fr_draft_triangle *out = draft->shaded.items + draft->shaded.count;
    for (const uint16_t *last = batch->lasts.items, *end = last + batch->lasts.count; last < end; last++) {
        const fr_placed *a = &batch->placed[batch->firsts[*last]], *c = &batch->placed[*last], *b = c - 1;
        fr_corners points = {{a->point, b->point, c->point}};
        if (fr_draft_has_collapsed(points))
            draft->has_welds = true;
        else
            *out++ = (fr_draft_triangle){points, {{a->row, b->row, c->row}}, triangle_of(batch, *last)->material};
    }
    draft->shaded.count = (size_t)(out - draft->shaded.items);
}

/* Adds the edges that leave these vertices. */
static void add_edges(const skin_batch *batch, const vertex_list *list, fr_caps *caps)
{
    for (const uint16_t *at = list->items, *end = at + list->count; at < end; at++) {
        uint32_t v = *at, next = fr_choose(batch->firsts[v + 1] > v, batch->firsts[v], v + 1);
        fr_caps_add_plain_edge(caps, batch->lines[batch->after[v]].face, batch->placed[v].vertex,
                               batch->placed[next].vertex);
    }
}

FR_SIMD_INLINE fr_status add_simd(fr_skin *skin, const fr_rings *rings)
{
    skin_batch *batch = skin->batch;
    const vertex_list *turns = &batch->kinds[TURN], *exits = &batch->kinds[EXIT];
    list_vertices(batch, rings);
    if (batch->count == 0)
        return FR_OK;
    FR_TRY(reserve(skin, batch->count));
    FR_TRY(place_corners(skin));
    place_cuts(skin);
    if (!batch->shares_rows)
        add_facet_rows(batch, skin->caps->snapped->solid, skin->caps->draft);
    add_triangles(batch, skin->caps->draft);
    FR_TRY(fr_caps_reserve(skin->caps, exits->count + turns->count));
    add_edges(batch, exits, skin->caps);
    add_edges(batch, turns, skin->caps);
    for (const uint16_t *at = turns->items, *end = at + turns->count; at < end; at++)
        fr_caps_add_turn(skin->caps, batch->placed[*at].vertex, batch->lines[batch->before[*at]].face,
                         batch->lines[batch->after[*at]].face);
    return FR_OK;
}

FR_AVX2 static fr_status add_with_avx2(fr_skin *skin, const fr_rings *rings)
{
    return add_simd(skin, rings);
}

fr_status fr_skin_add_rings(fr_skin *skin, const fr_rings *rings)
{
    const fr_solid *solid = skin->caps->snapped->solid;
    bool has_only_facets = solid->model->is_faceted;
    for (size_t i = 0; has_only_facets && i < rings->count; i++)
        has_only_facets = fr_is_facet(&solid->triangles.items[rings->triangles[i].index]);
    skin->batch->shares_rows = !has_only_facets;
    skin->batch->all_triangles = solid->triangles.items;
    skin->batch->lines = rings->lines;
    return fr_cell_uses_avx2(skin->caps->outline->cell) ? add_with_avx2(skin, rings) : add_simd(skin, rings);
}
