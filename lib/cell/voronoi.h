/* Voronoi cells, and power cells where sites have weights. */
#ifndef FR_CELL_VORONOI_H
#define FR_CELL_VORONOI_H

#include "cell/cell.h"

typedef struct fr_voronoi_input {
    const fr_vec3 *sites;  /* In world space. Of equal sites the first counts. */
    const double *weights; /* In squared world units, or NULL. */
    size_t count;
    fr_frame frame; /* Distances are measured after it. */
    bool flat;      /* Whether they leave out the frame's third axis, which makes prisms. */
    bool regular;   /* Whether the sites may form a lattice, whose walls may lie in faces of the solid. */
} fr_voronoi_input;

/* A cell's number is its site's index. `cells` points into `arena`, but not into the input. */
fr_status fr_voronoi_make(fr_arena *arena, const fr_solid *solid, const fr_voronoi_input *input, fr_cells *cells);

#endif
