/* Reads and prints decimal numbers, the same in every locale. */
#ifndef FR_BASE_DECIMAL_H
#define FR_BASE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool fr_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* ---- decimal_parse.c ---- */

/* Reads the number at the very start of `text`, correctly rounded: an optional sign, digits with an optional point
 * (".5" and "5." will do), and an optional exponent. Returns where it ends, or NULL if there is none; "nan", "inf" and
 * hexadecimal are not numbers. Overflow gives an infinity, for the caller to refuse. Nothing from `end` on is read. */
const char *fr_number_parse(const char *text, const char *end, double *value);

/* The same, with `mark` in place of the decimal point. */
const char *fr_number_parse_marked(const char *text, const char *end, char mark, double *value);

/* ---- decimal_print.c ---- */

/* The room that a printed number needs. */
#define FR_DECIMAL_SIZE 40

/* digits × 10^exponent */
typedef struct fr_decimal {
    uint64_t digits;
    int exponent;
} fr_decimal;

/* A short decimal that reads back as `value`, which must be finite and above zero. */
fr_decimal fr_decimal_of_double(double value);

/* Keeps `digit_count` significant digits, from 1 to 17. Halves round up. */
fr_decimal fr_decimal_round(fr_decimal number, int digit_count);

/* These return the length of the text, which has no terminator, and may overwrite the rest of the room. A decimal
 * must have from 1 to 17 digits and not be zero. */
size_t fr_decimal_print(fr_decimal number, char *text);
size_t fr_decimal_print_whole(uint64_t value, char *text);

/* A short decimal that reads back as the value; these return its end. Zero has no sign, and a value that is not
 * finite is `null`. */
char *fr_put_float(char *at, float value);
char *fr_put_double(char *at, double value);

/* Digits are made in groups of eight, each a byte of one word, in the order of text. */
#define FR_DECIMAL_GROUP 100000000
#define FR_DECIMAL_ZEROS UINT64_C(0x3030303030303030)

extern const uint32_t fr_decimal_half_groups[10000];

static inline uint64_t fr_decimal_group(uint32_t value)
{
    return fr_decimal_half_groups[value / 10000] | (uint64_t)fr_decimal_half_groups[value % 10000] << 32;
}

/* As fr_decimal_print_whole, for a value below FR_DECIMAL_GROUP. Lengths cannot be predicted, so it has no branch. */
static inline size_t fr_decimal_print_small(uint32_t value, char *text)
{
    uint64_t group = fr_decimal_group(value);
    unsigned zero_count = (unsigned)__builtin_ctzll(group | UINT64_C(1) << 56) / 8;
    group = (group | FR_DECIMAL_ZEROS) >> 8 * zero_count;
    memcpy(text, &group, sizeof group);
    return 8 - zero_count;
}

#endif
