/* How a fragment meets a plane. Directions are unit vectors in the fragment's own frame. */
#ifndef FR_PHYSICS_SUPPORT_H
#define FR_PHYSICS_SUPPORT_H

#include "mesh/fragment.h"

/* How far the fragment reaches from its pivot along `direction`, in lattice steps. */
double fr_support_depth(const fr_fragment *fragment, fr_vec3 direction);

/* The distance from the pivot to the furthest corner, in lattice steps. */
double fr_support_radius(const fr_fragment *fragment);

/* The direction that points down once the fragment has toppled from `down` onto a broad, stable side. */
fr_vec3 fr_support_rest(const fr_fragment *fragment, fr_vec3 down);

#endif
