/* This walks the BVH breadth first and without branches, rather than with fr_bvh_walk: the tests are unpredictable,
 * and this way the next nodes need not wait for them. It cuts a scan of 100,000 triangles 1.4 times as fast as a plain
 * walk with exact tests alone. */
#include "clip/cull.h"

#include "clip/swept_box.h"
#include "clip/wide_nodes.h"

#define LEAVES_AHEAD 2
#define ROUND ((size_t)8) /* Tests made before a branch on their outcomes, which would stall those after it. */
#define FEW_LEAVES 32
#define BOX_DOUBT 16 /* More than floats can err in the gap between two boxes. */

/* A point is plainly behind a plane if its height is below `low`, and plainly beyond it if above `high`. */
typedef struct float_plane {
    float normal[3], sizes[3], low, high;
    int32_t bit;
} float_plane;

typedef struct float_planes {
    float_plane items[FR_CULL_FACES];
    const uint32_t *faces;
    size_t count;
} float_planes;

typedef struct eight_points {
    fr_floats x, y, z;
} eight_points;

/* Of up to ROUND tests of triangles. */
typedef struct outcomes {
    uint32_t near[ROUND * FR_FLOAT_LANES]; /* The faces that each lane is not plainly behind. */
    uint32_t firsts[ROUND];                /* The triangle in each test's first lane. */
    uint64_t passed;                       /* A bit for each lane that may meet the cell. */
    size_t count;
} outcomes;

FR_SIMD_INLINE void round_walls(const fr_culler *culler, float_planes *out)
{
    for (size_t i = 0; i < out->count; i++) {
        const fr_plane *plane = &culler->outline->faces.items[out->faces[i]].plane;
        double size = fr_vec3_sum_of_sizes(plane->normal);
        double margin = size * (3 * culler->margin + FR_GRID_REACH * 0x1p-20) + fabs(plane->offset) * 0x1p-20;
        float x = (float)plane->normal.x, y = (float)plane->normal.y, z = (float)plane->normal.z;
        out->items[i] = (float_plane){{x, y, z},
                                      {fabsf(x), fabsf(y), fabsf(z)},
                                      (float)(plane->offset - margin),
                                      (float)(plane->offset + margin),
                                      (int32_t)(1U << i)};
    }
}

/* Gives each child the faces that it is not plainly behind, and returns a bit for each that may meet the cell. */
FR_SIMD_INLINE uint64_t test_children(const float_planes *planes, const float reach[2][3], const fr_wide_node *node,
                                      uint32_t faces, fr_ints *near)
{
    fr_floats middles[3], halves[3];
    fr_ints apart = {0}, kept = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        middles[k] = fr_floats_at(node->middles[k], 0);
        halves[k] = fr_floats_at(node->halves[k], 0);
        apart |= (fr_ints)(halves[k] + reach[1][k] - fr_floats_abs(middles[k] - reach[0][k]));
    }
    for (; faces; faces &= faces - 1) {
        const float_plane *plane = &planes->items[__builtin_ctz(faces)];
        fr_floats heights =
                      middles[0] * plane->normal[0] + middles[1] * plane->normal[1] + middles[2] * plane->normal[2],
                  spreads = halves[0] * plane->sizes[0] + halves[1] * plane->sizes[1] + halves[2] * plane->sizes[2];
        kept |= ~((fr_ints)(heights + spreads - plane->low) >> 31) & plane->bit;
        apart |= (fr_ints)(plane->high - (heights - spreads));
    }
    fr_floats signs = (fr_floats)apart;
    *near = kept;
    return fr_floats_signs(&signs) ^ 0xff;
}

