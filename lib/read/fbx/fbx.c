/* FBX, binary or text. The decoder parses it; this checks its answer and makes a model of that. */
#include <stdio.h>
#include <string.h>

#include "read/material/material.h"
#include "read/reader.h"

typedef struct fbx_reader {
    fr_builder *builder;
    fr_decoder decoder;
    fr_wire_scene scene;                 /* Its counts fall as the parts arrive. */
    uint32_t channels[FR_WIRE_CHANNELS]; /* The model's channel for each that the scene has. */
    uint32_t *any_part, *every_part;     /* For each material, the channels of the parts that use it. */
    fr_arena part_memory;
} fbx_reader;

/* Whether the first line of a text that is no comment opens the header of an FBX file. */
static bool opens_header(fr_text text)
{
    text.start = fr_text_skip_space(text.start, text.end);
    while (text.start < text.end && *text.start == ';')
        text.start = fr_text_skip_space(fr_text_line_end(text.start, text.end), text.end);
    return fr_text_starts_with(text, "fbxheaderextension:");
}

static bool recognise(const fr_source *source)
{
    return fr_text_starts_with(source->text, "kaydara fbx binary") || fr_text_starts_with(source->text, "; fbx") ||
           opens_header(source->text);
}

static fr_status add_channel(fr_builder *builder, uint32_t channel)
{
    if (channel == FR_WIRE_TANGENT)
        return fr_builder_add_channel(builder, "TANGENT", FR_CHANNEL_TANGENT, 4);
    char name[32];
    if (channel < FR_WIRE_COLOR)
        (void)snprintf(name, sizeof name, "TEXCOORD_%u", channel - FR_WIRE_UV);
    else
        (void)snprintf(name, sizeof name, "COLOR_%u", channel - FR_WIRE_COLOR);
    return fr_builder_add_channel(builder, name, FR_CHANNEL_PLAIN, fr_wire_channel_width(channel));
}

static fr_status read_header(fbx_reader *reader)
{
    fr_builder *builder = reader->builder;
    const fr_wire_scene *scene = &reader->scene;
    FR_TRY(fr_decoder_receive(&reader->decoder, &reader->scene, sizeof reader->scene));
    FR_TRY(fr_builder_expect_triangles(builder, scene->triangle_count));
    for (uint32_t channel = FR_WIRE_NORMAL + 1; channel < FR_WIRE_CHANNELS; channel++) {
        if (scene->channels >> channel & 1) {
            reader->channels[channel] = builder->model->layout.channel_count;
            FR_TRY(add_channel(builder, channel));
        }
    }
    if (scene->skipped_map_count)
        FR_TRY(fr_builder_warn(builder, "material_statements_skipped",
                               "The metalness or roughness maps of FBX materials (%u) were left out. Export the mesh "
                               "as glTF to keep them.",
                               scene->skipped_map_count));
    if (scene->skinned)
        return fr_builder_warn(builder, "bind_pose",
                               "Skinned meshes were posed as their joints stand, most often the bind pose. The "
                               "fragments have no bones.");
    return FR_OK;
}

static fr_status read_positions(fbx_reader *reader, uint32_t count)
{
    fr_vec3 *positions;
    FR_TRY(fr_builder_add_positions(reader->builder, count, &positions));
    FR_TRY(fr_decoder_receive(&reader->decoder, positions, count * sizeof *positions));
    for (uint32_t v = 0; v < count; v++)
        if (!isfinite(positions[v].x) || !isfinite(positions[v].y) || !isfinite(positions[v].z))
            return fr_fail(reader->builder->context, FR_ERR_MESH, "invalid_mesh",
                           "The FBX file has a vertex or a transform that is not finite. Mend it and export it again.");
    return FR_OK;
}

