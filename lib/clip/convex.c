/* Makes a fragment straight from a cell, where that is all solid but for what its sections take off.
 *
 * Points and fans are those that the draft would arrive at, so a neighbour fits whichever way it is made. The sizes of
 * faces cannot be predicted, so the loops run over all points or all faces, and seldom around one face. */
#include "clip/section.h"

#include <string.h>

#include "clip/cap.h"
#include "clip/piece.h"
#include "clip/place.h"

#define MOST_POINTS 128
#define MOST_WALLS 124
#define MOST_FACES (MOST_WALLS + FR_MOST_SECTIONS)
#define FAN_STEP 6 /* Triangles that are written at once. */

_Static_assert(sizeof(fr_line) == sizeof(fr_doubles), "a line is written as one vector");

/* Where a section crosses an edge of the cell. Crossings are the first points, and each has the row of its number. */
typedef struct crossing {
    uint8_t vertex, link; /* The end that is taken off, and its link along the edge. */
    uint8_t walls[2];     /* In the order that they have there. */
} crossing;

/* Faces are numbered as the cell's planes, or as its outline's faces if it is tied. The sections follow. */
typedef struct maker {
    const fr_snapped *snapped;
    const fr_outline *outline;
    const fr_sections *sections;
    fr_fragment *fragment;
    uint32_t wall_count, point_count;

    fr_point points[MOST_POINTS + 1];
    fr_mass_point places[MOST_POINTS];
    int64_t ranks[MOST_POINTS];                    /* 256 × fr_fan_height + the point's number. */
    uint8_t point_at[FR_MOST_SECTION_VERTICES][4]; /* The first point that is met on each link toward a vertex. */

    uint32_t first_crossing[FR_MOST_SECTIONS + 1];
    crossing crossings[3 * FR_MOST_SECTION_VERTICES + 1];
    double weights[MOST_POINTS][3];

    uint32_t sizes[MOST_FACES];
    int64_t lowest[MOST_FACES];            /* Of the ranks. */
    uint8_t next[MOST_FACES][MOST_POINTS]; /* Around a face, counter-clockwise. */
    fr_corners triangles[2 * MOST_POINTS + FAN_STEP];
} maker;

FR_SIMD_INLINE void list_crossings(maker *self)
{
    const fr_cell_vertex *vertices = self->outline->cell->vertices.items;
    uint32_t count = self->first_crossing[0] = 0;
    for (uint32_t s = 0; s < self->sections->count; s++) {
        for (uint64_t taken = self->sections->items[s].taken, bits = taken; bits; bits &= bits - 1) {
            uint8_t v = (uint8_t)__builtin_ctzll(bits);
            fr_cell_vertex own = vertices[v];
#pragma GCC unroll 3
            for (uint8_t k = 0; k < 3; k++) {
                self->crossings[count] = (crossing){v, k, {(uint8_t)own.planes[k], (uint8_t)own.planes[(k + 1) % 3]}};
                self->point_at[v][k] = (uint8_t)count;
                count += ~taken >> own.links[k] & 1;
            }
        }
        self->first_crossing[s + 1] = count;
    }
    self->point_count = count;
}

FR_SIMD_INLINE void put_point(maker *self, uint32_t point, const fr_doubles *steps)
{
    fr_four_ints whole;
    fr_nearest_points(steps, &whole);
    *(fr_four_ints *)&self->points[point] = whole;
    fr_doubles_at(self->places[point].at, 0) = __builtin_convertvector(whole, fr_doubles);
    self->ranks[point] = 256 * fr_fan_height(self->points[point]) + point;
}

/* Finds the crossings of a section, and joins each to the next: on the section, and backward on the wall between. */
FR_SIMD_INLINE void place_crossings(maker *self, uint32_t index)
{
    const fr_section *section = &self->sections->items[index];
    const fr_plane *planes = self->outline->cell->planes.items;
    uint32_t first = self->first_crossing[index], end = self->first_crossing[index + 1];
    uint8_t crossing_on[MOST_WALLS], *around = self->next[self->wall_count + index];
    fr_line lines[MOST_POINTS];
    const fr_vec3 *at = section->corners;
    fr_doubles x = {at[0].x, at[1].x, at[2].x}, y = {at[0].y, at[1].y, at[2].y}, z = {at[0].z, at[1].z, at[2].z};
    for (uint32_t c = first; c < end; c++) {
        const fr_plane *wall = &planes[self->crossings[c].walls[0]];
        *(fr_doubles *)&lines[c] = x * wall->normal.x + y * wall->normal.y + z * wall->normal.z - wall->offset;
        crossing_on[self->crossings[c].walls[0]] = (uint8_t)c;
    }
    for (uint32_t c = first; c < end; c++) {
        uint8_t wall = self->crossings[c].walls[1], after = around[c] = crossing_on[wall];
        self->next[wall][after] = (uint8_t)c;
        fr_lines_meet(&lines[c], &lines[after], self->weights[c]);
    }
    fr_point corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = self->snapped->places[section->triangle->points[k]];
    for (uint32_t c = first; c < end; c++) {
        fr_weights_normalise(self->weights[c], self->weights[c]);
        fr_doubles steps = {0};
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            steps += (fr_doubles){corners[k].at[0], corners[k].at[1], corners[k].at[2]} * self->weights[c][k];
        put_point(self, c, &steps);
    }
}

