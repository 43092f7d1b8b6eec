/* The JSON of a glTF: its scenes, nodes, meshes, accessors and views. */
#include <stdio.h>

#include "write/gltf/gltf.h"
#include "write/relay.h"

/* Usual lengths, for one fragment or primitive. */
enum {
    NODE_BYTES = 200,
    BODY_BYTES = 400,
    CHILDREN_BYTES = 500,
    MESH_BYTES = 160,
    ACCESSORS_BYTES = 420,
};

#define MOST_PIECE_BYTES (128 + 5 * FR_DECIMAL_SIZE) /* Of a primitive, without the names that need escapes. */

/* ---- Scenes and nodes ---- */

static void write_level_name(size_t level, fr_output *output)
{
    char name[32];
    (void)snprintf(name, sizeof name, "level_%zu", level);
    fr_json_put_string(output, "name", name);
}

/* The default scene, and one for each coarser level. */
static void write_scenes(const fr_result *result, fr_output *output)
{
    fr_json_put_integer(output, "scene", 0);
    fr_json_begin_array(output, "scenes");
    for (size_t scene = 0; scene <= result->options.levels.count; scene++) {
        fr_json_begin_object(output, NULL);
        if (scene > 0)
            write_level_name(scene - 1, output);
        fr_json_begin_array(output, "nodes");
        fr_json_put_integer(output, NULL, scene > 0 ? fr_gltf_fragment_node(result->fragments.count) + scene - 1 : 0);
        fr_json_end_many(output, 2);
    }
    fr_json_end(output);
}

/* The fragments from `first` up to `end`. */
static void write_children(size_t first, size_t end, fr_output *output)
{
    if (first == end)
        return;
    fr_json_begin_array(output, "children");
    for (size_t i = first; i < end && output->status == FR_OK; i++)
        fr_json_put_integer(output, NULL, fr_gltf_fragment_node(i));
    fr_json_end(output);
}

/* Unreal matches a hull to its mesh by the node's name, and importers rename duplicates. So with `ucx` the mesh stays
 * on the fragment's node, which has that name. */
static bool has_mesh_children(const fr_result *result)
{
    return result->options.layout == FR_LAYOUT_BODIES;
}

/* A body's children are consecutive: its mesh, if a child shows it, and then its hulls. */
static void write_body_children(const fr_result *result, const fr_gltf_colliders *colliders, size_t fragment,
                                fr_output *output)
{
    size_t shown = has_mesh_children(result);
    size_t first = fr_gltf_fragment_node(result->fragments.count) + result->options.levels.count + shown * fragment +
                   colliders->first_hulls[fragment];
    fr_json_begin_array(output, "children");
    for (size_t i = 0; i < shown + result->fragments.items[fragment].hull_count; i++)
        fr_json_put_integer(output, NULL, first + i);
    fr_json_end(output);
}

static fr_status write_child_nodes(fr_writer *writer, const void *job, size_t fragment)
{
    const fr_gltf_colliders *colliders = job;
    const fr_result *result = writer->result;
    fr_output *output = writer->output;
    if (has_mesh_children(result)) {
        fr_json_begin_object(output, NULL);
        fr_gltf_name_write(fragment, "_mesh", output);
        fr_json_put_integer(output, "mesh", fragment);
        fr_json_end(output);
    }
    size_t first = colliders->first_hulls[fragment];
    for (size_t hull = first; hull < first + result->fragments.items[fragment].hull_count; hull++) {
        fr_json_begin_object(output, NULL);
        fr_gltf_hull_name_write(result, colliders, hull, output);
        if (result->options.layout == FR_LAYOUT_UCX)
            fr_json_put_integer(output, "mesh", fr_gltf_hull_mesh(result, hull));
        fr_gltf_physics_write_hull(result, colliders, hull, output);
        fr_json_end(output);
    }
    return FR_OK;
}

static fr_status write_fragment_node(fr_writer *writer, const void *colliders, size_t fragment)
{
    const fr_result *result = writer->result;
    fr_output *output = writer->output;
    fr_json_begin_object(output, NULL);
    fr_gltf_name_write(fragment, "", output);
    if (fr_gltf_has_body_children(result))
        write_body_children(result, colliders, fragment, output);
    if (!has_mesh_children(result))
        fr_json_put_integer(output, "mesh", fragment);
    fr_node_write_translation(result, fragment, output);
    if (result->options.physics)
        fr_gltf_physics_write_body(result, colliders, fragment, output);
    fr_json_begin_object(output, "extras");
    fr_node_write_extras(result, fragment, output);
    fr_json_end_many(output, 2);
    return FR_OK;
}

