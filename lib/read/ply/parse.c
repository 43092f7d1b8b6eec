#include "read/ply/parse.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define INVALID "invalid_ply"
#define TRUNCATED "truncated_file"

enum {
    MOST_DECLARATIONS = 1024
};

static const fr_ply_type types[] = {
    {"char", "int8", 1, INT8_MIN, INT8_MAX},
    {"uchar", "uint8", 1, 0, UINT8_MAX},
    {"short", "int16", 2, INT16_MIN, INT16_MAX},
    {"ushort", "uint16", 2, 0, UINT16_MAX},
    {"int", "int32", 4, INT32_MIN, INT32_MAX},
    {"uint", "uint32", 4, 0, UINT32_MAX},
    {"long", "int64", 8, -0x1p63, 0x1p63},
    {"ulong", "uint64", 8, 0, 0x1p64},
    {"float", "float32", 4, 0, 0},
    {"double", "float64", 8, 0, 0},
};

void fr_ply_record_fault(fr_ply *ply, const char *code, const char *format, ...)
{
    char cause[320];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    size_t place = ply->in_binary ? (size_t)(ply->place - ply->text.start) : fr_text_line_number(ply->text, ply->place);
    fr_context_record(ply->arena->context, ply->parameter ? FR_ERR_PARAMETER : FR_ERR_MESH,
                      ply->parameter ? "bad_parameter" : code, ply->parameter,
                      "The PLY file is faulty at %s %zu: %s. Send the whole file, or export it again.",
                      ply->in_binary ? "byte" : "line", place, cause);
}

static fr_status refuse_word(fr_ply *ply, fr_text word, const char *wanted)
{
    return fr_ply_fail(ply, INVALID, "it has \"%.*s\" in place of %s", fr_text_quoted_length(word), word.start, wanted);
}

static bool take_line(fr_ply *ply)
{
    ply->line = fr_line_take(&ply->rest);
    ply->place = ply->line.start;
    return ply->line.start < ply->line.end;
}

/* ---- The header ---- */

bool fr_ply_has_signature(fr_text text)
{
    return fr_text_is(fr_word_take(&text), "ply");
}

static fr_status parse_type(fr_ply *ply, fr_text word, const fr_ply_type **type)
{
    for (*type = types; *type < types + sizeof types / sizeof *types; ++*type)
        if (fr_text_is(word, (*type)->name) || fr_text_is(word, (*type)->alias))
            return FR_OK;
    return refuse_word(ply, word, "a type, such as float or uchar");
}

