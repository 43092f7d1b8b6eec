/* The integer space in which cells are built and every sign is decided.
 *
 * It is a linear image of the solid's lattice: scaled by a power of two, and turned or
 * stretched where a pattern measures distance in a way of its own. */
#ifndef FR_CELL_GRID_H
#define FR_CELL_GRID_H

#include "mesh/solid.h"

#define FR_GRID_REACH 0x1p25 /* No coordinate, and no component of a plane's normal, is further from 0. */
#define FR_GRID_PADDING 32   /* Between the solid and the box from which cells are cut. */

/* A linear map with a positive determinant. */
typedef struct fr_frame {
    fr_vec3 rows[3];
} fr_frame;

typedef struct fr_grid {
    fr_lattice lattice;
    fr_frame forward; /* From the lattice to the grid. */
    fr_frame back;
    double scale;     /* Grid units in one world unit, as the frame measures it. */
    double unit;      /* The most lattice steps that one grid unit spans. */
    fr_bounds bounds; /* Of the solid, padded, in whole units. */
} fr_grid;

static inline fr_vec3 fr_frame_apply(const fr_frame *frame, fr_vec3 v)
{
    return fr_vec3_make(fr_vec3_dot(frame->rows[0], v), fr_vec3_dot(frame->rows[1], v), fr_vec3_dot(frame->rows[2], v));
}

/* The nearest whole number, for sizes below 2^51. */
static inline double fr_round(double value)
{
    return (value + 0x1.8p52) - 0x1.8p52;
}

static inline fr_vec3 fr_vec3_round(fr_vec3 v)
{
    return fr_vec3_make(fr_round(v.x), fr_round(v.y), fr_round(v.z));
}

fr_frame fr_frame_identity(void);

/* Where a world position lies as the frame sees it, in world units from the middle of the solid. */
fr_vec3 fr_frame_place(const fr_frame *frame, const fr_solid *solid, fr_vec3 position);

/* The solid's bounds as the frame sees them. */
fr_bounds fr_frame_bounds(const fr_frame *frame, const fr_solid *solid);

/* The finest grid that holds the solid. */
fr_grid fr_grid_fit(const fr_solid *solid, const fr_frame *frame);

fr_vec3 fr_grid_from_world(const fr_grid *grid, fr_vec3 position);

/* By how much normal · x on the grid changes over one world unit across a plane with this normal. */
double fr_grid_slope(const fr_grid *grid, fr_vec3 normal);

static inline fr_vec3 fr_grid_normal_to_lattice(const fr_grid *grid, fr_vec3 normal)
{
    const fr_vec3 *rows = grid->forward.rows;
    fr_vec3 sum = fr_vec3_step(fr_vec3_make(0, 0, 0), rows[0], normal.x);
    return fr_vec3_step(fr_vec3_step(sum, rows[1], normal.y), rows[2], normal.z);
}

/* The unit normal in world space of a plane with this normal on the grid. */
static inline fr_vec3 fr_grid_normal_to_world(const fr_grid *grid, fr_vec3 normal)
{
    return fr_vec3_unit(fr_grid_normal_to_lattice(grid, normal));
}

#endif
