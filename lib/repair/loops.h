/* Finds the parts of a mesh and the loops of their boundaries. */
#ifndef FR_REPAIR_LOOPS_H
#define FR_REPAIR_LOOPS_H

#include "repair/closing.h"

/* Sets `owners`, `parts`, `loops` and `rim`. */
fr_status fr_loops_find(fr_closing *work);

#endif