/* A part without the channel gets white for a colour, and otherwise zeros. */
static fr_status read_channel(fbx_reader *reader, const fr_wire_part *part, uint32_t channel, float *rows)
{
    const fr_layout *layout = &reader->builder->model->layout;
    const fr_channel *target = &layout->channels[reader->channels[channel]];
    float *values = NULL, usual = channel >= FR_WIRE_COLOR ? 1 : 0;
    if (part->channels >> channel & 1)
        FR_TRY(fr_decoder_receive_array(&reader->decoder, &reader->part_memory, part->vertex_count,
                                        target->width * sizeof *values, &values));
    for (size_t v = 0; v < part->vertex_count; v++) {
        float *row = rows + v * layout->stride;
        for (uint32_t k = 0; k < target->width; k++) {
            float value = values ? values[v * target->width + k] : usual;
            row[target->offset + k] = isfinite(value) ? value : usual;
        }
        if (channel == FR_WIRE_NORMAL)
            fr_row_set_normal(row, fr_vec3_make(row[0], row[1], row[2]));
    }
    return FR_OK;
}

static fr_status read_polygons(fbx_reader *reader, const fr_wire_part *part, uint32_t first_vertex)
{
    fr_decoder *decoder = &reader->decoder;
    uint32_t *sizes, *corners, left = part->corner_count;
    FR_TRY(fr_decoder_receive_array(decoder, &reader->part_memory, part->polygon_count, sizeof *sizes, &sizes));
    FR_TRY(fr_decoder_receive_array(decoder, &reader->part_memory, part->corner_count, sizeof *corners, &corners));
    for (uint32_t c = 0; c < part->corner_count; c++) {
        if (corners[c] >= part->vertex_count)
            return fr_decoder_fail_inconsistent(decoder);
        corners[c] += first_vertex;
    }
    for (uint32_t p = 0; p < part->polygon_count; p++) {
        if (sizes[p] < 3 || sizes[p] > left)
            return fr_decoder_fail_inconsistent(decoder);
        if (p % 4096 == 0)
            FR_TRY(fr_context_check(decoder->context));
        FR_TRY(fr_builder_add_polygon(reader->builder, corners, corners, sizes[p], part->material));
        corners += sizes[p];
        left -= sizes[p];
    }
    return left ? fr_decoder_fail_inconsistent(decoder) : FR_OK;
}

static fr_status read_part(fbx_reader *reader)
{
    fr_wire_scene *scene = &reader->scene;
    fr_wire_part part;
    FR_TRY(fr_decoder_receive(&reader->decoder, &part, sizeof part));
    if (part.material >= scene->material_count || part.channels & ~scene->channels ||
        part.vertex_count > scene->vertex_count)
        return fr_decoder_fail_inconsistent(&reader->decoder);
    scene->vertex_count -= part.vertex_count;
    reader->any_part[part.material] |= part.channels;
    reader->every_part[part.material] &= part.channels;

    uint32_t first_vertex = (uint32_t)reader->builder->model->positions.count;
    float *rows;
    FR_TRY(read_positions(reader, part.vertex_count));
    FR_TRY(fr_builder_add_rows(reader->builder, part.vertex_count, &rows));
    for (uint32_t channel = 0; channel < FR_WIRE_CHANNELS; channel++)
        if (scene->channels >> channel & 1)
            FR_TRY(read_channel(reader, &part, channel, rows));
    return read_polygons(reader, &part, first_vertex);
}

/* A node has the same number in the model as in the answer, up to the limit. */
static fr_status read_node(fbx_reader *reader, uint32_t number)
{
    fr_builder *builder = reader->builder;
    fr_wire_node wire;
    uint32_t length, node;
    char *name;
    FR_TRY(fr_decoder_receive(&reader->decoder, &wire, sizeof wire));
    if (wire.parent != FR_NONE && wire.parent >= number)
        return fr_decoder_fail_inconsistent(&reader->decoder);
    FR_TRY(fr_decoder_receive(&reader->decoder, &length, sizeof length));
    FR_TRY(fr_decoder_receive_array(&reader->decoder, &reader->part_memory, length, 1, &name));
    FR_TRY(fr_builder_add_node(builder, name, length, wire.parent < FR_MOST_NODES ? wire.parent : FR_NONE, &node));
    FR_TRY(fr_builder_start_node_run(builder, builder->model->triangles.count, node));
    for (uint32_t i = 0; i < wire.part_count; i++) {
        FR_TRY(fr_context_check(builder->context));
        fr_arena_release(&reader->part_memory);
        FR_TRY(read_part(reader));
    }
    fr_arena_release(&reader->part_memory);
    return FR_OK;
}

