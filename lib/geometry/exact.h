/* Integer arithmetic wide enough for every sign that the clipper asks for. */
#ifndef FR_GEOMETRY_EXACT_H
#define FR_GEOMETRY_EXACT_H

#include <stdint.h>

__extension__ typedef __int128 fr_wide;
__extension__ typedef unsigned __int128 fr_unsigned_wide;

/* The sign of a[0]·b[0] + ... + a[count-1]·b[count-1]: -1, 0 or 1. Factors have at most 120 bits. */
int fr_exact_dot_sign(const fr_wide *a, const fr_wide *b, int count);

/* The sign of a · (b × c), for numbers of at most 120 bits. */
int fr_exact_determinant_sign(const fr_wide a[3], const fr_wide b[3], const fr_wide c[3]);

/* Right to two units in the last place, and much quicker than the compiler's conversion. */
static inline double fr_wide_to_double(fr_wide value)
{
    fr_wide sign = value >> 127; /* A branch on it could not be predicted. */
    fr_unsigned_wide size = (fr_unsigned_wide)(value ^ sign) - (fr_unsigned_wide)sign;
    double result = (double)(int64_t)(size >> 62) * 0x1p62 + (double)(int64_t)(size & (((uint64_t)1 << 62) - 1));
    return result * (double)((int64_t)sign | 1);
}

#endif
