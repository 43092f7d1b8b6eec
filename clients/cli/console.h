/* Messages and the progress bar, which share the standard error. Any thread may call. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <stdbool.h>
#include <stdio.h>

/* Drops warnings and the bar. */
void console_silence(void);
bool console_shows_progress(void);

void console_progress(const char *label, double share);
void console_clear(void);

void console_error(const char *message);
__attribute__((format(printf, 2, 3))) void console_warn(const char *subject, const char *format, ...);

/* Adds an indented line to the warning before. */
void console_warn_further(const char *subject, const char *detail);

/* Writes text from a model or a server with '?' for each control character, C0 or C1, and for each byte that is not
 * UTF-8. A terminal might obey either. */
void console_write_plain(FILE *stream, const char *text);

double clock_seconds(void);

#endif
