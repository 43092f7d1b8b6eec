/* Strict JSON (RFC 8259). cJSON lets repeated members, trailing text, broken UTF-8 and infinite numbers through, and
 * its trees are many times the size of their text. So a text is checked first, and large values are read in place. */
#ifndef FR_BASE_JSON_H
#define FR_BASE_JSON_H

#include <cjson/cJSON.h>

#include "base/arena.h"

#define FR_JSON_MOST_DEPTH 64

/* A text, and how faults in it are reported. */
typedef struct fr_json_source {
    const char *text;
    size_t size;
    const char *title; /* Opens a message: "The glTF file". */
    fr_status status;
    const char *code;
    const char *parameter; /* May be NULL. */
} fr_json_source;

/* The span of one value, without the space around it. It is empty if there is no such value. */
typedef struct fr_json {
    const char *text, *end;
} fr_json;

typedef enum fr_json_kind {
    FR_JSON_MISSING,
    FR_JSON_NULL,
    FR_JSON_BOOLEAN,
    FR_JSON_NUMBER,
    FR_JSON_STRING,
    FR_JSON_ARRAY,
    FR_JSON_OBJECT,
} fr_json_kind;

typedef FR_LIST(double) fr_number_list;

/* All that follows a byte order mark and leading space, unchecked. It is safe to walk, to see what a text is meant to
 * be, and the walk ends where the text stops making sense. */
fr_json fr_json_peek(const void *bytes, size_t size);

/* Checks the whole text. Besides bad syntax it refuses repeated members, deep nesting, numbers beyond a double's
 * range, and strings that hold U+0000 or are not Unicode. */
fr_status fr_json_check(fr_context *context, const fr_json_source *source, fr_json *root);

/* Fails with "<title>, line L, column C: <problem>. Found <text>." for the byte at `at`. */
fr_status fr_json_fail(fr_context *context, const fr_json_source *source, const char *at, const char *problem);

fr_json_kind fr_json_kind_of(fr_json value);

/* Step through an array or an object. `rest` starts as a copy of it; false at the end. A name is a string value. */
bool fr_json_next_item(fr_json *rest, fr_json *item);
bool fr_json_next_member(fr_json *rest, fr_json *name, fr_json *value);

/* Empty if `object` is none or has no such member. */
fr_json fr_json_member(fr_json object, const char *name);

/* Whether the value is a string that spells `text`. */
bool fr_json_equals(fr_json value, const char *text);

/* Decodes a checked string. NULL if there is no memory. */
char *fr_json_string(fr_arena *arena, fr_json string);

/* Appends the numbers of a checked array. If `width` is not 0, the array may instead hold rows of exactly that many
 * numbers, and a flat one must fill its last row. Fails if there are more than `most` numbers. */
fr_status fr_json_numbers(fr_arena *arena, const fr_json_source *source, fr_json array, size_t width, size_t most,
                          fr_number_list *numbers);

typedef struct fr_json_tree {
    cJSON *root;
    size_t charged_bytes;
} fr_json_tree;

/* Builds the tree of a checked value and counts it against the budget until it is released. Releasing is safe after a
 * failure too. */
fr_status fr_json_parse(fr_context *context, fr_json value, fr_json_tree *tree);
void fr_json_release(fr_context *context, fr_json_tree *tree);

#endif
