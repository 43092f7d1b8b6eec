/* The stages of repair, and the state and edits that they share. docs/repair.md gives the rules. */
#ifndef FR_REPAIR_REPAIR_H
#define FR_REPAIR_REPAIR_H

#include "mesh/bvh.h"
#include "mesh/edges.h"
#include "mesh/options.h"
#include "mesh/shells.h"

/* In steps: 0.001% to 0.002% of the model's longest side. */
#define FR_CRACK_WIDTH 168

/* A gap wider than this share of the edges beside it is no crack, so small parts keep their shape. */
#define FR_CRACK_SHARE 0.0625

/* fr_model_repair, with the recipe's options. */
fr_status fr_repair_run(const fr_model *model, const fr_options *options, const fr_call *call, fr_solid **out,
                        fr_error *error);

typedef enum fr_defect {
    FR_DEFECT_COLLAPSED,
    FR_DEFECT_CRACK,
    FR_DEFECT_T_JUNCTION,
    FR_DEFECT_DUPLICATE,
    FR_DEFECT_BACK_FACE,
    FR_DEFECT_MISORIENTED,
    FR_DEFECT_TWISTED,
    FR_DEFECT_OUTLINE,
    FR_DEFECT_HOLE,
    FR_DEFECT_OPEN_PART,
    FR_DEFECT_INSIDE_OUT,
} fr_defect;

typedef struct fr_repairer {
    fr_context *context;
    fr_arena *arena;        /* Holds all below, and the solid's points, rows and triangles. */
    fr_solid *solid;        /* While it has no rows, its triangles use the model's. */
    const fr_model *source; /* The model, without what is excluded. */
    fr_repair_mode mode;
    fr_bounds bounds;  /* Of the model's positions that are in use. */
    uint32_t *sources; /* For each point, its position in the model. */
    uint32_t *opposites;
    size_t opposite_capacity;
    fr_edge_census census;
    fr_shells shells;
    struct fr_sides *sides; /* NULL until faces are found to coincide. */
} fr_repairer;

/* Where an edge starts, in lattice steps. */
static inline fr_vec3 fr_edge_start(const fr_solid *solid, uint32_t edge)
{
    return fr_point_vector(solid->points.items[fr_edge_point(solid, edge)]);
}

static inline fr_vec3 fr_edge_vector(const fr_solid *solid, uint32_t edge)
{
    return fr_vec3_sub(fr_edge_start(solid, fr_edge_next(edge)), fr_edge_start(solid, edge));
}

/* Where a corner is, in world space. */
static inline fr_vec3 fr_corner_place(const fr_solid *solid, uint32_t corner)
{
    return fr_lattice_to_world(&solid->lattice, fr_edge_start(solid, corner));
}

static inline fr_vec3 fr_unit_normal(const fr_solid *solid, size_t triangle)
{
    return fr_vec3_unit(fr_triangle_normal(solid, triangle));
}

static inline bool fr_is_collapsed(const uint32_t points[3])
{
    return points[0] == points[1] || points[1] == points[2] || points[2] == points[0];
}

/* The rows that the solid's triangles use: its own, or else the model's. */
static inline const float *fr_repair_rows(const fr_solid *solid, size_t *count)
{
    const fr_model *model = solid->model;
    *count = (solid->attributes.count ? solid->attributes.count : model->attributes.count) / model->layout.stride;
    return solid->attributes.count ? solid->attributes.items : model->attributes.items;
}

/* A row of the solid's own attributes. It moves when rows are added. */
static inline float *fr_repair_row(const fr_solid *solid, uint32_t row)
{
    return solid->attributes.items + (size_t)row * solid->model->layout.stride;
}

/* Counts repairs, one of which is at `place`, or refuses the mesh if none are allowed. A count of 0 does nothing. */
fr_status fr_repair_note(fr_repairer *work, fr_defect defect, size_t count, fr_vec3 place);

