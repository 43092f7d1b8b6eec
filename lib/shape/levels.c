#include "shape/levels.h"

#include <string.h>

#include "base/parallel.h"
#include "pattern/pattern.h"
#include "shape/children.h"
#include "shape/crumbs.h"
#include "shape/lineage.h"

/* A fragment takes more than this, with what the levels keep about it. */
#define LEAST_FRAGMENT_BYTES 600

/* With fewer parents than this for each thread, all threads work on one parent at a time. */
#define PARENTS_FOR_A_THREAD 2

/* Joining crumbs raises a level's mean a little, so the level is weighed again, up to this many times in all. */
#define MOST_CRUMB_ROUNDS 3

/* Until the end, a fragment's `parent` and neighbours are numbered within their levels. */
typedef struct refinement {
    fr_result *result;
    fr_arena scratch;
    fr_lineage lineage;
    fr_arena *lasting, *passing; /* For each lane: what the result keeps, and what one level needs. */
    fr_fragment_list *levels;
    fr_bond_list bonds; /* Between the siblings of the latest level. */
    bool has_sites, needs_bonds;
    atomic_size_t fragment_count;

    /* Of the level that is being broken. */
    uint32_t level;
    uint32_t **materials;
    fr_children *children;
    FR_LIST(uint32_t) pending; /* The parents that are yet to be broken. */
    unsigned threads;          /* For each parent. */
    double least_mass;         /* Of a child. */
} refinement;

/* About how many cells an entry makes for each of `parent_count` fragments. */
static double estimate_cells(const fr_solid *solid, fr_options entry, double parent_count)
{
    const fr_pattern *pattern = fr_patterns[entry.pattern];
    fr_options_complete(&entry, solid->bounds);
    if (!isnan(entry.piece_size))
        return fr_piece_count(&entry, solid, parent_count);
    return pattern->estimate_cells ? pattern->estimate_cells(&entry, solid, parent_count) : (double)entry.count;
}

static fr_status refuse_count(fr_context *context, const char *how, double count)
{
    return fr_fail_parameter(context, FR_ERR_JOB, "too_many_cells", "levels",
                             "`levels` makes %s %.3g fragments in all, but at most %d can be made. Each level "
                             "multiplies the one before: ask for fewer fragments or fewer levels.",
                             how, count, FR_MOST_LEVEL_FRAGMENTS);
}

/* Also gives each level's share of the work. */
static fr_status estimate(const fr_result *result, double *shares)
{
    fr_context *context = result->arena.context;
    const fr_options_list *entries = &result->options.levels;
    double count = (double)result->fragments.count, total = 0;
    for (size_t i = 0; i < entries->count; i++) {
        double cells = estimate_cells(result->solid, entries->items[i], count);
        count *= fr_max(1, entries->items[i].cells == FR_CELLS_TRIANGLE ? 2 * cells : cells);
        total += shares[i] = count;
    }
    if (total + (double)result->fragments.count > FR_MOST_LEVEL_FRAGMENTS)
        return refuse_count(context, "about", total + (double)result->fragments.count);
    size_t budget = context->call.memory_budget;
    if (budget && total * LEAST_FRAGMENT_BYTES > (double)budget)
        return fr_fail_parameter(context, FR_ERR_MEMORY, "job_memory", "levels",
                                 "`levels` makes about %.0f more fragments, which do not fit the memory budget of %zu "
                                 "bytes. Ask for fewer fragments or fewer levels, or raise the budget.",
                                 total, budget);
    for (size_t i = 0; i < entries->count; i++)
        shares[i] /= total;
    return FR_OK;
}

static fr_status break_parents(void *job, size_t first, size_t end, unsigned lane)
{
    refinement *work = job;
    for (size_t at = first; at < end; at++) {
        uint32_t i = work->pending.items[at];
        fr_parent_task task = {
            work->result,  work->level,     i, &work->levels[work->level].items[i], work->materials[i],
            work->threads, work->least_mass};
        FR_TRY(fr_children_make(&task, &work->lasting[lane], &work->passing[lane], &work->children[i]));
        size_t count = work->children[i].breakage.fragments.count;
        if (atomic_fetch_add(&work->fragment_count, count) + count > FR_MOST_LEVEL_FRAGMENTS)
            return refuse_count(work->scratch.context, "more than", FR_MOST_LEVEL_FRAGMENTS);
    }
    return FR_OK;
}

static fr_status break_pending(refinement *work)
{
    fr_context *context = work->scratch.context;
    size_t count = work->pending.count, threads = fr_parallel_lanes(context);
    work->threads = count < PARENTS_FOR_A_THREAD * threads ? (unsigned)threads : 1;
    if (work->threads == 1)
        return fr_parallel_for(context, count, 1, break_parents, work);
    for (size_t i = 0; i < count; i++) {
        FR_TRY(fr_context_poll(context, (double)i / (double)count));
        FR_TRY(break_parents(work, i, i + 1, 0));
    }
    return FR_OK;
}

