/* A build's list of assets. */
#ifndef CLI_MANIFEST_H
#define CLI_MANIFEST_H

#include "command.h"

typedef struct manifest {
    task *tasks;
    size_t count;
} manifest;

/* Checks every asset, and prints the fault of each. Free `out` even after a failure. */
bool manifest_read(const command *asked, manifest *out, failure *error);
void manifest_free(manifest *self);

#endif
