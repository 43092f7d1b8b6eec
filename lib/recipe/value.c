/* What all types of parameters share, and the types that are one number, choice or string. */
#include "recipe/value.h"

#include "base/utf8.h"
#include "recipe/scanner.h"

#define MOST_QUOTED_BYTES 60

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
    else if (parameter->least < parameter->most)
        write_bounds(parameter, "from ", " to ", &range);
    fr_output_text(&range, parameter->type->unit ? parameter->type->unit : "");
    size_t size = (size_t)(spelling->end - spelling->text);
    bool is_long = size > MOST_QUOTED_BYTES;
    return fr_fail_parameter(spelling->arena->context, FR_ERR_PARAMETER, "bad_parameter", parameter->name,
                             "'%s' must be %s%s%.*s, but is '%.*s%s'.", parameter->name, parameter->type->noun,
                             range.used ? " " : "", (int)range.used, range.buffer,
                             is_long ? MOST_QUOTED_BYTES : (int)size, spelling->text, is_long ? "..." : "");
}

void fr_describe_choices(const char *const *choices, fr_output *output)
{
    fr_output_text(output, "\"type\":\"string\",\"enum\":[");
    write_choices(choices, output);
    fr_output_char(output, ']');
}

void fr_describe_array(const fr_parameter *parameter, fr_describer *item, int64_t least, int64_t most,
                       fr_output *output)
{
    fr_output_text(output, "\"type\":\"array\",\"minItems\":");
    fr_output_integer(output, least);
    fr_output_text(output, ",\"maxItems\":");
    fr_output_integer(output, most);
    fr_output_text(output, ",\"items\":{");
    item(parameter, output);
    fr_output_char(output, '}');
}

/* ---- Integers ---- */

static void reset_integer(const fr_parameter *parameter, void *field)
{
    *(int64_t *)field = (int64_t)parameter->fallback;
}

static fr_status read_integer(const fr_spelling *spelling, void *field)
{
    double value;
    if (!fr_spells_number(spelling, &value) || value != floor(value))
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
    if (!fr_spells_number(spelling, &value))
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
    int choice = fr_spelled_choice(spelling, spelling->parameter->choices);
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
    fr_describe_choices(parameter->choices, output);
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
