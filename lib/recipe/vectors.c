/* The types of parameters that are three numbers. */
#include "base/color.h"
#include "recipe/scanner.h"

static const char *const axis_names[] = {"x", "y", "z", NULL};

/* ---- Vectors ---- */

static bool spells_vector(const fr_spelling *spelling, fr_vec3 *vector)
{
    return fr_spells_numbers(spelling, vector->at, 3);
}

static void reset_vector(const fr_parameter *parameter, void *field)
{
    *(fr_vec3 *)field = fr_vec3_make(parameter->fallback, parameter->fallback, parameter->fallback);
}

static fr_status read_vector(const fr_spelling *spelling, void *field)
{
    fr_vec3 vector;
    if (!spells_vector(spelling, &vector))
        return fr_spelling_refuse(spelling);
    *(fr_vec3 *)field = vector;
    return FR_OK;
}

static void write_vector(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_output_doubles(output, ((const fr_vec3 *)field)->at, 3);
}

static void describe_vector(const fr_parameter *parameter, fr_output *output)
{
    fr_describe_array(parameter, fr_type_number.describe, 3, 3, output);
}

const fr_type fr_type_vector = {
    .size = sizeof(fr_vec3),
    .json_kinds = FR_KIND(ARRAY),
    .noun = "three numbers",
    .unit = " (1,2,3 in a field or query, [1,2,3] in JSON)",
    .reset = reset_vector,
    .read = read_vector,
    .write = write_vector,
    .describe = describe_vector,
};

/* ---- Colours ---- */

/* The '#' may be left out, since a URL needs it escaped. */
static bool spells_hex_color(const fr_spelling *spelling, fr_vec3 *color)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    fr_scanner in = {spelling->text, spelling->end};
    (void)fr_scan_word(&in, "#");
    int levels[3] = {0};
    for (int i = 0; i < 6; i++) {
        const char *digit = in.at < in.end && *in.at ? strchr(digits, *in.at++) : NULL;
        if (!digit)
            return false;
        levels[i / 2] = 16 * levels[i / 2] + (int)(digit - digits) % 16;
    }
    for (int k = 0; k < 3; k++)
        color->at[k] = fr_srgb_to_linear(levels[k] / 255.0);
    return fr_scan_end(&in);
}

static fr_status read_color(const fr_spelling *spelling, void *field)
{
    fr_vec3 color;
    if (!spells_hex_color(spelling, &color) && !spells_vector(spelling, &color))
        return fr_spelling_refuse(spelling);
    *(fr_vec3 *)field = color;
    return FR_OK;
}

static void describe_color(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[{\"type\":\"string\",\"pattern\":\"^#?[0-9a-fA-F]{6}$\"},{");
    describe_vector(parameter, output);
    fr_output_text(output, "}]");
}

const fr_type fr_type_color = {
    .size = sizeof(fr_vec3),
    .json_kinds = FR_KIND(STRING) | FR_KIND(ARRAY),
    .noun = "#rrggbb (%23rrggbb in a URL) or three numbers",
    .reset = reset_vector,
    .read = read_color,
    .write = write_vector,
    .describe = describe_color,
};

/* ---- Axes ---- */

static fr_status read_axis(const fr_spelling *spelling, void *field)
{
    int named = fr_spelled_choice(spelling, axis_names);
    fr_vec3 axis = fr_vec3_make(named == 0, named == 1, named == 2);
    if (named < 0 && !spells_vector(spelling, &axis))
        return fr_spelling_refuse(spelling);
    /* Unlike scaling to unit length, this changes nothing the second time, so the canonical form reads back exactly. */
    double largest = fabs(axis.at[fr_vec3_dominant(axis)]);
    if (largest == 0)
        return fr_spelling_refuse(spelling);
    for (int k = 0; k < 3; k++)
        ((fr_vec3 *)field)->at[k] = axis.at[k] / largest + 0.0; /* An underflow may give -0. */
    return FR_OK;
}

static void describe_axis(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[{");
    fr_describe_choices(axis_names, output);
    fr_output_text(output, "},{");
    describe_vector(parameter, output);
    fr_output_text(output, "}]");
}

const fr_type fr_type_axis = {
    .size = sizeof(fr_vec3),
    .json_kinds = FR_KIND(STRING) | FR_KIND(ARRAY),
    .noun = "x, y, z or three numbers",
    .unit = " that are not all 0",
    .reset = reset_vector,
    .read = read_axis,
    .write = write_vector,
    .describe = describe_axis,
};

/* ---- Counts along the axes ---- */

static fr_status read_counts(const fr_spelling *spelling, void *field)
{
    fr_vec3 counts;
    double all;
    if (fr_spells_number(spelling, &all))
        counts = fr_vec3_make(all, all, all);
    else if (!spells_vector(spelling, &counts))
        return fr_spelling_refuse(spelling);
    for (int k = 0; k < 3; k++)
        if (counts.at[k] != floor(counts.at[k]))
            return fr_spelling_refuse(spelling);
    *(fr_vec3 *)field = counts;
    return FR_OK;
}

static void describe_counts(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[{");
    fr_type_integer.describe(parameter, output);
    fr_output_text(output, "},{");
    fr_describe_array(parameter, fr_type_integer.describe, 3, 3, output);
    fr_output_text(output, "}]");
}

const fr_type fr_type_counts = {
    .size = sizeof(fr_vec3),
    .json_kinds = FR_KIND(NUMBER) | FR_KIND(ARRAY),
    .noun = "one or three whole numbers",
    .unit = " (4 or 4,2,3 in a field or query, 4 or [4,2,3] in JSON)",
    .reset = reset_vector,
    .read = read_counts,
    .write = write_vector,
    .describe = describe_counts,
};

/* ---- Gravity ---- */

static void reset_gravity(const fr_parameter *parameter, void *field)
{
    *(fr_vec3 *)field = fr_vec3_make(0, -parameter->fallback, 0);
}

static fr_status read_gravity(const fr_spelling *spelling, void *field)
{
    double downward;
    if (!fr_spells_number(spelling, &downward))
        return read_vector(spelling, field);
    *(fr_vec3 *)field = fr_vec3_make(0, downward == 0 ? 0 : -downward, 0);
    return FR_OK;
}

static void describe_gravity(const fr_parameter *parameter, fr_output *output)
{
    fr_output_text(output, "\"oneOf\":[{");
    fr_type_number.describe(parameter, output);
    fr_output_text(output, "},{");
    describe_vector(parameter, output);
    fr_output_text(output, "}]");
}

const fr_type fr_type_gravity = {
    .size = sizeof(fr_vec3),
    .json_kinds = FR_KIND(NUMBER) | FR_KIND(ARRAY),
    .noun = "one number, along -y, or three numbers",
    .reset = reset_gravity,
    .read = read_gravity,
    .write = write_vector,
    .describe = describe_gravity,
};
