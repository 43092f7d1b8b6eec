#include "clip/mass.h"

#include "base/simd.h"

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

/* One corner of four triangles, axis by axis. */
FR_SIMD_INLINE void load_corner(const fr_mass_point *points, const char *next, size_t stride, int corner,
                                fr_doubles axes[3])
{
    const pair *at[4];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        at[i] = (const pair *)&points[((const fr_corners *)(next + i * stride))->at[corner]];
    fr_doubles even = __builtin_shufflevector(at[0][0], at[2][0], 0, 1, 2, 3);
    fr_doubles odd = __builtin_shufflevector(at[1][0], at[3][0], 0, 1, 2, 3);
    axes[0] = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
    axes[1] = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
    even = __builtin_shufflevector(at[0][1], at[2][1], 0, 1, 2, 3);
    odd = __builtin_shufflevector(at[1][1], at[3][1], 0, 1, 2, 3);
    axes[2] = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
}

FR_SIMD_INLINE void add_simd(fr_mass *mass, const fr_mass_point *points, const char *next, size_t stride, size_t count)
{
    fr_doubles cones = {0}, shadows = {0}, moments[3] = {{0}};
    fr_corners last[4] = {0}; /* Filled up with triangles that have no area. */
    for (size_t done = 0; done < count; done += 4, next += 4 * stride) {
        if (count - done < 4) {
            for (size_t i = 0; i < count - done; i++)
                last[i] = *(const fr_corners *)(next + i * stride);
            next = (const char *)last;
            stride = sizeof *last;
        }
        fr_doubles a[3], u[3], v[3];
        load_corner(points, next, stride, 0, a);
        load_corner(points, next, stride, 1, u);
        load_corner(points, next, stride, 2, v);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            u[k] -= a[k];
            v[k] -= a[k];
            a[k] -= mass->origin.at[k];
        }
        fr_doubles x = u[1] * v[2] - u[2] * v[1], y = u[2] * v[0] - u[0] * v[2], z = u[0] * v[1] - u[1] * v[0];
        fr_doubles cone = x * a[0] + y * a[1] + z * a[2];
        cones += cone;
        shadows += fr_doubles_abs(x) + fr_doubles_abs(y) + fr_doubles_abs(z);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            moments[k] += (3 * a[k] + (u[k] + v[k])) * cone;
    }
    for (int k = 0; k < 3; k++) {
        fr_doubles_add_up(&moments[k]);
        mass->moments.at[k] += moments[k][0];
    }
    fr_doubles_add_up(&cones);
    fr_doubles_add_up(&shadows);
    mass->cones += cones[0];
    mass->shadows += shadows[0];
}

FR_AVX2 static void add_with_avx2(fr_mass *mass, const fr_mass_point *points, const char *next, size_t stride,
                                  size_t count)
{
    add_simd(mass, points, next, stride, count);
}

void fr_mass_add(fr_mass *mass, const fr_mass_point *points, const fr_corners *corners, size_t stride, size_t count)
{
    if (fr_has_avx2())
        add_with_avx2(mass, points, (const char *)corners, stride, count);
    else
        add_simd(mass, points, (const char *)corners, stride, count);
}
