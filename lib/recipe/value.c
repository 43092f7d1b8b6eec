#include "recipe/value.h"

#include "base/color.h"
#include "base/number.h"
#include "base/utf8.h"

#define MOST_QUOTED_BYTES 60

static const char *const axis_names[] = {"x", "y", "z", NULL};

/* ---- Shared by the types ---- */

static void write_choices(const char *const *choices, fr_output *output)
{
    for (size_t i = 0; choices[i]; i++) {
        fr_output_text(output, i ? ", " : "");
        fr_output_string(output, choices[i]);
    }
}

static void write_bounds(const fr_parameter *parameter, const char *before_least, const char *before_most,
                         fr_output *output)
{
    fr_output_text(output, before_least);
    fr_output_double(output, parameter->least);
    fr_output_text(output, before_most);
    fr_output_double(output, parameter->most);
}

fr_status fr_spelling_refuse(const fr_spelling *spelling)
{
    const fr_parameter *parameter = spelling->parameter;
    /* The phrase is far shorter than the buffer, so it never reaches the sink. */
    fr_output range;
    fr_output_begin(&range, NULL, &(fr_sink){0});
    if (parameter->choices)
        write_choices(parameter->choices, &range);
    else
        write_bounds(parameter, "from ", " to ", &range);
    fr_output_text(&range, parameter->type->unit ? parameter->type->unit : "");
    size_t size = (size_t)(spelling->end - spelling->text);
    bool is_long = size > MOST_QUOTED_BYTES;
    return fr_fail_parameter(spelling->arena->context, FR_ERR_PARAMETER, "bad_parameter", parameter->name,
                             "'%s' must be %s %.*s, but is '%.*s%s'.", parameter->name, parameter->type->noun,
                             (int)range.used, range.buffer, is_long ? MOST_QUOTED_BYTES : (int)size, spelling->text,
                             is_long ? "..." : "");
}

/* What is left of a spelling. Space around tokens is skipped. */
typedef struct scanner {
    const char *at, *end;
} scanner;

static bool is_finished(scanner *in)
{
    while (in->at < in->end && (*in->at == ' ' || *in->at == '\t' || *in->at == '\r' || *in->at == '\n'))
        in->at++;
    return in->at == in->end;
}

static bool take_word(scanner *in, const char *word)
{
    size_t length = strlen(word);
    if (is_finished(in) || (size_t)(in->end - in->at) < length || memcmp(in->at, word, length) != 0)
        return false;
    in->at += length;
    return true;
}

static bool take_number(scanner *in, const fr_parameter *parameter, double *value)
{
    const char *next = is_finished(in) ? NULL : fr_number_parse(in->at, in->end, value);
    if (!next)
        return false;
    in->at = next;
    return fr_parameter_admit(parameter, value);
}

static bool spells_number(const fr_spelling *spelling, double *value)
{
    scanner in = {spelling->text, spelling->end};
    return take_number(&in, spelling->parameter, value) && is_finished(&in);
}

/* Takes `1,2,3` and `[1,2,3]`. */
static bool spells_vector(const fr_spelling *spelling, fr_vec3 *vector)
{
    scanner in = {spelling->text, spelling->end};
    bool bracketed = take_word(&in, "[");
    for (int k = 0; k < 3; k++)
        if ((k && !take_word(&in, ",")) || !take_number(&in, spelling->parameter, &vector->at[k]))
            return false;
    return (!bracketed || take_word(&in, "]")) && is_finished(&in);
}

/* -1 if it spells none. */
static int find_choice(const fr_spelling *spelling, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        scanner in = {spelling->text, spelling->end};
        if (take_word(&in, choices[i]) && is_finished(&in))
            return i;
    }
    return -1;
}

static void describe_choices(const char *const *choices, fr_output *output)
{
    fr_output_text(output, "\"type\":\"string\",\"enum\":[");
    write_choices(choices, output);
    fr_output_char(output, ']');
}

/* ---- Integers ---- */

static void reset_integer(const fr_parameter *parameter, void *field)
{
    *(int64_t *)field = (int64_t)parameter->fallback;
}

static fr_status read_integer(const fr_spelling *spelling, void *field)
{
    double value;
    if (!spells_number(spelling, &value) || value != floor(value))
        return fr_spelling_refuse(spelling);
    *(int64_t *)field = (int64_t)value;
    return FR_OK;
}

static void write_integer(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_output_integer(output, *(const int64_t *)field);
}

static void describe_integer(const fr_parameter *parameter, fr_output *output)
{
    write_bounds(parameter, "\"type\":\"integer\",\"minimum\":", ",\"maximum\":", output);
}

