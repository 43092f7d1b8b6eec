#include "recipe/presets.h"

#include "recipe/value.h"

const char *const fr_preset_names[] = {"none", "concrete", "stone", "glass", "ceramic", "wood", "brick", "metal", NULL};

const fr_preset fr_presets[] = {
    {.description = "No preset."},
    {"Chunks of mixed sizes with coarse, rough faces.",
     {
         {FR_OPTION(density), .value = 2400},
         {FR_OPTION(interior_finish), .value = FR_FINISH_CONCRETE},
         {FR_OPTION(strength), .value = 3e6},
         {FR_OPTION(friction), .value = 0.7},
         {FR_OPTION(restitution), .value = 0.15},
         {FR_OPTION(count), .value = 60},
         {FR_OPTION(chipping), .value = 0.4},
         {FR_OPTION(size_variation), .value = 0.8},
         {FR_OPTION(roughness), .value = 0.095, .scale = FR_SCALE_CELL},
         {FR_OPTION(roughness_size), .value = 0.48, .scale = FR_SCALE_CELL},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
         {FR_OPTION(pattern), .value = FR_PATTERN_HIT, .when = FR_CASE_HIT},
         {FR_OPTION(radius), .value = 0.12, .scale = FR_SCALE_SPAN, .when = FR_CASE_HIT},
         {FR_OPTION(crater), .value = 1, .scale = FR_SCALE_CRATER, .when = FR_CASE_HIT},
         {FR_OPTION(size_variation), .value = 0, .when = FR_CASE_HIT},
     }},
    {"A few large, angular blocks with gently uneven faces.",
     {
         {FR_OPTION(density), .value = 2700},
         {FR_OPTION(interior_finish), .value = FR_FINISH_STONE},
         {FR_OPTION(strength), .value = 1e7},
         {FR_OPTION(friction), .value = 0.65},
         {FR_OPTION(restitution), .value = 0.25},
         {FR_OPTION(count), .value = 24},
         {FR_OPTION(chipping), .value = 0.3},
         {FR_OPTION(size_variation), .value = 0.4},
         {FR_OPTION(roughness), .value = 0.06, .scale = FR_SCALE_CELL},
         {FR_OPTION(roughness_size), .value = 0.7, .scale = FR_SCALE_CELL},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
         {FR_OPTION(pattern), .value = FR_PATTERN_WEAK, .when = FR_CASE_THIN},
         {FR_OPTION(pattern), .value = FR_PATTERN_HIT, .when = FR_CASE_HIT},
         {FR_OPTION(radius), .value = 0.15, .scale = FR_SCALE_SPAN, .when = FR_CASE_HIT},
         {FR_OPTION(crater), .value = 1, .scale = FR_SCALE_CRATER, .when = FR_CASE_HIT},
         {FR_OPTION(size_variation), .value = 0, .when = FR_CASE_HIT},
     }},
    {"Daggers that radiate from a point of impact and are smallest there, on a pane or a bottle.",
     {
         {FR_OPTION(density), .value = 2500},
         {FR_OPTION(strength), .value = 5e7},
         {FR_OPTION(friction), .value = 0.4},
         {FR_OPTION(restitution), .value = 0.35},
         {FR_OPTION(pattern), .value = FR_PATTERN_RADIAL, .when = FR_CASE_PLATE},
         {FR_OPTION(pattern), .value = FR_PATTERN_IMPACT, .when = FR_CASE_BULK},
         {FR_OPTION(pattern), .value = FR_PATTERN_SHATTER},
         {FR_OPTION(count), .value = 140},
         {FR_OPTION(cells), .value = FR_CELLS_PRISM, .when = FR_CASE_PLATE},
         {FR_OPTION(center), .value = 1, .scale = FR_SCALE_FRONT, .when = FR_CASE_BULK},
         {FR_OPTION(radius), .value = 0.4, .scale = FR_SCALE_DIAGONAL, .when = FR_CASE_PLATE},
         {FR_OPTION(radius), .value = 0.17, .scale = FR_SCALE_SPAN, .when = FR_CASE_BULK},
         {FR_OPTION(rings), .value = 1, .scale = FR_SCALE_RINGS},
         {FR_OPTION(spokes), .value = 1, .scale = FR_SCALE_SPOKES},
         {FR_OPTION(jitter), .value = 0.18},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
     }},
    {"A few sharp shards between long, wandering cracks, with slivers at the point of impact.",
     {
         {FR_OPTION(density), .value = 2300},
         {FR_OPTION(strength), .value = 3e7},
         {FR_OPTION(friction), .value = 0.45},
         {FR_OPTION(restitution), .value = 0.3},
         {FR_OPTION(pattern), .value = FR_PATTERN_IMPACT},
         {FR_OPTION(pattern), .value = FR_PATTERN_SHATTER},
         {FR_OPTION(count), .value = 36},
         {FR_OPTION(cells), .value = FR_CELLS_PRISM, .when = FR_CASE_PLATE},
         {FR_OPTION(center), .value = 1, .scale = FR_SCALE_FRONT, .when = FR_CASE_BULK},
         {FR_OPTION(radius), .value = 0.25, .scale = FR_SCALE_SPAN},
         {FR_OPTION(radius), .value = 0.5, .scale = FR_SCALE_SPAN, .when = FR_CASE_RAYS},
         {FR_OPTION(jitter), .value = 0.5, .when = FR_CASE_RAYS},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
         {FR_OPTION(pattern), .value = FR_PATTERN_WEAK, .when = FR_CASE_THIN},
     }},
    {"Long splits with jagged, splintered ends, along each part's length or its grooves.",
     {
         {FR_OPTION(overlaps), .value = FR_OVERLAPS_SEPARATE},
         {FR_OPTION(density), .value = 600},
         {FR_OPTION(interior_finish), .value = FR_FINISH_WOOD},
         {FR_OPTION(strength), .value = 4e6},
         {FR_OPTION(friction), .value = 0.45},
         {FR_OPTION(restitution), .value = 0.35},
         {FR_OPTION(count), .value = 50},
         {FR_OPTION(grain), .value = 0},
         {FR_OPTION(splinters), .value = 0.5},
         {FR_OPTION(size_variation), .value = 0.3},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
         {FR_OPTION(pattern), .value = FR_PATTERN_HIT, .when = FR_CASE_HIT},
         {FR_OPTION(radius), .value = 0.05, .scale = FR_SCALE_SPAN, .when = FR_CASE_HIT},
         {FR_OPTION(size_variation), .value = 0, .when = FR_CASE_HIT},
     }},
    {"Bricks in running bond, fitted to the bounds.",
     {
         {FR_OPTION(density), .value = 1900},
         {FR_OPTION(interior_finish), .value = FR_FINISH_BRICK},
         {FR_OPTION(strength), .value = 5e5},
         {FR_OPTION(friction), .value = 0.65},
         {FR_OPTION(restitution), .value = 0.15},
         {FR_OPTION(pattern), .value = FR_PATTERN_BRICK},
         {FR_OPTION(count), .value = 120},
         {FR_OPTION(brick), .value = 1, .scale = FR_SCALE_BRICK},
         {FR_OPTION(chipping), .value = 0.25},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
         {FR_OPTION(crater), .value = 1, .scale = FR_SCALE_CRATER, .when = FR_CASE_HIT},
     }},
    {"A hull breach: a hole, and hinged petals around it that peel back.",
     {
         {FR_OPTION(density), .value = 7850},
         {FR_OPTION(strength), .value = 4e8},
         {FR_OPTION(friction), .value = 0.5},
         {FR_OPTION(restitution), .value = 0.3},
         {FR_OPTION(pattern), .value = FR_PATTERN_IMPACT},
         {FR_OPTION(pattern), .value = FR_PATTERN_RADIAL, .when = FR_CASE_PLATE},
         {FR_OPTION(count), .value = 160},
         {FR_OPTION(rings), .value = 1, .scale = FR_SCALE_RINGS},
         {FR_OPTION(spokes), .value = 1, .scale = FR_SCALE_SPOKES},
         {FR_OPTION(jitter), .value = 0.5, .when = FR_CASE_RAYS},
         {FR_OPTION(cells), .value = FR_CELLS_PRISM, .when = FR_CASE_PLATE},
         {FR_OPTION(center), .value = 1, .scale = FR_SCALE_FRONT, .when = FR_CASE_BULK},
         {FR_OPTION(radius), .value = 0.15, .scale = FR_SCALE_SPAN},
         {FR_OPTION(radius), .value = 0.26, .scale = FR_SCALE_SPAN, .when = FR_CASE_RAYS},
         {FR_OPTION(hole), .value = 0.35, .scale = FR_SCALE_RADIUS, .when = FR_CASE_PLATE},
         {FR_OPTION(hole), .value = 0.55, .scale = FR_SCALE_RADIUS, .when = FR_CASE_BULK},
         {FR_OPTION(hole), .value = 0.12, .scale = FR_SCALE_RADIUS, .when = FR_CASE_RAYS},
         {FR_OPTION(hinges), .value = true},
         {FR_OPTION(animate), .value = FR_ANIMATE_PEEL},
         {FR_OPTION(islands), .value = FR_ISLANDS_KEEP, .when = FR_CASE_MANY_PARTS},
     }},
};

