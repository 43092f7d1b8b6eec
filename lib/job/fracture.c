/* One job, from a solid and a recipe to a result: its stages, in order. */
#include <string.h>

#include "boolean/manifold.h"
#include "clip/check.h"
#include "job/batches.h"
#include "physics/physics.h"
#include "recipe/recipe.h"
#include "repair/repair.h"
#include "shape/breakage.h"
#include "shape/chips/chips.h"
#include "shape/contacts.h"
#include "shape/levels.h"
#include "write/gltf/forecast.h"
#include "write/material.h"

/* Gives a stage memory that lasts as long as it runs. */
static fr_status with_scratch(fr_result *result, fr_status (*stage)(fr_result *result, fr_arena *scratch))
{
    fr_arena scratch = fr_arena_make(result->arena.context);
    fr_status status = stage(result, &scratch);
    fr_arena_release(&scratch);
    return status;
}

/* These stages get no share of the progress. */
static fr_status add_physics(fr_result *result)
{
    const fr_options *options = &result->options;
    fr_context_phase(result->arena.context, result->arena.context->progress_to);
    if (fr_options_need_bonds(options))
        FR_TRY(with_scratch(result, fr_contacts_find));
    if (options->physics) {
        FR_TRY(with_scratch(result, fr_has_compound_colliders(options) ? fr_compounds_make : fr_colliders_check));
        FR_TRY(fr_inertias_find(result));
        FR_TRY(fr_mass_warn(result));
    }
    if (options->anchor.kind != FR_ANCHOR_NONE)
        FR_TRY(fr_anchors_find(result));
    if (options->clusters)
        FR_TRY(with_scratch(result, fr_clusters_find));
    if (options->hinges)
        FR_TRY(with_scratch(result, fr_hinges_find));
    if (options->bonds && fr_has_compound_colliders(options))
        FR_TRY(with_scratch(result, fr_loose_bonds_find));
    return options->animate ? with_scratch(result, fr_animate) : FR_OK;
}

/* Whether the fragments of level 0 give a GLB its vertices, with little else before those. */
static bool can_forecast(const fr_options *options)
{
    return options->format == FR_FORMAT_GLB && options->layout == FR_LAYOUT_NODES && !options->levels.count &&
           !(options->chipping > 0) && !options->physics && !options->animate;
}

static fr_status break_batches(fr_result *result, fr_forecast_taker take)
{
    fr_forecaster forecaster = fr_forecaster_make(result, take);
    fr_arena scratch = fr_arena_make(result->arena.context);
    fr_status status =
        fr_batches_break(result, &scratch, take && can_forecast(&result->options) ? &forecaster.watcher : NULL);
    fr_arena_release(&scratch);
    return status;
}

static fr_status run_stages(fr_result *result, fr_forecast_taker take)
{
    fr_context *context = result->arena.context;
    result->ledgers = fr_arena_zeroed(&result->arena, result->options.levels.count + 1, sizeof *result->ledgers);
    if (!result->ledgers)
        return FR_ERR_MEMORY;
    fr_context_phase(context, result->options.levels.count ? 0.2 : 1);
    FR_TRY(break_batches(result, take));
    FR_TRY(fr_materials_check(context, result));
    fr_context_phase(context, 1);
    FR_TRY(fr_levels_refine(result));
    FR_TRY(with_scratch(result, fr_chips_take));
    FR_TRY(fr_check_levels(context, result));
    FR_TRY(with_scratch(result, fr_fragments_make_manifold));
    for (size_t i = 0; i < fr_result_finest_count(result); i++)
        result->volume += result->fragments.items[i].volume;
    return add_physics(result);
}

/* A hash of the recipe's parameters that affect repair. A constant stands in for the mesh's hash. */
static fr_status find_recipe_key(const fr_recipe *recipe, char key[FR_HASH_SIZE], fr_error *error)
{
    return fr_solid_key(recipe, "any mesh", key, error);
}

fr_status fr_model_repair(const fr_model *model, const fr_recipe *recipe, const fr_call *call, fr_solid **out,
                          fr_error *error)
{
    fr_options options = fr_recipe_options(recipe);
    char key[FR_HASH_SIZE];
    *out = NULL;
    FR_TRY(find_recipe_key(recipe, key, error));
    FR_TRY(fr_repair_run(model, &options, call, out, error));
    memcpy((*out)->recipe_key, key, sizeof key);
    return FR_OK;
}

#define SAME_ITEMS(a, b)                                                                                               \
    ((a).count == (b).count && ((a).count == 0 || memcmp((a).items, (b).items, (a).count * sizeof *(a).items) == 0))

