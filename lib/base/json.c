#include "base/json.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/decimal.h"
#include "base/utf8.h"

#define ALLOCATION_OVERHEAD 32 /* The most that malloc adds to a small block. */
#define MOST_QUOTED_BYTES 32

/* ---- Tokens ---- */

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && fr_is_digit(*at))
        at++;
    return at;
}

/* A string ends at the first quote after an even number of backslashes. */
static const char *skip_string(const char *at, const char *end)
{
    assert(at < end && *at == '"');
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
    return end;
}

static const char *skip_value(const char *at, const char *end)
{
    size_t depth = 0;
    while (at < end) {
        char c = *at;
        bool closes = c == ']' || c == '}';
        if (depth == 0 && (closes || c == ',' || is_space(c)))
            break;
        at = c == '"' ? skip_string(at, end) : at + 1;
        depth += c == '[' || c == '{';
        depth -= closes;
        if (depth == 0 && (closes || c == '"'))
            break;
    }
    return at;
}

/* The UTF-16 unit that a \u escape spells, or -1. */
static int32_t read_unit(const char *at, const char *end)
{
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int lower = at[i] | 0x20;
        if (!fr_is_digit(at[i]) && (lower < 'a' || lower > 'f'))
            return -1;
        unit = unit * 16 + (fr_is_digit(at[i]) ? at[i] - '0' : lower - 'a' + 10);
    }
    return unit;
}

/* Takes the escape at *at and returns its code point, or returns 0 if it is not allowed. */
static int32_t take_escape(const char **at, const char *end)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = end - *at > 1 ? memchr(letters, (*at)[1], sizeof letters - 1) : NULL;
    if (letter) {
        *at += 2;
        return meanings[letter - letters];
    }
    int32_t high = read_unit(*at, end);
    if (high <= 0)
        return 0;
    if (high < 0xd800 || high >= 0xe000) {
        *at += 6;
        return high;
    }
    int32_t low = read_unit(*at + 6, end);
    if (high >= 0xdc00 || low < 0xdc00 || low >= 0xe000)
        return 0;
    *at += 12;
    return 0x10000 + (high - 0xd800) * 0x400 + (low - 0xdc00);
}

/* Yields the UTF-8 bytes of a string, so that names compare by meaning without being copied. */
typedef struct decoder {
    const char *at, *end;
    int32_t code;
    int bytes_left; /* Of `code`. */
} decoder;

static decoder decoder_make(fr_json string)
{
    return (decoder){.at = string.text + 1, .end = string.end};
}

/* 0 at the end. */
static int next_byte(decoder *in)
{
    static const int lead[] = {0, 0xc0, 0xe0, 0xf0};
    if (in->bytes_left) {
        in->bytes_left--;
        return 0x80 | (in->code >> 6 * in->bytes_left & 0x3f);
    }
    if (in->at >= in->end || *in->at == '"')
        return 0;
    if (*in->at != '\\')
        return (unsigned char)*in->at++;
    in->code = take_escape(&in->at, in->end);
    in->bytes_left = (in->code >= 0x80) + (in->code >= 0x800) + (in->code >= 0x10000);
    return lead[in->bytes_left] | in->code >> 6 * in->bytes_left;
}

static int compare_strings(fr_json a, fr_json b)
{
    decoder left = decoder_make(a), right = decoder_make(b);
    for (;;) {
        int byte = next_byte(&left), order = byte - next_byte(&right);
        if (order || !byte)
            return order;
    }
}

/* ---- Checking ---- */

typedef struct checker {
    const fr_json_source *source;
    fr_arena scratch;
    const char *at, *end;
    FR_LIST(fr_json) names; /* Of all the objects that are open. */
    struct {
        char closer;
        size_t first_name;
    } open[FR_JSON_MOST_DEPTH];
    size_t depth;
} checker;

/* Quotes the rest of the line. A first character that may not show, or may look like another, is named as well. */
static void describe_place(const char *at, const char *end, char *out, size_t room)
{
    size_t size = 0, left = (size_t)(end - at);
    for (size_t length; size < MOST_QUOTED_BYTES && (length = fr_utf8_length(at + size, left - size)); size += length)
        if ((unsigned char)at[size] < ' ')
            break;
    utf8proc_int32_t code = 0;
    if (left == 0)
        (void)snprintf(out, room, "the end of the text");
    else if (utf8proc_iterate((const utf8proc_uint8_t *)at, (utf8proc_ssize_t)left, &code) < 0)
        (void)snprintf(out, room, "the byte 0x%02X", (unsigned char)*at);
    else if (size == 0)
        (void)snprintf(out, room, "%s, U+%04X", is_space(*at) && *at != '\t' ? "a line break" : "a control character",
                       (unsigned)code);
    else if (code > '~')
        (void)snprintf(out, room, "`%.*s`, which starts with U+%04X", (int)size, at, (unsigned)code);
    else
        (void)snprintf(out, room, "`%.*s`", (int)size, at);
}

