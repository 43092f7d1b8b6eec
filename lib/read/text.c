#include "read/text.h"

#include <iconv.h>
#include <string.h>

enum {
    MOST_QUOTED_BYTES = 40,
    OPENING_BYTES = 16,
    STEP_BYTES = 1 << 16 /* Converted between two looks at whether the call is cancelled. */
};

/* UTF-16 opens with its mark, or else with printable ASCII. `high` is a unit's more significant byte: 0 or 1. */
static bool is_utf16(const char *bytes, size_t size, size_t high)
{
    if (size >= 2 && bytes[high] == '\xfe' && bytes[1 - high] == '\xff')
        return true;
    bool is_ascii = size >= OPENING_BYTES && size % 2 == 0;
    for (size_t i = 0; is_ascii && i < OPENING_BYTES; i += 2) {
        char low = bytes[i + 1 - high];
        is_ascii = !bytes[i + high] && ((low >= ' ' && low <= '~') || fr_text_is_space(low));
    }
    return is_ascii;
}

static fr_status convert(fr_arena *arena, iconv_t converter, fr_text *text)
{
    FR_LIST(char) out = {0};
    char *in = (char *)text->start;
    for (const char *before = NULL; in != before;) {
        size_t left = (size_t)(text->end - in), step = left < STEP_BYTES ? left : STEP_BYTES;
        FR_TRY(fr_context_check(arena->context));
        if (!fr_list_reserve(arena, &out, out.count + left / 2 + step + 1))
            return FR_ERR_MEMORY;
        char *to = out.items + out.count;
        before = in;
        (void)iconv(converter, &in, &step, &to, &(size_t){out.capacity - out.count});
        out.count = (size_t)(to - out.items);
    }
    *text = (fr_text){out.items, out.items + out.count};
    return FR_OK;
}

static fr_status convert_utf16(fr_arena *arena, const char *encoding, fr_text *text)
{
    if (fr_text_size(*text) % 2)
        return fr_fail(arena->context, FR_ERR_MESH, "truncated_file",
                       "The file is UTF-16 text that stops in the middle of a character. Send the whole file.");
    /* Half characters are dropped, not refused, since a binary STL file may have UTF-16 in its header. */
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    if ((intptr_t)converter == -1)
        return fr_fail(arena->context, FR_ERR_MEMORY, "out_of_memory", "The C library cannot load its %s converter.",
                       encoding);
    fr_status status = convert(arena, converter, text);
    iconv_close(converter);
    return status;
}

fr_status fr_text_decode(fr_arena *arena, const void *bytes, size_t size, fr_text *text)
{
    const char *start = size ? bytes : "";
    *text = (fr_text){start, start + size};
    bool is_big_endian = is_utf16(start, size, 0);
    if (is_big_endian || is_utf16(start, size, 1))
        FR_TRY(convert_utf16(arena, is_big_endian ? "UTF-16BE" : "UTF-16LE", text));
    if (fr_text_starts_with(*text, "\xef\xbb\xbf"))
        text->start += 3;
    return FR_OK;
}

fr_status fr_text_convert(const void *bytes, size_t size, const fr_call *call, const fr_sink *sink, fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, 0);
    fr_arena scratch = fr_arena_make(&context);
    fr_text text;
    fr_status status = fr_text_decode(&scratch, bytes, size, &text);
    if (status == FR_OK && !sink->write(sink->user, text.start, fr_text_size(text)))
        status = fr_fail(&context, FR_ERR_WRITE, "write_failed", "The text could not be written.");
    fr_arena_release(&scratch);
    return fr_context_end(&context, status, error);
}

size_t fr_text_line_number(fr_text text, const char *at)
{
    size_t line = 1;
    for (const char *c = text.start; c < at; c++)
        line += *c == '\n' || (*c == '\r' && (c + 1 == text.end || c[1] != '\n'));
    return line;
}

bool fr_text_starts_with(fr_text text, const char *word)
{
    for (const char *at = text.start; *word; at++, word++)
        if (at == text.end || fr_text_lower(*at) != *word)
            return false;
    return true;
}

bool fr_text_is(fr_text text, const char *word)
{
    return fr_text_starts_with(text, word) && fr_text_size(text) == strlen(word);
}

int fr_text_quoted_length(fr_text text)
{
    return fr_text_size(text) < MOST_QUOTED_BYTES ? (int)fr_text_size(text) : MOST_QUOTED_BYTES;
}
