/* How far roughness moves each place in a solid. Lengths are in lattice steps. */
#ifndef FR_SHAPE_ROUGH_FIELD_H
#define FR_SHAPE_ROUGH_FIELD_H

#include "shape/rough/region.h"

/* The least wavelength, in heights. Steeper noise could fold space. */
#define FR_ROUGH_LEAST_WAVELENGTH 5

/* Rounding may leave a point of the surface this far from it. */
#define FR_ROUGH_SLACK 16

typedef struct fr_rough_field {
    const fr_solid *solid;
    const fr_solid *bent;      /* What was cut in its place (see bend.h), or NULL. */
    const fr_regions *regions; /* Of the solid, or NULL if nothing is to move on its surface. */
    uint64_t seed;
    double height, wavelength;
} fr_rough_field;

/* From this depth on, the noise has its full height. */
static inline double fr_rough_fade_depth(const fr_rough_field *field)
{
    return FR_ROUGH_SLACK + 3.5 * field->height;
}

/* How much a point at this depth follows the surface: from 1 on it to 0 at the fade depth. */
static inline double fr_rough_surface_share(const fr_rough_field *field, double depth)
{
    double reach = fr_rough_fade_depth(field), lack = fr_min((reach - depth) / (reach - FR_ROUGH_SLACK), 1);
    return lack * lack;
}

/* The shift of a place that is far from the surface. */
fr_vec3 fr_rough_noise(const fr_rough_field *field, fr_vec3 place);

/* No longer than the height. Toward the surface, only the part that slides along it remains. */
fr_vec3 fr_rough_shift(const fr_rough_field *field, fr_vec3 place, double depth);

#endif
