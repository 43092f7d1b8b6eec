#include "cell/poles.h"

#include <string.h>

#define ONE_AS_BITS 0x3f800000
#define SLOT_BITS 10
#define BELOW_ONE (1 - 0x1p-24F)

_Static_assert(FR_NEARBY_ROOM <= 1 << SLOT_BITS, "a slot must fit");

FR_SIMD_INLINE void wall_of(const fr_poles *poles, size_t slot, fr_plane *wall)
{
    fr_diagram_wall(poles->diagram, poles->own, &poles->diagram->tree.sites[poles->columns->indices[slot]], wall);
}

/* Finds the pole with the greatest positive score. Positive floats are ordered as their bits are, so a score is
 * compared as an integer whose lowest bits are replaced by the pole's slot. */
typedef struct argmax {
    fr_ints best, slots;
} argmax;

static const argmax ARGMAX_START = {.slots = {0, 1, 2, 3, 4, 5, 6, 7}};

FR_SIMD_INLINE void argmax_add(argmax *greatest, const fr_floats *next)
{
    fr_ints keys = ((fr_ints)*next & -(1 << SLOT_BITS)) | greatest->slots;
    fr_ints_raise(&greatest->best, &keys);
    greatest->slots += FR_FLOAT_LANES;
}

static inline uint32_t argmax_slot(int32_t best)
{
    return (uint32_t)best % (1U << SLOT_BITS);
}

FR_SIMD_INLINE fr_status use_wall(const fr_poles *self, size_t slot, fr_cell *cell)
{
    fr_site_columns *poles = self->columns;
    poles->x[slot] = poles->y[slot] = poles->z[slot] = 0;
    if (&self->diagram->tree.sites[poles->indices[slot]] == self->own)
        return FR_OK;
    fr_plane wall;
    wall_of(self, slot, &wall);
    return fr_cell_cut(cell, &wall);
}

static void clear_spare_poles(fr_site_columns *columns)
{
    for (size_t i = columns->count; i < columns->count + FR_NEARBY_SPARE; i += FR_FLOAT_LANES) {
        fr_floats_at(columns->x, i) = fr_floats_at(columns->y, i) = fr_floats_at(columns->z, i) = (fr_floats){0};
        *(fr_ints *)(columns->indices + i) = (fr_ints){0};
    }
}

FR_SIMD_INLINE fr_status find_inline(const fr_poles *self, fr_cell *cell)
{
    fr_site_columns *poles = self->columns;
    fr_vec3 site = self->own->position;
    float margin = (float)self->margin, lead = (float)(self->own->weight * (1 + 0x1p-20)) - 1;
    for (size_t i = 0, count = poles->count; i < count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(poles->x, i) - (float)site.x, y = fr_floats_at(poles->y, i) - (float)site.y,
                  z = fr_floats_at(poles->z, i) - (float)site.z;
        fr_floats offsets = ((x * x + y * y + z * z) - fr_floats_at(poles->weights, i)) * (1 - 0x1p-19F) + lead -
                            (fr_floats_abs(x) + fr_floats_abs(y) + fr_floats_abs(z)) * margin;
        fr_floats factors = 2 / offsets, shortfalls = offsets - 1;
        fr_floats_at(poles->x, i) = x * factors;
        fr_floats_at(poles->y, i) = y * factors;
        fr_floats_at(poles->z, i) = z * factors;
        for (uint64_t bits = fr_floats_signs(&shortfalls) & fr_first_bits(count - i); bits; bits &= bits - 1)
            FR_TRY(use_wall(self, i + (unsigned)__builtin_ctzll(bits), cell));
    }
    clear_spare_poles(poles);
    return FR_OK;
}

FR_AVX2 static fr_status find_with_avx2(const fr_poles *self, fr_cell *cell)
{
    return find_inline(self, cell);
}

fr_status fr_poles_find(fr_poles *poles, const fr_diagram *diagram, const fr_site *own, fr_site_columns *sites,
                        fr_cell *cell)
{
    fr_vec3 site = own->position;
    double furthest = fr_max(fr_max(fabs(site.x), fabs(site.y)), fabs(site.z)) + FR_GRID_REACH;
    *poles = (fr_poles){diagram, own, sites, 0x1.4p-20 * furthest};
    return fr_cell_uses_avx2(cell) ? find_with_avx2(poles, cell) : find_inline(poles, cell);
}

