/* Puts a patch into the solid, in the look of the faces round it. */
#ifndef FR_REPAIR_FILL_H
#define FR_REPAIR_FILL_H

#include "repair/closing.h"

fr_status fr_patch_fill(fr_closing *work, const fr_patch *patch);

#endif