/* Finds the opposites and the census afresh. */
fr_status fr_repair_pair_edges(fr_repairer *work);

fr_status fr_repair_find_shells(fr_repairer *work);

/* Gives the solid a copy of the model's rows, unless it has rows, so that more can be added. */
fr_status fr_repair_own_rows(fr_repairer *work);

/* Appends a copy of one of the solid's own rows. */
fr_status fr_repair_copy_row(fr_repairer *work, uint32_t source, uint32_t *row);

/* Removes the marked triangles, which must not be all, and notes them. The others keep their opposites. */
fr_status fr_repair_drop(fr_repairer *work, fr_arena *scratch, const bool *is_dropped, fr_defect defect);

/* Turns the marked triangles over, with those of their normals that would point behind them. Edges keep their
 * opposites, though they are numbered anew. */
fr_status fr_repair_flip(fr_repairer *work, fr_arena *scratch, const bool *is_flipped);

/* The stages follow, in their order. Each leaves the opposites valid, except for the first. */

/* Gives the solid its lattice, points and triangles from its model. Equal positions become one point;
 * others stay apart even where they snap to one place, so snapping never changes how triangles are joined. Triangles
 * that repeat a point are left out. Rows are still the model's. */
fr_status fr_weld_model(fr_repairer *work, fr_arena *scratch);

/* Merges points of open edges that nearly coincide. Corners keep their rows, so seams stay. */
fr_status fr_cracks_weld(fr_repairer *work, fr_arena *scratch);

/* Splits each open edge at the points of the open edges that run along it. */
fr_status fr_t_junctions_split(fr_repairer *work, fr_arena *scratch);

/* Where a quad is duplicated with the other diagonal, splits the copy like the first, so their triangles match. */
fr_status fr_diagonals_align(fr_repairer *work, fr_arena *scratch);

/* Leaves one of the duplicate faces that point the same way, and one side of a two-sided sheet. Duplicates that close
 * different shells stay: the wall between two solids that touch, or the common face of two that overlap. */
fr_status fr_duplicates_drop(fr_repairer *work, fr_arena *scratch);

/* Makes neighbours agree about the outside. In each part the side that has the most area wins, and a non-orientable
 * part is cut. At a non-manifold edge, closed shells stay closed, and the rest get a boundary. */
fr_status fr_parts_orient(fr_repairer *work, fr_arena *scratch);

/* Drops the back of each closed shell that has no volume, which leaves an open sheet. From here on, stages need the
 * shells and leave them valid. */
fr_status fr_flat_shells_open(fr_repairer *work, fr_arena *scratch);

/* Drops the inverted hulls that outline a toon model, with a warning. */
fr_status fr_outlines_drop(fr_repairer *work, fr_arena *scratch);

/* Snaps the points afresh, to a lattice that reaches `margin` world units beyond the model. */
fr_status fr_weld_leave_room(fr_repairer *work, double margin);

/* Makes corners with equal attributes use the same row, wherever they are. */
fr_status fr_rows_merge(fr_repairer *work, fr_arena *scratch);

/* Gives the solid rows of its own, and each corner a normal. A zero normal becomes the mean, by area, of the triangles
 * around the point as far as the nearest boundaries or creases of more than 40 degrees. */
fr_status fr_normals_complete(fr_repairer *work, fr_arena *scratch);

/* Replaces the rows of a solid that has no attribute but normals: each triangle gets one, with its own normal. */
fr_status fr_facets_shade(fr_arena *arena, fr_solid *solid);

/* Fills the holes of each open part, or gives it the solid's thickness. A filled part may be inside out. */
fr_status fr_parts_close(fr_repairer *work, fr_arena *scratch);

/* Takes closed shells. An inverted one is a cavity, and gets its host, if it lies wholly in the material of another.
 * Otherwise it is turned, and with it all that it holds. */
fr_status fr_shells_turn_outward(fr_repairer *work, fr_arena *scratch);

#endif
