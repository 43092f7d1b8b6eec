/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele, Lea and Flood, 2014). */
#ifndef FR_BASE_RANDOM_H
#define FR_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct fr_random {
    uint64_t state;
} fr_random;

/* Spreads every bit of `value` over the whole result. */
static inline uint64_t fr_scramble(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

/* A stream of its own for each `purpose` and each `item`, so that neither threads nor other options disturb it. */
static inline fr_random fr_random_make(uint64_t seed, const char *purpose, uint64_t item)
{
    uint64_t state = fr_scramble(seed + 1);
    while (*purpose)
        state = state * 131 + (unsigned char)*purpose++;
    return (fr_random){fr_scramble(fr_scramble(state) + item)};
}

static inline uint64_t fr_random_bits(fr_random *random)
{
    return fr_scramble(random->state += 0x9e3779b97f4a7c15U);
}

/* From 0 up to, but never, 1. Draw in separate statements: compilers evaluate arguments in different orders. */
static inline double fr_random_unit(fr_random *random)
{
    return (double)(fr_random_bits(random) >> 11) * 0x1p-53;
}

/* One of `count` items, each as likely as its weight. `sums` is the running sum of the weights. */
static inline size_t fr_random_pick(fr_random *random, const double *sums, size_t count)
{
    size_t low = 0, high = count - 1;
    double target = fr_random_unit(random) * sums[high];
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sums[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

#endif
