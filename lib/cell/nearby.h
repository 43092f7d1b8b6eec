/* The sites around a few that lie together in the tree. One search serves all their cells. */
#ifndef FR_CELL_NEARBY_H
#define FR_CELL_NEARBY_H

#include "base/simd.h"
#include "cell/site_tree.h"

#define FR_NEARBY_MOST 768
#define FR_NEARBY_SPARE 16
#define FR_NEARBY_ROOM (FR_NEARBY_MOST + FR_NEARBY_SPARE)

/* A float holds a site's position exactly, and its weight roughly. */
typedef struct fr_site_columns {
    _Alignas(32) uint32_t indices[FR_NEARBY_ROOM]; /* In the tree. */
    float x[FR_NEARBY_ROOM], y[FR_NEARBY_ROOM], z[FR_NEARBY_ROOM], weights[FR_NEARBY_ROOM];
    size_t count;
} fr_site_columns;

/* A cache of the latest search. Answers are the same whatever it holds. */
typedef struct fr_nearby {
    fr_site_columns found, around;
    const fr_site_tree *tree;
    const fr_site_node *group;
    double radius; /* `around` has every site this near to the group's bounds. 0 if those are too many. */
    uint8_t lanes[256][FR_FLOAT_LANES]; /* For each byte, the numbers of its bits. */
} fr_nearby;

/* NULL if there is no memory. */
fr_nearby *fr_nearby_make(fr_arena *arena);

/* Fills `found` with the site at `index` and those around it. None is left out whose squared distance is below the
 * number that it returns. */
double fr_nearby_find(fr_nearby *self, const fr_site_tree *tree, uint32_t index, bool uses_avx2);

/* Whether `around` has every site in a ball. */
bool fr_nearby_covers(const fr_nearby *self, fr_vec3 centre, double radius);

#endif
