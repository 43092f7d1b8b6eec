/* Finds which fragments meet, from the cells that their cuts name. */
#ifndef FR_SHAPE_LINK_H
#define FR_SHAPE_LINK_H

#include "mesh/fragment.h"

/* Takes fragments in the order of their cells, all below `cell_count`. Each flat face's `neighbour` becomes the index
 * of the fragment across it, or FR_NONE. A face that meets several is divided. New faces go in `arena`. */
fr_status fr_fragments_link(fr_arena *arena, fr_fragment_list *fragments, size_t cell_count);

/* Changes each neighbour n of linked fragments to `numbers[n]`. */
void fr_fragments_relink(fr_fragment_list *fragments, const uint32_t *numbers);

#endif
