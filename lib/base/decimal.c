#include "base/decimal.h"

#include <float.h>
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

#define EIGHT_DIGITS 100000000

static uint64_t power_of_ten(int exponent)
{
    return POWERS_OF_FIVE[exponent] << exponent;
}

static int count_digits(uint64_t value)
{
    int fewest = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* 1233 / 2^12 is log10(2). */
    return fewest + ((value | 1) >= power_of_ten(fewest));
}

/* Finds the shortest decimal that rounds to significand × 2^exponent, by the argument in Giulietti's "The Schubfach
 * way to render doubles": once the rounding interval is scaled to a width from 1 to 10, it holds a whole number and at
 * most one multiple of ten. For everyday magnitudes 128 bits do that exactly; for others this returns false. */
static bool find_shortest(uint64_t significand, int exponent, bool is_power_of_two, fr_decimal *out)
{
    if (exponent > 0 || exponent < -100)
        return false;
    /* log10(2) and log10(4/3) with 22 binary places: below a power of two, the interval is half as wide. */
    int tens = (-exponent * 1262611 + (is_power_of_two ? 524031 : 0) + (1 << 22) - 1) >> 22;
    if (tens > MOST_FIVES)
        return false;
    int shift = 2 - exponent - tens;
    uint128 quarter = POWERS_OF_FIVE[tens], middle = quarter * (uint128)(significand << 2);
    uint64_t low = (uint64_t)((middle - (is_power_of_two ? quarter : 2 * quarter)) >> shift) + 1;
    uint64_t high = (uint64_t)((middle + 2 * quarter - 1) >> shift);
    uint64_t nearest = ((uint64_t)(2 * middle >> shift) + 1) / 2;
    if (high / 10 * 10 >= low)
        *out = (fr_decimal){high / 10, 1 - tens};
    else
        *out = (fr_decimal){nearest < low ? low : nearest, -tens};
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
    uint64_t bits, leading_one = UINT64_C(1) << 52;
    memcpy(&bits, &value, sizeof bits);
    uint64_t fraction = bits & (leading_one - 1);
    fr_decimal number;
    if (find_shortest(leading_one | fraction, (int)(bits >> 52) - 1075, fraction == 0, &number))
        return number;
    return search_with_libc(value, false);
}

fr_decimal fr_decimal_of_float(float value)
{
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
    int excess = count_digits(number.digits) - digit_count;
    if (excess <= 0)
        return number;
    uint64_t unit = power_of_ten(excess);
    return (fr_decimal){(number.digits + unit / 2) / unit, number.exponent + excess};
}

/* The eight digits of a smaller number, as bytes in the order of text. Halves, quarters and eighths are split off in
 * all lanes at once, by products that divide by 100 and by 10. */
static inline uint64_t spread_digits(uint32_t value)
{
    uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (halves - hundreds * 100) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - tens * 10) << 8 | UINT64_C(0x3030303030303030);
}

/* Writes from 1 to 8 digits, and anything in the rest of eight bytes. */
static inline void print_group(uint64_t value, int count, char *text)
{
    uint64_t bytes = spread_digits((uint32_t)value) >> (64 - 8 * count);
    memcpy(text, &bytes, sizeof bytes);
}

/* Writes up to 24 digits, with zeros in front if need be. */
static inline void print_digits(uint64_t value, int count, char *text)
{
    if (count <= 8) {
        print_group(value, count, text);
        return;
    }
    uint64_t upper = value / EIGHT_DIGITS;
    if (count <= 16) {
        print_group(upper, count - 8, text);
    } else {
        print_group(upper / EIGHT_DIGITS, count - 16, text);
        print_group(upper % EIGHT_DIGITS, 8, text + count - 16);
    }
    print_group(value % EIGHT_DIGITS, 8, text + count - 8);
}

size_t fr_decimal_print_whole(uint64_t value, char *text)
{
    int count = count_digits(value);
    print_digits(value, count, text);
    return (size_t)count;
}

/* Writes `count` digits with a point after the first `whole_count`, unless nothing follows it. */
static size_t print_with_point(uint64_t digits, int count, int whole_count, char *text)
{
    print_digits(digits, count, text + 1);
    for (int i = 0; i < whole_count; i++)
        text[i] = text[i + 1];
    text[whole_count] = '.';
    return (size_t)count + (count > whole_count);
}

size_t fr_decimal_print(fr_decimal number, char *text)
{
    for (; number.digits % 10 == 0; number.digits /= 10)
        number.exponent++;
    int count = count_digits(number.digits), whole_count = count + number.exponent;
    if (whole_count > 17 || whole_count < -5) {
        size_t length = print_with_point(number.digits, count, 1, text);
        text[length++] = 'e';
        if (whole_count < 0)
            text[length++] = '-';
        return length + fr_decimal_print_whole((uint64_t)abs(whole_count - 1), text + length);
    }
    if (number.exponent >= 0)
        return fr_decimal_print_whole(number.digits * power_of_ten(number.exponent), text);
    if (whole_count > 0)
        return print_with_point(number.digits, count, whole_count, text);
    text[0] = '0';
    text[1] = '.';
    print_digits(number.digits, -number.exponent, text + 2);
    return (size_t)(2 - number.exponent);
}
