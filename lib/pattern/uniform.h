/* Sites spread evenly through a solid's volume. */
#ifndef FR_PATTERN_UNIFORM_H
#define FR_PATTERN_UNIFORM_H

#include "mesh/solid.h"

/* Sites are in world space, and strictly inside the solid however thin it is. Where bodies overlap, they are no denser.
 * `source` lives in `arena`, and is tuned for about `count` draws. */
fr_status fr_uniform_prepare(fr_arena *arena, const fr_solid *solid, uint64_t seed, size_t count, const void **source);
fr_status fr_uniform_draw(const void *source, size_t index, fr_vec3 *site);

#endif
