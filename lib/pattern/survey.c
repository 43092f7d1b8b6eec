/* The cloud's parameters are halved into plots, and plots that are clear of the solid are dropped, until none holds
 * more than a small share of what is left. That closes in on a solid that the cloud only grazes.
 *
 * A thin wall still fills next to nothing of a plot, so plots are probed with fibres, not points: paths across the plot
 * along which one parameter varies. Fibres measure what each plot holds, and then find the sites in it. */
#include "pattern/survey.h"

#include "pattern/probe.h"

#define FINENESS 1024 /* No plot holds more than one part in this many. */
#define MOST_ROUNDS 256
#define MOST_SPLITS 262144
#define LEAST_EXTENT 0.25 /* In steps. */
#define GRAIN_TRIALS 6
#define LEAST_SOUNDINGS 8
#define MOST_SOUNDINGS 96
#define SITES_PER_SOUNDING 1000
#define LEAST_HITS 512
#define MOST_FIBRES 0x1p19 /* In all, to get that many hits. */
#define FIBRES_PER_TRY 512
#define MOST_NARROWINGS 8

static double volume_of(const fr_plot *plot)
{
    double volume = 1;
    for (int k = 0; k < FR_CLOUD_DIMENSIONS; k++)
        volume *= plot->high.at[k] - plot->low.at[k];
    return volume;
}

static int longest_of(const double extents[FR_CLOUD_DIMENSIONS])
{
    int longest = 0;
    for (int k = 1; k < FR_CLOUD_DIMENSIONS; k++)
        if (extents[k] > extents[longest])
            longest = k;
    return longest;
}

static fr_status keep_if_near(const fr_cloud *cloud, fr_arena *arena, fr_plot plot, fr_plot_list *plots)
{
    double extents[FR_CLOUD_DIMENSIONS], radius = 0;
    fr_cloud_extents(cloud, &plot.low, &plot.high, extents);
    fr_cloud_spot middle = plot.low;
    for (int k = 0; k < FR_CLOUD_DIMENSIONS; k++) {
        middle.at[k] = (plot.low.at[k] + plot.high.at[k]) / 2;
        radius += extents[k] / 2;
    }
    plot.bound = volume_of(&plot) * fr_cloud_peak(cloud, &plot.low, &plot.high);
    if (!(plot.bound > 0) || !fr_probe_ball(cloud->setting->solid, fr_cloud_point(cloud, &middle), radius))
        return FR_OK;
    return fr_list_push(arena, plots, plot) ? FR_OK : FR_ERR_MEMORY;
}

/* Makes `next` the plots with the heavy ones halved, and adds their number to `splits`. */
static fr_status split_heavy(const fr_survey *survey, fr_arena *arena, fr_plot_list *next, size_t *splits)
{
    double total = 0;
    for (size_t i = 0; i < survey->plots.count; i++)
        total += survey->plots.items[i].bound;
    next->count = 0;
    for (size_t i = 0; i < survey->plots.count; i++) {
        if (i % 1024 == 0)
            FR_TRY(fr_context_check(arena->context));
        fr_plot first = survey->plots.items[i], second = first;
        double extents[FR_CLOUD_DIMENSIONS] = {0};
        if (first.bound * FINENESS > total)
            fr_cloud_extents(survey->cloud, &first.low, &first.high, extents);
        int k = longest_of(extents);
        if (extents[k] < LEAST_EXTENT) {
            if (!fr_list_push(arena, next, first))
                return FR_ERR_MEMORY;
            continue;
        }
        first.high.at[k] = second.low.at[k] = (first.low.at[k] + first.high.at[k]) / 2;
        FR_TRY(keep_if_near(survey->cloud, arena, first, next));
        FR_TRY(keep_if_near(survey->cloud, arena, second, next));
        ++*splits;
    }
    return FR_OK;
}

static fr_status lay_out_plots(fr_survey *survey, fr_arena *arena)
{
    for (uint32_t part = 0; part < survey->cloud->part_count; part++) {
        if (part % 1024 == 0)
            FR_TRY(fr_context_check(arena->context));
        fr_plot whole = {.low = {.part = part}, .high = {part, {1, 1, 1, 1, 1}}};
        FR_TRY(keep_if_near(survey->cloud, arena, whole, &survey->plots));
    }
    fr_plot_list spare = {0};
    size_t splits = 0, before = SIZE_MAX;
    for (int round = 0; round < MOST_ROUNDS && splits != before && splits < MOST_SPLITS; round++) {
        before = splits;
        FR_TRY(split_heavy(survey, arena, &spare, &splits));
        fr_plot_list old = survey->plots;
        survey->plots = spare;
        spare = old;
    }
    return FR_OK;
}

static fr_cloud_spot draw_spot(const fr_plot *plot, fr_random *random)
{
    fr_cloud_spot spot = plot->low;
    for (int k = 0; k < FR_CLOUD_DIMENSIONS; k++)
        spot.at[k] += fr_random_unit(random) * (plot->high.at[k] - plot->low.at[k]);
    return spot;
}