fr_status fr_json_fail(fr_context *context, const fr_json_source *source, const char *at, const char *problem)
{
    const char *end = source->size ? source->text + source->size : at;
    size_t line = 1, column = 1;
    for (const char *c = source->text; c < at; c++) {
        bool ends_line = *c == '\n' || (*c == '\r' && (c + 1 == end || c[1] != '\n'));
        line += ends_line;
        column = ends_line ? 1 : column + ((*c & 0xc0) != 0x80);
    }
    char found[MOST_QUOTED_BYTES + 48];
    describe_place(at, end, found, sizeof found);
    return fr_fail_parameter(context, source->status, source->code, source->parameter,
                             "%s, line %zu, column %zu: %s. Found %s.", source->title, line, column, problem, found);
}

static fr_status refuse(checker *in, const char *problem)
{
    return fr_json_fail(in->scratch.context, in->source, in->at,
                        in->at < in->end ? problem : "the JSON ends too early; send all of it");
}

static bool take(checker *in, char token)
{
    in->at = skip_space(in->at, in->end);
    if (in->at == in->end || *in->at != token)
        return false;
    in->at++;
    return true;
}

/* Starts after the opening quote. */
static fr_status check_string(checker *in)
{
    while (in->at < in->end && *in->at != '"') {
        unsigned char byte = (unsigned char)*in->at;
        if (byte < 0x20)
            return refuse(in, "a JSON string holds a line break or control character; escape it or close the string");
        if (byte == '\\') {
            if (!take_escape(&in->at, in->end))
                return refuse(in, "this JSON escape is unknown, U+0000 or half a character; write a backslash as \\\\");
            continue;
        }
        size_t length = byte < 0x80 ? 1 : fr_utf8_length(in->at, (size_t)(in->end - in->at));
        if (length == 0)
            return refuse(in, "the text is not UTF-8; save it in that encoding");
        in->at += length;
    }
    return take(in, '"') ? FR_OK : refuse(in, "expected a closing quote");
}

static fr_status check_number(checker *in)
{
    const char *end = in->end, *digits = in->at + (*in->at == '-'), *at = skip_digits(digits, end);
    bool sound = at > digits && (*digits != '0' || at == digits + 1), may_overflow = at - digits > 300;
    if (at < end && *at == '.') {
        digits = at + 1;
        at = skip_digits(digits, end);
        sound = sound && at > digits;
    }
    if (at < end && (*at == 'e' || *at == 'E')) {
        digits = at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-'));
        at = skip_digits(digits, end);
        sound = sound && at > digits;
        may_overflow = true;
    }
    if (!sound)
        return refuse(in, "this is no JSON number; write one like 12, -0.5 or 1e-3");
    double value = 0;
    if (may_overflow && (!fr_number_parse(in->at, at, &value) || !isfinite(value)))
        return refuse(in, "this number is too large; the limit is about 1e308");
    in->at = at;
    return FR_OK;
}

static fr_status check_scalar(checker *in)
{
    static const char *const words[] = {"true", "false", "null"};
    if (take(in, '"'))
        return check_string(in);
    if (in->at < in->end && (*in->at == '-' || fr_is_digit(*in->at)))
        return check_number(in);
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t length = strlen(words[i]);
        if ((size_t)(in->end - in->at) >= length && memcmp(in->at, words[i], length) == 0) {
            in->at += length;
            return FR_OK;
        }
    }
    return refuse(in, "expected a JSON value: a finite number, a string in double quotes, an array, an object, true, "
                      "false or null");
}

static fr_status check_name(checker *in)
{
    if (!take(in, '"'))
        return refuse(in, "expected a JSON member's name in double quotes");
    const char *start = in->at - 1;
    FR_TRY(check_string(in));
    if (!fr_list_push(&in->scratch, &in->names, (fr_json){start, in->at}))
        return FR_ERR_MEMORY;
    return take(in, ':') ? FR_OK : refuse(in, "expected ':' after the member's name");
}

static int compare_names(const void *left, const void *right)
{
    const fr_json *a = left, *b = right;
    int order = compare_strings(*a, *b);
    return order ? order : (a->text > b->text) - (a->text < b->text);
}

