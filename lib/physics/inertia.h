/* How each fragment resists turning. */
#ifndef FR_PHYSICS_INERTIA_H
#define FR_PHYSICS_INERTIA_H

#include "mesh/result.h"

/* The moments are positive, and none is above the sum of the others, even if the fragment crosses itself. */
fr_inertia fr_inertia_of(const fr_fragment *fragment, double step, double density);

/* Fills in `inertias`, as the current phase of the call. */
fr_status fr_inertias_find(fr_result *result);

#endif
