/* A new rule is a test and a row in `rules`. */
#include "recipe/rules.h"

#include "recipe/value.h"

#define MOST_STRETCH_RATIO 1000

typedef struct rule {
    bool (*is_broken)(const fr_options *options);
    const char *parameter, *code, *message;
} rule;

/* Both defaults together pass, since a report's parameters may be sent back as they are. */
static bool noise_lacks_steps(const fr_options *options)
{
    if (options->steps || !fr_options_has(options, "step_noise"))
        return false;
    return !fr_options_has(options, "steps") || options->step_noise != fr_parameter_find("step_noise")->fallback;
}

static bool rings_are_too_many(const fr_options *options)
{
    return options->rings * options->spokes > FR_MOST_POINTS;
}

static bool divisions_are_too_many(const fr_options *options)
{
    fr_vec3 divisions = options->divisions;
    return divisions.x * divisions.y * divisions.z > FR_MOST_POINTS;
}

static bool triangles_have_weights(const fr_options *options)
{
    return options->cells == FR_CELLS_TRIANGLE && options->weights.count;
}

static bool triangles_vary_in_size(const fr_options *options)
{
    return options->cells == FR_CELLS_TRIANGLE && options->size_variation > 0;
}

static bool stretch_is_too_uneven(const fr_options *options)
{
    fr_vec3 stretch = options->stretch;
    return fr_max(stretch.x, fr_max(stretch.y, stretch.z)) >
           MOST_STRETCH_RATIO * fr_min(stretch.x, fr_min(stretch.y, stretch.z));
}

static bool merged_needs_nodes(const fr_options *options)
{
    return options->layout == FR_LAYOUT_MERGED && (options->physics || options->animate || options->levels.count);
}

static bool physics_is_lost(const fr_options *options)
{
    return options->physics && options->format == FR_FORMAT_OBJ;
}

static bool animation_is_lost(const fr_options *options)
{
    return options->animate && (options->format == FR_FORMAT_OBJ || options->format == FR_FORMAT_JSON);
}

static bool peel_lacks_hinges(const fr_options *options)
{
    return options->animate == FR_ANIMATE_PEEL && !options->hinges;
}

static const rule rules[] = {
    {noise_lacks_steps, "step_noise", "conflicting_parameter",
     "'step_noise' moves sites off their shells, and there are none. Set 'steps' to 1 or more, or leave it out."},
    {rings_are_too_many, "rings", "bad_parameter",
     "'rings' times 'spokes' must be at most 10,000,000. Lower one of them."},
    {divisions_are_too_many, "divisions", "bad_parameter",
     "The product of the three 'divisions' must be at most 10,000,000. Lower them."},
    {triangles_have_weights, "weights", "conflicting_parameter",
     "Triangle cells do not take 'weights'. Leave them out, or set 'cells' to 'prism' or 'solid'."},
    {triangles_vary_in_size, "size_variation", "conflicting_parameter",
     "Triangle cells do not take 'size_variation'. Leave it out, or set 'cells' to 'prism' or 'solid'."},
    {stretch_is_too_uneven, "stretch", "bad_parameter",
     "The largest factor of 'stretch' must be at most 1,000 times the smallest. Bring them closer."},
    {merged_needs_nodes, "layout", "conflicting_parameter",
     "'physics', 'animate' and 'levels' need a node for each fragment. Leave them out, or set 'layout' to 'nodes'."},
    {physics_is_lost, "physics", "conflicting_parameter",
     "OBJ cannot hold 'physics'. Leave it out, or set 'format' to 'gltf', 'glb' or 'json'."},
    {animation_is_lost, "animate", "conflicting_parameter",
     "Only glTF can hold an animation. Leave 'animate' out, or set 'format' to 'gltf' or 'glb'."},
    {peel_lacks_hinges, "hinges", "conflicting_parameter",
     "'peel' bends fragments about their hinges. Leave 'hinges' out, or choose another animation."},
};

/* The first of each pair has no effect without the second. */
static const char *const needs[][2] = {
    {"roughness_size", "roughness"}, {"hull_vertices", "physics"}, {"debris", "hinges"}, {"force", "animate"},
    {"duration", "animate"},         {"gravity", "animate"},       {"floor", "animate"}, {"rebuild", "animate"},
};

static bool is_default(const fr_options *options, const char *name)
{
    fr_options defaults = fr_options_default();
    return !fr_parameter_differs(fr_parameter_find(name), options, &defaults);
}

/* A default passes, given or not, since a report's parameters may be sent back as they are. */
static fr_status check_needs(fr_context *context, const fr_options *options)
{
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        if (!is_default(options, needs[i][0]) && is_default(options, needs[i][1]))
            return fr_fail_parameter(context, FR_ERR_PARAMETER, "conflicting_parameter", needs[i][0],
                                     "'%s' has no effect without '%s'. Set that too, or leave it out.", needs[i][0],
                                     needs[i][1]);
    return FR_OK;
}

/* Apart from the table, since its message holds figures. */
static fr_status check_weight_count(fr_context *context, const fr_options *options)
{
    if (options->weights.count && options->weights.count != options->sites.count)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", "weights",
                                 "'weights' must have one number for each site, but has %zu for %zu.",
                                 options->weights.count, options->sites.count);
    return FR_OK;
}

fr_status fr_rules_check(fr_context *context, const fr_options *options)
{
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (rules[i].is_broken(options))
            return fr_fail_parameter(context, FR_ERR_PARAMETER, rules[i].code, rules[i].parameter, "%s",
                                     rules[i].message);
    FR_TRY(check_needs(context, options));
    return check_weight_count(context, options);
}

bool fr_rules_admit(const fr_options *options, const fr_parameter *parameter)
{
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (rules[i].is_broken(options))
            return false;
    for (size_t i = 0; i < sizeof needs / sizeof *needs; i++)
        if (strcmp(needs[i][0], parameter->name) == 0 && is_default(options, needs[i][1]))
            return false;
    return true;
}
