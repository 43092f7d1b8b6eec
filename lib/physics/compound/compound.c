/* Fits every fragment, splits further where hulls overlap, and trims what overlap is left. Trimming only shrinks hulls,
 * so one pass of it is enough. Each round reads only what the round before has left, so threads do not matter. */
#include "physics/compound/compound.h"

#include "base/parallel.h"
#include "physics/physics.h"

#define MOST_ROUNDS 8
#define TOLERATED_LOSS 0.01 /* Of a fragment, by one trim. Beyond it, splitting comes first. */
#define NOTABLE_LOSS 0.05
#define NEGLIGIBLE_HULL 0.001 /* Of the volume of its fragment's largest. */

/* The most pairs of fragments that are tested: so many for each fragment, and some more. */
#define PAIRS_PER_FRAGMENT 64
#define SPARE_PAIRS 20000

/* One fragment's side of a conflict. */
typedef struct claim {
    const fr_conflict *conflict;
    const fr_chunk *other;
    bool may_other_split;
    int side;
    uint32_t earlier; /* Of the same fragment, or FR_NONE. */
} claim;

typedef struct progress {
    uint32_t latest_claim;
    bool has_changed, has_lost;
    bool is_stranded; /* Whether trimming would have left it no hull. */
} progress;

typedef struct job {
    fr_result *result;
    fr_arena *scratch, *kept; /* The second is for each lane, and goes to the result. */
    fr_splitter *splitters;
    uint32_t most;
    fr_compound *compounds;
    progress *progress;
    fr_neighbours_list pairs;
    FR_LIST(claim) claims;
} job;

static fr_status fit_range(void *user, size_t first, size_t end, unsigned lane)
{
    job *work = user;
    for (size_t i = first; i < end; i++) {
        FR_TRY(fr_compound_fit(&work->splitters[lane], work->result->fragments.items[i].collider, work->most,
                               &work->compounds[i]));
        work->progress[i].has_changed = true;
    }
    return FR_OK;
}

static fr_status test_range(void *user, size_t first, size_t end, unsigned lane)
{
    job *work = user;
    for (fr_neighbours *pair = work->pairs.items + first; pair < work->pairs.items + end; pair++)
        if (work->progress[pair->fragments[0]].has_changed || work->progress[pair->fragments[1]].has_changed)
            FR_TRY(fr_conflicts_find(work->splitters[lane].arena, work->compounds, pair));
    return FR_OK;
}

static fr_status list_claims(job *work)
{
    work->claims.count = 0;
    for (size_t i = 0; i < work->result->fragments.count; i++)
        work->progress[i] = (progress){.latest_claim = FR_NONE};
    for (const fr_neighbours *pair = work->pairs.items; pair && pair < work->pairs.items + work->pairs.count; pair++)
        for (uint32_t i = 0; i < 2 * pair->conflict_count; i++) {
            const fr_conflict *conflict = &pair->conflicts[i / 2];
            int side = (int)(i % 2);
            const fr_compound *other = &work->compounds[pair->fragments[!side]];
            uint32_t *latest = &work->progress[pair->fragments[side]].latest_claim;
            claim added = {conflict, &other->chunks[conflict->chunks[!side]], other->count < work->most, side, *latest};
            *latest = (uint32_t)work->claims.count;
            if (!fr_list_push(work->scratch, &work->claims, added))
                return FR_ERR_MEMORY;
        }
    return FR_OK;
}

/* Of two hulls that would lose much, the looser is split. A split gives the compound new memory, so the chunks that
 * claims point to stay as they were. */
static fr_status split_fragment(job *work, fr_splitter *splitter, size_t fragment)
{
    fr_compound *compound = &work->compounds[fragment];
    const fr_chunk *before = compound->chunks;
    for (uint64_t tried = 0; compound->count < work->most;) {
        const claim *worst = NULL;
        double most = TOLERATED_LOSS;
        for (uint32_t c = work->progress[fragment].latest_claim; c != FR_NONE; c = work->claims.items[c].earlier) {
            const claim *own = &work->claims.items[c];
            const fr_chunk *chunk = &before[own->conflict->chunks[own->side]];
            double loss = own->conflict->losses[0] + own->conflict->losses[1];
            bool is_looser = chunk->hull_volume - chunk->volume >= own->other->hull_volume - own->other->volume;
            if (loss > most && !(tried >> (chunk - before) & 1) && (is_looser || !own->may_other_split)) {
                most = loss;
                worst = own;
            }
        }
        if (!worst)
            break;
        uint32_t chunk = worst->conflict->chunks[worst->side], now = 0;
        tried |= (uint64_t)1 << chunk;
        while (compound->chunks[now].shape.points != before[chunk].shape.points)
            now++;
        bool was_split;
        FR_TRY(fr_compound_split(splitter, compound, now, work->most, &worst->conflict->kept[worst->side], &was_split));
        work->progress[fragment].has_changed |= was_split;
    }
    return FR_OK;
}