FR_SIMD_INLINE int32_t greatest_product(const fr_poles *self, fr_vec3 position)
{
    const fr_site_columns *poles = self->columns;
    fr_vec3 place = fr_vec3_sub(position, self->own->position);
    float x = (float)place.x, y = (float)place.y, z = (float)place.z;
    argmax greatest = ARGMAX_START;
    for (size_t i = 0; i < poles->count; i += FR_FLOAT_LANES) {
        fr_floats products =
            fr_floats_at(poles->x, i) * x + fr_floats_at(poles->y, i) * y + fr_floats_at(poles->z, i) * z;
        argmax_add(&greatest, &products);
    }
    return fr_ints_greatest(&greatest.best);
}

/* For a cell with more vertices than a word has bits. */
static fr_status use_every_wall(const fr_poles *self, fr_cell *cell)
{
    const fr_site_columns *poles = self->columns;
    for (size_t i = 0; i < poles->count; i++)
        if (poles->x[i] != 0 || poles->y[i] != 0 || poles->z[i] != 0)
            FR_TRY(use_wall(self, i, cell));
    return FR_OK;
}

/* The pole with the greatest product with a vertex is that of the first wall on the way there, which the finished cell
 * therefore has. This is Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on the poles. */
FR_SIMD_INLINE fr_status choose_inline(const fr_poles *self, fr_cell *cell)
{
    for (uint64_t untried = fr_first_bits(cell->vertices.count); untried;) {
        size_t count = cell->vertices.count;
        if (count > 64)
            return use_every_wall(self, cell);
        int32_t best = greatest_product(self, fr_cell_position(cell, (uint32_t)__builtin_ctzll(untried)));
        if (best < ONE_AS_BITS) {
            untried &= untried - 1;
            continue;
        }
        FR_TRY(use_wall(self, argmax_slot(best), cell));
        untried = (untried | cell->replaced | ~fr_first_bits(count)) & fr_first_bits(cell->vertices.count);
    }
    return FR_OK;
}

FR_AVX2 static fr_status choose_with_avx2(const fr_poles *self, fr_cell *cell)
{
    return choose_inline(self, cell);
}

fr_status fr_poles_cut(const fr_poles *poles, fr_cell *cell)
{
    return fr_cell_uses_avx2(cell) ? choose_with_avx2(poles, cell) : choose_inline(poles, cell);
}

/* Gift wrapping (Chand and Kapur, 1970) on the poles: from each vertex an edge is followed to the first wall that it
 * meets. Floats choose each wall, and then prove that the vertex is strictly inside all other walls. Vertices so
 * proven, with all their edges closed, are the whole cell. */

#define MOST_POLES 128
#define MOST 64 /* Vertices, and planes. */
#define BOX_PLANES 6
#define NO_PLANE UINT8_MAX

/* A place as seen from the site, and two headings from there. Each is z, x and y. */
typedef struct outlook {
    fr_four_floats offset, headings[2];
} outlook;

/* Sets of vertices have a bit for each. A vertex has its edge 0 between its second and third plane, and its edge 1
 * between its third and first. Its other edge is the one it was reached by. The counts are kept apart from this, since
 * a store to one of its bytes might change them. */
typedef struct wrap_tables {
    _Alignas(32) float nearnesses[MOST][MOST_POLES]; /* Of each wall, from each vertex. */
    outlook outlooks[MOST];                          /* From each vertex, along its edges. */
    uint64_t on_plane[MOST];                         /* The vertices on each plane. */
    uint64_t third_on[MOST];                         /* Those of them whose third plane it is. */
    double sizes[MOST];                              /* Of each plane's normal. */
    uint8_t plane_of[MOST_POLES];                    /* By slot. */
} wrap_tables;

/* What the places so far were found to be. A place on the grid touches its own walls, so one sum tells that none of
 * them touches another. Summing the lanes for each place would make a cell a tenth slower. */
typedef struct proof {
    fr_ints inside;   /* Falls by 1 for each wall that a place is strictly inside. */
    fr_ints off_grid; /* As doubles, it has a sign if a vertex is. */
    size_t due;       /* The walls that are not the places' own. */
    bool is_lost;     /* Whether a heading met no wall. */
} proof;

typedef struct wrapper {
    fr_poles poles;
    fr_cell *cell;
    fr_plane *planes;
    fr_cell_vertex *vertices;
    wrap_tables *tables;
    size_t pole_count; /* With the box's. */
    size_t vertex_count, plane_count;
    uint64_t open[2]; /* The vertices whose edge 0, and whose edge 1, has no far end yet. */
    proof proof;
} wrapper;

