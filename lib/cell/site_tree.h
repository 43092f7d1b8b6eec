/* A k-d tree of weighted sites. */
#ifndef FR_CELL_SITE_TREE_H
#define FR_CELL_SITE_TREE_H

#include "base/arena.h"
#include "geometry/vector.h"

#define FR_SITE_TREE_MOST_DEPTH 40
#define FR_SITE_TREE_LEAF_SITES 12 /* At most. */

typedef struct fr_site {
    fr_vec3 position;
    double lift; /* Half of its squared distance from the origin less its weight. Set with the tree. */
    double weight;
    uint32_t number;
} fr_site;

/* The children of node n are 2n + 1 and 2n + 2. */
typedef struct fr_site_node {
    fr_bounds bounds;
    double most_weight;
    uint32_t first, count;
} fr_site_node;

typedef struct fr_site_tree {
    fr_site *sites;
    size_t site_count;
    float *x, *y, *z, *weights; /* The sites again, in columns that have a spare vector at the end. */
    fr_site_node *nodes;
    uint32_t first_leaf; /* This node and all after it are leaves. */
} fr_site_tree;

typedef struct fr_near_site {
    double squared_distance;
    uint32_t index; /* In the tree's `sites`. */
} fr_near_site;

/* Reorders `sites`, of which there is at least one, and keeps pointing to them. */
fr_status fr_site_tree_build(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count);

/* The same tree, made on all the call's threads. A parallel task cannot use it. */
fr_status fr_site_tree_build_in_parallel(fr_site_tree *tree, fr_arena *arena, fr_site *sites, size_t count);

/* Finds up to `most` sites nearest to a position, nearest first, leaving weights aside. Returns how many. */
size_t fr_site_tree_nearest(const fr_site_tree *tree, fr_vec3 position, fr_near_site *found, size_t most);

/* A walk over the tree that takes the nearer child first. */
typedef struct fr_site_walk {
    fr_near_site pending[FR_SITE_TREE_MOST_DEPTH]; /* Nodes, each with the distance of its bounds. */
    size_t count;
} fr_site_walk;

static inline void fr_site_walk_begin(fr_site_walk *walk)
{
    walk->pending[0] = (fr_near_site){0, 0};
    walk->count = 1;
}

static inline void fr_site_walk_open(fr_site_walk *walk, const fr_site_tree *tree, uint32_t node, fr_vec3 position)
{
    uint32_t child = 2 * node + 1;
    double first = fr_bounds_squared_distance(&tree->nodes[child].bounds, position);
    double second = fr_bounds_squared_distance(&tree->nodes[child + 1].bounds, position);
    uint32_t swapped = second < first;
    walk->pending[walk->count++] = (fr_near_site){fr_max(first, second), child + 1 - swapped};
    walk->pending[walk->count++] = (fr_near_site){fr_min(first, second), child + swapped};
}

#endif
