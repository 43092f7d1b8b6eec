/* Lines for stderr. A thread of its own writes them, so a reader that is slow or gone costs lines, never time. */
#ifndef SERVER_BASE_LOGGER_H
#define SERVER_BASE_LOGGER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct logger logger;

logger *logger_create(void);

/* Returns false if the line was dropped for lack of room. */
bool logger_write(logger *self, const char *line, size_t size);

/* Gives the last lines a moment to be written. Accepts NULL. Only the end of the process may follow. */
void logger_destroy(logger *self);

#endif
