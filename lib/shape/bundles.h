/* Matches bundles of fibres with the `plain` fragments that they replace (see shape/splinters.h). */
#ifndef FR_SHAPE_BUNDLES_H
#define FR_SHAPE_BUNDLES_H

#include "shape/breakage.h"

/* Joins to a neighbour each of the `sets` of fibres that replaces no plain fragment, or is tiny beside the largest set
 * of its piece. Most are tips that other fibres have cut off from their bundle. */
fr_status fr_stray_fibres_join(fr_arena *scratch, const fr_fragment_list *plain, const fr_fragment_list *fibres,
                               const fr_bond_list *bonds, uint32_t *sets);

/* Notes a plain fragment's shape as the `collider` of the fragment that replaces it, since interlocking spikes would
 * need many hulls. Fragments with no counterpart of about their size keep their own shapes. */
fr_status fr_plain_shapes_note(const fr_setting *setting, fr_arena *scratch, const fr_fragment_list *plain,
                               fr_breakage *breakage);

#endif