static fr_status parse_property(fr_ply *ply)
{
    if (ply->elements.count == 0)
        return fr_ply_fail(ply, INVALID, "a property comes before any element");
    fr_ply_property property = {0};
    fr_text word = fr_word_take(&ply->line);
    if (fr_text_is(word, "list")) {
        FR_TRY(parse_type(ply, fr_word_take(&ply->line), &property.count_type));
        word = fr_word_take(&ply->line);
    }
    FR_TRY(parse_type(ply, word, &property.type));
    property.name = fr_word_take(&ply->line);
    fr_ply_element *element = &ply->elements.items[ply->elements.count - 1];
    return fr_list_push(ply->arena, &element->properties, property) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status parse_element(fr_ply *ply)
{
    fr_ply_element element = {.name = fr_word_take(&ply->line)};
    if ((fr_text_is(element.name, "vertex") && fr_ply_find_element(ply, "vertex")) ||
        (fr_text_is(element.name, "face") && fr_ply_find_element(ply, "face")))
        return fr_ply_fail(ply, INVALID, "the element is declared twice");
    fr_text word = fr_word_take(&ply->line);
    double count;
    if (!fr_word_number(word, &(char){'.'}, &count) || count < 0 || count != floor(count) || count > UINT32_MAX)
        return refuse_word(ply, word, "a count below 2^32");
    element.count = (size_t)count;
    return fr_list_push(ply->arena, &ply->elements, element) ? FR_OK : FR_ERR_MEMORY;
}

/* Refuses counts that the file is too short to hold, so that they cannot waste memory or time. */
static fr_status check_counts(fr_ply *ply)
{
    uint64_t least_bytes = 0;
    for (size_t e = 0; e < ply->elements.count; e++) {
        fr_ply_element *element = &ply->elements.items[e];
        element->count = element->properties.count ? element->count : 0;
        for (size_t p = 0; p < element->properties.count; p++) {
            const fr_ply_property *property = &element->properties.items[p];
            const fr_ply_type *first = property->count_type ? property->count_type : property->type;
            least_bytes += (uint64_t)element->count * (ply->in_binary ? first->size : 2);
        }
        ply->place = ply->text.end;
        if (least_bytes > fr_text_size(ply->rest))
            return fr_ply_fail(ply, TRUNCATED, "it ends too early to hold the %zu \"%.*s\" records that it declares",
                               element->count, fr_text_quoted_length(element->name), element->name.start);
    }
    return FR_OK;
}

static fr_status begin_body(fr_ply *ply, fr_text format)
{
    ply->is_big_endian = fr_text_is(format, "binary_big_endian");
    if (fr_text_is(format, "ascii")) {
        ply->rest.end = fr_word_trim(ply->rest).end;
        return check_counts(ply);
    }
    if (!ply->is_big_endian && !fr_text_is(format, "binary_little_endian"))
        return fr_ply_fail(ply, INVALID, "its format must be ascii, binary_little_endian or binary_big_endian");
    ply->in_binary = true;
    /* Where lines end in a lone CR, an LF after the last one is data. */
    fr_text first_end = {fr_text_line_end(ply->text.start, ply->text.end), ply->text.end};
    bool has_lone_cr = fr_text_starts_with(first_end, "\r") && !fr_text_starts_with(first_end, "\r\n");
    ply->rest.start += fr_text_starts_with(ply->rest, "\r\n") && !has_lone_cr ? 2 : ply->rest.start < ply->rest.end;
    return check_counts(ply);
}

static fr_status parse_texture(fr_ply *ply)
{
    return fr_list_push(ply->arena, &ply->textures, fr_text_unquote(fr_word_trim(ply->line))) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_ply_read_header(fr_ply *ply)
{
    ply->rest = ply->text;
    fr_text format = {ply->text.start, ply->text.start};
    for (size_t declarations = 0; take_line(ply);) {
        fr_text keyword = fr_word_take(&ply->line);
        bool is_element = fr_text_is(keyword, "element");
        bool is_texture = fr_text_is(keyword, "comment") && fr_text_is(fr_word_take(&ply->line), "texturefile");
        if (fr_text_is(keyword, "end_header"))
            return begin_body(ply, format);
        if (fr_text_is(keyword, "format"))
            format = fr_word_take(&ply->line);
        if (ply->rest.start == ply->rest.end || (!is_element && !is_texture && !fr_text_is(keyword, "property")))
            continue;
        if (++declarations > MOST_DECLARATIONS)
            return fr_ply_fail(ply, "mesh_too_large", "it has over %d elements and properties, counting textures",
                               MOST_DECLARATIONS);
        FR_TRY(is_element ? parse_element(ply) : is_texture ? parse_texture(ply) : parse_property(ply));
    }
    return fr_ply_fail(ply, TRUNCATED, "it ends with no \"end_header\"");
}

/* ---- Records ---- */

static fr_status read_binary(fr_ply *ply, const fr_ply_type *type, double *value)
{
    if (fr_text_size(ply->rest) < type->size)
        return fr_ply_fail(ply, TRUNCATED, "it ends before all the records that it declares");
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits = bits << 8 | (unsigned char)ply->rest.start[ply->is_big_endian ? i : type->size - 1 - i];
    ply->rest.start += type->size;
    if (type->most > 0) {
        *value = (double)bits > type->most ? (double)bits + 2 * type->least : (double)bits;
    } else if (type->size == sizeof *value) {
        memcpy(value, &bits, sizeof *value);
    } else {
        float single;
        memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
        *value = single;
    }
    return FR_OK;
}

static fr_status read_value(fr_ply *ply, const fr_ply_type *type, double *value)
{
    if (++ply->steps % 0x10000 == 0)
        FR_TRY(fr_context_check(ply->arena->context));
    if (ply->in_binary)
        return read_binary(ply, type, value);
    fr_text word = fr_word_take(&ply->line);
    if (word.start == word.end && ply->rest.start == ply->rest.end)
        return fr_ply_fail(ply, TRUNCATED, "it ends before all the records that it declares");
    if (word.start == word.end)
        return fr_ply_fail(ply, INVALID, "the line has fewer values than the header declares");
    if (fr_word_number(word, &ply->decimal_mark, value))
        return FR_OK;
    fr_text bare = {word.start + (*word.start == '-'), word.end};
    *value = NAN;
    bool is_odd = fr_text_starts_with(bare, "nan") || fr_text_is(bare, "inf") || fr_text_starts_with(bare, "1.#");
    return is_odd ? FR_OK : refuse_word(ply, word, "a number");
}

static fr_status read_list(fr_ply *ply, fr_ply_property *property)
{
    double count;
    FR_TRY(read_value(ply, property->count_type, &count));
    if (!(count >= 0) || count != floor(count) || count > UINT32_MAX)
        return fr_ply_fail(ply, INVALID, "a list has a length that is no count");
    for (property->list.count = 0; property->list.count < (size_t)count;) {
        double value;
        FR_TRY(read_value(ply, property->type, &value));
        if (!fr_list_push(ply->arena, &property->list, value))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_ply_read_record(fr_ply *ply, fr_ply_element *element)
{
    ply->place = ply->rest.start;
    if (!ply->in_binary)
        (void)take_line(ply);
    for (size_t p = 0; p < element->properties.count; p++) {
        fr_ply_property *property = &element->properties.items[p];
        FR_TRY(property->count_type ? read_list(ply, property) : read_value(ply, property->type, &property->value));
    }
    if (!ply->in_binary && fr_text_size(fr_word_take(&ply->line)))
        return fr_ply_fail(ply, INVALID, "the line has more values than the header declares for a \"%.*s\"",
                           fr_text_quoted_length(element->name), element->name.start);
    return FR_OK;
}

fr_status fr_ply_skip_element(fr_ply *ply, fr_ply_element *element)
{
    for (size_t i = 0; i < element->count; i++)
        FR_TRY(fr_ply_read_record(ply, element));
    return FR_OK;
}

fr_status fr_ply_check_end(fr_ply *ply)
{
    fr_text rest = fr_word_trim(ply->rest);
    ply->place = rest.start;
    return fr_text_size(rest) ? fr_ply_fail(ply, INVALID, "it has more data than its header declares") : FR_OK;
}

/* ---- Names ---- */

fr_ply_element *fr_ply_find_element(const fr_ply *ply, const char *name)
{
    for (size_t e = 0; e < ply->elements.count; e++)
        if (fr_text_is(ply->elements.items[e].name, name))
            return &ply->elements.items[e];
    return NULL;
}

const fr_ply_property *fr_ply_find_property(const fr_ply_element *element, const char *name, bool is_list)
{
    for (size_t p = 0; element && p < element->properties.count; p++) {
        const fr_ply_property *property = &element->properties.items[p];
        if (fr_text_is(property->name, name) && (property->count_type != NULL) == is_list)
            return property;
    }
    return NULL;
}

fr_status fr_ply_find_axes(fr_ply *ply, const fr_ply_element *vertices, const fr_ply_property *axes[3])
{
    static const char *const names[] = {"x", "y", "z"};
    ply->place = vertices ? vertices->name.start : ply->text.start;
    for (int k = 0; k < 3; k++) {
        axes[k] = fr_ply_find_property(vertices, names[k], false);
        if (!axes[k])
            return fr_ply_fail(ply, INVALID, "it declares no \"vertex\" element with a property \"%s\"", names[k]);
    }
    return FR_OK;
}

fr_status fr_ply_position(fr_ply *ply, const fr_ply_property *const axes[3], double position[3])
{
    for (int k = 0; k < 3; k++) {
        position[k] = axes[k]->value;
        if (!(fabs(position[k]) <= FLT_MAX))
            return fr_ply_fail(ply, INVALID, "a vertex has a coordinate that is NaN, infinite or beyond 3.4e38");
    }
    return FR_OK;
}
