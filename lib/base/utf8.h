/* Tells valid UTF-8 from other bytes, and folds names for comparing. */
#ifndef FR_BASE_UTF8_H
#define FR_BASE_UTF8_H

#include <stddef.h>

/* The length of the valid character at the start of `text`, or 0 if there is none. */
size_t fr_utf8_length(const char *text, size_t size);

/* If `text` starts with a character beyond ASCII at which some readers end a line, its JSON escape. Otherwise NULL. */
const char *fr_utf8_line_break(const char *text);

/* Replaces each byte that is no part of a valid character with '?'. */
void fr_utf8_mend(char *text);

/* The room that the folded form of `size` bytes may need, with its terminator. */
#define FR_FOLDED_SIZE(size) (3 * (size) + 1)

/* Writes the one spelling that `text` shares with all that differ from it only in case or Unicode form: case-folded and
 * composed (NFC). Bytes that are no part of a valid character stay as they are. */
void fr_utf8_fold(const char *text, char *folded);

#endif
