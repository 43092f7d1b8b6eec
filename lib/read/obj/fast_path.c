/* The fast path for runs of plain OBJ lines, as exporters write nearly all of them. A long run is scanned in several
 * chunks at once. Anything unusual ends the run and is left to parser.c, which alone reports faults. */
#include <assert.h>
#include <float.h>
#include <string.h>

#include "base/decimal.h"
#include "base/parallel.h"
#include "base/simd.h"
#include "read/obj/parser.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Digits are loaded eight at a time");

/* So that each form gets a loop of its own. */
#define FORM_INLINE static inline __attribute__((always_inline))

enum {
    LOOKAHEAD_BYTES = 128, /* Must be readable from where a line, or a number in it, starts. */
    WORD_BYTES = 8,        /* Must be readable before that. */
    CHUNK_BYTES = 1 << 15,
    CHUNKS_PER_LANE = 8,
    MOST_CORNERS = 4,
    SHORTEST_LINE = sizeof "vt 0 0",
    MOST_LINE_BYTES = MOST_CORNERS * FR_OBJ_LIST_COUNT * sizeof(uint32_t), /* That one line can turn into. */
    MOST_GROWTH = 3 /* Of text as it turns into items: "v 0 0 0" becomes three doubles. */
};

#define WORD_OF_ONE (UINT64_C(1) << 56)

/* Where the runs of digits in some bytes end. With these known, no number waits for the one before it. */
typedef struct window {
    const char *start;
    uint64_t ends; /* A bit for each byte that is no digit but follows one, until it is taken. */
} window;

/* `size` is 32 or 64. The last bit ends a run that is cut off. Three plain numbers end before it. */
FORM_INLINE window look_at(const char *start, int size)
{
    typedef uint8_t wrapping_bytes __attribute__((vector_size(16)));
    uint64_t others = 0;
#pragma GCC unroll 4
    for (int i = 0; i < size; i += 16) {
        wrapping_bytes bytes = (wrapping_bytes)((const fr_sixteen_bytes *)(start + i))[0];
        others |= fr_bytes_signs((fr_sixteen_bytes)((bytes - '0') | ('9' - bytes))) << i;
    }
    return (window){start, (others & ~others << 1) | UINT64_C(1) << 63};
}

/* Takes the next run of digits, and moves `*at` past it. False unless it starts at `*at` and has at most `most` digits,
 * which is at most 8. The word has a digit in each byte, and the units in the highest. */
FORM_INLINE bool take_digits(window *view, const char **at, size_t most, uint64_t *word)
{
    static const uint8_t masks[2 * WORD_BYTES] = {[WORD_BYTES] = 15, 15, 15, 15, 15, 15, 15, 15};
    const char *end = view->start + (unsigned)__builtin_ctzll(view->ends);
    size_t count = (size_t)(end - *at);
    view->ends &= view->ends - 1;
    if (count - 1 >= most || (uint8_t)(**at - '0') > 9)
        return false;
    uint64_t bytes, mask;
    memcpy(&bytes, end - WORD_BYTES, sizeof bytes);
    memcpy(&mask, masks + count, sizeof mask);
    *word = bytes & mask;
    *at = end;
    return true;
}

/* Neighbouring digits are joined into pairs, fours and the whole, each by one product. */
FORM_INLINE fr_four_ints values_of(const uint64_t words[4])
{
    typedef uint64_t two_words __attribute__((vector_size(16)));
    fr_four_ints fours[2];
#pragma GCC unroll 2
    for (size_t i = 0; i < 2; i++) {
        fr_eight_shorts pairs = (fr_eight_shorts)(two_words){words[2 * i], words[2 * i + 1]} * (1 + (10 << 8)) >> 8;
        fours[i] = fr_four_join_halves((fr_four_ints)pairs, 100);
    }
    return fr_four_join_halves(__builtin_shufflevector(fours[0], fours[1], 0, 2, 4, 6) |
                                   __builtin_shufflevector(fours[0], fours[1], 1, 3, 5, 7) << 16,
                               10000);
}

/* Each is (whole + fraction / scale) × factor. Up to 15 digits are exact in a double, so one division rounds it. */
typedef struct decimals {
    uint64_t wholes[4], fractions[4];
    double scales[3], factors[3];
} decimals;

static const char *scan_long_number(const char *text, const char *end, double *value)
{
    const char *at = fr_number_parse(text, end, value);
    return at && end - at >= LOOKAHEAD_BYTES && fabs(*value) <= FLT_MAX ? at : NULL;
}

