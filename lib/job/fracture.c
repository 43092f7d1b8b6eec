/* One job, from a solid and a recipe to a result. */
#include <string.h>

#include "job/stages.h"

fr_status fr_solid_fracture(const fr_solid *solid, const fr_recipe *recipe, const fr_call *call, fr_result **out,
                            fr_error *error)
{
    *out = NULL;
    char key[FR_HASH_SIZE];
    FR_TRY(fr_recipe_key(recipe, solid->model->hash[0] ? solid->model->hash : NULL, key, error));

    fr_context context;
    fr_context_begin(&context, call, solid->arena.held_bytes + solid->model->arena.held_bytes);
    fr_arena arena = fr_arena_make(&context);
    fr_result *result = fr_arena_array(&arena, 1, sizeof *result);
    if (!result)
        return fr_context_end(&context, FR_ERR_MEMORY, error);
    *result = (fr_result){.arena = arena, .solid = solid, .options = fr_recipe_options(recipe)};
    memcpy(result->key, key, sizeof key);
    if (solid->thickness > 0)
        result->options.thickness = solid->thickness;

    fr_status status = fr_stages_run(result);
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
