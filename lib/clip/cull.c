/* This walks the BVH breadth first and without branches, rather than with fr_bvh_walk: the tests are unpredictable,
 * and this way the next nodes need not wait for them. It cuts a scan of 100,000 triangles 1.4 times as fast as a plain
 * walk with exact tests alone. */
#include "clip/cull.h"

#include "clip/swept_box.h"

#define LEAVES_AHEAD 2
#define FEW_LEAVES 32
#define MOST_UNSORTED 24 /* Triangles that are cheaper to take at once than to sort out by their nodes. */

/* A point is plainly behind a plane if its height is below `low`, and plainly beyond it if above `high`. */
typedef struct float_planes {
    float x[FR_CULL_FACES], y[FR_CULL_FACES], z[FR_CULL_FACES], low[FR_CULL_FACES], high[FR_CULL_FACES];
    const uint32_t *faces;
    size_t count;
} float_planes;

typedef struct eight_points {
    fr_floats x, y, z;
} eight_points;

FR_SIMD_INLINE void round_walls(const fr_culler *culler, float_planes *out)
{
    for (size_t i = 0; i < out->count; i++) {
        const fr_plane *plane = &culler->outline->faces.items[out->faces[i]].plane;
        double size = fr_vec3_sum_of_sizes(plane->normal);
        double margin = size * (3 * culler->margin + FR_GRID_REACH * 0x1p-20) + fabs(plane->offset) * 0x1p-20;
        out->x[i] = (float)plane->normal.x;
        out->y[i] = (float)plane->normal.y;
        out->z[i] = (float)plane->normal.z;
        out->low[i] = (float)(plane->offset - margin);
        out->high[i] = (float)(plane->offset + margin);
    }
}

#define spread_lane(values, lane)                                                                                      \
    __builtin_shufflevector(values, values, lane, lane, lane, lane, lane, lane, lane, lane)

