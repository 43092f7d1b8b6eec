#include "read/text.h"

#include <string.h>

enum {
    MOST_QUOTED_BYTES = 40,
    SNIFFED_BYTES = 16,
    REPLACEMENT_CHARACTER = 0xfffd
};

/* `high` is where a unit has its more significant byte: 0 or 1. */
static uint32_t unit_at(const unsigned char *bytes, size_t index, size_t high)
{
    return (uint32_t)bytes[2 * index + high] << 8 | bytes[2 * index + 1 - high];
}

/* Without a mark, UTF-16 shows by opening with printable ASCII in every other byte. */
static bool is_unmarked_utf16(const unsigned char *bytes, size_t size, size_t high)
{
    if (size < SNIFFED_BYTES || size % 2)
        return false;
    for (size_t i = 0; i < SNIFFED_BYTES / 2; i++) {
        uint32_t unit = unit_at(bytes, i, high);
        if (unit > '~' || (unit < ' ' && !fr_text_is_space((char)unit)))
            return false;
    }
    return true;
}

static char *put_utf8(char *out, uint32_t code)
{
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

static fr_status convert_utf16(fr_arena *arena, const unsigned char *bytes, size_t size, size_t high, fr_text *text)
{
    if (size % 2)
        return fr_fail(arena->context, FR_ERR_MESH, "truncated_file",
                       "The file is UTF-16 text that stops in the middle of a character. Send the whole file.");
    size_t count = size / 2, room = count;
    for (size_t i = 0; i < count; i++)
        room += unit_at(bytes, i, high) < 0x80 ? 0 : 2;
    char *out = fr_arena_array(arena, room, 1);
    if (!out)
        return FR_ERR_MEMORY;
    text->start = out;
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_tick(arena->context, i, count));
        uint32_t code = unit_at(bytes, i, high);
        if ((code & 0xfc00) == 0xd800 && i + 1 < count && (unit_at(bytes, i + 1, high) & 0xfc00) == 0xdc00)
            code = 0x10000 + ((code & 0x3ff) << 10 | (unit_at(bytes, ++i, high) & 0x3ff));
        else if ((code & 0xf800) == 0xd800)
            code = REPLACEMENT_CHARACTER;
        out = put_utf8(out, code);
    }
    text->end = out;
    return FR_OK;
}

fr_status fr_text_decode(fr_arena *arena, const void *bytes, size_t size, fr_text *text)
{
    const char *start = size ? bytes : "";
    const unsigned char *units = (const unsigned char *)start;
    for (size_t high = 0; high < 2; high++) {
        if (size >= 2 && unit_at(units, 0, high) == 0xfeff)
            return convert_utf16(arena, units + 2, size - 2, high, text);
        if (is_unmarked_utf16(units, size, high))
            return convert_utf16(arena, units, size, high, text);
    }
    *text = (fr_text){start, start + size};
    if (fr_text_starts_with(*text, "\xef\xbb\xbf"))
        text->start += 3;
    return FR_OK;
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
