#include "job/batches.h"

#include <string.h>

#include "job/plan.h"
#include "recipe/table.h"
#include "shape/crumbs.h"
#include "shape/finish.h"
#include "shape/rough/rough.h"

/* What stays whole is cut by one cell, which gives it fragments like any others. */
static fr_options options_of(const fr_batch *own)
{
    if (!own->is_whole)
        return *own->options;
    fr_options options = *fr_options_default();
    options.pattern = FR_PATTERN_SLICE;
    options.divisions = fr_vec3_make(1, 1, 1);
    fr_options_take_physics(&options, own->options);
    fr_options_complete(&options, own->solid->bounds);
    return options;
}

static fr_status refuse_gap(fr_context *context, double gap)
{
    return fr_fail_parameter(context, FR_ERR_JOB, "nothing_left", "gap",
                             "A gap of %g is wider than every fragment. Make it narrower.", gap);
}

static fr_status break_batch(fr_result *result, fr_batch *own, double least_mass, fr_watcher *watcher)
{
    fr_context *context = result->arena.context;
    fr_options options = options_of(own);
    fr_setting setting = fr_setting_make(&result->arena, &own->warnings, own->solid, &options);
    setting.watcher = watcher;
    own->breakage = (fr_breakage){0};
    own->warnings.count = 0;
    FR_TRY(fr_break(&setting, least_mass, &own->breakage));
    if (own->breakage.fragments.count == 0 && options.gap > 0 && !own->is_share)
        return refuse_gap(context, options.gap);
    return own->is_whole || own->breakage.fragments.count == 0 ? FR_OK : fr_breakage_warn(&setting, &own->breakage);
}

static fr_status finish_batch(fr_result *result, fr_batch *own)
{
    fr_breakage *made = &own->breakage;
    if (!own->is_whole)
        fr_rough_fill_defaults(own->options, own->solid, made->fragments.count);
    fr_options options = options_of(own);
    fr_setting setting = fr_setting_make(&result->arena, &own->warnings, own->solid, &options);
    if (made->fragments.count)
        FR_TRY(fr_fragments_finish(&setting, made));
    for (size_t i = 0; i < own->warnings.count; i++) {
        const fr_warning *warning = &own->warnings.items[i];
        if (!fr_has_warned(&result->warnings, warning->code) &&
            !(own->is_share && strcmp(warning->code, "nothing_broke") == 0) &&
            !fr_list_push(&result->arena, &result->warnings, *warning))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* Hinges and animations work from the job's point of impact. Where only a rule has one, the job takes that. */
static void take_impact(fr_result *result, const fr_batch_list *batches, const fr_options *given)
{
    fr_options *job = &result->options;
    for (size_t i = 0; i < batches->count && (job->hinges || job->animate); i++) {
        const fr_batch *own = &batches->items[i];
        const fr_options *rule = own->options;
        if (own->is_whole || (rule->pattern != FR_PATTERN_IMPACT && rule->pattern != FR_PATTERN_HIT &&
                              rule->pattern != FR_PATTERN_RADIAL && rule->pattern != FR_PATTERN_SHATTER))
            continue;
        job->center = isnan(given->center.x) ? rule->center : job->center;
        job->axis = isnan(given->axis.x) ? rule->axis : job->axis;
        job->radius = isnan(given->radius) ? rule->radius : job->radius;
        return;
    }
}

static fr_status warn_if_all_whole(fr_result *result, const fr_batch_list *batches)
{
    for (size_t i = 0; i < batches->count; i++)
        if (!batches->items[i].is_whole)
            return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "nothing_broke",
                   "Every part stays whole. Check `only`, `keep` and the rules with `whole`.");
}

fr_status fr_batches_break(fr_result *result, fr_arena *scratch, fr_watcher *watcher)
{
    fr_context *context = scratch->context;
    fr_batch_list planned;
    fr_options given = result->options;
    FR_TRY(fr_batches_plan(result, scratch, &given, &planned));
    FR_TRY(warn_if_all_whole(result, &planned));
    fr_batch *batches = planned.items;
    size_t count = planned.count;
    double from = context->progress_from, span = context->progress_to - from;
    context->progress_to = from;
    fr_number_list masses = {0};
    for (size_t i = 0; i < count; i++) {
        fr_context_phase(context, from + span * (double)(i + 1) / (double)count);
        FR_TRY(break_batch(result, &batches[i], 0, count == 1 ? watcher : NULL));
        if (count > 1 && fr_has_compound_colliders(&result->options))
            FR_TRY(fr_masses_add(scratch, result, &batches[i].breakage.fragments, &masses));
    }
    double least_mass = masses.count ? fr_crumb_limit(masses.items, masses.count) : 0;
    fr_breakage all = {0};
    bool has_sites = false;
    for (size_t i = 0; i < count; i++) {
        fr_context_phase(context, context->progress_to);
        if (least_mass > 0 && fr_has_crumb(result, &batches[i].breakage.fragments, least_mass))
            FR_TRY(break_batch(result, &batches[i], least_mass, NULL));
        FR_TRY(finish_batch(result, &batches[i]));
        if (count == 1)
            all = batches[i].breakage;
        else
            FR_TRY(fr_breakage_append(&result->arena, &all, &batches[i].breakage,
                                      fr_options_need_links(batches[i].options)));
        has_sites |= batches[i].breakage.sites.count > 0;
    }
    if (all.fragments.count == 0 && fr_result_most(result, FR_OPTION(gap)) > 0)
        return refuse_gap(context, fr_result_most(result, FR_OPTION(gap)));
    if (all.fragments.count == 0)
        return fr_fail(context, FR_ERR_JOB, "too_thin",
                       "Every fragment is thinner than 32-bit positions can express at this size. Thicken the mesh, or "
                       "cut it into fewer pieces.");
    take_impact(result, &planned, &given);
    result->ledgers[0] = all.ledger;
    result->sites = has_sites ? all.sites : (fr_vec3_list){0};
    result->centers = all.centers;
    result->fragments = all.fragments;
    result->bonds = all.bonds;
    return FR_OK;
}
