/* The arrangement of closed shells that cross each other and themselves.
 *
 * It works on a perturbed copy: each shell is grown by a few lattice steps and jittered, on a finer lattice. Touching
 * shells then overlap, and no four points lie in a plane unless they share a triangle, so there is no coplanar case.
 * Every sign is exact. One that is 0 all the same sets `is_degenerate`, and the caller tries another jitter. */
#ifndef FR_BOOLEAN_ARRANGEMENT_H
#define FR_BOOLEAN_ARRANGEMENT_H

#include <assert.h>

#include "base/hash_table.h"
#include "base/random.h"
#include "base/sort.h"
#include "boolean/overlaps.h"
#include "geometry/quadric.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"

#define FR_FINE 0x1p15     /* Units of the perturbed copy in one lattice step. */
#define FR_MOST_GROWTH 16  /* In steps, along a face's normal. */
#define FR_LONGEST_MITRE 3 /* A corner moves at most this many times as far as its faces. */
#define FR_SNAP_DISTANCE                                                                                               \
    4 /* In steps. Edges that are shorter, and triangles that are lower, do not survive rounding. */

/* One body of the input. Bodies of equal rank are united, and a place belongs to the lowest rank that holds it. They
 * come by rising rank. */
typedef struct fr_operand {
    uint32_t rank;
    double growth;       /* In steps. Of two flush faces, the one that grows more stays. */
    bool is_taken_clean; /* Its triangles are not tested against each other. */
} fr_operand;

/* A plane's heights in doubles, which decide a side unless they are within `error` of 0. */
typedef struct fr_plane_filter {
    fr_vec3 normal;
    double error;
} fr_plane_filter;

/* A point that the arrangement adds: where an edge crosses a triangle, or where three triangles meet. */
typedef struct fr_new_point {
    uint32_t edge;         /* The lower-numbered of the two half-edges, or FR_NONE for three triangles. */
    uint32_t triangles[3]; /* With an edge, only the first. */
    uint32_t winding;      /* With an edge: its winding just in front of the triangle. */
} fr_new_point;

/* Where two triangles cross. The part of the first that lies behind the second is to its left; in the second it runs
 * the other way. Each end is a crossing of an edge, or a corner that they share. */
typedef struct fr_segment {
    uint32_t triangles[2]; /* In rising order. */
    uint32_t ends[2];
} fr_segment;

/* A point on a line, where the line passes through a triangle. Lines are the half-edges, of which only the lower of
 * each pair is used, and then the segments. */
typedef struct fr_stop {
    uint32_t line, point, triangle;
    int step;            /* 1 if the line passes from the triangle's front to its back, or -1. */
    uint32_t winding;    /* From here to the next stop. */
    double along, error; /* From 0 to 1. */
} fr_stop;

/* The winding numbers of a place, as a list by rising layer without the zeros. Equal lists have the same index, and
 * index 0 is the empty one. The winding of a line is that just in front of its triangles.
 *
 * A layer is the operands that share a winding number, named by the first. Those of one rank do, but for each that
 * crosses itself: where its number is negative, it would cancel the material of the others. */
typedef struct fr_layer_winding {
    uint32_t layer, rest;
    int number;
    uint32_t owner; /* The lowest rank that has a number above 0, or FR_NONE. */
} fr_layer_winding;

