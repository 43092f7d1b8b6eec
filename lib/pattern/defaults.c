/* The defaults that depend on the mesh. */
#include "base/elementary.h"
#include "pattern/pattern.h"

#define FINISH_REPEATS 4 /* Of a finish's maps along the diagonal. */

#define USUAL_CELLS 50

/* Sides that differ by rounding alone are a tie. */
#define CLEARLY_LESS (1 - 0x1p-16)

fr_vec3 fr_thinnest_axis(fr_vec3 size)
{
    int thinnest = 2;
    for (int k = 0; k < 2; k++)
        if (size.at[k] < CLEARLY_LESS * size.at[thinnest])
            thinnest = k;
    fr_vec3 axis = {{0, 0, 0}};
    axis.at[thinnest] = 1;
    return axis;
}

fr_vec3 fr_divisions_fit(fr_vec3 size, fr_vec3 proportions, double count)
{
    fr_vec3 sides, divisions;
    for (int k = 0; k < 3; k++)
        sides.at[k] = size.at[k] / proportions.at[k];
    /* A side that is shorter than one box is not divided, and the others share the whole count. */
    double line = sides.at[fr_vec3_dominant(sides)] / count;
    double plane = sqrt(fr_max(sides.x * sides.y, fr_max(sides.y * sides.z, sides.z * sides.x)) / count);
    double pitch = fr_max(fr_max(line, plane), fr_cube_root(sides.x * sides.y * sides.z / count));
    for (int k = 0; k < 3; k++)
        divisions.at[k] = fr_max(1, floor(sides.at[k] / pitch + 0.5));
    return divisions;
}

fr_vec3 fr_brick_fit(fr_vec3 size, double count)
{
    fr_vec3 proportions = size.x < CLEARLY_LESS * size.z ? fr_vec3_make(1.25, 1, 2) : fr_vec3_make(2, 1, 1.25);
    fr_vec3 divisions = fr_divisions_fit(size, proportions, count);
    return fr_vec3_make(size.x / divisions.x, size.y / divisions.y, size.z / divisions.z);
}

void fr_divisions_complete(fr_options *options, fr_vec3 size)
{
    if (isnan(options->divisions.x))
        options->divisions = fr_divisions_fit(size, fr_vec3_make(1, 1, 1), USUAL_CELLS);
}

double fr_divisions_count(const fr_options *options, const fr_solid *solid, double piece_count)
{
    (void)solid, (void)piece_count;
    return options->divisions.x * options->divisions.y * options->divisions.z;
}

void fr_options_complete(fr_options *options, fr_bounds bounds)
{
    fr_vec3 size = fr_bounds_size(bounds);
    if (isnan(options->center.x))
        options->center = fr_bounds_middle(bounds);
    if (isnan(options->axis.x))
        options->axis = fr_thinnest_axis(size);
    if (isnan(options->radius))
        options->radius = fr_vec3_length(size) / 4;
    if (fr_options_finish(options) && !fr_option_is_given(options, FR_OPTION(interior_uv_scale)))
        options->interior_uv_scale = fr_clamp(FINISH_REPEATS / fr_vec3_length(size), 1e-12, 1e12);
    if (isnan(options->jitter))
        options->jitter = fr_patterns[options->pattern]->jitter;
    if (fr_patterns[options->pattern]->complete)
        fr_patterns[options->pattern]->complete(options, size);
}
