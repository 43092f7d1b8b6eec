/* Keeps a thickened sheet of glass from tinting twice. Its back gets a material that is never drawn, and its front is
 * drawn from both sides. Unlike paler colours on both faces, that is exact for textures and vertex colours too, and
 * whether or not a renderer culls faces. */
#ifndef FR_REPAIR_PANES_H
#define FR_REPAIR_PANES_H

#include "mesh/solid.h"

/* `backs` lists triangles that are copies of their fronts, and is overwritten. The fronts are among the first
 * `front_count` triangles. If any are glass, the solid gets a copy of its model with more materials. */
fr_status fr_panes_clear_backs(fr_arena *scratch, fr_solid *solid, size_t front_count, uint32_t *backs, size_t count);

/* Gives the solid a copy of its model with the materials of `from`. They must last as long as the solid. */
fr_status fr_solid_take_materials(fr_solid *solid, const fr_model *from);

#endif
