/* Cells from a planar map, whose pieces may have any shape, and holes. They run through the solid along `axis`. */
#ifndef FR_PATTERN_MOSAIC_H
#define FR_PATTERN_MOSAIC_H

#include "geometry/delaunay.h"
#include "pattern/pattern.h"

/* A straight border between two points, and the pieces beside it as seen from the positive end of `axis`. */
typedef struct fr_border {
    uint32_t from, to, left, right;
} fr_border;

/* Points are the x and y of fr_frame_place with the setting's basis, so the solid lies within fr_frame_bounds. Borders
 * meet only at their ends. They may reach beyond the bounds, and none is needed along them. Where borders do cross, or
 * leave a piece open, the cells still tile the bounds, but only roughly as drawn. */
typedef struct fr_mosaic {
    FR_LIST(fr_vec2) points;
    FR_LIST(fr_border) borders;
    size_t piece_count;
} fr_mosaic;

/* Makes convex prisms that meet face to face, and sets their `pieces`. They point into `arena`, but not into the map.
 */
fr_status fr_mosaic_cells(const fr_setting *setting, fr_arena *arena, const fr_mosaic *map, fr_cells *cells);

#endif
