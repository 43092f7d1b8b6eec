/* A mesh and its side files, read into memory. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "json.h"

typedef struct source {
    fr_file *files; /* The mesh comes first. A box has none, or an empty one before its side files. */
    size_t count;
    char hash[FR_HASH_SIZE];
} source;

/* Reads the mesh, the files in the array of paths `named`, those of the recipe's parameters, and those that a mesh
 * refers to. Any of the three arguments may be NULL. The last files are taken only if they are regular ones under their
 * mesh's folder, and not hidden: a model from a stranger must not get other files sent to a server or embedded in a
 * result. Free `out` even after a failure. */
bool source_read(const char *mesh, const cJSON *named, const fr_recipe *recipe, source *out, failure *error);
void source_free(source *self);

#endif
