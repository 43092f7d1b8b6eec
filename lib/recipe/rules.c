/* A new rule is a test and a row in `rules`. */
#include "recipe/rules.h"

#include "recipe/value.h"

#define MOST_STRETCH_RATIO 1000

typedef struct request {
    const fr_options *options;
    const bool *given;
} request;

typedef struct rule {
    bool (*is_broken)(const request *in);
    const char *parameter, *code, *message;
} rule;

static bool is_given(const request *in, const char *name)
{
    return in->given[fr_parameter_find(name) - fr_parameters];
}

/* Both defaults together pass, since a report's parameters may be sent back as they are. */
static bool noise_lacks_steps(const request *in)
{
    if (in->options->steps || !is_given(in, "step_noise"))
        return false;
    return !is_given(in, "steps") || in->options->step_noise != fr_parameter_find("step_noise")->fallback;
}

static bool rings_are_too_many(const request *in)
{
    return in->options->rings * in->options->spokes > FR_MOST_POINTS;
}

static bool divisions_are_too_many(const request *in)
{
    fr_vec3 divisions = in->options->divisions;
    return divisions.x * divisions.y * divisions.z > FR_MOST_POINTS;
}

static bool triangles_have_weights(const request *in)
{
    return in->options->cells == FR_CELLS_TRIANGLE && in->options->weights.count;
}

static bool triangles_vary_in_size(const request *in)
{
    return in->options->cells == FR_CELLS_TRIANGLE && in->options->size_variation > 0;
}

static bool stretch_is_too_uneven(const request *in)
{
    fr_vec3 stretch = in->options->stretch;
    return fr_max(stretch.x, fr_max(stretch.y, stretch.z)) >
           MOST_STRETCH_RATIO * fr_min(stretch.x, fr_min(stretch.y, stretch.z));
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
};

/* Apart from the table, since its message holds figures. */
static fr_status check_weight_count(fr_context *context, const fr_options *options)
{
    if (options->weights.count && options->weights.count != options->sites.count)
        return fr_fail_parameter(context, FR_ERR_PARAMETER, "bad_parameter", "weights",
                                 "'weights' must have one number for each site, but has %zu for %zu.",
                                 options->weights.count, options->sites.count);
    return FR_OK;
}

fr_status fr_rules_check(fr_context *context, const fr_options *options, const bool *given)
{
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (rules[i].is_broken(&(request){options, given}))
            return fr_fail_parameter(context, FR_ERR_PARAMETER, rules[i].code, rules[i].parameter, "%s",
                                     rules[i].message);
    return check_weight_count(context, options);
}
