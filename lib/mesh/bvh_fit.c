/* Finds the boxes of a BVH's nodes. */
#include "base/pass.h"
#include "mesh/bvh.h"
#include "mesh/packet.h"

#define BATCH 64 /* Nodes. */

/* Lists the leaves, or else the other nodes, of a batch. A branch on that could not be predicted. */
static inline size_t list_nodes(const fr_bvh_node *nodes, size_t first, size_t end, bool wants_leaves,
                                uint32_t list[BATCH])
{
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        list[count] = (uint32_t)i;
        count += (nodes[i].second == 0) == wants_leaves;
    }
    return count;
}

/* Coordinates are exact as floats, whose least and greatest every processor finds four at a time. */
static inline void fit_leaf(const fr_point *points, const fr_triangle *triangles, fr_bvh_node *leaf)
{
    fr_four_floats low = (fr_four_floats){0} + INFINITY, high = -low;
    for (size_t t = 0; t < leaf->count; t++) {
        fr_four_floats at[3];
#pragma GCC unroll 3
        for (int c = 0; c < 3; c++)
            at[c] = __builtin_convertvector(fr_point_lanes(&points[triangles[t].points[c]]), fr_four_floats);
        low = fr_four_least(low, fr_four_least(fr_four_least(at[0], at[1]), at[2]));
        high = fr_four_greatest(high, fr_four_greatest(fr_four_greatest(at[0], at[1]), at[2]));
    }
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        leaf->low[k] = (int32_t)low[k];
        leaf->high[k] = (int32_t)high[k];
    }
}

static void fit_leaves(void *job, size_t first, size_t end)
{
    const fr_solid *solid = job;
    fr_bvh_node *nodes = solid->nodes.items;
    for (; first < end; first += BATCH) {
        uint32_t leaves[BATCH];
        size_t count = list_nodes(nodes, first, fr_pass_stretch_end(first, BATCH, end), true, leaves);
        for (size_t i = 0; i < count; i++)
            fit_leaf(solid->points.items, solid->triangles.items + nodes[leaves[i]].first, &nodes[leaves[i]]);
    }
}

/* All later nodes have their boxes. */
static void fit_inner_nodes(fr_bvh_node *nodes, size_t first, size_t end)
{
    uint32_t inner[BATCH];
    for (size_t i = list_nodes(nodes, first, end, false, inner); i-- > 0;) {
        fr_bvh_node *node = &nodes[inner[i]];
        const fr_bvh_node *a = node + 1, *b = &nodes[node->second];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            node->low[k] = a->low[k] < b->low[k] ? a->low[k] : b->low[k];
            node->high[k] = a->high[k] > b->high[k] ? a->high[k] : b->high[k];
        }
        node->first = a->first;
        node->count = a->count + b->count;
    }
}

fr_status fr_bvh_fit(fr_context *context, fr_solid *solid)
{
    FR_TRY(fr_pass_run(context, solid->may_use_threads, (fr_pass){solid->nodes.count, fit_leaves, NULL, solid}));
    for (size_t end = solid->nodes.count, first; end > 0; end = first) {
        first = (end - 1) / BATCH * BATCH;
        FR_TRY(end % FR_PASS_GRAIN == 0 ? fr_context_check(context) : FR_OK);
        fit_inner_nodes(solid->nodes.items, first, end);
    }
    return FR_OK;
}
