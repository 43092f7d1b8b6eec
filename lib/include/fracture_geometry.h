/* libfracture for programs that hold geometry: arrays in, arrays out, and no file in between.
 *
 *     fr_mesh --fr_model_from_mesh--> model --(as in fracture.h)--> result --fr_result_view_create--> fr_result_view
 *
 * Every struct here may gain members at its end, and compiled programs keep working. What you fill in records its own
 * size, so start it from its `_default` function. What the library fills in is reached through pointers only.
 *
 * Triangles are counter-clockwise seen from outside. Attributes follow glTF: v runs down, and colours are linear. */
#ifndef FRACTURE_GEOMETRY_H
#define FRACTURE_GEOMETRY_H

#include "fracture.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FR_NO_INDEX UINT32_MAX

/* One value of `width` floats for each vertex. */
typedef struct fr_attribute {
    /* "NORMAL" (width 3), "TANGENT" (4), "TEXCOORD_n" (2), "COLOR_n" (3 or 4), or a name of your own that starts with
     * '_' (1 to 4), of at most 31 printable ASCII characters without '"' and '\'. All are interpolated along cuts.
     * Each kind's n counts from 0, with no gap and no leading zero. */
    const char *name;
    const float *values;
    size_t width;
    size_t stride; /* Bytes from one vertex to the next. In a mesh, 0 means that they are tightly packed. */
} fr_attribute;

/* ---- A model from arrays ---- */

/* Numbers are from 0 to 1. */
typedef struct fr_mesh_material {
    const char *name; /* UTF-8. NULL stands for "default". */
    float color[4];   /* Red, green, blue and opacity. */
    float roughness, metallic;
    uint64_t double_sided; /* 0 or 1. It is wide so that the struct ends without padding. */
} fr_mesh_material;

typedef struct fr_mesh {
    size_t mesh_size, attribute_size, material_size; /* Of the three structs, as fr_mesh_default sets them. */

    const float *positions; /* x, y, z for each vertex. Vertices at one place are welded, so seams may repeat them. */
    size_t position_stride; /* As an attribute's. */
    size_t vertex_count;
    const uint32_t *indices; /* Three for each triangle. With NULL, each three vertices are a triangle. */
    size_t triangle_count;

    const fr_attribute *attributes; /* Zero the members that you do not set. Missing normals are computed. */
    size_t attribute_count;

    const fr_mesh_material *materials; /* With none, there is one plain material. */
    size_t material_count;
    const uint32_t *triangle_materials; /* An index for each triangle. With NULL, all have material 0. */
} fr_mesh;

/* These are inline so that they describe the structs as your program was compiled. */
static inline fr_mesh fr_mesh_default(void)
{
    fr_mesh mesh = {sizeof mesh, sizeof(fr_attribute), sizeof(fr_mesh_material), NULL, 0, 0, NULL, 0, NULL, 0, NULL, 0,
                    NULL};
    return mesh;
}

/* White, matte and opaque. */
static inline fr_mesh_material fr_mesh_material_default(void)
{
    fr_mesh_material material = {NULL, {1, 1, 1, 1}, 1, 0, 0};
    return material;
}

/* Checks and copies the mesh, which need not be closed: fr_model_repair treats it like a file's. A fault in the arrays
 * is FR_ERR_MESH, with the member at fault as the error's `parameter`. */
FR_API fr_status fr_model_from_mesh(const fr_mesh *mesh, const fr_call *call, fr_model **out, fr_error *error);

/* The hash that fr_recipe_key and fr_solid_key take; NULL for a box. It lives as long as the model. That of a mesh
 * covers all its values and names, but not its strides. */
FR_API const char *fr_model_hash(const fr_model *model);

/* ---- A result as arrays ---- */

/* A fragment's triangles of one material: a primitive of the GLB. All arrays are tightly packed. */
typedef struct fr_primitive_view {
    uint32_t material;      /* An index into the model's materials, or FR_NO_INDEX for cut faces. */
    const float *positions; /* Relative to the fragment's `center`. */
    const float *normals;   /* The values of the first attribute, which is always "NORMAL". */
    const float *uvs;       /* Those of "TEXCOORD_0", or NULL. Cut faces always have them. */
    size_t vertex_count;
    const uint32_t *indices;
    size_t triangle_count;
    const fr_attribute *const *attributes;
    size_t attribute_count;
    uint32_t interior; /* For cut faces, an index into the view's `interiors`; otherwise FR_NO_INDEX. */
} fr_primitive_view;

/* A material of cut faces. */
typedef struct fr_interior_view {
    const char *name;
    uint32_t source; /* The model's material that it copies, by `interior_material`, or FR_NO_INDEX. */
    double color[4]; /* Linear, with alpha. */
    double roughness, metallic, transmission, ior;
} fr_interior_view;

/* A convex collider. */
typedef struct fr_hull_view {
    const float *positions; /* Relative to the fragment's `center`. */
    size_t vertex_count;
    const uint32_t *indices;
    size_t triangle_count;
} fr_hull_view;

typedef struct fr_fragment_view {
    double center[3]; /* The centre of mass, in the model's space. */
    double volume, mass;
    const fr_primitive_view *const *primitives;
    size_t primitive_count;

    /* With `physics`; otherwise zero. */
    const fr_hull_view *const *hulls; /* Together they are its collider. */
    size_t hull_count;
    double inertia[3];             /* The principal moments about `center`. */
    double inertia_orientation[4]; /* The quaternion (x, y, z, w) that turns the principal axes into the model's. */

    uint32_t cell;
    uint32_t level;   /* 0 for the coarsest. */
    uint32_t parent;  /* The fragment that it was broken from; FR_NO_INDEX at level 0. */
    uint32_t cluster; /* With `clusters`, in the finest level; otherwise FR_NO_INDEX. */
    bool anchored;
    uint32_t part; /* With `overlaps=separate`, the part of the mesh that it is from; otherwise FR_NO_INDEX. */

    double friction, restitution; /* Of its collider. NaN unless the recipe or its preset sets them. */
    bool chip;                    /* Whether `chipping` took it off the edge of another. */
} fr_fragment_view;

/* Where two fragments of the finest level touch, in the model's space. */
typedef struct fr_bond_view {
    uint32_t a, b; /* `a` is the lower. */
    double area;
    double centroid[3];
    double normal[3]; /* A unit vector from `a` to `b`. */
    double strength;  /* The force that parts it, in newtons. */
    bool loose;       /* The two only rest on each other or lie near, and the area is nominal. */
} fr_bond_view;

typedef struct fr_result_view {
    const fr_fragment_view *const *fragments; /* The finest level comes first, and then the others from level 0 on. */
    size_t fragment_count, finest_count, level_count;
    const fr_bond_view *const *bonds; /* With `bonds`, by rising `a` and then `b`. */
    size_t bond_count;
    const char *const *material_names; /* Of the model's materials. */
    size_t material_count;
    const fr_interior_view *const *interiors; /* At least one. */
    size_t interior_count;
} fr_result_view;

/* Gives the values that a GLB with `layout=nodes` holds, whatever the recipe's format and layout; measures are not
 * rounded to the file's 9 digits. The view is a copy, so it may outlive the result, the solid and the model. */
FR_API fr_status fr_result_view_create(const fr_result *result, const fr_call *call, const fr_result_view **out,
                                       fr_error *error);
FR_API void fr_result_view_free(const fr_result_view *view);

#ifdef __cplusplus
}
#endif

#endif
