#include "clip/plain_rims.h"

#define NO_LINK UINT8_MAX /* No vertex has a fourth. */
#define LINK_COUNT (4 * FR_PLAIN_MOST)

typedef struct finder {
    const fr_cell_vertex *vertices;
    uint8_t face_of[FR_PLAIN_MOST];                     /* By plane. */
    uint8_t link_between[FR_PLAIN_MOST][FR_PLAIN_MOST]; /* By the faces on its left and on its right. */
    uint64_t reaches[FR_PLAIN_MOST]; /* For each corner: a bit for each that a link without a stop leads to. */
    /* For each link the vertex where it leaves the body, and then for each corner its own. */
    uint32_t ends[LINK_COUNT + FR_PLAIN_MOST];
} finder;

static void list_links(finder *self, const fr_outline *outline)
{
    const fr_cell *cell = outline->cell;
    for (size_t plane = 0, face = 0; plane < cell->planes.count; plane++) {
        self->face_of[plane] = (uint8_t)face;
        face += outline->link_of_plane.items[plane] != FR_NONE;
    }
    for (size_t v = 0, count = cell->vertices.count; v < count; v++) {
        const uint32_t *planes = self->vertices[v].planes;
        size_t a = self->face_of[planes[0]], b = self->face_of[planes[1]], c = self->face_of[planes[2]];
        const uint32_t *links = self->vertices[v].links;
        self->reaches[v] = (uint64_t)1 << links[0] | (uint64_t)1 << links[1] | (uint64_t)1 << links[2];
        self->link_between[b][a] = (uint8_t)(4 * v);
        self->link_between[c][b] = (uint8_t)(4 * v + 1);
        self->link_between[a][c] = (uint8_t)(4 * v + 2);
    }
}

/* A turn has a covered corner at one end of its edge and a bare one at the other. Cover spreads along the other edges,
 * and must meet no bare corner. */
static bool find_cover(finder *self, const fr_caps *caps, fr_spot known, uint64_t *cover)
{
    uint64_t covered = (uint64_t)known.depth << known.corner, bare = (uint64_t)!known.depth << known.corner;
    for (const fr_cap_turn *turn = caps->turns.items; turn < caps->turns.items + caps->turns.count; turn++) {
        size_t link = self->link_between[turn->before][turn->after], v = link / 4, k = link % 4;
        uint64_t far = link == NO_LINK ? 0 : self->reaches[v] & (uint64_t)1 << self->vertices[v].links[k];
        if (!far)
            return false;
        self->reaches[v] ^= far;
        self->ends[link] = turn->vertex;
        covered |= (uint64_t)1 << v;
        bare |= far;
    }
    for (uint64_t done = 0; done != covered;) {
        uint64_t front = covered & ~done;
        for (done = covered; front; front &= front - 1)
            covered |= self->reaches[__builtin_ctzll(front)];
    }
    *cover = covered;
    return !(covered & bare);
}

bool fr_plain_rims_add(fr_plain_rims *rims, fr_caps *caps, fr_spot known)
{
    const fr_cell *cell = caps->outline->cell;
    if (cell->tied || cell->planes.count > FR_PLAIN_MOST || cell->vertices.count > FR_PLAIN_MOST ||
        (unsigned)known.depth > 1)
        return false;
    finder self;
    uint64_t covered;
    self.vertices = cell->vertices.items;
    for (size_t f = 0; f < caps->outline->faces.count; f++)
        memset(self.link_between[f], NO_LINK, sizeof self.link_between[f]);
    list_links(&self, caps->outline);
    if (!find_cover(&self, caps, known, &covered))
        return false;
    for (uint64_t bits = covered; bits; bits &= bits - 1) {
        unsigned v = (unsigned)__builtin_ctzll(bits);
        self.ends[LINK_COUNT + v] = rims->corners[v] = fr_caps_add_corner(caps, v);
    }
    for (uint64_t bits = covered; bits; bits &= bits - 1) {
        unsigned v = (unsigned)__builtin_ctzll(bits);
        fr_cell_vertex own = self.vertices[v];
#pragma GCC unroll 3
        for (unsigned k = 0; k < 3; k++) {
            uint32_t face = self.face_of[own.planes[(k + 1) % 3]];
            uint32_t end =
                self.ends[fr_choose(self.reaches[v] >> own.links[k] & 1, LINK_COUNT + own.links[k], 4 * v + k)];
            fr_caps_chain(caps, face, (fr_directed_edge){rims->corners[v], end});
            rims->link_on[face] = (uint8_t)(4 * v + k);
        }
    }
    for (const fr_cap_turn *turn = caps->turns.items; turn < caps->turns.items + caps->turns.count; turn++)
        fr_caps_chain(
            caps, turn->after,
            (fr_directed_edge){turn->vertex, rims->corners[self.link_between[turn->before][turn->after] / 4]});
    return true;
}

size_t fr_plain_rims_list(const fr_plain_rims *rims, const fr_cell *cell, uint32_t face, uint32_t *ring)
{
    const fr_cell_vertex *vertices = cell->vertices.items;
    uint32_t first = rims->link_on[face] / 4, k = rims->link_on[face] % 4, plane = vertices[first].planes[(k + 1) % 3];
    size_t count = 0;
    for (uint32_t v = first; v != first || count == 0; k = fr_cell_leaving_link(&vertices[v], plane)) {
        ring[count++] = rims->corners[v];
        v = vertices[v].links[k];
    }
    return count;
}
