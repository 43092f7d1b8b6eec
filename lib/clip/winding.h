/* How many times a body covers one exact spot on a cell. */
#ifndef FR_CLIP_WINDING_H
#define FR_CLIP_WINDING_H

#include "cell/outline.h"
#include "clip/snapped.h"

/* Picks an edge, and sets `depth` for a spot in that edge's face, beside the edge and infinitely near its start. Where
 * the body's own surface lies in that face, the surface is what closes the fragment, so the spot is not covered. */
uint32_t fr_winding_somewhere(const fr_snapped *snapped, uint32_t root, const fr_outline *outline, int *depth);

#endif
