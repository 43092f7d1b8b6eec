/* The format of plain arrays, for programs that have no glTF loader. */
#include "base/parallel.h"
#include "write/json_group.h"
#include "write/node.h"
#include "write/relay.h"
#include "write/report.h"

#define USUAL_TRIANGLE_BYTES 160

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

static void write_attribute(const arrays *all, const char *label, size_t offset, size_t width, fr_output *output)
{
    fr_output_text(output, label);
    fr_output_char(output, '[');
    for (size_t first = 0; first < all->vertices.count && output->status == FR_OK; first += FR_PLAIN_STRIDE) {
        for (size_t k = 0; k < width; k++) {
            fr_output_comma(output, first + k);
            fr_output_float(output, all->vertices.items[first + offset + k]);
        }
    }
    fr_output_char(output, ']');
}

static void write_groups(const fr_model *model, const fr_fragment *fragment, fr_output *output)
{
    size_t first = 0;
    fr_output_text(output, ",\"groups\":[");
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);) {
        size_t count = 3 * (size_t)primitive.triangle_count;
        fr_json_group_write(model, primitive.material, first, count, output);
        first += count;
    }
    fr_output_char(output, ']');
}

static void write_physics(const fr_result *result, size_t fragment, fr_output *output)
{
    const fr_collider *collider = result->fragments.items[fragment].collider;
    fr_output_text(output, ",\"collider\":{\"positions\":[");
    for (uint32_t p = 0; p < collider->point_count; p++) {
        float position[3];
        fr_node_collider_point(result, fragment, p, position);
        for (uint32_t k = 0; k < 3; k++) {
            fr_output_comma(output, p + k);
            fr_output_float(output, position[k]);
        }
    }
    fr_output_text(output, "],\"indices\":[");
    for (size_t i = 0; i < 3 * (size_t)collider->triangle_count; i++)
        fr_output_labelled(output, i > 0 ? "," : "", collider->triangles[i / 3].at[i % 3]);
    fr_output_text(output, "]},\"inertia\":{\"diagonal\":");
    fr_node_write_measures(result->inertias[fragment].moments.at, 3, output);
    fr_output_text(output, ",\"orientation\":");
    fr_node_write_measures(result->inertias[fragment].orientation, 4, output);
    fr_output_char(output, '}');
}

static fr_status write_fragment(fr_writer *writer, const void *arrays_by_lane, size_t index)
{
    arrays *all = &(*(arrays *const *)arrays_by_lane)[writer->lane];
    const fr_fragment *fragment = &writer->result->fragments.items[index];
    fr_output *output = writer->output;
    all->vertices.count = all->indices.count = 0;
    for (fr_primitive primitive = {.fragment = fragment}; fr_primitive_next(&primitive);)
        FR_TRY(append_primitive(writer, &primitive, all));
    fr_output_comma(output, index);
    fr_output_char(output, '{');
    fr_node_write_extras(writer->result, index, output);
    fr_output_char(output, ',');
    fr_node_write_translation(writer->result, index, output);
    write_attribute(all, ",\"positions\":", FR_PLAIN_POSITION, 3, output);
    write_attribute(all, ",\"normals\":", FR_PLAIN_NORMAL, 3, output);
    write_attribute(all, ",\"uvs\":", FR_PLAIN_UV, 2, output);
    fr_output_text(output, ",\"indices\":[");
    for (size_t i = 0; i < all->indices.count; i++) {
        fr_output_comma(output, i);
        fr_output_integer(output, all->indices.items[i]);
    }
    fr_output_char(output, ']');
    write_groups(writer->result->solid->model, fragment, output);
    if (writer->result->options.physics)
        write_physics(writer->result, index, output);
    fr_output_char(output, '}');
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

fr_status fr_write_json(fr_writer *writer)
{
    fr_context_phase(writer->context, 1);
    fr_output_text(writer->output, "{\"fracture\":");
    FR_TRY(fr_report_write(writer));
    fr_output_text(writer->output, ",\"fragments\":[");
    FR_TRY(writer->result->options.layout == FR_LAYOUT_MERGED ? fr_write_json_merged(writer) : write_fragments(writer));
    fr_output_text(writer->output, "]}\n");
    return FR_OK;
}
