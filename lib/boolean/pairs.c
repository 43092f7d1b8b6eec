/* Finds the pairs of triangles whose boxes meet, by walking their BVH against itself. */
#include "base/simd.h"
#include "boolean/arrangement.h"

#define BOX_UNIT 0x1p9 /* In fine units, so that differences fit 32 bits. */
#define BATCH 256      /* Pairs that are tested together. */

typedef struct fr_fine_box {
    fr_four_ints low, high;
} fr_fine_box;

typedef struct pair_search {
    fr_arrangement *self;
    size_t count;
    fr_triangle_pair pairs[BATCH + FR_BVH_MOST_IN_LEAF * FR_BVH_MOST_IN_LEAF];
} pair_search;

static inline bool boxes_meet(const fr_fine_box *a, const fr_fine_box *b)
{
    return fr_four_signs((a->high - b->low) | (b->high - a->low)) == 0;
}

/* A bit for each triangle of a leaf whose box meets `box`. */
FR_SIMD_INLINE uint32_t triangles_meeting(const fr_arrangement *self, const fr_bvh_node *leaf, const fr_fine_box *box)
{
    _Static_assert(FR_BVH_MOST_IN_LEAF <= FR_FLOAT_LANES, "a leaf fits one vector");
    fr_ints gaps = {0};
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        gaps |= (*(const fr_ints *)(self->highs[k] + leaf->first) - box->low[k]) |
                (box->high[k] - *(const fr_ints *)(self->lows[k] + leaf->first));
    fr_floats signs = (fr_floats)gaps;
    return ~(uint32_t)fr_floats_signs(&signs) & ((1U << leaf->count) - 1);
}

static inline fr_fine_box box_around(fr_fine_box a, fr_fine_box b)
{
    fr_four_ints lower = b.low < a.low;
    fr_four_ints higher = b.high > a.high;
    return (fr_fine_box){(b.low & lower) | (a.low & ~lower), (b.high & higher) | (a.high & ~higher)};
}

static inline fr_fine_box box_of_point(fr_vec3 at)
{
    fr_four_ints near = {(int32_t)(at.x / BOX_UNIT), (int32_t)(at.y / BOX_UNIT), (int32_t)(at.z / BOX_UNIT), 0};
    return (fr_fine_box){near, near}; /* Truncation keeps the order of coordinates. */
}

static fr_status build_bvh(fr_arrangement *self)
{
    size_t count = self->mesh->triangles.count;
    fr_solid *bvh = &self->bvh;
    bvh->points = self->mesh->points;
    bvh->triangles.count = count;
    bvh->triangles.items = fr_arena_copy(self->arena, self->mesh->triangles.items, count, sizeof(fr_triangle));
    size_t room = count + FR_FLOAT_LANES;
    int32_t *columns = fr_arena_zeroed(self->arena, 9 * room, sizeof *columns);
    if (!bvh->triangles.items || !columns)
        return FR_ERR_MEMORY;
    for (int k = 0; k < 3; k++) {
        self->lows[k] = columns + k * room;
        self->highs[k] = columns + (3 + k) * room;
        self->plain_corners[k] = columns + (6 + k) * room;
    }
    for (uint32_t t = 0; t < count; t++)
        bvh->triangles.items[t].material = t;
    FR_TRY(fr_bvh_arrange(self->arena->context, self->arena, bvh, self->operand_of, self->operand_count,
                          FR_BVH_MOST_IN_LEAF));
    fr_fine_box *boxes = self->node_boxes = fr_arena_array(self->arena, bvh->nodes.count, sizeof *boxes);
    if (!boxes)
        return FR_ERR_MEMORY;
    const fr_vec3 *at = self->positions.items;
    for (size_t n = bvh->nodes.count; n-- > 0;) {
        const fr_bvh_node *node = &bvh->nodes.items[n];
        if (node->second)
            boxes[n] = box_around(boxes[n + 1], boxes[node->second]);
        for (uint32_t t = node->first; !node->second && t < node->first + node->count; t++) {
            const uint32_t *corners = bvh->triangles.items[t].points;
            fr_fine_box box = box_around(box_of_point(at[corners[0]]), box_of_point(at[corners[1]]));
            box = box_around(box, box_of_point(at[corners[2]]));
#pragma GCC unroll 3
            for (int k = 0; k < 3; k++) {
                self->lows[k][t] = box.low[k];
                self->highs[k][t] = box.high[k];
                uint32_t unshared = (uint32_t)self->mesh->points.count + t;
                self->plain_corners[k][t] = (int32_t)(self->laps[corners[k]] == 1 ? corners[k] : unshared);
            }
            boxes[n] = t == node->first ? box : box_around(boxes[n], box);
        }
    }
    return FR_OK;
}