static fr_status close_container(checker *in)
{
    size_t first = in->open[--in->depth].first_name, count = in->names.count - first;
    in->names.count = first;
    if (count < 2)
        return FR_OK;
    fr_json *names = in->names.items + first;
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (compare_strings(names[i - 1], names[i]) != 0)
            continue;
        char problem[160];
        ptrdiff_t length = names[i].end - names[i].text;
        snprintf(problem, sizeof problem, "the member %.*s is repeated; give it once", length < 80 ? (int)length : 80,
                 names[i].text);
        in->at = names[i].text;
        return refuse(in, problem);
    }
    return FR_OK;
}

/* Goes down through opening brackets, and past the first value that holds no other. */
static fr_status check_descent(checker *in)
{
    for (;;) {
        if (in->depth && in->open[in->depth - 1].closer == '}')
            FR_TRY(check_name(in));
        if (!take(in, '[') && !take(in, '{'))
            return check_scalar(in);
        char closer = in->at[-1] == '[' ? ']' : '}';
        if (in->depth == FR_JSON_MOST_DEPTH)
            return fr_json_fail(in->scratch.context, in->source, in->at - 1, "the JSON nests too deeply; flatten it");
        if (take(in, closer))
            return FR_OK;
        in->open[in->depth].closer = closer;
        in->open[in->depth++].first_name = in->names.count;
    }
}

/* Goes up through closing brackets, and past the comma before the next value. */
static fr_status check_ascent(checker *in)
{
    while (in->depth && !take(in, ',')) {
        char closer = in->open[in->depth - 1].closer;
        if (!take(in, closer))
            return refuse(in, closer == ']' ? "expected ',' or ']' in a JSON array"
                                            : "expected ',' or '}' in a JSON object");
        FR_TRY(close_container(in));
    }
    return FR_OK;
}

/* Polls for cancellation without reporting progress, since reading JSON is a small part of a call. */
static fr_status allow_cancel(fr_context *context, size_t step)
{
    return fr_context_tick(context, step & 0x3fff, SIZE_MAX);
}

static fr_status check_text(checker *in, fr_json *root)
{
    size_t step = 0;
    do {
        FR_TRY(allow_cancel(in->scratch.context, step++));
        FR_TRY(check_descent(in));
        FR_TRY(check_ascent(in));
    } while (in->depth);
    root->end = in->at;
    in->at = skip_space(in->at, in->end);
    return in->at == in->end ? FR_OK : refuse(in, "more text follows the JSON value; remove it");
}

fr_json fr_json_peek(const void *bytes, size_t size)
{
    const char *text = size ? bytes : "", *end = text + size;
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    return (fr_json){skip_space(text, end), end};
}

fr_status fr_json_check(fr_context *context, const fr_json_source *source, fr_json *root)
{
    *root = fr_json_peek(source->text, source->size);
    if (root->text == root->end)
        return fr_json_fail(context, source, source->text, "expected JSON, but the text is empty");
    checker in = {.source = source, .scratch = fr_arena_make(context), .at = root->text, .end = root->end};
    fr_status status = check_text(&in, root);
    fr_arena_release(&in.scratch);
    return status;
}

fr_status fr_json_verify(const char *text, size_t size, const char *title, const fr_call *call, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, 0);
    fr_json_source source = {size ? text : "", size, title, FR_ERR_PARAMETER, "bad_json", NULL};
    fr_json root;
    return fr_context_end(&context, fr_json_check(&context, &source, &root), error);
}

/* ---- Reading in place ---- */

fr_json_kind fr_json_kind_of(fr_json value)
{
    if (value.text == value.end)
        return FR_JSON_MISSING;
    switch (*value.text) {
    case '{':
        return FR_JSON_OBJECT;
    case '[':
        return FR_JSON_ARRAY;
    case '"':
        return FR_JSON_STRING;
    case 'n':
        return FR_JSON_NULL;
    case 't':
    case 'f':
        return FR_JSON_BOOLEAN;
    default:
        return FR_JSON_NUMBER;
    }
}

/* Consumes `mark` or `other_mark`, and the value after it. */
static bool take_after(fr_json *rest, char mark, char other_mark, fr_json *value)
{
    const char *at = skip_space(rest->text, rest->end);
    if (at == rest->end || (*at != mark && *at != other_mark))
        return false;
    value->text = skip_space(at + 1, rest->end);
    rest->text = value->end = skip_value(value->text, rest->end);
    return value->end > value->text;
}

bool fr_json_next_item(fr_json *rest, fr_json *item)
{
    return take_after(rest, '[', ',', item);
}

bool fr_json_next_member(fr_json *rest, fr_json *name, fr_json *value)
{
    return take_after(rest, '{', ',', name) && take_after(rest, ':', ':', value);
}

fr_json fr_json_member(fr_json object, const char *name)
{
    for (fr_json key, value; fr_json_next_member(&object, &key, &value);)
        if (fr_json_equals(key, name))
            return value;
    return (fr_json){0};
}

