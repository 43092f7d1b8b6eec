/* Sites in rings and in lattices. They need not lie in the solid. */
#ifndef FR_PATTERN_REGULAR_H
#define FR_PATTERN_REGULAR_H

#include "pattern/setting.h"

/* The centre, and then ring after ring. */
fr_status fr_sites_radial(const fr_setting *setting, fr_vec3_list *sites);

/* Along x first, then y, then z. */
fr_status fr_sites_grid(const fr_setting *setting, fr_vec3_list *sites);

#endif
