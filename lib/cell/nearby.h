/* The sites around a few that lie together in the tree. One search serves all their cells. */
#ifndef FR_CELL_NEARBY_H
#define FR_CELL_NEARBY_H

#include "cell/lanes.h"
#include "cell/site_tree.h"

#define FR_NEARBY_MOST 768

/* Zero it once. What it answers never depends on what it was asked before. */
typedef struct fr_nearby {
    const fr_site_tree *tree;
    const fr_site_node *group;
    double radius; /* It holds every site this near to the group's bounds. 0 if those are too many. */
    size_t count;
    uint32_t indices[FR_NEARBY_MOST];
    float places[3][FR_NEARBY_MOST + FR_FLOAT_LANES]; /* From the low corner of the group's bounds. */
} fr_nearby;

/* Lists other sites around the one at `index`, roughly nearest first, and returns how many. None is left out whose
 * squared distance is below `*covered`. `found` is room for FR_NEARBY_MOST. */
size_t fr_nearby_list(fr_nearby *self, const fr_site_tree *tree, uint32_t index, uint32_t *found, double *covered);

#endif