static fr_status split_range(void *user, size_t first, size_t end, unsigned lane)
{
    job *work = user;
    for (size_t i = first; i < end; i++)
        FR_TRY(split_fragment(work, &work->splitters[lane], i));
    return FR_OK;
}

/* Drops the chunks that trimming takes. If that is all, the largest stays as it was before its last trim. */
static fr_status trim_fragment(job *work, unsigned lane, size_t fragment)
{
    fr_compound *compound = &work->compounds[fragment];
    uint64_t gone = 0;
    double loss = 0;
    for (uint32_t c = work->progress[fragment].latest_claim; c != FR_NONE; c = work->claims.items[c].earlier) {
        const claim *own = &work->claims.items[c];
        uint32_t chunk = own->conflict->chunks[own->side];
        bool is_gone = gone >> chunk & 1;
        FR_TRY(is_gone ? FR_OK
                       : fr_chunk_trim(&work->splitters[lane], &compound->chunks[chunk], own->conflict->kept[own->side],
                                       &is_gone));
        gone |= (uint64_t)is_gone << chunk;
        loss += own->conflict->losses[own->side];
    }
    uint32_t largest = 0, count = 0;
    for (uint32_t c = 0; c < compound->count; c++) {
        largest = compound->chunks[c].volume > compound->chunks[largest].volume ? c : largest;
        gone |= (uint64_t)(fr_hull_depth(&compound->chunks[c].hull) < FR_LEAST_HULL_DEPTH) << c;
    }
    bool is_all_gone = (uint32_t)__builtin_popcountll(gone) == compound->count;
    work->progress[fragment].has_lost = loss > NOTABLE_LOSS || is_all_gone;
    work->progress[fragment].is_stranded = is_all_gone;
    for (uint32_t c = 0; c < compound->count; c++)
        if (is_all_gone ? c == largest : !(gone >> c & 1))
            compound->chunks[count++] = compound->chunks[c];
    compound->count = count;
    return FR_OK;
}

static fr_status trim_range(void *user, size_t first, size_t end, unsigned lane)
{
    for (size_t i = first; i < end; i++)
        FR_TRY(trim_fragment(user, lane, i));
    return FR_OK;
}

/* A stranded hull still overlaps those that it could not yield to, so they share the room. Each step reads what the
 * one before has left, so this takes one thread. */
static fr_status free_stranded(job *work)
{
    for (const fr_neighbours *pair = work->pairs.items; pair && pair < work->pairs.items + work->pairs.count; pair++) {
        if (!work->progress[pair->fragments[0]].is_stranded && !work->progress[pair->fragments[1]].is_stranded)
            continue;
        FR_TRY(fr_context_check(work->scratch->context));
        const fr_compound *a = &work->compounds[pair->fragments[0]], *b = &work->compounds[pair->fragments[1]];
        for (uint32_t i = 0; i < a->count; i++)
            for (uint32_t j = 0; j < b->count; j++)
                if (fr_chunks_overlap(&a->chunks[i], &b->chunks[j], 0))
                    FR_TRY(fr_chunks_share(work->splitters, &a->chunks[i], &b->chunks[j]));
    }
    return FR_OK;
}

/* Splitting and trimming can both leave a film, which stops nothing and which Jolt can fail to build. */
static void drop_negligible(fr_compound *compound)
{
    if (compound->count == 1)
        return;
    double largest = 0;
    for (fr_chunk *chunk = compound->chunks; chunk < compound->chunks + compound->count; chunk++) {
        chunk->hull_volume = fabs(fr_collider_volume(&chunk->hull));
        largest = fr_max(largest, chunk->hull_volume);
    }
    uint32_t count = 0;
    for (uint32_t c = 0; c < compound->count; c++)
        if (compound->chunks[c].hull_volume >= NEGLIGIBLE_HULL * largest)
            compound->chunks[count++] = compound->chunks[c];
    compound->count = count;
}

static fr_status keep_range(void *user, size_t first, size_t end, unsigned lane)
{
    job *work = user;
    for (size_t i = first; i < end; i++) {
        fr_compound *compound = &work->compounds[i];
        drop_negligible(compound);
        fr_collider *hulls = fr_arena_array(&work->kept[lane], compound->count, sizeof *hulls);
        if (!hulls)
            return FR_ERR_MEMORY;
        for (uint32_t c = 0; c < compound->count; c++)
            FR_TRY(fr_collider_copy(&work->kept[lane], &compound->chunks[c].hull, &hulls[c]));
        work->result->fragments.items[i].collider = hulls;
        work->result->fragments.items[i].hull_count = compound->count;
    }
    return FR_OK;
}

