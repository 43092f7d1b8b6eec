/* The nodes of a bounding volume hierarchy on the lattice, and the walks over it. mesh/bvh.h builds one. */
#ifndef FR_GEOMETRY_BVH_H
#define FR_GEOMETRY_BVH_H

#include <assert.h>
#include <stddef.h>

#include "geometry/lattice.h"

#define FR_BVH_MOST_DEPTH 96
#define FR_BVH_MOST_IN_LEAF 8 /* Triangles, unless the builder is told otherwise. */

/* Nodes are stored depth first from the root at 0: the first child follows its parent. */
typedef struct fr_bvh_node {
    int32_t low[3], high[3];
    uint32_t first, count; /* The triangles under it, which are consecutive. */
    uint32_t second;       /* The other child, or 0 in a leaf. */
    uint32_t body;         /* The body that holds all its triangles, or FR_NONE above the bodies. */
} fr_bvh_node;

static inline fr_bounds fr_bvh_bounds(const fr_bvh_node *node)
{
    return (fr_bounds){fr_vec3_make(node->low[0], node->low[1], node->low[2]),
                       fr_vec3_make(node->high[0], node->high[1], node->high[2])};
}

static inline double fr_bvh_squared_distance(const fr_bvh_node *node, fr_vec3 point)
{
    fr_bounds bounds = fr_bvh_bounds(node);
    return fr_bounds_squared_distance(&bounds, point);
}

/* A depth-first walk, in which the caller decides which nodes to open:
 *
 *     fr_bvh_walk walk;
 *     for (const fr_bvh_node *node = fr_bvh_begin(&walk, nodes, 0); node; node = fr_bvh_next(&walk))
 *         if (is_wanted(node) && !fr_bvh_open(&walk, node))
 *             use_leaf(node);
 */
typedef struct fr_bvh_walk {
    const fr_bvh_node *nodes;
    size_t count;
    uint32_t pending[FR_BVH_MOST_DEPTH + 2];
} fr_bvh_walk;

static inline const fr_bvh_node *fr_bvh_begin(fr_bvh_walk *walk, const fr_bvh_node *nodes, uint32_t root)
{
    walk->nodes = nodes;
    walk->count = 0;
    return &nodes[root];
}

/* NULL at the end. */
static inline const fr_bvh_node *fr_bvh_next(fr_bvh_walk *walk)
{
    return walk->count ? &walk->nodes[walk->pending[--walk->count]] : NULL;
}

/* Makes the children of an inner node come next, with the second one first if `reversed`. */
static inline void fr_bvh_open_in_order(fr_bvh_walk *walk, const fr_bvh_node *node, bool reversed)
{
    assert(node->second && walk->count <= FR_BVH_MOST_DEPTH);
    uint32_t first = (uint32_t)(node - walk->nodes) + 1;
    walk->pending[walk->count++] = reversed ? first : node->second;
    walk->pending[walk->count++] = reversed ? node->second : first;
}

/* Makes the node's children come next, or returns false for a leaf. */
static inline bool fr_bvh_open(fr_bvh_walk *walk, const fr_bvh_node *node)
{
    if (node->second)
        fr_bvh_open_in_order(walk, node, false);
    return node->second;
}

#define FR_SEARCH_LEAVES 16

/* Whether to enter a node. */
typedef bool (*fr_node_test)(const void *query, uint32_t index);

/* A second walk, for the rays of winding numbers: it finds leaves in no set order, and no branch depends on the test.
 * On scans of 6,000 and 100,000 triangles such a ray takes a tenth less time than with fr_bvh_walk.
 * Pass the same `meets` and `query` to both functions, and the test is inlined. */
typedef struct fr_search {
    const fr_bvh_node *nodes;
    size_t inner_count, leaf_count;
    uint32_t inner[FR_BVH_MOST_DEPTH + 2], leaves[FR_SEARCH_LEAVES + 2];
} fr_search;

static inline __attribute__((always_inline)) void fr_search_try(fr_search *self, uint32_t index, fr_node_test meets,
                                                                const void *query)
{
    size_t passes = meets(query, index), is_leaf = self->nodes[index].second == 0;
    self->inner[self->inner_count] = self->leaves[self->leaf_count] = index;
    self->inner_count += passes & ~is_leaf;
    self->leaf_count += passes & is_leaf;
}

static inline __attribute__((always_inline)) void fr_search_begin(fr_search *self, const fr_bvh_node *nodes,
                                                                  uint32_t root, fr_node_test meets, const void *query)
{
    self->nodes = nodes;
    self->inner_count = self->leaf_count = 0;
    fr_search_try(self, root, meets, query);
}

/* The next leaf, or NULL. */
static inline __attribute__((always_inline)) const fr_bvh_node *fr_search_next(fr_search *self, fr_node_test meets,
                                                                               const void *query)
{
    while (self->inner_count && self->leaf_count < FR_SEARCH_LEAVES) {
        uint32_t index = self->inner[--self->inner_count];
        fr_search_try(self, self->nodes[index].second, meets, query);
        fr_search_try(self, index + 1, meets, query);
    }
    return self->leaf_count ? &self->nodes[self->leaves[--self->leaf_count]] : NULL;
}

#endif
