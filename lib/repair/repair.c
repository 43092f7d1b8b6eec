/* Takes a model through the stages that make it a solid. */
#include "repair/repair.h"

#include <string.h>

#include "boolean/overlaps.h"
#include "hollow/hollow.h"
#include "read/material/mean.h"
#include "repair/convert.h"
#include "repair/panes.h"
#include "repair/parts.h"
#include "repair/sides.h"

/* As shares of the diagonal. Beyond the most, the lattice would have few steps left for the mesh itself. */
#define DEFAULT_THICKNESS 0.005
#define MOST_THICKNESS 100

/* Gives a stage memory that lasts as long as it runs. */
static fr_status run(fr_repairer *work, fr_status (*stage)(fr_repairer *work, fr_arena *scratch))
{
    fr_arena scratch = fr_arena_make(work->context);
    fr_status status = stage(work, &scratch);
    fr_arena_release(&scratch);
    return status;
}

/* Leaves parts that are consistently oriented, and that either are open or have a volume. */
static fr_status make_parts(fr_repairer *work)
{
    if (work->census.is_open) {
        FR_TRY(run(work, fr_cracks_weld));
        FR_TRY(run(work, fr_t_junctions_split));
    }
    if (work->census.is_non_manifold) {
        FR_TRY(run(work, fr_diagonals_align));
        FR_TRY(run(work, fr_duplicates_drop));
    }
    if (work->census.is_non_manifold && work->census.is_open)
        FR_TRY(run(work, fr_parts_orient));
    FR_TRY(fr_repair_find_shells(work));
    return run(work, fr_flat_shells_open);
}

static fr_status refuse_open(const fr_repairer *work)
{
    const fr_solid *solid = work->solid;
    uint32_t first = 0;
    size_t count = 0;
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++)
        if (work->opposites[edge] == FR_NONE && count++ == 0)
            first = edge;
    fr_vec3 from = fr_corner_place(solid, first), to = fr_corner_place(solid, fr_edge_next(first));
    return fr_fail(work->context, FR_ERR_MESH, "mesh_open",
                   "The mesh is not closed: %zu edges lack a face on their other side, the first from (%g, %g, %g) to "
                   "(%g, %g, %g). Fill its holes, or use `repair=auto`.",
                   count, from.x, from.y, from.z, to.x, to.y, to.z);
}

static fr_status prepare_closing(fr_repairer *work, double thickness)
{
    if (work->mode == FR_REPAIR_NONE)
        return refuse_open(work);
    double diagonal = fr_vec3_length(fr_bounds_size(work->bounds));
    if (thickness > MOST_THICKNESS * diagonal)
        return fr_fail_parameter(work->context, FR_ERR_MESH, "mesh_too_small", "thickness",
                                 "`thickness` is %g, but the mesh is only %g across. Give at most %d times that.",
                                 thickness, diagonal, MOST_THICKNESS);
    work->solid->was_closed = false;
    work->solid->thickness = isnan(thickness) ? DEFAULT_THICKNESS * diagonal : thickness;
    return fr_weld_leave_room(work, 2 * work->solid->thickness);
}

/* Makes the solid's bodies, and lists them as its parts. Progress runs on to `until`. */
static fr_status make_bodies(fr_repairer *work, double thickness, double until, __int128 **six_volumes)
{
    fr_context *context = work->context;
    fr_solid *solid = work->solid;
    double from = context->progress_to, span = until - from;
    fr_context_phase(context, from + 0.15 * span);
    FR_TRY(fr_context_poll(context, 0));
    work->source = solid->model;
    FR_TRY(run(work, fr_weld_model));

    fr_context_phase(context, from + 0.3 * span);
    FR_TRY(fr_repair_pair_edges(work));
    solid->was_closed = !work->census.is_open;
    solid->was_non_manifold = work->census.is_non_manifold;
    fr_context_phase(context, from + 0.4 * span);
    FR_TRY(make_parts(work));
    FR_TRY(run(work, fr_outlines_drop));
    if (work->census.is_open)
        FR_TRY(prepare_closing(work, thickness));

    fr_context_phase(context, from + 0.55 * span);
    FR_TRY(run(work, fr_rows_merge));
    /* Only the closing of open parts needs normals before the end. */
    bool is_unshaded = solid->model->is_unshaded, shades_last = is_unshaded && !work->census.is_open;
    if (is_unshaded)
        FR_TRY(shades_last ? fr_repair_own_rows(work) : fr_facets_shade(work->arena, solid));
    else
        FR_TRY(run(work, fr_normals_complete));
    fr_context_phase(context, from + 0.7 * span);
    FR_TRY(fr_sides_follow_flips(work));
    if (work->census.is_open)
        FR_TRY(run(work, fr_parts_close));
    FR_TRY(run(work, fr_linings_drop));
    FR_TRY(run(work, fr_shells_turn_outward));
    FR_TRY(fr_sides_settle(work));
    fr_context_phase(context, until);
    FR_TRY(fr_bodies_build(context, solid, &work->shells));
    fr_context_phase(context, until);
    FR_TRY(shades_last ? fr_facets_shade(&solid->arena, solid) : FR_OK);
    return fr_parts_list(work->arena, solid, &work->shells, six_volumes);
}

