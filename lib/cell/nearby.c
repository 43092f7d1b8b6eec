#include "cell/nearby.h"

#include <string.h>

#ifdef FR_HAS_AVX2_PATHS
#include <immintrin.h>
#endif

/* In mean spacings. Few cells of evenly random sites are cut from further away. */
#define RADIUS 2.5
#define MOST_FOUND 90
#define GROUP_SITES 24
#define SAMPLE_SITES 96 /* The spacing is that of a node with at most so many. */
#define RUN_SITES 32    /* The sites of a node with at most so many are tested without a look at its children. */
#define MOST_NODES 256  /* On one level of a search. */
#define TRIES 5         /* Each with a shorter radius. */
#define FEWEST 15       /* Sites that are found where the surroundings are far from even. */
#define FLOAT_MARGIN 0.99

typedef struct eight_sites {
    fr_ints indices;
    fr_floats x, y, z, weights;
} eight_sites;

fr_nearby *fr_nearby_make(fr_arena *arena)
{
    char *space = fr_arena_zeroed(arena, 1, sizeof(fr_nearby) + _Alignof(fr_nearby));
    if (!space)
        return NULL;
    fr_nearby *self = (fr_nearby *)(space + -(uintptr_t)space % _Alignof(fr_nearby));
    for (unsigned byte = 1; byte < 256; byte++) {
        self->lanes[byte][0] = (uint8_t)__builtin_ctz(byte);
        memcpy(self->lanes[byte] + 1, self->lanes[byte & (byte - 1)], FR_FLOAT_LANES - 1);
    }
    return self;
}

static uint32_t descend(const fr_site_tree *tree, uint32_t node, uint32_t index, uint32_t most_sites)
{
    while (node < tree->first_leaf && tree->nodes[node].count > most_sites)
        node = 2 * node + 1 + (index >= tree->nodes[2 * node + 2].first);
    return node;
}

/* The side of a cube that holds one site, whether they fill a volume, a sheet or a line. */
static double mean_spacing(const fr_site_node *node)
{
    fr_vec3 size = fr_bounds_size(node->bounds);
    double low = 0, high = size.at[fr_vec3_dominant(size)];
    for (int i = 0; i < 10; i++) {
        double side = (low + high) / 2;
        if (fr_max(size.x, side) * fr_max(size.y, side) * fr_max(size.z, side) > node->count * side * side * side)
            low = side;
        else
            high = side;
    }
    return high;
}

#ifdef FR_HAS_AVX2_PATHS
FR_AVX2 static inline void append_at_once(fr_site_columns *to, size_t end, const eight_sites *from,
                                          const uint8_t *lanes)
{
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)lanes));
    *(fr_ints *)(to->indices + end) = (fr_ints)_mm256_permutevar8x32_epi32((__m256i)from->indices, order);
    fr_floats_at(to->x, end) = _mm256_permutevar8x32_ps(from->x, order);
    fr_floats_at(to->y, end) = _mm256_permutevar8x32_ps(from->y, order);
    fr_floats_at(to->z, end) = _mm256_permutevar8x32_ps(from->z, order);
    fr_floats_at(to->weights, end) = _mm256_permutevar8x32_ps(from->weights, order);
}
#endif

/* Puts the sites that have a bit at `end`, and returns the new end. It may write a whole vector there. */
FR_SIMD_INLINE size_t append(const fr_nearby *self, fr_site_columns *to, size_t end, const eight_sites *from,
                             unsigned bits, bool uses_avx2)
{
#ifdef FR_HAS_AVX2_PATHS
    if (uses_avx2) {
        append_at_once(to, end, from, self->lanes[bits]);
        return end + (unsigned)__builtin_popcount(bits);
    }
#endif
    (void)self, (void)uses_avx2;
    for (; bits; bits &= bits - 1, end++) {
        int i = __builtin_ctz(bits);
        to->indices[end] = (uint32_t)from->indices[i];
        to->x[end] = from->x[i];
        to->y[end] = from->y[i];
        to->z[end] = from->z[i];
        to->weights[end] = from->weights[i];
    }
    return end;
}

