/* What all types of parameters share, and the types that are one boolean, number, choice or string. */
#include "recipe/value.h"

#include "base/decimal.h"
#include "base/path.h"
#include "base/utf8.h"

#define MOST_QUOTED_BYTES 60

/* ---- Shared by the types ---- */

bool fr_scan_end(fr_scanner *in)
{
    while (in->at < in->end && (*in->at == ' ' || *in->at == '\t' || *in->at == '\r' || *in->at == '\n'))
        in->at++;
    return in->at == in->end;
}

bool fr_scan_word(fr_scanner *in, const char *word)
{
    size_t length = strlen(word);
    if (fr_scan_end(in) || (size_t)(in->end - in->at) < length || memcmp(in->at, word, length) != 0)
        return false;
    in->at += length;
    return true;
}

bool fr_scan_number(fr_scanner *in, const fr_parameter *parameter, double *value)
{
    const char *next = fr_scan_end(in) ? NULL : fr_number_parse(in->at, in->end, value);
    if (!next)
        return false;
    in->at = next;
    return fr_parameter_admit(parameter, value);
}

bool fr_argument_number(const fr_argument *argument, double *value)
{
    fr_scanner in = {argument->text, argument->end};
    return fr_scan_number(&in, argument->parameter, value) && fr_scan_end(&in);
}

bool fr_argument_numbers(const fr_argument *argument, double *values, int count)
{
    fr_scanner in = {argument->text, argument->end};
    bool bracketed = fr_scan_word(&in, "[");
    for (int k = 0; k < count; k++)
        if ((k && !fr_scan_word(&in, ",")) || !fr_scan_number(&in, argument->parameter, &values[k]))
            return false;
    return (!bracketed || fr_scan_word(&in, "]")) && fr_scan_end(&in);
}

int fr_argument_choice(const fr_argument *argument, const char *const *choices)
{
    for (int i = 0; choices[i]; i++) {
        fr_scanner in = {argument->text, argument->end};
        if (fr_scan_word(&in, choices[i]) && fr_scan_end(&in))
            return i;
    }
    return -1;
}

fr_status fr_argument_refuse(const fr_argument *argument)
{
    const fr_parameter *parameter = argument->parameter;
    /* The phrase is far shorter than the buffer, so it never reaches the sink. */
    fr_output range;
    fr_output_begin(&range, NULL, &(fr_sink){0});
    for (size_t i = 0; parameter->choices && parameter->choices[i]; i++) {
        fr_output_text(&range, i ? ", " : "");
        fr_output_string(&range, parameter->choices[i]);
    }
    if (parameter->least < parameter->most) {
        fr_output_text(&range, "from ");
        fr_output_double(&range, parameter->least);
        fr_output_text(&range, " to ");
        fr_output_double(&range, parameter->most);
    }
    fr_output_text(&range, parameter->type->unit ? parameter->type->unit : "");
    size_t size = (size_t)(argument->end - argument->text);
    bool is_long = size > MOST_QUOTED_BYTES;
    return fr_fail_parameter(argument->arena->context, FR_ERR_PARAMETER, "bad_parameter", parameter->name,
                             "'%s' must be %s%s%.*s, but is '%.*s%s'.", parameter->name, parameter->type->noun,
                             range.used ? " " : "", (int)range.used, range.buffer,
                             is_long ? MOST_QUOTED_BYTES : (int)size, argument->text, is_long ? "..." : "");
}

fr_status fr_argument_array(const fr_argument *argument, const char *title, fr_json_source *source, fr_json *array)
{
    *array = (fr_json){argument->text, argument->end};
    *source = (fr_json_source){array->text,     (size_t)(array->end - array->text), title, FR_ERR_PARAMETER,
                               "bad_parameter", argument->parameter->name};
    if (argument->document)
        *source = *argument->document;
    else
        FR_TRY(fr_json_check(argument->arena->context, source, array));
    return fr_json_kind_of(*array) == FR_JSON_ARRAY ? FR_OK : fr_argument_refuse(argument);
}

fr_status fr_entry_blame(fr_context *context, const char *name, size_t index, fr_status status)
{
    if (status != FR_ERR_PARAMETER)
        return status;
    fr_error inner = context->error;
    context->status = FR_OK;
    return fr_fail_parameter(context, status, inner.code, name, "In entry %zu of '%s', counting from 0: %s", index,
                             name, inner.message);
}

fr_status fr_argument_entries(const fr_argument *argument, const char *title, fr_entry_reader *read_entry,
                              fr_options_list *out)
{
    fr_json array;
    fr_json_source source;
    FR_TRY(fr_argument_array(argument, title, &source, &array));
    fr_options_list entries = {0};
    for (fr_json object; fr_json_next_item(&array, &object);) {
        size_t index = entries.count;
        if (index == (size_t)argument->parameter->most || fr_json_kind_of(object) != FR_JSON_OBJECT)
            return fr_argument_refuse(argument);
        if (!fr_list_resize(argument->arena, &entries, index + 1))
            return FR_ERR_MEMORY;
        fr_status status = read_entry(argument->arena, &source, object, &entries.items[index]);
        FR_TRY(fr_entry_blame(argument->arena->context, argument->parameter->name, index, status));
    }
    *out = entries;
    return FR_OK;
}

/* ---- Booleans ---- */

static fr_status read_boolean(const fr_argument *argument, void *field)
{
    /* In pairs. The capitals are what Python makes of its booleans in a form. */
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on", "False", "True", NULL};
    int word = fr_argument_choice(argument, words);
    if (word < 0)
        return fr_argument_refuse(argument);
    *(bool *)field = word % 2;
    return FR_OK;
}

