/* Tells valid UTF-8 from other bytes. */
#ifndef FR_BASE_UTF8_H
#define FR_BASE_UTF8_H

#include <stddef.h>

/* The length of the valid character at the start of `text`, or 0 if there is none. */
size_t fr_utf8_length(const char *text, size_t size);

/* If `text` starts with a character beyond ASCII at which some readers end a line, its JSON escape. Otherwise NULL. */
const char *fr_utf8_line_break(const char *text);

/* Replaces each byte that is no part of a valid character with '?'. */
void fr_utf8_mend(char *text);

#endif
