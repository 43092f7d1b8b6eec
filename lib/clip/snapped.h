/* A solid as it lies on the grid of one set of cells. */
#ifndef FR_CLIP_SNAPPED_H
#define FR_CLIP_SNAPPED_H

#include "cell/cell.h"
#include "pattern/occupancy.h"

typedef struct fr_grid_box {
    int32_t low[3], high[3];
} fr_grid_box;

/* The sum of its three sides. */
static inline int32_t fr_grid_box_extent(const fr_grid_box *box)
{
    return box->high[0] - box->low[0] + box->high[1] - box->low[1] + box->high[2] - box->low[2];
}

static inline bool fr_grid_boxes_meet(const fr_grid_box *a, const fr_grid_box *b)
{
    /* The vectors run on from the low corner, and lead up to the high one. */
    fr_four_ints low_a = *(const fr_four_ints *)a, low_b = *(const fr_four_ints *)b;
    fr_four_ints high_a = *(const fr_four_ints *)&a->low[2], high_b = *(const fr_four_ints *)&b->low[2];
    high_a = __builtin_shufflevector(high_a, high_a, 1, 2, 3, 3);
    high_b = __builtin_shufflevector(high_b, high_b, 1, 2, 3, 3);
    return (fr_four_signs((high_a - low_b) | (high_b - low_a)) & 7) == 0;
}

static inline fr_grid_box fr_grid_box_around(const fr_bounds *bounds, double margin)
{
    fr_grid_box box;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        box.low[k] = (int32_t)(bounds->low.at[k] - margin) - 1;
        box.high[k] = (int32_t)(bounds->high.at[k] + margin) + 1;
    }
    return box;
}

typedef struct fr_swept_box fr_swept_box;
typedef struct fr_wide_node fr_wide_node;

/* `points` and `boxes` end with a spare item, so that a vector can be loaded from each of the others. */
typedef struct fr_snapped {
    const fr_solid *solid;
    const fr_grid *grid;
    fr_point *points;                /* For each of the solid's points. */
    fr_point *places;                /* The same on the lattice: the solid's own, unless they were moved onto a wall. */
    fr_grid_box *boxes;              /* For each of the solid's nodes. */
    const fr_swept_box *swept_boxes; /* Likewise, or NULL: see clip/swept_box.h. */
    const fr_wide_node *wide_nodes;  /* See clip/wide_nodes.h. */
    uint32_t *wide_of;               /* For each of the solid's nodes: the wide one in its place, or FR_NONE. */
    uint32_t most_unsorted;          /* Triangles in a node that needs no wide one. */
    fr_occupancy *occupancy;         /* Or NULL. */
    double rounding; /* How far rounding may have put a point of the solid off a wall, in lattice steps. */
    double error;    /* How far a point may have moved, in lattice steps. */
} fr_snapped;

fr_status fr_snapped_make(fr_snapped *snapped, fr_arena *arena, const fr_solid *solid, const fr_cells *cells);

#endif
