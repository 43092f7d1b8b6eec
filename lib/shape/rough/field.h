/* How far roughness moves each place in a solid. Lengths are in lattice steps. */
#ifndef FR_SHAPE_ROUGH_FIELD_H
#define FR_SHAPE_ROUGH_FIELD_H

#include "mesh/ray.h"
#include "shape/rough/surface.h"

/* The least wavelength, in heights. Steeper noise could fold space. */
#define FR_ROUGH_LEAST_WAVELENGTH 5

typedef struct fr_rough_field {
    const fr_solid *solid;
    const fr_rough_surface *surface; /* Of the solid, or NULL if nothing is to move on its surface. */
    uint64_t seed;
    double height, wavelength;
} fr_rough_field;

/* From this depth on, the noise has its full height. */
static inline double fr_rough_fade_depth(const fr_rough_field *field)
{
    return FR_ROUGH_SLACK + 3.5 * field->height;
}

/* How far an edge between two points of a curved surface may stray from it. */
static inline double fr_rough_tolerance(const fr_rough_field *field)
{
    return FR_ROUGH_SLACK + field->height / 6;
}

static inline bool fr_rough_chord_fits(const fr_rough_field *field, fr_vec3 from, fr_vec3 to)
{
    double most = fr_rough_tolerance(field);
    return fr_surface_distance(field->solid, fr_vec3_scale(fr_vec3_add(from, to), 0.5), most) < most;
}

/* Toward the surface, whose `nearest` triangle is given, only the part that slides along it remains. It is no longer
 * than the height, even after landing. */
fr_vec3 fr_rough_shift(const fr_rough_field *field, fr_vec3 place, fr_hit nearest);

#endif