const fr_type fr_type_integer = {
    .size = sizeof(int64_t),
    .json_kinds = FR_KIND(NUMBER),
    .noun = "a whole number",
    .reset = reset_integer,
    .read = read_integer,
    .write = write_integer,
    .describe = describe_integer,
};

/* ---- Numbers ---- */

static void reset_number(const fr_parameter *parameter, void *field)
{
    *(double *)field = parameter->fallback;
}

static fr_status read_number(const fr_spelling *spelling, void *field)
{
    double value;
    if (!spells_number(spelling, &value))
        return fr_spelling_refuse(spelling);
    *(double *)field = value;
    return FR_OK;
}

static void write_number(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_output_double(output, *(const double *)field);
}

static void describe_number(const fr_parameter *parameter, fr_output *output)
{
    write_bounds(parameter, "\"type\":\"number\",\"minimum\":", ",\"maximum\":", output);
}

const fr_type fr_type_number = {
    .size = sizeof(double),
    .json_kinds = FR_KIND(NUMBER),
    .noun = "a number",
    .reset = reset_number,
    .read = read_number,
    .write = write_number,
    .describe = describe_number,
};

/* ---- Choices ---- */

static void reset_choice(const fr_parameter *parameter, void *field)
{
    *(int *)field = (int)parameter->fallback;
}

static fr_status read_choice(const fr_spelling *spelling, void *field)
{
    int choice = find_choice(spelling, spelling->parameter->choices);
    if (choice < 0)
        return fr_spelling_refuse(spelling);
    *(int *)field = choice;
    return FR_OK;
}

static void write_choice(const fr_parameter *parameter, const void *field, fr_output *output)
{
    fr_output_string(output, parameter->choices[*(const int *)field]);
}

static void describe_choice(const fr_parameter *parameter, fr_output *output)
{
    describe_choices(parameter->choices, output);
}

const fr_type fr_type_choice = {
    .size = sizeof(int),
    .json_kinds = FR_KIND(STRING),
    .noun = "one of",
    .reset = reset_choice,
    .read = read_choice,
    .write = write_choice,
    .describe = describe_choice,
};

/* ---- Strings ---- */

static void reset_string(const fr_parameter *parameter, void *field)
{
    *(const char **)field = parameter->fallback_text;
}

static fr_status read_string(const fr_spelling *spelling, void *field)
{
    size_t characters = 0;
    for (const char *at = spelling->text; at < spelling->end; characters++) {
        size_t length = fr_utf8_length(at, (size_t)(spelling->end - at));
        if (length == 0 || *at == '\0')
            return fr_spelling_refuse(spelling);
        at += length;
    }
    if (!fr_parameter_admit(spelling->parameter, &(double){(double)characters}))
        return fr_spelling_refuse(spelling);
    const char *text = fr_arena_string(spelling->arena, spelling->text, (size_t)(spelling->end - spelling->text));
    if (!text)
        return FR_ERR_MEMORY;
    const char *fallback = spelling->parameter->fallback_text;
    *(const char **)field = fallback && strcmp(text, fallback) == 0 ? fallback : text;
    return FR_OK;
}

static void write_string(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_output_string(output, *(const char *const *)field);
}

static void describe_string(const fr_parameter *parameter, fr_output *output)
{
    write_bounds(parameter, "\"type\":\"string\",\"minLength\":", ",\"maxLength\":", output);
}

const fr_type fr_type_string = {
    .size = sizeof(const char *),
    .json_kinds = FR_KIND(STRING),
    .noun = "UTF-8 text with",
    .unit = " characters",
    .reset = reset_string,
    .read = read_string,
    .write = write_string,
    .describe = describe_string,
};

/* ---- Vectors ---- */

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
    fr_output_text(output, "\"type\":\"array\",\"minItems\":3,\"maxItems\":3,\"items\":{");
    describe_number(parameter, output);
    fr_output_char(output, '}');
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
    scanner in = {spelling->text, spelling->end};
    (void)take_word(&in, "#");
    int levels[3] = {0};
    for (int i = 0; i < 6; i++) {
        const char *digit = in.at < in.end && *in.at ? strchr(digits, *in.at++) : NULL;
        if (!digit)
            return false;
        levels[i / 2] = 16 * levels[i / 2] + (int)(digit - digits) % 16;
    }
    for (int k = 0; k < 3; k++)
        color->at[k] = fr_srgb_to_linear(levels[k] / 255.0);
    return is_finished(&in);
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
    int named = find_choice(spelling, axis_names);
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
    describe_choices(axis_names, output);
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