typedef struct fr_arrangement {
    fr_arena *arena, *lasting; /* The second is for attribute rows. */
    const fr_solid *mesh;      /* Its points and triangles: a 2-manifold in which no two edges have the same ends. */
    const uint32_t *opposites;
    const fr_operand *operands;
    uint32_t operand_count;
    const uint32_t *operand_of; /* For each triangle. */
    fr_labelling *labelling;    /* Or NULL. */
    int64_t work_left;          /* In units of about 10 ns. The stages end early once it is negative. */
    int64_t work_polled;
    bool is_degenerate;

    FR_LIST(fr_vec3) positions; /* In fine units: the mesh's points, which are whole numbers, and then the new ones. */
    fr_plane_filter *planes;
    uint32_t *laps; /* For each of the mesh's points, 1 if its triangles are known not to cross each other. */
    fr_solid bvh;   /* Only its nodes, without boxes, and its triangles, each with its number as its material. */
    struct fr_fine_box *node_boxes;
    int32_t *lows[3], *highs[3]; /* Of the triangles' boxes, axis by axis, in the BVH's order. */
    int32_t *plain_corners[3];   /* Likewise: a corner's point if it has 1 lap, or else a number of its own. */
    FR_LIST(fr_new_point) new_points;
    fr_hash_table crossings;
    FR_LIST(fr_segment) segments;
    uint32_t *side_starts, *sides; /* By triangle: 2 × each of its segments, plus 1 if it is that segment's second. */
    FR_LIST(fr_stop) stops;        /* By line, and along each. */
    uint32_t *stop_starts;
    uint32_t *layers; /* For each operand. */
    FR_LIST(fr_layer_winding) windings;
    fr_hash_table winding_table;
    FR_LIST(uint32_t) passed; /* Scratch for fr_winding_step. */
    uint32_t *line_windings;  /* Before each line's first stop. */
} fr_arrangement;

static inline bool fr_arrangement_has_failed(const fr_arrangement *self)
{
    return self->is_degenerate || self->work_left < 0;
}

/* Counts work, and polls about once a millisecond. */
static inline fr_status fr_arrangement_spend(fr_arrangement *self, int64_t work)
{
    self->work_left -= work;
    if (self->work_polled - self->work_left < 100000)
        return FR_OK;
    self->work_polled = self->work_left;
    return fr_context_check(self->arena->context);
}

static inline const uint32_t *fr_arranged_corners(const fr_arrangement *self, uint32_t triangle)
{
    return self->mesh->triangles.items[triangle].points;
}

static inline uint32_t fr_arranged_rank(const fr_arrangement *self, uint32_t triangle)
{
    return self->operands[self->operand_of[triangle]].rank;
}

/* NULL for a point of the mesh. */
static inline fr_new_point *fr_new_point_at(const fr_arrangement *self, uint32_t point)
{
    return point < self->mesh->points.count ? NULL : &self->new_points.items[point - self->mesh->points.count];
}

static inline uint32_t fr_edge_line(const fr_arrangement *self, uint32_t edge)
{
    return edge < self->opposites[edge] ? edge : self->opposites[edge];
}

static inline uint32_t fr_segment_line(const fr_arrangement *self, uint32_t segment)
{
    return 3 * (uint32_t)self->mesh->triangles.count + segment;
}

/* A triangle's unit normal, or zero if it is so low that rounding decides which way it faces. */
static inline fr_vec3 fr_steady_normal(const fr_solid *mesh, uint32_t triangle)
{
    fr_vec3 normal = fr_triangle_normal(mesh, triangle), first = fr_triangle_corner(mesh, triangle, 0);
    fr_vec3 u = fr_vec3_sub(fr_triangle_corner(mesh, triangle, 1), first),
            v = fr_vec3_sub(fr_triangle_corner(mesh, triangle, 2), first);
    double size = fr_vec3_dot(normal, normal), base = fr_max(fr_vec3_dot(u, u), fr_vec3_dot(v, v));
    return fr_vec3_scale(normal, size > FR_SNAP_DISTANCE * FR_SNAP_DISTANCE * base ? 1 / sqrt(size) : 0);
}

/* ---- predicates.c ---- */

/* Sets the positions of the mesh's points, the planes and the laps. */
fr_status fr_arrangement_perturb(fr_arrangement *self, uint64_t seed);

/* The height of `point` over the plane of the other three, times twice their area. It has at most 119 bits. */
fr_wide fr_fine_height(fr_vec3 a, fr_vec3 b, fr_vec3 c, fr_vec3 point);