/* Lists the parents that have a crumb, by the whole level's mean, among several children. */
static fr_status list_crumbling(refinement *work, fr_arena *scratch)
{
    size_t count = work->levels[work->level].count;
    fr_number_list masses = {0};
    for (size_t i = 0; i < count; i++)
        FR_TRY(fr_masses_add(scratch, work->result, &work->children[i].breakage.fragments, &masses));
    double limit = fr_crumb_limit(masses.items, masses.count);
    work->pending.count = 0;
    for (uint32_t i = 0; i < count && limit > work->least_mass; i++) {
        const fr_fragment_list *made = &work->children[i].breakage.fragments;
        if (fr_has_crumb(work->result, made, limit)) {
            work->pending.items[work->pending.count++] = i;
            atomic_fetch_sub(&work->fragment_count, made->count);
        }
    }
    work->least_mass = limit;
    return FR_OK;
}

/* A level's mean mass is known only once it is made, so parents with a child too light for it are broken anew. */
static fr_status break_level(refinement *work)
{
    fr_context *context = work->scratch.context;
    if (!fr_list_resize(&work->scratch, &work->pending, work->levels[work->level].count))
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < work->pending.count; i++)
        work->pending.items[i] = i;
    work->least_mass = 0;
    FR_TRY(break_pending(work));
    if (!fr_has_compound_colliders(&work->result->options))
        return FR_OK;
    fr_context_phase(context, context->progress_to);
    for (int round = 0; round < MOST_CRUMB_ROUNDS && work->pending.count; round++) {
        FR_TRY(list_crumbling(work, &work->passing[0]));
        FR_TRY(break_pending(work));
    }
    return FR_OK;
}

static fr_status append_cells(refinement *work, const fr_breakage *added)
{
    work->has_sites |= added->sites.count > 0;
    return fr_cells_append(&work->result->arena, &work->result->sites, &work->result->centers, added);
}

static fr_status adopt_children(refinement *work, uint32_t parent)
{
    fr_result *result = work->result;
    const fr_children *children = &work->children[parent];
    const fr_breakage *made = &children->breakage;
    fr_fragment_list *level = &work->levels[work->level + 1];
    uint32_t first = (uint32_t)level->count, first_cell = children->obstacle ? 0 : (uint32_t)result->centers.count;
    FR_TRY(append_cells(work, made));
    result->ledgers[work->level + 1].removed += made->ledger.removed;
    result->ledgers[work->level + 1].slack += made->ledger.slack;
    for (size_t i = 0; i < made->fragments.count; i++) {
        fr_fragment child = made->fragments.items[i];
        child.level = work->level + 1;
        child.parent = parent;
        child.cell += first_cell;
        fr_fragment_shift_neighbours(&child, fr_options_need_links(&result->options) ? first : first_cell);
        if (!fr_list_push(&work->scratch, level, child))
            return FR_ERR_MEMORY;
    }
    for (size_t i = 0; work->needs_bonds && i < made->bonds.count; i++) {
        fr_bond bond = made->bonds.items[i];
        bond.a += first;
        bond.b += first;
        if (!fr_list_push(&work->scratch, &work->bonds, bond))
            return FR_ERR_MEMORY;
    }
    for (size_t i = 0; i < children->warnings.count; i++)
        if (!fr_has_warned(&result->warnings, children->warnings.items[i].code))
            FR_TRY(fr_warn(&result->arena, &result->warnings, children->warnings.items[i].code,
                           "In entry %u of `levels`, counting from 0: %s", work->level,
                           children->warnings.items[i].detail));
    return FR_OK;
}

static fr_status gather_level(refinement *work)
{
    fr_result *result = work->result;
    size_t count = work->levels[work->level].count, whole_count = 0, kept_count = 0;
    const fr_children *first = NULL;
    work->bonds = (fr_bond_list){0};
    for (uint32_t i = 0; i < count; i++) {
        if (i % 256 == 0)
            FR_TRY(fr_context_check(work->scratch.context));
        FR_TRY(adopt_children(work, i));
        if (fr_fragment_is_kept_whole(result, &work->levels[work->level].items[i]))
            kept_count++;
        else if (work->children[i].obstacle && whole_count++ == 0)
            first = &work->children[i];
    }
    if (first && whole_count + kept_count == count)
        return fr_fail_parameter(work->scratch.context, FR_ERR_JOB, "pattern_misses",
                                 first->is_obstacle_gap ? "gap" : "levels",
                                 "Entry %u of `levels`, counting from 0, breaks no fragment. Of the first: %s",
                                 work->level, first->obstacle);
    if (!first || fr_has_warned(&result->warnings, "fragments_left_whole"))
        return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "fragments_left_whole",
                   "Entry %u of `levels`, counting from 0, leaves %zu of %zu fragments whole. Of the first: %s",
                   work->level, whole_count, count, first->obstacle);
}

