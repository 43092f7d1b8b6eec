/* The mean materials of a solid's groups. That of a whole model is found as it is read: see material.h. */
#ifndef FR_READ_MATERIAL_MEAN_H
#define FR_READ_MATERIAL_MEAN_H

#include "mesh/solid.h"

/* For each group below `count` that `is_wanted`, sets `means[group]` to the mean of its outer surface. One with no
 * colours to show is left alone. Each image is decoded once at most. */
fr_status fr_group_means_find(fr_arena *scratch, const fr_solid *solid, const bool *is_wanted, size_t count,
                              fr_material *means);

/* Sets `means[m]` to the mean of the listed triangles that have material m. One that shows nothing is left alone. */
fr_status fr_material_means_find(fr_arena *scratch, const fr_solid *solid, const uint32_t *triangles, size_t count,
                                 fr_material *means);

#endif
