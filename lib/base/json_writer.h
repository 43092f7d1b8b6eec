/* Streams JSON to an output, with no white space. Commas and closing brackets are written for the caller.
 *
 *     fr_json_begin_object(output, NULL);
 *     fr_json_put_integer(output, "mesh", 3);
 *     fr_json_put_doubles(output, "translation", position.at, 3);
 *     fr_json_end(output);
 *
 * `key` names a member of the open object. It is short and needs no escapes, and a literal costs only a few stores.
 * It is NULL for the outermost value, for an item of an array, and after fr_json_put_key. */
#ifndef FR_BASE_JSON_WRITER_H
#define FR_BASE_JSON_WRITER_H

#include <assert.h>

#include "base/output.h"

#define FR_JSON_INLINE __attribute__((always_inline)) static inline

/* Writes the comma and the key, and leaves room in the buffer for a number. Returns the buffer's `used`. */
FR_JSON_INLINE size_t fr_json_begin_value(fr_output *output, const char *key)
{
    size_t length = key ? strlen(key) : 0;
    assert(length < 256);
    if (__builtin_expect(output->used > FR_OUTPUT_BUFFER - FR_DECIMAL_SIZE - sizeof ",\"\":" - length, 0))
        fr_output_flush(output);
    size_t used = output->used + output->needs_comma;
    output->buffer[output->used] = ',';
    if (key) {
        output->buffer[used] = '"';
        memcpy(output->buffer + used + 1, key, length);
        memcpy(output->buffer + used + 1 + length, "\":", 2); // NOLINT(bugprone-not-null-terminated-result)
        used += length + 3;
    }
    output->needs_comma = true;
    return output->used = used;
}

FR_JSON_INLINE void fr_json_begin(fr_output *output, const char *key, bool is_object)
{
    assert(output->nesting >> 63 == 0);
    size_t used = fr_json_begin_value(output, key);
    output->buffer[used] = is_object ? '{' : '[';
    output->used = used + 1;
    output->nesting = output->nesting << 1 | is_object;
    output->needs_comma = false;
}

FR_JSON_INLINE void fr_json_begin_object(fr_output *output, const char *key)
{
    fr_json_begin(output, key, true);
}

FR_JSON_INLINE void fr_json_begin_array(fr_output *output, const char *key)
{
    fr_json_begin(output, key, false);
}

/* Closes the innermost object or array. */
static inline void fr_json_end(fr_output *output)
{
    assert(output->nesting > 1);
    fr_output_char(output, output->nesting & 1 ? '}' : ']');
    output->nesting >>= 1;
    output->needs_comma = true;
}

/* Closes the innermost `count`. */
static inline void fr_json_end_many(fr_output *output, int count)
{
    while (count-- > 0)
        fr_json_end(output);
}

FR_JSON_INLINE void fr_json_put_integer(fr_output *output, const char *key, uint64_t value)
{
    size_t used = fr_json_begin_value(output, key);
    fr_output_commit(output, fr_put_whole(output->buffer + used, value));
}

FR_JSON_INLINE void fr_json_put_float(fr_output *output, const char *key, float value)
{
    fr_output_commit(output, fr_put_float(output->buffer + fr_json_begin_value(output, key), value));
}

FR_JSON_INLINE void fr_json_put_double(fr_output *output, const char *key, double value)
{
    fr_output_commit(output, fr_put_double(output->buffer + fr_json_begin_value(output, key), value));
}

/* Room for `size` bytes of a value that has no key, which is ended with fr_output_commit. */
FR_JSON_INLINE char *fr_json_reserve(fr_output *output, size_t size)
{
    char *at = fr_output_reserve(output, size + 1);
    *at = ',';
    at += output->needs_comma;
    output->needs_comma = true;
    return at;
}

FR_JSON_INLINE void fr_json_put_doubles(fr_output *output, const char *key, const double *values, size_t count)
{
    fr_json_begin_array(output, key);
    for (size_t i = 0; i < count; i++)
        fr_json_put_double(output, NULL, values[i]);
    fr_json_end(output);
}

/* `json` is the text of one value. */
FR_JSON_INLINE void fr_json_put_raw(fr_output *output, const char *key, const char *json)
{
    fr_json_begin_value(output, key);
    fr_output_text(output, json);
}

FR_JSON_INLINE void fr_json_put_bool(fr_output *output, const char *key, bool value)
{
    fr_json_put_raw(output, key, value ? "true" : "false");
}

/* A string that needs no escapes. A literal costs only a few stores. */
FR_JSON_INLINE void fr_json_put_word(fr_output *output, const char *key, const char *word)
{
    size_t used = fr_json_begin_value(output, key), length = strlen(word);
    assert(length + 2 <= FR_DECIMAL_SIZE);
    output->buffer[used] = '"';
    memcpy(output->buffer + used + 1, word, length);
    output->buffer[used + 1 + length] = '"';
    output->used = used + length + 2;
}

/* NULL is written as null. Bytes that are not UTF-8 become '?'. */
FR_JSON_INLINE void fr_json_put_string(fr_output *output, const char *key, const char *text)
{
    fr_json_begin_value(output, key);
    if (text)
        fr_output_string(output, text);
    else
        fr_output_text(output, "null");
}

/* A key of any text, or one whose value another function writes. */
static inline void fr_json_put_key(fr_output *output, const char *key)
{
    fr_json_put_string(output, NULL, key);
    fr_output_char(output, ':');
    output->needs_comma = false;
}

#endif
