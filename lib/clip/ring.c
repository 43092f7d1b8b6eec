/* Each cut of a triangle waits long for the one before, so the triangles take turns, in loops without branches. */
#include "clip/ring.h"

#include "mesh/packet.h"

/* More than floats can err in the determinant of three lines whose heights have sizes that add up to 1. */
#define DOUBT 0x1p-20F

_Static_assert(sizeof(fr_line) == sizeof(fr_doubles), "a line is written as one vector");

/* The scaled heights of a ring's lines at each corner, laid out as the lines are. */
typedef struct float_ring {
    float heights[3][2 * FR_RING_MOST];
} float_ring;

/* A triangle that is to be cut. */
typedef struct waiting {
    uint32_t index;
    uint32_t faces; /* That are left. */
} waiting;

/* One face's cut of one triangle. */
typedef struct cut {
    fr_four_floats heights;
    uint32_t is_clear;        /* Of the face's band. */
    uint32_t inside, outside; /* A bit for each vertex, which is at the start of that line. */
} cut;

typedef struct clipper {
    fr_doubles axes[FR_RINGS_AT_ONCE][3]; /* Each lane is a corner. */
    float_ring rough[FR_RINGS_AT_ONCE];
    cut cuts[FR_RINGS_AT_ONCE];
    fr_rings *rings;
    const fr_outline_face *all_faces;
    const uint32_t *faces;
    const double *bands;
    uint32_t line_count;
} clipper;

/* Adds the line of each triangle's next face, and returns the first of them. */
FR_SIMD_INLINE uint32_t add_lines(clipper *self, const waiting *list, size_t count)
{
    uint32_t first = self->line_count;
    fr_line *lines = self->rings->lines + first;
    const fr_outline_face *all_faces = self->all_faces;
    const uint32_t *faces = self->faces;
    for (size_t i = 0; i < count; i++) {
        uint32_t face = faces[__builtin_ctz(list[i].faces)];
        const fr_plane *plane = &all_faces[face].plane;
        const fr_doubles *axes = self->axes[list[i].index];
        fr_doubles exact =
            (axes[0] * plane->normal.x + axes[1] * plane->normal.y) + (axes[2] * plane->normal.z - plane->offset);
        *(fr_doubles *)&lines[i] = exact;
        lines[i].face = face;
        self->cuts[i].heights = __builtin_convertvector(exact, fr_four_floats);
    }
    self->line_count += (uint32_t)count;
    return first;
}

FR_SIMD_INLINE fr_four_floats sizes_of(fr_four_floats heights)
{
    return (fr_four_floats)((fr_four_ints)heights & (fr_four_ints){INT32_MAX, INT32_MAX, INT32_MAX});
}

/* In each lane. */
FR_SIMD_INLINE fr_four_floats sum_of(fr_four_floats sizes)
{
    sizes += __builtin_shufflevector(sizes, sizes, 1, 0, 3, 2);
    return sizes + __builtin_shufflevector(sizes, sizes, 2, 3, 0, 1);
}

/* Whether a triangle with this sum of its heights' sizes is plainly not coplanar with a line's face. */
FR_SIMD_INLINE uint32_t leaves_band(const clipper *self, uint32_t line, float sum)
{
    return sum > 4 * self->bands[self->rings->lines[line].face];
}

/* The usual piece of a dense mesh. */
FR_SIMD_INLINE void cut_once(clipper *self, const waiting *list, size_t count)
{
    /* By the corners that stay. The face's line is 3. */
    static const fr_ints ways[8] = {{0},
                                    {3, 1, 2, 3, 1, 2},
                                    {3, 2, 0, 3, 2, 0},
                                    {3, 1, 2, 0, 3, 1, 2, 0},
                                    {3, 0, 1, 3, 0, 1},
                                    {3, 0, 1, 2, 3, 0, 1, 2},
                                    {3, 2, 0, 1, 3, 2, 0, 1}};
    uint32_t first = add_lines(self, list, count);
    for (uint32_t i = 0; i < count; i++) {
        fr_ring *ring = &self->rings->items[list[i].index];
        fr_four_floats sizes = sizes_of(self->cuts[i].heights);
        uint32_t way = fr_four_signs((fr_four_ints)self->cuts[i].heights) & 7, size = 3 + ((way & (way - 1)) != 0);
        uint32_t is_known = (way - 1 < 6) & (fr_four_signs((fr_four_ints)sizes - 1) == 8) &
                            leaves_band(self, first + i, sum_of(sizes)[0]);
        *(fr_ints *)ring->lines = ways[way];
        *(fr_ints *)(ring->lines + FR_RING_MOST) = (fr_ints){0};
        ring->lines[0] = ring->lines[size] = first + i;
        ring->count = size | (is_known - 1);
    }
}

FR_SIMD_INLINE void find_sides(const float_ring *ring, uint32_t size, cut *own)
{
    const float *heights = (const float *)&own->heights;
    fr_floats a = fr_floats_at(ring->heights[0], 0), last_a = fr_floats_at(ring->heights[0], size - 1),
              b = fr_floats_at(ring->heights[1], 0), last_b = fr_floats_at(ring->heights[1], size - 1),
              c = fr_floats_at(ring->heights[2], 0), last_c = fr_floats_at(ring->heights[2], size - 1);
    fr_floats sides = (last_b * c - last_c * b) * heights[0] + (last_c * a - last_a * c) * heights[1] +
                      (last_a * b - last_b * a) * heights[2];
    fr_floats inside = sides + DOUBT, outside = DOUBT - sides;
    own->inside = (uint32_t)fr_floats_signs(&inside) & ((1U << size) - 1);
    own->outside = (uint32_t)fr_floats_signs(&outside) & ((1U << size) - 1);
}