/* Lists the small nodes within the radius of the group, level by level. Returns how many, or 0 if they are too many. */
FR_SIMD_INLINE size_t find_runs(const fr_nearby *self, uint32_t *runs)
{
    const fr_site_node *nodes = self->tree->nodes;
    const fr_double_bits three = {UINT64_MAX, UINT64_MAX, UINT64_MAX, 0};
    fr_doubles low = *(const fr_doubles *)&self->group->bounds.low,
               high = *(const fr_doubles *)&self->group->bounds.high;
    double limit = 4 * self->radius * self->radius;
    size_t count = 1;
    runs[0] = 0;
    while (nodes[runs[0]].count > RUN_SITES) {
        if (2 * count > MOST_NODES)
            return 0;
        for (size_t i = count; i-- > 0;) {
            runs[2 * i + 1] = 2 * runs[i] + 2;
            runs[2 * i] = 2 * runs[i] + 1;
        }
        size_t kept = 0;
        for (size_t i = 0; i < 2 * count; i++) {
            const fr_bounds *bounds = &nodes[runs[kept] = runs[i]].bounds;
            fr_doubles above = *(const fr_doubles *)&bounds->low - high,
                       below = low - *(const fr_doubles *)&bounds->high;
            fr_doubles gaps = (above + fr_doubles_abs(above)) + (below + fr_doubles_abs(below));
            gaps = (fr_doubles)((fr_double_bits)gaps & three);
            gaps *= gaps;
            fr_doubles_add_up(&gaps);
            kept += gaps[0] < limit;
        }
        count = kept;
    }
    return count;
}

/* False if there is no room for them all. */
FR_SIMD_INLINE bool gather(fr_nearby *self, bool uses_avx2)
{
    fr_site_tree tree = *self->tree;
    uint32_t runs[MOST_NODES];
    size_t run_count = find_runs(self, runs), count = 0;
    float low[3], high[3], limit = (float)(4 * self->radius * self->radius);
    for (int k = 0; k < 3; k++) {
        low[k] = (float)self->group->bounds.low.at[k];
        high[k] = (float)self->group->bounds.high.at[k];
    }
    for (size_t r = 0; r < run_count; r++) {
        for (uint32_t i = tree.nodes[runs[r]].first, end = i + tree.nodes[runs[r]].count; i < end;
             i += FR_FLOAT_LANES) {
            eight_sites next = {(int32_t)i + (fr_ints){0, 1, 2, 3, 4, 5, 6, 7}, fr_floats_at(tree.x, i),
                                fr_floats_at(tree.y, i), fr_floats_at(tree.z, i), fr_floats_at(tree.weights, i)};
            /* Twice the gaps. */
            fr_floats x = fr_floats_abs(next.x - low[0]) + fr_floats_abs(next.x - high[0]) - (high[0] - low[0]),
                      y = fr_floats_abs(next.y - low[1]) + fr_floats_abs(next.y - high[1]) - (high[1] - low[1]),
                      z = fr_floats_abs(next.z - low[2]) + fr_floats_abs(next.z - high[2]) - (high[2] - low[2]);
            fr_floats excess =
                (fr_floats)((fr_ints)((x * x + y * y) + (z * z - limit)) & (next.indices - (int32_t)end));
            count = append(self, &self->around, count, &next, (unsigned)fr_floats_signs(&excess), uses_avx2);
            if (count > FR_NEARBY_MOST)
                return false;
        }
    }
    self->around.count = count;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&tree.sites[self->around.indices[i]].position.z);
    /* Spare lanes lie far away. */
    fr_floats_at(self->around.x, count) = (fr_floats){0} + 0x1p60F;
    return run_count > 0;
}

