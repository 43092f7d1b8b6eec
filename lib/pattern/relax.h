/* Lloyd's relaxation within a solid. */
#ifndef FR_PATTERN_RELAX_H
#define FR_PATTERN_RELAX_H

#include "cell/voronoi.h"
#include "pattern/setting.h"

/* Moves each site toward the centre of mass of its cell's part of the solid, once. A site that moves ends inside the
 * solid, and no nearer to another than `min_distance`. `sites` are the diagram's. It runs as the current phase. */
fr_status fr_sites_relax(const fr_setting *setting, const fr_voronoi_input *diagram, fr_vec3 *sites);

#endif
