/* Keeps a fragment's outer triangles from folding while the cracks that bound them slide. */
#ifndef FR_SHAPE_ROUGH_OUTER_H
#define FR_SHAPE_ROUGH_OUTER_H

#include "shape/rough/field.h"

typedef struct fr_outer_surface {
    const fr_rough_field *field;
    const fr_solid *source; /* The outer triangles as they were cut. */
    fr_solid surface;       /* Their parts, at rest. A part's `material` is the seed of its region in `source`. */
    fr_point *moved;        /* For each point of `surface`. */
    bool *is_stuck;         /* Likewise. Set where a move would fold a triangle or leave the surface. */
    bool *is_on_crack;      /* Likewise. */
} fr_outer_surface;

/* Moves the points near the cracks out of their way, and flips edges of `surface` to suit. Each triangle keeps its
 * face. */
fr_status fr_outer_surface_slide(fr_arena *scratch, fr_outer_surface *outer);

#endif