/* Moves parameter `k` to where the straight line between two of its values is inside, and gives the share that is. */
static double cross(const fr_cloud *cloud, fr_cloud_spot *spot, int k, double low, double high, fr_random *random)
{
    spot->at[k] = low;
    fr_vec3 from = fr_cloud_point(cloud, spot);
    spot->at[k] = high;
    double where = 0;
    double share = fr_probe_segment(cloud->setting->solid, from, fr_cloud_point(cloud, spot), random, &where);
    spot->at[k] = low + where * (high - low);
    return share;
}

/* The parameter whose fibres meet the solid most often, which is the one that crosses a wall most steeply. Fibres that
 * run along a wall nearly always miss it, and then make up for that all at once. */
static int choose_grain(const fr_cloud *cloud, const fr_plot *plot, fr_random *random)
{
    double extents[FR_CLOUD_DIMENSIONS], best = 0;
    fr_cloud_extents(cloud, &plot->low, &plot->high, extents);
    int grain = longest_of(extents);
    for (int k = 0; k < FR_CLOUD_DIMENSIONS; k++) {
        double score = 0;
        for (int i = 0; i < GRAIN_TRIALS && extents[k] > 0; i++) {
            fr_cloud_spot spot = draw_spot(plot, random);
            double share = cross(cloud, &spot, k, plot->low.at[k], plot->high.at[k], random);
            score += share > 0 ? 2 - share : 0;
        }
        if (score > best) {
            best = score;
            grain = k;
        }
    }
    return grain;
}

/* Finds a spot in the solid on a random fibre, and gives the fibre's yield, or 0. A fibre may be an arc, which ever
 * shorter lines follow until the spot itself is inside. */
static double try_fibre(const fr_cloud *cloud, const fr_plot *plot, fr_random *random, fr_cloud_spot *spot)
{
    *spot = draw_spot(plot, random);
    int k = plot->grain;
    double low = plot->low.at[k], high = plot->high.at[k], reach = high - low;
    double share = cross(cloud, spot, k, low, high, random);
    for (int i = 0; share > 0 && i < MOST_NARROWINGS; i++) {
        if (fr_probe_point(cloud->setting->solid, fr_cloud_point(cloud, spot)))
            return share * fr_cloud_density(cloud, spot);
        reach /= 4;
        if (cross(cloud, spot, k, fr_max(0, spot->at[k] - reach), fr_min(spot->at[k] + reach, 1), random) == 0)
            break;
    }
    return 0;
}

/* Sets each plot's yield, and counts the fibres that meet the solid. */
static fr_status sound_plots(fr_survey *survey, size_t soundings, size_t *hits)
{
    const fr_setting *setting = survey->cloud->setting;
    *hits = 0;
    for (size_t i = 0; i < survey->plots.count; i++) {
        if (i % 8 == 0)
            FR_TRY(fr_context_check(setting->arena->context));
        fr_plot *plot = &survey->plots.items[i];
        fr_random random = fr_random_make((uint64_t)setting->options->seed, "survey", i);
        plot->grain = choose_grain(survey->cloud, plot, &random);
        plot->yield = 0;
        for (size_t j = 0; j < soundings; j++) {
            fr_cloud_spot spot;
            double yield = try_fibre(survey->cloud, plot, &random, &spot);
            plot->yield += yield / (double)soundings;
            *hits += yield > 0;
        }
    }
    return FR_OK;
}

/* More sites get more soundings, so that the error in the weights stays below the sites' own unevenness. So does a
 * wire, which few fibres meet. */
static fr_status sound_enough(fr_survey *survey)
{
    double soundings = LEAST_SOUNDINGS + (double)survey->cloud->setting->options->count / SITES_PER_SOUNDING;
    soundings = fr_min(soundings, MOST_SOUNDINGS);
    size_t hits;
    FR_TRY(sound_plots(survey, (size_t)soundings, &hits));
    if (hits >= LEAST_HITS || survey->plots.count == 0)
        return FR_OK;
    double more = fr_min(2 * soundings * LEAST_HITS / (double)(hits + 1), MOST_FIBRES / (double)survey->plots.count);
    more = fr_min(more, FIBRES_PER_TRY);
    return more > soundings ? sound_plots(survey, (size_t)more, &hits) : FR_OK;
}

fr_status fr_survey_make(const fr_cloud *cloud, fr_arena *arena, fr_survey *survey)
{
    *survey = (fr_survey){.cloud = cloud};
    FR_TRY(lay_out_plots(survey, arena));
    FR_TRY(sound_enough(survey));
    survey->weights = fr_arena_array(arena, survey->plots.count, sizeof *survey->weights);
    if (!survey->weights)
        return FR_ERR_MEMORY;
    size_t kept = 0;
    double total = 0;
    for (size_t i = 0; i < survey->plots.count; i++) {
        fr_plot plot = survey->plots.items[i];
        if (!(plot.yield > 0))
            continue;
        total += plot.yield * volume_of(&plot);
        survey->weights[kept] = total;
        survey->plots.items[kept++] = plot;
    }
    survey->plots.count = kept;
    return FR_OK;
}

bool fr_survey_draw(const fr_survey *survey, fr_random *random, fr_cloud_spot *spot)
{
    const fr_plot *plot = &survey->plots.items[fr_random_pick(random, survey->weights, survey->plots.count)];
    for (int i = 0; i < FIBRES_PER_TRY; i++) {
        double yield = try_fibre(survey->cloud, plot, random, spot);
        if (fr_random_unit(random) * plot->yield < yield)
            return true;
    }
    return false;
}
