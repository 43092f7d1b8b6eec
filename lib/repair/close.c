/* Closes open parts: chooses between filling their holes and thickening them. docs/repair.md gives the rules. */
#include "repair/close.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

/* Shares of a part's area. */
#define MOST_HIDDEN 0.02 /* Visible surface that its patches may hide. */
#define MOST_SUNKEN 0.01 /* Hollows that sink through them. */
#define MOST_ADDED 0.12  /* Surface that they may add where there was nothing to see. */
#define SMALL_HOLE 0.01  /* A hole that may be filled in a part that is thickened. */
#define WIDE_OPEN 0.4    /* Patches so large that the part may be a sheet. */

/* The allowance of rays, in the steps of fr_ray_try. Most rays need under 100. */
#define FIRST_RAY_STEPS (1 << 22)
#define STEPS_FOR_A_RAY 512

enum {
    LEAST_SAMPLES = 24, /* For a part. */
    MOST_SAMPLES = 192,
    SCENE_SAMPLES = 2048, /* Shared out by area, on top of the least. */
    HOLE_SAMPLES = 8
};

typedef struct fr_queued_edge {
    uint64_t ends; /* The lower point, the higher point, and a bit for the direction. */
    uint32_t edge;
} queued_edge;

fr_status fr_closing_need_scene(fr_closing *work)
{
    if (work->scene.nodes.count)
        return FR_OK;
    work->ray_steps = FIRST_RAY_STEPS;
    work->scene = *work->solid;
    work->scene.triangles.count = work->source_count;
    return fr_bvh_build(work->context, work->arena, &work->scene, work->owners.items, (uint32_t)work->parts.count);
}

fr_hit fr_closing_cast(fr_closing *work, uint32_t root, fr_vec3 origin, fr_vec3 direction, double reach)
{
    work->ray_steps += STEPS_FOR_A_RAY;
    return fr_ray_try(&work->scene, root, origin, direction, reach, &work->ray_steps);
}

fr_status fr_closing_add_triangle(fr_closing *work, fr_triangle triangle)
{
    size_t count = work->solid->triangles.count;
    if (count >= FR_BVH_MOST_TRIANGLES)
        return fr_fail(work->context, FR_ERR_MESH, "mesh_too_large",
                       "Closing the mesh takes more than %zu triangles. Simplify it.", FR_BVH_MOST_TRIANGLES);
    if (!fr_list_push(work->repair->arena, &work->solid->triangles, triangle) ||
        !fr_list_resize(work->repair->arena, &work->opposites, 3 * count + 3))
        return FR_ERR_MEMORY;
    memset(work->opposites.items + 3 * count, 0xff, 3 * sizeof *work->opposites.items);
    return fr_context_tick(work->context, count, SIZE_MAX);
}

static fr_vec3 load(const float *values)
{
    return fr_vec3_make(values[0], values[1], values[2]);
}

static void store(float *values, fr_vec3 vector)
{
    for (int k = 0; k < 3; k++)
        values[k] = (float)vector.at[k];
}

/* The unit vector at right angles to `normal` that is nearest to `tangent`, or any if none is nearest. */
static fr_vec3 orthogonalise(fr_vec3 normal, fr_vec3 tangent)
{
    fr_vec3 rest = fr_vec3_step(tangent, normal, -fr_vec3_dot(tangent, normal));
    if (fr_vec3_length(rest) > 1e-3)
        return fr_vec3_unit(rest);
    return fr_vec3_unit(fr_vec3_cross(normal, fabs(normal.x) < 0.5 ? fr_vec3_make(1, 0, 0) : fr_vec3_make(0, 1, 0)));
}

fr_status fr_closing_add_row(fr_closing *work, uint32_t source, fr_vec3 normal, uint32_t *row)
{
    const fr_layout *layout = &work->solid->model->layout;
    FR_TRY(fr_repair_copy_row(work->repair, source, row));
    float *values = fr_repair_row(work->solid, *row);
    if (fr_vec3_dot(normal, normal) == 0)
        return FR_OK;
    bool is_reversed = fr_vec3_dot(normal, load(values)) < -0.5;
    store(values, normal);
    for (uint32_t c = 0; c < layout->channel_count; c++) {
        float *tangent = values + layout->channels[c].offset;
        if (layout->channels[c].kind != FR_CHANNEL_TANGENT)
            continue;
        store(tangent, orthogonalise(normal, load(tangent)));
        if (is_reversed) /* The bitangent still follows the texture. */
            tangent[3] = -tangent[3];
    }
    return FR_OK;
}

fr_status fr_closing_queue_edge(fr_closing *work, uint32_t edge)
{
    uint64_t from = fr_edge_point(work->solid, edge), to = fr_edge_end(work->solid, edge);
    uint64_t ends = from < to ? from << 33 | to << 1 : to << 33 | from << 1 | 1;
    return fr_list_push(work->arena, &work->queued, (queued_edge){ends, edge}) ? FR_OK : FR_ERR_MEMORY;
}

static int compare_queued(const void *left, const void *right)
{
    const queued_edge *a = left, *b = right;
    if (a->ends != b->ends)
        return a->ends < b->ends ? -1 : 1;
    return (a->edge > b->edge) - (a->edge < b->edge);
}

/* Not fr_edges_survey, since this runs once for each hole. Pairing the whole mesh each time takes the repair of
 * 17,000 triangles with 27 holes from 31 to 131 million instructions (callgrind). */
