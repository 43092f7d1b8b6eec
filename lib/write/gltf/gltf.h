/* What the files of the glTF writer share. A function that writes JSON adds members or items to what is open. */
#ifndef FR_WRITE_GLTF_GLTF_H
#define FR_WRITE_GLTF_GLTF_H

#include "base/numbering.h"
#include "write/material.h"
#include "write/merged.h"
#include "write/node.h"

/* ---- Views, accessors, and the indices that they describe ---- */

/* With glTF's numbers. */
typedef enum fr_gltf_target {
    FR_GLTF_NO_TARGET = 0,
    FR_GLTF_VERTICES = 34962,
    FR_GLTF_INDICES = 34963,
} fr_gltf_target;

typedef struct fr_gltf_view {
    fr_gltf_target target;
    uint32_t stride; /* Of vertices, in floats. */
    uint64_t bytes;
} fr_gltf_view;

typedef FR_LIST(fr_gltf_view) fr_gltf_views;

typedef struct fr_gltf_place {
    uint32_t view, offset;
} fr_gltf_place;

/* Puts `data` at the end of the last view, or in a new one if that is of another kind or would grow too long. */
fr_status fr_gltf_views_append(fr_arena *arena, fr_gltf_views *views, fr_gltf_view data, fr_gltf_place *place);

typedef struct fr_gltf_range {
    fr_gltf_place start;
    uint64_t count; /* Of elements. */
} fr_gltf_range;

/* An element is `width` floats. The bounds may be NULL. */
void fr_gltf_accessor_write_floats(fr_gltf_range range, uint32_t width, const float *low, const float *high,
                                   fr_output *output);
void fr_gltf_accessor_write_indices(fr_gltf_range range, uint32_t vertex_count, fr_output *output);

/* Indices into `vertex_count` vertices, each raised by `base`, as the buffer holds them. */
void fr_gltf_indices_write(const uint32_t *indices, size_t count, uint32_t base, uint32_t vertex_count,
                           fr_output *output);

/* glTF reserves the index 65,535. */
static inline bool fr_gltf_has_short_indices(uint32_t vertex_count)
{
    return vertex_count <= UINT16_MAX;
}

/* Whether a primitive's indices follow its vertices, where a forecast can tell them too. Shorter lists lie together
 * after all vertices, and may be shared. */
static inline bool fr_gltf_indices_follow(uint32_t triangle_count)
{
    return triangle_count > 400;
}

/* Short indices are padded to a pair, so that long ones after them are aligned. */
static inline uint64_t fr_gltf_index_bytes(uint64_t triangle_count, uint32_t vertex_count)
{
    return 4 * (fr_gltf_has_short_indices(vertex_count) ? (3 * triangle_count + 1) / 2 : 3 * triangle_count);
}

static inline void fr_gltf_indices_pad(uint64_t triangle_count, uint32_t vertex_count, fr_output *output)
{
    if (fr_gltf_has_short_indices(vertex_count) && triangle_count % 2)
        fr_output_bytes(output, "\0", 2);
}

/* ---- Colliders. There are none without `physics`, or in the merged layout, whose report holds them. ---- */

typedef struct fr_gltf_hull {
    const fr_collider *shape;
    uint32_t fragment;
    fr_gltf_place points, indices;
} fr_gltf_hull;

/* The points of all hulls come first, and then their indices. Each hull has an accessor for both, and a mesh after
 * those of the fragments. */
typedef struct fr_gltf_colliders {
    FR_LIST(fr_gltf_hull) hulls; /* In the order of their fragments. */
    size_t *first_hulls;         /* For each fragment. */
    fr_physics_materials materials;
    size_t first_accessor;
} fr_gltf_colliders;

fr_status fr_gltf_colliders_plan(fr_writer *writer, fr_gltf_views *views, size_t first_accessor,
                                 fr_gltf_colliders *plan);
void fr_gltf_colliders_write_meshes(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output);
void fr_gltf_colliders_write_accessors(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output);
void fr_gltf_colliders_write_data(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output);

/* The member "name" of a hull's mesh, and of its node. */
void fr_gltf_hull_name_write(const fr_result *result, const fr_gltf_colliders *plan, size_t hull, fr_output *output);

static inline size_t fr_gltf_hull_mesh(const fr_result *result, size_t hull)
{
    return result->fragments.count + hull;
}

/* ---- Rigid bodies ---- */

extern const char *const fr_gltf_physics_extensions[]; /* Ends in NULL. */

/* Whether a fragment's hulls are on children of its node, and not on the node itself. */
static inline bool fr_gltf_has_body_children(const fr_result *result)
{
    return result->options.layout == FR_LAYOUT_BODIES || result->options.layout == FR_LAYOUT_UCX;
}

