#include "write/gltf_buffer.h"

#include "write/material.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF is little-endian, and memory is copied as it is");

#define TRIANGLES_PER_POLL 65536
#define INDICES_PER_BLOCK 1024

const fr_vertex_format *fr_gltf_buffer_format(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive)
{
    return &buffer->formats[fr_material_index(buffer->model, primitive->faces.material)];
}

static fr_status plan_formats(fr_writer *writer, fr_gltf_buffer *buffer)
{
    const fr_model *model = buffer->model;
    buffer->formats = fr_arena_array(writer->arena, model->materials.count + 1, sizeof *buffer->formats);
    if (!buffer->formats)
        return FR_ERR_MEMORY;
    buffer->formats[model->materials.count] = fr_vertex_format_interior(writer->result);
    for (uint32_t m = 0; m < model->materials.count; m++) {
        buffer->formats[m] = fr_vertex_format_full(model, m);
        if (buffer->formats[m].stride > FR_GLTF_MOST_STRIDE)
            return fr_fail(writer->context, FR_ERR_JOB, "too_many_attributes",
                           "Vertices of the material \"%.100s\" have %u numbers each, but at most %d can be written. "
                           "Export the mesh with fewer UV sets, colours or custom attributes.",
                           model->materials.items[m].name, buffer->formats[m].stride, FR_GLTF_MOST_STRIDE);
    }
    return FR_OK;
}

static uint32_t find_view(fr_gltf_buffer *buffer, uint32_t stride)
{
    for (uint32_t view = 0; view < buffer->view_count; view++)
        if (buffer->views[view].stride == stride)
            return view;
    buffer->views[buffer->view_count].stride = stride;
    return buffer->view_count++;
}

/* Short indices are padded to a pair, so that long ones after them are aligned. */
static uint64_t index_bytes(const fr_gltf_primitive *primitive)
{
    uint64_t count = 3 * (uint64_t)primitive->faces.triangle_count;
    return 4 * (fr_gltf_has_short_indices(primitive) ? (count + 1) / 2 : count);
}

static fr_status plan_primitive(fr_writer *writer, fr_gltf_buffer *buffer, const fr_primitive *faces,
                                fr_gltf_view *indices)
{
    FR_TRY(fr_unpack_indices(&writer->unpacker, faces));
    fr_gltf_primitive primitive = {.faces = *faces, .vertex_count = (uint32_t)writer->unpacker.corners.count};
    fr_unpack_bounds(&writer->unpacker, faces, primitive.low, primitive.high);
    primitive.view = find_view(buffer, fr_gltf_buffer_format(buffer, &primitive)->stride);
    fr_gltf_view *vertices = &buffer->views[primitive.view];
    primitive.vertex_offset = vertices->bytes;
    primitive.index_offset = indices->bytes;
    vertices->bytes += sizeof(float) * vertices->stride * primitive.vertex_count;
    indices->bytes += index_bytes(&primitive);
    return fr_list_push(writer->arena, &buffer->primitives, primitive) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_gltf_buffer_plan(fr_writer *writer, fr_gltf_buffer *buffer)
{
    const fr_fragment_list *fragments = &writer->result->fragments;
    *buffer = (fr_gltf_buffer){.model = writer->result->solid->model};
    FR_TRY(plan_formats(writer, buffer));
    fr_gltf_view indices = {0};
    size_t unpolled_triangles = 0;
    for (size_t i = 0; i < fragments->count; i++) {
        for (fr_primitive faces = {.fragment = &fragments->items[i]}; fr_primitive_next(&faces);)
            FR_TRY(plan_primitive(writer, buffer, &faces, &indices));
        unpolled_triangles += fragments->items[i].triangle_count;
        if (unpolled_triangles >= TRIANGLES_PER_POLL) {
            unpolled_triangles = 0;
            FR_TRY(fr_context_poll(writer->context, (double)i / (double)fragments->count));
        }
    }
    if (indices.bytes > 0)
        buffer->views[buffer->view_count++] = indices;
    for (uint32_t view = 0; view < buffer->view_count; view++)
        buffer->bytes += buffer->views[view].bytes;
    for (size_t i = 0; i < buffer->model->images.count; i++)
        buffer->bytes += fr_gltf_padded(buffer->model->images.items[i].size);
    return FR_OK;
}

static void write_short_indices(const uint32_t *indices, size_t count, fr_output *output)
{
    uint16_t block[INDICES_PER_BLOCK];
    for (size_t first = 0; first < count; first += INDICES_PER_BLOCK) {
        size_t part = count - first < INDICES_PER_BLOCK ? count - first : INDICES_PER_BLOCK;
        for (size_t i = 0; i < part; i++)
            block[i] = (uint16_t)indices[first + i];
        if (part % 2)
            block[part++] = 0;
        fr_output_bytes(output, block, part * sizeof *block);
    }
}

static fr_status write_indices(fr_unpacker *unpacker, const fr_gltf_primitive *primitive, fr_output *output)
{
    FR_TRY(fr_unpack_indices(unpacker, &primitive->faces));
    if (fr_gltf_has_short_indices(primitive))
        write_short_indices(unpacker->indices.items, unpacker->indices.count, output);
    else
        fr_output_bytes(output, unpacker->indices.items, unpacker->indices.count * sizeof(uint32_t));
    return output->status;
}

static fr_status write_vertices(fr_unpacker *unpacker, const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive,
                                fr_output *output)
{
    FR_TRY(fr_unpack_vertices(unpacker, &primitive->faces, fr_gltf_buffer_format(buffer, primitive)));
    fr_output_bytes(output, unpacker->vertices.items, unpacker->vertices.count * sizeof(float));
    return output->status;
}

fr_status fr_gltf_buffer_write(fr_writer *writer, const fr_gltf_buffer *buffer, fr_output *output)
{
    uint64_t view_offset = 0;
    for (uint32_t view = 0; view < buffer->view_count; view++) {
        for (size_t i = 0; i < buffer->primitives.count; i++) {
            const fr_gltf_primitive *primitive = &buffer->primitives.items[i];
            if (buffer->views[view].stride == 0) {
                writer->done = (double)(view_offset + primitive->index_offset) / (double)buffer->bytes;
                FR_TRY(write_indices(&writer->unpacker, primitive, output));
            } else if (primitive->view == view) {
                writer->done = (double)(view_offset + primitive->vertex_offset) / (double)buffer->bytes;
                FR_TRY(write_vertices(&writer->unpacker, buffer, primitive, output));
            }
        }
        view_offset += buffer->views[view].bytes;
    }
    for (size_t i = 0; i < buffer->model->images.count; i++) {
        const fr_image *image = &buffer->model->images.items[i];
        if (!image->bytes)
            continue;
        fr_output_bytes(output, image->bytes, image->size);
        fr_output_bytes(output, "\0\0\0", fr_gltf_padded(image->size) - image->size);
    }
    return output->status;
}
