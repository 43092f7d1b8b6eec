/* The binary buffer of a glTF: a view of interleaved vertices for each vertex size, one of indices, and the images.
 *
 * It is measured first and made again while it is written, so that only this plan is ever held. */
#ifndef FR_WRITE_GLTF_BUFFER_H
#define FR_WRITE_GLTF_BUFFER_H

#include "write/writer.h"

#define FR_GLTF_MOST_STRIDE 63 /* In floats: glTF allows a vertex 252 bytes. */

typedef struct fr_gltf_view {
    uint32_t stride; /* In floats, or 0 for indices. */
    uint64_t bytes;
} fr_gltf_view;

typedef struct fr_gltf_primitive {
    fr_primitive faces;
    uint32_t vertex_count, view;
    uint64_t vertex_offset, index_offset; /* In bytes, within their views. */
    float low[3], high[3];
} fr_gltf_primitive;

typedef struct fr_gltf_buffer {
    const fr_model *model;
    fr_vertex_format *formats;             /* By fr_material_index. */
    FR_LIST(fr_gltf_primitive) primitives; /* In the order of their fragments. */
    fr_gltf_view views[FR_GLTF_MOST_STRIDE + 1];
    uint32_t view_count; /* Without those of images. */
    uint64_t bytes;      /* A multiple of 4. */
} fr_gltf_buffer;

fr_status fr_gltf_buffer_plan(fr_writer *writer, fr_gltf_buffer *buffer);
fr_status fr_gltf_buffer_write(fr_writer *writer, const fr_gltf_buffer *buffer, fr_output *output);

const fr_vertex_format *fr_gltf_buffer_format(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive);

static inline uint64_t fr_gltf_padded(uint64_t bytes)
{
    return (bytes + 3) / 4 * 4;
}

/* glTF reserves the index 65,535. */
static inline bool fr_gltf_has_short_indices(const fr_gltf_primitive *primitive)
{
    return primitive->vertex_count <= UINT16_MAX;
}

#endif
