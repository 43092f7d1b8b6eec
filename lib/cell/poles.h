/* Cuts a site's cell by the sites near it, in an order that wastes few cuts.
 *
 * Seen from the site, a wall has a pole: the vector whose dot product with every place on the wall is 1. For a vertex
 * of the cell, the pole with the greatest product is that of the first wall on the way to the vertex, which the
 * finished cell therefore has. If that product is below 1, no wall takes the vertex. This is Quickhull (Barber, Dobkin
 * and Huhdanpaa, 1996) on the poles. Floats only choose the walls; the cuts are exact. */
#ifndef FR_CELL_POLES_H
#define FR_CELL_POLES_H

#include "cell/diagram.h"
#include "cell/nearby.h"

/* The cell lies within the grid. `sites` may include `own`, and is overwritten. */
fr_status fr_poles_cut(const fr_diagram *diagram, const fr_site *own, fr_site_columns *sites, fr_cell *cell);

#endif