static fr_status copy_outline_warnings(const fr_solid *from, fr_solid *to)
{
    for (size_t i = 0; i < from->warnings.count; i++)
        if (strcmp(from->warnings.items[i].code, "outline_dropped") == 0)
            FR_TRY(fr_warn(&to->arena, &to->warnings, "outline_dropped", "%s", from->warnings.items[i].detail));
    return FR_OK;
}

/* Parts are numbered as in the whole model, which may need repairs that the remainder does not. */
static fr_status find_remainder(fr_arena *arena, fr_solid *solid, const fr_options *options, fr_remainder *out)
{
    fr_arena scratch = fr_arena_make(arena->context);
    fr_solid whole = {.arena = fr_arena_make(arena->context), .model = solid->model, .may_use_threads = true};
    fr_repair_mode mode = options->repair == FR_REPAIR_NONE ? FR_REPAIR_AUTO : (fr_repair_mode)options->repair;
    fr_repairer work = {.context = arena->context, .arena = &scratch, .solid = &whole, .mode = mode};
    __int128 *six_volumes;
    fr_status status = make_bodies(&work, options->thickness, 0.5, &six_volumes);
    fr_arena_release(&scratch);
    whole.model = solid->model; /* Closing may have made a copy, which ends with this solid. */
    if (status == FR_OK)
        status = fr_remainder_make(arena, &whole, &options->exclude, out);
    if (status == FR_OK)
        status = copy_outline_warnings(&whole, solid);
    fr_arena_release(&whole.arena);
    return status;
}

static fr_status make_remainder_bodies(fr_repairer *work, const fr_options *options, __int128 **six_volumes)
{
    const fr_model *model = work->solid->model;
    fr_remainder *remainder = fr_arena_array(work->arena, 1, sizeof *remainder);
    if (!remainder)
        return FR_ERR_MEMORY;
    FR_TRY(find_remainder(work->arena, work->solid, options, remainder));
    work->solid->model = &remainder->model;
    fr_status status = make_bodies(work, options->thickness, 1, six_volumes);
    if (status == FR_OK)
        status = fr_remainder_number(work->arena, remainder, work->solid);
    const fr_model *used = work->solid->model;
    work->solid->model = model;
    return status == FR_OK && used != &remainder->model ? fr_solid_take_materials(work->solid, used) : status;
}

static fr_status repair(fr_context *context, fr_arena *scratch, fr_solid *solid, const fr_options *options)
{
    if (options->helpers == FR_HELPERS_OMIT)
        FR_TRY(fr_solid_omit_helpers(scratch, solid));
    const fr_model *model = solid->model;
    if (model->triangles.count > FR_BVH_MOST_TRIANGLES || model->positions.count > 3 * FR_BVH_MOST_TRIANGLES)
        return fr_fail(context, FR_ERR_MESH, "mesh_too_large",
                       "The mesh has %zu triangles and %zu positions, but the most are %zu and %zu. Simplify it.",
                       model->triangles.count, model->positions.count, FR_BVH_MOST_TRIANGLES,
                       3 * FR_BVH_MOST_TRIANGLES);
    FR_TRY(fr_solid_convert_model(solid, options));
    fr_repairer work = {.context = context, .arena = scratch, .solid = solid, .mode = (fr_repair_mode)options->repair};
    __int128 *six_volumes;
    uint32_t *ranks;
    FR_TRY(options->exclude.count ? make_remainder_bodies(&work, options, &six_volumes)
                                  : make_bodies(&work, options->thickness, 1, &six_volumes));
    FR_TRY(fr_groups_make(scratch, solid, options, six_volumes, &ranks));
    FR_TRY(fr_overlaps_resolve(context, solid, (fr_overlap_mode)options->overlaps, ranks));
    FR_TRY(fr_sides_warn(&work));
    FR_TRY(fr_solid_hollow(context, solid, options));
    return fr_group_means_reserve(solid, options);
}

fr_status fr_repair_run(const fr_model *model, const fr_options *options, const fr_call *call, fr_solid **out,
                        fr_error *error)
{
    fr_context context;
    fr_context_begin(&context, call, model->arena.held_bytes);
    fr_arena scratch = fr_arena_make(&context);
    fr_solid solid = {.arena = fr_arena_make(&context), .model = model, .may_use_threads = true};
    *out = fr_arena_array(&solid.arena, 1, sizeof solid);
    fr_status status = *out ? repair(&context, &scratch, &solid, options) : FR_ERR_MEMORY;
    fr_arena_release(&scratch);
    if (status == FR_OK) {
        fr_arena_detach(&solid.arena);
        solid.may_use_threads = false;
        **out = solid;
    } else {
        fr_arena_release(&solid.arena);
        *out = NULL;
    }
    return fr_context_end(&context, status, error);
}

void fr_solid_free(fr_solid *solid)
{
    if (solid)
        fr_arena_release(&solid->arena);
}
