/* Choices between numbers. Unlike fmin and fmax, those for doubles give `b` if either is NaN. */
#ifndef FR_BASE_SCALAR_H
#define FR_BASE_SCALAR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline double fr_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double fr_max(double a, double b)
{
    return a > b ? a : b;
}

/* `condition ? a : b` without a branch, for a condition that is hard to predict. */
static inline uint32_t fr_choose(bool condition, uint32_t a, uint32_t b)
{
    return b ^ ((a ^ b) & -(uint32_t)condition);
}

/* NaN becomes `least`. */
static inline double fr_clamp(double value, double least, double most)
{
    return fr_min(fr_max(value, least), most);
}

/* NaN becomes 1. */
static inline double fr_unit_clamp(double value)
{
    return fr_max(0, fr_min(value, 1));
}

#endif
