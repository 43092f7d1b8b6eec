/* Tells cavities from parts that are inside out. */
#ifndef FR_REPAIR_OUTWARD_H
#define FR_REPAIR_OUTWARD_H

#include "repair/mending.h"

/* Takes closed shells. An inverted one is a cavity, and gets its host, if it lies wholly in the material of another.
 * Otherwise it is turned, and with it all that it holds. */
fr_status fr_shells_turn_outward(fr_mending *work, fr_arena *scratch);

#endif
