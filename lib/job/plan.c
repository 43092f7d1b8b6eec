#include "job/plan.h"

#include "base/random.h"
#include "mesh/shells.h"
#include "pattern/axes.h"
#include "pattern/hit.h"
#include "recipe/recipe.h"
#include "recipe/table.h"

/* More parts than this share one grain, since each batch takes time in step with the whole solid. */
#define MOST_OWN_GRAINS 500

/* A blow from further off than this share of the bounds' diagonal is worth a warning. */
#define FAR_MISS 0.25

typedef struct planner {
    fr_result *result;
    fr_arena *scratch;
    bool *is_chosen; /* For each body. */
    fr_batch_list batches;
    bool uses_center;     /* That of the job. */
    bool has_idle_center; /* In a rule. */
} planner;

static fr_group group_of(const fr_solid *solid, size_t body)
{
    return solid->groups.items[solid->bodies.items[body].group];
}

/* The chosen bodies of a solid, as a solid. */
static fr_status select_solid(planner *work, const fr_solid *from, size_t chosen_count, const fr_solid **out)
{
    *out = from;
    if (chosen_count == from->bodies.count)
        return FR_OK;
    fr_solid *selected = fr_arena_array(work->scratch, 1, sizeof *selected);
    *out = selected;
    return selected ? fr_solid_select(work->scratch, from, work->is_chosen, selected) : FR_ERR_MEMORY;
}

static fr_status add_batch(planner *work, fr_batch added)
{
    for (size_t b = 0; b < added.solid->bodies.count; b++)
        work->result->group_options[added.solid->bodies.items[b].group] = added.options;
    FR_TRY(added.is_whole ? FR_OK : fr_grain_resolve(work->scratch->context, added.solid, added.options));
    return fr_list_push(work->scratch, &work->batches, added) ? FR_OK : FR_ERR_MEMORY;
}

/* Only even sites and those of a hit can be placed part by part: other patterns, and a hole, have one place in the
 * whole. */
static bool has_own_grains(const fr_solid *solid, const fr_options *options)
{
    bool has_several = false;
    for (size_t b = 1; b < solid->bodies.count; b++)
        has_several |= solid->bodies.items[b].group != solid->bodies.items[0].group;
    return has_several && solid->bodies.count <= MOST_OWN_GRAINS && fr_grain_is_auto(options) &&
           (options->pattern == FR_PATTERN_UNIFORM || options->pattern == FR_PATTERN_HIT) && isnan(options->hole);
}

/* Makes a batch of each group, with a copy of the options. */
static fr_status add_shares(planner *work, const fr_solid *solid, const fr_options *options)
{
    for (size_t first = 0; first < solid->bodies.count; first++) {
        uint32_t group = solid->bodies.items[first].group;
        size_t count = 0, earlier = 0;
        for (size_t b = 0; b < solid->bodies.count; b++) {
            count += work->is_chosen[b] = solid->bodies.items[b].group == group;
            earlier += b < first && work->is_chosen[b];
        }
        if (earlier)
            continue;
        fr_batch share = {.options = fr_arena_copy(&work->result->arena, options, 1, sizeof *options),
                          .is_share = true};
        FR_TRY(share.options ? select_solid(work, solid, count, &share.solid) : FR_ERR_MEMORY);
        share.options->seed = (int64_t)(fr_scramble((uint64_t)options->seed + fr_scramble(group + 1)) >> 11);
        FR_TRY(add_batch(work, share));
    }
    return FR_OK;
}

/* All parts take the blow where it lands on the whole. The further off a part is, the more evenly it breaks. */
static void share_hit(const fr_solid *solid, const fr_options *options, fr_batch *shares, size_t count)
{
    fr_landing landing = fr_landing_find(solid, options->center);
    for (size_t i = 0; i < count; i++) {
        fr_options *own = shares[i].options;
        own->center = landing.miss > 0 ? landing.point : options->center;
        own->radius += 2 * fr_landing_find(shares[i].solid, own->center).miss;
    }
}

