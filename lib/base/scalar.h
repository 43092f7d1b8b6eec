/* The least and greatest of doubles. Unlike fmin and fmax, these give `b` if either is NaN. */
#ifndef FR_BASE_SCALAR_H
#define FR_BASE_SCALAR_H

#include <math.h>

static inline double fr_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double fr_max(double a, double b)
{
    return a > b ? a : b;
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
