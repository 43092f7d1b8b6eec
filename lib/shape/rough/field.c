/* The noise is a chain of shears, each of which keeps volumes however steep it is. They are linear between the nodes of
 * a grid, so that cracks get kinks and faces get ridges. */
#include "shape/rough/field.h"

#include "base/random.h"

typedef struct octave {
    double width, height; /* Of the grid in wavelengths, and of the noise in heights. */
    fr_vec3 axes[3];      /* Turned, so that no cut along the world's axes follows the grid. */
} octave;

static const octave octaves[] = {
    {0.14, 0.3, {{{1 / 9., 4 / 9., 8 / 9.}}, {{4 / 9., 7 / 9., -4 / 9.}}, {{8 / 9., -4 / 9., 1 / 9.}}}},
    {0.34, 0.6, {{{2 / 7., 3 / 7., 6 / 7.}}, {{3 / 7., -6 / 7., 2 / 7.}}, {{6 / 7., 2 / 7., -3 / 7.}}}},
    {0.9, 0.8, {{{2 / 3., -1 / 3., 2 / 3.}}, {{2 / 3., 2 / 3., -1 / 3.}}, {{-1 / 3., 2 / 3., 2 / 3.}}}},
};

static double node_value(uint64_t seed, double column, double row)
{
    uint64_t bits = fr_scramble((seed + (uint64_t)(int64_t)column) * 0x9e3779b97f4a7c15U + (uint64_t)(int64_t)row);
    return (double)(bits & 0xffff) / 0x8000 - 1;
}

/* Value noise from -1 to 1 on a grid of triangles with sides of about 1. */
static double noise(uint64_t seed, double x, double y)
{
    x += y / 2;
    double column = floor(x), row = floor(y), across = x - column, up = y - row;
    double between = across > up ? node_value(seed, column + 1, row) : node_value(seed, column, row + 1);
    return (1 - fr_max(across, up)) * node_value(seed, column, row) + fabs(across - up) * between +
           fr_min(across, up) * node_value(seed, column + 1, row + 1);
}

static fr_vec3 whole_shift(const fr_rough_field *field, fr_vec3 place)
{
    fr_vec3 at = place;
    uint64_t seed = field->seed;
    for (const octave *o = octaves; o < octaves + sizeof octaves / sizeof *octaves; o++) {
        double scale = 1 / (o->width * field->wavelength);
        for (int k = 0; k < 3; k++) {
            seed = fr_scramble(seed + 1);
            double value = noise(seed, scale * fr_vec3_dot(at, o->axes[(k + 1) % 3]) + 0.31,
                                 scale * fr_vec3_dot(at, o->axes[(k + 2) % 3]) + 0.57);
            at = fr_vec3_step(at, o->axes[k], value * o->height * field->height);
        }
    }
    fr_vec3 shift = fr_vec3_sub(at, place);
    return fr_vec3_scale(shift, 1 / fr_max(FR_LANDING_STRETCH * fr_vec3_length(shift) / field->height, 1));
}

fr_vec3 fr_rough_shift(const fr_rough_field *field, fr_vec3 place, fr_hit nearest)
{
    fr_vec3 whole = whole_shift(field, place), slide = {{0, 0, 0}};
    double reach = fr_rough_fade_depth(field);
    if (nearest.distance >= reach)
        return whole;
    double lack = fr_min((reach - nearest.distance) / (reach - FR_ROUGH_SLACK), 1);
    if (field->surface)
        slide = fr_rough_surface_slide(field->surface, nearest.triangle, place, reach, whole);
    return fr_vec3_step(whole, fr_vec3_sub(slide, whole), lack * lack);
}
