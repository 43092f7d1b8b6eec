/* The materials of a result: the model's, in their order, and then the interior. */
#ifndef FR_WRITE_MATERIAL_H
#define FR_WRITE_MATERIAL_H

#include "base/output.h"
#include "mesh/result.h"

/* Where a face's material is in the result's list. */
static inline size_t fr_material_index(const fr_model *model, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR ? model->materials.count : material;
}

const char *fr_material_name(const fr_model *model, uint32_t material);

/* Writes glTF's array of materials. */
void fr_materials_write(const fr_result *result, fr_output *output);

/* Writes the members of a glTF's root that materials depend on, each after a comma. The images that were sent have
 * consecutive buffer views. */
void fr_textures_write(const fr_model *model, uint32_t first_view, fr_output *output);

/* Likewise the lists of extensions. `also_used` is NULL, or further names in quotes, parted by commas. */
void fr_extensions_write(const fr_model *model, const char *also_used, fr_output *output);

#endif
