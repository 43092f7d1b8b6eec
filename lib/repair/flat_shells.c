/* Opens closed shells without a volume, whose two sides are triangulated differently and so are not duplicates. */
#include <string.h>

#include "repair/sides.h"

#define FOLD_COSINE (-0.999)
#define SLIVER_WIDTH 4.0 /* In steps. A narrower triangle has no direction that could be trusted. */
#define LEAST_AREA 4096  /* In square steps. A smaller shell is flat only because it is tiny. */
#define MOST_CORNERS 256

typedef struct visit {
    uint32_t triangle;
    uint32_t last_wide; /* The latest triangle on the way to it that is no sliver. */
} visit;

typedef struct sheet_walk {
    fr_repairer *work;
    visit *queue;
    bool *is_seen, *is_dropped; /* For each triangle. */
} sheet_walk;

static bool is_sliver(const fr_solid *solid, uint32_t t)
{
    double longest = 0;
    for (uint32_t edge = 3 * t; edge < 3 * t + 3; edge++)
        longest = fr_max(longest, fr_vec3_length(fr_edge_vector(solid, edge)));
    return fr_vec3_length(fr_triangle_normal(solid, t)) <= SLIVER_WIDTH * longest;
}

static bool is_sheet(const fr_solid *solid, const fr_shell *shell)
{
    return !shell->is_open && fr_shell_is_flat(shell) && shell->two_areas > 2 * LEAST_AREA &&
           !is_sliver(solid, shell->largest);
}

/* Walks over a shell from its front. Every fold leads to the other side. */
static fr_status mark_back(sheet_walk *walk, uint32_t seed)
{
    const fr_repairer *work = walk->work;
    walk->queue[0] = (visit){seed, seed};
    walk->is_seen[seed] = true;
    for (size_t i = 0, count = 1; i < count; i++) {
        FR_TRY(fr_context_tick(work->context, seed + i, SIZE_MAX));
        visit from = walk->queue[i];
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t t = work->opposites[3 * from.triangle + k] / 3;
            if (walk->is_seen[t])
                continue;
            bool is_thin = is_sliver(work->solid, t);
            bool is_fold =
                fr_vec3_dot(fr_unit_normal(work->solid, from.last_wide), fr_unit_normal(work->solid, t)) < FOLD_COSINE;
            walk->is_seen[t] = true;
            walk->is_dropped[t] = is_thin || walk->is_dropped[from.last_wide] != is_fold;
            walk->queue[count++] = (visit){t, is_thin ? from.last_wide : t};
        }
    }
    return FR_OK;
}

/* Of the corners that a sheet's back has at a point, the one whose triangle lies most nearly towards `target`. It
 * gives up after MOST_CORNERS. */
static uint32_t find_back_corner(const sheet_walk *walk, uint32_t corner, fr_vec3 target)
{
    const fr_solid *solid = walk->work->solid;
    fr_vec3 wanted = fr_vec3_unit(fr_vec3_sub(target, fr_edge_start(solid, corner)));
    uint32_t best = FR_NONE;
    double least = INFINITY;
    for (uint32_t i = 0, at = corner; i < MOST_CORNERS && (i == 0 || at != corner); i++) {
        fr_vec3 ahead = fr_vec3_unit(fr_edge_vector(solid, at));
        fr_vec3 behind = fr_vec3_scale(fr_vec3_unit(fr_edge_vector(solid, fr_edge_previous(at))), -1);
        double miss = fr_vec3_dot(fr_vec3_unit(fr_vec3_add(ahead, behind)), fr_vec3_sub(ahead, wanted));
        if (walk->is_dropped[at / 3] && miss < least && !is_sliver(solid, at / 3)) {
            least = miss;
            best = at;
        }
        at = fr_edge_next(walk->work->opposites[at]);
    }
    return best;
}

/* Makes up the face behind a front from the back's corners at its points. If the back lacks one, its look is lost. */
static fr_status record_back(const sheet_walk *walk, uint32_t t)
{
    const fr_solid *solid = walk->work->solid;
    const fr_triangle *triangles = solid->triangles.items;
    fr_vec3 middle = {0};
    for (int k = 0; k < 3; k++)
        middle = fr_vec3_step(middle, fr_triangle_corner(solid, t, k), 1.0 / 3);
    fr_triangle back = triangles[t];
    bool is_whole = true;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t corner = find_back_corner(walk, 3 * t + k, middle);
        is_whole &= corner != FR_NONE;
        if (corner == FR_NONE)
            continue;
        back.points[2 - k] = triangles[t].points[k];
        back.rows[2 - k] = triangles[corner / 3].rows[corner % 3];
        back.material = triangles[corner / 3].material;
    }
    if (is_whole)
        return fr_sides_record(walk->work, triangles[t], back, false);
    return back.material == triangles[t].material ? FR_OK : fr_sides_lose(walk->work, back.material);
}

static bool has_sheet(const fr_repairer *work)
{
    for (uint32_t s = 0; s < work->shells.count; s++)
        if (is_sheet(work->solid, &work->shells.items[s]))
            return true;
    return false;
}

/* Where touching solids are all inside out, the walls between them look like sheets until everything is turned. */
static fr_status turn_if_mirrored(fr_repairer *work, fr_arena *scratch)
{
    size_t count = work->solid->triangles.count;
    __int128 six_volumes = 0;
    for (uint32_t s = 0; s < work->shells.count; s++)
        six_volumes += fr_shell_is_flat(&work->shells.items[s]) ? 0 : work->shells.items[s].six_volumes;
    if (work->census.is_open || !work->census.is_non_manifold || six_volumes >= 0)
        return FR_OK;
    bool *all = fr_arena_array(scratch, count, sizeof *all);
    if (!all)
        return FR_ERR_MEMORY;
    memset(all, true, count * sizeof *all);
    FR_TRY(fr_repair_flip(work, scratch, all));
    FR_TRY(fr_repair_pair_edges(work));
    FR_TRY(fr_repair_find_shells(work));
    return fr_repair_note(work, FR_DEFECT_INSIDE_OUT, work->shells.count, fr_corner_place(work->solid, 0));
}

fr_status fr_flat_shells_open(fr_repairer *work, fr_arena *scratch)
{
    if (!has_sheet(work))
        return FR_OK;
    FR_TRY(turn_if_mirrored(work, scratch));
    const fr_solid *solid = work->solid;
    size_t count = solid->triangles.count;
    sheet_walk walk = {.work = work, .queue = fr_arena_array(scratch, count, sizeof *walk.queue)};
    walk.is_seen = fr_arena_zeroed(scratch, count, sizeof *walk.is_seen);
    walk.is_dropped = fr_arena_zeroed(scratch, count, sizeof *walk.is_dropped);
    if (!walk.queue || !walk.is_seen || !walk.is_dropped)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < count; t++)
        if (!walk.is_seen[t] && is_sheet(solid, &work->shells.items[work->shells.owners[t]]) && !is_sliver(solid, t))
            FR_TRY(mark_back(&walk, t));
    for (uint32_t t = 0; t < count; t++) {
        FR_TRY(t % 64 ? FR_OK : fr_context_check(work->context));
        if (walk.is_seen[t] && !walk.is_dropped[t])
            FR_TRY(record_back(&walk, t));
    }
    FR_TRY(fr_repair_drop(work, scratch, walk.is_dropped, FR_DEFECT_BACK_FACE));
    return fr_repair_find_shells(work);
}
