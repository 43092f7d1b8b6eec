/* A decoded file: triangles in world space, as the artist made them, with their attributes and materials. */
#ifndef FR_MESH_MODEL_H
#define FR_MESH_MODEL_H

#include <string.h>

#include "base/arena.h"
#include "geometry/vector.h"
#include "mesh/material.h"

#define FR_MOST_CHANNELS 32

typedef enum fr_channel_kind {
    FR_CHANNEL_PLAIN,   /* Interpolated as it is. */
    FR_CHANNEL_NORMAL,  /* Brought back to unit length. */
    FR_CHANNEL_TANGENT, /* x, y, z brought back to unit length, and w to 1 or -1. */
} fr_channel_kind;

/* One vertex attribute: `width` floats at `offset` in each row. */
typedef struct fr_channel {
    char name[32]; /* As glTF calls it: "TEXCOORD_0". */
    fr_channel_kind kind;
    uint32_t offset, width;
} fr_channel;

/* Channel 0 is always NORMAL, at offset 0. */
typedef struct fr_layout {
    fr_channel channels[FR_MOST_CHANNELS];
    uint32_t channel_count;
    uint32_t stride; /* Floats in a row. */
} fr_layout;

typedef struct fr_extension {
    const char *name;
    bool is_required;
} fr_extension;

/* Counter-clockwise seen from outside. Positions and attribute rows are indexed apart, so seams cost no topology. */
typedef struct fr_triangle {
    uint32_t points[3];
    uint32_t rows[3];
    uint32_t material;
} fr_triangle;

/* Whether its corners share a row. In a faceted model, no other triangle is then likely to use that row. */
static inline bool fr_is_facet(const fr_triangle *triangle)
{
    return ((triangle->rows[0] ^ triangle->rows[1]) | (triangle->rows[0] ^ triangle->rows[2])) == 0;
}

/* A node, object or group of the file. Its parent comes before it. */
typedef struct fr_model_node {
    const char *name;      /* Valid UTF-8. Empty if it has none. */
    uint32_t parent;       /* Or FR_NONE. */
    const char *mesh_name; /* NULL unless the format names a node's mesh apart from it. */
} fr_model_node;

/* The triangles from `first` up to the next run's belong to `node`, which may be FR_NONE. */
typedef struct fr_node_run {
    uint32_t first, node;
} fr_node_run;

typedef struct fr_warning {
    const char *code, *detail;
} fr_warning;

typedef FR_LIST(fr_warning) fr_warning_list;

struct fr_model {
    fr_arena arena;          /* Holds the model and all it points to. */
    char hash[FR_HASH_SIZE]; /* Empty for a box without side files. */
    fr_vec3 box;             /* Its sizes; zero for a mesh. */
    fr_layout layout;
    FR_LIST(fr_vec3) positions; /* Finite. They may repeat, or go unused. */
    FR_LIST(float) attributes; /* Rows of `layout.stride`. A normal has unit length, or is zero if the file has none. */
    FR_LIST(fr_triangle) triangles;
    FR_LIST(fr_model_node) nodes;
    FR_LIST(fr_node_run) node_runs; /* In the order of their triangles. */
    FR_LIST(fr_material) materials; /* At least one. */
    FR_LIST(fr_image) images;
    FR_LIST(fr_texture) textures;
    FR_LIST(fr_sampler) samplers;
    FR_LIST(fr_extension) extensions; /* Those in the `gltf` of materials, textures, samplers and images. */
    const fr_model *spares;           /* Or NULL. Its materials are those of an MTL or FBX file that no face uses. */
    FR_LIST(fr_file) files; /* For parameters to name. If there are any, an empty one stands first, for the mesh. */
    fr_warning_list warnings;
    bool is_faceted;  /* Whether nearly every triangle is shaded flat with a row of its own, as those of a scan are. */
    bool is_unshaded; /* Whether repair has yet to give each triangle such a row. */
    const uint32_t *fronts;  /* Repair may add materials for the backs of glass. Then each has its front here. */
    const fr_model *as_read; /* What a converted copy was made from; otherwise NULL. */
};

static inline const fr_model *fr_model_as_read(const fr_model *model)
{
    return model->as_read ? model->as_read : model;
}

/* The file's own material that a material is, or is the back of. */
static inline uint32_t fr_material_front(const fr_model *model, uint32_t material)
{
    return model->fronts && material < model->materials.count ? model->fronts[material] : material;
}

/* Appends a warning whose detail is formatted into the arena. `code` must be a literal. */
fr_status fr_warn(fr_arena *arena, fr_warning_list *warnings, const char *code, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* A copy with lists of its own for materials, images, textures and samplers. It shares the rest. NULL without memory.
 */
fr_model *fr_model_copy_materials(fr_arena *arena, const fr_model *model);

/* The node that a triangle belongs to, or FR_NONE. */
uint32_t fr_model_node_of(const fr_model *model, size_t triangle);

bool fr_has_warned(const fr_warning_list *warnings, const char *code);

/* NULL if the material's triangles have no such channel. */
const fr_channel *fr_material_channel(const fr_model *model, uint32_t material, const char *name);

/* Blends three rows by weights that sum to 1. Where normals cancel, the heaviest row's is taken. */
void fr_layout_blend(const fr_layout *layout, const float *const rows[3], const double weights[3], float *out);

/* Whether an attribute row's normal is zero, of either sign. */
static inline bool fr_row_lacks_normal(const float *row)
{
    uint32_t bits[3];
    memcpy(bits, row, sizeof bits);
    return (bits[0] | bits[1] | bits[2]) << 1 == 0;
}

#endif
