/* Keeps sites `min_distance` apart, which must be above 0 for all but fr_sites_thin(). */
#ifndef FR_PATTERN_SPACING_H
#define FR_PATTERN_SPACING_H

#include "pattern/setting.h"

/* Gives a sequence's site number `index`, in world space. Threads may call it at once. */
typedef fr_status (*fr_site_source)(const void *source, size_t index, fr_vec3 *site);

/* Takes sites from the source until `count` fit, or warns with `fewer_sites` once hardly any more do. It runs as the
 * current phase of the call. */
fr_status fr_sites_space(const fr_setting *setting, fr_site_source draw, const void *source, fr_vec3_list *sites);

/* Drops, in place, each site that is too near an earlier one that stays, and warns with `fewer_sites` if there are
 * any. `weights` is NULL, empty, or kept in step. */
fr_status fr_sites_thin(const fr_setting *setting, fr_vec3_list *sites, fr_number_list *weights);

#endif
