/* Which triangles meet at each edge. Edges are half-edges: edge 3t + k runs from corner k of triangle t to its next
 * corner, and the same number names that first corner. */
#ifndef FR_GEOMETRY_EDGES_H
#define FR_GEOMETRY_EDGES_H

#include "base/arena.h"
#include "geometry/lattice.h"

/* A view of triangles, which need not be closed. None may repeat a point. */
typedef struct fr_indexed_mesh {
    const uint32_t *corners; /* Triangle t has the three points from `corners[stride * t]` on. */
    size_t stride, triangle_count;
    const fr_point *points; /* Read only round an edge that has more than two triangles, or two that disagree. */
    size_t point_count;
    bool may_use_threads;
} fr_indexed_mesh;

static inline uint32_t fr_edge_next(uint32_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static inline uint32_t fr_edge_previous(uint32_t edge)
{
    return edge % 3 == 0 ? edge + 2 : edge - 1;
}

static inline uint32_t fr_corner_point(const fr_indexed_mesh *mesh, uint32_t corner)
{
    return mesh->corners[corner / 3 * mesh->stride + corner % 3];
}

static inline void fr_edges_join(uint32_t *opposites, uint32_t a, uint32_t b)
{
    opposites[a] = b;
    opposites[b] = a;
}

typedef struct fr_edge_census {
    bool is_open;         /* Some edge has no opposite. */
    bool is_non_manifold; /* Somewhere more than two triangles meet, or two that disagree about the outside. */
} fr_edge_census;

/* Gives each edge its opposite, or FR_NONE if none is left for it. Where more than two triangles meet, those with
 * material between them are paired, so shells that only touch stay apart. */
fr_status fr_edges_survey(fr_context *context, const fr_indexed_mesh *mesh, uint32_t *opposites,
                          fr_edge_census *census);

/* A group is all the edges between the same two points, whichever way they run. Groups are ordered by their lower
 * point and then by their higher, and the edges of each by number. */
typedef struct fr_edge_groups {
    uint32_t count;
    uint32_t *edges;  /* Group by group. */
    uint32_t *starts; /* Where each group begins in `edges`, and one more for the end. */
    uint32_t *of_edge;
} fr_edge_groups;

fr_status fr_edges_group(fr_arena *arena, const fr_indexed_mesh *mesh, fr_edge_groups *groups);

static inline uint32_t fr_group_size(const fr_edge_groups *groups, uint32_t group)
{
    return groups->starts[group + 1] - groups->starts[group];
}

static inline const uint32_t *fr_group_edges(const fr_edge_groups *groups, uint32_t group)
{
    return groups->edges + groups->starts[group];
}

/* Pairs as many edges as can be, without reading positions. What is left, with FR_NONE, is the border of the triangles,
 * which is the same however they divide their area. */
fr_status fr_edges_cancel(fr_arena *scratch, const fr_indexed_mesh *mesh, uint32_t *opposites);

/* A fan is the corners that `opposites`, which are complete, join round one point. A point with several is pinched.
 * Gives each corner the number of its fan, in the order of their first corners, and counts the fans. */
uint32_t fr_fans_number(const uint32_t *opposites, size_t corner_count, uint32_t *fans);

/* Whether each point has exactly one fan. `spare` has room for two numbers at each point. */
bool fr_fans_are_single(const fr_indexed_mesh *mesh, const uint32_t *opposites, uint32_t *spare);

/* Room for fr_edges_pair_radially to work in. Zero all but the arena. */
typedef struct fr_radial_sort {
    fr_arena *arena;
    FR_LIST(struct fr_radial_face) faces;
    FR_LIST(uint32_t) open;
} fr_radial_sort;

/* Sorts the triangles of some edges by their angle, and pairs those that have material between them. The edges are of
 * one group, and have no opposites yet. */
fr_status fr_edges_pair_radially(fr_radial_sort *sort, const fr_indexed_mesh *mesh, const uint32_t *edges, size_t count,
                                 uint32_t *opposites);

#endif