/* Clears the faces that a box is plainly behind, and returns those that it is plainly beyond. */
FR_SIMD_INLINE uint32_t narrow_by_box(const float_planes *planes, const fr_ints *box, uint32_t *faces)
{
    fr_floats ends = __builtin_convertvector(*box, fr_floats) * 0.5F;
    fr_floats swapped = __builtin_shufflevector(ends, ends, 3, 4, 5, 0, 1, 2, 6, 7);
    fr_floats middle = swapped + ends, half = swapped - ends;
    uint64_t behind = 0, beyond = 0;
    for (size_t i = 0; i < planes->count; i += FR_FLOAT_LANES) {
        fr_floats x = fr_floats_at(planes->x, i), y = fr_floats_at(planes->y, i), z = fr_floats_at(planes->z, i);
        fr_floats heights = x * spread_lane(middle, 0) + y * spread_lane(middle, 1) + z * spread_lane(middle, 2);
        fr_floats spreads = fr_floats_abs(x) * spread_lane(half, 0) + fr_floats_abs(y) * spread_lane(half, 1) +
                            fr_floats_abs(z) * spread_lane(half, 2);
        fr_floats above = heights + spreads - fr_floats_at(planes->low, i),
                  below = fr_floats_at(planes->high, i) - (heights - spreads);
        behind |= fr_floats_signs(&above) << i;
        beyond |= fr_floats_signs(&below) << i;
    }
    *faces &= (uint32_t)~behind;
    return *faces & (uint32_t)beyond;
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

/* Makes `nodes` those of `children` whose boxes meet the cell's. */
FR_SIMD_INLINE void keep_near(fr_culler *culler, const fr_grid_box *reach)
{
    const fr_grid_box *boxes = culler->snapped->boxes;
    const fr_bvh_node *bvh = culler->snapped->solid->nodes.items;
    fr_ints limits = {reach->high[0], reach->high[1], reach->high[2], reach->low[0], reach->low[1], reach->low[2]};
    fr_candidate *kept = culler->nodes.items;
    for (const fr_candidate *child = culler->children.items, *end = child + culler->children.count; child < end;
         child++) {
        fr_floats overlaps = (fr_floats)(*(const fr_ints *)&boxes[child->index] - limits);
        __builtin_prefetch(&bvh[child->index].count);
        *kept = *child;
        kept += (fr_floats_signs(&overlaps) & 63) == 7;
    }
    culler->nodes.count = (size_t)(kept - culler->nodes.items);
}

/* Drops each of `nodes`, or makes it a leaf, or lists its children. Returns the number of the new leaves' triangles. */
FR_SIMD_INLINE size_t open_nodes(fr_culler *culler, const float_planes *planes, int32_t large_extent)
{
    const fr_snapped *snapped = culler->snapped;
    const fr_bvh_node *bvh = snapped->solid->nodes.items;
    fr_candidate *children = culler->children.items;
    fr_keyed *leaves = culler->leaves.items + culler->leaves.count;
    size_t triangle_count = 0;
    for (const fr_candidate *next = culler->nodes.items, *end = next + culler->nodes.count; next < end; next++) {
        uint32_t index = next->index, faces = next->faces, apart = 0;
        const fr_bvh_node *node = &bvh[index];
        const fr_swept_box *swept = fr_swept_box_of(snapped, index);
        size_t second = node->second, count = node->count, is_small = (count <= (swept ? 0 : MOST_UNSORTED)) | !second;
        if (is_small | (fr_grid_box_extent(&snapped->boxes[index]) < large_extent))
            apart = narrow_by_box(planes, (const fr_ints *)&snapped->boxes[index], &faces);
        if (swept && !apart)
            apart = !narrow_by_swept_box(culler, planes, swept, &faces);
        size_t meets = apart == 0, ends = (faces == 0) | is_small;
        __builtin_prefetch(&snapped->boxes[second]);
        *leaves = (fr_keyed){index, faces};
        children[0] = (fr_candidate){index + 1, faces};
        children[1] = (fr_candidate){(uint32_t)second, faces};
        children += 2 * (meets & ~ends);
        leaves += meets & ends;
        triangle_count += count * (meets & ends);
    }
    culler->children.count = (size_t)(children - culler->children.items);
    culler->leaves.count = (size_t)(leaves - culler->leaves.items);
    return triangle_count;
}

/* Lists the nodes whose triangles are to be taken together, and counts those. */
FR_SIMD_INLINE fr_status find_leaves(fr_culler *culler, const float_planes *planes, uint32_t root,
                                     size_t *triangle_count)
{
    fr_arena *arena = culler->outline->cell->arena;
    fr_grid_box reach = fr_grid_box_around(&culler->outline->bounds, culler->margin);
    culler->children.count = culler->leaves.count = 0;
    if (!fr_list_push(arena, &culler->children, (fr_candidate){root, (uint32_t)fr_first_bits(planes->count)}))
        return FR_ERR_MEMORY;
    for (size_t count; (count = culler->children.count);) {
        if (!fr_list_reserve(arena, &culler->nodes, count) || !fr_list_reserve(arena, &culler->children, 2 * count) ||
            !fr_list_reserve(arena, &culler->leaves, culler->leaves.count + count))
            return FR_ERR_MEMORY;
        keep_near(culler, &reach);
        /* The cell's faces seldom tell anything about a box that is larger than the cell. */
        *triangle_count += open_nodes(culler, planes, fr_grid_box_extent(&reach));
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

/* Tests eight triangles, and sorts the first `count`. */
FR_SIMD_INLINE void sort_eight(fr_culler *culler, const float_planes *planes, const fr_triangle *triangles,
                               fr_candidate first, uint32_t count)
{
    eight_points a, b, c;
    load_corners(culler->snapped->points, triangles, 0, &a);
    load_corners(culler->snapped->points, triangles, 1, &b);
    load_corners(culler->snapped->points, triangles, 2, &c);
    fr_ints near = {0}, beyond = (int32_t)count - (fr_ints){1, 2, 3, 4, 5, 6, 7, 8};
    for (uint32_t bits = first.faces; bits; bits &= bits - 1) {
        int i = __builtin_ctz(bits);
        float x = planes->x[i], y = planes->y[i], z = planes->z[i], low = planes->low[i], high = planes->high[i];
        fr_floats of_a = a.x * x + a.y * y + a.z * z, of_b = b.x * x + b.y * y + b.z * z,
                  of_c = c.x * x + c.y * y + c.z * z;
        near |=
            ~(((fr_ints)(of_a - low) & (fr_ints)(of_b - low) & (fr_ints)(of_c - low)) >> 31) & (int32_t)(bits & -bits);
        beyond |= (fr_ints)(high - of_a) & (fr_ints)(high - of_b) & (fr_ints)(high - of_c);
    }
    fr_floats outside = (fr_floats)beyond;
    uint32_t *inside = culler->inside.items + culler->inside.count;
    fr_candidate *straddling = culler->straddling.items + culler->straddling.count;
    for (uint64_t bits = fr_floats_signs(&outside) ^ 0xff; bits; bits &= bits - 1) {
        uint32_t t = (uint32_t)__builtin_ctzll(bits), faces = (uint32_t)near[t];
        *inside = first.index + t;
        *straddling = (fr_candidate){first.index + t, faces};
        inside += faces == 0;
        straddling += faces != 0;
    }
    culler->inside.count = (size_t)(inside - culler->inside.items);
    culler->straddling.count = (size_t)(straddling - culler->straddling.items);
}

FR_SIMD_INLINE void sort_leaf(fr_culler *culler, const float_planes *planes, fr_candidate leaf)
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
        sort_eight(culler, planes, triangles, (fr_candidate){t, leaf.faces}, end - t);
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
    float_planes planes = {.faces = faces, .count = face_count};
    size_t most = FR_FLOAT_LANES;
    round_walls(culler, &planes);
    FR_TRY(find_leaves(culler, &planes, node, &most));
    /* In the BVH's order, triangles lie together in memory and share points with those just before. */
    size_t leaf_count = culler->leaves.count;
    if (leaf_count > FEW_LEAVES) {
        if (!fr_list_reserve(arena, &culler->leaves, 2 * leaf_count))
            return FR_ERR_MEMORY;
        fr_keyed_sort(culler->leaves.items, culler->leaves.items + leaf_count, leaf_count);
    }
    culler->inside.count = culler->straddling.count = 0;
    if (!fr_list_reserve(arena, &culler->inside, most) || !fr_list_reserve(arena, &culler->straddling, most))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < culler->leaves.count; i++) {
        if (i + LEAVES_AHEAD < culler->leaves.count)
            fetch_leaf(culler->snapped->solid, culler->leaves.items[i + LEAVES_AHEAD].key);
        sort_leaf(culler, &planes, (fr_candidate){culler->leaves.items[i].key, culler->leaves.items[i].index});
    }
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
