/* The numbers, strings and identifiers of usda. */
#include <stdarg.h>
#include <stdio.h>

#include "write/usd/usd.h"

enum {
    MOST_PRINTED_BYTES = 1024,
    MOST_KEPT_BYTES = 64, /* Of a user's name in an identifier, which every mesh repeats. */
    MOST_SUFFIX_BYTES = 24,
};

void fr_usd_print(fr_output *output, const char *format, ...)
{
    char text[MOST_PRINTED_BYTES];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert(length >= 0 && length < MOST_PRINTED_BYTES);
    (void)length;
    fr_output_text(output, text);
}

/* Writes the value if it is not finite, and says whether it did. */
static bool write_special(fr_output *output, double value)
{
    if (isfinite(value))
        return false;
    fr_output_text(output, isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return true;
}

void fr_usd_write_floats(fr_output *output, const float *values, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        if (count > 1)
            fr_output_char(output, k == 0 ? '(' : ',');
        if (!write_special(output, values[k]))
            fr_output_float(output, values[k]);
    }
    if (count > 1)
        fr_output_char(output, ')');
}

void fr_usd_put(fr_output *output, const char *attribute, const double *values, size_t count)
{
    fr_output_text(output, attribute);
    fr_output_text(output, count > 1 ? " = (" : " = ");
    for (size_t k = 0; k < count; k++) {
        if (k > 0)
            fr_output_char(output, ',');
        if (!write_special(output, values[k]))
            fr_output_rounded(output, values[k], 9);
    }
    fr_output_text(output, count > 1 ? ")\n" : "\n");
}

static bool write_escaped(void *user, const void *bytes, size_t size)
{
    fr_output *output = user;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = ((const unsigned char *)bytes)[i];
        if (byte < ' ' || byte == 0x7f) {
            fr_usd_print(output, "\\%03o", byte);
            continue;
        }
        if (byte == '\'' || byte == '\\')
            fr_output_char(output, '\\');
        fr_output_char(output, (char)byte);
    }
    return output->status == FR_OK;
}

fr_sink fr_usd_string_sink(fr_output *output)
{
    return (fr_sink){write_escaped, output};
}

/* Identifiers are kept to ASCII, since USD before 24.03 takes no others. */
static size_t make_identifier(const char *wanted, char *name)
{
    size_t length = 0;
    if (!*wanted || fr_is_digit(*wanted))
        name[length++] = '_';
    for (; *wanted && length < MOST_KEPT_BYTES; wanted++) {
        bool is_letter = (*wanted >= 'a' && *wanted <= 'z') || (*wanted >= 'A' && *wanted <= 'Z');
        name[length++] = (char)(is_letter || fr_is_digit(*wanted) ? *wanted : '_');
    }
    name[length] = '\0';
    return length;
}

fr_status fr_usd_name_add(fr_arena *arena, const char *wanted, fr_numbering *names, const char **identifier)
{
    char name[MOST_KEPT_BYTES + 2 * MOST_SUFFIX_BYTES];
    size_t length = make_identifier(wanted, name), own = names->keys.count;
    uint32_t number;
    /* Suffixes start with the name's own number, so no two names try the same one. */
    for (size_t tries = 0; fr_numbering_has(names, name, strlen(name) + 1, &number); tries++)
        (void)snprintf(name + length, sizeof name - length, tries ? "_%zu_%zu" : "_%zu", own, tries);
    FR_TRY(fr_numbering_intern(names, arena, name, strlen(name) + 1, &number));
    *identifier = names->keys.items[number].bytes;
    return FR_OK;
}

void fr_usd_write_display_name(fr_output *output, const char *identifier, const char *wanted)
{
    if (strcmp(identifier, wanted) == 0)
        return;
    fr_output_text(output, "displayName = '");
    write_escaped(output, wanted, strlen(wanted));
    fr_output_text(output, "'\n");
}
