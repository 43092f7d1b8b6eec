/* The format of plain arrays, for programs that have no glTF loader. */
#include "base/parallel.h"
#include "write/material.h"
#include "write/merged.h"
#include "write/node.h"
#include "write/relay.h"

#define USUAL_TRIANGLE_BYTES 160

typedef struct attribute {
    const char *key;
    size_t offset, width; /* In a plain vertex. */
} attribute;

enum {
    ATTRIBUTE_COUNT = 3
};

static const attribute ATTRIBUTES[ATTRIBUTE_COUNT] = {
    {"positions", FR_PLAIN_POSITION, 3}, {"normals", FR_PLAIN_NORMAL, 3}, {"uvs", FR_PLAIN_UV, 2}};

static void write_floats(attribute wanted, const float *vertices, size_t float_count, fr_output *output)
{
    for (size_t first = 0; first < float_count && output->status == FR_OK; first += FR_PLAIN_STRIDE)
        for (size_t k = 0; k < wanted.width; k++)
            fr_json_put_float(output, NULL, vertices[first + wanted.offset + k]);
}

/* `first` counts indices, and is moved past the group. */
static void write_group(const fr_palette *palette, size_t material, size_t triangle_count, size_t *first,
                        fr_output *output)
{
    fr_json_begin_object(output, NULL);
    fr_json_put_string(output, "material",
                       fr_palette_name(palette, fr_material_front(palette->model, (uint32_t)material)));
    fr_json_put_bool(output, "interior", material >= palette->model->materials.count);
    fr_json_put_integer(output, "first", *first);
    fr_json_put_integer(output, "count", 3 * triangle_count);
    fr_json_end(output);
    *first += 3 * triangle_count;
}

/* ---- An item for each fragment ---- */

/* The primitives of one fragment, end to end. */
typedef struct arrays {
    FR_LIST(float) vertices;
    FR_LIST(uint32_t) indices;
} arrays;

static fr_status append_primitive(fr_writer *writer, const fr_primitive *primitive, arrays *all)
{
    fr_unpacker *unpacker = writer->unpacker;
    fr_vertex_format format = fr_vertex_format_plain(writer->result->solid->model, primitive->material);
    FR_TRY(fr_unpack_vertices(unpacker, primitive, &format));
    size_t first_float = all->vertices.count, first_index = all->indices.count;
    if (!fr_list_resize(writer->arena, &all->vertices, first_float + unpacker->vertices.count) ||
        !fr_list_resize(writer->arena, &all->indices, first_index + unpacker->indices.count))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < unpacker->vertices.count; i++)
        all->vertices.items[first_float + i] = unpacker->vertices.items[i];
    for (size_t i = 0; i < unpacker->indices.count; i++)
        all->indices.items[first_index + i] = unpacker->indices.items[i] + (uint32_t)(first_float / FR_PLAIN_STRIDE);
    return FR_OK;
}

static fr_status write_fragment(fr_writer *writer, const void *arrays_by_lane, size_t index)
{
    arrays *all = &(*(arrays *const *)arrays_by_lane)[writer->lane];
    const fr_fragment *fragment = &writer->result->fragments.items[index];
    fr_output *output = writer->output;
    all->vertices.count = all->indices.count = 0;
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);)
        FR_TRY(append_primitive(writer, &primitive, all));
    fr_json_begin_object(output, NULL);
    fr_node_write_extras(writer->result, index, output);
    fr_node_write_translation(writer->result, index, output);
    for (int a = 0; a < ATTRIBUTE_COUNT; a++) {
        fr_json_begin_array(output, ATTRIBUTES[a].key);
        write_floats(ATTRIBUTES[a], all->vertices.items, all->vertices.count, output);
        fr_json_end(output);
    }
    fr_json_begin_array(output, "indices");
    for (size_t i = 0; i < all->indices.count; i++)
        fr_json_put_integer(output, NULL, all->indices.items[i]);
    fr_json_end(output);
    size_t first = 0;
    fr_json_begin_array(output, "groups");
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);)
        write_group(writer->palette, fr_primitive_material(writer->palette, &primitive), primitive.triangle_count,
                    &first, output);
    fr_json_end(output);
    fr_node_write_physics(writer->result, index, output);
    fr_json_end(output);
    writer->done += 1 / (double)writer->result->fragments.count;
    return FR_OK;
}

