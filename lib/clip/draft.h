/* A draft is the mesh that the clipper builds for one cell, before it is split into fragments. Vertices are welded on
 * the lattice as they are added. */
#ifndef FR_CLIP_DRAFT_H
#define FR_CLIP_DRAFT_H

#include <assert.h>

#include "base/hash_table.h"
#include "base/simd.h"
#include "clip/place.h"
#include "mesh/fragment.h"

/* Grid positions nearer than this differ only by the error of computing them. */
#define FR_SAME_POSITION 0x1p-10

/* Blends of the same rows whose shares are nearer than this are one. */
#define FR_SAME_SHARES 0x1p-14F

/* Rows are shared only with the latest few at a point, or the tip of a finely faceted cone would be quadratic. */
#define FR_ROWS_SEARCHED 8

typedef struct fr_draft_vertex {
    fr_vec3 position; /* On the grid, before rounding. Caps are triangulated here, as rounding first would fold them. */
    fr_point rounded;
    uint32_t point;    /* The first vertex that rounds to the same place. */
    uint32_t source;   /* The solid's point that it was made from, or FR_NONE. */
    uint32_t row;      /* The latest row at this point, or FR_NONE. */
    uint64_t row_bits; /* A bit for the hash of each row at this point. */
    uint32_t slot;     /* In the draft's table. */
} fr_draft_vertex;

/* A copy or a blend of attribute rows, which is carried out when a fragment takes it. */
typedef struct fr_draft_row {
    const float *source;
    int32_t others[2]; /* How many rows after `source` the other two of a blend lie. Both are 0 in a copy. */
    uint32_t material;
    uint32_t earlier; /* Another row at the same point, or FR_NONE. */
    float shares[2];  /* Of a blend's first two rows. Faces that meet may use the same rows the other way round. */
} fr_draft_row;

typedef struct fr_draft_blend {
    double weights[3];
    uint32_t row;
} fr_draft_blend;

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
    FR_LIST(fr_draft_blend) blends;
    fr_draft_triangles shaded, flat;
    FR_LIST(fr_face) cuts; /* With neighbour and normal. */
    fr_hash_table table;   /* Vertices by their rounded place. */
    fr_hash_table pairs;   /* Triangles by their points. */
    bool has_welds;        /* Whether welding may have put triangles back to back. */
} fr_draft;

void fr_draft_clear(fr_draft *draft);

/* Makes room for this many more of each, so that the functions below cannot fail. Blends are not included. */
fr_status fr_draft_reserve(fr_draft *draft, size_t vertex_count, size_t shaded_count, size_t flat_count);

/* The vertex at a position on the grid that is `rounded` on the lattice. Vertices that all but coincide are one. */
static inline uint32_t fr_draft_find_vertex(fr_draft *draft, fr_vec3 position, fr_point rounded)
{
    uint32_t made = (uint32_t)draft->vertices.count, point = made;
    uint32_t *slot = fr_hash_table_slot(&draft->table, fr_point_hash(rounded));
    for (; *slot != FR_NONE; slot = fr_hash_table_next(&draft->table, slot)) {
        const fr_draft_vertex *known = &draft->vertices.items[*slot];
        if (memcmp(&known->rounded, &rounded, sizeof rounded) != 0)
            continue;
        fr_vec3 offset = fr_vec3_sub(known->position, position);
        if (fr_vec3_dot(offset, offset) < FR_SAME_POSITION * FR_SAME_POSITION)
            return *slot;
        point = known->point;
        draft->has_welds = true;
    }
    draft->vertices.items[draft->vertices.count++] =
        (fr_draft_vertex){position, rounded, point, FR_NONE, FR_NONE, 0, (uint32_t)(slot - draft->table.items)};
    return *slot = made;
}

/* The same, for `steps` on the lattice. */
static inline uint32_t fr_draft_vertex_at(fr_draft *draft, fr_vec3 position, fr_vec3 steps)
{
    return fr_draft_find_vertex(draft, position, fr_nearest_point(steps));
}

/* The same, for whole numbers. */
uint32_t fr_draft_vertex_on(fr_draft *draft, const fr_point *position, const fr_point *place);

static inline uint64_t fr_draft_row_bit(fr_draft_row row)
{
    return (uint64_t)1 << fr_hash_slot((uintptr_t)row.source + (uint64_t)row.others[0], 6);
}

/* Adds a row that a point does not have yet. */
FR_SIMD_INLINE uint32_t fr_draft_add_row(fr_draft *draft, fr_draft_vertex *point, fr_draft_row row)
{
    uint32_t made = (uint32_t)draft->rows.count++;
    row.earlier = point->row;
    draft->rows.items[made] = row;
    point->row_bits |= fr_draft_row_bit(row);
    return point->row = made;
}

/* Adds a copy of `source` that no point lists. */
static inline uint32_t fr_draft_add_unlisted_row(fr_draft *draft, const float *source)
{
    draft->rows.items[draft->rows.count].source = source;
    return (uint32_t)draft->rows.count++;
}

/* The number of a row at a point, which is added unless the point has it. */
FR_SIMD_INLINE uint32_t fr_draft_find_row(fr_draft *draft, uint32_t point, fr_draft_row row)
{
    fr_draft_vertex *at = &draft->vertices.items[point];
    if (at->row_bits & fr_draft_row_bit(row))
        for (uint32_t index = at->row, left = FR_ROWS_SEARCHED; index != FR_NONE && left; left--) {
            const fr_draft_row *known = &draft->rows.items[index];
            if (known->source == row.source && known->others[0] == row.others[0] && known->others[1] == row.others[1] &&
                known->material == row.material &&
                fabsf(known->shares[0] - row.shares[0]) + fabsf(known->shares[1] - row.shares[1]) < FR_SAME_SHARES)
                return index;
            index = known->earlier;
        }
    return fr_draft_add_row(draft, at, row);
}

/* The same for a blend, which `blends` must have room for. */
FR_SIMD_INLINE uint32_t fr_draft_find_blend(fr_draft *draft, uint32_t point, fr_draft_row row, const double weights[3])
{
    size_t known = draft->rows.count;
    bool is_blend = (row.others[0] | row.others[1]) != 0;
    row.shares[0] = (float)(weights[0] * is_blend);
    row.shares[1] = (float)(weights[1] * is_blend);
    uint32_t index = fr_draft_find_row(draft, point, row);
    if (index == known) {
        draft->blends.items[draft->blends.count] = (fr_draft_blend){{weights[0], weights[1], weights[2]}, index};
        draft->blends.count += is_blend;
    }
    return index;
}

/* The row at any vertex that is a copy of `source`. */
static inline uint32_t fr_draft_copy_at(fr_draft *draft, uint32_t vertex, const float *source, uint32_t material)
{
    return fr_draft_find_row(draft, draft->vertices.items[vertex].point,
                             (fr_draft_row){.source = source, .material = material});
}

static inline bool fr_draft_has_collapsed(fr_corners points)
{
    return points.at[0] == points.at[1] || points.at[1] == points.at[2] || points.at[2] == points.at[0];
}

/* Adds a triangle between three points, unless it has collapsed. */
static inline void fr_draft_add_points(fr_draft *draft, fr_draft_triangles *list, fr_corners points, fr_corners rows,
                                       uint32_t face)
{
    assert(list->count < list->capacity);
    if (fr_draft_has_collapsed(points))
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
