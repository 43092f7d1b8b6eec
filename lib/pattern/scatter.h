/* The sites of the random patterns: uniform, impact, sphere, disk and curve. */
#ifndef FR_PATTERN_SCATTER_H
#define FR_PATTERN_SCATTER_H

#include "pattern/setting.h"

/* Makes `sites`, which is empty or lies in the setting's arena, `count` sites in world space, drawn from the part of
 * the pattern that is in the solid. With `min_distance` there may be fewer, and a warning. It fails with
 * `pattern_misses` if there is no such part, and runs as the current phase of the call. */
fr_status fr_sites_scatter(const fr_setting *setting, fr_vec3_list *sites);

#endif
