#include "clip/wide_nodes.h"

#include <string.h>

#include "clip/swept_box.h"

/* A node with at most so many triangles is cheaper to take at once than to open. That grows with a cell's share. */
#define FEWEST_UNSORTED 8
#define MOST_UNSORTED 64
#define LEAVES_IN_A_CELL 4

/* The number of a node's triangles if it is worth opening, or else 0. */
static inline uint32_t weight_of(const fr_snapped *snapped, uint32_t index)
{
    const fr_bvh_node *node = &snapped->solid->nodes.items[index];
    return node->count & -(uint32_t)((node->second != 0) &
                                     (node->count > (fr_swept_box_of(snapped, index) ? 0 : snapped->most_unsorted)));
}

/* Opens the heaviest child until the lanes are full, and returns how many it fills. */
static size_t choose_children(const fr_snapped *snapped, uint32_t root, uint32_t *nodes, uint32_t *weights)
{
    size_t count = 1;
    weights[0] = weight_of(snapped, nodes[0] = root);
    for (size_t heaviest = 0; count < FR_FLOAT_LANES && weights[heaviest]; count++) {
        weights[count] = weight_of(snapped, nodes[count] = snapped->solid->nodes.items[nodes[heaviest]].second);
        weights[heaviest] = weight_of(snapped, ++nodes[heaviest]);
        uint64_t most = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < FR_FLOAT_LANES; i++) {
            uint64_t key = (uint64_t)weights[i] * FR_FLOAT_LANES + i;
            most = key > most ? key : most;
        }
        heaviest = most % FR_FLOAT_LANES;
    }
    return count;
}

typedef FR_LIST(uint32_t) node_list;

/* Adds the children that are to be wide nodes too to `roots`, which has room. */
static void make_node(const fr_snapped *snapped, uint32_t root, node_list *roots, fr_wide_node *out)
{
    uint32_t weights[FR_FLOAT_LANES] = {0};
    size_t count = choose_children(snapped, root, out->nodes, weights);
    for (size_t i = 0; i < FR_FLOAT_LANES; i++) {
        const fr_grid_box *box = &snapped->boxes[out->nodes[i] = out->nodes[i < count ? i : 0]];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            out->middles[k][i] = (float)(box->high[k] + box->low[k]) / 2;
            out->halves[k][i] = (float)(box->high[k] - box->low[k]) / 2;
        }
        out->halves[0][i] -= (float)(i >= count) * 0x1p30F;
        out->wide[i] = fr_choose(weights[i], (uint32_t)roots->count, FR_NONE);
        roots->items[roots->count] = out->nodes[i];
        roots->count += weights[i] != 0;
    }
}

fr_status fr_wide_nodes_make(fr_snapped *snapped, fr_arena *arena, size_t cell_count)
{
    const fr_solid *solid = snapped->solid;
    double share = (double)solid->triangles.count / (double)(cell_count + 1);
    snapped->most_unsorted = (uint32_t)fr_clamp(share / LEAVES_IN_A_CELL, FEWEST_UNSORTED, MOST_UNSORTED);
    node_list roots = {0};
    FR_LIST(fr_wide_node) made = {0};
    snapped->wide_of = fr_arena_array(arena, solid->nodes.count, sizeof *snapped->wide_of);
    if (!snapped->wide_of)
        return FR_ERR_MEMORY;
    memset(snapped->wide_of, 0xff, solid->nodes.count * sizeof *snapped->wide_of);
    for (size_t b = 0; b < solid->bodies.count; b++)
        if (!fr_list_push(arena, &roots, solid->bodies.items[b].root))
            return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < roots.count; i++) {
        FR_TRY(fr_context_tick(arena->context, i, SIZE_MAX));
        if (!fr_list_reserve(arena, &roots, roots.count + FR_FLOAT_LANES) || !fr_list_resize(arena, &made, i + 1))
            return FR_ERR_MEMORY;
        snapped->wide_of[roots.items[i]] = i;
        make_node(snapped, roots.items[i], &roots, &made.items[i]);
    }
    snapped->wide_nodes = made.items;
    return FR_OK;
}