fr_status fr_closing_pair_queued(fr_closing *work, size_t first)
{
    for (size_t edge = 3 * first; edge < work->opposites.count; edge++)
        FR_TRY(fr_closing_queue_edge(work, (uint32_t)edge));
    queued_edge *queued = work->queued.items;
    size_t count = work->queued.count;
    if (count)
        qsort(queued, count, sizeof *queued, compare_queued);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && queued[end].ends / 2 == queued[start].ends / 2)
            end++;
        /* Half of the run goes each way. Old edges come first in both halves, and so meet new ones. */
        assert((end - start) % 2 == 0);
        for (size_t i = start, j = end - 1; i < j; i++, j--)
            fr_edges_join(work->opposites.items, queued[i].edge, queued[j].edge);
    }
    work->queued.count = 0;
    return FR_OK;
}

static bool encloses_nothing(const fr_closing *work, const fr_open_part *part)
{
    double volume = fabs(part->volume);
    return volume <= part->area ||
           (part->patch_area > 0.9 * part->area && volume < 0.25 * work->thickness * part->area);
}

static fr_status choose_method(fr_closing *work, uint32_t index, fr_repair_mode mode, double scene_area)
{
    fr_open_part *part = &work->parts.items[index];
    part->is_thickened = mode == FR_REPAIR_THICKEN || encloses_nothing(work, part);
    if (part->is_thickened || part->patch_area <= (mode == FR_REPAIR_FILL ? WIDE_OPEN : MOST_HIDDEN) * part->area)
        return FR_OK;
    fr_visibility seen;
    double samples = fr_min(LEAST_SAMPLES + SCENE_SAMPLES * part->patch_area / scene_area, MOST_SAMPLES);
    bool is_wide = part->patch_area > WIDE_OPEN * part->area;
    FR_TRY(fr_visibility_sample(work, index, part->patches, (uint32_t)samples, is_wide, &seen));
    part->is_thickened = seen.crossing > 0.1 * part->patch_area;
    /* A wide part with a negative volume lines a hollow, which filling it would plug. */
    if (mode == FR_REPAIR_AUTO)
        part->is_thickened |= (is_wide && part->volume < 0) || seen.on_nothing > MOST_ADDED * part->area ||
                              seen.on_fronts + seen.on_backs > MOST_HIDDEN * part->area ||
                              seen.on_hollows > MOST_SUNKEN * part->area;
    return FR_OK;
}

/* A small hole in a vase is damage, but one in a sheet, through which something else is seen, is meant. The largest
 * patch stays open in any case. */
static fr_status choose_small_holes(fr_closing *work, uint32_t index)
{
    const fr_open_part *part = &work->parts.items[index];
    for (uint32_t i = part->patches.first + 1; i < part->patches.first + part->patches.count; i++) {
        fr_patch *patch = &work->patches.items[i];
        if (patch->area > SMALL_HOLE * part->area)
            continue;
        fr_visibility seen;
        FR_TRY(fr_visibility_sample(work, index, (fr_run){i, 1}, HOLE_SAMPLES, false, &seen));
        patch->is_taken = part->volume > 0 && seen.on_fronts + seen.on_nothing <= 0.4 * patch->area;
    }
    return FR_OK;
}

static fr_status choose_methods(fr_closing *work, fr_repair_mode mode)
{
    double scene_area = 0;
    for (size_t p = 0; p < work->parts.count; p++)
        scene_area += work->parts.items[p].area;
    for (uint32_t p = 0; p < work->parts.count; p++) {
        const fr_open_part *part = &work->parts.items[p];
        if (part->loops.count == 0)
            continue;
        if (part->area > 0) /* Otherwise it is closed as it lies, to be dropped with the flat parts. */
            FR_TRY(choose_method(work, p, mode, scene_area));
        for (uint32_t i = 0; i < part->patches.count; i++)
            work->patches.items[part->patches.first + i].is_taken = !part->is_thickened;
        if (part->is_thickened && mode == FR_REPAIR_AUTO)
            FR_TRY(choose_small_holes(work, p));
    }
    return FR_OK;
}

fr_status fr_parts_close(fr_repairer *repair, fr_arena *scratch)
{
    fr_solid *solid = repair->solid;
    fr_closing *work =
        &(fr_closing){.context = repair->context,
                      .repair = repair,
                      .arena = scratch,
                      .solid = solid,
                      .thickness = fr_min(solid->thickness / solid->lattice.step, 2.0 * FR_LATTICE_REACH),
                      .source_count = solid->triangles.count,
                      .opposites = {repair->opposites, 3 * solid->triangles.count, repair->opposite_capacity}};
    FR_TRY(fr_boundary_loops_find(work));
    FR_TRY(fr_holes_triangulate(work));
    FR_TRY(choose_methods(work, repair->mode));
    size_t filled_count = 0, thickened_count = 0;
    for (size_t i = 0; i < work->patches.count; i++)
        if (work->patches.items[i].is_taken) {
            FR_TRY(fr_hole_fill(work, &work->patches.items[i]));
            filled_count++;
        }
    for (size_t p = 0; p < work->parts.count; p++)
        thickened_count += work->parts.items[p].is_thickened;
    if (thickened_count)
        FR_TRY(fr_parts_thicken(work));
    repair->opposites = work->opposites.items;
    repair->opposite_capacity = work->opposites.capacity;
    FR_TRY(fr_repair_note(repair, FR_DEFECT_HOLE, filled_count, fr_vec3_make(0, 0, 0)));
    FR_TRY(fr_repair_note(repair, FR_DEFECT_OPEN_PART, thickened_count, fr_vec3_make(0, 0, 0)));
    fr_arena_release(scratch);
    return fr_repair_find_shells(repair);
}
