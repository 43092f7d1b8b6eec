/* The patterns that are cuts and have no sites. `arena` holds what the cells point to. */
#ifndef FR_PATTERN_CUTS_H
#define FR_PATTERN_CUTS_H

#include "pattern/setting.h"

/* Slabs along each axis of the bounds, numbered along x first and z last. */
fr_status fr_slices_make(const fr_setting *setting, fr_arena *arena, fr_cells *cells);

/* Running bond. With `halves`, brick n is the cells 2n and 2n + 1, and all cells meet face to face; without, the top
 * and bottom of a brick each name one of their two neighbours. Some numbers have no cell. */
fr_status fr_bricks_make(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells);

/* The cells into which the caller's planes divide the bounds. */
fr_status fr_planes_make(const fr_setting *setting, fr_arena *arena, fr_cells *cells);

#endif
