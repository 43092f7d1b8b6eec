/* Tells valid UTF-8 from other bytes. */
#ifndef FR_BASE_UTF8_H
#define FR_BASE_UTF8_H

#include <stddef.h>

/* The length of the valid character at the start of `text`, or 0 if there is none. */
size_t fr_utf8_length(const char *text, size_t size);

/* Replaces each byte that is no part of a valid character with '?'. */
void fr_utf8_mend(char *text);

#endif
