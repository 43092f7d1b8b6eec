/* The rounding and interpolation of new points. All makers of fragments use these, so that neighbours fit. */
#ifndef FR_CLIP_PLACE_H
#define FR_CLIP_PLACE_H

#include "base/simd.h"
#include "mesh/solid.h"

static inline const float *fr_source_row(const fr_solid *solid, uint32_t row)
{
    return solid->attributes.items + (size_t)row * solid->model->layout.stride;
}

static inline void fr_weights_normalise(const double raw[3], double weights[3])
{
    double total = raw[0] + raw[1] + raw[2];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        weights[k] = raw[k] / total;
}

/* fr_nearest_point, lane by lane, for places that are within the solid but for rounding. */
FR_SIMD_INLINE void fr_nearest_points(const fr_doubles *steps, fr_four_ints *out)
{
    fr_four_ints raised = __builtin_convertvector(*steps + FR_LATTICE_ROUNDING, fr_four_ints);
    fr_four_ints excess = (raised & ~(raised >> 31)) - 2 * FR_LATTICE_REACH;
    *out = (excess & excess >> 31) + FR_LATTICE_REACH;
}

/* A convex cut is a fan from its lowest corner, so the triangles of both cells at a wall match after rounding too. */
static inline int64_t fr_fan_height(fr_point point)
{
    return (int64_t)point.at[0] * 1000003 + (int64_t)point.at[1] * 1009 + point.at[2];
}

#endif
