/* Fits a preset's values to a solid, and to the parameters given beside it. */
#include <string.h>

#include "base/elementary.h"
#include "geometry/triangle.h"
#include "mesh/edges.h"
#include "mesh/shells.h"
#include "pattern/axes.h"
#include "pattern/hit.h"
#include "pattern/thin.h"
#include "recipe/presets.h"

#define MANY_PARTS 500
#define SPOKES_TO_RINGS 9
#define LEAST_SPOKES 3
#define LEAST_PIECES_FOR_HOLE 10
#define CRATER_TO_SPAN 0.09
#define CRATER_TO_THICKNESS 1.6
#define HIT_CELL_SHARE 0.85 /* A hit makes many fragments that are smaller than the mean. */
#define FLAT_DEPTH 0.3      /* The most, as a share of the width. */
#define LEAST_FILL 0.05
#define LEAST_SLANT 1e-6 /* Less of it in a normal is rounding. */

/* ---- Measuring ---- */

/* What a preset needs to know of a solid. */
typedef struct solid_measures {
    fr_vec3 size; /* Of its own box. */
    fr_vec3 bounds_size;
    fr_vec3 front; /* Where a blow along `axis` lands. */
    double volume, area;
    double thickness; /* Behind the point that is hit. */
    size_t parts;
    bool has_thin_places;
    bool is_missed; /* It is flat, and `center` lies beyond its edge. */
} solid_measures;

/* Each body is one part, unless uniting has made it: then it may have several outer shells. */
static fr_status count_parts(fr_arena *scratch, const fr_solid *solid, size_t *count)
{
    *count = solid->was_arranged ? 0 : solid->bodies.count;
    if (!solid->was_arranged)
        return FR_OK;
    uint32_t *opposites;
    fr_shells shells;
    FR_TRY(fr_edges_pair(scratch->context, scratch, solid, &opposites));
    FR_TRY(fr_shells_find(scratch->context, scratch, solid, opposites, &shells));
    for (uint32_t s = 0; s < shells.count; s++)
        *count += shells.items[s].six_volumes > 0;
    return FR_OK;
}

/* The point of the surface nearest to where the axis, from the middle of the bounds, leaves them. */
static fr_status find_front(fr_context *context, const fr_solid *solid, fr_vec3 axis, fr_vec3 *front)
{
    fr_vec3 size = fr_bounds_size(solid->bounds);
    double reach = INFINITY;
    for (int k = 0; k < 3; k++)
        if (axis.at[k] != 0)
            reach = fr_min(reach, size.at[k] / 2 / fabs(axis.at[k]));
    fr_vec3 target = fr_lattice_from_world(&solid->lattice, fr_vec3_step(fr_bounds_middle(solid->bounds), axis, reach));
    fr_vec3 nearest = fr_vec3_make(INFINITY, INFINITY, INFINITY);
    for (size_t i = 0; i < solid->triangles.count; i++) {
        if (i % 0x4000 == 0)
            FR_TRY(fr_context_check(context));
        fr_vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = fr_point_vector(solid->points.items[solid->triangles.items[i].points[k]]);
        nearest = fr_vec3_nearer(target, nearest, fr_triangle_nearest(corners, target));
    }
    *front = fr_lattice_to_world(&solid->lattice, nearest);
    return FR_OK;
}

/* The diagonal, unless the solid is so thin or scattered that it says little of its size. */
static double span(const solid_measures *measures)
{
    return fr_min(fr_vec3_length(measures->size), sqrt(measures->area));
}

static double cell_count(const fr_options *options, fr_vec3 size)
{
    if (fr_parameter_applies(fr_parameter_of(FR_OPTION(rings)), options->pattern))
        return (double)(options->rings * options->spokes + 1);
    if (options->sites.count)
        return (double)options->sites.count;
    if (!isnan(options->divisions.x))
        return options->divisions.x * options->divisions.y * options->divisions.z;
    if (!isnan(options->brick.x))
        return fr_max(1, size.x / options->brick.x) * fr_max(1, size.y / options->brick.y) *
               fr_max(1, size.z / options->brick.z);
    return (double)options->count;
}

