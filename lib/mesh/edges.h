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

static inline uint32_t fr_edge_end(const fr_solid *solid, uint32_t edge)
{
    return fr_edge_point(solid, fr_edge_next(edge));
}

/* Whether the edge runs towards the higher numbered of its points. */
static inline bool fr_edge_rises(const fr_solid *solid, uint32_t edge)
{
    return fr_edge_point(solid, edge) < fr_edge_end(solid, edge);
}

static inline void fr_edges_join(uint32_t *opposites, uint32_t a, uint32_t b)
{
    opposites[a] = b;
    opposites[b] = a;
}

/* Gives each edge its opposite, or FR_NONE if none is left for it. Where more than two triangles meet, those with
 * material between them are paired, so shells that only touch stay apart. It reads the solid's points and triangles
 * alone, which need not be closed; no triangle may repeat a point. */
fr_status fr_edges_pair(fr_context *context, fr_arena *arena, const fr_solid *solid, uint32_t **opposites);

typedef struct fr_edge_census {
    bool is_open;    /* Some edge has no opposite. */
    bool is_tangled; /* Somewhere more than two triangles meet, or two that disagree about the outside. */
} fr_edge_census;

/* fr_edges_pair into an array of the caller's, which also tells what it met. */
fr_status fr_edges_survey(fr_context *context, const fr_solid *solid, uint32_t *opposites, fr_edge_census *census);

/* Room for fr_crowd_pair to work in. Zero all but the arena. */
typedef struct fr_crowd {
    fr_arena *arena;
    FR_LIST(uint32_t) edges; /* Between the same two points, and without opposites. */
    FR_LIST(struct fr_wing) wings;
    FR_LIST(uint32_t) open;
} fr_crowd;

/* Pairs those of the crowd's edges whose triangles have material between them. */
fr_status fr_crowd_pair(fr_crowd *crowd, const fr_solid *solid, uint32_t *opposites);

#endif
