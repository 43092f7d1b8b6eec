/* Measures the walls between fragments. */
#ifndef FR_SHAPE_BONDS_H
#define FR_SHAPE_BONDS_H

#include "mesh/result.h"

/* Replaces `bonds`, which grows in `arena`, with one for each pair of linked fragments that share some area. Across a
 * gap it is the side of the lower-numbered one that counts. */
fr_status fr_bonds_find(fr_arena *arena, const fr_lattice *lattice, const fr_fragment_list *fragments,
                        fr_bond_list *bonds);

#endif
