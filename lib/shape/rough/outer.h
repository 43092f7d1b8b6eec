/* Keeps a fragment's outer triangles from folding while the cracks that bound them slide. */
#ifndef FR_SHAPE_ROUGH_OUTER_H
#define FR_SHAPE_ROUGH_OUTER_H

#include "shape/rough/region.h"

typedef struct fr_outer_surface {
    const fr_solid *source; /* The outer triangles as they were cut. */
    fr_solid surface;       /* Their parts, at rest. A part's `material` is the seed of its region in `source`. */
    const fr_point *moved;  /* For each point of `surface`. */
    bool *is_stuck;         /* Likewise. Set where a move would fold a triangle or leave its region. */
} fr_outer_surface;

/* Flips edges of `surface` within regions to suit the moved points. Each triangle keeps its region. */
fr_status fr_outer_surface_slide(fr_arena *scratch, fr_outer_surface *outer);

#endif