static fr_status write_nodes(fr_writer *writer, const fr_gltf_colliders *colliders)
{
    const fr_result *result = writer->result;
    fr_output *output = writer->output;
    size_t count = result->fragments.count, end = fr_result_finest_count(result);
    fr_json_begin_object(output, NULL);
    fr_json_put_string(output, "name", result->options.name);
    write_children(0, end, output);
    fr_json_end(output);
    uint64_t node_bytes = NODE_BYTES + (result->options.physics ? BODY_BYTES : 0);
    FR_TRY(fr_relay_write(writer, count, node_bytes, write_fragment_node, colliders));
    for (size_t level = 0; level < result->options.levels.count; level++) {
        size_t first = end;
        while (end < count && result->fragments.items[end].level == level)
            end++;
        fr_json_begin_object(output, NULL);
        write_level_name(level, output);
        write_children(first, end, output);
        fr_json_end(output);
    }
    assert(end == count);
    if (fr_gltf_has_body_children(result))
        FR_TRY(fr_relay_write(writer, count, CHILDREN_BYTES, write_child_nodes, colliders));
    return FR_OK;
}

static void write_merged_node(const fr_result *result, fr_vec3 translation, fr_output *output)
{
    fr_json_begin_object(output, NULL);
    fr_json_put_string(output, "name", result->options.name);
    if (result->fragments.count > 0)
        fr_json_put_integer(output, "mesh", 0);
    if (translation.x != 0 || translation.y != 0 || translation.z != 0)
        fr_json_put_doubles(output, "translation", translation.at, 3);
    fr_json_end(output);
}

/* ---- Meshes, and where their data is ---- */

/* A primitive's accessors are consecutive: the positions, each channel, and its own indices. */
static void write_primitive(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive, fr_output *output)
{
    const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
    size_t accessor = primitive->first_accessor;
    char *at = fr_json_reserve(output, MOST_PIECE_BYTES);
    at = fr_put_whole(fr_put_text(at, "{\"attributes\":{\"POSITION\":"), accessor++);
    at = fr_put_whole(fr_put_text(at, ",\"NORMAL\":"), accessor++);
    for (uint32_t c = 1; c < format->channel_count; c++) {
        /* The usual names go as literals, which need no search for escapes. */
        if (c == 1 && memcmp(format->channels[c].name, "TEXCOORD_0", sizeof "TEXCOORD_0") == 0) {
            at = fr_put_text(at, ",\"TEXCOORD_0\"");
        } else {
            fr_output_commit(output, fr_put_text(at, ","));
            fr_output_string(output, format->channels[c].name);
            at = fr_output_reserve(output, MOST_PIECE_BYTES);
        }
        at = fr_put_whole(fr_put_text(at, ":"), accessor++);
    }
    at = fr_put_whole(fr_put_text(at, "},\"indices\":"), primitive->index_accessor);
    at = fr_put_whole(fr_put_text(at, ",\"material\":"), primitive->material);
    fr_output_commit(output, fr_put_text(at, "}"));
}

static fr_status write_mesh(fr_writer *writer, const void *job, size_t mesh)
{
    const fr_gltf_buffer *buffer = job;
    const fr_gltf_primitive *primitives = buffer->primitives.items;
    size_t first = buffer->first_primitives[mesh];
    const fr_fragment *fragment = primitives[first].faces.fragment;
    fr_json_begin_object(writer->output, NULL);
    if (writer->result->options.layout == FR_LAYOUT_UCX)
        fr_gltf_name_write(mesh, "", writer->output);
    fr_json_begin_array(writer->output, "primitives");
    for (size_t i = first; i < buffer->primitives.count && primitives[i].faces.fragment == fragment; i++)
        write_primitive(buffer, &primitives[i], writer->output);
    fr_json_end_many(writer->output, 2);
    return FR_OK;
}

