#include "job/plan.h"

#include "base/random.h"
#include "mesh/shells.h"
#include "recipe/recipe.h"

/* More parts than this share one grain, since each batch takes time in step with the whole solid. */
#define MOST_OWN_GRAINS 500

typedef struct planner {
    fr_result *result;
    fr_arena *scratch;
    bool *is_chosen; /* For each body. */
    fr_batch_list batches;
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

/* Only evenly spread sites can be placed part by part: other patterns, and a hole, have one place in the whole. */
static bool has_own_grains(const fr_solid *solid, const fr_options *options)
{
    bool has_several = false;
    for (size_t b = 1; b < solid->bodies.count; b++)
        has_several |= solid->bodies.items[b].group != solid->bodies.items[0].group;
    return has_several && solid->bodies.count <= MOST_OWN_GRAINS && fr_grain_is_auto(options) &&
           options->pattern == FR_PATTERN_UNIFORM && isnan(options->hole);
}

/* Makes a batch of each group, with its share of `count` by volume, or with what `piece_size` comes to in it. */
static fr_status add_shares(planner *work, const fr_solid *solid, const fr_options *options, bool is_by_size)
{
    double volume = 0;
    int64_t given = 0;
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
        volume += share.solid->volume;
        int64_t due = (int64_t)((double)options->count * volume / solid->volume + 0.5);
        share.options->count = is_by_size    ? (int64_t)fr_piece_count(options, share.solid, 1)
                               : due > given ? due - given
                                             : 1;
        share.options->seed = (int64_t)(fr_scramble((uint64_t)options->seed + fr_scramble(group + 1)) >> 11);
        given += share.options->count;
        FR_TRY(add_batch(work, share));
    }
    return FR_OK;
}

/* Each part gets what `piece_size` comes to in it, unless together they would have more than a given `count`. */
static fr_status plan_shares(planner *work, const fr_solid *solid, const fr_options *given, const fr_options *options)
{
    size_t first = work->batches.count;
    int64_t total = 0;
    FR_TRY(add_shares(work, solid, options, !isnan(given->piece_size)));
    for (size_t i = first; i < work->batches.count; i++)
        total += work->batches.items[i].options->count;
    if (isnan(given->piece_size) || !fr_option_is_given(given, FR_OPTION(count)) || total <= given->count)
        return FR_OK;
    work->batches.count = first;
    return add_shares(work, solid, options, false);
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
    if (count == 0)
        return FR_OK;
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
    return FR_OK;
}
