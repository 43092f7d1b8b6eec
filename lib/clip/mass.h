/* The volume, area and centre of closed triangles on the lattice. */
#ifndef FR_CLIP_MASS_H
#define FR_CLIP_MASS_H

#include "mesh/fragment.h"

/* A point, with a fourth number that is 0. */
typedef struct fr_mass_point {
    double at[4];
} fr_mass_point;

/* Running sums. Set `origin` to a point near the triangles, and zero the rest. */
typedef struct fr_mass {
    fr_mass_point origin, moments;
    double cones, shadows;
} fr_mass;

static inline fr_mass_point fr_mass_point_make(fr_point point)
{
    return (fr_mass_point){{point.at[0], point.at[1], point.at[2], 0}};
}

/* Adds triangles whose corners are `stride` bytes apart. */
void fr_mass_add(fr_mass *mass, const fr_mass_point *points, const fr_corners *corners, size_t stride, size_t count);

static inline double fr_mass_volume(const fr_mass *mass)
{
    return mass->cones / 6;
}

/* An estimate, up to √3 times too large. */
static inline double fr_mass_area(const fr_mass *mass)
{
    return mass->shadows / 2;
}

/* Volume × centre. */
static inline fr_vec3 fr_mass_moment(const fr_mass *mass)
{
    const double *moments = mass->moments.at, *origin = mass->origin.at;
    return fr_vec3_step(fr_vec3_scale(fr_vec3_make(moments[0], moments[1], moments[2]), 1.0 / 24),
                        fr_vec3_make(origin[0], origin[1], origin[2]), fr_mass_volume(mass));
}

#endif
