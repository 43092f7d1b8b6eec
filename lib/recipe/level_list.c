/* The type of `levels`: a list of small recipes, each with the parameters of one pattern. */
#include "recipe/value.h"

#define LEVEL_COUNT 5

static fr_options level_defaults(void)
{
    fr_options options = *fr_options_default();
    options.count = LEVEL_COUNT;
    return options;
}

/* Comes before the value is read, so that lists of levels cannot nest. */
static fr_status check_name(fr_context *context, fr_json key)
{
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (fr_parameters[i].scope < FR_SCOPE_LEVEL && fr_json_equals(key, fr_parameters[i].name))
            return fr_fail(context, FR_ERR_PARAMETER, "conflicting_parameter",
                           "'%s' is not a parameter of a pattern. Give it beside 'levels', for the whole job.",
                           fr_parameters[i].name);
    return FR_OK;
}

static fr_status read_entry(fr_arena *arena, const fr_json_source *document, fr_json object, fr_options *entry)
{
    *entry = level_defaults();
    for (fr_json key, value; fr_json_next_member(&object, &key, &value);) {
        FR_TRY(check_name(arena->context, key));
        FR_TRY(fr_options_set_member(arena, entry, document, key, value));
    }
    if (entry->cutter || entry->stencil) /* It would be read anew for every fragment. */
        return fr_fail(arena->context, FR_ERR_PARAMETER, "conflicting_parameter",
                       "A '%s' makes only level 0. Give it beside 'levels'.", entry->cutter ? "cutter" : "stencil");
    return fr_rules_apply(arena->context, entry);
}

static fr_status read_levels(const fr_argument *argument, void *field)
{
    return fr_argument_entries(argument, "In 'levels'", read_entry, field);
}

static void write_levels(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    const fr_options_list *levels = field;
    fr_options defaults = level_defaults();
    fr_json_begin_array(output, NULL);
    for (size_t i = 0; i < levels->count; i++)
        fr_options_write_canonical(&levels->items[i], &defaults, output);
    fr_json_end(output);
}

const fr_type fr_type_levels = {
    .size = sizeof(fr_options_list),
    .forms = {FR_ARRAY_OF(FR_FORM(OBJECT, .scope = FR_SCOPE_LEVEL), 0, FR_MOST_LEVELS)},
    .noun = "a JSON list like [{\"count\":5}], with",
    .unit = " objects",
    .read = read_levels,
    .write = write_levels,
};
