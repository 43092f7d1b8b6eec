/* The margin of a map's pieces: a strip along each side of each border, within which a gap can open evenly. */
#ifndef FR_PATTERN_MARGIN_H
#define FR_PATTERN_MARGIN_H

#include "pattern/mosaic.h"

/* Makes a copy of the map with the outlines of the strips as further borders, whose pieces are FR_NONE. Where a piece
 * has a neck narrower than two strips, those outlines cross. */
fr_status fr_margin_outline(fr_arena *arena, const fr_mosaic *map, double depth, fr_mosaic *out);

#endif
