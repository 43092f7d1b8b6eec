/* Compound colliders: each fragment is split by planes into parts that are nearly convex, and the hulls of different
 * fragments are then kept clear of each other. All measures are in lattice steps. */
#ifndef FR_PHYSICS_COMPOUND_COMPOUND_H
#define FR_PHYSICS_COMPOUND_COMPOUND_H

#include "base/hash_table.h"
#include "geometry/separation.h"
#include "geometry/sweep.h"
#include "mesh/result.h"
#include "physics/hull.h"

#define FR_LEAST_HULL_DEPTH 16 /* Engines cannot cook a thinner hull. */

/* Holds what is at most `offset` along the normal, which has unit length. */
typedef struct fr_half_space {
    fr_vec3 normal;
    double offset;
} fr_half_space;

/* Closed triangles of some of a fragment, and their hull. */
typedef struct fr_chunk {
    fr_collider shape; /* It need not be convex. */
    fr_collider hull;
    fr_bounds bounds; /* Of the hull. */
    double volume, hull_volume;
    double misfit; /* The empty space in the hull, and twice the material that its few vertices leave out. */
} fr_chunk;

/* One fragment's chunks. */
typedef struct fr_compound {
    fr_chunk *chunks;
    uint32_t count;
    double volume;
} fr_compound;

/* One thread's working memory. Zero it, and set the limit and all arenas. */
typedef struct fr_splitter {
    fr_arena *arena; /* For the lists below, and the chunks that are kept. */
    uint32_t most_vertices;
    fr_hull hull;
    fr_sweep sweep;
    fr_hash_table crossings;
    FR_LIST(double) heights, volumes;
    FR_LIST(fr_point) points;
    FR_LIST(fr_vec3) places;
    FR_LIST(fr_directed_edge) crossed, rim;
    FR_LIST(fr_corners) sides[2];
    FR_LIST(uint32_t) islands, numbers;
} fr_splitter;

static inline fr_point_set fr_points_of(const fr_collider *mesh)
{
    return (fr_point_set){mesh->points, mesh->point_count};
}

static inline fr_vec3 fr_collider_corner(const fr_collider *mesh, uint32_t triangle, int k)
{
    return fr_point_vector(mesh->points[mesh->triangles[triangle].at[k]]);
}

/* As long as twice the area. */
static inline fr_vec3 fr_collider_normal(const fr_collider *mesh, uint32_t triangle)
{
    fr_vec3 first = fr_collider_corner(mesh, triangle, 0);
    return fr_vec3_cross(fr_vec3_sub(fr_collider_corner(mesh, triangle, 1), first),
                         fr_vec3_sub(fr_collider_corner(mesh, triangle, 2), first));
}

/* ---- chunk.c ---- */

fr_bounds fr_collider_bounds(const fr_collider *mesh);

/* The mean of the points. */
fr_vec3 fr_collider_middle(const fr_collider *mesh);

double fr_collider_volume(const fr_collider *mesh);

/* The least distance from there to a face of a convex hull. */
double fr_hull_depth(const fr_collider *hull);

/* Gives a chunk a copy of a hull that is drawn in about its own middle, by the margin that engines need. */
fr_status fr_chunk_set_hull(fr_arena *arena, fr_chunk *chunk, const fr_collider *hull);

/* Appends to `out` a chunk for each island of closed triangles, or one for all if `most` are too few. Islands that are
 * a negligible share of `out->volume` are left out. The hulls have no margin yet. */
fr_status fr_chunks_add(fr_splitter *self, fr_arena *arena, const fr_collider *mesh, uint32_t most, fr_compound *out);

/* The same for the two sides of a plane. `most` is 2 or more. */
fr_status fr_chunks_add_halves(fr_splitter *self, fr_arena *arena, const fr_collider *mesh, fr_half_space plane,
                               uint32_t most, fr_compound *out);

/* The volume of closed triangles beyond a half-space. */
double fr_volume_beyond(const fr_collider *mesh, fr_half_space plane);

/* Cuts a chunk's hull down to a half-space. If next to nothing would be left, it only sets `is_gone`. */
fr_status fr_chunk_trim(fr_splitter *self, fr_chunk *chunk, fr_half_space plane, bool *is_gone);

/* ---- fit.c ---- */

/* Splits a fragment's shape until its hulls fit. It gets from 1 to `most` chunks. */
fr_status fr_compound_fit(fr_splitter *self, const fr_collider *shape, uint32_t most, fr_compound *out);

/* Replaces a chunk by smaller ones, if some plane divides it. `hint` is one more plane to try, or NULL. */
fr_status fr_compound_split(fr_splitter *self, fr_compound *compound, uint32_t chunk, uint32_t most,
                            const fr_half_space *hint, bool *was_split);

/* ---- conflicts.c ---- */

/* Two fragments whose hulls may overlap. */
typedef struct fr_neighbours {
    uint32_t fragments[2];
    struct fr_conflict *conflicts;
    uint32_t conflict_count;
} fr_neighbours;

typedef FR_LIST(fr_neighbours) fr_neighbours_list;

/* Two hulls that overlap, and how to part them. */
typedef struct fr_conflict {
    uint32_t chunks[2];
    fr_half_space kept[2];
    double losses[2]; /* Of material, as shares of the fragments. */
} fr_conflict;

/* Lists the pairs within each level whose colliders' boxes meet, but for those that a cell's wall parts. It stops once
 * there are more than `most`. */
fr_status fr_neighbours_find(fr_arena *arena, const fr_result *result, size_t most, fr_neighbours_list *out);

/* False if a plane leaves `gap` steps between their hulls. */
bool fr_chunks_overlap(const fr_chunk *a, const fr_chunk *b, double gap);

/* Trims two hulls apart so that each keeps its own middle, unless one would get too thin. */
fr_status fr_chunks_share(fr_splitter *self, fr_chunk *a, fr_chunk *b);

/* Sets the pair's conflicts, in `arena`. */
fr_status fr_conflicts_find(fr_arena *arena, const fr_compound *compounds, fr_neighbours *pair);

#endif