/* A number after one or two blanks. One that is not a plain decimal becomes the factor of a 1. */
FORM_INLINE const char *scan_number(window *view, const char *text, const char *end, decimals *out, int i)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}, signs[] = {1, -1};
    if (*text++ != ' ')
        return NULL;
    if (__builtin_expect(*text == ' ', 0))
        text++;
    size_t is_negative = *text == '-';
    const char *at = text + is_negative;
    if (__builtin_expect(take_digits(view, &at, 7, &out->wholes[i]) && *at++ == '.', 1)) {
        const char *first = at;
        if (__builtin_expect(take_digits(view, &at, 8, &out->fractions[i]) && (unsigned char)*at <= ' ', 1)) {
            out->scales[i] = powers[at - first];
            out->factors[i] = signs[is_negative];
            return at;
        }
    }
    double value = 0;
    at = scan_long_number(text, end, &value);
    out->wholes[i] = WORD_OF_ONE;
    out->fractions[i] = 0;
    out->factors[i] = value;
    *view = look_at(at ? at : text, 64);
    return at;
}

/* The next line, if this one ends here or after a blank. Otherwise NULL. */
static inline const char *skip_line_end(const char *at)
{
    if (__builtin_expect(*at == '\n', 1))
        return at + 1;
    at += *at == ' ';
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

/* Returns the next line, or NULL. A UV may have a third number. */
FORM_INLINE const char *scan_item(const char *at, const char *end, fr_obj_list list, double numbers[3])
{
    window view = look_at(at, 64);
    decimals all = {.scales = {1, 1, 1}};
    if (*at++ != 'v' || (list != FR_OBJ_POINT && *at++ != (list == FR_OBJ_UV ? 't' : 'n')))
        return NULL;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        if (i == 2 && list == FR_OBJ_UV && skip_line_end(at))
            break;
        at = scan_number(&view, at, end, &all, i);
        if (!at)
            return NULL;
    }
    fr_four_ints wholes = values_of(all.wholes), fractions = values_of(all.fractions);
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        numbers[i] = (wholes[i] * all.scales[i] + fractions[i]) / all.scales[i] * all.factors[i];
    return skip_line_end(at);
}

FORM_INLINE void scan_items(fr_obj_list list, const char *limit, const char *end, fr_obj_chunk *chunk)
{
    const char *at = chunk->start;
    size_t count = 0;
    for (const char *next; at < limit; at = next, count++) {
        double spare[3], *numbers = list == FR_OBJ_POINT ? ((fr_vec3 *)chunk->items)[count].at : spare;
        next = scan_item(at, end, list, numbers);
        if (!next)
            break;
        if (list != FR_OBJ_POINT)
            ((fr_obj_value *)chunk->items)[count] = fr_obj_value_make(list == FR_OBJ_UV, numbers);
    }
    chunk->stop = at;
    chunk->line_count = count;
}

/* Takes a blank and a corner, and leaves a word for each of its indices. A window holds three indices. */
FORM_INLINE bool take_corner(window *view, const char **at, size_t corner, bool has_uv, bool has_normal,
                             uint64_t *words)
{
    if (has_uv || has_normal || corner % 3 == 0)
        *view = look_at(*at, 32);
    if (*(*at)++ != ' ' || !take_digits(view, at, 8, words++))
        return false;
    if ((has_uv || has_normal) && *(*at)++ != '/')
        return false;
    if (has_uv && !take_digits(view, at, 8, words++))
        return false;
    return !has_normal || (*(*at)++ == '/' && take_digits(view, at, 8, words));
}

FORM_INLINE void scan_faces(fr_obj_form form, bool has_uv, bool has_normal, const char *limit, fr_obj_chunk *chunk)
{
    const size_t width = (size_t)1 + has_uv + has_normal;
    fr_four_ints highest[FR_OBJ_LIST_COUNT];
    for (size_t i = 0; i < MOST_CORNERS * width; i++)
        highest[i / 4][i % 4] = (int32_t)form.highest[i % width && !has_uv ? FR_OBJ_NORMAL : i % width];
    const char *line = chunk->start;
    uint32_t *indices = chunk->items;
    uint8_t *corner_counts = chunk->corner_counts;
    while (line < limit && *line == 'f') {
        const char *at = line + 1;
        window view;
        uint64_t words[MOST_CORNERS * FR_OBJ_LIST_COUNT] = {0};
        bool is_plain = true;
#pragma GCC unroll 3
        for (size_t i = 0; i < 3; i++) {
            is_plain = is_plain && take_corner(&view, &at, i, has_uv, has_normal, words + i * width);
            words[3 * width + i] = WORD_OF_ONE;
        }
        bool is_quad = at[0] == ' ' && at[1] > ' ';
        if (!is_plain || (is_quad && !take_corner(&view, &at, 3, has_uv, has_normal, words + 3 * width)))
            break;
        fr_four_ints faults = {0};
#pragma GCC unroll 3
        for (size_t i = 0; i < width; i++) {
            fr_four_ints numbers = values_of(words + 4 * i);
            ((fr_four_ints *)indices)[i] = numbers - 1;
            faults |= (numbers - 1) | (highest[i] - numbers);
        }
        at = skip_line_end(at);
        if (!at || fr_four_signs(faults))
            break;
        indices += width * (*corner_counts++ = is_quad ? 4 : 3);
        line = at;
    }
    chunk->stop = line;
    chunk->line_count = (size_t)(corner_counts - chunk->corner_counts);
    chunk->corner_count = (size_t)(indices - (uint32_t *)chunk->items) / width;
}

