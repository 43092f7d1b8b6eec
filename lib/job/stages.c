#include "job/stages.h"

#include "pattern/defaults.h"
#include "pattern/pattern.h"
#include "shape/breakage.h"
#include "write/interior.h"

/* With less volume to its area than this, rounding may change a solid's volume by a percent. */
#define COARSE_STEPS 32

static fr_status break_solid(fr_result *result, const fr_setting *setting)
{
    fr_context *context = result->arena.context;
    fr_breakage breakage = {0};
    FR_TRY(fr_break(setting, &breakage));
    result->sites = breakage.sites;
    result->centers = breakage.centers;
    result->fragments = breakage.fragments;
    result->bonds = breakage.bonds;
    if (result->fragments.count == 0 && result->options.gap > 0)
        return fr_fail_parameter(context, FR_ERR_JOB, "nothing_left", "gap",
                                 "A gap of %g is wider than every fragment. Make it narrower.", result->options.gap);
    if (result->fragments.count == 0)
        return fr_fail(context, FR_ERR_JOB, "too_thin",
                       "Every fragment is thinner than 32-bit positions can express at this size. Thicken the mesh, or "
                       "cut it into fewer pieces.");
    if (breakage.bodies_touch)
        FR_TRY(fr_warn(&result->arena, &result->warnings, "overlapping_parts",
                       "Parts of the mesh overlap or touch. They stay together within a cell, and what overlaps counts "
                       "twice in volume and mass."));
    const fr_solid *solid = result->solid;
    if (solid->volume / solid->area < COARSE_STEPS * solid->lattice.step)
        return fr_warn(&result->arena, &result->warnings, "coarse_positions",
                       "Positions are rounded to %g, which is a noticeable part of the mesh's thickness. Break parts "
                       "that are far apart, or very thin, in jobs of their own.",
                       solid->lattice.step);
    return FR_OK;
}

static void add_up_volume(fr_result *result)
{
    result->volume = 0;
    for (size_t i = 0; i < fr_result_finest_count(result); i++)
        result->volume += result->fragments.items[i].volume;
}

fr_status fr_stages_run(fr_result *result)
{
    fr_context *context = result->arena.context;
    FR_TRY(fr_look_check(context, result));
    fr_options_complete(&result->options, result->solid->bounds);
    fr_setting setting = fr_setting_make(&result->arena, &result->warnings, result->solid, &result->options);
    fr_context_phase(context, 1);
    FR_TRY(break_solid(result, &setting));
    add_up_volume(result);
    return FR_OK;
}
