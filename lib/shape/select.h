/* Leaves fragments out. */
#ifndef FR_SHAPE_SELECT_H
#define FR_SHAPE_SELECT_H

#include "shape/breakage.h"

/* Whether a cell's centre is within `reach` of `center`, measured across the axis if cells are flat. */
bool fr_cell_is_near(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell, double reach);

/* Whether the cell is part of what `extent` leaves whole. */
bool fr_cell_is_unbroken(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell);

/* Each leaves at least one fragment, or fails. Links stay right if `linked`. */
fr_status fr_select_hole(const fr_setting *setting, fr_arena *scratch, bool linked, fr_breakage *breakage);
fr_status fr_select_at_random(const fr_setting *setting, fr_arena *scratch, bool linked, fr_breakage *breakage);

#endif