_Static_assert(sizeof fr_presets / sizeof *fr_presets + 1 == sizeof fr_preset_names / sizeof *fr_preset_names,
               "each preset has a name");

bool fr_preset_is_count(fr_option option)
{
    return option == FR_OPTION(count) || option == FR_OPTION(piece_size);
}

bool fr_preset_follows_count(const fr_preset_value *value)
{
    return value->scale == FR_SCALE_RINGS || value->scale == FR_SCALE_SPOKES || value->scale == FR_SCALE_BRICK;
}

bool fr_preset_mentions(int preset, fr_option option)
{
    for (const fr_preset_value *each = fr_presets[preset].values; each->option; each++)
        if (each->option == option || (each->option == FR_OPTION(grain) && option == FR_OPTION(stretch)))
            return true;
    return false;
}

void fr_preset_store(const fr_parameter *parameter, double value, fr_options *options)
{
    void *field = (char *)options + parameter->offset;
    double within = fr_clamp(value, parameter->least, parameter->most);
    if (parameter->type == &fr_type_boolean)
        *(bool *)field = value != 0;
    else if (parameter->type == &fr_type_choice)
        *(int *)field = (int)value;
    else if (parameter->type == &fr_type_grain)
        *(fr_vec3 *)field = fr_vec3_make(0, 0, 0);
    else if (parameter->type == &fr_type_integer)
        *(int64_t *)field = (int64_t)floor(within + 0.5);
    else
        *(double *)field = within;
}

