/* An item of the "groups" that the format of plain arrays has. */
#ifndef FR_WRITE_JSON_GROUP_H
#define FR_WRITE_JSON_GROUP_H

#include "write/material.h"

/* `first` and `count` are measured in indices. Any but the first group starts with a comma. */
static inline void fr_json_group_write(const fr_model *model, uint32_t material, size_t first, size_t count,
                                       fr_output *output)
{
    fr_output_comma(output, first);
    fr_output_text(output, "{\"material\":");
    fr_output_string(output, fr_material_name(model, material));
    fr_output_text(output, material == FR_MATERIAL_INTERIOR ? ",\"interior\":true" : ",\"interior\":false");
    fr_output_labelled(output, ",\"first\":", first);
    fr_output_labelled(output, ",\"count\":", count);
    fr_output_char(output, '}');
}

#endif
