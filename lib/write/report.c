/* The JSON objects that describe a result and a solid. */
#include <stdio.h>

#include "base/utf8.h"
#include "mesh/substance.h"
#include "recipe/recipe.h"
#include "write/node.h"
#include "write/relay.h"

/* Usual lengths. */
enum {
    SITE_BYTES = 60,
    PART_BYTES = 220,
    BOND_BYTES = 230,
    HINGE_BYTES = 170,
    PIECE_BYTES = 150,
    PHYSICS_BYTES = 1500,
};

/* The members that a solid's description and a report's "source" share. */
static void write_source(const fr_solid *solid, fr_output *output)
{
    fr_json_put_string(output, "sha256", solid->model->hash[0] ? solid->model->hash : NULL);
    fr_json_put_integer(output, "triangles", fr_model_as_read(solid->model)->triangles.count);
    fr_json_put_double(output, "volume", solid->volume);
    fr_json_begin_array(output, "repairs");
    for (size_t i = 0; i < solid->repairs.count; i++) {
        fr_json_begin_object(output, NULL);
        fr_json_put_string(output, "code", solid->repairs.items[i].code);
        fr_json_put_integer(output, "count", solid->repairs.items[i].count);
        fr_json_end(output);
    }
    fr_json_end(output);
}

static void write_bounds(fr_bounds bounds, fr_output *output)
{
    fr_json_begin_object(output, "bounds");
    fr_json_put_doubles(output, "min", bounds.low.at, 3);
    fr_json_put_doubles(output, "max", bounds.high.at, 3);
    fr_json_end(output);
}

/* Every part repeats a name, so a long one is cut. One that is empty or NULL is written as null. */
static void write_name(const char *key, const char *name, fr_output *output)
{
    char text[256];
    (void)snprintf(text, sizeof text, "%.255s", name ? name : "");
    fr_utf8_mend(text);
    fr_json_put_string(output, key, *text ? text : NULL);
}

static void write_part(const fr_solid *solid, size_t i, fr_output *output)
{
    const fr_model *model = solid->model;
    const fr_part *part = &solid->parts.items[i];
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "part", part->number);
    write_name("node", part->node < model->nodes.count ? model->nodes.items[part->node].name : NULL, output);
    write_name("material", part->material < model->materials.count ? model->materials.items[part->material].name : NULL,
               output);
    fr_json_put_double(output, "volume", part->volume);
    write_bounds(part->bounds, output);
    fr_json_end(output);
}

static void write_warnings(const fr_warning_list *warnings, fr_output *output)
{
    for (size_t i = 0; i < warnings->count; i++) {
        fr_json_begin_object(output, NULL);
        fr_json_put_string(output, "code", warnings->items[i].code);
        fr_json_put_string(output, "detail", warnings->items[i].detail);
        fr_json_end(output);
    }
}

static uint64_t count_triangles(const fr_result *result)
{
    uint64_t count = 0;
    for (size_t i = 0; i < fr_result_finest_count(result); i++)
        count += result->fragments.items[i].triangle_count;
    return count;
}

static void write_summary_members(const fr_result *result, fr_output *output)
{
    fr_json_put_string(output, "key", result->key);
    fr_json_put_string(output, "engine", fr_engine_version());
    fr_json_put_key(output, "params");
    fr_options_write(&result->options, output);
    fr_json_begin_object(output, "source");
    write_source(result->solid, output);
    fr_json_end(output);
    fr_json_put_integer(output, "fragments", fr_result_finest_count(result));
    fr_json_put_integer(output, "triangles", count_triangles(result));
    fr_json_put_double(output, "volume", result->volume);
    fr_json_begin_array(output, "warnings");
    write_warnings(&result->solid->model->warnings, output);
    write_warnings(&result->solid->warnings, output);
    write_warnings(&result->warnings, output);
    fr_json_end(output);
}

void fr_report_write_summary(const fr_result *result, fr_output *output)
{
    fr_json_begin_object(output, NULL);
    write_summary_members(result, output);
    fr_json_end(output);
}

static fr_status write_site(fr_writer *writer, const void *sites, size_t i)
{
    fr_json_put_doubles(writer->output, NULL, ((const fr_vec3 *)sites)[i].at, 3);
    return FR_OK;
}

static fr_status write_listed_part(fr_writer *writer, const void *solid, size_t i)
{
    write_part(solid, i, writer->output);
    return FR_OK;
}

