#include "base/utf8.h"

#include <assert.h>
#include <string.h>
#include <utf8proc.h>

enum {
    MOST_CLUSTER_CODES = 32, /* Sorting a letter's accents takes quadratic time, so a longer run is folded in pieces. */
    MOST_CODES_PER_CODE = 4  /* After folding and decomposing. */
};

static size_t read_code(const char *text, size_t size, utf8proc_int32_t *code)
{
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, code);
    return length > 0 ? (size_t)length : 0;
}

size_t fr_utf8_length(const char *text, size_t size)
{
    utf8proc_int32_t code;
    return read_code(text, size, &code);
}

const char *fr_utf8_line_break(const char *text)
{
    if (strncmp(text, "\xc2\x85", 2) == 0)
        return "\\u0085";
    if (strncmp(text, "\xe2\x80\xa8", 3) == 0)
        return "\\u2028";
    return strncmp(text, "\xe2\x80\xa9", 3) == 0 ? "\\u2029" : NULL;
}

void fr_utf8_mend(char *text)
{
    size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        size_t length = fr_utf8_length(text + at, size - at);
        if (length == 0)
            text[at++] = '?';
        at += length;
    }
}

/* The length of the first character with the accents that follow it, or 0 if it is not valid. */
static size_t cluster_length(const char *text, size_t size)
{
    size_t at = 0;
    utf8proc_int32_t previous = 0, code;
    for (int count = 0; count < MOST_CLUSTER_CODES; count++, previous = code) {
        size_t length = read_code(text + at, size - at, &code);
        if (length == 0 || (count && utf8proc_grapheme_break(previous, code)))
            break;
        at += length;
    }
    return at;
}

/* Returns the length that it wrote. Unlike utf8proc_map, it allocates nothing. */
static size_t fold_cluster(const char *text, size_t size, char *folded)
{
    const utf8proc_option_t options = UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_STABLE;
    utf8proc_int32_t codes[MOST_CLUSTER_CODES * MOST_CODES_PER_CODE + 1];
    const utf8proc_ssize_t room = sizeof codes / sizeof *codes - 1;
    utf8proc_ssize_t count =
        utf8proc_decompose((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, codes, room, options);
    assert(count > 0 && count <= room);
    size_t length = (size_t)utf8proc_reencode(codes, count, options);
    assert(length < FR_FOLDED_SIZE(size));
    memcpy(folded, codes, length);
    return length;
}

void fr_utf8_fold(const char *text, char *folded)
{
    for (const char *end = text + strlen(text); text < end;) {
        bool is_plain = ((text[0] | text[1]) & 0x80) == 0;
        size_t length = is_plain ? 0 : cluster_length(text, (size_t)(end - text));
        if (length)
            folded += fold_cluster(text, length, folded);
        else
            *folded++ = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        text += length ? length : 1;
    }
    *folded = '\0';
}
