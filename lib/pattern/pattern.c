#include "pattern/pattern.h"

#include <assert.h>

#include "base/elementary.h"
#include "base/parallel.h"
#include "base/random.h"
#include "cell/voronoi.h"
#include "pattern/hit.h"
#include "pattern/spacing.h"

#define DESCRIPTOR(NAME, name) &fr_pattern_##name,
#define NAME_OF(NAME, name) #name,

const fr_pattern *const fr_patterns[] = {FR_PATTERNS(DESCRIPTOR)};
const char *const fr_pattern_names[] = {FR_PATTERNS(NAME_OF) NULL};

fr_frame fr_basis_around(fr_vec3 axis)
{
    fr_vec3 third = fr_vec3_unit(axis), first = {{0, 0, 0}};
    first.at[(fr_vec3_dominant(axis) + 1) % 3] = 1;
    first = fr_vec3_unit(fr_vec3_step(first, third, -fr_vec3_dot(first, third)));
    return (fr_frame){{first, fr_vec3_cross(third, first), third}};
}

fr_setting fr_setting_make(fr_arena *arena, fr_warning_list *warnings, const fr_solid *solid, const fr_options *options)
{
    const fr_pattern *pattern = fr_patterns[options->pattern];
    fr_frame basis = fr_basis_around(options->axis);
    bool flat = pattern->is_flat ? pattern->is_flat(&basis, solid) : options->cells != FR_CELLS_SOLID;
    return (fr_setting){arena, warnings, solid, options, basis, flat, NULL};
}

static fr_vec3 unstretch(fr_vec3 v, fr_vec3 stretch)
{
    return fr_vec3_make(v.x / stretch.x, v.y / stretch.y, v.z / stretch.z);
}

static fr_vec3 shorten_along(fr_vec3 v, fr_vec3 grain, double factor)
{
    if (isnan(grain.x))
        return v;
    fr_vec3 along = fr_vec3_scale(grain, fr_vec3_dot(v, grain) / fr_vec3_dot(grain, grain));
    return fr_vec3_step(fr_vec3_sub(v, along), along, 1 / factor);
}

fr_frame fr_setting_frame(const fr_setting *setting, fr_vec3 stretch, double factor)
{
    fr_vec3 grain = setting->options->grain;
    assert(!fr_grain_is_auto(setting->options));
    fr_frame frame = setting->flat
                         ? fr_basis_around(shorten_along(unstretch(setting->options->axis, stretch), grain, factor))
                         : fr_frame_identity();
    for (int k = 0; k < 3; k++)
        frame.rows[k] = unstretch(shorten_along(frame.rows[k], grain, factor), stretch);
    /* Stretch along the axis changes no flat cell, so it must not coarsen the grid. */
    if (setting->flat) {
        double least = fr_min(fr_vec3_length(frame.rows[0]), fr_vec3_length(frame.rows[1]));
        frame.rows[2] = fr_vec3_scale(frame.rows[2], fr_max(1, least / fr_vec3_length(frame.rows[2])));
    }
    return frame;
}

typedef struct filling {
    fr_site_source draw;
    const void *source;
    fr_vec3 *sites;
} filling;

static fr_status fill_range(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const filling *work = job;
    for (size_t i = first; i < end; i++)
        FR_TRY(work->draw(work->source, i, &work->sites[i]));
    return FR_OK;
}

fr_status fr_sites_draw(const fr_setting *setting, fr_site_source draw, const void *source, fr_vec3_list *sites)
{
    if (setting->options->min_distance > 0)
        return fr_sites_space(setting, draw, source, sites);
    if (!fr_list_resize(setting->arena, sites, (size_t)setting->options->count))
        return FR_ERR_MEMORY;
    filling work = {draw, source, sites->items};
    return fr_parallel_for(setting->arena->context, sites->count, 256, fill_range, &work);
}

fr_status fr_sites_place(const fr_setting *setting, fr_vec3_list *sites)
{
    fr_arena scratch = fr_arena_make(setting->arena->context);
    fr_status status = fr_patterns[setting->options->pattern]->place_sites(setting, &scratch, sites);
    fr_arena_release(&scratch);
    return status;
}

