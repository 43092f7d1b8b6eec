/* Finds a solid's thin places by rays that run inward from random points of its surface. */
#ifndef FR_PATTERN_THIN_H
#define FR_PATTERN_THIN_H

#include "pattern/pattern.h"

/* Appends `count` sites, in world space. Each patch of the surface has as many beneath it as any other of its area, so
 * they crowd where the solid is thin. */
fr_status fr_thin_sites_draw(fr_arena *arena, const fr_solid *solid, uint64_t seed, size_t count, fr_vec3_list *sites);

/* Whether the solid has legs, necks or handles: places that are narrow in two directions and long in the third.
 * `size` is that of its own box. */
fr_status fr_has_thin_places(fr_arena *scratch, const fr_solid *solid, fr_vec3 size, bool *has);

#endif