/* Finds how near a place is to each wall. It lies on `own_count` of them. */
FR_SIMD_INLINE void look_around(wrapper *self, const fr_four_floats *offset, size_t own_count, float *nearnesses)
{
    const fr_site_columns *poles = self->poles.columns;
    const float *given = (const float *)offset, at[3] = {given[0], given[1], given[2]};
    size_t i = 0;
    do {
        fr_floats x = fr_floats_at(poles->x, i), y = fr_floats_at(poles->y, i), z = fr_floats_at(poles->z, i);
        fr_floats excesses = (x * at[1] - BELOW_ONE) + (y * at[2] + z * at[0]);
        /* Zero is not inside: its inverse could lead to a NaN, whose sign depends on the processor. It is never -0. */
        fr_ints inside = (fr_ints)excesses >> 31;
        fr_floats_at(nearnesses, i) = (fr_floats)((fr_ints)(-1 / excesses) & inside);
        self->proof.inside += inside;
    } while ((i += FR_FLOAT_LANES) < self->pole_count);
    self->proof.due += i - own_count;
}

FR_SIMD_INLINE bool holds(const proof *self)
{
    fr_doubles signs = (fr_doubles)self->off_grid;
    return !self->is_lost && !fr_doubles_signs(&signs) && (size_t)-fr_ints_sum(&self->inside) == self->due;
}

/* The score and slot of the first wall on a heading from that place. */
FR_SIMD_INLINE int32_t follow(const wrapper *self, const fr_four_floats *heading, const float *nearnesses)
{
    const fr_site_columns *poles = self->poles.columns;
    const float *along = (const float *)heading;
    fr_ints slots = ARGMAX_START.slots, best = {0};
    size_t i = 0;
    do {
        fr_floats speeds = fr_floats_at(poles->x, i) * along[1] + fr_floats_at(poles->y, i) * along[2] +
                           fr_floats_at(poles->z, i) * along[0];
        fr_ints keys = ((fr_ints)(speeds * fr_floats_at(nearnesses, i)) & -MOST_POLES) | slots;
        fr_ints_raise(&best, &keys);
        slots += FR_FLOAT_LANES;
    } while ((i += FR_FLOAT_LANES) < self->pole_count);
    return fr_ints_greatest(&best);
}

/* The cell's plane for the pole with the greatest score. It is written as a new one in any case, which spares a branch.
 */
FR_SIMD_INLINE size_t plane_of(wrapper *self, int32_t greatest)
{
    wrap_tables *tables = self->tables;
    size_t slot = (uint32_t)greatest % MOST_POLES, next = self->plane_count, known = tables->plane_of[slot];
    size_t plane = known < next ? known : next;
    wall_of(&self->poles, slot, &self->planes[next]);
    tables->sizes[next] = fr_vec3_sum_of_sizes(self->planes[next].normal);
    tables->on_plane[next] = tables->third_on[next] = 0;
    self->plane_count += next < known;
    tables->plane_of[slot] = (uint8_t)plane;
    self->proof.is_lost |= greatest < MOST_POLES;
    return plane;
}

FR_SIMD_INLINE size_t nearest_wall(wrapper *self)
{
    const fr_site_columns *poles = self->poles.columns;
    argmax greatest = ARGMAX_START;
    for (size_t i = 0; i < self->pole_count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(poles->x, i), y = fr_floats_at(poles->y, i), z = fr_floats_at(poles->z, i),
                  squares = x * x + y * y + z * z;
        argmax_add(&greatest, &squares);
    }
    return plane_of(self, fr_ints_greatest(&greatest.best));
}