FR_SIMD_INLINE void place_vertices(maker *self, uint64_t kept)
{
    const fr_cell *cell = self->outline->cell;
    const fr_vec3 *rows = self->snapped->grid->back.rows;
    fr_doubles x = {rows[0].x, rows[1].x, rows[2].x}, y = {rows[0].y, rows[1].y, rows[2].y},
               z = {rows[0].z, rows[1].z, rows[2].z};
    uint32_t point = self->point_count;
    for (; kept; kept &= kept - 1, point++) {
        unsigned v = (unsigned)__builtin_ctzll(kept);
        fr_doubles steps = x * cell->x[v] + y * cell->y[v] + z * cell->z[v];
        put_point(self, point, &steps);
        memset(self->point_at[v], (int)point, sizeof *self->point_at);
    }
    self->point_count = point;
}

/* Whether two points have one height, as they have if they round to one place. */
FR_SIMD_INLINE bool has_welds(const maker *self)
{
    uint8_t seen[4096]; /* A point for each height's hash. Only slots that were written are read. */
    uint16_t slots[MOST_POINTS];
    for (uint32_t p = 0; p < self->point_count; p++)
        seen[slots[p] = (uint16_t)fr_hash_slot((uint64_t)(self->ranks[p] >> 8), 12)] = (uint8_t)p;
    for (uint32_t p = 0; p < self->point_count; p++)
        for (uint32_t other = seen[slots[p]]; other > p; other--)
            if (self->ranks[other] >> 8 == self->ranks[p] >> 8)
                return true;
    return false;
}

FR_SIMD_INLINE void add_to_face(maker *self, size_t face, int64_t rank)
{
    self->sizes[face]++;
    self->lowest[face] = rank < self->lowest[face] ? rank : self->lowest[face];
}

/* A link toward a vertex that is taken off is put right by join_crossings. */
FR_SIMD_INLINE void join_vertices(maker *self, uint64_t kept)
{
    const fr_cell_vertex *vertices = self->outline->cell->vertices.items;
    for (; kept; kept &= kept - 1) {
        unsigned v = (unsigned)__builtin_ctzll(kept), point = self->point_at[v][0];
        fr_cell_vertex own = vertices[v];
        int64_t rank = self->ranks[point];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            self->next[own.planes[(k + 1) % 3]][point] = self->point_at[own.links[k]][0];
            add_to_face(self, own.planes[k], rank);
        }
    }
}

static void join_tied_corners(maker *self)
{
    const fr_outline_edge *edges = self->outline->edges.items;
    for (size_t e = 0; e < self->outline->edges.count; e++) {
        uint8_t point = self->point_at[edges[e].corner][0];
        self->next[edges[e].face][point] = self->point_at[edges[edges[e].next].corner][0];
        add_to_face(self, edges[e].face, self->ranks[point]);
    }
}