static fr_status write_bond(fr_writer *writer, const void *bonds, size_t i)
{
    const fr_bond *bond = (const fr_bond *)bonds + i;
    fr_output *output = writer->output;
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "a", bond->a);
    fr_json_put_integer(output, "b", bond->b);
    fr_json_put_measure(output, "area", bond->area);
    fr_json_put_doubles(output, "centroid", bond->centroid.at, 3);
    fr_json_put_doubles(output, "normal", bond->normal.at, 3);
    fr_json_put_measure(output, "strength", fr_bond_strength(writer->result, bond));
    fr_json_put_bool(output, "loose", bond->is_loose);
    fr_json_end(output);
    return FR_OK;
}

static fr_status write_hinge(fr_writer *writer, const void *hinges, size_t i)
{
    const fr_hinge *hinge = (const fr_hinge *)hinges + i;
    fr_output *output = writer->output;
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "fragment", hinge->fragment);
    fr_json_put_integer(output, "to", hinge->to);
    fr_json_put_doubles(output, "position", hinge->position.at, 3);
    fr_json_put_doubles(output, "axis", hinge->axis.at, 3);
    fr_json_end(output);
    return FR_OK;
}

static fr_status write_piece(fr_writer *writer, const void *result, size_t i)
{
    fr_vec3 pivot = fr_result_pivot(result, i);
    fr_json_begin_object(writer->output, NULL);
    fr_node_write_extras(result, i, writer->output);
    fr_json_put_doubles(writer->output, "pivot", pivot.at, 3);
    fr_node_write_physics(result, i, writer->output);
    fr_json_end(writer->output);
    return FR_OK;
}

static fr_status write_list(fr_writer *writer, const char *key, size_t count, uint64_t item_bytes, fr_item_task task,
                            const void *job)
{
    fr_json_begin_array(writer->output, key);
    FR_TRY(fr_relay_write(writer, count, item_bytes, task, job));
    fr_json_end(writer->output);
    return FR_OK;
}

fr_status fr_report_write(fr_writer *writer, const char *key)
{
    const fr_result *result = writer->result;
    fr_json_begin_object(writer->output, key);
    write_summary_members(result, writer->output);
    FR_TRY(write_list(writer, "parts", result->solid->parts.count, PART_BYTES, write_listed_part, result->solid));
    FR_TRY(write_list(writer, "sites", result->sites.count, SITE_BYTES, write_site, result->sites.items));
    if (result->options.bonds)
        FR_TRY(write_list(writer, "bonds", result->bonds.count, BOND_BYTES, write_bond, result->bonds.items));
    if (result->options.hinges || result->options.animate == FR_ANIMATE_PEEL)
        FR_TRY(write_list(writer, "hinges", result->hinges.count, HINGE_BYTES, write_hinge, result->hinges.items));
    uint64_t piece_bytes = PIECE_BYTES + (result->options.physics ? PHYSICS_BYTES : 0);
    if (result->options.layout == FR_LAYOUT_MERGED)
        FR_TRY(write_list(writer, "pieces", result->fragments.count, piece_bytes, write_piece, result));
    fr_json_end(writer->output);
    return FR_OK;
}

static void write_description(const fr_solid *solid, fr_output *output)
{
    fr_json_begin_object(output, NULL);
    write_source(solid, output);
    fr_json_put_bool(output, "closed", solid->was_closed);
    write_bounds(solid->bounds, output);
    fr_json_begin_array(output, "materials");
    for (size_t i = 0; i < fr_model_as_read(solid->model)->materials.count; i++)
        fr_json_put_string(output, NULL, solid->model->materials.items[i].name);
    fr_json_end(output);
    fr_json_begin_array(output, "parts");
    for (size_t i = 0; i < solid->parts.count; i++)
        write_part(solid, i, output);
    fr_json_end_many(output, 2);
}

fr_status fr_result_summarize(const fr_result *result, const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_output output;
    fr_context_begin(&context, NULL, 0);
    fr_output_begin(&output, &context, sink);
    fr_report_write_summary(result, &output);
    return fr_context_end(&context, fr_output_flush(&output), error);
}

fr_status fr_solid_describe(const fr_solid *solid, const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_output output;
    fr_context_begin(&context, NULL, 0);
    fr_output_begin(&output, &context, sink);
    write_description(solid, &output);
    return fr_context_end(&context, fr_output_flush(&output), error);
}
