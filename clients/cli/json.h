/* What the client adds to cJSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <cJSON.h>

#include "failure.h"

/* Returns NULL on failure. */
cJSON *json_read_object(const char *path, failure *error);

const cJSON *json_member(const cJSON *object, const char *name);

/* A member that is missing or of another type gives "", or 0. */
const char *json_text(const cJSON *object, const char *name);
double json_number(const cJSON *object, const char *name);

/* Unlike cJSON's own printing, this keeps every bit of a number. The caller frees the text. */
char *json_print_exactly(const cJSON *value);

#endif
