#include "base/decimal.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Digits are stored eight at a time");

__extension__ typedef unsigned __int128 uint128;

#define MOST_FIVES 27 /* The highest power of five that fits 63 bits. */

static const uint64_t POWERS_OF_FIVE[MOST_FIVES + 1] = {1,
                                                        5,
                                                        25,
                                                        125,
                                                        625,
                                                        3125,
                                                        15625,
                                                        78125,
                                                        390625,
                                                        1953125,
                                                        9765625,
                                                        48828125,
                                                        244140625,
                                                        1220703125,
                                                        6103515625,
                                                        30517578125,
                                                        152587890625,
                                                        762939453125,
                                                        3814697265625,
                                                        19073486328125,
                                                        95367431640625,
                                                        476837158203125,
                                                        2384185791015625,
                                                        11920928955078125,
                                                        59604644775390625,
                                                        298023223876953125,
                                                        1490116119384765625,
                                                        7450580596923828125};

#define WITH_FOURTH(d)                                                                                                 \
    (d), (d) + 0x1000000, (d) + 0x2000000, (d) + 0x3000000, (d) + 0x4000000, (d) + 0x5000000, (d) + 0x6000000,         \
        (d) + 0x7000000, (d) + 0x8000000, (d) + 0x9000000
#define WITH_THIRD(d)                                                                                                  \
    WITH_FOURTH(d), WITH_FOURTH((d) + 0x10000), WITH_FOURTH((d) + 0x20000), WITH_FOURTH((d) + 0x30000),                \
        WITH_FOURTH((d) + 0x40000), WITH_FOURTH((d) + 0x50000), WITH_FOURTH((d) + 0x60000),                            \
        WITH_FOURTH((d) + 0x70000), WITH_FOURTH((d) + 0x80000), WITH_FOURTH((d) + 0x90000)
#define WITH_SECOND(d)                                                                                                 \
    WITH_THIRD(d), WITH_THIRD((d) + 0x100), WITH_THIRD((d) + 0x200), WITH_THIRD((d) + 0x300), WITH_THIRD((d) + 0x400), \
        WITH_THIRD((d) + 0x500), WITH_THIRD((d) + 0x600), WITH_THIRD((d) + 0x700), WITH_THIRD((d) + 0x800),            \
        WITH_THIRD((d) + 0x900)

/* The four digits of each number, with the first in the lowest byte. */
const uint32_t fr_decimal_half_groups[10000] = {WITH_SECOND(0), WITH_SECOND(1), WITH_SECOND(2), WITH_SECOND(3),
                                                WITH_SECOND(4), WITH_SECOND(5), WITH_SECOND(6), WITH_SECOND(7),
                                                WITH_SECOND(8), WITH_SECOND(9)};

static uint64_t power_of_ten(int exponent)
{
    return POWERS_OF_FIVE[exponent] << exponent;
}

static uint64_t high_word(uint128 value)
{
    return (uint64_t)(value >> 64);
}

static int count_digits(uint64_t value)
{
    int fewest = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233 / 2^12 is log10(2). */
    return fewest + ((value | 1) >= power_of_ten(fewest));
}

/* Finds the shortest decimal that rounds to significand × 2^exponent, by the argument in Giulietti's "The Schubfach
 * way to render doubles": once the rounding interval is scaled to a width from 1 to 10, it holds a whole number and at
 * most one multiple of ten. For everyday magnitudes 128 bits do that exactly; for others this returns false. */
static inline bool find_shortest(uint64_t significand, int exponent, bool is_power_of_two, fr_decimal *out)
{
    if (exponent > 0 || exponent < -100)
        return false;
    /* log10(2) and log10(4/3) with 22 binary places: below a power of two, the interval is half as wide. */
    int tens = (-exponent * 1262611 + (is_power_of_two ? 524031 : 0) + (1 << 22) - 1) >> 22;
    if (tens > MOST_FIVES)
        return false;
    /* The factors are shifted so that the whole part of a product is its high word. */
    int five_shift = __builtin_clzll(POWERS_OF_FIVE[tens]) - 1;
    uint128 five = POWERS_OF_FIVE[tens] << five_shift;
    int shift = 62 + exponent + tens - five_shift;
    uint64_t quarter = UINT64_C(1) << shift, middle = significand << 2 << shift;
    uint64_t low = high_word(five * (middle - (is_power_of_two ? quarter : 2 * quarter))) + 1;
    uint64_t high = high_word(five * (middle + 2 * quarter) - 1);
    uint64_t nearest = (high_word(five * (middle + middle)) + 1) / 2, rounder = high / 10 * 10;
    nearest = nearest < low ? low : nearest;
    /* The choice cannot be predicted, so it has no branch. */
    *out = (fr_decimal){nearest + ((rounder - nearest) & -(uint64_t)(rounder >= low)), -tens};
    return true;
}

