/* The full OBJ parser: every statement in all its spellings, and every fault. */
#include "read/obj/parser.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"

enum {
    BYTES_PER_POLL = 1 << 18,
    MOST_NUMBERS = 7
};

static const struct {
    const char *code, *detail;
} warnings[FR_OBJ_WARNING_COUNT] = {
    {"points_and_lines_skipped", "Points and lines have no volume, and were left out"},
    {"curves_skipped", "Free-form curves and surfaces were left out; export them as polygons"},
    {"statements_skipped", "Statements that are no part of OBJ were passed over"},
    {"attributes_not_finite", "Normals or UVs that are not finite were ignored"},
    {"attributes_missing", "Faces refer to UVs or normals, but the file lists none"},
};

static const char *const list_names[FR_OBJ_LIST_COUNT] = {"vertex", "UV", "normal"};

/* ---- Words and faults ---- */

/* Blames the line that the parser is on. */
__attribute__((format(printf, 2, 3))) static void record_fault(fr_obj_parser *parser, const char *format, ...)
{
    char cause[320];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fr_context_record(parser->builder->context, FR_ERR_MESH, "invalid_obj", NULL,
                      "The OBJ file is faulty at line %zu: %s. Mend that line, or export the file again.",
                      fr_text_line_number(parser->text, parser->at), cause);
}
#define FAIL(parser, ...) (record_fault(parser, __VA_ARGS__), FR_ERR_MESH)

static inline fr_status refuse_word(fr_obj_parser *parser, const char *complaint)
{
    fr_text word = fr_text_word(parser->at, parser->text.end);
    if (*word.start == '\0')
        return FAIL(parser, "it has zero bytes in place of text");
    return FAIL(parser, "\"%.*s\" %s", fr_text_quoted_length(word), word.start, complaint);
}

static inline void note_warning(fr_obj_parser *parser, fr_obj_warning kind)
{
    if (parser->warning_counts[kind]++ == 0)
        parser->first_warnings[kind] = parser->at;
}

/* If a backslash at `at` joins the next line to this one, where that line starts; otherwise NULL. */
static inline const char *continuation(const char *at, const char *end)
{
    if (*at++ != '\\')
        return NULL;
    while (at < end && fr_text_is_blank(*at))
        at++;
    if (at == end)
        return at;
    if (!fr_text_is_line_end(*at))
        return NULL;
    return at + (*at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1);
}

static inline bool ends_word(const char *at, const char *end)
{
    return at == end || fr_text_is_space(*at) || *at == '#' || (*at == '\\' && continuation(at, end));
}

/* Moves to the statement's next word, if it has one. */
static inline bool find_word(fr_obj_parser *parser)
{
    const char *at = parser->at, *end = parser->text.end;
    while (at < end) {
        const char *next = fr_text_is_blank(*at) ? at + 1 : *at == '\\' ? continuation(at, end) : NULL;
        if (!next)
            break;
        at = next;
    }
    parser->at = at;
    return at < end && !fr_text_is_line_end(*at) && *at != '#';
}

/* ---- Vertices, UVs and normals ---- */

/* How C libraries print a NaN or an infinity. */
static bool spells_non_finite(fr_text word)
{
    word.start += *word.start == '-' || *word.start == '+';
    return fr_text_starts_with(word, "nan") || fr_text_starts_with(word, "inf") || fr_text_starts_with(word, "1.#");
}

/* The first mark holds for the whole file, so that "1,000" among decimal points is never taken for 1. */
static void choose_decimal_mark(fr_obj_parser *parser)
{
    for (const char *at = parser->at; !parser->decimal_mark && !ends_word(at, parser->text.end); at++)
        if (*at == '.' || *at == ',')
            parser->decimal_mark = *at;
}

/* "1.#IND" must not pass for a number and a comment. */
static inline bool ends_number(const char *at, const char *end)
{
    return ends_word(at, end) && (at == end || *at != '#' || at[-1] != '.');
}

static fr_status parse_odd_number(fr_obj_parser *parser, double *value)
{
    fr_text word = fr_text_word(parser->at, parser->text.end);
    if (spells_non_finite(word)) {
        *value = NAN;
        parser->at = word.end;
        return FR_OK;
    }
    if (parser->decimal_mark == ',' || memchr(word.start, ',', fr_text_size(word)))
        return refuse_word(parser, "is not a number here; put spaces between numbers, and do not mix decimal commas "
                                   "with decimal points");
    return refuse_word(parser, "is not a number");
}

