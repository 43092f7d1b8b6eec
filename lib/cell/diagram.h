/* Builds the Voronoi or power cell of one site among many that lie on the grid. */
#ifndef FR_CELL_DIAGRAM_H
#define FR_CELL_DIAGRAM_H

#include "cell/cell.h"
#include "cell/tight_bounds.h"

typedef struct fr_diagram {
    /* Positions are multiples of the spacing, and weights of its square, so that every wall has whole numbers. It is 2
     * unless sites lie beyond the grid: those cost the sites precision, but never the solid. */
    double spacing, shrink; /* `shrink` is 1 / `spacing`. */
    double slack;           /* Covers the errors in a squared distance from a site to a vertex. */
    fr_site_tree tree;
    fr_tight_bounds *tight_bounds; /* One for each node, or NULL where the nodes' bounds do well enough. */
    uint32_t *index_of;            /* In the tree, by a site's number. */
} fr_diagram;

_Static_assert(offsetof(fr_site, lift) == sizeof(fr_vec3) && offsetof(fr_plane, offset) == sizeof(fr_vec3),
               "a site and a plane each start with a vector of four");

/* The wall of the cell of `own` toward another site. Lifts are exact, like the walls. */
FR_SIMD_INLINE void fr_diagram_wall(const fr_diagram *self, const fr_site *own, const fr_site *other, fr_plane *wall)
{
    *(fr_doubles *)wall = (*(const fr_doubles *)other - *(const fr_doubles *)own) * self->shrink;
    wall->neighbour = other->number;
}

/* Tries a few cells, cut from `box`, and adds tight bounds if those search much of the tree. */
fr_status fr_diagram_tune(fr_diagram *self, fr_arena *arena, const fr_bounds *box);

/* The `build` of fr_cells, for a diagram as `maker`. */
fr_status fr_diagram_build(const void *maker, uint32_t number, fr_cell *cell);

#endif
