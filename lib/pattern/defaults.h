/* The defaults that depend on the mesh. Recipes rely on them, so they never change. */
#ifndef FR_PATTERN_DEFAULTS_H
#define FR_PATTERN_DEFAULTS_H

#include "recipe/options.h"

/* Fills in `center`, `axis` and what else the pattern takes, where they were not given. */
void fr_options_complete(fr_options *options, fr_bounds bounds);

/* How often to divide each side to get about `count` boxes whose sides are in the given proportions. */
fr_vec3 fr_divisions_fit(fr_vec3 size, fr_vec3 proportions, double count);

/* Bricks twice as long as high, about `count` of which fill the size exactly. */
fr_vec3 fr_brick_fit(fr_vec3 size, double count);

/* The unit vector along which the size is least: z, then x, on a tie. */
fr_vec3 fr_thinnest_axis(fr_vec3 size);

#endif
