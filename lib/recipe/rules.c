/* What parameters require of each other. The rules are data, which the schema publishes: a new one is a row here. */
#include "mesh/format.h"
#include "recipe/presets.h"
#include "recipe/value.h"

typedef enum test {
    CHANGED, /* From its default. */
    DEFAULT,
    GIVEN,
    ABSENT,
    ONE_OF,        /* The choices whose bits are set in `argument`. */
    PRODUCT_ABOVE, /* Of a vector's components, or of two integers. */
    RATIO_ABOVE,   /* Of a vector's largest component to its smallest. */
    LENGTH_DIFFERS,
} test;

static const char *const test_names[] = {"changed", "default",       "given",       "absent",
                                         "one_of",  "product_above", "ratio_above", "length_differs"};

typedef struct condition {
    fr_option option;
    size_t size; /* Of its field. */
    test test;
    uint32_t argument;
    fr_option other; /* The second integer or list, or 0. */
} condition;

/* A recipe is refused if all the conditions hold. The error names the parameter of the first. */
typedef struct rule {
    condition when[2];
    const char *code, *message;
    bool is_late; /* While a preset is applied, only its own parameter tests it: a later value may satisfy it. */
} rule;

#define IF(field, kind) .option = FR_OPTION(field), .size = sizeof(((fr_options *)0)->field), .test = (kind)
#define IF_IS(field, choice) IF(field, ONE_OF), .argument = 1 << (choice)
#define IF_BODIES IF(layout, ONE_OF), .argument = 1 << FR_LAYOUT_BODIES | 1 << FR_LAYOUT_UCX
#define CONFLICT .code = "conflicting_parameter", .message
#define OUT_OF_RANGE .code = "bad_parameter", .message

/* A default passes, given or not, since a report's parameters may be sent back as they are. */
#define NEEDS(field, needed)                                                                                           \
    .when = {{IF(field, CHANGED)}, {IF(needed, DEFAULT)}}, .is_late = true,                                            \
    CONFLICT = "'" #field "' has no effect without '" #needed "'. Set that too, or leave it out."

static const char no_shells[] =
    "'step_noise' moves sites off their shells, and there are none. Set 'steps' to 1 or more, or leave it out.";
static const char no_nodes[] =
    "'animate' and 'levels' need a node for each fragment. Leave them out, or set 'layout' to 'nodes' or 'bodies'.";
static const char no_bowl[] =
    "'crater' needs solid cells without 'stretch' or 'grain'. Set it to 0, or leave the others out.";
static const char no_file[] = "'unit' and 'up' describe a file, and 'box' is in metres with y up. Leave them out.";