static uint64_t estimate_fragment(const fr_writer *writer, const void *job, size_t index)
{
    (void)job;
    return (uint64_t)USUAL_TRIANGLE_BYTES * writer->result->fragments.items[index].triangle_count;
}

static fr_status write_fragments(fr_writer *writer)
{
    arrays *by_lane = fr_arena_zeroed(writer->arena, fr_parallel_lanes(writer->context), sizeof *by_lane);
    if (!by_lane)
        return FR_ERR_MEMORY;
    return fr_relay_write_uneven(writer, writer->result->fragments.count, estimate_fragment, write_fragment, &by_lane);
}

/* ---- One item for all, in the merged layout ---- */

/* The arrays that follow those of the attributes. */
enum {
    VERTEX_FRAGMENTS = ATTRIBUTE_COUNT,
    INDICES,
    ARRAY_COUNT
};

static fr_status write_part(fr_writer *writer, int array, const fr_primitive *part, size_t first_vertex)
{
    fr_unpacker *unpacker = writer->unpacker;
    if (array < ATTRIBUTE_COUNT) {
        fr_vertex_format format = fr_vertex_format_plain(writer->result->solid->model, part->material);
        FR_TRY(fr_unpack_vertices(unpacker, part, &format));
        write_floats(ATTRIBUTES[array], unpacker->vertices.items, unpacker->vertices.count, writer->output);
        return writer->output->status;
    }
    FR_TRY(fr_unpack_indices(unpacker, part));
    size_t fragment = fr_merged_fragment(writer->result, part);
    for (size_t i = 0; i < (array == INDICES ? unpacker->indices.count : unpacker->corners.count); i++)
        fr_json_put_integer(writer->output, NULL,
                            array == INDICES ? first_vertex + unpacker->indices.items[i] : fragment);
    return writer->output->status;
}

/* The mesh is never held whole, so its parts are unpacked anew for each array. */
static fr_status write_merged_array(fr_writer *writer, const fr_merged *merged, int array)
{
    size_t first_vertex = 0;
    writer->done = (double)array / ARRAY_COUNT;
    fr_json_begin_array(writer->output, array < ATTRIBUTE_COUNT ? ATTRIBUTES[array].key
                                        : array == INDICES      ? "indices"
                                                                : "vertex_fragments");
    for (size_t m = 0; m < merged->material_count; m++) {
        for (size_t i = 0; i < merged->parts[m].count; i++) {
            FR_TRY(write_part(writer, array, &merged->parts[m].items[i], first_vertex));
            first_vertex += writer->unpacker->corners.count;
        }
    }
    fr_json_end(writer->output);
    return FR_OK;
}

static fr_status write_merged(fr_writer *writer)
{
    fr_output *output = writer->output;
    fr_merged merged;
    FR_TRY(fr_merged_plan(writer, &merged));
    fr_json_begin_object(output, NULL);
    fr_json_put_doubles(output, "translation", merged.translation.at, 3);
    for (int array = 0; array < ARRAY_COUNT; array++)
        FR_TRY(write_merged_array(writer, &merged, array));
    fr_json_begin_array(output, "groups");
    for (size_t m = 0, first = 0; m < merged.material_count; m++) {
        size_t triangle_count = 0;
        for (size_t i = 0; i < merged.parts[m].count; i++)
            triangle_count += merged.parts[m].items[i].triangle_count;
        if (triangle_count > 0)
            write_group(writer->palette, m, triangle_count, &first, output);
    }
    fr_json_end_many(output, 2);
    return FR_OK;
}

fr_status fr_write_json(fr_writer *writer)
{
    fr_context_phase(writer->context, 1);
    fr_json_begin_object(writer->output, NULL);
    FR_TRY(fr_report_write(writer, "fracture"));
    fr_json_begin_array(writer->output, "fragments");
    FR_TRY(writer->result->options.layout == FR_LAYOUT_MERGED ? write_merged(writer) : write_fragments(writer));
    fr_json_end_many(writer->output, 2);
    fr_output_char(writer->output, '\n');
    return FR_OK;
}
