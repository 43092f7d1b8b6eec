/* Vectors and boxes of doubles. */
#ifndef FR_GEOMETRY_VECTOR_H
#define FR_GEOMETRY_VECTOR_H

#include <math.h>
#include <stdbool.h>

#include "base/scalar.h"

typedef union fr_vec3 {
    struct {
        double x, y, z;
    };
    double at[3];
} fr_vec3;

typedef struct fr_bounds {
    fr_vec3 low, high;
} fr_bounds;

static inline fr_vec3 fr_vec3_make(double x, double y, double z)
{
    return (fr_vec3){{x, y, z}};
}

static inline fr_vec3 fr_vec3_add(fr_vec3 a, fr_vec3 b)
{
    return fr_vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline fr_vec3 fr_vec3_sub(fr_vec3 a, fr_vec3 b)
{
    return fr_vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline fr_vec3 fr_vec3_scale(fr_vec3 a, double factor)
{
    return fr_vec3_make(a.x * factor, a.y * factor, a.z * factor);
}

/* a + b × factor */
static inline fr_vec3 fr_vec3_step(fr_vec3 a, fr_vec3 b, double factor)
{
    return fr_vec3_add(a, fr_vec3_scale(b, factor));
}

static inline double fr_vec3_dot(fr_vec3 a, fr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline fr_vec3 fr_vec3_cross(fr_vec3 a, fr_vec3 b)
{
    return fr_vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/* The part of `a` that is perpendicular to the unit vector `axis`. */
static inline fr_vec3 fr_vec3_reject(fr_vec3 a, fr_vec3 axis)
{
    return fr_vec3_step(a, axis, -fr_vec3_dot(a, axis));
}

/* Of the triangle a, b, c. It is as long as twice the area. */
static inline fr_vec3 fr_vec3_normal(fr_vec3 a, fr_vec3 b, fr_vec3 c)
{
    return fr_vec3_cross(fr_vec3_sub(b, a), fr_vec3_sub(c, a));
}

/* From the nearest point of the segment between 0 and `side` to `place`. */
static inline fr_vec3 fr_vec3_off_segment(fr_vec3 place, fr_vec3 side)
{
    double share = fr_vec3_dot(place, side) / fr_max(fr_vec3_dot(side, side), 1e-9);
    return fr_vec3_step(place, side, -fr_clamp(share, 0, 1));
}

static inline double fr_vec3_length(fr_vec3 a)
{
    return sqrt(fr_vec3_dot(a, a));
}

/* The zero vector stays zero. */
static inline fr_vec3 fr_vec3_unit(fr_vec3 a)
{
    double length = fr_vec3_length(a);
    return length > 0 ? fr_vec3_scale(a, 1 / length) : a;
}

/* The axis along which the vector is longest; the first on a tie. */
static inline int fr_vec3_dominant(fr_vec3 a)
{
    double x = fabs(a.x), y = fabs(a.y), z = fabs(a.z);
    return !((x >= y) & (x >= z)) * (2 - (y >= z)); /* No branch: the axis is hard to predict. */
}

static inline fr_bounds fr_bounds_empty(void)
{
    return (fr_bounds){fr_vec3_make(INFINITY, INFINITY, INFINITY), fr_vec3_make(-INFINITY, -INFINITY, -INFINITY)};
}

static inline void fr_bounds_add(fr_bounds *bounds, fr_vec3 point)
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        bounds->low.at[k] = fr_min(bounds->low.at[k], point.at[k]);
        bounds->high.at[k] = fr_max(bounds->high.at[k], point.at[k]);
    }
}

static inline bool fr_bounds_hold(const fr_bounds *outer, const fr_bounds *inner)
{
    for (int k = 0; k < 3; k++)
        if (inner->low.at[k] < outer->low.at[k] || inner->high.at[k] > outer->high.at[k])
            return false;
    return true;
}

static inline double fr_bounds_squared_distance(const fr_bounds *bounds, fr_vec3 position)
{
    double x = fr_clamp(position.x, bounds->low.x, bounds->high.x) - position.x;
    double y = fr_clamp(position.y, bounds->low.y, bounds->high.y) - position.y;
    double z = fr_clamp(position.z, bounds->low.z, bounds->high.z) - position.z;
    return x * x + y * y + z * z;
}

/* Whether they come within `reach` of each other along every axis. */
static inline bool fr_bounds_meet(const fr_bounds *a, const fr_bounds *b, double reach)
{
    for (int k = 0; k < 3; k++)
        if (a->low.at[k] > b->high.at[k] + reach || b->low.at[k] > a->high.at[k] + reach)
            return false;
    return true;
}

static inline fr_vec3 fr_bounds_size(fr_bounds bounds)
{
    return fr_vec3_sub(bounds.high, bounds.low);
}

static inline fr_vec3 fr_bounds_middle(fr_bounds bounds)
{
    return fr_vec3_scale(fr_vec3_add(bounds.low, bounds.high), 0.5);
}

#endif
