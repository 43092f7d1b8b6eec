/* Chooses between filling and thickening. docs/repair.md gives the rules. */
#include "repair/close.h"

#include "repair/fill.h"
#include "repair/loops.h"
#include "repair/patch.h"
#include "repair/sight.h"
#include "repair/thicken.h"

/* Shares of a part's area. */
#define MOST_HIDDEN 0.02  /* Visible surface that its patches may hide. */
#define MOST_JUTTING 0.12 /* Surface that they may add where there was nothing to see. */
#define SMALL_HOLE 0.01   /* A hole that may be filled in a part that is thickened. */
#define WIDE_OPEN 0.4     /* Patches so large that the part may be a sheet. */

enum {
    LEAST_SAMPLES = 24, /* For a part. */
    MOST_SAMPLES = 192,
    SCENE_SAMPLES = 2048, /* Shared out by area, on top of the least. */
    HOLE_SAMPLES = 8
};

static bool encloses_nothing(const fr_closing *work, const fr_part *part)
{
    double volume = fabs(part->volume);
    return volume <= part->area ||
           (part->patch_area > 0.9 * part->area && volume < 0.25 * work->thickness * part->area);
}

static fr_status judge_part(fr_closing *work, uint32_t index, fr_repair_mode mode, double scene_area)
{
    fr_part *part = &work->parts.items[index];
    part->is_thickened = mode == FR_REPAIR_THICKEN || encloses_nothing(work, part);
    if (part->is_thickened || part->patch_area <= (mode == FR_REPAIR_FILL ? WIDE_OPEN : MOST_HIDDEN) * part->area)
        return FR_OK;
    fr_sight sight;
    double samples = fr_min(LEAST_SAMPLES + SCENE_SAMPLES * part->patch_area / scene_area, MOST_SAMPLES);
    bool is_wide = part->patch_area > WIDE_OPEN * part->area;
    FR_TRY(fr_sight_take(work, index, part->patches, (uint32_t)samples, is_wide, &sight));
    part->is_thickened = sight.crossing > 0.1 * part->patch_area;
    /* Filled and turned, the lining of a hollow would become a plug. */
    if (mode == FR_REPAIR_AUTO)
        part->is_thickened |= (is_wide && part->volume < 0) || sight.jutting > MOST_JUTTING * part->area ||
                              sight.covering + sight.hollow > MOST_HIDDEN * part->area;
    return FR_OK;
}

/* A small hole in a vase is damage, but one in a sheet, through which something else is seen, is meant. The largest
 * patch stays open in any case. */
static fr_status judge_holes(fr_closing *work, uint32_t index)
{
    const fr_part *part = &work->parts.items[index];
    for (uint32_t i = part->patches.first + 1; i < part->patches.first + part->patches.count; i++) {
        fr_patch *patch = &work->patches.items[i];
        if (patch->area > SMALL_HOLE * part->area)
            continue;
        fr_sight sight;
        FR_TRY(fr_sight_take(work, index, (fr_run){i, 1}, HOLE_SAMPLES, false, &sight));
        patch->is_taken = part->volume > 0 && sight.covering + sight.jutting <= 0.4 * patch->area;
    }
    return FR_OK;
}

static fr_status judge(fr_closing *work, fr_repair_mode mode)
{
    double scene_area = 0;
    for (size_t p = 0; p < work->parts.count; p++)
        scene_area += work->parts.items[p].area;
    for (uint32_t p = 0; p < work->parts.count; p++) {
        const fr_part *part = &work->parts.items[p];
        if (part->loops.count == 0)
            continue;
        if (part->area > 0) /* Otherwise it is closed as it lies, to be dropped with the flat parts. */
            FR_TRY(judge_part(work, p, mode, scene_area));
        for (uint32_t i = 0; i < part->patches.count; i++)
            work->patches.items[part->patches.first + i].is_taken = !part->is_thickened;
        if (part->is_thickened && mode == FR_REPAIR_AUTO)
            FR_TRY(judge_holes(work, p));
    }
    return FR_OK;
}

static fr_status note(fr_solid *solid, const char *code, size_t count)
{
    return count == 0 || fr_list_push(&solid->arena, &solid->repairs, (fr_repair){code, count}) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status close_parts(fr_closing *work, fr_repair_mode mode)
{
    FR_TRY(fr_loops_find(work));
    FR_TRY(fr_patches_shape(work));
    FR_TRY(judge(work, mode));
    size_t filled_count = 0, thickened_count = 0;
    for (size_t i = 0; i < work->patches.count; i++)
        if (work->patches.items[i].is_taken) {
            FR_TRY(fr_patch_fill(work, &work->patches.items[i]));
            filled_count++;
        }
    for (size_t p = 0; p < work->parts.count; p++)
        thickened_count += work->parts.items[p].is_thickened;
    if (thickened_count)
        FR_TRY(fr_parts_thicken(work));
    FR_TRY(note(work->solid, "holes_filled", filled_count));
    return note(work->solid, "parts_thickened", thickened_count);
}

fr_status fr_parts_close(fr_context *context, fr_arena *scratch, fr_solid *solid, uint32_t **opposites,
                         fr_repair_mode mode, double thickness)
{
    fr_closing work = {.context = context,
                       .scratch = scratch,
                       .arena = fr_arena_make(context),
                       .solid = solid,
                       .thickness = fr_min(thickness / solid->lattice.step, 2.0 * FR_LATTICE_REACH),
                       .source_count = solid->triangles.count};
    size_t edge_count = 3 * solid->triangles.count;
    if (!fr_list_resize(scratch, &work.opposites, edge_count))
        return FR_ERR_MEMORY;
    for (size_t edge = 0; edge < edge_count; edge++)
        work.opposites.items[edge] = (*opposites)[edge];
    fr_status status = close_parts(&work, mode);
    fr_arena_release(&work.arena);
    *opposites = work.opposites.items;
    return status;
}
