/* Splintered ends: each cell becomes a bundle of fibres, which reach unevenly into the cells beyond its ends. */
#ifndef FR_SHAPE_SPLINTERS_H
#define FR_SHAPE_SPLINTERS_H

#include "mesh/result.h"
#include "pattern/pattern.h"

/* The most fibres in one break. Beyond it each cell gets fewer. */
#define FR_MOST_FIBRES 30000

/* Replaces the cells by fibres, in `arena`, whose `pieces` are what the cells or their pieces were. Leaves a lone
 * cell as it is, and also, with the warning `no_splinters`, too many cells or those with a wide gap. `plain` starts
 * empty. If there are fibres it gets the fragments of the former cells, in `arena`, numbered by piece. The work is
 * the current phase. */
fr_status fr_splinters_make(const fr_setting *setting, fr_arena *arena, fr_cells *cells, fr_fragment_list *plain);

#endif
