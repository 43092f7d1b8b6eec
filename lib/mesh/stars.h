/* The quick way to pair edges, which serves most meshes: each looks for its opposite in the star of its end. */
#ifndef FR_MESH_STARS_H
#define FR_MESH_STARS_H

#include "mesh/solid.h"

typedef enum fr_stars_verdict {
    FR_STARS_CLOSED,
    FR_STARS_OPEN,
    FR_STARS_UNFIT, /* Two edges run the same way between two points, or the stars are too large to search. */
} fr_stars_verdict;

/* Gives each edge its opposite or FR_NONE, unless the mesh is unfit. */
fr_status fr_stars_pair(fr_context *context, const fr_solid *solid, uint32_t *opposites, fr_stars_verdict *verdict);

#endif
