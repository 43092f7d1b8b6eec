/* Decides which triangles belong together, and makes them agree about the outside. */
#ifndef FR_REPAIR_ORIENT_H
#define FR_REPAIR_ORIENT_H

#include "repair/mending.h"

/* Gives the edges new opposites. In each part the side that has the most area wins, and a part that cannot agree with
 * itself is cut. Where more than two triangles meet, closed shells stay closed, and the rest get a boundary there. */
fr_status fr_parts_orient(fr_mending *work, fr_arena *scratch);

#endif
