/* A draft is the mesh that the clipper builds for one cell, before it is split into fragments. Vertices are welded on
 * the lattice as they are added. */
#ifndef FR_CLIP_DRAFT_H
#define FR_CLIP_DRAFT_H

#include <assert.h>

#include "base/hash_table.h"
#include "clip/place.h"
#include "mesh/fragment.h"

typedef struct fr_draft_vertex {
    fr_vec3 position; /* On the grid, before rounding. Caps are triangulated here, as rounding first would fold them. */
    fr_point rounded;
    uint32_t point;  /* The first vertex that rounds to the same place. */
    uint32_t source; /* The solid's point that it was made from, or FR_NONE. */
    uint32_t row;    /* The latest row at this point, or FR_NONE. */
    uint32_t slot;   /* In the draft's table. */
} fr_draft_vertex;

/* A blend of attribute rows, which is carried out when a fragment takes it. */
typedef struct fr_draft_row {
    const float *sources[3];
    double weights[3];
    uint32_t material;
    uint32_t earlier; /* Another row at the same point, or FR_NONE. */
} fr_draft_row;

static inline bool fr_draft_row_is_copy(const fr_draft_row *row)
{
    return row->sources[0] == row->sources[1] && row->sources[0] == row->sources[2];
}

typedef struct fr_draft_triangle {
    fr_corners points;
    fr_corners rows;
    uint32_t face; /* The material of a shaded triangle; for a flat one, an index into `cuts`. */
} fr_draft_triangle;

typedef FR_LIST(fr_draft_triangle) fr_draft_triangles;

/* Zero it and set `arena`; it can then be used any number of times. */
typedef struct fr_draft {
    fr_arena *arena;
    FR_LIST(fr_draft_vertex) vertices;
    FR_LIST(fr_draft_row) rows;
    fr_draft_triangles shaded, flat;
    FR_LIST(fr_face) cuts; /* With neighbour and normal. */
    fr_hash_table table;   /* Vertices by their rounded place. */
    fr_hash_table pairs;   /* Triangles by their points. */
    bool has_welds;        /* Whether welding may have put triangles back to back. */
} fr_draft;

void fr_draft_clear(fr_draft *draft);

/* Makes room for this many more of each, so that the functions below cannot fail. */
fr_status fr_draft_reserve(fr_draft *draft, size_t vertex_count, size_t shaded_count, size_t flat_count);

/* The vertex at x, y, z on the grid and `rounded` on the lattice. Vertices that all but coincide are one. */
uint32_t fr_draft_find_vertex(fr_draft *draft, double x, double y, double z, fr_point rounded);

/* The same, for `steps` on the lattice. It is inline because a vector that is passed on the stack is slow to read. */
static inline uint32_t fr_draft_vertex_at(fr_draft *draft, fr_vec3 position, fr_vec3 steps)
{
    return fr_draft_find_vertex(draft, position.x, position.y, position.z, fr_nearest_point(steps));
}

/* The same, for whole numbers. */
uint32_t fr_draft_vertex_on(fr_draft *draft, const fr_point *position, const fr_point *place);

/* The row at a vertex that blends `row->sources`. */
uint32_t fr_draft_row_at(fr_draft *draft, uint32_t vertex, const fr_draft_row *row);

/* The row at a vertex that is a copy of `source`. It is nearly always the first at its point, or the latest. */
static inline uint32_t fr_draft_copy_at(fr_draft *draft, uint32_t vertex, const float *source, uint32_t material)
{
    fr_draft_vertex *point = &draft->vertices.items[draft->vertices.items[vertex].point];
    if (point->row == FR_NONE) {
        fr_draft_row *made = &draft->rows.items[draft->rows.count];
        *made = (fr_draft_row){{source, source, source}, {1, 0, 0}, material, FR_NONE};
        return point->row = (uint32_t)draft->rows.count++;
    }
    const fr_draft_row *latest = &draft->rows.items[point->row];
    if (fr_draft_row_is_copy(latest) && latest->sources[0] == source && latest->material == material)
        return point->row;
    return fr_draft_row_at(draft, vertex, &(fr_draft_row){{source, source, source}, {1, 0, 0}, material, FR_NONE});
}

/* Adds a triangle between three points, unless it has collapsed. */
static inline void fr_draft_add_points(fr_draft *draft, fr_draft_triangles *list, fr_corners points, fr_corners rows,
                                       uint32_t face)
{
    assert(list->count < list->capacity);
    if (points.at[0] == points.at[1] || points.at[1] == points.at[2] || points.at[2] == points.at[0])
        draft->has_welds = true;
    else
        list->items[list->count++] = (fr_draft_triangle){points, rows, face};
}

/* The same between three vertices. */
static inline void fr_draft_add(fr_draft *draft, fr_draft_triangles *list, fr_corners vertices, fr_corners rows,
                                uint32_t face)
{
    const fr_draft_vertex *all = draft->vertices.items;
    fr_corners points = {{all[vertices.at[0]].point, all[vertices.at[1]].point, all[vertices.at[2]].point}};
    fr_draft_add_points(draft, list, points, rows, face);
}

/* Adds a flat triangle to the latest cut. */
static inline void fr_draft_add_flat(fr_draft *draft, uint32_t a, uint32_t b, uint32_t c)
{
    fr_draft_add(draft, &draft->flat, (fr_corners){{a, b, c}}, (fr_corners){{0}}, (uint32_t)draft->cuts.count - 1);
}

/* Removes pairs of triangles that lie back to back on the same three points, and adds their area to `area`, as
 * fr_mass_area estimates it. */
fr_status fr_draft_cancel_pairs(fr_draft *draft, double *area);

/* Shaded triangles are numbered first, then flat ones. */
static inline fr_draft_triangle *fr_draft_triangle_at(const fr_draft *draft, size_t index)
{
    return index < draft->shaded.count ? &draft->shaded.items[index] : &draft->flat.items[index - draft->shaded.count];
}

#endif
