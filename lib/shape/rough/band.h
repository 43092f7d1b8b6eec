/* Moves the outer points in a narrow band along a fragment's cracks, so that the cracks do not run over them. */
#ifndef FR_SHAPE_ROUGH_BAND_H
#define FR_SHAPE_ROUGH_BAND_H

#include "shape/rough/outer.h"

/* Sets `moved` for the points in the band. `leaders` gets, for each of them, the moving point of a crack that took it
 * into the band, and for any other point the point itself. */
fr_status fr_band_move(fr_arena *scratch, fr_outer_surface *outer, uint32_t **leaders);

#endif