/* False if the swept box is outside the cell. */
static bool narrow_by_swept_box(const fr_culler *culler, const float_planes *planes, const fr_swept_box *swept,
                                uint32_t *faces)
{
    uint32_t listed[FR_CULL_FACES];
    size_t count = 0;
    for (uint32_t bits = *faces; bits; bits &= bits - 1)
        listed[count++] = planes->faces[__builtin_ctz(bits)];
    if (!fr_swept_box_narrow_faces(swept, culler->margin, culler->outline, listed, &count))
        return false;
    size_t next = 0;
    for (uint32_t bits = *faces; bits; bits &= bits - 1) {
        bool stays = next < count && listed[next] == planes->faces[__builtin_ctz(bits)];
        next += stays;
        *faces ^= stays ? 0 : bits & -bits;
    }
    return true;
}

/* Opens up to ROUND of the listed nodes. Drops each child, or lists it as a leaf or as a node to open. */
FR_SIMD_INLINE void open_nodes(fr_culler *culler, const float_planes *planes, const float reach[2][3], size_t first,
                               size_t count)
{
    const fr_snapped *snapped = culler->snapped;
    const fr_candidate *parents = culler->nodes.items + first;
    uint32_t near[ROUND * FR_FLOAT_LANES];
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |=
            test_children(planes, reach, &snapped->wide_nodes[parents[i].index], parents[i].faces, (fr_ints *)near + i)
            << i * FR_FLOAT_LANES;
    fr_candidate *nodes = culler->nodes.items + culler->nodes.count;
    fr_keyed *leaves = culler->leaves.items + culler->leaves.count;
    for (; bits; bits &= bits - 1) {
        size_t bit = (unsigned)__builtin_ctzll(bits), lane = bit % FR_FLOAT_LANES;
        const fr_wide_node *node = &snapped->wide_nodes[parents[bit / FR_FLOAT_LANES].index];
        uint32_t index = node->nodes[lane], faces = near[bit];
        const fr_swept_box *swept = fr_swept_box_of(snapped, index);
        if (swept && !narrow_by_swept_box(culler, planes, swept, &faces))
            continue;
        size_t is_leaf = (faces == 0) | (node->wide[lane] == FR_NONE);
        *leaves = (fr_keyed){index, faces};
        *nodes = (fr_candidate){node->wide[lane], faces};
        leaves += is_leaf;
        nodes += !is_leaf;
    }
    culler->nodes.count = (size_t)(nodes - culler->nodes.items);
    culler->leaves.count = (size_t)(leaves - culler->leaves.items);
}

/* Lists the nodes whose triangles are to be taken together. */
FR_SIMD_INLINE fr_status find_leaves(fr_culler *culler, const float_planes *planes, uint32_t root)
{
    fr_arena *arena = culler->outline->cell->arena;
    const fr_bounds *bounds = &culler->outline->bounds;
    float reach[2][3]; /* The middle and the half of the cell's box. */
    for (int k = 0; k < 3; k++) {
        reach[0][k] = (float)((bounds->high.at[k] + bounds->low.at[k]) / 2);
        reach[1][k] = (float)((bounds->high.at[k] - bounds->low.at[k]) / 2 + culler->margin + BOX_DOUBT);
    }
    culler->nodes.count = culler->leaves.count = 0;
    if (!fr_list_push(arena, &culler->nodes,
                      (fr_candidate){culler->snapped->wide_of[root], (uint32_t)fr_first_bits(planes->count)}))
        return FR_ERR_MEMORY;
    for (size_t first = 0, count; first < culler->nodes.count; first += count) {
        count = culler->nodes.count - first < ROUND ? culler->nodes.count - first : ROUND;
        if (!fr_list_reserve(arena, &culler->nodes, culler->nodes.count + ROUND * FR_FLOAT_LANES) ||
            !fr_list_reserve(arena, &culler->leaves, culler->leaves.count + ROUND * FR_FLOAT_LANES))
            return FR_ERR_MEMORY;
        open_nodes(culler, planes, (const float(*)[3])reach, first, count);
    }
    return FR_OK;
}

