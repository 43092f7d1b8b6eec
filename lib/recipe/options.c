/* Options to and from text: those of a recipe, or of one entry of its `levels` or `parts`. */
#include "recipe/presets.h"
#include "recipe/value.h"

/* ---- Setting ---- */

static fr_status find_parameter(const fr_options *options, const char *name, fr_argument *argument)
{
    fr_context *context = argument->arena->context;
    argument->parameter = fr_parameter_find(name);
    if (!argument->parameter)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "unknown_parameter", name,
                                 "There is no parameter '%.64s'. The nearest name is '%s'.", name,
                                 fr_parameter_nearest(name)->name);
    if (fr_option_is_given(options, argument->parameter->offset))
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "repeated_parameter", name,
                                 "'%s' is given more than once. Keep one.", name);
    return FR_OK;
}

static fr_status store(fr_options *options, const fr_argument *argument)
{
    const fr_parameter *parameter = argument->parameter;
    FR_TRY(parameter->type->read(argument, (char *)options + parameter->offset));
    fr_option_mark_given(options, parameter->offset);
    return FR_OK;
}

fr_status fr_options_set_text(fr_arena *arena, fr_options *options, const char *name, const char *text, size_t size)
{
    fr_argument argument = {.arena = arena, .text = text, .end = text + size};
    FR_TRY(find_parameter(options, name, &argument));
    return store(options, &argument);
}

fr_status fr_options_set_member(fr_arena *arena, fr_options *options, const fr_json_source *document, fr_json key,
                                fr_json value)
{
    const char *name = fr_json_string(arena, key);
    if (!name)
        return FR_ERR_MEMORY;
    fr_argument argument = {.arena = arena};
    FR_TRY(find_parameter(options, name, &argument));
    return fr_options_set_value(arena, options, document, argument.parameter, value);
}

fr_status fr_options_set_value(fr_arena *arena, fr_options *options, const fr_json_source *document,
                               const fr_parameter *parameter, fr_json value)
{
    fr_argument argument = {arena, parameter, value.text, value.end, document};
    fr_json_kind kind = fr_json_kind_of(value);
    const fr_form *const *forms = argument.parameter->type->forms;
    if (kind != forms[0]->kind && !(forms[1] && kind == forms[1]->kind))
        return fr_argument_refuse(&argument);
    if (kind == FR_JSON_STRING) {
        argument.text = fr_json_string(arena, value);
        if (!argument.text)
            return FR_ERR_MEMORY;
        argument.end = argument.text + strlen(argument.text);
        argument.document = NULL;
    }
    return store(options, &argument);
}

/* ---- Writing ---- */

static bool is_canonical(const fr_parameter *parameter, const fr_options *options, const fr_options *defaults)
{
    fr_option option = parameter->offset;
    /* A preset's value for repair is filled in already. And a rule inherits what is given, even a default. */
    if (parameter->shapes_solid && fr_preset_mentions(options->preset, option))
        return fr_option_is_given(options, option);
    if (options->parts.count && parameter->scope != FR_SCOPE_JOB && fr_option_is_given(options, option))
        return true;
    if (option == FR_OPTION(count) && !isnan(options->piece_size)) /* Only if given is it a limit. */
        return fr_option_is_given(options, option) || options->count != defaults->count;
    if (option == FR_OPTION(interior_uv_scale) && fr_option_is_given(options, option) &&
        (options->interior_finish || fr_preset_mentions(options->preset, FR_OPTION(interior_finish))))
        return true; /* Or the finish would fit it to the mesh. */
    /* Given, even a default overrides a preset's value. */
    return memcmp(fr_option_value(options, option), fr_option_value(defaults, option), parameter->type->size) != 0 ||
           (fr_option_is_given(options, option) && fr_preset_mentions(options->preset, option));
}

static bool is_reported(const fr_parameter *parameter, const fr_options *options, const fr_options *defaults)
{
    /* The report has a list of sites of its own. */
    return fr_parameter_applies(parameter, options->pattern) && parameter->offset != FR_OPTION(sites) &&
           (!isnan(parameter->fallback) || is_canonical(parameter, options, defaults));
}

static void write_chosen(const fr_options *options, const fr_options *defaults,
                         bool (*is_chosen)(const fr_parameter *, const fr_options *, const fr_options *),
                         fr_output *output)
{
    fr_json_begin_object(output, NULL);
    for (const fr_parameter *each = fr_parameters; each < fr_parameters + fr_parameter_count; each++)
        if (is_chosen(each, options, defaults))
            fr_value_write(each, options, each->name, output);
    fr_json_end(output);
}

void fr_options_write(const fr_options *options, fr_output *output)
{
    write_chosen(options, fr_options_default(), is_reported, output);
}

void fr_options_write_canonical(const fr_options *options, const fr_options *defaults, fr_output *output)
{
    write_chosen(options, defaults, is_canonical, output);
}