/* The "extensions" of the document, of a fragment's node, and of a hull's node. */
void fr_gltf_physics_write_document(const fr_result *result, const fr_gltf_colliders *plan, fr_output *output);
void fr_gltf_physics_write_body(const fr_result *result, const fr_gltf_colliders *plan, size_t fragment,
                                fr_output *output);
void fr_gltf_physics_write_hull(const fr_result *result, const fr_gltf_colliders *plan, size_t hull, fr_output *output);

/* ---- The one animation. Nothing is written if no fragment moves. ---- */

/* A fragment that moves. */
typedef struct fr_gltf_mover {
    uint32_t fragment;
    uint32_t times; /* The number of its list of key times. Equal lists are stored once. */
    fr_gltf_place translations, rotations;
} fr_gltf_mover;

/* Each distinct list of times comes first, and then each mover's translations and rotations. The accessors have the
 * same order. */
typedef struct fr_gltf_animation {
    fr_numbering times;
    fr_gltf_place *time_places;
    FR_LIST(fr_gltf_mover) movers;
    size_t first_accessor;
} fr_gltf_animation;

fr_status fr_gltf_animation_plan(fr_writer *writer, fr_gltf_views *views, size_t first_accessor,
                                 fr_gltf_animation *plan);
void fr_gltf_animation_write(const fr_result *result, const fr_gltf_animation *plan, fr_output *output);
void fr_gltf_animation_write_accessors(const fr_result *result, const fr_gltf_animation *plan, fr_output *output);
void fr_gltf_animation_write_data(const fr_result *result, const fr_gltf_animation *plan, fr_output *output);

/* ---- The binary buffer ----
 *
 * It has the images, a run of interleaved vertices for each vertex size, the indices, the colliders and the animation.
 * Vertices are numbered when it is planned and made while it is written, so most of it is never held. */

#define FR_GLTF_MOST_STRIDE 63 /* In floats: glTF allows a vertex 252 bytes. */

typedef struct fr_gltf_primitive {
    fr_primitive faces;   /* If merged, it has only a count of triangles. */
    fr_numbered kept;     /* If merged, it has only a count of vertices. */
    uint32_t material;    /* In the result's list. */
    bool has_own_indices; /* If not, it has the accessor of an earlier primitive with the same. */
    fr_gltf_place vertices, indices;
    size_t first_accessor, index_accessor;
    float low[3], high[3];
} fr_gltf_primitive;

typedef struct fr_gltf_buffer {
    const fr_model *model;
    const fr_palette *palette;
    fr_vertex_format *formats;                           /* By fr_primitive_material. */
    FR_LIST(fr_gltf_primitive) primitives;               /* In the order in which their fragments were cut. */
    size_t *first_primitives;                            /* For each mesh. */
    size_t mesh_count, accessor_count, triangle_count;   /* Without those of colliders and the animation. */
    uint32_t strides[FR_GLTF_MOST_STRIDE], stride_count; /* Of the runs of vertices, in the order of first use. */
    fr_gltf_views views;                                 /* Without those of images. */
    uint64_t bytes, image_bytes;                         /* Multiples of 4. */
    fr_merged merged;                                    /* Zero in the layout of nodes. */
    fr_gltf_colliders colliders;
    fr_gltf_animation animation;
} fr_gltf_buffer;

fr_status fr_gltf_buffer_plan(fr_writer *writer, fr_gltf_buffer *buffer);
fr_status fr_gltf_buffer_write(fr_writer *writer, const fr_gltf_buffer *buffer);

const fr_vertex_format *fr_gltf_buffer_format(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive);

static inline uint64_t fr_gltf_padded(uint64_t bytes)
{
    return (bytes + 3) / 4 * 4;
}

/* ---- The document ---- */

/* Node 0 is the default scene's root, and fragment i has node i + 1 and mesh i. The roots of coarser levels follow, and
 * then the children of bodies. */
static inline size_t fr_gltf_fragment_node(size_t fragment)
{
    return fragment + 1;
}

/* The member "name": the fragment's, and then `suffix`. */
static inline void fr_gltf_name_write(size_t fragment, const char *suffix, fr_output *output)
{
    fr_json_begin_value(output, "name");
    fr_output_char(output, '"');
    fr_node_write_name(fragment, output);
    fr_output_text(output, suffix);
    fr_output_char(output, '"');
}

/* With their textures, samplers and images, and the lists of extensions. The images that were sent have consecutive
 * buffer views. `also_used` is NULL, or further extensions that end in NULL. */
void fr_gltf_materials_write(const fr_palette *palette, uint32_t first_view, const char *const *also_used,
                             fr_output *output);

/* Opens the document and writes every member but "buffers", which depends on the container. */
fr_status fr_gltf_document_begin(fr_writer *writer, const fr_gltf_buffer *buffer);

#endif
