#include "repair/panes.h"

#include <stdio.h>
#include <string.h>

#include "read/material/mean.h"

/* A material that absorbs by distance is meant for a solid, and needs a back for the light to leave by. */
static bool may_tint(const fr_material *material)
{
    return (material->alpha_mode == FR_ALPHA_BLEND || material->transmission > 0) &&
           !(material->thickness > 0 && isfinite(material->attenuation_distance));
}

fr_status fr_solid_take_materials(fr_solid *solid, const fr_model *from)
{
    fr_model *model = fr_arena_copy(&solid->arena, solid->model, 1, sizeof *model);
    if (!model)
        return FR_ERR_MEMORY;
    model->as_read = fr_model_as_read(solid->model);
    model->materials = from->materials;
    model->fronts = from->fronts;
    solid->model = model;
    return FR_OK;
}

/* Its name is NULL if there is no memory. */
static fr_material make_back(fr_arena *arena, const fr_material *front)
{
    size_t size = strlen(front->name) + sizeof "_back";
    char *name = fr_arena_array(arena, size, 1);
    if (name)
        (void)snprintf(name, size, "%s_back", front->name);
    fr_material back = fr_material_plain(name);
    back.channels = front->channels;
    back.is_defined = true;
    back.alpha_mode = FR_ALPHA_MASK;
    back.color[3] = 0;
    return back;
}

/* Sets `back_of[m]` to a new material where `is_glass[m]`, and otherwise to m. */
static fr_status add_materials(fr_solid *solid, const bool *is_glass, uint32_t *back_of)
{
    size_t count = solid->model->materials.count, glass_count = 0;
    for (uint32_t m = 0; m < count; m++)
        back_of[m] = is_glass[m] ? (uint32_t)(count + glass_count++) : m;
    if (glass_count == 0)
        return FR_OK;
    fr_material *materials = fr_arena_array(&solid->arena, count + glass_count, sizeof *materials);
    uint32_t *fronts = fr_arena_array(&solid->arena, count + glass_count, sizeof *fronts);
    if (!materials || !fronts)
        return FR_ERR_MEMORY;
    for (uint32_t m = 0; m < count; m++) {
        materials[m] = solid->model->materials.items[m];
        fronts[m] = fronts[back_of[m]] = m;
        if (!is_glass[m])
            continue;
        materials[m].double_sided = true;
        materials[back_of[m]] = make_back(&solid->arena, &materials[m]);
        if (!materials[back_of[m]].name)
            return FR_ERR_MEMORY;
    }
    fr_model grown = {.materials = {materials, count + glass_count, count + glass_count}, .fronts = fronts};
    return fr_solid_take_materials(solid, &grown);
}

/* Glass that does not transmit is told by its mean, since many materials that blend are opaque wherever they show, as
 * leaves are. A one-sided material that other faces have too is left as it is: drawing both sides would tint those
 * twice. */
static fr_status find_glass(fr_arena *scratch, const fr_solid *solid, size_t front_count, const uint32_t *backs,
                            size_t count, bool *is_glass)
{
    const fr_model *model = solid->model;
    fr_material *means = fr_arena_zeroed(scratch, model->materials.count, sizeof *means);
    size_t *others = fr_arena_zeroed(scratch, model->materials.count, sizeof *others), blended_count = 0;
    uint32_t *blended = fr_arena_array(scratch, count, sizeof *blended);
    if (!means || !others || !blended)
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < front_count; t++)
        others[solid->triangles.items[t].material]++;
    for (size_t i = 0; i < count; i++) {
        uint32_t material = solid->triangles.items[backs[i]].material;
        others[material]--;
        if (model->materials.items[material].transmission > 0)
            means[material].transmission = model->materials.items[material].transmission;
        else
            blended[blended_count++] = backs[i];
    }
    FR_TRY(fr_material_means_find(scratch, solid, blended, blended_count, means));
    for (size_t m = 0; m < model->materials.count; m++)
        is_glass[m] = (means[m].alpha_mode == FR_ALPHA_BLEND || means[m].transmission > 0) &&
                      (model->materials.items[m].double_sided || others[m] == 0);
    return FR_OK;
}

fr_status fr_panes_clear_backs(fr_arena *scratch, fr_solid *solid, size_t front_count, uint32_t *backs, size_t count)
{
    const fr_model *model = solid->model;
    fr_triangle *triangles = solid->triangles.items;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (may_tint(&model->materials.items[triangles[backs[i]].material]))
            backs[kept++] = backs[i];
    if (kept == 0)
        return FR_OK;
    bool *is_glass = fr_arena_array(scratch, model->materials.count, sizeof *is_glass);
    uint32_t *back_of = fr_arena_array(scratch, model->materials.count, sizeof *back_of);
    if (!is_glass || !back_of)
        return FR_ERR_MEMORY;
    FR_TRY(find_glass(scratch, solid, front_count, backs, kept, is_glass));
    FR_TRY(add_materials(solid, is_glass, back_of));
    for (size_t i = 0; i < kept; i++)
        triangles[backs[i]].material = back_of[triangles[backs[i]].material];
    return FR_OK;
}