static fr_status resolve(job *work)
{
    fr_result *result = work->result;
    fr_context *context = work->scratch->context;
    size_t count = result->fragments.count, most_pairs = PAIRS_PER_FRAGMENT * count + SPARE_PAIRS, lost_count = 0;
    FR_TRY(fr_neighbours_find(work->scratch, result, most_pairs, &work->pairs));
    if (work->pairs.count > most_pairs)
        return fr_fail_parameter(
            context, FR_ERR_JOB, "colliders_crowded", "layout",
            "Over %zu pairs of fragments lie in each other's bounds, too many to keep their hulls apart. "
            "Cut into more cells, or use `layout=nodes`.",
            most_pairs);
    FR_TRY(fr_parallel_within(context, count, 8, fit_range, work));
    for (int round = 0;; round++) {
        FR_TRY(fr_parallel_within(context, work->pairs.count, 16, test_range, work));
        FR_TRY(list_claims(work));
        bool has_changed = false;
        if (round < MOST_ROUNDS && work->claims.count)
            FR_TRY(fr_parallel_within(context, count, 8, split_range, work));
        for (size_t i = 0; i < count; i++)
            has_changed |= work->progress[i].has_changed;
        if (!has_changed)
            break;
    }
    FR_TRY(fr_parallel_within(context, count, 64, trim_range, work));
    FR_TRY(free_stranded(work));
    FR_TRY(fr_parallel_within(context, count, 64, keep_range, work));
    for (size_t i = 0; i < count; i++)
        lost_count += work->progress[i].has_lost;
    if (lost_count == 0)
        return FR_OK;
    return fr_warn(
        &result->arena, &result->warnings, "colliders_trimmed",
        "Fragments whose hulls gave up over 5%% of their material to keep clear of others, or are too thin to: %zu. "
        "Raise `hulls` or `count`.",
        lost_count);
}

fr_status fr_compounds_make(fr_result *result, fr_arena *scratch)
{
    unsigned lane_count = fr_parallel_lanes(scratch->context);
    job work = {.result = result,
                .scratch = scratch,
                .kept = fr_lane_arenas_make(scratch),
                .splitters = fr_arena_zeroed(scratch, lane_count, sizeof *work.splitters),
                .most = (uint32_t)result->options.hulls,
                .compounds = fr_arena_zeroed(scratch, result->fragments.count, sizeof *work.compounds),
                .progress = fr_arena_zeroed(scratch, result->fragments.count, sizeof *work.progress)};
    fr_arena *arenas = fr_lane_arenas_make(scratch);
    if (!work.kept || !work.splitters || !work.compounds || !work.progress || !arenas)
        return FR_ERR_MEMORY;
    for (unsigned lane = 0; lane < lane_count; lane++)
        work.splitters[lane] = (fr_splitter){.arena = &arenas[lane],
                                             .most_vertices = (uint32_t)result->options.hull_vertices,
                                             .hull.scratch = &arenas[lane],
                                             .sweep = {.arena = &arenas[lane], .sliver = 2, .expects_crossings = true}};
    fr_status status = resolve(&work);
    fr_lane_arenas_adopt(&result->arena, work.kept);
    fr_lane_arenas_adopt(scratch, arenas);
    return status;
}

/* Hulls that only touch are parted by their margins. */
fr_status fr_colliders_check(fr_result *result, fr_arena *scratch)
{
    fr_neighbours_list pairs = {0};
    FR_TRY(fr_neighbours_find(scratch, result, PAIRS_PER_FRAGMENT * result->fragments.count + SPARE_PAIRS, &pairs));
    fr_chunk *chunks = fr_arena_zeroed(scratch, pairs.count ? result->fragments.count : 0, sizeof *chunks);
    if (!chunks)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < pairs.count; i++) {
        const uint32_t *ends = pairs.items[i].fragments;
        FR_TRY(i % 1024 == 1023 ? fr_context_check(scratch->context) : FR_OK);
        for (int side = 0; side < 2; side++)
            if (!chunks[ends[side]].hull.points)
                FR_TRY(fr_chunk_set_hull(scratch, &chunks[ends[side]], result->fragments.items[ends[side]].collider));
        if (fr_chunks_overlap(&chunks[ends[0]], &chunks[ends[1]], 0))
            return fr_warn(
                &result->arena, &result->warnings, "colliders_overlap",
                "The hulls of fragments %u and %u overlap, and perhaps others, so an engine will push them apart. "
                "Use `layout=bodies`, whose hulls keep clear of each other.",
                ends[0], ends[1]);
    }
    return FR_OK;
}
