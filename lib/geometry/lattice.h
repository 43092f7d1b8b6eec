/* The integer coordinates that a solid and all its fragments share.
 *
 * The step is a power of two and the solid spans at most 2^24 steps, so a point's offset from any pivot on the lattice
 * is exact as a float: neighbours fit exactly, and corners are equal as floats only if they are the same point. */
#ifndef FR_GEOMETRY_LATTICE_H
#define FR_GEOMETRY_LATTICE_H

#include <stdint.h>

#include "geometry/vector.h"

#define FR_LATTICE_REACH (1 << 23) /* No coordinate of a solid is further from 0. */

typedef struct fr_point {
    int32_t at[3];
} fr_point;

/* A triangle, as indices. */
typedef struct fr_corners {
    uint32_t at[3];
} fr_corners;

typedef struct fr_lattice {
    fr_vec3 origin; /* A multiple of the step, near the middle of the solid. */
    double step;
} fr_lattice;

static inline fr_vec3 fr_point_vector(fr_point point)
{
    return fr_vec3_make(point.at[0], point.at[1], point.at[2]);
}

static inline uint64_t fr_point_hash(fr_point point)
{
    uint64_t hash = (uint32_t)point.at[0] * 0x9e3779b97f4a7c15U + (uint32_t)point.at[1] * 0xc2b2ae3d27d4eb4fU +
                    (uint32_t)point.at[2] * 0x165667b19e3779f9U;
    return hash >> 32;
}

/* Neighbouring cells compute a shared corner from different planes, and regular patterns put many corners on exact
 * halves. Rounding up from just short of a half keeps the last bits from sending the two copies different ways. */
#define FR_LATTICE_ROUNDING (FR_LATTICE_REACH + 0.50318)

static inline int32_t fr_round_to_lattice(double steps)
{
    int64_t raised = (int64_t)(steps + FR_LATTICE_ROUNDING);
    if (__builtin_expect((uint64_t)raised > 2 * (uint64_t)FR_LATTICE_REACH, 0))
        return raised < 0 ? -FR_LATTICE_REACH : FR_LATTICE_REACH;
    return (int32_t)raised - FR_LATTICE_REACH;
}

static inline fr_point fr_nearest_point(fr_vec3 steps)
{
    return (fr_point){{fr_round_to_lattice(steps.x), fr_round_to_lattice(steps.y), fr_round_to_lattice(steps.z)}};
}

static inline fr_vec3 fr_lattice_to_world(const fr_lattice *lattice, fr_vec3 steps)
{
    return fr_vec3_step(lattice->origin, steps, lattice->step);
}

static inline fr_vec3 fr_lattice_from_world(const fr_lattice *lattice, fr_vec3 position)
{
    return fr_vec3_scale(fr_vec3_sub(position, lattice->origin), 1 / lattice->step);
}

#endif
