#include "pattern/regular.h"

#include "base/elementary.h"
#include "cell/site_tree.h"

/* From -1/2 to 1/2. */
static double centred(fr_random *random)
{
    return fr_random_unit(random) - 0.5;
}

static fr_status check_rings_reach(const fr_setting *setting)
{
    const fr_options *options = setting->options;
    fr_bounds bounds = fr_frame_bounds(&setting->basis, setting->solid);
    fr_vec3 center = fr_frame_place(&setting->basis, setting->solid, options->center);
    center.z = bounds.low.z;
    if (fr_bounds_squared_distance(&bounds, center) < options->radius * options->radius)
        return FR_OK;
    fr_vec3 low = setting->solid->bounds.low, high = setting->solid->bounds.high;
    return fr_fail_parameter(
        setting->arena->context, FR_ERR_JOB, "pattern_misses", "center",
        "The rings miss the mesh, which spans (%g, %g, %g) to (%g, %g, %g). Move 'center' onto it, "
        "or raise 'radius'.",
        low.x, low.y, low.z, high.x, high.y, high.z);
}

fr_status fr_sites_radial(const fr_setting *setting, fr_vec3_list *sites)
{
    const fr_options *options = setting->options;
    size_t spokes = (size_t)options->spokes, count = (size_t)options->rings * spokes;
    FR_TRY(check_rings_reach(setting));
    if (!fr_list_resize(setting->arena, sites, count + 1))
        return FR_ERR_MEMORY;
    sites->items[0] = options->center;
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_tick(setting->arena->context, i, count));
        size_t ring = i / spokes + 1, spoke = i % spokes;
        /* A spoke turns mostly as a whole, so that cracks run outward unbroken. */
        fr_random of_spoke = fr_random_make((uint64_t)options->seed, "spoke", spoke);
        fr_random of_site = fr_random_make((uint64_t)options->seed, "radial", i);
        double swing = 0.8 * centred(&of_spoke) + 0.2 * centred(&of_site);
        fr_turn turn = fr_turn_make(((double)spoke + options->jitter * swing) / (double)spokes);
        double share = ((double)ring + options->jitter * centred(&of_site)) / (double)options->rings;
        double distance = options->radius * share * sqrt(share);
        fr_vec3 site = fr_vec3_step(options->center, setting->basis.rows[0], distance * turn.cosine);
        sites->items[i + 1] = fr_vec3_step(site, setting->basis.rows[1], distance * turn.sine);
    }
    return FR_OK;
}

fr_status fr_sites_grid(const fr_setting *setting, fr_vec3_list *sites)
{
    const fr_options *options = setting->options;
    fr_vec3 divisions = options->divisions, size = fr_bounds_size(setting->solid->bounds);
    size_t count = (size_t)(divisions.x * divisions.y * divisions.z);
    if (!fr_list_resize(setting->arena, sites, count))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_tick(setting->arena->context, i, count));
        fr_random random = fr_random_make((uint64_t)options->seed, "grid", i);
        for (size_t k = 0, rest = i; k < 3; rest /= (size_t)divisions.at[k++]) {
            double place = (double)(rest % (size_t)divisions.at[k]) + 0.5 + options->jitter * centred(&random);
            sites->items[i].at[k] = setting->solid->bounds.low.at[k] + size.at[k] * place / divisions.at[k];
        }
    }
    return FR_OK;
}
