#include "cell/site_tree.h"

#include "base/random.h"

/* Hoare's selection: afterwards no site before `middle` is beyond any site from `middle` on. */
static void split_at(fr_site *sites, ptrdiff_t count, ptrdiff_t middle, int axis)
{
    fr_random random = {(uint64_t)count};
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        ptrdiff_t i = low, j = high, pick = (ptrdiff_t)(fr_random_unit(&random) * (double)(high - low));
        double pivot = sites[low + pick].position.at[axis];
        while (i <= j) {
            while (sites[i].position.at[axis] < pivot)
                i++;
            while (sites[j].position.at[axis] > pivot)
                j--;
            if (i <= j) {
                fr_site moved = sites[i];
                sites[i++] = sites[j];
                sites[j--] = moved;
            }
        }
        if (j < middle)
            low = i;
        if (middle < i)
            high = j;
    }
}

fr_status fr_site_tree_build(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count)
{
    size_t leaf_count = 1;
    while (leaf_count * FR_SITE_TREE_LEAF_SITES < count)
        leaf_count *= 2;
    fr_site_node *nodes = fr_arena_array(arena, 2 * leaf_count - 1, sizeof *nodes);
    if (!nodes)
        return FR_ERR_MEMORY;
    *tree = (fr_site_tree){sites, count, nodes, (uint32_t)leaf_count - 1};

    nodes[0] = (fr_site_node){.count = (uint32_t)count};
    for (size_t n = 0; n < 2 * leaf_count - 1; n++) {
        fr_site_node *node = &nodes[n];
        if (node->count > 4096 || n % 256 == 255)
            FR_TRY(fr_context_poll(arena->context, 0));
        node->bounds = fr_bounds_empty();
        node->most_weight = -INFINITY;
        for (const fr_site *site = sites + node->first; site < sites + node->first + node->count; site++) {
            fr_bounds_add(&node->bounds, site->position);
            node->most_weight = fr_max(node->most_weight, site->weight);
        }
        if (n >= tree->first_leaf)
            continue;
        uint32_t half = node->count / 2;
        split_at(sites + node->first, node->count, half, fr_vec3_dominant(fr_bounds_size(node->bounds)));
        nodes[2 * n + 1] = (fr_site_node){.first = node->first, .count = half};
        nodes[2 * n + 2] = (fr_site_node){.first = node->first + half, .count = node->count - half};
    }
    return FR_OK;
}

size_t fr_site_tree_nearest(const fr_site_tree *tree, fr_vec3 position, fr_near_site *found, size_t most)
{
    size_t count = 0;
    double limit = INFINITY;
    fr_site_walk walk;
    for (fr_site_walk_begin(&walk); walk.count;) {
        fr_near_site next = walk.pending[--walk.count];
        if (next.squared_distance >= limit)
            continue;
        if (next.index < tree->first_leaf) {
            fr_site_walk_open(&walk, tree, next.index, position);
            continue;
        }
        const fr_site_node *leaf = &tree->nodes[next.index];
        for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
            fr_vec3 offset = fr_vec3_sub(tree->sites[i].position, position);
            double squared = fr_vec3_dot(offset, offset);
            if (squared >= limit)
                continue;
            size_t slot = count < most ? count++ : most - 1;
            for (; slot > 0 && found[slot - 1].squared_distance > squared; slot--)
                found[slot] = found[slot - 1];
            found[slot] = (fr_near_site){squared, i};
            if (count == most)
                limit = found[most - 1].squared_distance;
        }
    }
    return count;
}
