/* The outline of a triangle's piece that has no ties, as the lines of its edges. */
#ifndef FR_CLIP_RING_H
#define FR_CLIP_RING_H

#include "clip/piece.h"

#define FR_RING_MOST 8

/* Counter-clockwise, from the highest line. With none, nothing is left of the triangle. */
typedef struct fr_ring {
    uint32_t lines[FR_RING_MOST];
    uint32_t count;
} fr_ring;

/* Clips by the piece's lines. False if there is a tie or the ring is too long: the piece then has its vertices. */
bool fr_ring_clip(fr_piece *piece, bool uses_avx2, fr_ring *ring);

#endif