static void write_boolean(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_json_put_bool(output, NULL, *(const bool *)field);
}

const fr_type fr_type_boolean = {
    .size = sizeof(bool),
    .forms = {FR_FORM(BOOLEAN, )},
    .noun = "true or false (in a field or query also 1, 0, yes, no, on or off)",
    .read = read_boolean,
    .write = write_boolean,
};

/* ---- Integers ---- */

static void reset_integer(const fr_parameter *parameter, void *field)
{
    *(int64_t *)field = (int64_t)parameter->fallback;
}

static fr_status read_integer(const fr_argument *argument, void *field)
{
    double value;
    if (!fr_argument_number(argument, &value) || value != floor(value))
        return fr_argument_refuse(argument);
    *(int64_t *)field = (int64_t)value;
    return FR_OK;
}

static void write_integer(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_json_begin_value(output, NULL);
    fr_output_integer(output, *(const int64_t *)field);
}

const fr_type fr_type_integer = {
    .size = sizeof(int64_t),
    .forms = {FR_FORM(NUMBER, .is_whole = true)},
    .noun = "a whole number",
    .reset = reset_integer,
    .read = read_integer,
    .write = write_integer,
};

/* ---- Numbers ---- */

static void reset_number(const fr_parameter *parameter, void *field)
{
    *(double *)field = parameter->fallback;
}

static fr_status read_number(const fr_argument *argument, void *field)
{
    double value;
    if (!fr_argument_number(argument, &value))
        return fr_argument_refuse(argument);
    *(double *)field = value;
    return FR_OK;
}

static void write_number(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_json_put_double(output, NULL, *(const double *)field);
}

const fr_type fr_type_number = {
    .size = sizeof(double),
    .forms = {FR_FORM(NUMBER, )},
    .noun = "a number",
    .reset = reset_number,
    .read = read_number,
    .write = write_number,
};

/* ---- Units of length ---- */

static const char *const unit_names[] = {"m", "cm", "mm", "in", NULL};

static fr_status read_unit(const fr_argument *argument, void *field)
{
    static const double metres[] = {1, 0.01, 0.001, 0.0254};
    int name = fr_argument_choice(argument, unit_names);
    if (name < 0)
        return read_number(argument, field);
    *(double *)field = metres[name];
    return FR_OK;
}

const fr_type fr_type_unit = {
    .size = sizeof(double),
    .forms = {FR_FORM(STRING, .choices = unit_names), FR_FORM(NUMBER, )},
    .noun = "m, cm, mm, in or a number of metres",
    .reset = reset_number,
    .read = read_unit,
    .write = write_number,
};

/* ---- Choices ---- */

static void reset_choice(const fr_parameter *parameter, void *field)
{
    *(int *)field = (int)parameter->fallback;
}

static fr_status read_choice(const fr_argument *argument, void *field)
{
    int choice = fr_argument_choice(argument, argument->parameter->choices);
    if (choice < 0)
        return fr_argument_refuse(argument);
    *(int *)field = choice;
    return FR_OK;
}

static void write_choice(const fr_parameter *parameter, const void *field, fr_output *output)
{
    fr_json_put_string(output, NULL, parameter->choices[*(const int *)field]);
}

const fr_type fr_type_choice = {
    .size = sizeof(int),
    .forms = {FR_FORM(STRING, )},
    .noun = "one of",
    .reset = reset_choice,
    .read = read_choice,
    .write = write_choice,
};

/* ---- Strings ---- */

static void reset_string(const fr_parameter *parameter, void *field)
{
    *(const char **)field = parameter->fallback_text;
}

static fr_status read_string(const fr_argument *argument, void *field)
{
    size_t characters = 0;
    for (const char *at = argument->text; at < argument->end; characters++) {
        size_t length = fr_utf8_length(at, (size_t)(argument->end - at));
        if (length == 0 || *at == '\0')
            return fr_argument_refuse(argument);
        at += length;
    }
    if (!fr_parameter_admit(argument->parameter, &(double){(double)characters}))
        return fr_argument_refuse(argument);
    const char *text = fr_arena_string(argument->arena, argument->text, (size_t)(argument->end - argument->text));
    if (!text)
        return FR_ERR_MEMORY;
    const char *fallback = argument->parameter->fallback_text;
    *(const char **)field = fallback && strcmp(text, fallback) == 0 ? fallback : text;
    return FR_OK;
}

static void write_string(const fr_parameter *parameter, const void *field, fr_output *output)
{
    (void)parameter;
    fr_json_put_string(output, NULL, *(const char *const *)field);
}

const fr_type fr_type_string = {
    .size = sizeof(const char *),
    .forms = {FR_FORM(STRING, )},
    .noun = "UTF-8 text with",
    .unit = " characters",
    .reset = reset_string,
    .read = read_string,
    .write = write_string,
};

/* Side files are matched by base name, so the folders play no part in a key, and stay out of a result. */
static void write_file(const fr_parameter *parameter, const void *field, fr_output *output)
{
    write_string(parameter, &(const char *){fr_base_name(*(const char *const *)field)}, output);
}

static fr_status read_file(const fr_argument *argument, void *field)
{
    const char *path = "";
    FR_TRY(read_string(argument, (void *)&path));
    if (!*fr_base_name(path))
        return fr_argument_refuse(argument);
    *(const char **)field = path;
    return FR_OK;
}

const fr_type fr_type_file = {
    .size = sizeof(const char *),
    .forms = {FR_FORM(STRING, )},
    .noun = "the name of a side file, which is sent as a `file` part, with",
    .unit = " characters",
    .read = read_file,
    .write = write_file,
};
