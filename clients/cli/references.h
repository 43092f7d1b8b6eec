/* The names of other files, as a model spells them. */
#ifndef CLI_REFERENCES_H
#define CLI_REFERENCES_H

#include "fracture.h"

typedef struct reference_visitor {
    /* Returns whether the file was found. Where a name's bounds are unclear, each reading is offered until one is. */
    bool (*visit)(void *user, const char *name, bool is_library);
    void *user;
} reference_visitor;

/* A terminator must follow the file's bytes. */
void references_in_mesh(fr_file mesh, const reference_visitor *visitor);
void references_in_library(fr_file library, const reference_visitor *visitor);

#endif
