/* Quick scanning of OBJ's lines as exporters write nearly all of them. What is in any way unusual gives NULL, and is
 * left to the full parser, which alone reports faults. */
#ifndef FR_READ_OBJ_PLAIN_H
#define FR_READ_OBJ_PLAIN_H

#include <string.h>

#include "base/number.h"
#include "read/obj_parse.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Digits are loaded eight at a time");

enum {
    FR_OBJ_PLAIN_CORNERS = 4,
    FR_OBJ_PLAIN_REACH = 128 /* So many bytes must be readable from where a line, or a number in it, starts. */
};

typedef struct fr_obj_plain_face {
    uint32_t numbers[FR_OBJ_LIST_COUNT][FR_OBJ_PLAIN_CORNERS]; /* From 1, or 0 if absent. */
    uint32_t corner_count;
} fr_obj_plain_face;

/* The value of the up to eight digits at `*at`, which moves past them. */
static inline uint64_t fr_obj_plain_digits(const char **at)
{
    uint64_t bytes;
    memcpy(&bytes, *at, sizeof bytes);
    bytes ^= UINT64_C(0x3030303030303030);
    uint64_t others = ((bytes + UINT64_C(0x7676767676767676)) | bytes) & UINT64_C(0x8080808080808080);
    int count = others ? __builtin_ctzll(others) / 8 : 8;
    *at += count;
    /* Neighbouring digits are joined into pairs, fours and the whole, each by one product. */
    bytes = count ? bytes << (64 - 8 * count) : 0;
    bytes = (bytes * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    bytes = (bytes * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return bytes * (1 + (UINT64_C(10000) << 32)) >> 32;
}

/* Up to 15 digits are exact in a double, so that the division is the only rounding. */
static inline const char *fr_obj_plain_number(const char *text, const char *end, double *value)
{
    static const int64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    static const double signs[] = {1, -1};
    const char *first = text + (*text == '-'), *point = first;
    int64_t whole = (int64_t)fr_obj_plain_digits(&point);
    const char *at = point + 1;
    int64_t fraction = (int64_t)fr_obj_plain_digits(&at), scale = powers[at - point - 1];
    if (*point != '.' || point == first || point - first > 7 || (unsigned char)*at > ' ')
        return fr_number_parse(text, end, value);
    *value = (double)(whole * scale + fraction) / (double)scale * signs[first - text];
    return at;
}

/* Where the next line starts, if this one ends here or after a blank. */
static inline const char *fr_obj_plain_end(const char *at)
{
    at += *at == ' ';
    at += *at == '\r';
    return *at == '\n' ? at + 1 : NULL;
}

/* Exactly `count` numbers, each after one or two blanks, and the line's end. */
static inline const char *fr_obj_plain_numbers(const char *at, const char *end, int count, double *values)
{
    for (int i = 0; i < count; i++) {
        if (*at++ != ' ')
            return NULL;
        if (*at == ' ')
            at++;
        at = fr_obj_plain_number(at, end, &values[i]);
        if (!at || end - at < FR_OBJ_PLAIN_REACH)
            return NULL;
    }
    return fr_obj_plain_end(at);
}

/* Three or four corners, each after a blank, and the line's end. `face` starts as zero. */
static inline const char *fr_obj_plain_corners(const char *at, fr_obj_plain_face *face)
{
    uint32_t count = 0;
    for (; count < FR_OBJ_PLAIN_CORNERS && at[0] == ' ' && at[1] > ' '; count++) {
        int list = 0;
        do {
            at++;
            face->numbers[list][count] = (uint32_t)fr_obj_plain_digits(&at);
        } while (*at == '/' && ++list < FR_OBJ_LIST_COUNT);
    }
    face->corner_count = count;
    return count >= 3 ? fr_obj_plain_end(at) : NULL;
}

#endif
