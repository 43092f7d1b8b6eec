#include "write/gltf_document.h"

#include "write/gltf_scene.h"
#include "write/material.h"
#include "write/report.h"

/* glTF's numbers for component types and for the targets of views. */
#define GLTF_UNSIGNED_SHORT "5123"
#define GLTF_UNSIGNED_INT "5125"
#define GLTF_FLOAT "5126"
#define GLTF_VERTICES "34962"
#define GLTF_INDICES "34963"

/* A primitive's accessors are consecutive: the positions, each channel, the indices. Returns the next one. */
static size_t write_primitive(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive, size_t accessor,
                              fr_output *output)
{
    const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
    fr_output_labelled(output, "{\"attributes\":{\"POSITION\":", accessor++);
    for (uint32_t c = 0; c < format->channel_count; c++) {
        fr_output_char(output, ',');
        fr_output_string(output, format->channels[c].name);
        fr_output_labelled(output, ":", accessor++);
    }
    fr_output_labelled(output, "},\"indices\":", accessor++);
    fr_output_labelled(output, ",\"material\":", fr_material_index(buffer->model, primitive->faces.material));
    fr_output_char(output, '}');
    return accessor;
}

static void write_meshes(const fr_gltf_buffer *buffer, fr_output *output)
{
    const fr_gltf_primitive *primitives = buffer->primitives.items;
    size_t accessor = 0;
    fr_output_text(output, ",\"meshes\":[{\"primitives\":[");
    for (size_t i = 0; i < buffer->primitives.count && output->status == FR_OK; i++) {
        if (i > 0 && primitives[i].faces.fragment != primitives[i - 1].faces.fragment)
            fr_output_text(output, "]},{\"primitives\":[");
        else
            fr_output_comma(output, i);
        accessor = write_primitive(buffer, &primitives[i], accessor, output);
    }
    fr_output_text(output, "]}]");
}

static void begin_accessor(uint32_t view, uint64_t offset, uint64_t count, uint32_t width, fr_output *output)
{
    fr_output_labelled(output, "{\"bufferView\":", view);
    fr_output_labelled(output, ",\"byteOffset\":", offset);
    fr_output_labelled(output, ",\"count\":", count);
    if (width == 1)
        fr_output_text(output, ",\"type\":\"SCALAR");
    else
        fr_output_labelled(output, ",\"type\":\"VEC", width);
    fr_output_text(output, "\",\"componentType\":");
}

static void write_corner(const float corner[3], fr_output *output)
{
    for (size_t k = 0; k < 3; k++) {
        fr_output_comma(output, k);
        fr_output_float(output, corner[k]);
    }
}

static void write_primitive_accessors(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive,
                                      fr_output *output)
{
    const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
    begin_accessor(primitive->view, primitive->vertex_offset, primitive->vertex_count, 3, output);
    fr_output_text(output, GLTF_FLOAT ",\"min\":[");
    write_corner(primitive->low, output);
    fr_output_text(output, "],\"max\":[");
    write_corner(primitive->high, output);
    fr_output_text(output, "]},");
    uint64_t offset = primitive->vertex_offset + 3 * sizeof(float);
    for (uint32_t c = 0; c < format->channel_count; c++) {
        begin_accessor(primitive->view, offset, primitive->vertex_count, format->channels[c].width, output);
        fr_output_text(output, GLTF_FLOAT "},");
        offset += format->channels[c].width * sizeof(float);
    }
    begin_accessor(buffer->view_count - 1, primitive->index_offset, 3 * (uint64_t)primitive->faces.triangle_count, 1,
                   output);
    fr_output_text(output, fr_gltf_has_short_indices(primitive) ? GLTF_UNSIGNED_SHORT "}" : GLTF_UNSIGNED_INT "}");
}

static void write_accessors(const fr_gltf_buffer *buffer, fr_output *output)
{
    fr_output_text(output, ",\"accessors\":[");
    for (size_t i = 0; i < buffer->primitives.count && output->status == FR_OK; i++) {
        fr_output_comma(output, i);
        write_primitive_accessors(buffer, &buffer->primitives.items[i], output);
    }
    fr_output_char(output, ']');
}

static void write_views(const fr_gltf_buffer *buffer, fr_output *output)
{
    uint64_t offset = 0;
    fr_output_text(output, ",\"bufferViews\":[");
    for (uint32_t i = 0; i < buffer->view_count; i++) {
        const fr_gltf_view *view = &buffer->views[i];
        fr_output_comma(output, i);
        fr_output_labelled(output, "{\"buffer\":0,\"byteOffset\":", offset);
        fr_output_labelled(output, ",\"byteLength\":", view->bytes);
        if (view->stride > 0)
            fr_output_labelled(output, ",\"byteStride\":", view->stride * sizeof(float));
        fr_output_text(output, view->stride > 0 ? ",\"target\":" GLTF_VERTICES "}" : ",\"target\":" GLTF_INDICES "}");
        offset += view->bytes;
    }
    for (size_t i = 0; i < buffer->model->images.count; i++) {
        const fr_image *image = &buffer->model->images.items[i];
        if (!image->bytes)
            continue;
        fr_output_text(output, offset > 0 ? "," : "");
        fr_output_labelled(output, "{\"buffer\":0,\"byteOffset\":", offset);
        fr_output_labelled(output, ",\"byteLength\":", image->size);
        fr_output_char(output, '}');
        offset += fr_gltf_padded(image->size);
    }
    fr_output_char(output, ']');
}

void fr_gltf_document_begin(const fr_result *result, const fr_gltf_buffer *buffer, fr_output *output)
{
    fr_output_text(output, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Fracture\"},\"extras\":{\"fracture\":");
    fr_report_write(result, output);
    fr_output_char(output, '}');
    fr_gltf_scenes_write(result, output);
    fr_output_text(output, ",\"materials\":");
    fr_materials_write(result, output);
    fr_textures_write(buffer->model, buffer->view_count, output);
    if (buffer->primitives.count > 0) { /* glTF forbids empty arrays. */
        write_meshes(buffer, output);
        write_accessors(buffer, output);
    }
    if (buffer->bytes > 0)
        write_views(buffer, output);
}