/* The width of a fragment: a lump of a thick solid, or a patch of a thin one. */
static double cell_width(const fr_options *options, const solid_measures *measures)
{
    double count = cell_count(options, measures->bounds_size);
    return fr_max(fr_cube_root(measures->volume / count), sqrt(measures->area / 2 / count)) *
           (options->pattern == FR_PATTERN_HIT ? HIT_CELL_SHARE : 1);
}

static double crater_radius(const fr_options *options, const solid_measures *measures)
{
    if (options->pattern == FR_PATTERN_BRICK)
        return options->brick.at[fr_vec3_dominant(options->brick)];
    return fr_min(CRATER_TO_SPAN * span(measures), CRATER_TO_THICKNESS * measures->thickness);
}

/* Hinged petals need many rings to curl. */
static double spokes_to_rings(const fr_options *options)
{
    return fr_preset_mentions(options->preset, FR_OPTION(hinges)) ? 1 : SPOKES_TO_RINGS;
}

static double ring_count(const fr_options *options)
{
    double count = (double)options->count;
    return fr_option_is_given(options, FR_OPTION(spokes)) && fr_option_is_given(options, FR_OPTION(count))
               ? floor(count / (double)options->spokes)
               : sqrt(count / spokes_to_rings(options));
}

static double spoke_count(const fr_options *options)
{
    double count = (double)options->count;
    if (fr_option_is_given(options, FR_OPTION(rings)) && !fr_option_is_given(options, FR_OPTION(count)))
        return sqrt(count * spokes_to_rings(options));
    return fr_max(LEAST_SPOKES, floor((count - 1) / (double)options->rings));
}

static double scalar(fr_preset_scale scale, const fr_options *options, const solid_measures *measures)
{
    switch (scale) {
    case FR_SCALE_DIAGONAL:
        return fr_vec3_length(measures->size);
    case FR_SCALE_SPAN:
        return span(measures);
    case FR_SCALE_RADIUS:
        return isnan(options->radius) ? span(measures) / 4 : options->radius;
    case FR_SCALE_CELL:
        return cell_width(options, measures);
    case FR_SCALE_CRATER:
        return crater_radius(options, measures);
    case FR_SCALE_RINGS:
        return ring_count(options);
    case FR_SCALE_SPOKES:
        return spoke_count(options);
    default:
        return 1;
    }
}

/* Bricks outside the solid make no fragment, so the emptier the bounds, the more are laid. */
static fr_vec3 brick(const fr_options *options, const solid_measures *measures)
{
    fr_vec3 size = measures->bounds_size;
    double fill = fr_min(1, fr_max(LEAST_FILL, measures->volume / (size.x * size.y * size.z)));
    fr_vec3 fitted = fr_brick_fit(size, (double)options->count / sqrt(fill));
    /* Rounding may leave one brick, and `piece_size` promises two. */
    if (!isnan(options->piece_size) && options->count > 1 && fr_vec3_length(fr_vec3_sub(fitted, size)) == 0)
        fitted.at[fr_vec3_dominant(size)] /= 2;
    return fitted;
}

/* ---- Applying ---- */

static void set_value(const fr_preset_value *value, const solid_measures *measures, fr_options *options)
{
    if (value->scale == FR_SCALE_BRICK)
        options->brick = brick(options, measures);
    else if (value->scale == FR_SCALE_FRONT)
        options->center = measures->front;
    else
        fr_preset_store(fr_parameter_of(value->option), value->value * scalar(value->scale, options, measures),
                        options);
}

static bool is_hit(const fr_options *options)
{
    return fr_option_is_given(options, FR_OPTION(center)) || options->crater > 0;
}

