/* A glTF mesh's primitives, as lists of triangles over just the vertices that they use. */
#ifndef FR_READ_GLTF_PRIMITIVE_H
#define FR_READ_GLTF_PRIMITIVE_H

#include "read/decoder/decoder.h"
#include "read/gltf/scene.h"

typedef struct fr_gltf_attribute {
    const char *name;
    uint32_t channel; /* FR_NONE for POSITION. */
    fr_gltf_accessor *values;
} fr_gltf_attribute;

typedef struct fr_gltf_primitive {
    fr_gltf_item item; /* Named after its mesh. */
    uint32_t mode, triangle_count;
    uint32_t source_material; /* Or FR_NONE. */
    uint32_t channels;        /* As in fr_material. */
    fr_gltf_accessor *indices;
    fr_gltf_attribute *attributes; /* POSITION is the first. */
    uint32_t attribute_count;
    uint32_t influence_count; /* Further `attributes`: JOINTS_0, WEIGHTS_0, JOINTS_1 and so on. */
    const cJSON *targets;

    /* Once it is loaded: */
    uint32_t *vertices; /* The elements in use. */
    uint32_t vertex_count;
    uint32_t *corners; /* Three for each triangle, into `vertices`. */
    uint32_t material; /* The model's, which the caller sets. */
} fr_gltf_primitive;

/* What the primitives of a file share. Zero it, and set `document` and `decoder.context`. */
typedef struct fr_gltf_geometry {
    fr_gltf *document;
    fr_decoder decoder;
    FR_LIST(uint32_t) slots; /* For each element, its place in `vertices`. All are FR_NONE between primitives. */
    FR_LIST(bool) mirrored;  /* For each vertex of the skinned primitive that is being copied. */
    size_t faceless_count, mended_count;
    const char *dropped_attribute;
} fr_gltf_geometry;

/* Reads the JSON alone, and adds to the model's layout, which must have no rows yet. Points and lines have a
 * `triangle_count` of 0. */
fr_status fr_gltf_primitive_describe(fr_gltf_geometry *geometry, fr_gltf_item item, fr_gltf_primitive *out);

/* Compressed data may turn out to have another `triangle_count`. */
fr_status fr_gltf_primitive_load(fr_gltf_geometry *geometry, fr_gltf_primitive *primitive);

/* Puts one copy of a loaded primitive into the model. `weights` is an array of numbers for the morph targets, or NULL.
 * With a `skin`, which needs influences, `transform` applies after it. */
fr_status fr_gltf_copy(fr_gltf_geometry *geometry, const fr_gltf_primitive *primitive,
                       const fr_gltf_transform *transform, const fr_gltf_skin *skin, const cJSON *weights);

#endif
