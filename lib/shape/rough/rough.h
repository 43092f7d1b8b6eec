/* Turns flat cuts into rough ones. */
#ifndef FR_SHAPE_ROUGH_ROUGH_H
#define FR_SHAPE_ROUGH_ROUGH_H

#include "mesh/fragment.h"
#include "pattern/pattern.h"

#define FR_MOST_ROUGH_TRIANGLES 20000000

/* Fills in `roughness_size` if it is not set, for a solid that broke into `fragment_count` pieces. */
void fr_rough_fill_defaults(fr_options *options, const fr_solid *solid, size_t fragment_count);

/* Gives the solid to cut in place of the setting's (see bend.h), in its arena, or NULL if there is no need. */
fr_status fr_rough_bend(const fr_setting *setting, const fr_solid **bent);

/* Makes every flat face a shaded one that keeps its `neighbour` and `normal`, and measures volumes and pivots again.
 * Faces with the same outline get the same triangles. It runs as the current phase of the call. */
fr_status fr_roughen(const fr_setting *setting, const fr_solid *bent, fr_fragment_list *fragments);

#endif