/* Only the digits are taken from the C library's text, since its decimal point follows the locale. */
static fr_decimal round_with_libc(double value, int digit_count)
{
    char text[64];
    snprintf(text, sizeof text, "%.*e", digit_count - 1, value);
    const char *exponent = strrchr(text, 'e');
    fr_decimal number = {0, (int)strtol(exponent + 1, NULL, 10) - (digit_count - 1)};
    for (const char *at = text; at < exponent; at++)
        if (*at >= '0' && *at <= '9')
            number.digits = number.digits * 10 + (uint64_t)(*at - '0');
    return number;
}

static bool reads_back(fr_decimal number, double value, bool is_float)
{
    char text[64];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)number.digits, number.exponent);
    double read = strtod(text, NULL);
    /* Readers of JSON reach a float by way of a double, which can round otherwise. */
    return is_float ? (float)read == (float)value && strtof(text, NULL) == (float)value : read == value;
}

static fr_decimal search_with_libc(double value, bool is_float)
{
    int most = is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digit_count = is_float ? FLT_DIG : DBL_DIG; digit_count < most; digit_count++) {
        fr_decimal number = round_with_libc(value, digit_count);
        if (reads_back(number, value, is_float))
            return number;
    }
    return round_with_libc(value, most);
}

fr_decimal fr_decimal_of_double(double value)
{
    assert(value > 0);
    uint64_t bits, leading_one = UINT64_C(1) << 52;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & (leading_one - 1);
    fr_decimal number;
    if (find_shortest(leading_one | fraction, (int)(bits >> 52) - 1075, fraction == 0, &number))
        return number;
    return search_with_libc(value, false);
}

static fr_decimal decimal_of_float(float value)
{
    assert(value > 0);
    uint32_t bits, leading_one = UINT32_C(1) << 23;
    memcpy(&bits, &value, sizeof bits);
    uint32_t fraction = bits & (leading_one - 1);
    fr_decimal number;
    if (find_shortest(leading_one | fraction, (int)(bits >> 23) - 150, fraction == 0, &number))
        return number;
    return search_with_libc(value, true);
}

fr_decimal fr_decimal_round(fr_decimal number, int digit_count)
{
    assert(digit_count >= 1 && digit_count <= 17);
    int excess = count_digits(number.digits) - digit_count;
    if (excess <= 0)
        return number;
    uint64_t unit = power_of_ten(excess);
    return (fr_decimal){(number.digits + unit / 2) / unit, number.exponent + excess};
}

static void print_group(uint64_t group, char *text)
{
    group |= FR_DECIMAL_ZEROS;
    memcpy(text, &group, sizeof group);
}

size_t fr_decimal_print_whole(uint64_t value, char *text)
{
    uint32_t groups[2];
    size_t count = 0;
    for (; value >= FR_DECIMAL_GROUP; value /= FR_DECIMAL_GROUP)
        groups[count++] = (uint32_t)(value % FR_DECIMAL_GROUP);
    size_t length = fr_decimal_print_small((uint32_t)value, text);
    for (; count > 0; length += 8)
        print_group(fr_decimal_group(groups[--count]), text + length);
    return length;
}

/* A first digit that is not zero, and sixteen more, of which `rest_count` come before the zeros at the end. */
typedef struct digit_row {
    char first;
    uint64_t upper, lower;
    int rest_count;
} digit_row;

static int count_before_zeros(uint64_t group)
{
    return (70 - __builtin_clzll(group << 1 | 1)) / 8;
}

static digit_row spread_digits(uint64_t digits, int count)
{
    uint64_t leading, lower = 0;
    if (count <= 9) {
        leading = digits * power_of_ten(9 - count);
    } else {
        digits *= power_of_ten(17 - count);
        leading = digits / FR_DECIMAL_GROUP;
        lower = fr_decimal_group((uint32_t)(digits % FR_DECIMAL_GROUP));
    }
    uint64_t upper = fr_decimal_group((uint32_t)leading % FR_DECIMAL_GROUP);
    return (digit_row){(char)('0' + (uint32_t)leading / FR_DECIMAL_GROUP), upper, lower,
                       lower ? 8 + count_before_zeros(lower) : count_before_zeros(upper)};
}

static void print_rest(digit_row row, char *text)
{
    print_group(row.upper, text);
    print_group(row.lower, text + 8);
}

/* For a number below ten, whose first digit lies from 0 to 6 places behind the units. */
static inline size_t print_below_ten(digit_row row, int places, char *text)
{
    memcpy(text, "0.000000", 8); /* NOLINT(bugprone-not-null-terminated-result): the text has no terminator. */
    text[places + (places > 0)] = row.first;
    print_rest(row, text + 2 + places);
    return (size_t)(1 + places + row.rest_count) + (places + row.rest_count > 0);
}

static size_t print_with_exponent(digit_row row, int exponent, char *text)
{
    size_t length = print_below_ten(row, 0, text);
    text[length++] = 'e';
    if (exponent < 0)
        text[length++] = '-';
    return length + fr_decimal_print_small((uint32_t)abs(exponent), text + length);
}