/* Cramer's rule, in the order z, x, y. False unless the planes meet. */
FR_SIMD_INLINE bool locate(wrapper *self, size_t vertex, size_t first, size_t second, size_t third)
{
    fr_cell *cell = self->cell;
    const fr_plane *walls = self->planes;
    const double *sizes = self->tables->sizes;
    outlook *view = &self->tables->outlooks[vertex];
    fr_doubles a = *(const fr_doubles *)&walls[first], b = *(const fr_doubles *)&walls[second],
               c = *(const fr_doubles *)&walls[third];
    fr_doubles ab = a * fr_doubles_rotate(b) - fr_doubles_rotate(a) * b,
               cb = c * fr_doubles_rotate(b) - fr_doubles_rotate(c) * b,
               ac = a * fr_doubles_rotate(c) - fr_doubles_rotate(a) * c;
    fr_doubles divisor = ab * fr_doubles_rotate_back(c);
    fr_doubles_add_up(&divisor);
    view->headings[0] = __builtin_convertvector(cb, fr_four_floats);
    view->headings[1] = __builtin_convertvector(ac, fr_four_floats);
    fr_doubles place = (ab * walls[third].offset - cb * walls[first].offset - ac * walls[second].offset) / divisor;
    if (divisor[0] * FR_CELL_WORST_CONDITION <= sizes[first] * sizes[second] * sizes[third]) {
        if (!fr_cell_locate_exactly(cell, (uint32_t)vertex))
            return false;
        place = (fr_doubles){cell->z[vertex], cell->x[vertex], cell->y[vertex], 0};
    }
    cell->z[vertex] = place[0];
    cell->x[vertex] = place[1];
    cell->y[vertex] = place[2];
    /* The poles' margin holds only on the grid. */
    fr_doubles spare = FR_GRID_REACH + 1 - fr_doubles_abs(place), site = *(const fr_doubles *)self->poles.own;
    view->offset = __builtin_convertvector(place - fr_doubles_rotate_back(site), fr_four_floats);
    self->proof.off_grid |= (fr_ints)spare;
    return true;
}

/* A new edge that has a vertex at its other end closes that one's edge. Otherwise it is open. */
FR_SIMD_INLINE bool add_vertex(wrapper *self, size_t first, size_t second, size_t third)
{
    size_t vertex = self->vertex_count++;
    uint32_t *planes = self->vertices[vertex].planes;
    planes[0] = (uint32_t)first;
    planes[1] = (uint32_t)second;
    planes[2] = (uint32_t)third;
    uint64_t *on = self->tables->on_plane, own = (uint64_t)1 << vertex,
             ends[2] = {on[second] & on[third], on[third] & on[first]};
    /* The edge has the other number at a far end with the same third plane. */
    uint64_t swapped = (ends[0] ^ ends[1]) & self->tables->third_on[third];
    self->open[0] ^= ends[0] ^ swapped ^ (uint64_t)!ends[0] << vertex;
    self->open[1] ^= ends[1] ^ swapped ^ (uint64_t)!ends[1] << vertex;
    on[first] |= own;
    on[second] |= own;
    on[third] |= own;
    self->tables->third_on[third] |= own;
    return locate(self, vertex, first, second, third);
}

static inline fr_vec3 move_to_plane(fr_vec3 place, fr_vec3 direction, const fr_plane *plane)
{
    return fr_vec3_step(place, direction,
                        (plane->offset - fr_vec3_dot(plane->normal, place)) / fr_vec3_dot(plane->normal, direction));
}

FR_SIMD_INLINE void look_both_ways(wrapper *self, fr_vec3 place, size_t own_count, fr_vec3 direction, int32_t ends[2])
{
    fr_vec3 offset = fr_vec3_sub(place, self->poles.own->position);
    fr_four_floats heading = {(float)direction.z, (float)direction.x, (float)direction.y};
    fr_four_floats back = -heading, at = {(float)offset.z, (float)offset.x, (float)offset.y};
    look_around(self, &at, own_count, self->tables->nearnesses[0]);
    ends[0] = follow(self, &heading, self->tables->nearnesses[0]);
    ends[1] = follow(self, &back, self->tables->nearnesses[0]);
}

/* Goes from the site to a face, across that to an edge, and along that to both its ends. */
FR_SIMD_INLINE bool add_first_edge(wrapper *self)
{
    const fr_plane *planes = self->planes;
    int32_t ends[2];
    size_t a = nearest_wall(self);
    fr_vec3 place = move_to_plane(self->poles.own->position, planes[a].normal, &planes[a]);
    fr_vec3 across = fr_vec3_cross(planes[a].normal, fr_vec3_make(0.5772, -0.3141, 0.7071));
    look_both_ways(self, place, 1, across, ends);
    size_t b = plane_of(self, ends[0]);
    fr_vec3 along = fr_vec3_cross(planes[a].normal, planes[b].normal);
    if (fr_vec3_dot(planes[b].normal, across) <= 0)
        return false;
    look_both_ways(self, move_to_plane(place, across, &planes[b]), 2, along, ends);
    return holds(&self->proof) && add_vertex(self, a, b, plane_of(self, ends[0])) &&
           add_vertex(self, b, a, plane_of(self, ends[1]));
}

