/* Makes a cell without cutting it: from each vertex an edge is followed to the first wall that it meets. This is gift
 * wrapping (Chand and Kapur, 1970) on the walls' poles. Floats choose each wall, and then prove that the vertex is
 * strictly inside all other walls. Vertices so proven, with all their edges closed, are the whole cell. */
#ifndef FR_CELL_WRAP_H
#define FR_CELL_WRAP_H

#include "cell/poles.h"

/* Unless `*done`, it leaves the cell and the poles as they were: near any tie, and if the cell has been cut already. */
fr_status fr_wrap_cell(const fr_poles *poles, fr_cell *cell, bool *done);

#endif
