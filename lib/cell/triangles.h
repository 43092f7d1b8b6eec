/* Shards: the Delaunay triangles of the sites and the four corners of the solid's bounds, extruded. */
#ifndef FR_CELL_TRIANGLES_H
#define FR_CELL_TRIANGLES_H

#include "cell/voronoi.h"

/* Extrudes along the frame's third axis. Sites beside the bounds are left out, and weights are not read.
 * A cell's number is its triangle's, not a site's. `cells` points into `arena`, but not into the input. */
fr_status fr_triangles_make(fr_arena *arena, const fr_solid *solid, const fr_voronoi_input *input, fr_cells *cells);

#endif