/* A bit for each triangle from `first` on that shares a corner with `own` round which no triangles cross. */
FR_SIMD_INLINE uint32_t plain_neighbours(const fr_arrangement *self, uint32_t own, uint32_t first)
{
    fr_ints equal = {0};
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++)
        equal |= (*(const fr_ints *)(self->plain_corners[k / 3] + first) ^ self->plain_corners[k % 3][own]) - 1;
    fr_floats signs = (fr_floats)equal;
    return (uint32_t)fr_floats_signs(&signs);
}

FR_SIMD_INLINE fr_status cross_leaves(pair_search *search, uint32_t a, uint32_t b)
{
    fr_arrangement *self = search->self;
    const fr_bvh_node *nodes = self->bvh.nodes.items;
    const fr_triangle *triangles = self->bvh.triangles.items;
    uint64_t near = 0; /* A byte for each triangle of `a`. */
    int64_t work = 4;
    for (uint32_t reaching = triangles_meeting(self, &nodes[a], &self->node_boxes[b]); reaching;
         reaching &= reaching - 1, work += 3) {
        uint32_t row = (uint32_t)__builtin_ctz(reaching), i = nodes[a].first + row;
        fr_fine_box box = {{self->lows[0][i], self->lows[1][i], self->lows[2][i]},
                           {self->highs[0][i], self->highs[1][i], self->highs[2][i]}};
        uint32_t met = triangles_meeting(self, &nodes[b], &box) & ~plain_neighbours(self, i, nodes[b].first);
        near |= (uint64_t)(met & (a == b ? ~1U << row : ~0U)) << FR_FLOAT_LANES * row;
    }
    size_t count = search->count;
    for (; near; near &= near - 1) {
        uint32_t bit = (uint32_t)__builtin_ctzll(near), *pair = search->pairs[count++].triangles;
        uint32_t own = triangles[nodes[a].first + bit / FR_FLOAT_LANES].material;
        uint32_t other = triangles[nodes[b].first + bit % FR_FLOAT_LANES].material;
        pair[0] = own < other ? own : other;
        pair[1] = own ^ other ^ pair[0];
    }
    search->count = count < BATCH ? count : 0;
    FR_TRY(count < BATCH ? FR_OK : fr_segments_add(self, search->pairs, count));
    return fr_arrangement_spend(self, work);
}

FR_AVX2 static fr_status cross_leaves_with_avx2(pair_search *search, uint32_t a, uint32_t b)
{
    return cross_leaves(search, a, b);
}

/* The two nodes are the same, or neither is under the other. */
static fr_status cross_nodes(pair_search *search, uint32_t a, uint32_t b)
{
    fr_arrangement *self = search->self;
    const fr_bvh_node *nodes = self->bvh.nodes.items;
    if (!boxes_meet(&self->node_boxes[a], &self->node_boxes[b]) || self->work_left-- < 0 ||
        (a == b && nodes[a].body != FR_NONE && self->operands[nodes[a].body].is_taken_clean))
        return FR_OK;
    if (!nodes[a].second && !nodes[b].second)
        return fr_has_avx2() ? cross_leaves_with_avx2(search, a, b) : cross_leaves(search, a, b);
    if (a == b) {
        FR_TRY(cross_nodes(search, a + 1, a + 1));
        FR_TRY(cross_nodes(search, nodes[a].second, nodes[a].second));
        return cross_nodes(search, a + 1, nodes[a].second);
    }
    fr_four_ints larger =
        self->node_boxes[a].high - self->node_boxes[a].low - (self->node_boxes[b].high - self->node_boxes[b].low);
    bool opens_a = nodes[a].second && (!nodes[b].second || (int64_t)larger[0] + larger[1] + larger[2] > 0);
    uint32_t opened = opens_a ? a : b, kept = opens_a ? b : a;
    FR_TRY(cross_nodes(search, opened + 1, kept));
    return cross_nodes(search, nodes[opened].second, kept);
}

fr_status fr_segments_find(fr_arrangement *self)
{
    pair_search search = {.self = self};
    FR_TRY(build_bvh(self));
    FR_TRY(cross_nodes(&search, 0, 0));
    return fr_segments_add(self, search.pairs, search.count);
}

fr_status fr_triangles_ahead(fr_arrangement *self, fr_vec3 from, fr_triangle_numbers *found)
{
    fr_fine_box path = box_of_point(from);
    path.high[0] = INT32_MAX / 2;
    found->count = 0;
    fr_bvh_walk walk;
    for (const fr_bvh_node *node = fr_bvh_begin(&walk, self->bvh.nodes.items, 0); node; node = fr_bvh_next(&walk)) {
        self->work_left--;
        if (!boxes_meet(&path, &self->node_boxes[node - walk.nodes]) || fr_bvh_open(&walk, node))
            continue;
        for (uint32_t met = triangles_meeting(self, node, &path); met; met &= met - 1)
            if (!fr_list_push(self->arena, found,
                              self->bvh.triangles.items[node->first + (uint32_t)__builtin_ctz(met)].material))
                return FR_ERR_MEMORY;
    }
    return fr_arrangement_spend(self, 5 * (int64_t)found->count);
}
