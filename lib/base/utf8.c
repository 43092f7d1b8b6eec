#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

size_t fr_utf8_length(const char *text, size_t size)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (size == 0)
        return 0;
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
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