/* Joins each crossing of a section to what is next along its edge. False if another section reaches as far. */
FR_SIMD_INLINE bool join_crossings(maker *self, uint32_t index)
{
    const fr_cell_vertex *vertices = self->outline->cell->vertices.items;
    const fr_section *sections = self->sections->items;
    double heights[FR_MOST_SECTIONS][3];
    for (uint32_t s = 0; s < self->sections->count; s++)
        for (int k = 0; k < 3; k++)
            heights[s][k] = fr_section_height(&sections[s], sections[index].corners[k]);
    bool crosses = false;
    for (uint32_t c = self->first_crossing[index]; c < self->first_crossing[index + 1]; c++) {
        crossing own = self->crossings[c];
        uint32_t far = vertices[own.vertex].links[own.link];
        const uint32_t *links = vertices[far].links;
        uint8_t point = self->point_at[far][(links[1] == own.vertex) + 2 * (links[2] == own.vertex)];
        self->next[own.walls[1]][c] = point;
        self->next[own.walls[0]][point] = (uint8_t)c;
        add_to_face(self, own.walls[0], self->ranks[c]);
        add_to_face(self, own.walls[1], self->ranks[c]);
        add_to_face(self, self->wall_count + index, self->ranks[c]);
        const double *weights = self->weights[c];
        for (uint32_t s = 0; s < index; s++)
            crosses |= (sections[s].taken >> far & 1) &
                       (heights[s][0] * weights[0] + heights[s][1] * weights[1] + heights[s][2] * weights[2] >=
                        -sections[s].margin);
    }
    return !crosses;
}

/* False if the draft is needed. */
FR_SIMD_INLINE bool find_faces(maker *self)
{
    const fr_cell *cell = self->outline->cell;
    uint64_t kept = fr_first_bits(cell->vertices.count) & ~self->sections->taken;
    for (uint32_t v = 0; cell->tied && v < cell->vertices.count; v++)
        kept ^= (uint64_t)(self->outline->corner_of_vertex.items[v] != v) << v;
    list_crossings(self);
    if (self->point_count + (uint32_t)__builtin_popcountll(kept) > MOST_POINTS)
        return false;
    for (uint32_t s = 0; s < self->sections->count; s++)
        place_crossings(self, s);
    place_vertices(self, kept);
    for (uint32_t f = 0; f < self->wall_count + self->sections->count; f += FR_FLOAT_LANES) {
#pragma GCC unroll 8
        for (uint32_t i = 0; i < FR_FLOAT_LANES; i++) {
            self->sizes[f + i] = 0;
            self->lowest[f + i] = INT64_MAX;
        }
    }
    if (cell->tied)
        join_tied_corners(self);
    else
        join_vertices(self, kept);
    for (uint32_t s = 0; s < self->sections->count; s++)
        if (!join_crossings(self, s))
            return false;
    return !has_welds(self);
}

/* Adds the triangles of a face at `first`, and returns where they end. It writes on beyond that. */
FR_SIMD_INLINE uint32_t add_fan(maker *self, uint32_t face, uint32_t first)
{
    const uint8_t *next = self->next[face];
    uint32_t apex = (uint8_t)self->lowest[face], point = next[apex], end = first + self->sizes[face] - 2;
    fr_corners *out = self->triangles + first;
    do {
#pragma GCC unroll 6
        for (int i = 0; i < FAN_STEP; i++) {
            out->at[0] = apex;
            out->at[1] = point;
            out++->at[2] = point = next[point];
        }
    } while (out < self->triangles + end);
    return end;
}

/* Adds the sections' triangles, by rising material. */
FR_SIMD_INLINE void add_shaded_faces(maker *self, fr_face *faces)
{
    const fr_section *sections = self->sections->items;
    fr_fragment *fragment = self->fragment;
    uint32_t order[FR_MOST_SECTIONS] = {0};
    for (uint32_t s = 0; s < self->sections->count; s++) {
        uint32_t slot = s;
        for (; slot > 0 && sections[order[slot - 1]].triangle->material > sections[s].triangle->material; slot--)
            order[slot] = order[slot - 1];
        order[slot] = s;
    }
    for (uint32_t i = 0; i < self->sections->count; i++) {
        uint32_t material = sections[order[i]].triangle->material, first = fragment->triangle_count;
        if (i == 0 || faces[fragment->face_count - 1].material != material)
            faces[fragment->face_count++] = (fr_face){.first = first, .material = material, .neighbour = FR_NONE};
        fragment->triangle_count = add_fan(self, self->wall_count + order[i], first);
        faces[fragment->face_count - 1].count += fragment->triangle_count - first;
    }
    fragment->shaded_triangle_count = fragment->triangle_count;
}

FR_SIMD_INLINE void add_cuts(maker *self, fr_face *faces)
{
    const fr_outline *outline = self->outline;
    uint8_t walls[MOST_FACES];
    uint32_t count = 0, first = self->fragment->triangle_count;
    for (uint32_t f = 0; f < self->wall_count; f++) {
        walls[count] = (uint8_t)f;
        count += self->sizes[f] != 0;
    }
    faces += self->fragment->face_count;
    fr_grid grid = *self->snapped->grid;
    for (uint32_t i = 0; i < count; i++)
        fr_cut_face_begin(&faces[i], &grid,
                          outline->cell->tied ? &outline->faces.items[walls[i]].plane
                                              : &outline->cell->planes.items[walls[i]]);
    for (uint32_t i = 0; i < count; i++) {
        faces[i].first = first;
        faces[i].count = self->sizes[walls[i]] - 2;
        first = add_fan(self, walls[i], first);
    }
    self->fragment->face_count += count;
    self->fragment->triangle_count = first;
}

