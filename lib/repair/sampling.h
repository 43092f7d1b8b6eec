/* Random places and directions for lines of sight. */
#ifndef FR_REPAIR_SAMPLING_H
#define FR_REPAIR_SAMPLING_H

#include "base/random.h"
#include "geometry/vector.h"

static inline fr_vec3 fr_sample_triangle(fr_random *random, fr_vec3 a, fr_vec3 b, fr_vec3 c)
{
    double u = fr_random_unit(random);
    double v = fr_random_unit(random);
    fr_vec3 point = fr_vec3_step(a, fr_vec3_sub(b, a), u + v > 1 ? 1 - u : u);
    return fr_vec3_step(point, fr_vec3_sub(c, a), u + v > 1 ? 1 - v : v);
}

/* Cosine-weighted: a direction is as likely as the surface looks large from it. `normal` has unit length. */
static inline fr_vec3 fr_sample_direction(fr_random *random, fr_vec3 normal)
{
    for (;;) {
        fr_vec3 offset;
        for (int k = 0; k < 3; k++)
            offset.at[k] = 2 * fr_random_unit(random) - 1;
        fr_vec3 direction = fr_vec3_add(normal, fr_vec3_unit(offset));
        if (fr_vec3_dot(offset, offset) <= 1 && fr_vec3_dot(direction, normal) > 1e-3)
            return fr_vec3_unit(direction);
    }
}

#endif