static fr_status vary_sizes(const fr_setting *setting, size_t count, double factor, fr_number_list *weights)
{
    const fr_options *options = setting->options;
    size_t given = weights->count;
    if (!fr_list_resize(setting->arena, weights, count))
        return FR_ERR_MEMORY;
    fr_vec3 stretch = options->stretch;
    double growth = stretch.x * stretch.y * stretch.z * (isnan(options->grain.x) ? 1 : factor);
    double side = fr_cube_root(setting->solid->volume / growth / (double)count);
    fr_random random = fr_random_make((uint64_t)options->seed, "size_variation", 0);
    for (size_t i = 0; i < count; i++)
        weights->items[i] =
            (i < given ? weights->items[i] : 0) + fr_random_unit(&random) * options->size_variation * side * side;
    return FR_OK;
}

/* The sites that line the floor are no pieces, so they are left off the list once the cells are made. */
static fr_status make_with_crater(const fr_setting *setting, fr_arena *scratch, fr_voronoi_input input,
                                  fr_vec3_list *sites, fr_number_list *weights, fr_cells *cells)
{
    const uint32_t *pieces;
    size_t piece_count;
    FR_TRY(fr_crater_dig(setting, scratch, sites, weights, &pieces, &piece_count));
    input.sites = sites->items;
    input.weights = weights->count ? weights->items : NULL;
    input.count = sites->count;
    FR_TRY(fr_voronoi_make(scratch, setting->solid, &input, cells));
    cells->pieces = pieces;
    cells->piece_count = sites->count = piece_count;
    return FR_OK;
}

static fr_status make_from_sites(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites, fr_cells *cells)
{
    const fr_options *options = setting->options;
    fr_context *context = scratch->context;
    double from = context->progress_from, stage = (context->progress_to - from) / (double)(options->relax + 2);
    context->progress_to = from + stage;
    bool is_random = fr_patterns[options->pattern]->is_random;
    fr_number_list weights = {0};
    FR_TRY(fr_sites_place(setting, sites));
    if (options->weights.count && !fr_list_resize(setting->arena, &weights, options->weights.count))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < weights.count; i++)
        weights.items[i] = options->weights.items[i];
    if (!is_random)
        FR_TRY(fr_sites_thin(setting, sites, &weights));
    assert(weights.count == 0 || weights.count == sites->count);
    double factor = fr_grain_factor(setting->solid, options, sites->count);
    if (options->size_variation > 0)
        FR_TRY(vary_sizes(setting, sites->count, factor, &weights));
    fr_voronoi_input input = {.sites = sites->items,
                              .weights = weights.count ? weights.items : NULL,
                              .count = sites->count,
                              .frame = fr_setting_frame(setting, options->stretch, factor),
                              .flat = setting->flat,
                              .regular = !is_random};
    for (int64_t i = 0; i < options->relax; i++) {
        fr_context_phase(context, context->progress_to + stage);
        FR_TRY(fr_sites_relax(setting, &input, sites->items));
    }
    fr_context_phase(context, context->progress_to + stage);
    if (options->crater > 0)
        return make_with_crater(setting, scratch, input, sites, &weights, cells);
    return (options->cells == FR_CELLS_TRIANGLE ? fr_triangles_make : fr_voronoi_make)(scratch, setting->solid, &input,
                                                                                       cells);
}

static fr_status pair_halves(fr_arena *arena, fr_cells *cells)
{
    uint32_t *pieces = fr_arena_array(arena, cells->number_count, sizeof *pieces);
    if (!pieces)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < cells->number_count; i++)
        pieces[i] = i / 2;
    cells->pieces = pieces;
    cells->piece_count = (cells->number_count + 1) / 2;
    return FR_OK;
}

fr_status fr_pattern_make(const fr_setting *setting, fr_arena *scratch, bool halves, fr_vec3_list *sites,
                          fr_cells *cells)
{
    const fr_pattern *pattern = fr_patterns[setting->options->pattern];
    assert(!pattern->place_sites != !pattern->make_cells && (pattern->is_staggered || !halves));
    bool shatters = pattern->is_staggered && setting->options->crater > 0;
    halves |= shatters;
    FR_TRY(pattern->make_cells ? pattern->make_cells(setting, scratch, halves, cells)
                               : make_from_sites(setting, scratch, sites, cells));
    FR_TRY(halves ? pair_halves(scratch, cells) : FR_OK);
    return shatters ? fr_bricks_shatter(setting, scratch, cells) : FR_OK;
}
