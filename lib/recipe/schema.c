/* The table of parameters as JSON Schema. */
#include "recipe/value.h"

static void describe_range(const char *least_key, double least, const char *most_key, double most, fr_output *output)
{
    fr_json_put_double(output, least_key, least);
    fr_json_put_double(output, most_key, most);
}

static void describe_members(const fr_form *form, fr_output *output)
{
    if (form->members) {
        fr_json_begin_array(output, "required");
        fr_json_put_string(output, NULL, form->members->name);
        fr_json_end(output);
    }
    fr_json_begin_object(output, "propertyNames");
    fr_json_begin_array(output, "enum");
    for (const fr_parameter *each = form->members; each && each->name; each++)
        fr_json_put_string(output, NULL, each->name);
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (fr_parameters[i].scope >= form->scope)
            fr_json_put_string(output, NULL, fr_parameters[i].name);
    fr_json_end_many(output, 2);
}

static void describe_form(const fr_parameter *parameter, const fr_form *form, fr_output *output)
{
    static const char *const types[] = {[FR_JSON_BOOLEAN] = "boolean",
                                        [FR_JSON_NUMBER] = "number",
                                        [FR_JSON_STRING] = "string",
                                        [FR_JSON_ARRAY] = "array",
                                        [FR_JSON_OBJECT] = "object"};
    const char *const *choices = form->choices ? form->choices : parameter->choices;
    fr_json_put_string(output, "type", form->is_whole ? "integer" : types[form->kind]);
    if (form->items) {
        describe_range("minItems", form->least, "maxItems", form->most, output);
        fr_json_begin_object(output, "items");
        describe_form(parameter, form->items, output);
        fr_json_end(output);
    } else if (choices) {
        fr_json_begin_array(output, "enum");
        while (*choices)
            fr_json_put_string(output, NULL, *choices++);
        fr_json_end(output);
    } else if (form->regex) {
        fr_json_put_string(output, "pattern", form->regex);
    } else if (form->kind == FR_JSON_STRING) {
        describe_range("minLength", parameter->least, "maxLength", parameter->most, output);
    } else if (form->kind == FR_JSON_NUMBER) {
        describe_range("minimum", parameter->least, "maximum", parameter->most, output);
    } else if (form->kind == FR_JSON_OBJECT) {
        describe_members(form, output);
    }
}

static void describe_parameter(const fr_parameter *parameter, fr_output *output)
{
    const fr_form *const *forms = parameter->type->forms;
    fr_json_begin_object(output, parameter->name);
    if (forms[1]) {
        fr_json_begin_array(output, "oneOf");
        for (int i = 0; i < 2; i++) {
            fr_json_begin_object(output, NULL);
            describe_form(parameter, forms[i], output);
            fr_json_end(output);
        }
        fr_json_end(output);
    } else {
        describe_form(parameter, forms[0], output);
    }
    if (!isnan(parameter->fallback))
        fr_value_write(parameter, fr_options_default(), "default", output);
    if (parameter->shapes_solid)
        fr_json_put_bool(output, "x-shapes-solid", true);
    if (parameter->type == &fr_type_file)
        fr_json_put_bool(output, "x-side-file", true);
    fr_rules_describe(parameter, output);
    fr_json_put_string(output, "description", parameter->help);
    fr_json_end(output);
}

fr_status fr_parameters_describe(const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_output output;
    fr_output_begin(&output, &context, sink);
    fr_json_begin_object(&output, NULL);
    for (size_t i = 0; i < fr_parameter_count; i++)
        describe_parameter(&fr_parameters[i], &output);
    fr_json_end(&output);
    return fr_context_end(&context, fr_output_flush(&output), error);
}
