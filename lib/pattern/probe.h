/* Asks where the solid is, in lattice coordinates. */
#ifndef FR_PATTERN_PROBE_H
#define FR_PATTERN_PROBE_H

#include "base/random.h"
#include "mesh/solid.h"

/* Whether the point, once rounded by fr_ray_round(), is strictly inside. */
bool fr_probe_point(const fr_solid *solid, fr_vec3 point);

/* The share of a segment that is inside. Unless that is 0, `where` is drawn evenly from it: 0 is `from`, 1 is `to`. */
double fr_probe_segment(const fr_solid *solid, fr_vec3 from, fr_vec3 to, fr_random *random, double *where);

/* Whether any of the ball is inside. */
bool fr_probe_ball(const fr_solid *solid, fr_vec3 center, double radius);

#endif