/* A part's claim on `count`: its volume, and less the further it is from a hit. */
static double weight_of(const fr_batch *share, const fr_options *options)
{
    return share->solid->volume * (options->pattern == FR_PATTERN_HIT ? options->radius / share->options->radius : 1);
}

static void share_count(const fr_solid *solid, const fr_options *options, fr_batch *shares, size_t count)
{
    double total = 0, weight = 0;
    int64_t given = 0;
    for (size_t i = 0; i < count; i++)
        total += weight_of(&shares[i], options);
    total = options->pattern == FR_PATTERN_HIT ? total : solid->volume;
    for (size_t i = 0; i < count; i++) {
        weight += weight_of(&shares[i], options);
        int64_t due = (int64_t)((double)options->count * weight / total + 0.5);
        given += shares[i].options->count = due > given ? due - given : 1;
    }
}

/* Each part gets what `piece_size` comes to in it, unless together they would have more than a given `count`. */
static fr_status plan_shares(planner *work, const fr_solid *solid, const fr_options *given, const fr_options *options)
{
    size_t first = work->batches.count;
    FR_TRY(add_shares(work, solid, options));
    fr_batch *shares = work->batches.items + first;
    size_t count = work->batches.count - first;
    if (options->pattern == FR_PATTERN_HIT)
        share_hit(solid, options, shares, count);
    int64_t total = 0;
    for (size_t i = 0; i < count && !isnan(given->piece_size); i++)
        total += shares[i].options->count = (int64_t)fr_piece_count(options, shares[i].solid, 1);
    if (isnan(given->piece_size) || (fr_option_is_given(given, FR_OPTION(count)) && total > given->count))
        share_count(solid, options, shares, count);
    return FR_OK;
}

static bool takes_blow(const fr_options *options)
{
    return options->pattern == FR_PATTERN_HIT || options->crater > 0;
}

/* Whether `center` shapes the cut in another way than as a blow. */
static bool has_other_use(const fr_options *options)
{
    bool is_centred = options->pattern != FR_PATTERN_HIT && options->pattern != FR_PATTERN_CURVE &&
                      fr_parameter_applies(fr_parameter_of(FR_OPTION(radius)), options->pattern);
    return is_centred || !isnan(options->hole) || !isnan(options->extent);
}

/* The default is no cause for a warning, since a report's parameters may be sent back as they are. */
static bool is_default_center(const fr_solid *solid, fr_vec3 center)
{
    return fr_vec3_length(fr_vec3_sub(center, fr_bounds_middle(solid->bounds))) == 0 ||
           fr_vec3_length(fr_vec3_sub(center, fr_own_box_find(solid).middle)) == 0;
}

static bool is_given_by_rule(const fr_options *options, fr_option option)
{
    return options->as_given && fr_option_is_given(options->as_given, option);
}

/* Notes what becomes of a `center` that the job or a rule gives. */
static fr_status check_center(planner *work, const fr_solid *solid, const fr_options *options)
{
    fr_result *result = work->result;
    if (!fr_option_is_given(options, FR_OPTION(center)))
        return FR_OK;
    bool is_rules = is_given_by_rule(options, FR_OPTION(center));
    bool serves_other = has_other_use(options) || result->options.hinges || result->options.animate;
    bool is_used = serves_other || takes_blow(options) || is_default_center(solid, options->center);
    work->has_idle_center |= is_rules && !is_used;
    work->uses_center |= !is_rules && is_used;
    if (serves_other || !takes_blow(options) || fr_has_warned(&result->warnings, "center_far"))
        return FR_OK;
    fr_landing landing = fr_landing_find(solid, options->center);
    if (landing.miss <= FAR_MISS * fr_vec3_length(fr_bounds_size(result->solid->bounds)))
        return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "center_far",
                   "'center' is %.3g from the mesh, so the hit lands on its nearest point, %g,%g,%g. Check that it is "
                   "in the mesh's world space.",
                   landing.miss, landing.point.x, landing.point.y, landing.point.z);
}

