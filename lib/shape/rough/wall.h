/* A wall is the flat cut between two fragments. This meshes it with small, even triangles. */
#ifndef FR_SHAPE_ROUGH_WALL_H
#define FR_SHAPE_ROUGH_WALL_H

#include "mesh/fragment.h"

typedef struct fr_wall_mesh {
    fr_point *points;
    fr_point *rest;        /* The points, unbent. */
    fr_point *moved;       /* Where roughness takes each point. It starts as a copy. */
    atomic_bool *is_stuck; /* For each point, whether a fragment cannot follow its move. */
    fr_corners *triangles;
    uint32_t point_count, triangle_count;
    bool has_changed; /* Whether `moved` has changed since the last trial. */
} fr_wall_mesh;

/* In spacings: the longest edge of a crack on the surface, and of the rest of an outline. */
#define FR_CRACK_EDGE 0.75
#define FR_OUTLINE_EDGE 2.0

/* Outlines are halved until no edge is long. This depends on an edge's ends alone, so all that share it agree. */
static inline bool fr_wall_edge_is_long(fr_point a, fr_point b, double longest)
{
    fr_vec3 edge = fr_vec3_sub(fr_point_vector(a), fr_point_vector(b));
    return fr_vec3_dot(edge, edge) > longest * longest;
}

static inline fr_point fr_wall_edge_middle(fr_point a, fr_point b)
{
    return (fr_point){{(a.at[0] + b.at[0]) / 2, (a.at[1] + b.at[1]) / 2, (a.at[2] + b.at[2]) / 2}};
}

/* The Delaunay triangulation of the face's halved outline and of a triangular grid. The grid
 * depends only on the line of the normal, so faces across a gap agree away from their outlines. */
fr_status fr_wall_mesh_make(fr_arena *arena, const fr_fragment *fragment, const fr_face *face, const fr_solid *solid,
                            double spacing, fr_wall_mesh *wall);

#endif
