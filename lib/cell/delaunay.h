/* The Delaunay triangulation of a rectangle's corners and of whole points in it. Every sign is exact. */
#ifndef FR_CELL_DELAUNAY_H
#define FR_CELL_DELAUNAY_H

#include "base/arena.h"
#include "cell/grid.h"

/* Within FR_GRID_REACH. */
typedef struct fr_flat_point {
    int32_t at[2];
} fr_flat_point;

/* Triangle t has the edges 3t, 3t + 1 and 3t + 2, counter-clockwise. */
typedef struct fr_delaunay_edge {
    uint32_t from; /* The point where it starts. */
    uint32_t twin; /* The same edge in the triangle beyond, or FR_NONE on a side of the rectangle. */
} fr_delaunay_edge;

typedef struct fr_delaunay {
    fr_flat_point *points; /* Distinct, and in an order of their own. */
    fr_delaunay_edge *edges;
    uint32_t *order; /* Of the triangles, with neighbours near each other. */
    uint32_t point_count, triangle_count;
} fr_delaunay;

static inline uint32_t fr_delaunay_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

/* The rectangle has an area. Points lie in it or on its sides, and may repeat. There are fewer than 2^29. */
fr_status fr_delaunay_make(fr_arena *arena, fr_flat_point low, fr_flat_point high, const fr_flat_point *points,
                           size_t count, fr_delaunay *mesh);

#endif
