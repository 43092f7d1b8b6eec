#include "mesh/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

void fr_model_free(fr_model *model)
{
    if (model)
        fr_arena_release(&model->arena);
}

fr_status fr_warn(fr_arena *arena, fr_warning_list *warnings, const char *code, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fr_utf8_mend(text);
    const char *detail = fr_arena_string(arena, text, strlen(text));
    return detail && fr_list_push(arena, warnings, (fr_warning){code, detail}) ? FR_OK : FR_ERR_MEMORY;
}

uint32_t fr_model_node_of(const fr_model *model, size_t triangle)
{
    size_t low = 0, high = model->node_runs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (model->node_runs.items[middle].first <= triangle)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? model->node_runs.items[low - 1].node : FR_NONE;
}

bool fr_has_warned(const fr_warning_list *warnings, const char *code)
{
    for (size_t i = 0; i < warnings->count; i++)
        if (strcmp(warnings->items[i].code, code) == 0)
            return true;
    return false;
}

const fr_channel *fr_material_channel(const fr_model *model, uint32_t material, const char *name)
{
    for (uint32_t c = 0; c < model->layout.channel_count; c++)
        if (model->materials.items[material].channels >> c & 1 && strcmp(model->layout.channels[c].name, name) == 0)
            return &model->layout.channels[c];
    return NULL;
}

void fr_layout_blend(const fr_layout *layout, const float *const rows[3], const double weights[3], float *out)
{
    for (uint32_t i = 0; i < layout->stride; i++)
        out[i] = (float)(rows[0][i] * weights[0] + rows[1][i] * weights[1] + rows[2][i] * weights[2]);

    const float *heaviest = rows[fr_vec3_dominant(fr_vec3_make(weights[0], weights[1], weights[2]))];
    for (uint32_t c = 0; c < layout->channel_count; c++) {
        const fr_channel *channel = &layout->channels[c];
        if (channel->kind == FR_CHANNEL_PLAIN)
            continue;
        float *direction = out + channel->offset;
        double length = fr_vec3_length(fr_vec3_make(direction[0], direction[1], direction[2]));
        for (uint32_t k = 0; k < 3; k++)
            direction[k] = length > 1e-6 ? (float)(direction[k] / length) : heaviest[channel->offset + k];
        if (channel->kind == FR_CHANNEL_TANGENT)
            direction[3] = heaviest[channel->offset + 3];
    }
}

/* Gives a list a copy of its items. */
#define DETACH(arena, list)                                                                                            \
    ((list)->capacity = (list)->count,                                                                                 \
     (list)->items = (list)->count ? fr_arena_copy(arena, (list)->items, (list)->count, sizeof *(list)->items) : NULL, \
     (list)->items || !(list)->count)

fr_model *fr_model_copy_materials(fr_arena *arena, const fr_model *model)
{
    fr_model *copy = fr_arena_copy(arena, model, 1, sizeof *model);
    bool is_whole = copy && DETACH(arena, &copy->materials) && DETACH(arena, &copy->images) &&
                    DETACH(arena, &copy->textures) && DETACH(arena, &copy->samplers);
    return is_whole ? copy : NULL;
}
