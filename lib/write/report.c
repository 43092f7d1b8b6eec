#include "write/report.h"

#include "recipe/params.h"
#include "write/node.h"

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

static void write_bonds(const fr_result *result, fr_output *output)
{
    fr_output_text(output, ",\"bonds\":[");
    for (size_t i = 0; i < result->bonds.count && output->status == FR_OK; i++) {
        const fr_bond *bond = &result->bonds.items[i];
        fr_output_comma(output, i);
        fr_output_labelled(output, "{\"a\":", bond->a);
        fr_output_labelled(output, ",\"b\":", bond->b);
        fr_output_text(output, ",\"area\":");
        fr_output_rounded(output, bond->area, FR_MEASURE_DIGITS);
        write_vector(",\"centroid\":", bond->centroid, output);
        write_vector(",\"normal\":", bond->normal, output);
        fr_output_char(output, '}');
    }
    fr_output_char(output, ']');
}

static void write_hinges(const fr_result *result, fr_output *output)
{
    fr_output_text(output, ",\"hinges\":[");
    for (size_t i = 0; i < result->hinges.count && output->status == FR_OK; i++) {
        const fr_hinge *hinge = &result->hinges.items[i];
        fr_output_comma(output, i);
        fr_output_labelled(output, "{\"fragment\":", hinge->fragment);
        fr_output_labelled(output, ",\"to\":", hinge->to);
        write_vector(",\"position\":", hinge->position, output);
        write_vector(",\"axis\":", hinge->axis, output);
        fr_output_char(output, '}');
    }
    fr_output_char(output, ']');
}

static void write_pieces(const fr_result *result, fr_output *output)
{
    fr_output_text(output, ",\"pieces\":[");
    for (size_t i = 0; i < result->fragments.count && output->status == FR_OK; i++) {
        fr_output_text(output, i == 0 ? "{" : ",{");
        fr_node_write_extras(result, i, output);
        write_vector(",\"pivot\":", fr_node_pivot(result, i), output);
        fr_output_char(output, '}');
    }
    fr_output_char(output, ']');
}

void fr_report_write(const fr_result *result, fr_output *output)
{
    begin_report(result, output);
    fr_output_text(output, ",\"sites\":[");
    for (size_t i = 0; i < result->sites.count && output->status == FR_OK; i++) {
        fr_output_comma(output, i);
        fr_output_doubles(output, result->sites.items[i].at, 3);
    }
    fr_output_char(output, ']');
    if (result->options.bonds)
        write_bonds(result, output);
    if (result->options.hinges || result->options.animate == FR_ANIMATE_PEEL)
        write_hinges(result, output);
    if (result->options.layout == FR_LAYOUT_MERGED)
        write_pieces(result, output);
    fr_output_char(output, '}');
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
