/* The mean materials of a solid's surface. */
#ifndef FR_READ_MATERIAL_MEAN_H
#define FR_READ_MATERIAL_MEAN_H

#include "mesh/options.h"
#include "mesh/solid.h"

/* What a surface without colours has. */
fr_material fr_mean_grey(void);

/* Gives a solid that is otherwise complete, and was repaired under these options, room for the means of its groups. */
fr_status fr_group_means_reserve(fr_solid *solid, const fr_options *options);

/* The mean of the outer surface of each group that `is_wanted`, or NULL if the model has no colours. Any threads may
 * call it. */
fr_status fr_group_means_find(fr_arena *scratch, const fr_solid *solid, const bool *is_wanted,
                              const fr_material **means);

/* Sets `means[m]` to the mean of the listed triangles that have material m. One that shows nothing is left alone. */
fr_status fr_material_means_find(fr_arena *scratch, const fr_solid *solid, const uint32_t *triangles, size_t count,
                                 fr_material *means);

#endif