bool fr_json_equals(fr_json value, const char *text)
{
    if (fr_json_kind_of(value) != FR_JSON_STRING)
        return false;
    for (decoder in = decoder_make(value); next_byte(&in) == (unsigned char)*text; text++)
        if (!*text)
            return true;
    return false;
}

char *fr_json_string(fr_arena *arena, fr_json string)
{
    char *text = fr_arena_array(arena, (size_t)(string.end - string.text), 1);
    if (!text)
        return NULL;
    decoder in = decoder_make(string);
    for (char *out = text; (*out = (char)next_byte(&in)) != 0;)
        out++;
    return text;
}

typedef struct number_reader {
    fr_arena *arena;
    const fr_json_source *source;
    const char *at, *end;
    fr_number_list *numbers;
    size_t first, most;
} number_reader;

static fr_status refuse_count(number_reader *in, const char *at, const char *before, size_t count, const char *after)
{
    char problem[128];
    snprintf(problem, sizeof problem, "%s %zu numbers%s", before, count, after);
    return fr_json_fail(in->arena->context, in->source, at, problem);
}

/* From an opening bracket or the end of an item, goes to the next item, or else past the closing bracket. */
static bool find_item(number_reader *in)
{
    in->at = skip_space(in->at, in->end);
    if (*in->at != ']')
        in->at = skip_space(in->at + 1, in->end);
    if (*in->at != ']')
        return true;
    in->at++;
    return false;
}

static fr_status read_flat(number_reader *in)
{
    while (find_item(in)) {
        double value = 0;
        const char *next = *in->at == '-' || fr_is_digit(*in->at) ? fr_number_parse(in->at, in->end, &value) : NULL;
        if (!next)
            return fr_json_fail(in->arena->context, in->source, in->at, "expected a number");
        if (in->numbers->count - in->first == in->most)
            return refuse_count(in, in->at, "the array may hold at most", in->most, "; send fewer");
        FR_TRY(allow_cancel(in->arena->context, in->numbers->count));
        if (!fr_list_push(in->arena, in->numbers, value))
            return FR_ERR_MEMORY;
        in->at = next;
    }
    return FR_OK;
}

static fr_status read_rows(number_reader *in, size_t width)
{
    while (find_item(in)) {
        const char *row = in->at;
        size_t before = in->numbers->count;
        if (*row == '[')
            FR_TRY(read_flat(in));
        if (in->numbers->count - before != width)
            return refuse_count(in, row, "expected an array of", width, "");
    }
    return FR_OK;
}

fr_status fr_json_numbers(fr_arena *arena, const fr_json_source *source, fr_json array, size_t width, size_t most,
                          fr_number_list *numbers)
{
    if (fr_json_kind_of(array) != FR_JSON_ARRAY)
        return fr_json_fail(arena->context, source, array.text ? array.text : source->text,
                            "expected an array of numbers");
    number_reader in = {arena, source, array.text, array.end, numbers, numbers->count, most};
    if (width && *skip_space(array.text + 1, array.end) == '[')
        return read_rows(&in, width);
    FR_TRY(read_flat(&in));
    if (width && (numbers->count - in.first) % width)
        return refuse_count(&in, array.end - 1, "the array ends within a group of", width, "; complete it");
    return FR_OK;
}

/* ---- Trees ---- */

/* An upper bound: every value but the root follows a comma or an opening bracket. */
static size_t tree_bytes(fr_json value)
{
    size_t node_bytes = sizeof(cJSON) + ALLOCATION_OVERHEAD, bytes = node_bytes;
    for (const char *at = value.text, *next; at < value.end; at = next) {
        next = *at == '"' ? skip_string(at, value.end) : at + 1;
        if (*at == '"')
            bytes += (size_t)(next - at) + ALLOCATION_OVERHEAD;
        else if (*at == ',' || *at == '[' || *at == '{')
            bytes += node_bytes;
    }
    return bytes;
}

fr_status fr_json_parse(fr_context *context, fr_json value, fr_json_tree *tree)
{
    *tree = (fr_json_tree){0};
    size_t bytes = tree_bytes(value);
    FR_TRY(fr_context_charge(context, bytes));
    *tree = (fr_json_tree){cJSON_ParseWithLength(value.text, (size_t)(value.end - value.text)), bytes};
    if (tree->root)
        return FR_OK;
    fr_json_release(context, tree);
    return fr_fail(context, FR_ERR_MEMORY, "out_of_memory",
                   "The system refused memory for a JSON document. Try again when less is running.");
}

void fr_json_release(fr_context *context, fr_json_tree *tree)
{
    cJSON_Delete(tree->root);
    fr_context_refund(context, tree->charged_bytes);
    *tree = (fr_json_tree){0};
}
