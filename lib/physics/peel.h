/* The animation in which fragments bend back about their hinges, like torn metal. */
#ifndef FR_PHYSICS_PEEL_H
#define FR_PHYSICS_PEEL_H

#include "mesh/result.h"

/* Makes the tracks of `peel`, once the hinges are found. */
fr_status fr_peel(fr_result *result);

#endif
