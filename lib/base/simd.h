/* SIMD: arithmetic on several numbers at once. It gives the same bits on every processor.
 *
 * A hot loop is written once, as FR_SIMD_INLINE, and compiled twice: in a plain function, and in one marked FR_AVX2.
 * Tests are made on sign bits, because compilers split wide comparisons into single ones where AVX2 is missing.
 * On ARM64 the plain function uses NEON, with two registers to a vector. FR_PORTABLE builds with neither's intrinsics.
 */
#ifndef FR_BASE_SIMD_H
#define FR_BASE_SIMD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FR_SIMD_INLINE static inline __attribute__((always_inline))

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#if defined(__aarch64__) && !defined(FR_PORTABLE)
#define FR_HAS_NEON_PATHS
#include <arm_neon.h>
#endif

#if defined(__x86_64__) && !defined(FR_PORTABLE)
#define FR_HAS_AVX2_PATHS
#define FR_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define fr_has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define FR_AVX2
#define fr_has_avx2() false
#endif

/* A pointer to any number in an array may be cast to a pointer to these. */
typedef double fr_doubles __attribute__((vector_size(32), aligned(8), may_alias));
typedef float fr_floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t fr_ints __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t fr_four_ints __attribute__((vector_size(16), aligned(4), may_alias));
#define FR_DOUBLE_LANES 4
#define FR_FLOAT_LANES 8

typedef int8_t fr_sixteen_bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint16_t fr_eight_shorts __attribute__((vector_size(16), aligned(2), may_alias));
typedef float fr_four_floats __attribute__((vector_size(16)));
typedef uint64_t fr_double_bits __attribute__((vector_size(32)));
typedef uint32_t fr_float_bits __attribute__((vector_size(32)));

/* The first or the second 16 bytes of a vector, which are one of NEON's registers. */
typedef int32_t fr_half_vector __attribute__((vector_size(16), aligned(4), may_alias));
#define fr_half(vector, index) (((fr_half_vector *)(vector))[index])

#define fr_doubles_at(array, index) (*(fr_doubles *)((array) + (index)))
#define fr_floats_at(array, index) (*(fr_floats *)((array) + (index)))
#define fr_doubles_abs(values) ((fr_doubles)((fr_double_bits)(values) & (UINT64_MAX >> 1)))
/* For a vector in the first three lanes. With r = rotate, a * r(b) - r(a) * b is the cross product, rotated back. */
#define fr_doubles_rotate(values) __builtin_shufflevector(values, values, 1, 2, 0, 3)
#define fr_doubles_rotate_back(values) __builtin_shufflevector(values, values, 2, 0, 1, 3)
#define fr_floats_abs(values) ((fr_floats)((fr_float_bits)(values) & (UINT32_MAX >> 1)))
#define fr_doubles_negative(values) ((fr_double_bits)(values) >> 63) /* 1 or 0 in each lane. */

