#include "recipe/presets.h"

#include "recipe/value.h"

const char *const fr_preset_names[] = {"none", "concrete", "stone", "glass", "ceramic", "wood", "brick", "metal", NULL};

#define VALUE(name, number)                                                                                            \
    {                                                                                                                  \
#name, number, FR_SCALE_NONE, FR_CASE_ALL                                                                      \
    }
#define SCALED(name, number, scale)                                                                                    \
    {                                                                                                                  \
#name, number, FR_SCALE_##scale, FR_CASE_ALL                                                                   \
    }
#define ONLY(when, name, number, scale)                                                                                \
    {                                                                                                                  \
#name, number, FR_SCALE_##scale, FR_CASE_##when                                                                \
    }
#define KEEP_CROWDS ONLY(MANY_PARTS, islands, FR_ISLANDS_KEEP, NONE)

const fr_preset fr_presets[] = {
    {.description = "No preset."},
    {"Chunks of mixed sizes with coarse, rough faces.",
     {
         VALUE(density, 2400),
         VALUE(count, 60),
         VALUE(size_variation, 0.8),
         SCALED(roughness, 0.08, CELL),
         SCALED(roughness_size, 0.45, CELL),
         KEEP_CROWDS,
     }},
    {"A few large, angular blocks with gently uneven faces.",
     {
         VALUE(density, 2700),
         VALUE(count, 24),
         VALUE(size_variation, 0.4),
         SCALED(roughness, 0.035, CELL),
         SCALED(roughness_size, 0.7, CELL),
         KEEP_CROWDS,
     }},
    {"Long shards that radiate from a point of impact; on a bottle, small ones that crowd around it.",
     {
         VALUE(density, 2500),
         ONLY(PLATE, pattern, FR_PATTERN_RADIAL, NONE),
         ONLY(BULK, pattern, FR_PATTERN_IMPACT, NONE),
         VALUE(count, 140),
         ONLY(PLATE, cells, FR_CELLS_PRISM, NONE),
         ONLY(BULK, center, 1, FRONT),
         ONLY(PLATE, radius, 0.4, DIAGONAL),
         ONLY(BULK, radius, 0.17, SPAN),
         SCALED(rings, 1, RINGS),
         SCALED(spokes, 1, SPOKES),
         VALUE(jitter, 0.18),
         KEEP_CROWDS,
     }},
    {"Clean, sharp shards, smaller toward the point of impact.",
     {
         VALUE(density, 2300),
         VALUE(pattern, FR_PATTERN_IMPACT),
         VALUE(count, 36),
         ONLY(PLATE, cells, FR_CELLS_PRISM, NONE),
         ONLY(BULK, center, 1, FRONT),
         SCALED(radius, 0.25, SPAN),
         KEEP_CROWDS,
     }},
    {"Splinters along the longest side.",
     {
         VALUE(density, 600),
         VALUE(count, 70),
         SCALED(stretch, 8, GRAIN),
         VALUE(size_variation, 0.3),
         KEEP_CROWDS,
     }},
    {"Bricks in running bond, fitted to the bounds.",
     {
         VALUE(density, 1900),
         VALUE(pattern, FR_PATTERN_BRICK),
         VALUE(count, 120),
         SCALED(brick, 1, BRICK),
         KEEP_CROWDS,
     }},
    {"A hull breach: a hole, and hinged shards around it that peel back.",
     {
         VALUE(density, 7850),
         VALUE(pattern, FR_PATTERN_IMPACT),
         VALUE(count, 160),
         ONLY(PLATE, cells, FR_CELLS_PRISM, NONE),
         ONLY(BULK, center, 1, FRONT),
         SCALED(radius, 0.15, SPAN),
         ONLY(PLATE, hole, 0.35, RADIUS),
         ONLY(BULK, hole, 0.55, RADIUS),
         VALUE(hinges, true),
         VALUE(animate, FR_ANIMATE_PEEL),
         KEEP_CROWDS,
     }},
};

_Static_assert(sizeof fr_presets / sizeof *fr_presets + 1 == sizeof fr_preset_names / sizeof *fr_preset_names,
               "each preset has a name");

bool fr_preset_mentions(int preset, const fr_parameter *parameter)
{
    for (const fr_preset_value *each = fr_presets[preset].values; each->parameter; each++)
        if (strcmp(each->parameter, parameter->name) == 0)
            return true;
    return false;
}

void fr_preset_store(const fr_parameter *parameter, double value, fr_options *options)
{
    void *field = (char *)options + parameter->offset;
    double within = fr_min(fr_max(value, parameter->least), parameter->most);
    if (parameter->type == &fr_type_boolean)
        *(bool *)field = value != 0;
    else if (parameter->type == &fr_type_choice)
        *(int *)field = (int)value;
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
        [FR_SCALE_GRAIN] = "grain",       [FR_SCALE_BRICK] = "brick", [FR_SCALE_FRONT] = "front"};
    static const char *const cases[] = {
        [FR_CASE_PLATE] = "plate", [FR_CASE_BULK] = "bulk", [FR_CASE_MANY_PARTS] = "many_parts"};
    fr_output_text(output, "{\"parameter\":");
    fr_output_string(output, value->parameter);
    fr_output_text(output, ",\"value\":");
    if (value->scale) {
        fr_output_double(output, value->value);
        fr_output_text(output, ",\"scale\":");
        fr_output_string(output, scales[value->scale]);
    } else {
        const fr_parameter *parameter = fr_parameter_find(value->parameter);
        fr_options options = {0};
        fr_preset_store(parameter, value->value, &options);
        parameter->type->write(parameter, fr_parameter_value(parameter, &options), output);
    }
    if (value->when) {
        fr_output_text(output, ",\"when\":");
        fr_output_string(output, cases[value->when]);
    }
    fr_output_char(output, '}');
}

static void describe_preset(int preset, fr_output *output)
{
    fr_output_text(output, "{\"name\":");
    fr_output_string(output, fr_preset_names[preset]);
    fr_output_text(output, ",\"description\":");
    fr_output_string(output, fr_presets[preset].description);
    fr_output_text(output, ",\"values\":[");
    for (size_t i = 0; fr_presets[preset].values[i].parameter; i++) {
        fr_output_comma(output, i);
        describe_value(&fr_presets[preset].values[i], output);
    }
    fr_output_text(output, "]}");
}

fr_status fr_presets_describe(const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_output output;
    fr_output_begin(&output, &context, sink);
    fr_output_text(&output, "{\"presets\":[");
    for (int preset = 1; fr_preset_names[preset]; preset++) {
        fr_output_comma(&output, (size_t)preset - 1);
        describe_preset(preset, &output);
    }
    fr_output_text(&output, "]}\n");
    return fr_context_end(&context, fr_output_flush(&output), error);
}
