/* One job, from a solid and a recipe to a result. */
#include <string.h>

#include "clip/clip.h"
#include "mesh/result.h"
#include "pattern/defaults.h"
#include "pattern/pattern.h"
#include "write/interior.h"

/* With less volume to its area than this, rounding may change a solid's volume by a percent. */
#define COARSE_STEPS 32

static fr_status run(fr_result *result, fr_arena *scratch)
{
    fr_context *context = scratch->context;
    fr_cells cells;
    FR_TRY(fr_look_check(context, result));
    fr_options_complete(&result->options, result->solid->bounds);
    fr_setting setting = fr_setting_make(&result->arena, &result->warnings, result->solid, &result->options);
    /* Each round of relaxation costs as much as the cut. */
    fr_context_phase(context, 1 - 0.9 / (double)(result->options.relax + 1));
    FR_TRY(fr_pattern_make(&setting, scratch, &result->sites, &cells));
    fr_context_phase(context, 1);
    bool split = result->options.islands == FR_ISLANDS_SPLIT, bodies_touch;
    FR_TRY(fr_clip(&result->arena, result->solid, &cells, split, &result->fragments, &bodies_touch));
    if (bodies_touch)
        FR_TRY(fr_warn(&result->arena, &result->warnings, "overlapping_parts",
                       "Parts of the mesh overlap or touch. They stay together within a cell, and what overlaps counts "
                       "twice in volume and mass."));
    if (result->fragments.count == 0)
        return fr_fail(context, FR_ERR_JOB, "too_thin",
                       "Every fragment is thinner than 32-bit positions can express at this size. Thicken the mesh, or "
                       "cut it into fewer pieces.");
    for (size_t i = 0; i < result->fragments.count; i++)
        result->volume += result->fragments.items[i].volume;
    const fr_solid *solid = result->solid;
    if (solid->volume / solid->area < COARSE_STEPS * solid->lattice.step)
        return fr_warn(&result->arena, &result->warnings, "coarse_positions",
                       "Positions are rounded to %g, which is a noticeable part of the mesh's thickness. Break parts "
                       "that are far apart, or very thin, in jobs of their own.",
                       solid->lattice.step);
    return FR_OK;
}

fr_status fr_solid_fracture(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call, fr_result **out,
                            fr_error *error)
{
    *out = NULL;
    char key[FR_HASH_SIZE];
    FR_TRY(fr_recipe_key(recipe, solid->model->hash[0] ? solid->model->hash : NULL, key, error));

    fr_context context;
    fr_context_begin(&context, call, solid->arena.held_bytes + solid->model->arena.held_bytes);
    fr_arena arena = fr_arena_make(&context), scratch = fr_arena_make(&context);
    fr_result *result = fr_arena_array(&arena, 1, sizeof *result);
    if (!result)
        return fr_context_end(&context, FR_ERR_MEMORY, error);
    *result = (fr_result){.arena = arena, .solid = solid, .options = fr_recipe_options(recipe)};
    memcpy(result->key, key, sizeof key);
    if (solid->thickness > 0)
        result->options.thickness = solid->thickness;

    fr_status status = run(result, &scratch);
    fr_arena_release(&scratch);
    fr_arena_detach(&result->arena);
    if (status == FR_OK)
        *out = result;
    else
        fr_result_free(result);
    return fr_context_end(&context, status, error);
}

void fr_result_free(fr_result *result)
{
    if (result)
        fr_arena_release(&result->arena);
}
