/* Makes a fragment straight from a cell's outline, where the cell is all solid but for what its sections take off.
 *
 * Points and fans are those that the draft would arrive at, so a neighbour fits whichever way it is made. */
#ifndef FR_CLIP_CONVEX_H
#define FR_CLIP_CONVEX_H

#include "clip/assemble.h"
#include "clip/section.h"

/* Fills in all of `fragment` but its cell, in `arena`, and adds to the assembler's sum of areas. It leaves the fragment
 * without triangles if sections cross, two points round to one, or the piece is dust: those need the draft. */
fr_status fr_convex_make(fr_assembler *assembler, const fr_snapped *snapped, const fr_outline *outline,
                         const fr_sections *sections, fr_arena *arena, fr_fragment *fragment);

#endif