static inline uint64_t fr_first_bits(size_t count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

/* Bit i is set where lane i is negative. */
FR_SIMD_INLINE unsigned fr_four_signs(fr_four_ints values)
{
#ifdef FR_HAS_AVX2_PATHS
    return (unsigned)_mm_movemask_ps((__m128)values);
#elif defined(FR_HAS_NEON_PATHS)
    return vaddvq_u32(vcltzq_s32(values) & (uint32x4_t){1, 2, 4, 8});
#else
    return (unsigned)((values[0] < 0) | (values[1] < 0) << 1 | (values[2] < 0) << 2 | (values[3] < 0) << 3);
#endif
}

/* Lane by lane. Neither may be NaN. */
FR_SIMD_INLINE fr_four_floats fr_four_least(fr_four_floats a, fr_four_floats b)
{
#ifdef FR_HAS_AVX2_PATHS
    return _mm_min_ps(a, b);
#else
    return (fr_four_floats)((fr_four_ints)b ^ (((fr_four_ints)a ^ (fr_four_ints)b) & (a < b)));
#endif
}

FR_SIMD_INLINE fr_four_floats fr_four_greatest(fr_four_floats a, fr_four_floats b)
{
#ifdef FR_HAS_AVX2_PATHS
    return _mm_max_ps(a, b);
#else
    return (fr_four_floats)((fr_four_ints)b ^ (((fr_four_ints)a ^ (fr_four_ints)b) & (a > b)));
#endif
}

FR_SIMD_INLINE void fr_four_widen(fr_four_ints values, fr_doubles *out)
{
#ifdef __x86_64__
    __asm__("" : "+x"(values)); /* Or GCC converts the numbers one by one. */
#endif
    *out = (fr_doubles){values[0], values[1], values[2], values[3]};
}

/* Each lane holds two numbers of 15 bits. Gives the low one times `factor`, plus the high one. */
FR_SIMD_INLINE fr_four_ints fr_four_join_halves(fr_four_ints values, int32_t factor)
{
#ifdef FR_HAS_AVX2_PATHS
    return (fr_four_ints)_mm_madd_epi16((__m128i)values, _mm_set1_epi32(1 << 16 | factor));
#else
    return (values & 0xffff) * factor + (values >> 16);
#endif
}

FR_SIMD_INLINE uint64_t fr_bytes_signs(fr_sixteen_bytes values)
{
#ifdef FR_HAS_AVX2_PATHS
    return (unsigned)_mm_movemask_epi8((__m128i)values);
#else
    typedef uint64_t halves __attribute__((vector_size(16)));
    halves tops = (halves)values & UINT64_C(0x8080808080808080);
    return tops[0] * UINT64_C(0x0002040810204081) >> 56 | tops[1] * UINT64_C(0x0002040810204081) >> 56 << 8;
#endif
}

FR_SIMD_INLINE uint64_t fr_floats_signs(const fr_floats *values)
{
    fr_floats v = *values;
#ifdef FR_HAS_AVX2_PATHS
    return (unsigned)(_mm_movemask_ps((__m128){v[0], v[1], v[2], v[3]}) |
                      _mm_movemask_ps((__m128){v[4], v[5], v[6], v[7]}) << 4);
#elif defined(FR_HAS_NEON_PATHS)
    int16x8_t tops = vuzp2q_s16((int16x8_t)fr_half(&v, 0), (int16x8_t)fr_half(&v, 1));
    return vaddvq_u16(vcltzq_s16(tops) & (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128});
#else
    uint64_t signs = 0;
    for (int i = 0; i < FR_FLOAT_LANES; i++)
        signs |= ((fr_float_bits)v)[i] >> 31 << i;
    return signs;
#endif
}

FR_SIMD_INLINE uint64_t fr_doubles_signs(const fr_doubles *values)
{
    fr_doubles v = *values;
#ifdef FR_HAS_AVX2_PATHS
    __m128d low = {v[0], v[1]}, high = {v[2], v[3]};
    return (unsigned)_mm_movemask_ps(_mm_shuffle_ps((__m128)low, (__m128)high, 0xdd));
#elif defined(FR_HAS_NEON_PATHS)
    return fr_four_signs(vuzp2q_s32(fr_half(&v, 0), fr_half(&v, 1)));
#else
    fr_double_bits signs = fr_doubles_negative(v);
    return signs[0] | signs[1] << 1 | signs[2] << 2 | signs[3] << 3;
#endif
}

/* Puts the sum of the lanes in each. */
FR_SIMD_INLINE void fr_doubles_add_up(fr_doubles *values)
{
    *values += __builtin_shufflevector(*values, *values, 1, 0, 3, 2);
    *values += __builtin_shufflevector(*values, *values, 2, 3, 0, 1);
}

/* Raises each lane to the other's, if that is greater. */
FR_SIMD_INLINE void fr_ints_raise(fr_ints *values, const fr_ints *others)
{
#ifdef FR_HAS_NEON_PATHS
    fr_half(values, 0) = vmaxq_s32(fr_half(values, 0), fr_half(others, 0));
    fr_half(values, 1) = vmaxq_s32(fr_half(values, 1), fr_half(others, 1));
#else
    fr_ints a = *values, b = *others, greater;
    for (int i = 0; i < FR_FLOAT_LANES; i++)
        greater[i] = a[i] > b[i] ? a[i] : b[i];
    *values = greater;
#endif
}

FR_SIMD_INLINE int32_t fr_ints_sum(const fr_ints *values)
{
    fr_four_ints v =
        __builtin_shufflevector(*values, *values, 0, 1, 2, 3) + __builtin_shufflevector(*values, *values, 4, 5, 6, 7);
    v += __builtin_shufflevector(v, v, 2, 3, 0, 1);
    return (v + __builtin_shufflevector(v, v, 1, 0, 3, 2))[0];
}

FR_SIMD_INLINE int32_t fr_ints_greatest(const fr_ints *values)
{
#ifdef FR_HAS_NEON_PATHS
    return vmaxvq_s32(vmaxq_s32(fr_half(values, 0), fr_half(values, 1)));
#else
    fr_ints v = *values, other = __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3);
    fr_ints_raise(&v, &other);
    other = __builtin_shufflevector(v, v, 2, 3, 0, 1, 6, 7, 4, 5);
    fr_ints_raise(&v, &other);
    other = __builtin_shufflevector(v, v, 1, 0, 3, 2, 5, 4, 7, 6);
    fr_ints_raise(&v, &other);
    return v[0];
#endif
}

#endif
