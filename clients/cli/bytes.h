/* Bytes that grow, and the files and paths that they come from. Texts that are returned are the caller's to free. */
#ifndef CLI_BYTES_H
#define CLI_BYTES_H

#include "failure.h"

/* Zeroed, it is empty. Once anything is appended, a terminator follows the data. */
typedef struct bytes {
    char *data;
    size_t size, capacity;
} bytes;

void bytes_append(bytes *self, const void *data, size_t size);
fr_sink bytes_sink(bytes *self);
void bytes_free(bytes *self);

/* Leaves `out` empty on failure. */
bool bytes_read_file(const char *path, bytes *out, failure *error);

__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);

const char *path_base(const char *path);
char *path_folder(const char *path);

/* An absolute `path` stays as it is. */
char *path_join(const char *folder, const char *path);

/* As path_join, for a path from a recipe or manifest, in which a backslash is a slash. */
char *path_join_portable(const char *folder, const char *path);

/* One absolute spelling, free of links, for a file that need not exist. */
char *path_resolve(const char *path);

#endif
