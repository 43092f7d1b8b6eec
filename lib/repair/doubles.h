/* Triangles that have the same three points. */
#ifndef FR_REPAIR_DOUBLES_H
#define FR_REPAIR_DOUBLES_H

#include "repair/mending.h"

/* Leaves one of those that face the same way, and one side of a two-sided sheet. Copies that close different shells
 * stay: the wall between two solids that touch, or the common face of two that overlap. */
fr_status fr_doubles_drop(fr_mending *work, fr_arena *scratch);

#endif