static const rule rules[] = {
    {{{IF(unit, CHANGED)}, {IF(box, CHANGED)}}, CONFLICT = no_file},
    {{{IF(up, CHANGED)}, {IF(box, CHANGED)}}, CONFLICT = no_file},
    {{{IF(step_noise, CHANGED)}, {IF(steps, DEFAULT)}}, CONFLICT = no_shells},
    {{{IF(step_noise, GIVEN)}, {IF(steps, ABSENT)}}, CONFLICT = no_shells},
    {{{IF(rings, PRODUCT_ABOVE), .argument = FR_MOST_POINTS, .other = FR_OPTION(spokes)}},
     OUT_OF_RANGE = "'rings' times 'spokes' must be at most 10,000,000. Lower one of them."},
    {{{IF(divisions, PRODUCT_ABOVE), .argument = FR_MOST_POINTS}},
     OUT_OF_RANGE = "The product of the three 'divisions' must be at most 10,000,000. Lower them."},
    {{{IF(weights, CHANGED)}, {IF_IS(cells, FR_CELLS_TRIANGLE)}},
     CONFLICT = "Triangle cells do not take 'weights'. Leave them out, or set 'cells' to 'prism' or 'solid'."},
    {{{IF(size_variation, CHANGED)}, {IF_IS(cells, FR_CELLS_TRIANGLE)}},
     CONFLICT = "Triangle cells do not take 'size_variation'. Leave it out, or set 'cells' to 'prism' or 'solid'."},
    {{{IF(crater, CHANGED)}, {IF(cells, CHANGED)}}, CONFLICT = no_bowl},
    {{{IF(crater, CHANGED)}, {IF(stretch, CHANGED)}}, CONFLICT = no_bowl},
    {{{IF(crater, CHANGED)}, {IF(grain, CHANGED)}}, CONFLICT = no_bowl},
    {{{IF(stretch, RATIO_ABOVE), .argument = 1000}},
     OUT_OF_RANGE = "The largest factor of 'stretch' must be at most 1,000 times the smallest. Bring them closer."},
    {{{IF(stretch, RATIO_ABOVE), .argument = 1000 / FR_GRAIN_FACTOR}, {IF(grain, CHANGED)}},
     OUT_OF_RANGE = "With 'grain', the largest factor of 'stretch' must be at most 125 times the smallest. Bring them "
                    "closer."},
    {{{IF(physics, DEFAULT)}, {IF_BODIES}},
     CONFLICT = "The layouts 'bodies' and 'ucx' have colliders. Leave 'physics' out, or set 'layout' to 'nodes'."},
    {{{IF(hulls, CHANGED)}, {IF_IS(layout, FR_LAYOUT_NODES)}},
     CONFLICT = "The layout 'nodes' has one hull for each fragment. Leave 'hulls' out, or set 'layout' to 'bodies'."},
    {{{IF_IS(layout, FR_LAYOUT_MERGED)}, {IF(animate, CHANGED)}}, CONFLICT = no_nodes},
    {{{IF_IS(layout, FR_LAYOUT_MERGED)}, {IF(levels, CHANGED)}}, CONFLICT = no_nodes},
    {{{IF(physics, CHANGED)}, {IF(format, ONE_OF), .argument = FR_FORMATS_WITHOUT(FR_HOLDS_PHYSICS)}},
     CONFLICT = "OBJ cannot hold 'physics', which the layouts 'bodies' and 'ucx' imply. Leave it out, or set 'format' "
                "to 'gltf', 'glb', 'usdz' or 'json'."},
    {{{IF(animate, CHANGED)}, {IF(format, ONE_OF), .argument = FR_FORMATS_WITHOUT(FR_HOLDS_ANIMATION)}},
     CONFLICT =
         "Only glTF and USD can hold an animation. Leave 'animate' out, or set 'format' to 'gltf', 'glb' or 'usdz'."},
    {{{IF(hinges, DEFAULT)}, {IF_IS(animate, FR_ANIMATE_PEEL)}},
     CONFLICT = "'peel' bends fragments about their hinges. Leave 'hinges' out, or choose another animation."},
    {{{IF(cutter, CHANGED)}, {IF(gap, CHANGED)}},
     CONFLICT = "A 'cutter' takes no 'gap', since its own faces are the cracks. Leave 'gap' out."},
    {NEEDS(roughness_size, roughness)},
    {NEEDS(splinters, grain)},
    {NEEDS(hulls, physics)},
    {NEEDS(hull_vertices, physics)},
    {NEEDS(friction, physics)},
    {NEEDS(restitution, physics)},
    {NEEDS(debris, hinges)},
    {NEEDS(force, animate)},
    {NEEDS(duration, animate)},
    {NEEDS(gravity, animate)},
    {NEEDS(floor, animate)},
    {NEEDS(rebuild, animate)},
    {{{IF(weights, LENGTH_DIFFERS), .other = FR_OPTION(sites)}, {IF(weights, CHANGED)}},
     OUT_OF_RANGE = "'weights' must have one number for each site",
     .is_late = true},
};

/* Booleans that are true, unless they are given, when a condition holds. */
static const struct implication {
    fr_option option;
    condition when;
} implications[] = {{FR_OPTION(hinges), {IF_IS(animate, FR_ANIMATE_PEEL)}}, {FR_OPTION(physics), {IF_BODIES}}};