/* Whether two solids of one model give the same fragments and the same report. */
static bool are_equal(const fr_solid *a, const fr_solid *b)
{
    bool equal = a->thickness == b->thickness && a->lattice.step == b->lattice.step && a->volume == b->volume &&
                 fr_vec3_length(fr_vec3_sub(a->lattice.origin, b->lattice.origin)) == 0 &&
                 SAME_ITEMS(a->points, b->points) && SAME_ITEMS(a->triangles, b->triangles) &&
                 SAME_ITEMS(a->attributes, b->attributes) && a->repairs.count == b->repairs.count &&
                 a->warnings.count == b->warnings.count && a->bodies.count == b->bodies.count;
    for (size_t i = 0; equal && a->bodies.count > 1 && i < a->bodies.count; i++)
        equal = a->bodies.items[i].group == b->bodies.items[i].group &&
                a->bodies.items[i].is_disjoint == b->bodies.items[i].is_disjoint;
    equal = equal && a->groups.count == b->groups.count && a->parts.count == b->parts.count;
    for (size_t i = 0; equal && i < a->groups.count; i++) {
        const fr_group *x = &a->groups.items[i], *y = &b->groups.items[i];
        equal = x->rule == y->rule && x->part == y->part && x->is_whole == y->is_whole;
    }
    for (size_t i = 0; equal && i < a->repairs.count; i++)
        equal = a->repairs.items[i].count == b->repairs.items[i].count &&
                strcmp(a->repairs.items[i].code, b->repairs.items[i].code) == 0;
    for (size_t i = 0; equal && i < a->warnings.count; i++)
        equal = strcmp(a->warnings.items[i].detail, b->warnings.items[i].detail) == 0;
    return equal;
}

/* A result carries the recipe's key, so the solid must be the one that the recipe makes. Other parameters can make the
 * same solid, as any `thickness` does of a closed mesh; a second repair tells. */
static fr_status check_solid(fr_context *context, const fr_solid *solid, const fr_recipe *recipe)
{
    if (fr_recipe_has(recipe, "box") &&
        fr_vec3_length(fr_vec3_sub(fr_recipe_options(recipe).box, solid->model->box)) > 0)
        return fr_fail_parameter(context, FR_ERR_JOB, "solid_mismatch", "box",
                                 "The solid is not of this recipe's `box`. Make its model with fr_model_box and this "
                                 "recipe.");
    char key[FR_HASH_SIZE];
    fr_error error;
    fr_status status = find_recipe_key(recipe, key, &error);
    if (status == FR_OK && strcmp(key, solid->recipe_key) == 0)
        return FR_OK;
    fr_call call = fr_subcall(context, context->call.threads);
    fr_solid *own = NULL;
    if (status == FR_OK)
        status = fr_model_repair(fr_model_as_read(solid->model), recipe, &call, &own, &error);
    bool matches = own && are_equal(own, solid);
    fr_solid_free(own);
    if (status != FR_OK && status != FR_ERR_MESH)
        return fr_fail(context, status, error.code, "%s", error.message);
    return matches ? FR_OK
                   : fr_fail(context, FR_ERR_JOB, "solid_mismatch",
                             "The solid was repaired under a recipe that shapes it differently. Call fr_model_repair "
                             "with this recipe; fr_solid_key tells which recipes can share a solid.");
}

fr_status fr_solid_fracture_with_forecast(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call,
                                          fr_forecast_taker take, fr_result **out, fr_error *error)
{
    *out = NULL;
    char key[FR_HASH_SIZE];
    FR_TRY(fr_recipe_key(recipe, solid->model->hash[0] ? solid->model->hash : NULL, key, error));

    fr_context context;
    fr_context_begin(&context, call, fr_solid_held_bytes(solid));
    fr_status status = check_solid(&context, solid, recipe);
    if (status != FR_OK)
        return fr_context_end(&context, status, error);
    fr_arena arena = fr_arena_make(&context);
    fr_result *result = fr_arena_array(&arena, 1, sizeof *result);
    if (!result)
        return fr_context_end(&context, FR_ERR_MEMORY, error);
    *result = (fr_result){.arena = arena, .solid = solid, .options = fr_recipe_options(recipe)};
    memcpy(result->key, key, sizeof key);
    if (solid->thickness > 0)
        result->options.thickness = solid->thickness;

    status = run_stages(result, take);
    fr_arena_detach(&result->arena);
    if (status == FR_OK)
        *out = result;
    else
        fr_result_free(result);
    return fr_context_end(&context, status, error);
}

fr_status fr_solid_fracture(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call, fr_result **out,
                            fr_error *error)
{
    return fr_solid_fracture_with_forecast(solid, recipe, call, NULL, out, error);
}

void fr_result_free(fr_result *result)
{
    if (result)
        fr_arena_release(&result->arena);
}
