/* Closed shells that enclose nothing. */
#ifndef FR_REPAIR_FLATS_H
#define FR_REPAIR_FLATS_H

#include "repair/mending.h"

/* Makes an open sheet of each, by dropping its back. The shells must be known, and are again afterwards. */
fr_status fr_flats_open(fr_mending *work, fr_arena *scratch);

#endif