#define RULE_COUNT (sizeof rules / sizeof *rules)
#define IMPLICATION_COUNT (sizeof implications / sizeof *implications)

/* ---- Checking ---- */

static size_t length_of(const fr_options *options, fr_option list)
{
    size_t count;
    memcpy(&count, fr_option_value(options, list + offsetof(fr_number_list, count)), sizeof count);
    return count;
}

static bool holds(const condition *self, const fr_options *options)
{
    const void *value = fr_option_value(options, self->option);
    const fr_vec3 *v = value;
    switch (self->test) {
    case CHANGED:
    case DEFAULT:
        return !memcmp(value, fr_option_value(fr_options_default(), self->option), self->size) ==
               (self->test == DEFAULT);
    case GIVEN:
    case ABSENT:
        return fr_option_is_given(options, self->option) == (self->test == GIVEN);
    case ONE_OF:
        return self->argument >> *(const int *)value & 1;
    case PRODUCT_ABOVE:
        if (self->other)
            return *(const int64_t *)value * *(const int64_t *)fr_option_value(options, self->other) > self->argument;
        return v->x * v->y * v->z > self->argument;
    case RATIO_ABOVE:
        return fr_max(v->x, fr_max(v->y, v->z)) > self->argument * fr_min(v->x, fr_min(v->y, v->z));
    default:
        return length_of(options, self->option) != length_of(options, self->other);
    }
}

static bool is_broken(const rule *self, const fr_options *options)
{
    return holds(&self->when[0], options) && (!self->when[1].option || holds(&self->when[1], options));
}

bool fr_rules_admit(const fr_options *options, fr_option option)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        if ((!rules[i].is_late || rules[i].when->option == option) && is_broken(&rules[i], options))
            return false;
    return true;
}

static fr_status refuse(fr_context *context, const rule *self, const fr_options *options)
{
    const condition *first = self->when;
    const char *name = fr_parameter_of(first->option)->name;
    if (first->test != LENGTH_DIFFERS)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, self->code, name, "%s", self->message);
    return fr_fail_parameter(context, FR_ERR_PARAMETER, self->code, name, "%s, but has %zu for %zu.", self->message,
                             length_of(options, first->option), length_of(options, first->other));
}

static fr_status check_pattern(fr_context *context, const fr_options *options)
{
    const char *pattern = fr_pattern_names[options->pattern];
    for (size_t i = 0; i < fr_parameter_count; i++) {
        const fr_parameter *parameter = &fr_parameters[i];
        bool is_given = fr_option_is_given(options, parameter->offset);
        if (!is_given && parameter->offset == fr_patterns[options->pattern]->needs)
            return fr_fail_parameter(context, FR_ERR_PARAMETER, "missing_parameter", parameter->name,
                                     "The pattern '%s' needs '%s'. Give it, or choose another pattern.", pattern,
                                     parameter->name);
        if (!is_given || fr_preset_or_pattern_takes(options, parameter))
            continue;
        int taker = 0;
        for (; !fr_parameter_applies(parameter, taker); taker++)
            assert(taker + 1 < FR_PATTERN_COUNT);
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "conflicting_parameter", parameter->name,
                                 "The pattern '%s' does not take '%s'. Leave it out, or use a pattern that does, "
                                 "such as '%s'.",
                                 pattern, parameter->name, fr_pattern_names[taker]);
    }
    return FR_OK;
}

