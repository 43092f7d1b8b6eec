#include "physics/motion.h"

#include "physics/track.h"

#define EARTH_GRAVITY 9.81
#define STEPS_PER_FALL 40
#define STEPS_PER_KEY 4 /* About, in flight. */
#define FREE_SHARE 0.7  /* Of an animation that rebuilds. */
#define MOST_STEPS 0x1p17
#define MOST_STEPS_IN_ALL 0x1p27

/* By when the last fragment lies still, under a downward pull: its rise, fall and bounces, and then its toppling. */
static double time_to_rest(const fr_motion *motion, double pull)
{
    const fr_result *result = motion->result;
    double drop = motion->size + fr_max(0, result->solid->bounds.low.y - result->options.floor);
    return 3 * motion->speed / pull + 2.2 * sqrt(2 * drop / pull);
}

static fr_status check_length(const fr_motion *motion)
{
    const fr_result *result = motion->result;
    fr_context *context = result->arena.context;
    double pull = -result->options.gravity.y, count = (double)fr_result_finest_count(result);
    double time = pull > 0 ? fr_min(motion->end, time_to_rest(motion, pull)) : motion->end;
    double steps = time / motion->step, most = fr_min(MOST_STEPS, MOST_STEPS_IN_ALL / count);
    if (!(steps <= most))
        return fr_fail_parameter(context, FR_ERR_JOB, "animation_too_long", "duration",
                                 "Moving %.0f fragments of this mesh for %g seconds takes %.0f steps each, and the "
                                 "limit is %.0f. Shorten `duration`, or make fewer fragments.",
                                 count, time, steps, floor(most));
    double bytes = count * steps / STEPS_PER_KEY * FR_KEY_BYTES, budget = (double)context->call.memory_budget;
    if (budget > 0 && bytes + (double)context->held_bytes > budget)
        return fr_fail_parameter(context, FR_ERR_JOB, "animation_too_long", "duration",
                                 "Moving %.0f fragments for %g seconds takes about %.1f MB of keys, which is past the "
                                 "job's memory. Shorten `duration`, or make fewer fragments.",
                                 count, time, bytes / 1e6);
    return FR_OK;
}

fr_status fr_motion_begin(fr_result *result, fr_motion *motion)
{
    fr_options *options = &result->options;
    if (isnan(options->floor))
        options->floor = result->solid->bounds.low.y;
    if (isnan(options->force))
        options->force = 1;
    double size = fr_vec3_length(fr_bounds_size(result->solid->bounds)), pull = fr_vec3_length(options->gravity);
    pull = pull > 0 ? pull : EARTH_GRAVITY;
    *motion = (fr_motion){.result = result,
                          .axis = fr_vec3_unit(options->axis),
                          .size = size,
                          .fall_time = sqrt(2 * size / pull),
                          .speed = 0.8 * options->force * sqrt(size * pull)};
    double share = options->rebuild ? FREE_SHARE : 1;
    if (isnan(options->duration))
        options->duration = time_to_rest(motion, pull) / share;
    motion->end = options->duration * share;
    motion->step = fr_min(motion->fall_time, motion->end) / STEPS_PER_FALL;
    FR_TRY(check_length(motion));
    result->tracks = fr_arena_zeroed(&result->arena, result->fragments.count, sizeof *result->tracks);
    return result->tracks ? FR_OK : FR_ERR_MEMORY;
}
