/* Sites spread evenly through a solid's volume. */
#ifndef FR_PATTERN_UNIFORM_H
#define FR_PATTERN_UNIFORM_H

#include "mesh/solid.h"
#include "recipe/options.h"

/* Makes `out`, which is empty or lies in `arena`, exactly `count` sites in world space, strictly inside the solid
 * however thin it is. Where bodies overlap, sites are no denser. It runs as the current phase of the call. */
fr_status fr_sites_uniform(fr_context *context, fr_arena *arena, const fr_solid *solid, uint64_t seed, size_t count,
                           fr_vec3_list *out);

/* The same sites one at a time: `source` lives in `arena`, and is tuned for about `count` draws. */
fr_status fr_uniform_prepare(fr_arena *arena, const fr_solid *solid, uint64_t seed, size_t count, const void **source);
fr_status fr_uniform_draw(const void *source, size_t index, fr_vec3 *site);

#endif