/* Makes a ring `size` long from `start` on. If `is_cut`, its first word is replaced. */
FR_SIMD_INLINE void turn(void *to, const void *from, uint32_t start, uint32_t size, const void *first, uint32_t is_cut)
{
    uint32_t *words = to;
    fr_ints kept = *(const fr_ints *)((const uint32_t *)from + start);
    int32_t word;
    memcpy(&word, first, sizeof word);
    kept ^= (kept ^ word) & (fr_ints){-(int32_t)is_cut};
    *(fr_ints *)words = kept;
    *(fr_ints *)(words + size) = kept;
}

/* Cuts each triangle by its next face, and returns how many are still waiting. */
FR_SIMD_INLINE size_t cut_again(clipper *self, waiting *list, size_t count, bool is_first)
{
    static const fr_ring whole = {{2, 0, 1, 2, 0, 1}, 3};
    static const float_ring whole_rough = {{{0, -1, 0, 0, -1, 0}, {0, 0, -1, 0, 0, -1}, {-1, 0, 0, -1, 0, 0}}};
    fr_ring *rings = self->rings->items;
    uint32_t line = add_lines(self, list, count);
    for (uint32_t i = 0; i < count; i++) {
        fr_four_floats sum = sum_of(sizes_of(self->cuts[i].heights));
        self->cuts[i].heights /= sum + 0x1p-30F;
        self->cuts[i].is_clear = leaves_band(self, line + i, sum[0]);
    }
    for (size_t i = 0; i < count; i++)
        find_sides(is_first ? &whole_rough : &self->rough[list[i].index], is_first ? 3 : rings[list[i].index].count,
                   &self->cuts[i]);
    size_t left = 0;
    for (size_t i = 0; i < count; i++, line++) {
        const cut *own = &self->cuts[i];
        uint32_t index = list[i].index, faces = list[i].faces & (list[i].faces - 1);
        const fr_ring *old = is_first ? &whole : &rings[index];
        const float_ring *old_rough = is_first ? &whole_rough : &self->rough[index];
        uint32_t inside = own->inside, outside = own->outside, was = old->count, is_cut = outside != 0;
        uint32_t size = (uint32_t)__builtin_popcount(inside) + 2 * is_cut;
        uint32_t is_known = own->is_clear & ((inside | outside) + 1 == 1U << was) & (size <= FR_RING_MOST);
        /* The new line comes two before the first vertex that stays. */
        uint32_t starts = inside & (outside << 1 | outside >> (was - 1));
        uint32_t start = (uint32_t)__builtin_ctz((starts | starts << was) >> 2 | 1U << FR_RING_MOST) % FR_RING_MOST;
        size = size < FR_RING_MOST ? size : FR_RING_MOST;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            turn(self->rough[index].heights[k], old_rough->heights[k], start, size, (const float *)&own->heights + k,
                 is_cut);
        turn(rings[index].lines, old->lines, start, size, &line, is_cut);
        rings[index].count = (size & -(uint32_t)(inside != 0)) | (is_known - 1);
        list[left] = (waiting){index, faces};
        left += is_known & (inside != 0) & (faces != 0);
    }
    return left;
}

FR_SIMD_INLINE void clip_simd(clipper *self, const fr_snapped *snapped)
{
    waiting single[FR_RINGS_AT_ONCE], several[FR_RINGS_AT_ONCE];
    size_t count = self->rings->count, single_count = 0, left = 0;
    const fr_candidate *candidates = self->rings->triangles;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = snapped->solid->triangles.items[candidates[i].index].points;
        fr_four_ints at[4] = {*(const fr_four_ints *)&snapped->points[corners[0]],
                              *(const fr_four_ints *)&snapped->points[corners[1]],
                              *(const fr_four_ints *)&snapped->points[corners[2]]};
        fr_four_to_axes(at, self->axes[i]);
        uint32_t faces = candidates[i].faces;
        single[single_count] = (waiting){i, faces};
        several[left] = (waiting){i, faces};
        single_count += (faces & (faces - 1)) == 0;
        left += (faces & (faces - 1)) != 0;
    }
    cut_once(self, single, single_count);
    for (left = cut_again(self, several, left, true); left;)
        left = cut_again(self, several, left, false);
}

FR_AVX2 static void clip_with_avx2(clipper *self, const fr_snapped *snapped)
{
    clip_simd(self, snapped);
}

void fr_rings_clip(fr_rings *rings, const fr_culler *culler, const uint32_t *faces, const double *bands)
{
    _Alignas(64) clipper self; /* Its arrays are written before they are read. */
    self.rings = rings;
    self.all_faces = culler->outline->faces.items;
    self.faces = faces;
    self.bands = bands;
    self.line_count = FR_FIRST_PLANE_LINE;
    if (fr_cell_uses_avx2(culler->outline->cell))
        clip_with_avx2(&self, culler->snapped);
    else
        clip_simd(&self, culler->snapped);
}