/* Scans from the start of the chunk for as long as lines have the form. `end` is that of the text. */
static void scan_lines(const fr_obj_form *form, const char *end, fr_obj_chunk *chunk)
{
    assert(chunk->start <= chunk->limit && chunk->limit <= end);
    const char *limit = end - chunk->limit < LOOKAHEAD_BYTES ? end - LOOKAHEAD_BYTES : chunk->limit;
    bool has_uv = form->has_list[FR_OBJ_UV], has_normal = form->has_list[FR_OBJ_NORMAL];
    if (form->is_face && has_uv && has_normal)
        scan_faces(*form, true, true, limit, chunk);
    else if (form->is_face && has_uv)
        scan_faces(*form, true, false, limit, chunk);
    else if (form->is_face && has_normal)
        scan_faces(*form, false, true, limit, chunk);
    else if (form->is_face)
        scan_faces(*form, false, false, limit, chunk);
    else if (form->list == FR_OBJ_POINT)
        scan_items(FR_OBJ_POINT, limit, end, chunk);
    else if (form->list == FR_OBJ_UV)
        scan_items(FR_OBJ_UV, limit, end, chunk);
    else
        scan_items(FR_OBJ_NORMAL, limit, end, chunk);
}

/* Sets the form, except its `highest`, from the line at `at`. False if no plain line starts that way. */
static bool guess_form(const char *at, fr_obj_form *form)
{
    *form = (fr_obj_form){.is_face = at[0] == 'f'};
    if (at[0] == 'v') {
        form->list = at[1] == 't' ? FR_OBJ_UV : at[1] == 'n' ? FR_OBJ_NORMAL : FR_OBJ_POINT;
        return true;
    }
    if (!form->is_face)
        return false;
    at++;
    for (int list = 0; list < FR_OBJ_LIST_COUNT && *at == (list ? '/' : ' '); list++) {
        window view = look_at(++at, 32);
        form->has_list[list] = take_digits(&view, &at, 8, &(uint64_t){0});
    }
    return form->has_list[FR_OBJ_POINT];
}

/* ---- Runs of lines ---- */

/* Allocates room for all the lines that can start within so many bytes. */
static fr_status allocate_chunk(fr_arena *arena, size_t bytes, fr_obj_chunk *chunk)
{
    chunk->items = fr_arena_array(arena, MOST_GROWTH * bytes + MOST_LINE_BYTES, 1);
    chunk->corner_counts = fr_arena_array(arena, bytes / SHORTEST_LINE + 1, 1);
    return chunk->items && chunk->corner_counts ? FR_OK : FR_ERR_MEMORY;
}

/* A plain face refers only to earlier items, so it needs no later range check, and leaves no gap in a list of
 * corners. */
static bool find_form(const fr_obj_parser *parser, fr_obj_form *form)
{
    if (parser->text.end - parser->at <= LOOKAHEAD_BYTES || parser->at - parser->text.start < WORD_BYTES ||
        !guess_form(parser->at, form))
        return false;
    if (!form->is_face)
        return parser->decimal_mark == '.';
    for (int list = 0; list < FR_OBJ_LIST_COUNT; list++) {
        size_t length = fr_obj_list_length(parser, list);
        bool has_gap = parser->obj->corners[list].count != parser->obj->corners[FR_OBJ_POINT].count;
        form->highest[list] = has_gap ? 0 : (uint32_t)(length < INT32_MAX ? length : INT32_MAX);
    }
    return parser->material != FR_NONE;
}

static fr_status append_items(fr_obj_parser *parser, fr_obj_list list, const fr_obj_chunk *chunk)
{
    size_t count = chunk->line_count;
    if (list == FR_OBJ_POINT) {
        fr_vec3 *positions;
        FR_TRY(fr_builder_add_positions(parser->builder, count, &positions));
        memcpy(positions, chunk->items, count * sizeof *positions);
        return FR_OK;
    }
    fr_obj_values *values = list == FR_OBJ_UV ? &parser->obj->uvs : &parser->obj->normals;
    size_t held = values->count;
    if (!fr_list_resize(&parser->builder->scratch, values, held + count))
        return FR_ERR_MEMORY;
    memcpy(values->items + held, chunk->items, count * sizeof *values->items);
    return FR_OK;
}