static fr_status write_primitive_accessors(fr_writer *writer, const void *job, size_t i)
{
    const fr_gltf_buffer *buffer = job;
    const fr_gltf_primitive *primitive = &buffer->primitives.items[i];
    const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
    fr_output *output = writer->output;
    fr_gltf_range vertices = {primitive->vertices, primitive->kept.vertex_count};
    fr_gltf_range indices = {primitive->indices, 3 * (uint64_t)primitive->faces.triangle_count};
    fr_gltf_accessor_write_floats(vertices, 3, primitive->low, primitive->high, output);
    vertices.start.offset += 3 * sizeof(float);
    for (uint32_t c = 0; c < format->channel_count; c++) {
        fr_gltf_accessor_write_floats(vertices, format->channels[c].width, NULL, NULL, output);
        vertices.start.offset += format->channels[c].width * sizeof(float);
    }
    if (primitive->has_own_indices)
        fr_gltf_accessor_write_indices(indices, primitive->kept.vertex_count, output);
    return FR_OK;
}

static fr_status write_meshes_and_accessors(fr_writer *writer, const fr_gltf_buffer *buffer)
{
    fr_output *output = writer->output;
    fr_json_begin_array(output, "meshes");
    FR_TRY(fr_relay_write(writer, buffer->mesh_count, MESH_BYTES, write_mesh, buffer));
    fr_gltf_colliders_write_meshes(writer->result, &buffer->colliders, output);
    fr_json_end(output);
    fr_json_begin_array(output, "accessors");
    FR_TRY(fr_relay_write(writer, buffer->primitives.count, ACCESSORS_BYTES, write_primitive_accessors, buffer));
    fr_gltf_colliders_write_accessors(writer->result, &buffer->colliders, output);
    fr_gltf_animation_write_accessors(writer->result, &buffer->animation, output);
    fr_json_end(output);
    return FR_OK;
}

/* Moves `offset` past the view. */
static void write_view(fr_gltf_view view, uint64_t *offset, fr_output *output)
{
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "buffer", 0);
    fr_json_put_integer(output, "byteOffset", *offset);
    fr_json_put_integer(output, "byteLength", view.bytes);
    if (view.stride > 0)
        fr_json_put_integer(output, "byteStride", view.stride * sizeof(float));
    if (view.target != FR_GLTF_NO_TARGET)
        fr_json_put_integer(output, "target", view.target);
    fr_json_end(output);
    *offset += fr_gltf_padded(view.bytes);
}

static void write_views(const fr_gltf_buffer *buffer, fr_output *output)
{
    uint64_t offset = buffer->image_bytes, image_offset = 0;
    fr_json_begin_array(output, "bufferViews");
    for (size_t i = 0; i < buffer->views.count; i++)
        write_view(buffer->views.items[i], &offset, output);
    for (size_t i = 0; i < buffer->model->images.count; i++)
        if (buffer->model->images.items[i].bytes)
            write_view((fr_gltf_view){.bytes = buffer->model->images.items[i].size}, &image_offset, output);
    fr_json_end(output);
    assert(offset == buffer->bytes && image_offset == buffer->image_bytes);
}

fr_status fr_gltf_document_begin(fr_writer *writer, const fr_gltf_buffer *buffer)
{
    const fr_result *result = writer->result;
    fr_output *output = writer->output;
    fr_json_begin_object(output, NULL);
    fr_json_begin_object(output, "asset");
    fr_json_put_word(output, "version", "2.0");
    fr_json_put_word(output, "generator", "Fracture");
    fr_json_end(output);
    fr_json_begin_object(output, "extras");
    FR_TRY(fr_report_write(writer, "fracture"));
    fr_json_end(output);
    write_scenes(result, output);
    fr_json_begin_array(output, "nodes");
    if (buffer->merged.parts)
        write_merged_node(result, buffer->merged.translation, output);
    else
        FR_TRY(write_nodes(writer, &buffer->colliders));
    fr_json_end(output);
    bool has_colliders = buffer->colliders.hulls.count > 0;
    if (has_colliders)
        fr_gltf_physics_write_document(result, &buffer->colliders, output);
    fr_gltf_animation_write(result, &buffer->animation, output);
    fr_gltf_materials_write(buffer->palette, (uint32_t)buffer->views.count,
                            has_colliders ? fr_gltf_physics_extensions : NULL, output);
    if (buffer->primitives.count > 0) /* glTF forbids empty arrays. */
        FR_TRY(write_meshes_and_accessors(writer, buffer));
    if (buffer->bytes > 0)
        write_views(buffer, output);
    return FR_OK;
}
