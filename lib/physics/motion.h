/* The scales of an animation, which follow from the mesh's size and from gravity. */
#ifndef FR_PHYSICS_MOTION_H
#define FR_PHYSICS_MOTION_H

#include "mesh/result.h"

typedef struct fr_motion {
    const fr_result *result;
    fr_vec3 axis;     /* With unit length. */
    double size;      /* The diagonal of the bounds. */
    double fall_time; /* For a fall of that height. */
    double speed;     /* Of the hardest push. */
    double step;      /* Of the integration. */
    double end;       /* When the free motion ends: at `duration`, or where rebuilding starts. */
} fr_motion;

/* Fills in the defaults of the result's options, refuses an animation that is too long, and allocates empty tracks. */
fr_status fr_motion_begin(fr_result *result, fr_motion *motion);

/* From 0 to 1 as `share` goes, starting and stopping gently. */
static inline double fr_ease(double share)
{
    return share * share * (3 - 2 * share);
}

#endif
