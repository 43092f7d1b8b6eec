#include "cell/site_tree.h"

#include <assert.h>
#include <string.h>

#include "base/parallel.h"
#include "base/random.h"
#include "base/simd.h"

#define SUBTREE_SITES 2048 /* A thread takes a subtree with at most so many. */

typedef struct level {
    fr_context *context;
    const fr_site_tree *tree;
    size_t first_node;
    bool is_last; /* Whether its nodes are made with all below them. */
} level;

/* Moves the sites that lie below `limit` to the front, and counts them. It has no branch to mispredict. */
static size_t put_first(fr_site *sites, size_t count, int axis, double limit)
{
    fr_site *next = sites;
    for (fr_site *site = sites; site < sites + count; site++) {
        bool is_below = site->position.at[axis] < limit;
        fr_site moved = *site;
        *site = *next;
        *next = moved;
        next += is_below;
    }
    return (size_t)(next - sites);
}

/* Quickselect: afterwards no site before `middle` is beyond any site from `middle` on. Each pivot is first guessed as
 * if the sites lay evenly from `low` to `high`; after a poor guess it is a random site. */
static void split_at(fr_site *sites, size_t count, size_t middle, int axis, double low, double high)
{
    fr_random random = {(uint64_t)count};
    for (int poor_guesses = 0; middle > 0 && middle < count;) {
        bool guesses = poor_guesses < 2;
        /* The guess overshoots, so that the smaller part is likely to hold the middle. */
        double share = (double)middle / (double)count;
        share += copysign(sqrt(share * (1 - share) / (double)count), 0.5 - share);
        double pivot = guesses ? low + (high - low) * share
                               : sites[(size_t)(fr_random_unit(&random) * (double)(count - 1))].position.at[axis];
        size_t below = put_first(sites, count, axis, pivot);
        if (below == 0 && !guesses) {
            below = put_first(sites, count, axis, nextafter(pivot, INFINITY));
            if (below >= middle)
                return;
        }
        size_t left = below > middle ? below : count - below;
        poor_guesses += 4 * left > 3 * count;
        *(below > middle ? &high : &low) = pivot;
        if (below <= middle) {
            sites += below;
            middle -= below;
        }
        count = left;
    }
}

static void fill_columns(const fr_site_tree *tree, const fr_site_node *leaf)
{
    for (size_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        tree->x[i] = (float)tree->sites[i].position.x;
        tree->y[i] = (float)tree->sites[i].position.y;
        tree->z[i] = (float)tree->sites[i].position.z;
        tree->weights[i] = (float)tree->sites[i].weight;
        tree->sites[i].lift =
            (fr_vec3_dot(tree->sites[i].position, tree->sites[i].position) - tree->sites[i].weight) / 2;
    }
}

static void make_node(const fr_site_tree *tree, size_t index)
{
    fr_site_node *node = &tree->nodes[index];
    fr_site *sites = tree->sites + node->first;
    fr_bounds bounds = fr_bounds_empty();
    double most_weight = -INFINITY;
    for (const fr_site *site = sites; site < sites + node->count; site++) {
        fr_bounds_add(&bounds, site->position);
        most_weight = fr_max(most_weight, site->weight);
    }
    node->bounds = bounds;
    node->most_weight = most_weight;
    if (index >= tree->first_leaf) {
        fill_columns(tree, node);
        return;
    }
    int axis = fr_vec3_dominant(fr_bounds_size(bounds));
    uint32_t half = node->count / 2;
    split_at(sites, node->count, half, axis, bounds.low.at[axis], bounds.high.at[axis]);
    tree->nodes[2 * index + 1] = (fr_site_node){.first = node->first, .count = half};
    tree->nodes[2 * index + 2] = (fr_site_node){.first = node->first + half, .count = node->count - half};
}

static fr_status make_subtree(fr_context *context, const fr_site_tree *tree, size_t root)
{
    for (size_t first = root, width = 1; first <= 2 * (size_t)tree->first_leaf; first = 2 * first + 1, width *= 2) {
        for (size_t n = first; n < first + width; n++) {
            if (tree->nodes[n].count > 4096 || n % 256 == 255)
                FR_TRY(fr_context_poll(context, 0));
            make_node(tree, n);
        }
    }
    return FR_OK;
}

static fr_status begin_tree(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count)
{
    assert(count > 0);
    size_t leaf_count = 1;
    while (leaf_count * FR_SITE_TREE_LEAF_SITES < count)
        leaf_count *= 2;
    fr_site_node *nodes = fr_arena_array(arena, 2 * leaf_count - 1, sizeof *nodes);
    size_t room = count + FR_FLOAT_LANES;
    float *x = fr_arena_array(arena, room, 4 * sizeof *x);
    if (!nodes || !x)
        return FR_ERR_MEMORY;
    for (size_t k = 0; k < 4; k++)
        memset(x + k * room + count, 0, FR_FLOAT_LANES * sizeof *x);
    *tree = (fr_site_tree){sites, count, x, x + room, x + 2 * room, x + 3 * room, nodes, (uint32_t)leaf_count - 1};
    nodes[0] = (fr_site_node){.count = (uint32_t)count};
    return FR_OK;
}

fr_status fr_site_tree_build(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count)
{
    FR_TRY(begin_tree(tree, arena, sites, count));
    return make_subtree(arena->context, tree, 0);
}

static fr_status make_range(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const level *work = job;
    for (size_t n = work->first_node + first; n < work->first_node + end; n++) {
        if (work->is_last)
            FR_TRY(make_subtree(work->context, work->tree, n));
        else
            make_node(work->tree, n);
    }
    return FR_OK;
}

fr_status fr_site_tree_build_in_parallel(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count)
{
    FR_TRY(begin_tree(tree, arena, sites, count));
    level work = {.context = arena->context, .tree = tree};
    for (size_t width = 1; !work.is_last; width *= 2) {
        work.first_node = width - 1;
        work.is_last = count <= width * SUBTREE_SITES;
        FR_TRY(fr_parallel_within(arena->context, width, 1, make_range, &work));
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
