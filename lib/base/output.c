#include "base/output.h"

#include <math.h>

#include "base/utf8.h"

void fr_output_begin(fr_output *output, fr_context *context, const fr_sink *sink)
{
    output->context = context;
    output->sink = *sink;
    output->status = FR_OK;
    output->used = 0;
    output->nesting = 1;
    output->needs_comma = false;
}

static void hand_on(fr_output *output, const char *bytes, size_t size)
{
    if (output->status != FR_OK || size == 0 || output->sink.write(output->sink.user, bytes, size))
        return;
    if (output->context)
        fr_context_record(output->context, FR_ERR_WRITE, "write_failed", NULL,
                          "The output could not be written. Check that its destination is open and has room.");
    output->status = FR_ERR_WRITE;
}

fr_status fr_output_flush(fr_output *output)
{
    size_t size = output->used;
    output->used = 0;
    hand_on(output, output->buffer, size);
    return output->status;
}

void fr_output_spill(fr_output *output, const void *bytes, size_t size)
{
    fr_output_flush(output);
    for (size_t done = 0; done < size && output->status == FR_OK; done += FR_OUTPUT_BUFFER)
        hand_on(output, (const char *)bytes + done, size - done < FR_OUTPUT_BUFFER ? size - done : FR_OUTPUT_BUFFER);
}

static void write_ascii(fr_output *output, unsigned char character)
{
    static const char HEX[] = "0123456789abcdef";
    if (character < ' ') {
        fr_output_text(output, "\\u00");
        fr_output_char(output, HEX[character >> 4]);
        fr_output_char(output, HEX[character & 15]);
        return;
    }
    if (character == '"' || character == '\\')
        fr_output_char(output, '\\');
    fr_output_char(output, (char)character);
}

/* How many characters at the start are ASCII and need no escape. */
static size_t count_plain(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    while (*at >= ' ' && *at < 0x80 && *at != '"' && *at != '\\')
        at++;
    return (size_t)((const char *)at - text);
}

void fr_output_string(fr_output *output, const char *text)
{
    fr_output_char(output, '"');
    for (const char *end = text + strlen(text); text < end;) {
        size_t plain = count_plain(text);
        fr_output_bytes(output, text, plain);
        text += plain;
        if (text == end)
            break;
        size_t length = (unsigned char)*text < 0x80 ? 1 : fr_utf8_length(text, (size_t)(end - text));
        const char *escape = length > 1 ? fr_utf8_line_break(text) : NULL;
        if (escape)
            fr_output_text(output, escape);
        else if (length > 1)
            fr_output_bytes(output, text, length);
        else
            write_ascii(output, length ? (unsigned char)*text : '?');
        text += length ? length : 1;
    }
    fr_output_char(output, '"');
}

/* Writes the sign and returns room for the rest of a number. */
static inline char *begin_number(fr_output *output, bool is_negative)
{
    if (FR_OUTPUT_BUFFER - output->used <= FR_DECIMAL_SIZE)
        fr_output_flush(output);
    output->buffer[output->used] = '-';
    output->used += is_negative;
    return output->buffer + output->used;
}

void fr_output_any_integer(fr_output *output, int64_t value)
{
    char *text = begin_number(output, value < 0);
    output->used += fr_decimal_print_whole(value < 0 ? -(uint64_t)value : (uint64_t)value, text);
}

void fr_output_float(fr_output *output, float value)
{
    fr_output_commit(output, fr_put_float(fr_output_reserve(output, FR_DECIMAL_SIZE), value));
}

void fr_output_double(fr_output *output, double value)
{
    fr_output_commit(output, fr_put_double(fr_output_reserve(output, FR_DECIMAL_SIZE), value));
}

void fr_output_rounded(fr_output *output, double value, int digits)
{
    if (value == 0 || !isfinite(value)) {
        fr_output_double(output, value);
        return;
    }
    char *text = begin_number(output, value < 0);
    output->used += fr_decimal_print(fr_decimal_round(fr_decimal_of_double(fabs(value)), digits), text);
}
