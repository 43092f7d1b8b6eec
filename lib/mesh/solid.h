/* A closed model on its lattice, with a BVH over its triangles. */
#ifndef FR_MESH_SOLID_H
#define FR_MESH_SOLID_H

#include "geometry/bvh.h"
#include "mesh/model.h"

/* The material of faces that the source did not have. */
#define FR_MATERIAL_INTERIOR (UINT32_MAX - 1)

/* Closed shells that are clipped together: one part with its cavities, or what the union of some parts leaves. Each
 * is one subtree. */
typedef struct fr_body {
    uint32_t root;
    uint32_t group;   /* No fragment holds two groups. */
    bool is_disjoint; /* It is known to overlap no other body, and to touch none of its own group. */
} fr_body;

/* One connected shell with its cavities, after repair and before overlaps are resolved. */
typedef struct fr_part {
    uint32_t number;   /* As the list without `exclude` has it. */
    uint32_t node;     /* Of the model, or FR_NONE. */
    uint32_t material; /* Of the model: the one with most area. */
    uint32_t group;
    double volume; /* In world space, as are the bounds. */
    fr_bounds bounds;
} fr_part;

/* Bodies that make one solid: they follow one rule, and a fragment may hold several of them. */
typedef struct fr_group {
    uint32_t rule; /* An index into the options' `parts`, or FR_NONE to follow the job. */
    uint32_t part; /* The number of its one part if that was kept separate, or FR_NONE. */
    bool is_whole; /* By `only`, `keep` or its rule. */
} fr_group;

typedef struct fr_repair {
    const char *code;
    size_t count;
} fr_repair;

/* Within each body, every directed edge between `points` has its opposite, and no triangle repeats a point. */
struct fr_solid {
    fr_arena arena; /* Holds the solid and all it points to, but for the model. */
    const fr_model *model;
    char recipe_key[FR_HASH_SIZE]; /* Of the parameters that shaped it. */
    fr_lattice lattice;
    fr_bounds bounds; /* In world space, as are the volume and the area. */
    double volume, area;
    FR_LIST(fr_point) points;
    FR_LIST(float) attributes;      /* Rows in the model's layout, with unit normals. Any corners may share one. */
    FR_LIST(fr_triangle) triangles; /* In the BVH's order. */
    FR_LIST(fr_bvh_node) nodes;
    FR_LIST(fr_body) bodies;
    FR_LIST(fr_part) parts;
    FR_LIST(fr_group) groups;     /* By a body's `group`. Some may have no body. */
    struct fr_group_means *means; /* NULL if the model has no colours. See read/material/mean.h. */
    bool was_closed;              /* Whether the model was closed as it came. */
    bool was_non_manifold;        /* Whether it had an edge of more than two triangles. */
    bool was_arranged; /* Whether overlaps were resolved. Rounding may have left it crossing itself by a few steps. */
    bool may_use_threads; /* While it is built, and only if that is not within a parallel loop. */
    double thickness;     /* For open parts, in world units; 0 if there were none. */
    FR_LIST(fr_repair) repairs;
    fr_warning_list warnings;
};

/* What a call on the solid counts against its budget from the start. */
static inline size_t fr_solid_held_bytes(const fr_solid *solid)
{
    return solid->arena.held_bytes + solid->model->arena.held_bytes;
}

/* Each appends an attribute row to a solid whose rows grow in `arena`: a blend of three, or one with only a normal. */
fr_status fr_solid_add_blend(fr_arena *arena, fr_solid *solid, const uint32_t rows[3], const double weights[3],
                             uint32_t *row);
fr_status fr_solid_add_normal(fr_arena *arena, fr_solid *solid, fr_vec3 normal, uint32_t *row);

#endif