static fr_status parse_numbers(fr_obj_parser *parser, double values[MOST_NUMBERS], int *count)
{
    for (*count = 0; find_word(parser); ++*count) {
        if (*count == MOST_NUMBERS)
            return FAIL(parser, "it has too many values; if the file has lost its line ends, as with curl's -d, "
                                "send it with --data-binary");
        choose_decimal_mark(parser);
        char mark = parser->decimal_mark == ',' ? ',' : '.';
        const char *after = fr_number_parse_marked(parser->at, parser->text.end, mark, &values[*count]);
        if (after && ends_number(after, parser->text.end))
            parser->at = after;
        else
            FR_TRY(parse_odd_number(parser, &values[*count]));
    }
    return FR_OK;
}

static bool fit_floats(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        if (!(fabs(values[i]) <= FLT_MAX))
            return false;
    return true;
}

static fr_status add_color(fr_obj_parser *parser, const double *values, uint32_t width)
{
    fr_obj *obj = parser->obj;
    fr_obj_value color = {{(float)values[0], (float)values[1], (float)values[2], width == 4 ? (float)values[3] : NAN}};
    obj->color_width = width > obj->color_width ? width : obj->color_width;
    for (size_t count = parser->builder->model->positions.count; obj->colors.count < count;) {
        fr_obj_value next = obj->colors.count + 1 == count ? color : (fr_obj_value){{NAN, NAN, NAN, NAN}};
        if (!fr_list_push(&parser->builder->scratch, &obj->colors, next))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* A fourth number is a weight, which only curves use. */
static fr_status parse_position(fr_obj_parser *parser)
{
    double values[MOST_NUMBERS] = {0};
    int count;
    FR_TRY(parse_numbers(parser, values, &count));
    if (count < 3 || count == 5)
        return FAIL(parser, "a vertex needs x y z, and may add a weight or a colour, but this has %d numbers", count);
    if (!fit_floats(values, count))
        return FAIL(parser, "a vertex has a value that is NaN, infinite or beyond 3.4e38");
    fr_vec3 *position;
    FR_TRY(fr_builder_add_positions(parser->builder, 1, &position));
    *position = fr_vec3_make(values[0], values[1], values[2]);
    return count > 5 ? add_color(parser, values + 3, (uint32_t)count - 3) : FR_OK;
}

static fr_status add_attribute(fr_obj_parser *parser, bool is_uv, const double *values)
{
    fr_obj_value value = {{0}};
    if (!fit_floats(values, is_uv ? 2 : 3))
        note_warning(parser, FR_OBJ_WARNING_NOT_FINITE);
    else
        value = fr_obj_value_make(is_uv, values);
    fr_obj_values *list = is_uv ? &parser->obj->uvs : &parser->obj->normals;
    return fr_list_push(&parser->builder->scratch, list, value) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status parse_attribute(fr_obj_parser *parser, fr_obj_list list)
{
    double values[MOST_NUMBERS] = {0};
    int count;
    FR_TRY(parse_numbers(parser, values, &count));
    bool is_uv = list == FR_OBJ_UV;
    if (count > 3 || count < (is_uv ? 1 : 3))
        return FAIL(parser, "a %s needs %s numbers, but this has %d", list_names[list], is_uv ? "1 to 3" : "3", count);
    return add_attribute(parser, is_uv, values);
}

/* OBJ has no end mark. But a last line that is unfinished, and that no face uses, is where a later object broke off. */
static fr_status parse_item(fr_obj_parser *parser, fr_obj_list list)
{
    FR_TRY(list == FR_OBJ_POINT ? parse_position(parser) : parse_attribute(parser, list));
    bool is_unused = parser->obj->faces.count && parser->highest[list] < fr_obj_list_length(parser, list);
    if (is_unused && fr_text_line_end(parser->at, parser->text.end) == parser->text.end)
        return FAIL(parser, "the file stops at a %s that no face uses, so its end is missing", list_names[list]);
    return FR_OK;
}

/* ---- Faces ---- */

/* Gives 0 if there are no digits, and saturates far beyond every limit. */
static inline const char *parse_index(const char *text, const char *end, int64_t *index)
{
    bool negative = text < end && *text == '-';
    const char *first = text + (negative || (text < end && *text == '+')), *at = first;
    int64_t size = 0;
    for (; at < end && *at >= '0' && *at <= '9'; at++)
        size = size > INT32_MAX ? size : size * 10 + (*at - '0');
    *index = negative ? -size : size;
    return at == first ? text : at;
}

static inline fr_status add_index(fr_obj_parser *parser, int list, size_t corner, int64_t index)
{
    if (index < 0) {
        index += (int64_t)fr_obj_list_length(parser, list) + 1;
        if (index <= 0)
            return refuse_word(parser, "counts back past the start of the file");
    }
    if ((size_t)index > parser->highest[list]) {
        parser->highest[list] = (size_t)index;
        parser->highest_at[list] = parser->at;
    }
    __typeof__(*parser->obj->corners) *indices = &parser->obj->corners[list];
    if (!fr_list_reserve(&parser->builder->scratch, indices, corner + 1))
        return FR_ERR_MEMORY;
    while (indices->count < corner)
        indices->items[indices->count++] = FR_NONE;
    indices->items[indices->count++] = (uint32_t)(index - 1);
    return FR_OK;
}

/* Some exporters write 0 for a UV or normal that is absent. `part_count` is how many of the three places it fills. */
static inline fr_status parse_corner(fr_obj_parser *parser, int *part_count)
{
    const char *at = parser->at, *end = parser->text.end;
    size_t corner = parser->obj->corners[FR_OBJ_POINT].count;
    for (int list = 0;; list++, at++) {
        int64_t index;
        at = parse_index(at, end, &index);
        if (index != 0) {
            FR_TRY(add_index(parser, list, corner, index));
            *part_count = list + 1;
        } else if (list == FR_OBJ_POINT) {
            return refuse_word(parser, "is not a vertex's number; they count from 1");
        }
        if (list == FR_OBJ_NORMAL || at == end || *at != '/')
            break;
    }
    if (!ends_word(at, end))
        return refuse_word(parser, "is not a face's corner, such as 7, 7/2, 7//3 or 7/2/3");
    parser->at = at;
    return FR_OK;
}

static fr_status find_material(fr_obj_parser *parser)
{
    fr_text name = parser->material_name;
    if (name.start == name.end) {
        name.start = FR_DEFAULT_MATERIAL_NAME;
        name.end = name.start + strlen(name.start);
    }
    fr_builder *builder = parser->builder;
    FR_TRY(fr_numbering_find(&parser->obj->material_names, &builder->scratch, name.start, fr_text_size(name),
                             &parser->material));
    bool is_new = parser->material == builder->model->materials.count;
    return is_new ? fr_builder_add_material(builder, name.start, fr_text_size(name)) : FR_OK;
}

static fr_status parse_face(fr_obj_parser *parser)
{
    size_t count = 0;
    int parts = 0, earlier_parts = 0;
    for (; find_word(parser); count++) {
        earlier_parts = parts;
        FR_TRY(parse_corner(parser, &parts));
    }
    if (count < 3 || count > FR_MOST_TRIANGLES)
        return FAIL(parser, "a face needs from 3 to %zu corners, but this has %zu", FR_MOST_TRIANGLES, count);
    if (parser->at == parser->text.end && parts < earlier_parts)
        return FAIL(parser, "the file stops in the middle of a face");
    if (parser->material == FR_NONE)
        FR_TRY(find_material(parser));
    fr_obj_face face = {(uint32_t)count, parser->material};
    return fr_list_push(&parser->builder->scratch, &parser->obj->faces, face) ? FR_OK : FR_ERR_MEMORY;
}

/* ---- Statements ---- */

static bool is_among(fr_text word, const char *const *words)
{
    while (*words && !fr_text_is(word, *words))
        words++;
    return *words != NULL;
}

/* Takes the rest of a line of text, and tells whether the statement goes on in the next. A name may end in a backslash,
 * so that joins the next line only if it is no statement of its own. */
static bool take_text(fr_obj_parser *parser, fr_text *text)
{
    static const char *const keywords[] = {"v", "vt", "vn", "f", "l", "p", "o", "g", "s", "usemtl", "mtllib", NULL};
    const char *end = parser->text.end, *line_end = fr_text_line_end(parser->at, end);
    *text = fr_word_trim((fr_text){parser->at, line_end});
    parser->at = line_end;
    const char *next = fr_text_size(*text) ? continuation(text->end - 1, end) : NULL;
    if (!next)
        return false;
    fr_text line = {next, fr_text_line_end(next, end)}, word = fr_word_take(&line);
    if (word.start == word.end || *word.start == '#' || is_among(word, keywords))
        return false;
    text->end--;
    parser->at = next;
    return true;
}

/* Takes the rest of a statement, and gives the name on the first of its lines that has one. */
static fr_text parse_name(fr_obj_parser *parser)
{
    fr_text name = {parser->at, parser->at}, line;
    for (bool goes_on = true; goes_on;) {
        goes_on = take_text(parser, &line);
        name = fr_text_size(name) ? name : fr_obj_name(line);
    }
    return name;
}

static fr_status parse_libraries(fr_obj_parser *parser)
{
    for (bool goes_on = true; goes_on;) {
        fr_text line;
        goes_on = take_text(parser, &line);
        if (!fr_list_push(&parser->builder->scratch, &parser->obj->libraries, fr_obj_path(line)))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* A group is a number. Some exporters write "on" for group 1, and "null" for "off". */
static fr_status parse_smoothing(fr_obj_parser *parser)
{
    fr_text name = parse_name(parser);
    int64_t group;
    if (parse_index(name.start, name.end, &group) == name.start)
        group = fr_text_starts_with(name, "on");
    fr_obj_smoothing_run run = {parser->obj->faces.count, (uint32_t)group};
    return fr_list_push(&parser->builder->scratch, &parser->obj->smoothing_runs, run) ? FR_OK : FR_ERR_MEMORY;
}

/* An object ends the group before it. A group lies within the object, to which one without a name returns. */
static fr_status start_node(fr_obj_parser *parser, bool is_object)
{
    fr_text name = parse_name(parser);
    uint32_t node;
    FR_TRY(fr_builder_find_node(parser->builder, name.start, fr_text_size(name), is_object ? FR_NONE : parser->object,
                                &node));
    if (is_object)
        parser->object = node;
    size_t triangle_count = parser->obj->corners[FR_OBJ_POINT].count - 2 * parser->obj->faces.count;
    return fr_builder_start_node_run(parser->builder, triangle_count, node);
}

static fr_status parse_other(fr_obj_parser *parser, fr_text keyword)
{
    static const char *const shapeless[] = {"mg",       "vp",     "lod",    "bevel",      "c_interp",
                                            "d_interp", "usemap", "maplib", "shadow_obj", "trace_obj",
                                            "ctech",    "stech",  NULL};
    static const char *const free_form[] = {"cstype", "deg",  "bmat", "step", "curv", "curv2", "surf", "parm",
                                            "trim",   "hole", "scrv", "sp",   "end",  "con",   NULL};
    if (fr_text_is(keyword, "mtllib"))
        return parse_libraries(parser);
    if (fr_text_is(keyword, "o") || fr_text_is(keyword, "g"))
        return start_node(parser, fr_text_is(keyword, "o"));
    if (fr_text_is(keyword, "s"))
        return parse_smoothing(parser);
    if (fr_text_is(keyword, "usemtl")) {
        parser->material_name = parse_name(parser);
        parser->material = FR_NONE;
        return FR_OK;
    }
    if (fr_text_is(keyword, "p") || fr_text_is(keyword, "l"))
        note_warning(parser, FR_OBJ_WARNING_LINES);
    else if (is_among(keyword, free_form))
        note_warning(parser, FR_OBJ_WARNING_CURVES);
    else if (!is_among(keyword, shapeless))
        note_warning(parser, FR_OBJ_WARNING_UNKNOWN);
    (void)parse_name(parser);
    return FR_OK;
}

static bool is_keyword_letter(char c)
{
    return (fr_text_lower(c) >= 'a' && fr_text_lower(c) <= 'z') || c == '_';
}

/* A word such as "v1" is refused, since passing over a damaged vertex would renumber all that follow. */
static fr_status parse_statement(fr_obj_parser *parser)
{
    fr_text keyword = {parser->at, parser->at};
    while (keyword.end < parser->text.end && is_keyword_letter(*keyword.end))
        keyword.end++;
    if (!ends_word(keyword.end, parser->text.end)) {
        keyword = fr_text_word(parser->at, parser->text.end);
        if (!fr_text_is(keyword, "curv2"))
            return refuse_word(parser, "does not start an OBJ statement");
    }
    parser->at = keyword.end;
    char first = fr_text_lower(keyword.start[0]);
    if (fr_text_size(keyword) == 1 && first == 'v')
        return parse_item(parser, FR_OBJ_POINT);
    if (first == 'f' && (fr_text_size(keyword) == 1 || fr_text_is(keyword, "fo")))
        return parse_face(parser);
    if (fr_text_is(keyword, "vt"))
        return parse_item(parser, FR_OBJ_UV);
    if (fr_text_is(keyword, "vn"))
        return parse_item(parser, FR_OBJ_NORMAL);
    return parse_other(parser, keyword);
}

/* ---- The file ---- */

static fr_status check_indices(fr_obj_parser *parser, int list)
{
    size_t length = fr_obj_list_length(parser, list);
    if (parser->highest[list] <= length)
        return FR_OK;
    parser->at = parser->highest_at[list];
    if (list != FR_OBJ_POINT && length == 0) {
        note_warning(parser, FR_OBJ_WARNING_ABSENT);
        parser->obj->corners[list].count = 0;
        return FR_OK;
    }
    fr_text word = fr_text_word(parser->at, parser->text.end);
    return FAIL(parser, "the corner \"%.*s\" uses a %s that does not exist, as the file has only %zu",
                fr_text_quoted_length(word), word.start, list_names[list], length);
}

static fr_status finish(fr_obj_parser *parser)
{
    for (int list = 0; list < FR_OBJ_LIST_COUNT; list++)
        FR_TRY(check_indices(parser, list));
    for (int kind = 0; kind < FR_OBJ_WARNING_COUNT; kind++)
        if (parser->warning_counts[kind])
            FR_TRY(fr_builder_warn(parser->builder, warnings[kind].code, "%s (%zu in all, from line %zu).",
                                   warnings[kind].detail, parser->warning_counts[kind],
                                   fr_text_line_number(parser->text, parser->first_warnings[kind])));
    return FR_OK;
}

fr_status fr_obj_parse(fr_builder *builder, fr_text text, fr_obj *obj)
{
    *obj = (fr_obj){0};
    /* DOS's end-of-file mark, or the terminator of a C string. */
    if (text.start < text.end && (text.end[-1] == '\x1a' || text.end[-1] == '\0'))
        text.end--;
    fr_obj_parser parser = {
        .builder = builder, .obj = obj, .text = text, .at = text.start, .material = FR_NONE, .object = FR_NONE};
    fr_obj_runs runs = {0};
    for (const char *polled = text.start; parser.at < text.end;) {
        if (parser.at - polled > BYTES_PER_POLL) {
            polled = parser.at;
            FR_TRY(fr_context_poll(builder->context, (double)(polled - text.start) / (double)fr_text_size(text)));
        }
        const char *line = parser.at;
        FR_TRY(fr_obj_fast_path(&runs, &parser));
        if (parser.at != line)
            continue;
        if (find_word(&parser))
            FR_TRY(parse_statement(&parser));
        parser.at = fr_text_skip_space(fr_text_line_end(parser.at, text.end), text.end);
    }
    return finish(&parser);
}

static const char *find_byte(const char *at, const char *end, char byte)
{
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

/* Geometry has no letter M, so leaping from one to the next skips nearly all of the file. */
fr_status fr_obj_list_libraries(fr_lister *lister, const fr_source *source)
{
    fr_text text = fr_word_trim(source->text);
    const char *next[2] = {find_byte(text.start, text.end, 'm'), find_byte(text.start, text.end, 'M')};
    for (const char **first; *(first = &next[next[1] < next[0]]) < text.end;) {
        const char *at = *first, *line = at;
        *first = find_byte(at + 1, text.end, *at);
        while (line > text.start && fr_text_is_blank(line[-1]))
            line--;
        if (line > text.start && !fr_text_is_line_end(line[-1]))
            continue;
        fr_text keyword = fr_text_word(at, text.end);
        if (!fr_text_is(keyword, "mtllib"))
            continue;
        fr_obj_parser parser = {.text = text, .at = keyword.end};
        for (bool goes_on = true; goes_on;) {
            fr_text names;
            goes_on = take_text(&parser, &names);
            FR_TRY(fr_mtl_list_names(lister, fr_obj_path(names)));
        }
    }
    return FR_OK;
}
