/* Buffered writing to a sink. The first failure sticks and all that follows is dropped, so a writer checks once, at
 * the end. Numbers never depend on the locale; one that is not finite is written as `null`. */
#ifndef FR_BASE_OUTPUT_H
#define FR_BASE_OUTPUT_H

#include <string.h>

#include "base/context.h"
#include "base/decimal.h"

#define FR_OUTPUT_BUFFER 65536

typedef struct fr_output {
    fr_context *context;
    fr_sink sink;
    fr_status status;
    size_t used;
    /* The state of base/json_writer.h. */
    uint64_t nesting; /* A 1, then a bit for each open container, set for an object. The innermost is lowest. */
    bool needs_comma;
    char buffer[FR_OUTPUT_BUFFER];
} fr_output;

/* A refusal by the sink is recorded in `context` as FR_ERR_WRITE, unless `context` is NULL. */
void fr_output_begin(fr_output *output, fr_context *context, const fr_sink *sink);

/* Hands what is buffered to the sink and returns the output's status. Every writer ends with it. */
fr_status fr_output_flush(fr_output *output);

/* What fr_output_bytes does when the bytes do not fit: they go to the sink from where they lie. */
void fr_output_spill(fr_output *output, const void *bytes, size_t size);

static inline void fr_output_bytes(fr_output *output, const void *bytes, size_t size)
{
    size_t used = output->used;
    if (size > FR_OUTPUT_BUFFER || used > FR_OUTPUT_BUFFER - size) {
        fr_output_spill(output, bytes, size);
        return;
    }
    memcpy(output->buffer + used, bytes, size);
    output->used = used + size;
}

static inline void fr_output_char(fr_output *output, char character)
{
    fr_output_bytes(output, &character, 1);
}

static inline void fr_output_text(fr_output *output, const char *text)
{
    fr_output_bytes(output, text, strlen(text));
}

/* For the hottest text: room for `size` bytes, to be filled through a pointer that stays in a register. */
static inline char *fr_output_reserve(fr_output *output, size_t size)
{
    if (__builtin_expect(output->used > FR_OUTPUT_BUFFER - size, 0))
        fr_output_flush(output);
    return output->buffer + output->used;
}

static inline void fr_output_commit(fr_output *output, const char *end)
{
    output->used = (size_t)(end - output->buffer);
}

/* These return the end of what they wrote. A number needs FR_DECIMAL_SIZE bytes of room. */
__attribute__((always_inline)) static inline char *fr_put_text(char *at, const char *literal)
{
    size_t length = strlen(literal);
    return (char *)memcpy(at, literal, length) + length; // NOLINT(bugprone-not-null-terminated-result)
}

__attribute__((always_inline)) static inline char *fr_put_whole(char *at, uint64_t value)
{
    return at +
           (value < FR_DECIMAL_GROUP ? fr_decimal_print_small((uint32_t)value, at) : fr_decimal_print_whole(value, at));
}

/* A JSON string, with its quotes. Bytes that are not UTF-8 become '?'. */
void fr_output_string(fr_output *output, const char *text);

/* What fr_output_integer does when the value is negative or long, or the buffer nearly full. */
void fr_output_any_integer(fr_output *output, int64_t value);

static inline void fr_output_integer(fr_output *output, int64_t value)
{
    size_t used = output->used;
    if (value < 0 || value >= FR_DECIMAL_GROUP || used > FR_OUTPUT_BUFFER - FR_DECIMAL_SIZE)
        fr_output_any_integer(output, value);
    else
        output->used = used + fr_decimal_print_small((uint32_t)value, output->buffer + used);
}

/* Short decimals that read back as the same float or double. Zero has no sign. */
void fr_output_float(fr_output *output, float value);
void fr_output_double(fr_output *output, double value);

/* Rounded to `digits` significant digits, from 1 to 17, without trailing zeros. */
void fr_output_rounded(fr_output *output, double value, int digits);

#endif