/* The sign of a value that must not be 0. */
static inline int fr_strict_sign(fr_arrangement *self, fr_wide value)
{
    self->is_degenerate |= value == 0;
    return value > 0 ? 1 : -1;
}

/* The exact height of one of the mesh's points over a triangle. */
fr_wide fr_exact_height(const fr_arrangement *self, uint32_t point, uint32_t triangle);

static inline double fr_rough_height(const fr_arrangement *self, uint32_t point, uint32_t triangle)
{
    fr_vec3 corner = self->positions.items[fr_arranged_corners(self, triangle)[0]];
    return fr_vec3_dot(self->planes[triangle].normal, fr_vec3_sub(self->positions.items[point], corner));
}

/* What fr_point_side does where doubles cannot tell. */
int fr_point_side_exactly(fr_arrangement *self, uint32_t point, uint32_t triangle);

/* 1 if any point is in front of a triangle's plane, -1 if behind, and 0 if it is a corner or on an edge of it. */
static inline int fr_point_side(fr_arrangement *self, uint32_t point, uint32_t triangle)
{
    double height = fr_rough_height(self, point, triangle);
    return fabs(height) > self->planes[triangle].error ? 2 * (height > 0) - 1
                                                       : fr_point_side_exactly(self, point, triangle);
}

/* ---- The stages, in their order ---- */

/* Finds the segments, and the stops on edges. */
fr_status fr_segments_find(fr_arrangement *self);

/* Two triangles that may cross, in rising order. */
typedef struct fr_triangle_pair {
    uint32_t triangles[2];
    uint8_t fronts[2], backs[2]; /* For each, a bit for the corners that may be on that side of the other's plane. */
} fr_triangle_pair;

/* What fr_segments_find does with the pairs whose boxes meet. They need only their triangles, and are overwritten. */
fr_status fr_segments_add(fr_arrangement *self, fr_triangle_pair *pairs, size_t count);

/* Lists the triangles whose boxes the ray from a point toward +x meets. */
typedef FR_LIST(uint32_t) fr_triangle_numbers;
fr_status fr_triangles_ahead(fr_arrangement *self, fr_vec3 from, fr_triangle_numbers *found);

/* Lists each triangle's segments, adds the stops where segments cross, and sorts all stops. */
fr_status fr_stops_find(fr_arrangement *self);

/* Gives every stretch of every line its winding. */
fr_status fr_windings_spread(fr_arrangement *self);

/* The winding behind a triangle (`step` 1) or in front of it (-1), from that on its other side. */
fr_status fr_winding_step(fr_arrangement *self, uint32_t *winding, uint32_t triangle, int step);

/* The surfaces of the ranks, on the lattice. Points are numbered as in the arrangement. */
typedef struct fr_boundaries {
    fr_point *points;
    FR_LIST(fr_triangle) triangles;
    FR_LIST(uint32_t) ranks; /* For each triangle. */
    bool *is_changed;        /* For each operand: whether any of it is cut or buried. */
} fr_boundaries;

/* The mesh's rows are those of `solid`, and new ones are appended there. */
fr_status fr_boundaries_extract(fr_arrangement *self, fr_solid *solid, fr_boundaries *out);

/* ---- snap.c ---- */

/* Makes a closed mesh, whose lists grow in `arena`, fit for the arrangement, or leaves `opposites` NULL. Rows are
 * those of `solid`, and grow in `lasting`. */
fr_status fr_mesh_unpinch(fr_arena *arena, fr_arena *lasting, fr_solid *solid, fr_solid *mesh, uint32_t **opposites);

/* Removes the short edges, slivers and back-to-back triangles that rounding left around the points that `is_new`
 * marks. Every edge keeps an opposite. Rows are those of `solid`. */
fr_status fr_mesh_snap(fr_arena *lasting, fr_solid *solid, fr_solid *mesh, const bool *is_new);

#endif