static bool has_rays(const fr_options *options)
{
    return options->pattern == FR_PATTERN_RADIAL || options->pattern == FR_PATTERN_SHATTER;
}

static bool is_case(fr_preset_case when, const fr_options *options, const solid_measures *measures)
{
    if (when == FR_CASE_HIT)
        return options->pattern == FR_PATTERN_HIT ||
               (fr_preset_mentions(options->preset, FR_OPTION(brick)) && is_hit(options));
    if (when == FR_CASE_RAYS)
        return has_rays(options);
    if (when == FR_CASE_MANY_PARTS)
        return measures->parts > MANY_PARTS;
    return when == FR_CASE_ALL || fr_is_plate(measures->size, measures->area) == (when == FR_CASE_PLATE);
}

bool fr_preset_or_pattern_takes(const fr_options *options, const fr_parameter *parameter)
{
    bool takes = fr_parameter_applies(parameter, options->pattern);
    if (parameter->offset == FR_OPTION(crater))
        return takes || (options->preset && options->crater == 0);
    if (!fr_preset_is_count(parameter->offset))
        return takes;
    for (const fr_preset_value *each = fr_presets[options->preset].values; each->option && !takes; each++)
        takes = fr_preset_follows_count(each) && !fr_option_is_given(options, each->option) &&
                fr_parameter_applies(fr_parameter_of(each->option), options->pattern);
    return takes;
}

static bool pattern_takes_all_given(const fr_options *options)
{
    for (size_t i = 0; i < fr_parameter_count; i++)
        if (fr_option_is_given(options, fr_parameters[i].offset) &&
            !fr_preset_or_pattern_takes(options, &fr_parameters[i]))
            return false;
    return true;
}

/* Rays from beyond the edge may miss the solid, and a given hole may take every ring. `impact` reaches further. */
static bool rays_fall_short(const fr_options *options, const solid_measures *measures)
{
    return (has_rays(options) && measures->is_missed) ||
           (options->pattern == FR_PATTERN_RADIAL && fr_option_is_given(options, FR_OPTION(hole)));
}

/* The preset's pattern for this mesh, unless only another of its patterns takes the parameters given. */
static void choose_pattern(fr_options *options, const solid_measures *measures)
{
    bool is_first = true;
    for (const fr_preset_value *each = fr_presets[options->preset].values; each->option; each++) {
        if (each->option != FR_OPTION(pattern) ||
            (each->value == FR_PATTERN_SHATTER && options->count > FR_MOST_SHARDS))
            continue;
        fr_options trial = *options;
        trial.pattern = (int)each->value;
        if (each->when == FR_CASE_HIT || each->when == FR_CASE_THIN) {
            bool is_wanted =
                each->when == FR_CASE_HIT ? is_hit(options) : measures->has_thin_places && !is_hit(options);
            options->pattern = is_wanted && pattern_takes_all_given(&trial) ? trial.pattern : options->pattern;
            continue;
        }
        if (!is_first && !has_rays(options) && pattern_takes_all_given(options) && rays_fall_short(&trial, measures))
            continue;
        if (is_first || (pattern_takes_all_given(&trial) &&
                         (is_case(each->when, options, measures) || !pattern_takes_all_given(options))))
            *options = trial;
        is_first = false;
    }
}

static bool is_overridden(const fr_options *options, fr_option option)
{
    /* A hole might take the two fragments that `piece_size` promises. */
    if (option == FR_OPTION(hole) && !isnan(options->piece_size) && options->count < LEAST_PIECES_FOR_HOLE)
        return true;
    return fr_option_is_given(options, option) ||
           (option == FR_OPTION(grain) && fr_option_is_given(options, FR_OPTION(stretch)));
}

