/* Which triangles meet at each edge. Edge 3t + k runs from corner k of triangle t to its next corner, and the same
 * number names that first corner. */
#ifndef FR_MESH_EDGES_H
#define FR_MESH_EDGES_H

#include "mesh/solid.h"

static inline uint32_t fr_edge_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t fr_edge_previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

/* The point at which the edge starts. */
static inline uint32_t fr_edge_point(const fr_solid *solid, uint32_t edge)
{
    return solid->triangles.items[edge / 3].points[edge % 3];
}

/* Gives each edge its opposite, or FR_NONE if none is left for it. Where more than two triangles meet, those with
 * material between them are paired, so shells that only touch stay apart. It reads the solid's points and triangles
 * alone, which need not be closed; no triangle may repeat a point. */
fr_status fr_edges_pair(fr_context *context, fr_arena *arena, const fr_solid *solid, uint32_t **opposites);

#endif