/* Each turn adds one vertex, and looks around an earlier one while the search for its wall is still under way. The
 * proof is checked by each turn that only looks, as the last one does, and by a few others, to give up early. */
FR_SIMD_INLINE bool add_all_vertices(wrapper *self)
{
    wrap_tables *tables = self->tables;
    size_t seen = 0;
    for (uint64_t open; (open = self->open[0] | self->open[1]) || seen < self->vertex_count;) {
        size_t known = self->vertex_count, from = open ? (unsigned)__builtin_ctzll(open) : MOST;
        uint64_t own = open & -open;
        size_t edge = !(self->open[0] & own);
        bool can_follow = from < seen;
        int32_t end = can_follow ? follow(self, &tables->outlooks[from].headings[edge], tables->nearnesses[from]) : 0;
        if (seen + can_follow < known) {
            look_around(self, &tables->outlooks[seen].offset, 3, tables->nearnesses[seen]);
            if ((!can_follow || seen % 4 == 3) && !holds(&self->proof))
                return false;
            seen++;
        }
        if (can_follow) {
            const uint32_t *planes = self->vertices[from].planes;
            self->open[1] ^= own & ~self->open[0]; /* Closes the edge that was followed. */
            self->open[0] &= ~own;
            if (known == MOST || self->plane_count == MOST ||
                !add_vertex(self, planes[2 - 2 * edge], planes[1 + edge], plane_of(self, end)))
                return false;
        }
    }
    return true;
}

FR_SIMD_INLINE bool wrap_inline(wrapper self)
{
    if (!add_first_edge(&self) || !add_all_vertices(&self))
        return false;
    const uint64_t *on = self.tables->on_plane;
    for (size_t v = 0; v < self.vertex_count; v++) {
        fr_cell_vertex *vertex = &self.vertices[v];
        uint64_t own = (uint64_t)1 << v, ons[3] = {on[vertex->planes[0]], on[vertex->planes[1]], on[vertex->planes[2]]};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            vertex->links[k] = (uint32_t)__builtin_ctzll((ons[k] & ons[(k + 1) % 3]) ^ own);
    }
    self.cell->planes.count = self.plane_count;
    fr_cell_set_count(self.cell, self.vertex_count);
    return true;
}

FR_AVX2 static bool wrap_with_avx2(const wrapper *self)
{
    return wrap_inline(*self);
}

/* Puts the poles of the box's planes after the others. False if the site is not well inside. */
static bool add_box(const wrapper *self)
{
    fr_site_columns *poles = self->poles.columns;
    fr_vec3 site = self->poles.own->position;
    bool is_inside = true;
#pragma GCC unroll 6
    for (size_t face = 0, slot = poles->count; face < BOX_PLANES; face++, slot++) {
        const fr_plane *plane = &self->cell->planes.items[face];
        float room = (float)(plane->offset - fr_vec3_dot(plane->normal, site) - self->poles.margin);
        is_inside &= room >= 1;
        float factor = room >= 1 ? 1 / room : 0;
        poles->x[slot] = (float)plane->normal.x * factor;
        poles->y[slot] = (float)plane->normal.y * factor;
        poles->z[slot] = (float)plane->normal.z * factor;
        self->tables->plane_of[slot] = (uint8_t)face;
        self->tables->sizes[face] = 1;
        self->tables->on_plane[face] = self->tables->third_on[face] = 0;
    }
    return is_inside;
}

fr_status fr_wrap_cell(const fr_poles *poles, fr_cell *cell, bool *done)
{
    fr_site_columns *columns = poles->columns;
    *done = false;
    if (columns->count + BOX_PLANES > MOST_POLES || cell->planes.count != BOX_PLANES || cell->vertices.count == 0)
        return FR_OK;
    FR_TRY(fr_cell_reserve(cell, MOST, MOST));
    wrap_tables tables; /* The rest is written before it is read. */
    memset(tables.plane_of, NO_PLANE, sizeof tables.plane_of);
    wrapper self = {.poles = *poles,
                    .cell = cell,
                    .planes = cell->planes.items,
                    .vertices = cell->vertices.items,
                    .tables = &tables,
                    .pole_count = columns->count + BOX_PLANES,
                    .plane_count = BOX_PLANES};
    *done = add_box(&self) && (fr_cell_uses_avx2(cell) ? wrap_with_avx2(&self) : wrap_inline(self));
    if (*done)
        return FR_OK;
    clear_spare_poles(columns);
    fr_bounds box = fr_cell_first_box(cell);
    return fr_cell_reset(cell, &box);
}
