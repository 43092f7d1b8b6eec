/* What all prisms over a triangulation of the solid's bounds share. Points are on the grid, across its third axis. */
#ifndef FR_CELL_TRIANGLES_H
#define FR_CELL_TRIANGLES_H

#include "cell/cell.h"
#include "geometry/delaunay.h"

typedef struct fr_rectangle {
    double low[2], high[2];
    double margins[2]; /* Points this near a side, within or without, are moved onto it. */
} fr_rectangle;

fr_rectangle fr_rectangle_fit(const fr_grid *grid, const fr_solid *solid);

/* Rounds a position to a point that can be a prism's corner. False if it is outside the rectangle. */
bool fr_rectangle_snap(const fr_rectangle *box, fr_vec3 position, fr_vec2 *point);

/* The wall whose inside is to the left of an edge. */
fr_plane fr_prism_wall(const fr_delaunay *mesh, uint32_t edge, uint32_t neighbour);

/* Sets the cells' `walls` across an axis from the edges that run across it. */
fr_status fr_prism_walls_find(fr_arena *arena, fr_arena *scratch, const fr_delaunay *mesh, int axis, fr_cells *cells);

#endif
