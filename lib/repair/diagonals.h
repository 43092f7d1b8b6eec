/* Quads that are doubled, but split along different diagonals, so that no triangle equals another. */
#ifndef FR_REPAIR_DIAGONALS_H
#define FR_REPAIR_DIAGONALS_H

#include "repair/mending.h"

/* Splits the later copy of each flat quad like the first. The opposites must be known, and are again afterwards. */
fr_status fr_diagonals_align(fr_mending *work, fr_arena *scratch);

#endif
