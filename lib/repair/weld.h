/* The first stage of repair: from a model's positions to shared points on a lattice. */
#ifndef FR_REPAIR_WELD_H
#define FR_REPAIR_WELD_H

#include "repair/mending.h"

/* Gives the solid its lattice, and points and triangles, from its model. Equal positions become one point;
 * others stay apart even where they snap to one place, so snapping never changes how triangles are joined. Triangles
 * that repeat a point are left out. Rows are still the model's. */
fr_status fr_weld_model(fr_mending *work, fr_arena *scratch);

/* Snaps the points afresh, to a lattice that reaches `margin` world units beyond the model. */
fr_status fr_weld_leave_room(fr_mending *work, double margin);

#endif
