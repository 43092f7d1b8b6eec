/* A cutter may reach far beyond the solid's lattice, so it is repaired on its own and cropped to the solid's bounds. */
#include <stdlib.h>

#include "clip/clip.h"
#include "mesh/shells.h"
#include "pattern/cuts.h"
#include "read/reader.h"
#include "recipe/table.h"
#include "repair/repair.h"
#include "shape/cutter.h"

#define MARGIN 8 /* Round the bounds, in steps of the coarser lattice. */
#define SIDES 6

fr_status fr_cutter_refuse_miss(const fr_setting *setting)
{
    fr_vec3 low = setting->solid->bounds.low, high = setting->solid->bounds.high;
    return fr_fail_parameter(setting->arena->context, FR_ERR_JOB, "pattern_misses", "cutter",
                             "The cutter misses the mesh, which spans (%g, %g, %g) to (%g, %g, %g). Export both in the "
                             "same place, with the same units and axes.",
                             low.x, low.y, low.z, high.x, high.y, high.z);
}

/* Cell SIDES is the box. Each other one is what lies beyond one side and within those before it. */
static fr_status build_cell(const void *maker, uint32_t number, fr_cell *cell)
{
    const fr_bounds *box = maker;
    for (uint32_t side = 0; side < SIDES && side <= number && cell->vertices.count; side++) {
        bool is_low = side % 2 == 0;
        fr_plane plane = fr_plane_across((int)side / 2, (is_low ? box->low : box->high).at[side / 2]);
        FR_TRY(fr_cell_keep_side(cell, plane, is_low != (side == number), FR_NONE));
    }
    return FR_OK;
}

static int compare_parts(const void *left, const void *right)
{
    const fr_fragment *a = left, *b = right;
    return a->volume != b->volume ? (a->volume > b->volume) - (a->volume < b->volume)
                                  : (a->cell > b->cell) - (a->cell < b->cell);
}

static fr_status crop(const fr_setting *setting, fr_arena *arena, fr_solid *tool, fr_cutter *cutter)
{
    const fr_solid *solid = setting->solid;
    if (tool->bodies.count > FR_MOST_CUTTER_PARTS)
        return fr_fail_parameter(arena->context, FR_ERR_JOB, "too_many_cells", "cutter",
                                 "The cutter has %zu parts, but the most is %d. Join or remove some.",
                                 tool->bodies.count, FR_MOST_CUTTER_PARTS);
    if (!fr_bounds_meet(&tool->bounds, &solid->bounds, 0))
        return fr_cutter_refuse_miss(setting);
    for (uint32_t b = 0; b < tool->bodies.count; b++)
        tool->bodies.items[b] = (fr_body){tool->bodies.items[b].root, b, true};
    fr_bounds box;
    fr_cells cells = {.grid = fr_cut_box_make(tool).grid,
                      .count = SIDES + 1,
                      .number_count = SIDES + 1,
                      .build = build_cell,
                      .maker = &box,
                      .has_fixed_walls = true};
    double margin = MARGIN * fr_max(tool->lattice.step, solid->lattice.step) * cells.grid.scale;
    fr_vec3 low = fr_grid_from_world(&cells.grid, solid->bounds.low),
            high = fr_grid_from_world(&cells.grid, solid->bounds.high);
    for (int k = 0; k < 3; k++) {
        box.low.at[k] = fr_max(floor(low.at[k] - margin), cells.grid.bounds.low.at[k] + 1);
        box.high.at[k] = fr_min(ceil(high.at[k] + margin), cells.grid.bounds.high.at[k] - 1);
    }
    fr_fragment_list all = {0};
    FR_TRY(fr_clip(arena, tool, &cells, false, &all, &(fr_ledger){0}, &(bool){0}));
    *cutter = (fr_cutter){.part_count = tool->bodies.count, .error = tool->lattice.step / solid->lattice.step};
    for (size_t i = 0; i < all.count; i++) {
        fr_fragment part = all.items[i];
        if (part.cell != SIDES)
            continue;
        for (uint32_t p = 0; p < part.point_count; p++) {
            fr_vec3 place = fr_lattice_to_world(&tool->lattice, fr_point_vector(part.points[p]));
            part.points[p] = fr_nearest_point(fr_lattice_from_world(&solid->lattice, place));
        }
        const fr_bvh_node *node = &tool->nodes.items[tool->bodies.items[part.group].root];
        part.volume = (double)fr_shell_measure(tool, node->first, node->count).six_volumes;
        part.cell = part.group;
        if (!fr_list_push(arena, &cutter->parts, part))
            return FR_ERR_MEMORY;
    }
    if (cutter->parts.count == 0)
        return fr_cutter_refuse_miss(setting);
    qsort(cutter->parts.items, cutter->parts.count, sizeof(fr_fragment), compare_parts);
    return FR_OK;
}

/* The other side files may hold the cutter's buffers. */
static fr_status list_files(const fr_setting *setting, fr_arena *arena, fr_file **files)
{
    const fr_model *model = setting->solid->model;
    const fr_file *named;
    FR_TRY(fr_model_side_file(arena->context, model, "cutter", setting->options->cutter, &named));
    *files = fr_arena_copy(arena, model->files.items, model->files.count, sizeof **files);
    if (!*files)
        return FR_ERR_MEMORY;
    **files = *named;
    (*files)[named - model->files.items] = (fr_file){0};
    return FR_OK;
}

fr_status fr_cutter_read(const fr_setting *setting, fr_arena *arena, fr_cutter *cutter)
{
    fr_context *context = arena->context;
    fr_file *files;
    FR_TRY(list_files(setting, arena, &files));
    fr_call call = fr_subcall(context, context->call.threads);
    call.decoder = context->call.decoder;
    fr_options options = *fr_options_default();
    options.unit = setting->options->unit;
    options.up = setting->options->up;
    options.overlaps = FR_OVERLAPS_KEEP;
    fr_model *model;
    fr_solid *tool = NULL;
    fr_error error;
    fr_status status = fr_model_read(files, setting->solid->model->files.count, "", &call, &model, &error);
    if (status == FR_OK)
        status = fr_repair_run(model, &options, &call, &tool, &error);
    status = status == FR_OK
                 ? crop(setting, arena, tool, cutter)
                 : fr_fail_parameter(context, status, error.code, "cutter", "In 'cutter': %s", error.message);
    fr_solid_free(tool);
    fr_model_free(model);
    return status;
}
