/* A trial tells whether enough of the pattern's points land in the solid to draw until one does. If not, a survey
 * finds the part of the pattern that is in the solid. */
#include "pattern/scatter.h"

#include "base/parallel.h"
#include "mesh/ray.h"
#include "pattern/probe.h"
#include "pattern/spacing.h"
#include "pattern/survey.h"
#include "pattern/uniform.h"

#define TRIAL_HITS 32
#define TRIAL_DRAWS 1024
#define MOST_TRIES 16384 /* For a site. Where the trial passes, or there is a plot, chance never uses them up. */
#define DISK_REACH 0.05  /* Of the bounds' diagonal: how far along its axis a disk looks for a solid beside it. */
#define SPECK 256        /* In steps. A disk that has only this much in the solid merely touches it. */

typedef struct scatter {
    const fr_setting *setting;
    fr_cloud cloud;
    fr_survey survey; /* Without plots if points are drawn from the whole cloud. */
} scatter;

typedef struct filling {
    fr_site_source draw;
    const void *source;
    fr_vec3 *sites;
} filling;

static fr_status fail_to_reach(const fr_setting *setting)
{
    bool is_curve = setting->options->pattern == FR_PATTERN_CURVE;
    const char *parameter = is_curve ? "points" : "center";
    fr_bounds bounds = setting->solid->bounds;
    return fr_fail_parameter(setting->arena->context, FR_ERR_JOB, "pattern_misses", parameter,
                             "The pattern misses the solid, whose bounds run from %g,%g,%g to %g,%g,%g. Move `%s` "
                             "into the solid, or change `radius`, which is %g.",
                             bounds.low.x, bounds.low.y, bounds.low.z, bounds.high.x, bounds.high.y, bounds.high.z,
                             parameter, setting->options->radius);
}

static bool draw_from_cloud(const fr_cloud *cloud, fr_random *random, fr_vec3 *point)
{
    const fr_setting *setting = cloud->setting;
    if (!fr_cloud_draw(cloud, random, point))
        return false;
    if (cloud->is_planar) {
        fr_vec3 reach = fr_vec3_scale(setting->basis.rows[2], cloud->depth);
        double where = 0;
        if (fr_probe_segment(setting->solid, fr_vec3_sub(*point, reach), fr_vec3_add(*point, reach), random, &where) ==
            0)
            return false;
        if (!setting->flat)
            return true;
        *point = fr_vec3_step(*point, reach, 2 * where - 1);
    }
    *point = fr_ray_round(*point);
    return fr_probe_point(setting->solid, *point);
}

static bool draw_from_survey(const scatter *work, fr_random *random, fr_vec3 *point)
{
    fr_cloud_spot spot;
    if (!fr_survey_draw(&work->survey, random, &spot))
        return false;
    bool keeps_plane = work->cloud.is_planar && !work->setting->flat;
    if (keeps_plane)
        spot.at[FR_CLOUD_DEPTH] = 0.5;
    *point = fr_cloud_point(&work->cloud, &spot);
    if (!keeps_plane)
        *point = fr_ray_round(*point);
    return true;
}

static fr_status draw_site(const void *source, size_t index, fr_vec3 *site)
{
    const scatter *work = source;
    const fr_setting *setting = work->setting;
    fr_random random = fr_random_make((uint64_t)setting->options->seed, "scatter", index);
    for (int i = 1; i <= MOST_TRIES; i++) {
        fr_vec3 point;
        if (work->survey.plots.count ? draw_from_survey(work, &random, &point)
                                     : draw_from_cloud(&work->cloud, &random, &point)) {
            *site = fr_lattice_to_world(&setting->solid->lattice, point);
            return FR_OK;
        }
        if (i % (work->survey.plots.count ? 4 : 128) == 0)
            FR_TRY(fr_context_check(setting->arena->context));
    }
    return fail_to_reach(setting);
}

static bool passes_trial(const fr_cloud *cloud)
{
    fr_random random = fr_random_make(0, "trial", 0);
    int hits = 0;
    for (int i = 0; i < TRIAL_DRAWS && hits < TRIAL_HITS; i++) {
        fr_vec3 point;
        hits += draw_from_cloud(cloud, &random, &point);
    }
    return hits == TRIAL_HITS;
}

static fr_status choose_method(scatter *work, fr_arena *scratch, bool *reaches)
{
    work->survey = (fr_survey){0};
    *reaches = passes_trial(&work->cloud);
    if (*reaches)
        return FR_OK;
    FR_TRY(fr_survey_make(&work->cloud, scratch, &work->survey));
    *reaches = work->survey.plots.count > 0;
    return FR_OK;
}

/* As where a disk rests on the tip of a dome. */
static bool is_speck(const fr_survey *survey)
{
    fr_bounds bounds = fr_bounds_empty();
    for (size_t i = 0; i < survey->plots.count; i++)
        fr_bounds_add(&bounds, fr_cloud_point(survey->cloud, &survey->plots.items[i].low));
    return survey->plots.count > 0 && fr_vec3_length(fr_bounds_size(bounds)) < SPECK;
}

static fr_status prepare(scatter *work, fr_arena *scratch)
{
    const fr_setting *setting = work->setting;
    bool reaches;
    FR_TRY(fr_cloud_make(setting, scratch, &work->cloud));
    FR_TRY(choose_method(work, scratch, &reaches));
    if (work->cloud.is_planar && !setting->flat && (!reaches || is_speck(&work->survey))) {
        const fr_solid *solid = setting->solid;
        work->cloud.depth = DISK_REACH * fr_vec3_length(fr_bounds_size(solid->bounds)) / solid->lattice.step;
        FR_TRY(choose_method(work, scratch, &reaches));
    }
    return reaches ? FR_OK : fail_to_reach(setting);
}

static fr_status fill_range(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const filling *work = job;
    for (size_t i = first; i < end; i++)
        FR_TRY(work->draw(work->source, i, &work->sites[i]));
    return FR_OK;
}

static fr_status fill(const fr_setting *setting, fr_site_source draw, const void *source, fr_vec3_list *sites)
{
    if (setting->options->min_distance > 0)
        return fr_sites_space(setting, draw, source, sites);
    if (!fr_list_resize(setting->arena, sites, (size_t)setting->options->count))
        return FR_ERR_MEMORY;
    filling work = {draw, source, sites->items};
    return fr_parallel_for(setting->arena->context, sites->count, 256, fill_range, &work);
}

static fr_status place_sites(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites)
{
    const fr_options *options = setting->options;
    if (options->pattern == FR_PATTERN_UNIFORM) {
        const void *sampler;
        FR_TRY(fr_uniform_prepare(scratch, setting->solid, (uint64_t)options->seed, (size_t)options->count, &sampler));
        return fill(setting, fr_uniform_draw, sampler, sites);
    }
    scatter work = {.setting = setting};
    FR_TRY(prepare(&work, scratch));
    return fill(setting, draw_site, &work, sites);
}

fr_status fr_sites_scatter(const fr_setting *setting, fr_vec3_list *sites)
{
    fr_arena scratch = fr_arena_make(setting->arena->context);
    fr_status status = place_sites(setting, &scratch, sites);
    fr_arena_release(&scratch);
    return status;
}