/* Each point is read with the number after it. */
FR_SIMD_INLINE void load_corners(const fr_point *points, const fr_triangle *triangles, int corner, eight_points *out)
{
    fr_ints pairs[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pairs[i] = __builtin_shufflevector(*(const fr_four_ints *)&points[triangles[i].points[corner]],
                                           *(const fr_four_ints *)&points[triangles[i + 4].points[corner]], 0, 1, 2, 3,
                                           4, 5, 6, 7);
    fr_ints xy_first = __builtin_shufflevector(pairs[0], pairs[1], 0, 8, 1, 9, 4, 12, 5, 13),
            xy_last = __builtin_shufflevector(pairs[2], pairs[3], 0, 8, 1, 9, 4, 12, 5, 13),
            z_first = __builtin_shufflevector(pairs[0], pairs[1], 2, 10, 3, 11, 6, 14, 7, 15),
            z_last = __builtin_shufflevector(pairs[2], pairs[3], 2, 10, 3, 11, 6, 14, 7, 15);
    out->x = __builtin_convertvector(__builtin_shufflevector(xy_first, xy_last, 0, 1, 8, 9, 4, 5, 12, 13), fr_floats);
    out->y = __builtin_convertvector(__builtin_shufflevector(xy_first, xy_last, 2, 3, 10, 11, 6, 7, 14, 15), fr_floats);
    out->z = __builtin_convertvector(__builtin_shufflevector(z_first, z_last, 0, 1, 8, 9, 4, 5, 12, 13), fr_floats);
}

/* Gives each of eight triangles the faces that it is not plainly behind, and returns a bit for each of the first
 * `count` that may meet the cell. */
FR_SIMD_INLINE uint64_t test_triangles(const fr_culler *culler, const float_planes *planes,
                                       const fr_triangle *triangles, fr_candidate first, uint32_t count, fr_ints *out)
{
    eight_points a, b, c;
    load_corners(culler->snapped->points, triangles, 0, &a);
    load_corners(culler->snapped->points, triangles, 1, &b);
    load_corners(culler->snapped->points, triangles, 2, &c);
    fr_ints near = {0}, beyond = (int32_t)count - (fr_ints){1, 2, 3, 4, 5, 6, 7, 8};
    for (uint32_t bits = first.faces; bits; bits &= bits - 1) {
        const float_plane *plane = &planes->items[__builtin_ctz(bits)];
        float x = plane->normal[0], y = plane->normal[1], z = plane->normal[2], low = plane->low, high = plane->high;
        fr_floats of_a = a.x * x + a.y * y + a.z * z, of_b = b.x * x + b.y * y + b.z * z,
                  of_c = c.x * x + c.y * y + c.z * z;
        near |= ~(((fr_ints)(of_a - low) & (fr_ints)(of_b - low) & (fr_ints)(of_c - low)) >> 31) & plane->bit;
        beyond |= (fr_ints)(high - of_a) & (fr_ints)(high - of_b) & (fr_ints)(high - of_c);
    }
    fr_floats outside = (fr_floats)beyond;
    *out = near;
    return fr_floats_signs(&outside) ^ 0xff;
}

FR_SIMD_INLINE void sort_triangles(fr_culler *culler, outcomes *tested)
{
    uint32_t *inside = culler->inside.items + culler->inside.count;
    fr_candidate *straddling = culler->straddling.items + culler->straddling.count;
    for (uint64_t bits = tested->passed; bits; bits &= bits - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(bits), faces = tested->near[bit];
        *inside = tested->firsts[bit / FR_FLOAT_LANES] + bit % FR_FLOAT_LANES;
        *straddling = (fr_candidate){*inside, faces};
        inside += faces == 0;
        straddling += faces != 0;
    }
    culler->inside.count = (size_t)(inside - culler->inside.items);
    culler->straddling.count = (size_t)(straddling - culler->straddling.items);
    tested->passed = tested->count = 0;
}

FR_SIMD_INLINE void sort_leaf(fr_culler *culler, const float_planes *planes, fr_candidate leaf, outcomes *tested)
{
    const fr_solid *solid = culler->snapped->solid;
    uint32_t first = solid->nodes.items[leaf.index].first, end = first + solid->nodes.items[leaf.index].count;
    if (leaf.faces == 0) {
        uint32_t *inside = culler->inside.items + culler->inside.count;
        for (uint32_t t = first; t < end; t += FR_FLOAT_LANES)
            *(fr_ints *)(inside + (t - first)) = (int32_t)t + (fr_ints){0, 1, 2, 3, 4, 5, 6, 7};
        culler->inside.count += end - first;
        return;
    }
    for (uint32_t t = first; t < end; t += FR_FLOAT_LANES) {
        fr_triangle last[FR_FLOAT_LANES];
        const fr_triangle *triangles = solid->triangles.items + t;
        if (t + FR_FLOAT_LANES > solid->triangles.count) {
            for (uint32_t i = 0; i < FR_FLOAT_LANES; i++)
                last[i] = triangles[t + i < end ? i : 0];
            triangles = last;
        }
        tested->passed |= test_triangles(culler, planes, triangles, (fr_candidate){t, leaf.faces}, end - t,
                                         (fr_ints *)tested->near + tested->count)
                          << tested->count * FR_FLOAT_LANES;
        tested->firsts[tested->count++] = t;
        if (tested->count == ROUND)
            sort_triangles(culler, tested);
    }
}

FR_SIMD_INLINE void fetch_leaf(const fr_solid *solid, uint32_t index)
{
    const char *start = (const char *)&solid->triangles.items[solid->nodes.items[index].first];
#pragma GCC unroll 6
    for (size_t line = 0; line < 6; line++)
        __builtin_prefetch(start + 64 * line);
}

FR_SIMD_INLINE fr_status run_simd(fr_culler *culler, uint32_t node, const uint32_t *faces, size_t face_count)
{
    fr_arena *arena = culler->outline->cell->arena;
    float_planes planes; /* Its items are written before they are read. */
    planes.faces = faces;
    planes.count = face_count;
    round_walls(culler, &planes);
    FR_TRY(find_leaves(culler, &planes, node));
    /* In the BVH's order, triangles lie together in memory and share points with those just before. */
    size_t leaf_count = culler->leaves.count;
    if (leaf_count > FEW_LEAVES) {
        if (!fr_list_reserve(arena, &culler->leaves, 2 * leaf_count))
            return FR_ERR_MEMORY;
        fr_keyed_sort(culler->leaves.items, culler->leaves.items + leaf_count, leaf_count);
    }
    size_t most = FR_FLOAT_LANES;
    for (size_t i = 0; i < leaf_count; i++)
        most += culler->snapped->solid->nodes.items[culler->leaves.items[i].key].count;
    culler->inside.count = culler->straddling.count = 0;
    if (!fr_list_reserve(arena, &culler->inside, most) || !fr_list_reserve(arena, &culler->straddling, most))
        return FR_ERR_MEMORY;
    outcomes tested;
    tested.passed = tested.count = 0;
    for (size_t i = 0; i < culler->leaves.count; i++) {
        if (i + LEAVES_AHEAD < culler->leaves.count)
            fetch_leaf(culler->snapped->solid, culler->leaves.items[i + LEAVES_AHEAD].key);
        sort_leaf(culler, &planes, (fr_candidate){culler->leaves.items[i].key, culler->leaves.items[i].index}, &tested);
    }
    sort_triangles(culler, &tested);
    return FR_OK;
}

FR_AVX2 static fr_status run_with_avx2(fr_culler *culler, uint32_t node, const uint32_t *faces, size_t face_count)
{
    return run_simd(culler, node, faces, face_count);
}

fr_status fr_cull(fr_culler *culler, uint32_t node, const uint32_t *faces, size_t face_count)
{
    return fr_cell_uses_avx2(culler->outline->cell) ? run_with_avx2(culler, node, faces, face_count)
                                                    : run_simd(culler, node, faces, face_count);
}