/* False if the fragment is dust. */
FR_SIMD_INLINE bool weigh(const maker *self, fr_assembler *assembler)
{
    fr_fragment *fragment = self->fragment;
    fr_mass mass = {.origin = self->places[0]};
    fr_mass_add(&mass, self->places, self->triangles, sizeof *self->triangles, fragment->triangle_count);
    double volume = fr_mass_volume(&mass), area = fr_mass_area(&mass), step = assembler->solid->lattice.step;
    if (volume <= assembler->dust * area)
        return false;
    assembler->found.area += area;
    fragment->volume = volume * step * step * step;
    fr_vec3 moment = fr_mass_moment(&mass);
    for (int k = 0; k < 3; k++)
        fragment->pivot.at[k] = (int32_t)fr_round(moment.at[k] / volume);
    return true;
}

static fr_status add_rows(const maker *self, fr_arena *arena)
{
    const fr_solid *solid = self->snapped->solid;
    const fr_layout *layout = &solid->model->layout;
    fr_fragment *fragment = self->fragment;
    fragment->row_count = self->first_crossing[self->sections->count];
    fragment->rows = fr_arena_copy(arena, self->triangles, fragment->shaded_triangle_count, sizeof *fragment->rows);
    fragment->attributes = fr_arena_array(arena, fragment->row_count, layout->stride * sizeof(float));
    if (!fragment->rows || !fragment->attributes)
        return FR_ERR_MEMORY;
    for (uint32_t s = 0; s < self->sections->count; s++) {
        const float *sources[3];
        for (int k = 0; k < 3; k++)
            sources[k] = solid->attributes.items + (size_t)self->sections->items[s].triangle->rows[k] * layout->stride;
        for (size_t c = self->first_crossing[s]; c < self->first_crossing[s + 1]; c++)
            fr_layout_blend(layout, sources, self->weights[c], fragment->attributes + c * layout->stride);
    }
    return FR_OK;
}

FR_SIMD_INLINE fr_status make_inline(maker *self, fr_assembler *assembler, fr_arena *arena)
{
    fr_fragment *fragment = self->fragment;
    fr_face faces[MOST_FACES];
    if (!find_faces(self))
        return FR_OK;
    add_shaded_faces(self, faces);
    add_cuts(self, faces);
    if (!weigh(self, assembler)) {
        fragment->triangle_count = 0;
        return FR_OK;
    }
    fragment->point_count = self->point_count;
    fragment->points = fr_arena_copy(arena, self->points, self->point_count, sizeof *fragment->points);
    fragment->triangles = fr_arena_copy(arena, self->triangles, fragment->triangle_count, sizeof *fragment->triangles);
    fragment->faces = fr_arena_copy(arena, faces, fragment->face_count, sizeof *faces);
    if (!fragment->points || !fragment->triangles || !fragment->faces)
        return FR_ERR_MEMORY;
    return self->sections->count ? add_rows(self, arena) : FR_OK;
}

FR_AVX2 static fr_status make_with_avx2(maker *self, fr_assembler *assembler, fr_arena *arena)
{
    return make_inline(self, assembler, arena);
}

fr_status fr_convex_make(fr_assembler *assembler, const fr_snapped *snapped, fr_outline *outline,
                         const fr_sections *sections, fr_arena *arena, fr_fragment *fragment)
{
    const fr_cell *cell = outline->cell;
    *fragment = (fr_fragment){0};
    if (cell->tied)
        FR_TRY(fr_outline_list(outline));
    size_t wall_count = cell->tied ? outline->faces.count : cell->planes.count;
    if (cell->vertices.count > FR_MOST_SECTION_VERTICES || wall_count > MOST_WALLS)
        return FR_OK;
    maker self; /* Its long arrays are written before they are read. */
    self.snapped = snapped;
    self.outline = outline;
    self.sections = sections;
    self.fragment = fragment;
    self.wall_count = (uint32_t)wall_count;
    return fr_cell_uses_avx2(cell) ? make_with_avx2(&self, assembler, arena) : make_inline(&self, assembler, arena);
}
