#include "write/report.h"

#include "recipe/params.h"
#include "write/node.h"
#include "write/relay.h"

/* Usual lengths. */
enum {
    SITE_BYTES = 60,
    BOND_BYTES = 190,
    HINGE_BYTES = 170,
    PIECE_BYTES = 150,
};

/* The members that a solid's description and a report's "source" share. */
static void write_source(const fr_solid *solid, fr_output *output)
{
    fr_output_text(output, "\"sha256\":");
    if (solid->model->hash[0])
        fr_output_string(output, solid->model->hash);
    else
        fr_output_text(output, "null");
    fr_output_labelled(output, ",\"triangles\":", solid->model->triangles.count);
    fr_output_text(output, ",\"volume\":");
    fr_output_double(output, solid->volume);
    fr_output_text(output, ",\"repairs\":[");
    for (size_t i = 0; i < solid->repairs.count; i++) {
        fr_output_comma(output, i);
        fr_output_text(output, "{\"code\":");
        fr_output_string(output, solid->repairs.items[i].code);
        fr_output_labelled(output, ",\"count\":", solid->repairs.items[i].count);
        fr_output_char(output, '}');
    }
    fr_output_char(output, ']');
}

static void write_warnings(const fr_result *result, fr_output *output)
{
    const fr_warning_list *lists[] = {&result->solid->model->warnings, &result->solid->warnings, &result->warnings};
    size_t written = 0;
    fr_output_text(output, "\"warnings\":[");
    for (size_t list = 0; list < sizeof lists / sizeof lists[0]; list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            fr_output_comma(output, written++);
            fr_output_text(output, "{\"code\":");
            fr_output_string(output, lists[list]->items[i].code);
            fr_output_text(output, ",\"detail\":");
            fr_output_string(output, lists[list]->items[i].detail);
            fr_output_char(output, '}');
        }
    }
    fr_output_char(output, ']');
}

/* Leaves the object open. */
static void begin_report(const fr_result *result, fr_output *output)
{
    fr_output_text(output, "{\"key\":");
    fr_output_string(output, result->key);
    fr_output_text(output, ",\"engine\":");
    fr_output_string(output, fr_engine_version());
    fr_output_text(output, ",\"params\":");
    fr_options_write(&result->options, output);
    fr_output_text(output, ",\"source\":{");
    write_source(result->solid, output);
    fr_output_labelled(output, "},\"fragments\":", fr_result_finest_count(result));
    fr_output_text(output, ",\"volume\":");
    fr_output_double(output, result->volume);
    fr_output_char(output, ',');
    write_warnings(result, output);
}

void fr_report_write_summary(const fr_result *result, fr_output *output)
{
    begin_report(result, output);
    fr_output_char(output, '}');
}

static void write_vector(const char *label, fr_vec3 vector, fr_output *output)
{
    fr_output_text(output, label);
    fr_output_doubles(output, vector.at, 3);
}

static fr_status write_site(fr_writer *writer, const void *sites, size_t i)
{
    fr_output_comma(writer->output, i);
    fr_output_doubles(writer->output, ((const fr_vec3 *)sites)[i].at, 3);
    return FR_OK;
}

static fr_status write_bond(fr_writer *writer, const void *bonds, size_t i)
{
    const fr_bond *bond = (const fr_bond *)bonds + i;
    fr_output *output = writer->output;
    fr_output_comma(output, i);
    fr_output_labelled(output, "{\"a\":", bond->a);
    fr_output_labelled(output, ",\"b\":", bond->b);
    fr_output_text(output, ",\"area\":");
    fr_output_rounded(output, bond->area, FR_MEASURE_DIGITS);
    write_vector(",\"centroid\":", bond->centroid, output);
    write_vector(",\"normal\":", bond->normal, output);
    fr_output_char(output, '}');
    return FR_OK;
}

static fr_status write_hinge(fr_writer *writer, const void *hinges, size_t i)
{
    const fr_hinge *hinge = (const fr_hinge *)hinges + i;
    fr_output *output = writer->output;
    fr_output_comma(output, i);
    fr_output_labelled(output, "{\"fragment\":", hinge->fragment);
    fr_output_labelled(output, ",\"to\":", hinge->to);
    write_vector(",\"position\":", hinge->position, output);
    write_vector(",\"axis\":", hinge->axis, output);
    fr_output_char(output, '}');
    return FR_OK;
}

static fr_status write_piece(fr_writer *writer, const void *result, size_t i)
{
    fr_output *output = writer->output;
    fr_output_text(output, i == 0 ? "{" : ",{");
    fr_node_write_extras(result, i, output);
    write_vector(",\"pivot\":", fr_node_pivot(result, i), output);
    fr_output_char(output, '}');
    return FR_OK;
}

/* Each list closes the one before it. */
fr_status fr_report_write(fr_writer *writer)
{
    const fr_result *result = writer->result;
    begin_report(result, writer->output);
    fr_output_text(writer->output, ",\"sites\":[");
    FR_TRY(fr_relay_write(writer, result->sites.count, SITE_BYTES, write_site, result->sites.items));
    if (result->options.bonds) {
        fr_output_text(writer->output, "],\"bonds\":[");
        FR_TRY(fr_relay_write(writer, result->bonds.count, BOND_BYTES, write_bond, result->bonds.items));
    }
    if (result->options.hinges || result->options.animate == FR_ANIMATE_PEEL) {
        fr_output_text(writer->output, "],\"hinges\":[");
        FR_TRY(fr_relay_write(writer, result->hinges.count, HINGE_BYTES, write_hinge, result->hinges.items));
    }
    if (result->options.layout == FR_LAYOUT_MERGED) {
        fr_output_text(writer->output, "],\"pieces\":[");
        FR_TRY(fr_relay_write(writer, result->fragments.count, PIECE_BYTES, write_piece, result));
    }
    fr_output_text(writer->output, "]}");
    return FR_OK;
}

static void write_description(const fr_solid *solid, fr_output *output)
{
    fr_output_char(output, '{');
    write_source(solid, output);
    fr_output_text(output, solid->was_closed ? ",\"closed\":true" : ",\"closed\":false");
    fr_output_text(output, ",\"bounds\":{\"min\":");
    fr_output_doubles(output, solid->bounds.low.at, 3);
    fr_output_text(output, ",\"max\":");
    fr_output_doubles(output, solid->bounds.high.at, 3);
    fr_output_text(output, "},\"materials\":[");
    for (size_t i = 0; i < solid->model->materials.count; i++) {
        fr_output_comma(output, i);
        fr_output_string(output, solid->model->materials.items[i].name);
    }
    fr_output_text(output, "]}");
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
