/* Builds the Voronoi or power cell of one site among many that lie on the grid. */
#ifndef FR_CELL_DIAGRAM_H
#define FR_CELL_DIAGRAM_H

#include "cell/cell.h"
#include "cell/site_shell.h"

typedef struct fr_diagram {
    /* Positions are multiples of the spacing, and weights of its square, so that every wall has whole numbers. It is 2
     * unless sites lie beyond the grid: those cost the sites precision, but never the solid. */
    double spacing;
    double slack; /* Covers the errors in a squared distance from a site to a vertex. */
    fr_site_tree tree;
    fr_site_shell *shells; /* One for each node, or NULL where the nodes' bounds do well enough. */
    uint32_t *index_of;    /* In the tree, by a site's number. */
} fr_diagram;

/* Cuts the cell of `own` by its wall toward another site. */
static inline fr_status fr_diagram_cut(const fr_diagram *self, const fr_site *own, const fr_site *other, fr_cell *cell)
{
    double shrink = 1 / self->spacing;
    fr_vec3 normal = fr_vec3_scale(fr_vec3_sub(other->position, own->position), shrink);
    double offset = fr_vec3_dot(normal, fr_vec3_add(own->position, other->position));
    fr_plane wall = {normal, (offset + (own->weight - other->weight) * shrink) / 2, other->number};
    return fr_cell_cut(cell, &wall);
}

/* Tries a few cells, cut from `box`, and adds shells if those search much of the tree. */
fr_status fr_diagram_tune(fr_diagram *self, fr_arena *arena, const fr_bounds *box);

/* The `build` of fr_cells, for a diagram as `maker`. */
fr_status fr_diagram_build(const void *maker, uint32_t number, fr_cell *cell);

#endif