static fr_status add_level(refinement *work)
{
    const fr_fragment_list *parents = &work->levels[work->level];
    work->materials = fr_arena_zeroed(&work->scratch, parents->count, sizeof *work->materials);
    work->children = fr_arena_array(&work->scratch, parents->count, sizeof *work->children);
    if (!work->materials || !work->children)
        return FR_ERR_MEMORY;
    if (work->needs_bonds)
        FR_TRY(fr_lineage_mark(&work->lineage, parents, &work->bonds, work->materials));
    fr_status status = break_level(work);
    if (status == FR_OK)
        status = gather_level(work);
    fr_lane_arenas_adopt(&work->result->arena, work->lasting);
    for (unsigned lane = 0; lane < fr_parallel_lanes(work->scratch.context); lane++)
        fr_arena_release(&work->passing[lane]);
    return status;
}

static fr_status lay_out(refinement *work)
{
    fr_result *result = work->result;
    size_t finest = result->options.levels.count, total = atomic_load(&work->fragment_count);
    fr_fragment *all = fr_arena_array(&result->arena, total, sizeof *all);
    fr_bond *bonds = fr_arena_copy(&result->arena, work->bonds.items, work->bonds.count, sizeof *bonds);
    if (!all || !bonds)
        return FR_ERR_MEMORY;
    for (size_t level = 0, first = work->levels[finest].count, first_parent = 0; level <= finest; level++) {
        first = level == finest ? 0 : first;
        for (size_t i = 0; i < work->levels[level].count; i++) {
            FR_TRY(fr_context_tick(work->scratch.context, i, i));
            fr_fragment *fragment = &all[first + i];
            *fragment = work->levels[level].items[i];
            fragment->parent += (uint32_t)first_parent;
            fr_fragment_shift_neighbours(fragment, fr_options_need_links(&result->options) ? first : 0);
            fr_lineage_unmark(result->solid->model, fragment);
        }
        first_parent = first;
        first += work->levels[level].count;
    }
    result->fragments = (fr_fragment_list){all, total, total};
    result->coarse_count = total - work->levels[finest].count;
    result->bonds = (fr_bond_list){bonds, work->bonds.count, work->bonds.count};
    result->sites.count = work->has_sites ? result->sites.count : 0;
    return FR_OK;
}

static fr_status refine(refinement *work)
{
    fr_result *result = work->result;
    fr_context *context = work->scratch.context;
    size_t entry_count = result->options.levels.count;
    double *shares = fr_arena_array(&work->scratch, entry_count, sizeof *shares);
    work->levels = fr_arena_zeroed(&work->scratch, entry_count + 1, sizeof *work->levels);
    work->lasting = fr_lane_arenas_make(&work->scratch);
    work->passing = fr_lane_arenas_make(&work->scratch);
    if (!shares || !work->levels || !work->lasting || !work->passing)
        return FR_ERR_MEMORY;
    FR_TRY(estimate(result, shares));
    work->levels[0] = result->fragments;
    work->bonds = result->bonds;
    fr_vec3_list sites = result->sites, centers = result->centers;
    result->sites = result->centers = (fr_vec3_list){0};
    FR_TRY(append_cells(work, &(fr_breakage){.sites = sites, .centers = centers}));

    double end = context->progress_to, span = (end - context->progress_from) * (work->needs_bonds ? 0.9 : 1);
    context->progress_to = context->progress_from;
    for (; work->level < entry_count; work->level++) {
        fr_context_phase(context, fr_min(end, context->progress_to + span * shares[work->level]));
        FR_TRY(add_level(work));
    }
    fr_context_phase(context, end);
    if (work->needs_bonds)
        FR_TRY(fr_lineage_bond(&work->lineage, &work->levels[entry_count], &work->bonds));
    return lay_out(work);
}

fr_status fr_levels_refine(fr_result *result)
{
    const fr_options *options = &result->options;
    if (options->levels.count == 0)
        return FR_OK;
    refinement work = {.result = result, .scratch = fr_arena_make(result->arena.context)};
    work.lineage = (fr_lineage){.arena = &work.scratch,
                                .solid = result->solid,
                                .gap = fr_result_most(result, FR_OPTION(gap)),
                                .roughness = fr_result_most(result, FR_OPTION(roughness))};
    work.needs_bonds = fr_options_need_bonds(options);
    atomic_init(&work.fragment_count, result->fragments.count);
    fr_status status = refine(&work);
    fr_arena_release(&work.scratch);
    return status;
}
