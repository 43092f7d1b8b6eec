/* The animations in which fragments fly apart. */
#ifndef FR_PHYSICS_SHATTER_H
#define FR_PHYSICS_SHATTER_H

#include "physics/motion.h"

/* Makes the tracks of `explode` or `bullet`. */
fr_status fr_shatter(fr_result *result);

/* Makes the track of each fragment that is neither anchored nor marked in `held`, which may be NULL. */
fr_status fr_shatter_loose(fr_result *result, const fr_motion *motion, const bool *held);

#endif