static void set_implied(fr_options *options)
{
    for (int i = 0; i < FR_PATTERN_COUNT && !fr_option_is_given(options, FR_OPTION(pattern)); i++) {
        if (!fr_option_is_given(options, fr_patterns[i]->selected_by))
            continue;
        options->pattern = i;
        if (options->preset) /* So that it overrides the preset's. */
            fr_option_mark_given(options, FR_OPTION(pattern));
        break;
    }
    for (size_t i = 0; i < IMPLICATION_COUNT; i++)
        if (!fr_option_is_given(options, implications[i].option) && holds(&implications[i].when, options))
            *((bool *)options + implications[i].option) = true;
    /* Repair comes before a preset is fitted to the solid, so what it reads is set now. */
    for (const fr_preset_value *each = fr_presets[options->preset].values; each->option; each++)
        if (fr_parameter_of(each->option)->shapes_solid && !fr_option_is_given(options, each->option))
            fr_preset_store(fr_parameter_of(each->option), each->value, options);
}

/* A rule of `parts` is not refused for inheriting a value that has no effect on it. */
static bool is_excused(const rule *self, const fr_options *options)
{
    return options->as_given && self->is_late && self->when->test == CHANGED &&
           !fr_option_is_given(options->as_given, self->when->option);
}

fr_status fr_rules_apply(fr_context *context, fr_options *options)
{
    set_implied(options);
    fr_options whole = *options;
    fr_preset_apply_to_cube(&whole);
    FR_TRY(check_pattern(context, &whole));
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (is_broken(&rules[i], &whole) && !is_excused(&rules[i], options))
            return refuse(context, &rules[i], &whole);
    /* The pattern's default has one canonical form, whether it is given or not. */
    if (!options->preset && !options->parts.count && options->jitter == fr_patterns[options->pattern]->jitter)
        options->jitter = NAN;
    return FR_OK;
}

/* ---- Publishing ---- */

static void describe_condition(const condition *self, const char *key, fr_output *output)
{
    const fr_parameter *parameter = fr_parameter_of(self->option);
    fr_json_begin_object(output, key);
    fr_json_put_string(output, "parameter", parameter->name);
    fr_json_put_string(output, "is", test_names[self->test]);
    if (self->test == ONE_OF) {
        fr_json_begin_array(output, "values");
        for (int i = 0; parameter->choices[i]; i++)
            if (self->argument >> i & 1)
                fr_json_put_string(output, NULL, parameter->choices[i]);
        fr_json_end(output);
    } else if (self->argument) {
        fr_json_put_integer(output, "limit", self->argument);
    }
    if (self->other)
        fr_json_put_string(output, "other", fr_parameter_of(self->other)->name);
    fr_json_end(output);
}

static void describe_patterns(const fr_parameter *parameter, fr_output *output)
{
    fr_json_begin_array(output, "x-patterns");
    for (int i = 0; i < FR_PATTERN_COUNT; i++)
        if (fr_parameter_applies(parameter, i))
            fr_json_put_string(output, NULL, fr_pattern_names[i]);
    fr_json_end(output);
    for (int i = 0; i < FR_PATTERN_COUNT; i++) {
        if (fr_patterns[i]->selected_by == parameter->offset)
            fr_json_put_string(output, "x-selects", fr_pattern_names[i]);
        if (fr_patterns[i]->needs == parameter->offset)
            fr_json_put_bool(output, "x-needed", true);
    }
}

void fr_rules_describe(const fr_parameter *parameter, fr_output *output)
{
    if (parameter->scope >= FR_SCOPE_SITES)
        describe_patterns(parameter, output);
    fr_preset_describe_parameter(parameter, output);
    for (size_t i = 0; i < IMPLICATION_COUNT; i++)
        if (implications[i].option == parameter->offset)
            describe_condition(&implications[i].when, "x-implied-by", output);
    size_t written = 0;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        if (rules[i].when->option != parameter->offset)
            continue;
        if (written++ == 0)
            fr_json_begin_array(output, "x-rules");
        fr_json_begin_object(output, NULL);
        fr_json_put_string(output, "code", rules[i].code);
        fr_json_begin_array(output, "when");
        for (int k = 0; k < 2 && rules[i].when[k].option; k++)
            describe_condition(&rules[i].when[k], NULL, output);
        fr_json_end_many(output, 2);
    }
    if (written)
        fr_json_end(output);
}
