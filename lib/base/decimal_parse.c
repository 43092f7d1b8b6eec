#include "base/decimal.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_WHOLE_DIGITS = 19, /* So many always fit 64 bits. */
    MOST_EXACT_POWER = 22,  /* The highest power of ten that a double holds exactly. */
    DECISIVE_DIGITS = 800,  /* No value half way between two doubles has more. */
};

static const double powers_of_ten[MOST_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                           1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                           1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* `digits` wraps around when there are too many, and is then not used. */
static const char *read_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; at < end && fr_is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Returns `text` if no whole exponent starts there. */
static const char *read_exponent(const char *text, const char *end, int64_t *exponent)
{
    if (text == end || (*text != 'e' && *text != 'E'))
        return text;
    const char *at = text + 1;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || !fr_is_digit(*at))
        return text;
    int64_t size = 0;
    for (; at < end && fr_is_digit(*at); at++)
        if (size < INT64_MAX / 100)
            size = size * 10 + (*at - '0');
    *exponent += negative ? -size : size;
    return at;
}

/* strtod rounds correctly, and the locale cannot disturb it when it is given no decimal point. */
static double convert_slowly(const char *at, const char *end, int64_t exponent)
{
    char plain[DECISIVE_DIGITS + 32];
    size_t length = 0;
    bool more = false;
    for (; at < end; at++) {
        if (!fr_is_digit(*at) || (length == 0 && *at == '0'))
            continue;
        if (length < DECISIVE_DIGITS) {
            plain[length++] = *at;
        } else {
            more |= *at != '0';
            exponent++;
        }
    }
    if (length == 0)
        return 0;
    if (more) {
        plain[length++] = '1';
        exponent--;
    }
    (void)snprintf(plain + length, sizeof plain - length, "e%lld", (long long)exponent);
    return strtod(plain, NULL);
}

/* Divides in 128 bits, keeping at least 63 of the quotient. Its lowest bit stands for the remainder, so the conversion
 * to double is the only rounding. This serves the 17 digits with which programs print doubles. */
static double divide_exactly(uint64_t digits, int64_t places)
{
    uint64_t divisor = (uint64_t)powers_of_ten[places];
    int digits_shift = __builtin_clzll(digits), divisor_shift = __builtin_clzll(divisor);
    __uint128_t dividend = (__uint128_t)(digits << digits_shift) << 63;
    divisor <<= divisor_shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (__uint128_t)quotient * divisor != dividend;
    return (double)quotient * 0x1p-63 * (double)((uint64_t)1 << divisor_shift) / (double)((uint64_t)1 << digits_shift);
}

static int64_t count_leading_zeros(const char *at, const char *end)
{
    int64_t count = 0;
    for (; at < end && (*at == '0' || !fr_is_digit(*at)); at++)
        count += *at == '0';
    return count;
}

const char *fr_number_parse_marked(const char *text, const char *end, char mark, double *value)
{
    if (text >= end)
        return NULL;
    bool negative = *text == '-';
    const char *first = text + (negative || *text == '+');
    uint64_t digits = 0;
    const char *last = read_digits(first, end, &digits);
    int64_t count = last - first, exponent = 0;
    if (last < end && *last == mark) {
        const char *fraction = last + 1;
        last = read_digits(fraction, end, &digits);
        exponent = fraction - last;
        count -= exponent;
    }
    if (count == 0)
        return NULL;
    const char *after = read_exponent(last, end, &exponent);
    bool whole = count <= MOST_WHOLE_DIGITS || count - count_leading_zeros(first, last) <= MOST_WHOLE_DIGITS;
    double size;
    if (whole && digits <= (uint64_t)1 << 53 && llabs(exponent) <= MOST_EXACT_POWER)
        size = exponent < 0 ? (double)digits / powers_of_ten[-exponent] : (double)digits * powers_of_ten[exponent];
    else if (whole && exponent <= 0 && exponent >= -MOST_WHOLE_DIGITS)
        size = divide_exactly(digits, -exponent);
    else
        size = convert_slowly(first, last, exponent);
    *value = negative ? -size : size;
    return after;
}

const char *fr_number_parse(const char *text, const char *end, double *value)
{
    return fr_number_parse_marked(text, end, '.', value);
}
