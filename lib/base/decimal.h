/* Numbers as decimal text, the same in every locale. */
#ifndef FR_BASE_DECIMAL_H
#define FR_BASE_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

/* The room that a printed number needs. */
#define FR_DECIMAL_SIZE 32

/* digits × 10^exponent */
typedef struct fr_decimal {
    uint64_t digits;
    int exponent;
} fr_decimal;

/* A short decimal that reads back as `value`, which must be finite and above zero. */
fr_decimal fr_decimal_of_double(double value);
fr_decimal fr_decimal_of_float(float value);

/* Keeps `digit_count` significant digits, from 1 to 17. Halves round up. */
fr_decimal fr_decimal_round(fr_decimal number, int digit_count);

/* Both return the length of the text, which has no terminator, and may overwrite the rest of the room. The decimal
 * must not be zero. */
size_t fr_decimal_print(fr_decimal number, char *text);
size_t fr_decimal_print_whole(uint64_t value, char *text);

#endif