/* No value can stand in for a tangent, so a material has them only if all its parts do. */
static void assign_channels(const fbx_reader *reader, uint32_t material)
{
    uint32_t wanted = reader->any_part[material] & (reader->every_part[material] | ~(1U << FR_WIRE_TANGENT));
    uint32_t channels = 1;
    for (uint32_t channel = 0; channel < FR_WIRE_CHANNELS; channel++)
        channels |= (wanted >> channel & 1) << reader->channels[channel];
    reader->builder->model->materials.items[material].channels = channels;
}

static fr_status read_parts(fbx_reader *reader)
{
    const fr_wire_scene *scene = &reader->scene;
    reader->any_part = fr_arena_zeroed(&reader->builder->scratch, scene->material_count, sizeof(uint32_t));
    reader->every_part = fr_arena_array(&reader->builder->scratch, scene->material_count, sizeof(uint32_t));
    if (!reader->any_part || !reader->every_part)
        return FR_ERR_MEMORY;
    memset(reader->every_part, 0xff, scene->material_count * sizeof(uint32_t));
    fr_context_phase(reader->builder->context, 1);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        FR_TRY(fr_context_poll(reader->builder->context, (double)i / scene->node_count));
        FR_TRY(read_node(reader, i));
    }
    for (uint32_t material = 0; material < scene->material_count; material++)
        assign_channels(reader, material);
    return FR_OK;
}

static fr_status read_scene(fbx_reader *reader, const fr_source *source)
{
    fr_wire_request request = {.version = FR_WIRE_VERSION, .format = FR_WIRE_FBX, .size = fr_text_size(source->text)};
    FR_TRY(fr_decoder_ask(&reader->decoder, "The FBX file", &request, source->text.start));
    FR_TRY(read_header(reader));
    FR_TRY(fr_fbx_read_materials(reader->builder, source, &reader->decoder, &reader->scene));
    return read_parts(reader);
}

static fr_status read_fbx(fr_builder *builder, const fr_source *source)
{
    fbx_reader reader = {builder, {.context = builder->context}, .part_memory = fr_arena_make(builder->context)};
    fr_status status = read_scene(&reader, source);
    fr_decoder_stop(&reader.decoder);
    fr_arena_release(&reader.part_memory);
    return status;
}

/* A record's name is followed by `S`, a 32-bit length and the path in a binary file, and by `: "path"` in text. */
static fr_status list_records(fr_lister *lister, fr_text text, const char *name)
{
    while ((text.start = memmem(text.start, fr_text_size(text), name, strlen(name)))) {
        const char *at = text.start += strlen(name), *end;
        uint32_t length;
        if (text.end - at > 5 && *at == 'S') {
            memcpy(&length, at + 1, sizeof length);
            if (length <= (size_t)(text.end - at - 5))
                FR_TRY(fr_lister_add(lister, (fr_text){at + 5, at + 5 + length}, FR_FILE_DATA));
        } else if (at < text.end && *at == ':') {
            at = fr_text_skip_space(at + 1, text.end);
            if (at < text.end && *at++ == '"' && (end = memchr(at, '"', (size_t)(text.end - at))))
                FR_TRY(fr_lister_add(lister, (fr_text){at, end}, FR_FILE_DATA));
        }
    }
    return FR_OK;
}

/* The records are searched for here: asking the decoder would import the scene twice, and a client may not have it. */
static fr_status list_textures(fr_lister *lister, const fr_source *source)
{
    FR_TRY(list_records(lister, source->text, "RelativeFilename"));
    return list_records(lister, source->text, "FileName");
}

const fr_reader fr_fbx_reader = {"FBX", recognise, read_fbx, list_textures};