static fr_status append_indices(fr_obj_parser *parser, int list, const uint32_t *indices, size_t step, size_t count)
{
    size_t held = parser->obj->corners[list].count;
    if (!fr_list_resize(&parser->builder->scratch, &parser->obj->corners[list], held + count))
        return FR_ERR_MEMORY;
    uint32_t *out = parser->obj->corners[list].items + held, highest = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t index = out[i] = indices[i * step];
        highest = index > highest ? index : highest;
    }
    parser->highest[list] = highest < parser->highest[list] ? parser->highest[list] : (size_t)highest + 1;
    return FR_OK;
}

static fr_status append_faces(fr_obj_parser *parser, const bool *has_list, const fr_obj_chunk *chunk)
{
    const uint32_t *indices = chunk->items;
    size_t step = (size_t)1 + has_list[FR_OBJ_UV] + has_list[FR_OBJ_NORMAL], held = parser->obj->faces.count;
    for (int list = 0; list < FR_OBJ_LIST_COUNT; list++)
        if (has_list[list])
            FR_TRY(append_indices(parser, list, indices++, step, chunk->corner_count));
    if (!fr_list_resize(&parser->builder->scratch, &parser->obj->faces, held + chunk->line_count))
        return FR_ERR_MEMORY;
    fr_obj_face *faces = parser->obj->faces.items + held;
    uint32_t material = parser->material;
    for (size_t f = 0; f < chunk->line_count; f++)
        faces[f] = (fr_obj_face){chunk->corner_counts[f], material};
    return FR_OK;
}

/* Looks ahead as far as the run has lasted, so that at most half of the scanning is wasted. */
static size_t count_chunks(const fr_obj_runs *runs, const fr_context *context)
{
    size_t lanes = fr_parallel_lanes(context), most = lanes > 1 ? CHUNKS_PER_LANE * lanes : 1;
    most = most < FR_OBJ_MOST_CHUNKS ? most : FR_OBJ_MOST_CHUNKS;
    return runs->whole_count < most ? runs->whole_count + 1 : most;
}

/* Lays chunks end to end, each from the start of a line. */
static fr_status lay_chunks(fr_obj_runs *runs, fr_obj_parser *parser, size_t *count)
{
    size_t wanted = count_chunks(runs, parser->builder->context);
    assert(wanted >= 1 && wanted <= FR_OBJ_MOST_CHUNKS);
    size_t room = fr_text_size(parser->text) < CHUNK_BYTES ? fr_text_size(parser->text) : CHUNK_BYTES;
    const char *start = parser->at;
    for (*count = 0;;) {
        size_t left = (size_t)(runs->end - start), bytes = left < CHUNK_BYTES ? left : CHUNK_BYTES;
        fr_obj_chunk *chunk = &runs->chunks[(*count)++];
        if (*count > runs->made_count) {
            runs->made_count++;
            FR_TRY(allocate_chunk(&parser->builder->scratch, room, chunk));
        }
        chunk->start = start;
        chunk->limit = start + bytes;
        if (*count == wanted || left - bytes < LOOKAHEAD_BYTES)
            return FR_OK;
        const char *line_end = memchr(chunk->limit - 1, '\n', LOOKAHEAD_BYTES);
        if (!line_end)
            return FR_OK;
        start = line_end + 1;
    }
}

static fr_status scan_chunk(void *job, size_t index, size_t end, unsigned lane)
{
    (void)end;
    (void)lane;
    fr_obj_runs *runs = job;
    scan_lines(&runs->form, runs->end, &runs->chunks[index]);
    return FR_OK;
}

fr_status fr_obj_fast_path(fr_obj_runs *runs, fr_obj_parser *parser)
{
    if (!find_form(parser, &runs->form)) {
        runs->whole_count = 0;
        return FR_OK;
    }
    runs->end = parser->text.end;
    size_t count;
    FR_TRY(lay_chunks(runs, parser, &count));
    FR_TRY(count > 1 ? fr_parallel_within(parser->builder->context, count, 1, scan_chunk, runs)
                     : scan_chunk(runs, 0, 1, 0));
    /* A chunk counts only if all lines before it were plain. */
    for (size_t i = 0; i < count && runs->chunks[i].start == parser->at; i++) {
        const fr_obj_chunk *chunk = &runs->chunks[i];
        if (chunk->line_count)
            FR_TRY(runs->form.is_face ? append_faces(parser, runs->form.has_list, chunk)
                                      : append_items(parser, runs->form.list, chunk));
        parser->at = chunk->stop;
        runs->whole_count = chunk->stop >= chunk->limit ? runs->whole_count + 1 : 0;
    }
    return FR_OK;
}
