/* Closes gaps between open edges that are too narrow to be meant. */
#ifndef FR_REPAIR_CRACKS_H
#define FR_REPAIR_CRACKS_H

#include "repair/mending.h"

/* In steps: 0.001% to 0.002% of the model's longest side. */
#define FR_CRACK_WIDTH 168

/* No gap counts as a crack that is wider than this share of the edges beside it, so small parts keep their shape. */
#define FR_CRACK_SHARE 0.0625

/* Merges points of open edges that nearly coincide. Corners keep their rows, so seams stay. */
fr_status fr_cracks_weld(fr_mending *work, fr_arena *scratch);

/* Splits each open edge at the points of the open edges that run along it. */
fr_status fr_cracks_stitch(fr_mending *work, fr_arena *scratch);

#endif
