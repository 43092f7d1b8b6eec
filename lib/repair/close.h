/* The steps of closing open parts, and what they share. A part is a shell of the source.
 * Measures are in lattice units. */
#ifndef FR_REPAIR_CLOSE_H
#define FR_REPAIR_CLOSE_H

#include "mesh/ray.h"
#include "repair/repair.h"

/* Items `first` to `first + count - 1` of some list. */
typedef struct fr_run {
    uint32_t first, count;
} fr_run;

/* A boundary that passes no point twice. */
typedef struct fr_loop {
    fr_run edges; /* Of `boundary`, against their direction: their starts are a polygon that winds as a patch must. */
    uint32_t part;
    fr_vec3 normal, middle; /* Of that polygon. */
    fr_bounds bounds;
    double area;
    double warp;        /* How far its points are from its plane, at most. */
    uint32_t next_hole; /* Chains a loop to those that are holes in its patch. */
    bool is_hole;
} fr_loop;

/* A triangle of a patch. Each corner is the start of a boundary edge. */
typedef struct fr_facet {
    uint32_t edges[3];
} fr_facet;

/* What would close one loop, or a loop and the holes in it. */
typedef struct fr_patch {
    uint32_t loop;
    fr_run facets;
    double area;
    bool is_sharp; /* Whether it meets the part at a sharp edge, as a patch over a curved sheet does. */
    bool is_taken;
} fr_patch;

typedef struct fr_open_part {
    fr_run loops, patches; /* Empty if it is closed. */
    fr_vec3 origin;        /* One of its points. */
    double area, patch_area;
    double volume; /* With all its patches. */
    bool is_thickened;
} fr_open_part;

typedef struct fr_closing {
    fr_context *context;
    fr_repairer *repair; /* Its arena holds the solid's lists and `opposites`. */
    fr_arena *arena;     /* For the rest. */
    fr_solid *solid;
    double thickness;
    size_t source_count; /* Triangles before closing. */
    FR_LIST(uint32_t) opposites;
    FR_LIST(uint32_t) owners; /* The part of each triangle of the source or of a patch. */
    FR_LIST(fr_open_part) parts;
    FR_LIST(fr_loop) loops; /* By part, and in each by falling area. */
    FR_LIST(uint32_t) boundary;
    FR_LIST(fr_patch) patches;
    FR_LIST(fr_facet) facets;
    FR_LIST(struct fr_queued_edge) queued;
    fr_solid scene;    /* The source, with each part as a body. It has no nodes until it is first needed. */
    int64_t ray_steps; /* That rays through the scene have left unused. */
} fr_closing;

/* Areas of patches, each weighted by the share of its lines of sight from outside that end in that way. Buried
 * patches, and those that hide only faces which are never drawn, count in none. */
typedef struct fr_visibility {
    double on_fronts;
    double on_backs;   /* That are drawn and meant to be seen. */
    double on_nothing; /* The patch adds to the silhouette. */
    double on_hollows; /* Counted whole: the patch is seen from its back, and lies on the part or over it. */
    double crossing;   /* Not a line of sight: the patch lies on its part, or passes through it. */
} fr_visibility;

/* Builds the scene unless that is done. It serves until a point is added to the solid. */
fr_status fr_closing_need_scene(fr_closing *work);

/* Casts a ray through the scene. Rays share an allowance of work, so where thousands of boxes overlap, as round a point
 * that many parts share, one may miss what is there. */
fr_hit fr_closing_cast(fr_closing *work, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach);

/* Appends a triangle whose edges have no opposites yet. */
fr_status fr_closing_add_triangle(fr_closing *work, fr_triangle triangle);

/* Appends a copy of a row with another normal, and tangents to suit. */
fr_status fr_closing_add_row(fr_closing *work, uint32_t source, fr_vec3 normal, uint32_t *row);

/* Queues an old edge for the next fr_closing_pair_queued. */
fr_status fr_closing_queue_edge(fr_closing *work, uint32_t edge);

/* Pairs the queued edges and those of the triangles from `first` on. Each must have its match among them. */
fr_status fr_closing_pair_queued(fr_closing *work, size_t first);

/* Sets `owners`, `parts`, `loops` and `boundary`. */
fr_status fr_boundary_loops_find(fr_closing *work);

/* Sets `patches` and `facets`, and counts them into the parts' measures. The solid stays as it is. */
fr_status fr_holes_triangulate(fr_closing *work);

/* Points outward, and is as long as twice the area. */
fr_vec3 fr_facet_normal(const fr_solid *solid, fr_facet facet);

/* Looks at a run of one part's patches, from `sample_count` places on them. `crossing` stays 0 unless it is sought. */
fr_status fr_visibility_sample(fr_closing *work, uint32_t part, fr_run patches, uint32_t sample_count,
                               bool seeks_crossing, fr_visibility *visibility);

/* Puts a patch into the solid, with the material and attributes of the faces round it. */
fr_status fr_hole_fill(fr_closing *work, const fr_patch *patch);

/* Thickens the parts that are marked so, with the patches that they have been given. */
fr_status fr_parts_thicken(fr_closing *work);

#endif
