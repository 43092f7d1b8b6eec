#include "write/material.h"

const char *fr_material_name(const fr_model *model, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR ? "interior" : model->materials.items[material].name;
}

/* Leaves the object open. Left to its defaults, a glTF material would be bare metal. */
static void begin_matte(const char *name, double grey, fr_output *output)
{
    fr_output_text(output, "{\"name\":");
    fr_output_string(output, name);
    fr_output_text(output, ",\"pbrMetallicRoughness\":{\"baseColorFactor\":");
    fr_output_doubles(output, (double[]){grey, grey, grey, 1}, 4);
    fr_output_text(output, ",\"metallicFactor\":0}");
}

void fr_materials_write(const fr_model *model, fr_output *output)
{
    fr_output_char(output, '[');
    for (size_t i = 0; i < model->materials.count; i++) {
        const fr_material *material = &model->materials.items[i];
        if (material->json) {
            fr_output_text(output, material->json);
        } else {
            begin_matte(material->name, 1, output);
            fr_output_char(output, '}');
        }
        fr_output_char(output, ',');
    }
    begin_matte(fr_material_name(model, FR_MATERIAL_INTERIOR), 0.5, output);
    fr_output_text(output, ",\"extras\":{\"interior\":true}}]");
}