/* ---- Describing ---- */

static void describe_value(const fr_preset_value *value, fr_output *output)
{
    static const char *const scales[] = {
        [FR_SCALE_DIAGONAL] = "diagonal", [FR_SCALE_SPAN] = "span",   [FR_SCALE_RADIUS] = "radius",
        [FR_SCALE_CELL] = "cell",         [FR_SCALE_RINGS] = "rings", [FR_SCALE_SPOKES] = "spokes",
        [FR_SCALE_BRICK] = "brick",       [FR_SCALE_FRONT] = "front", [FR_SCALE_CRATER] = "crater"};
    static const char *const cases[] = {
        [FR_CASE_PLATE] = "plate", [FR_CASE_BULK] = "bulk", [FR_CASE_MANY_PARTS] = "many_parts",
        [FR_CASE_THIN] = "thin",   [FR_CASE_RAYS] = "rays", [FR_CASE_HIT] = "hit"};
    const fr_parameter *parameter = fr_parameter_of(value->option);
    fr_json_begin_object(output, NULL);
    fr_json_put_string(output, "parameter", parameter->name);
    if (value->scale) {
        fr_json_put_double(output, "value", value->value);
        fr_json_put_string(output, "scale", scales[value->scale]);
    } else {
        fr_options options = {0};
        fr_preset_store(parameter, value->value, &options);
        fr_value_write(parameter, &options, "value", output);
    }
    if (value->when)
        fr_json_put_string(output, "when", cases[value->when]);
    if (value->option == FR_OPTION(pattern) && value->value == FR_PATTERN_SHATTER)
        fr_json_put_integer(output, "most_count", FR_MOST_SHARDS);
    fr_json_end(output);
}

static bool is_sized_by_count(fr_option option)
{
    for (int preset = 1; fr_preset_names[preset]; preset++)
        for (const fr_preset_value *each = fr_presets[preset].values; each->option; each++)
            if (each->option == option && fr_preset_follows_count(each))
                return true;
    return false;
}

void fr_preset_describe_parameter(const fr_parameter *parameter, fr_output *output)
{
    if (parameter->offset == FR_OPTION(stretch))
        fr_json_put_string(output, "x-replaces", "grain");
    if (!fr_preset_is_count(parameter->offset))
        return;
    fr_json_begin_array(output, "x-sizes");
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (is_sized_by_count(fr_parameters[i].offset))
            fr_json_put_string(output, NULL, fr_parameters[i].name);
    fr_json_end(output);
}

fr_status fr_presets_describe(const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_output output;
    fr_output_begin(&output, &context, sink);
    fr_json_begin_object(&output, NULL);
    fr_json_begin_array(&output, "presets");
    for (int preset = 1; fr_preset_names[preset]; preset++) {
        fr_json_begin_object(&output, NULL);
        fr_json_put_string(&output, "name", fr_preset_names[preset]);
        fr_json_put_string(&output, "description", fr_presets[preset].description);
        fr_json_begin_array(&output, "values");
        for (const fr_preset_value *each = fr_presets[preset].values; each->option; each++)
            describe_value(each, &output);
        fr_json_end_many(&output, 2);
    }
    fr_json_end_many(&output, 2);
    fr_output_char(&output, '\n');
    return fr_context_end(&context, fr_output_flush(&output), error);
}