/* Sets each of the preset's values that was not given, that the pattern takes and that breaks no rule. */
static void apply(fr_options *options, const solid_measures *measures)
{
    if (!fr_option_is_given(options, FR_OPTION(pattern)))
        choose_pattern(options, measures);
    for (const fr_preset_value *each = fr_presets[options->preset].values; each->option; each++) {
        const fr_parameter *parameter = fr_parameter_of(each->option);
        if (each->option == FR_OPTION(pattern) || is_overridden(options, each->option) ||
            !is_case(each->when, options, measures) || !fr_preset_or_pattern_takes(options, parameter))
            continue;
        fr_options trial = *options;
        set_value(each, measures, &trial);
        if (fr_preset_or_pattern_takes(&trial, parameter) && fr_rules_admit(&trial, each->option))
            *options = trial;
    }
}

void fr_preset_apply_to_cube(fr_options *options)
{
    apply(options,
          &(solid_measures){
              .size = {{1, 1, 1}}, .bounds_size = {{1, 1, 1}}, .volume = 1, .area = 6, .thickness = 1, .parts = 1});
}

static fr_status measure(fr_context *context, const fr_solid *solid, fr_vec3 axis, solid_measures *measures)
{
    fr_arena scratch = fr_arena_make(context);
    fr_status status = count_parts(&scratch, solid, &measures->parts);
    if (status == FR_OK && measures->parts <= MANY_PARTS && !fr_is_plate(measures->size, measures->area))
        status = fr_has_thin_places(&scratch, solid, measures->size, &measures->has_thin_places);
    fr_arena_release(&scratch);
    FR_TRY(status);
    return find_front(context, solid, isnan(axis.x) ? fr_thinnest_axis(measures->size) : axis, &measures->front);
}

static bool is_missed(const fr_solid *solid, const fr_options *options, fr_vec3 size)
{
    if (isnan(options->center.x))
        return false;
    double least = fr_min(size.x, fr_min(size.y, size.z));
    double middle = fr_max(fr_min(size.x, size.y), fr_min(fr_max(size.x, size.y), size.z));
    fr_frame basis = fr_basis_around(isnan(options->axis.x) ? fr_thinnest_axis(size) : options->axis);
    fr_bounds bounds = fr_frame_bounds(&basis, solid);
    fr_vec3 center = fr_frame_place(&basis, solid, options->center);
    center.z = bounds.low.z;
    return least < FLAT_DEPTH * middle && fr_bounds_squared_distance(&bounds, center) > 0;
}

/* The count depends on the preset's kind of cell, and its other values on the count, so it is tried first. */
static fr_status count_pieces(fr_context *context, const fr_solid *solid, const solid_measures *measures,
                              fr_options *options)
{
    fr_options trial = *options;
    apply(&trial, measures);
    FR_TRY(fr_piece_size_resolve(context, solid, &trial));
    options->count = trial.count;
    fr_option_mark_given(options, FR_OPTION(count));
    return FR_OK;
}

fr_status fr_preset_resolve(fr_context *context, const fr_solid *solid, fr_options *options)
{
    fr_own_box box = fr_own_box_find(solid);
    if (box.is_askew && isnan(options->axis.x))
        options->axis = fr_direction_tidy(box.axes[2], LEAST_SLANT);
    solid_measures measures = {
        .size = box.size, .bounds_size = fr_bounds_size(solid->bounds), .volume = solid->volume, .area = solid->area};
    measures.is_missed = is_missed(solid, options, box.size);
    if (options->preset)
        FR_TRY(measure(context, solid, options->axis, &measures));
    if (options->preset && (is_hit(options) || options->pattern == FR_PATTERN_HIT))
        measures.thickness =
            fr_landing_find(solid, isnan(options->center.x) ? fr_bounds_middle(solid->bounds) : options->center)
                .thickness;
    if (!isnan(options->piece_size))
        FR_TRY(count_pieces(context, solid, &measures, options));
    apply(options, &measures);
    if (box.is_askew && isnan(options->center.x))
        options->center = box.middle;
    if (box.is_askew && isnan(options->radius))
        options->radius = fr_vec3_length(box.size) / 4;
    return FR_OK;
}
