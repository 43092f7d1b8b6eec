/* A mesh and its side files, read into memory. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "json.h"

typedef struct source {
    fr_file *files; /* The mesh comes first. A box has none. */
    size_t count;
    char hash[FR_HASH_SIZE];
} source;

/* Reads the mesh, the files in `named`, which is an array of paths or NULL, and those that the mesh refers to. The
 * last are taken only if they are regular files under the mesh's folder, and not hidden: a model from a stranger must
 * not get other files sent to a server or embedded in a result. Free `out` even after a failure. */
bool source_read(const char *mesh, const cJSON *named, source *out, failure *error);
void source_free(source *self);

#endif
