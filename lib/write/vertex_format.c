#include "write/vertex_format.h"

#include <stdio.h>

static uint32_t find_uv_offset(const fr_model *model, uint32_t material)
{
    const fr_channel *uv = material == FR_MATERIAL_INTERIOR ? NULL : fr_material_channel(model, material, "TEXCOORD_0");
    return uv ? uv->offset : FR_NONE;
}

bool fr_material_has_uvs(const fr_model *model, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR || find_uv_offset(model, material) != FR_NONE;
}

fr_vertex_format fr_vertex_format_plain(const fr_model *model, uint32_t material)
{
    fr_channel uv = {"TEXCOORD_0", FR_CHANNEL_PLAIN, find_uv_offset(model, material), 2};
    return (fr_vertex_format){{model->layout.channels[0], uv}, 2, FR_PLAIN_STRIDE};
}

static void add_channel(fr_vertex_format *format, fr_channel channel)
{
    format->channels[format->channel_count++] = channel;
    format->stride += channel.width;
}

fr_channel fr_uv_set_make(uint32_t set)
{
    fr_channel channel = {.offset = FR_NONE, .width = 2};
    (void)snprintf(channel.name, sizeof channel.name, "TEXCOORD_%u", set);
    return channel;
}

fr_vertex_format fr_vertex_format_full(const fr_model *model, uint32_t material)
{
    fr_vertex_format format = {.stride = 3};
    for (uint32_t c = 0; c < model->layout.channel_count; c++)
        if (model->materials.items[material].channels >> c & 1)
            add_channel(&format, model->layout.channels[c]);
    for (uint32_t set = 0; set < model->materials.items[material].uv_sets; set++) {
        fr_channel channel = fr_uv_set_make(set);
        if (!fr_material_channel(model, material, channel.name))
            add_channel(&format, channel);
    }
    return format;
}

fr_vertex_format fr_vertex_format_interior(const fr_model *model, const fr_interior *interior)
{
    fr_vertex_format format = fr_vertex_format_plain(model, FR_MATERIAL_INTERIOR);
    uint32_t source = interior->source;
    bool has_channels = source < model->materials.count;
    for (uint32_t set = 1; has_channels && set < interior->material.uv_sets; set++)
        add_channel(&format, fr_uv_set_make(set));
    if (interior->material.needs_tangents || (has_channels && fr_material_channel(model, source, "TANGENT")))
        add_channel(&format, (fr_channel){"TANGENT", FR_CHANNEL_TANGENT, FR_NONE, 4});
    if (has_channels && fr_material_channel(model, source, "COLOR_0"))
        add_channel(&format, (fr_channel){"COLOR_0", FR_CHANNEL_PLAIN, FR_NONE, 4});
    return format;
}
