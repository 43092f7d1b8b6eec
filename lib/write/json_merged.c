/* The merged layout in the format of plain arrays. The parts are unpacked anew for each array. */
#include "write/json_group.h"
#include "write/merged.h"

typedef enum content {
    FLOATS,
    NUMBERS,
    INDICES,
} content;

typedef struct column {
    const char *label;
    content content;
    size_t offset, width; /* Of floats, in a plain vertex. */
} column;

static const column COLUMNS[] = {
    {",\"positions\":[", FLOATS, FR_PLAIN_POSITION, 3},
    {",\"normals\":[", FLOATS, FR_PLAIN_NORMAL, 3},
    {",\"uvs\":[", FLOATS, FR_PLAIN_UV, 2},
    {",\"vertex_fragments\":[", NUMBERS, 0, 0},
    {",\"indices\":[", INDICES, 0, 0},
};

static fr_status write_floats(fr_writer *writer, const column *array, const fr_primitive *part, size_t first_vertex)
{
    fr_vertex_format format = fr_vertex_format_plain(writer->result->solid->model, part->material);
    FR_TRY(fr_unpack_vertices(writer->unpacker, part, &format));
    for (size_t v = 0; v < writer->unpacker->corners.count && writer->output->status == FR_OK; v++) {
        for (size_t k = 0; k < array->width; k++) {
            fr_output_comma(writer->output, first_vertex + v + k);
            fr_output_float(writer->output, writer->unpacker->vertices.items[v * FR_PLAIN_STRIDE + array->offset + k]);
        }
    }
    return writer->output->status;
}

static fr_status write_integers(fr_writer *writer, const column *array, const fr_primitive *part, size_t first_vertex)
{
    fr_unpacker *unpacker = writer->unpacker;
    FR_TRY(fr_unpack_indices(unpacker, part));
    bool is_indices = array->content == INDICES;
    size_t fragment = fr_merged_fragment(writer->result, part);
    for (size_t i = 0; i < (is_indices ? unpacker->indices.count : unpacker->corners.count); i++)
        fr_output_labelled(writer->output, first_vertex + i > 0 ? "," : "",
                           is_indices ? first_vertex + unpacker->indices.items[i] : fragment);
    return writer->output->status;
}

static fr_status write_column(fr_writer *writer, const fr_merged *merged, const column *array)
{
    size_t first_vertex = 0;
    fr_output_text(writer->output, array->label);
    for (size_t m = 0; m < merged->material_count; m++) {
        for (size_t i = 0; i < merged->parts[m].count; i++) {
            const fr_primitive *part = &merged->parts[m].items[i];
            FR_TRY(array->content == FLOATS ? write_floats(writer, array, part, first_vertex)
                                            : write_integers(writer, array, part, first_vertex));
            first_vertex += writer->unpacker->corners.count;
        }
    }
    fr_output_char(writer->output, ']');
    return FR_OK;
}

static void write_groups(const fr_model *model, const fr_merged *merged, fr_output *output)
{
    size_t first = 0;
    fr_output_text(output, ",\"groups\":[");
    for (size_t m = 0; m < merged->material_count; m++) {
        size_t count = 0;
        for (size_t i = 0; i < merged->parts[m].count; i++)
            count += 3 * (size_t)merged->parts[m].items[i].triangle_count;
        if (count > 0)
            fr_json_group_write(model, merged->parts[m].items[0].material, first, count, output);
        first += count;
    }
    fr_output_char(output, ']');
}

fr_status fr_write_json_merged(fr_writer *writer)
{
    fr_merged merged;
    size_t count = sizeof COLUMNS / sizeof COLUMNS[0];
    FR_TRY(fr_merged_plan(writer, &merged));
    fr_output_text(writer->output, "{\"translation\":");
    fr_output_doubles(writer->output, merged.translation.at, 3);
    for (size_t i = 0; i < count; i++) {
        writer->done = (double)i / (double)count;
        FR_TRY(write_column(writer, &merged, &COLUMNS[i]));
    }
    write_groups(writer->result->solid->model, &merged, writer->output);
    fr_output_char(writer->output, '}');
    return FR_OK;
}
