/* One closed piece of a solid, on the solid's lattice. */
#ifndef FR_MESH_FRAGMENT_H
#define FR_MESH_FRAGMENT_H

#include "geometry/triangle.h"
#include "mesh/solid.h"

/* A run of triangles with one material. A shaded face has attribute rows. A flat one is a cut, which needs none: its
 * normal is the face's own, and its UVs are a projection along that normal. */
typedef struct fr_face {
    uint32_t first, count;
    uint32_t material;  /* Of the model, or FR_MATERIAL_INTERIOR, as every flat face has. */
    uint32_t neighbour; /* The cell across a cut or, once linked (see shape/bonds.h), the fragment; or FR_NONE. */
    float normal[3];    /* Of a cut, with unit length. */
} fr_face;

/* A convex hull that has volume, with triangles that face outward. */
typedef struct fr_collider {
    fr_point *points;
    fr_corners *triangles;
    uint32_t point_count, triangle_count;
} fr_collider;

/* Gives `out` a copy of the points and triangles. */
static inline fr_status fr_collider_copy(fr_arena *arena, const fr_collider *from, fr_collider *out)
{
    *out = (fr_collider){fr_arena_copy(arena, from->points, from->point_count, sizeof *from->points),
                         fr_arena_copy(arena, from->triangles, from->triangle_count, sizeof *from->triangles),
                         from->point_count, from->triangle_count};
    return out->points && out->triangles ? FR_OK : FR_ERR_MEMORY;
}

/* Points are all used and all distinct. Shaded faces come first, in rising order of material, and then flat ones. */
typedef struct fr_fragment {
    fr_point *points;
    fr_corners *triangles;
    fr_face *faces;
    fr_corners *rows;  /* For each shaded triangle. Corners with the same row have the same material, and
                        * unless the model is faceted, the same point. */
    float *attributes; /* Rows in the model's layout. Some may go unused. */
    uint32_t point_count, triangle_count, face_count, shaded_triangle_count, row_count;
    uint32_t cell;
    uint32_t turn;               /* Of its cell, in the order of cutting. */
    uint32_t group;              /* Of the bodies that it was cut from. */
    fr_point pivot;              /* The centre of mass, to the nearest point. */
    double volume;               /* In world units. */
    const fr_collider *collider; /* With `physics`: `hull_count` of them. */
    uint32_t hull_count;
    uint32_t level, parent; /* Above level 0, the fragment that it was broken from. */
    uint32_t cluster;
    bool anchored;
    bool is_chip;
    bool is_joined; /* Whether the shape for its collider reaches beyond its own cell. */
    bool has_welds; /* Whether rounding or merging made one point of several, which may have pinched it. */
} fr_fragment;

typedef FR_LIST(fr_fragment) fr_fragment_list;

/* Accounts for the volume that fragments lack of what they were broken from, in world units. */
typedef struct fr_ledger {
    double removed; /* As dust, or by `gap`, `hole`, `remove` and `roughness`, which can also add some. */
    double slack;   /* The most that rounding can explain. */
} fr_ledger;

static inline bool fr_face_is_flat(const fr_fragment *fragment, const fr_face *face)
{
    return face->first >= fragment->shaded_triangle_count;
}

/* Whether the fragment holds a point, in lattice steps, that fr_ray_round leaves alone. */
static inline bool fr_fragment_holds(const fr_fragment *fragment, fr_vec3 point)
{
    fr_winding winding = fr_winding_begin(point);
    for (uint32_t t = 0; t < fragment->triangle_count; t++)
        fr_winding_add(&winding, fragment->points, fragment->triangles[t].at);
    return winding.number > 0;
}

/* Three corners in lattice steps. */
static inline void fr_fragment_corners(const fr_fragment *fragment, uint32_t triangle, fr_vec3 corners[3])
{
    for (int k = 0; k < 3; k++)
        corners[k] = fr_point_vector(fragment->points[fragment->triangles[triangle].at[k]]);
}

static inline fr_vec3 fr_face_normal(const fr_face *face)
{
    return fr_vec3_make(face->normal[0], face->normal[1], face->normal[2]);
}

#endif
