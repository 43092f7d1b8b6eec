/* The solid's bounds on an unturned grid, and what all patterns of cuts do with them. */
#ifndef FR_PATTERN_SPAN_H
#define FR_PATTERN_SPAN_H

#include "cell/cell.h"

#define FR_MOST_CUT_CELLS 10000000

/* All in grid units. */
typedef struct fr_span {
    fr_grid grid;
    fr_bounds bounds; /* Without padding. */
    fr_vec3 size;
    fr_vec3 rounding; /* A cut that is this near a side counts as lying on it. */
    double step;      /* Of the lattice. */
} fr_span;

fr_span fr_span_make(const fr_solid *solid);

/* Fails, naming `parameter`, if `count` cells are too many. */
fr_status fr_span_check_count(fr_context *context, const char *parameter, double count);

/* Gives `cells` the walls between `count` layers of thickness `pitch` from the low side on, unless they are too thin.
 */
fr_status fr_span_divide(const fr_span *span, fr_arena *arena, const char *parameter, int axis, double pitch,
                         size_t count, fr_cells *cells);

static inline fr_plane fr_plane_across(int axis, double place)
{
    fr_plane plane = {.offset = place, .neighbour = FR_NONE};
    plane.normal.at[axis] = 1;
    return plane;
}

/* Keeps what is inside the plane or, if `beyond`, what is outside it. */
static inline fr_status fr_cell_keep_side(fr_cell *cell, fr_plane plane, bool beyond, uint32_t neighbour)
{
    if (beyond) {
        plane.normal = fr_vec3_sub(fr_vec3_make(0, 0, 0), plane.normal);
        plane.offset = 0 - plane.offset;
    }
    plane.neighbour = neighbour;
    return fr_cell_cut(cell, &plane);
}

#endif
