/* Clips several triangles at once, where floats can tell the outcome. What is left of each is a ring of lines, in the
 * sense of clip/piece.h. */
#ifndef FR_CLIP_RING_H
#define FR_CLIP_RING_H

#include "clip/cull.h"
#include "clip/piece.h"

#define FR_RING_MOST FR_FLOAT_LANES
#define FR_RINGS_AT_ONCE 48
#define FR_RING_UNKNOWN UINT32_MAX

typedef struct fr_ring {
    /* Counter-clockwise and twice over, so that a vector can be read from any of them. */
    uint32_t lines[2 * FR_RING_MOST];
    /* 0 if nothing is left. FR_RING_UNKNOWN near a tie or a coplanar face, or if there are too many. */
    uint32_t count;
} fr_ring;

typedef struct fr_rings {
    const fr_candidate *triangles;
    size_t count;
    fr_ring items[FR_RINGS_AT_ONCE];
    fr_line lines[FR_FIRST_PLANE_LINE + FR_RINGS_AT_ONCE * FR_CULL_FACES]; /* Those of planes only. */
} fr_rings;

/* Finds the rest of `rings` from its triangles, which the culler found straddling some of `faces`. `bands` are those of
 * fr_coplanar. */
void fr_rings_clip(fr_rings *rings, const fr_culler *culler, const uint32_t *faces, const double *bands);

#endif