FR_SIMD_INLINE void move_to(fr_nearby *self, const fr_site_tree *tree, uint32_t index, bool uses_avx2)
{
    uint32_t sample = descend(tree, 0, index, SAMPLE_SITES);
    self->tree = tree;
    self->group = &tree->nodes[descend(tree, sample, index, GROUP_SITES)];
    self->radius = RADIUS * mean_spacing(&tree->nodes[sample]);
    /* Floats could not tell a radius that is tiny beside the group. */
    double least = 0x1p-10 * fr_vec3_length(fr_bounds_size(self->group->bounds));
    for (int tries = 0; tries < TRIES && self->radius > least; tries++) {
        if (gather(self, uses_avx2))
            return;
        self->radius *= 0.7;
    }
    self->radius = 0;
}

FR_SIMD_INLINE void pick(fr_nearby *self, fr_vec3 position, float limit, bool uses_avx2)
{
    const fr_site_columns *around = &self->around;
    float own[3] = {(float)position.x, (float)position.y, (float)position.z};
    size_t count = 0;
    for (size_t i = 0, end = around->count; i < end; i += FR_FLOAT_LANES) {
        eight_sites next = {*(const fr_ints *)(around->indices + i), fr_floats_at(around->x, i),
                            fr_floats_at(around->y, i), fr_floats_at(around->z, i), fr_floats_at(around->weights, i)};
        fr_floats x = next.x - own[0], y = next.y - own[1], z = next.z - own[2],
                  excess = (x * x + y * y) + (z * z - limit);
        count = append(self, &self->found, count, &next, (unsigned)fr_floats_signs(&excess), uses_avx2);
    }
    self->found.count = count;
}

static double find_nearest(fr_site_columns *found, const fr_site_tree *tree, fr_vec3 position)
{
    fr_near_site near[FEWEST];
    found->count = fr_site_tree_nearest(tree, position, near, FEWEST);
    for (size_t i = 0; i < found->count; i++) {
        uint32_t index = found->indices[i] = near[i].index;
        found->x[i] = tree->x[index];
        found->y[i] = tree->y[index];
        found->z[i] = tree->z[index];
        found->weights[i] = tree->weights[index];
    }
    return found->count == tree->site_count ? INFINITY : near[found->count - 1].squared_distance;
}

FR_SIMD_INLINE double find_inline(fr_nearby *self, const fr_site_tree *tree, uint32_t index, bool uses_avx2)
{
    if (self->tree != tree || index - self->group->first >= self->group->count)
        move_to(self, tree, index, uses_avx2);
    fr_vec3 position = tree->sites[index].position;
    double limit = self->radius * self->radius;
    self->found.count = 0;
    while (limit > 0) {
        pick(self, position, (float)limit, uses_avx2);
        if (self->found.count <= MOST_FOUND)
            break;
        limit *= sqrt(0.6 * MOST_FOUND / (double)self->found.count);
    }
    if (self->found.count < 2)
        return find_nearest(&self->found, tree, position);
    return self->found.count == tree->site_count ? INFINITY : FLOAT_MARGIN * limit;
}

FR_AVX2 static double find_with_avx2(fr_nearby *self, const fr_site_tree *tree, uint32_t index)
{
    return find_inline(self, tree, index, true);
}

double fr_nearby_find(fr_nearby *self, const fr_site_tree *tree, uint32_t index, bool uses_avx2)
{
    return uses_avx2 ? find_with_avx2(self, tree, index) : find_inline(self, tree, index, false);
}

bool fr_nearby_covers(const fr_nearby *self, fr_vec3 centre, double radius)
{
    const fr_bounds *bounds = &self->group->bounds;
    double outside = 0, gap = -INFINITY; /* `gap` is negative within the bounds. */
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        double beyond = fr_max(bounds->low.at[k] - centre.at[k], centre.at[k] - bounds->high.at[k]);
        gap = fr_max(gap, beyond);
        beyond += fabs(beyond);
        outside += beyond * beyond;
    }
    return self->radius > 0 && radius + sqrt(outside) / 2 + fr_min(gap, 0) < FLOAT_MARGIN * self->radius;
}