/* Of the job and the rules that inherit its `center`, only the one whose part the blow lands on has a crater. The
 * others get a copy of their options, since the report repeats the job's. */
static fr_status drop_stray_crater(fr_result *result, uint32_t rule, fr_options **options)
{
    const fr_options *own = *options;
    const fr_solid *whole = result->solid;
    if (own->crater == 0 || !fr_option_is_given(own, FR_OPTION(center)) || is_given_by_rule(own, FR_OPTION(center)) ||
        is_given_by_rule(own, FR_OPTION(crater)) ||
        whole->groups.items[fr_landing_find(whole, own->center).group].rule == rule)
        return FR_OK;
    *options = fr_arena_copy(&result->arena, own, 1, sizeof *own);
    if (!*options)
        return FR_ERR_MEMORY;
    (*options)->crater = 0;
    return FR_OK;
}

/* Fills in `options`, for the parts of one rule that break or for those that stay whole, if there are any. */
static fr_status plan_rule(planner *work, uint32_t rule, bool is_whole, const fr_options *given, fr_options *options)
{
    const fr_solid *solid = work->result->solid;
    size_t count = 0;
    for (size_t b = 0; b < solid->bodies.count; b++)
        count += work->is_chosen[b] = group_of(solid, b).rule == rule && group_of(solid, b).is_whole == is_whole;
    bool is_job = options != NULL;
    if (count == 0 && !is_job)
        return FR_OK;
    if (count)
        FR_TRY(select_solid(work, solid, count, &solid));
    if (!is_job && !(options = fr_arena_copy(&work->result->arena, given, 1, sizeof *given)))
        return FR_ERR_MEMORY;
    FR_TRY(fr_preset_resolve(work->scratch->context, solid, options));
    fr_options_complete(options, solid->bounds);
    if (!is_job)
        options->bonds = fr_options_need_bonds(&work->result->options);
    if (count == 0) {
        work->uses_center |= options->hinges || options->animate || is_default_center(solid, options->center);
        return FR_OK;
    }
    FR_TRY(drop_stray_crater(work->result, rule, &options));
    FR_TRY(is_whole ? FR_OK : check_center(work, solid, options));
    if (!is_whole && has_own_grains(solid, options))
        return plan_shares(work, solid, given, options);
    return add_batch(work, (fr_batch){.solid = solid, .options = options, .is_whole = is_whole});
}

fr_status fr_batches_plan(fr_result *result, fr_arena *scratch, const fr_options *given, fr_batch_list *batches)
{
    planner *work = &(planner){.result = result, .scratch = scratch};
    const fr_solid *solid = result->solid;
    work->is_chosen = fr_arena_array(work->scratch, solid->bodies.count, sizeof *work->is_chosen);
    result->group_options = fr_arena_zeroed(&result->arena, solid->groups.count, sizeof(const fr_options *));
    if (!work->is_chosen || !result->group_options)
        return FR_ERR_MEMORY;
    FR_TRY(plan_rule(work, FR_NONE, false, given, &result->options));
    FR_TRY(plan_rule(work, FR_NONE, true, given, NULL));
    for (uint32_t i = 0; i < 2 * given->parts.count; i++)
        FR_TRY(plan_rule(work, i / 2, i % 2, &given->parts.items[i / 2], NULL));
    *batches = work->batches;
    if (!work->has_idle_center && (work->uses_center || !fr_option_is_given(given, FR_OPTION(center))))
        return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "center_unused",
                   "'center' has no effect%s. Give it with a preset and no 'pattern', or with a pattern that has a "
                   "centre, such as 'hit'. A rule with a preset needs a 'center' of its own.",
                   work->has_idle_center ? " in a rule of 'parts'" : "");
}
