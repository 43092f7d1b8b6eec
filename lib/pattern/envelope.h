/* A coarse grid of the places that a solid may hold. It spares most rays from places outside. */
#ifndef FR_PATTERN_ENVELOPE_H
#define FR_PATTERN_ENVELOPE_H

#include "mesh/solid.h"

#define FR_ENVELOPE_SIDE 32

typedef struct fr_envelope {
    fr_vec3 low, scale;
    uint32_t rows[FR_ENVELOPE_SIDE][FR_ENVELOPE_SIDE]; /* By z and y, with a bit for each x. */
} fr_envelope;

void fr_envelope_make(fr_envelope *envelope, const fr_solid *solid);

/* Takes a point within the box of the solid's tree. If false, neither it nor any within a step is in the solid. */
bool fr_envelope_holds(const fr_envelope *envelope, fr_vec3 point);

#endif