/* For a number whose first digit lies from 1 to 16 places before the units. */
static size_t print_from_ten(digit_row row, int places, char *text)
{
    text[0] = row.first;
    print_rest(row, text + 1);
    if (row.rest_count <= places)
        return (size_t)places + 1;
    uint128 fraction = ((uint128)row.lower << 64 | row.upper) >> 8 * places;
    text[places + 1] = '.';
    print_rest((digit_row){.upper = (uint64_t)fraction, .lower = high_word(fraction)}, text + places + 2);
    return (size_t)row.rest_count + 2;
}

size_t fr_decimal_print(fr_decimal number, char *text)
{
    int count = count_digits(number.digits), exponent = count - 1 + number.exponent;
    digit_row row = spread_digits(number.digits, count);
    if (exponent > 16 || exponent < -6)
        return print_with_exponent(row, exponent, text);
    return exponent > 0 ? print_from_ten(row, exponent, text) : print_below_ten(row, -exponent, text);
}

/* ---- Floats and doubles ---- */

/* Everyday magnitudes have no exponent, and a whole part that fits a group. */
#define LEAST_EVERYDAY_POWER (-19)
#define EVERYDAY_POWERS 42

/* As find_shortest, for significand × 2^-(shift + tens) where that is no power of two. A float needs only 64 bits. */
__attribute__((always_inline)) static inline uint64_t find_everyday(uint64_t significand, int shift, int tens,
                                                                    bool is_float)
{
    uint64_t five = POWERS_OF_FIVE[tens], low, high, nearest;
    if (is_float) {
        uint64_t middle = 2 * significand * five;
        low = (middle - five) >> (shift + 1);
        high = (middle + five - 1) >> (shift + 1);
        nearest = ((middle >> shift) + 1) / 2;
    } else {
        uint64_t middle = significand << 10; /* With this, the whole part of a product is its high word. */
        five <<= 54 - shift;
        low = high_word((uint128)five * (middle - 512));
        high = high_word((uint128)five * (middle + 512) - 1);
        nearest = (high_word((uint128)five * (2 * middle)) + 1) / 2;
    }
    uint64_t rounder = high / 10 * 10;
    return nearest + ((rounder - nearest) & -(uint64_t)(rounder > low));
}

/* `digits` × 10^-`tens`, with a whole part that is known. That spares counting the digits. */
__attribute__((always_inline)) static inline size_t print_everyday(uint32_t whole, uint64_t digits, int tens,
                                                                   int most_digits, char *text)
{
    size_t length = 1;
    text[0] = '0';
    if (tens < most_digits) {
        digits = (digits - whole * power_of_ten(tens)) * power_of_ten(most_digits - tens);
        tens = most_digits;
        text[0] = (char)('0' + whole);
        if (whole >= 10)
            length = fr_decimal_print_small(whole, text);
        if (digits == 0)
            return length;
    }
    memcpy(text + length, ".0000000", 8); /* NOLINT(bugprone-not-null-terminated-result) */
    length += (size_t)(2 + tens - most_digits);
    uint64_t lower = 0;
    if (most_digits == DBL_DECIMAL_DIG) {
        lower = fr_decimal_group((uint32_t)(digits % FR_DECIMAL_GROUP));
        digits /= FR_DECIMAL_GROUP;
        print_group(lower, text + length + 8);
    }
    uint64_t upper = fr_decimal_group((uint32_t)digits % FR_DECIMAL_GROUP);
    text[length - 1] = (char)('0' + (uint32_t)digits / FR_DECIMAL_GROUP);
    print_group(upper, text + length);
    return length + (size_t)(lower ? 8 + count_before_zeros(lower) : count_before_zeros(upper));
}

__attribute__((noinline)) static size_t print_rare(double size, bool is_float, char *text)
{
    if (size == 0)
        return fr_decimal_print_small(0, text);
    return fr_decimal_print(is_float ? decimal_of_float((float)size) : fr_decimal_of_double(size), text);
}

/* `bits` are those of `value`, as a float or as a double. */
__attribute__((always_inline)) static inline char *put_number(char *at, double value, uint64_t bits, bool is_float)
{
    int fraction_bits = (is_float ? FLT_MANT_DIG : DBL_MANT_DIG) - 1, bias = (is_float ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
    uint64_t leading_one = UINT64_C(1) << fraction_bits, fraction = bits & (leading_one - 1);
    int power = (int)(bits >> fraction_bits & (2U * (unsigned)bias + 1)) - bias;
    bool is_everyday = (unsigned)(power - LEAST_EVERYDAY_POWER) < EVERYDAY_POWERS && fraction != 0;
    if (!is_everyday && !isfinite(value))
        return stpcpy(at, "null");
    *at = '-';
    at += value < 0;
    if (!is_everyday)
        return at + print_rare(fabs(value), is_float, at);
    int twos = fraction_bits - power, tens = (twos * 1262611 + (1 << 22) - 1) >> 22;
    uint64_t digits = find_everyday(leading_one | fraction, twos - tens, tens, is_float);
    return at + print_everyday((uint32_t)fabs(value), digits, tens, is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG, at);
}

char *fr_put_float(char *at, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_number(at, value, bits, true);
}

char *fr_put_double(char *at, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return put_number(at, value, bits, false);
}
