#include "mesh/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/simd.h"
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

typedef float two_floats __attribute__((vector_size(8), aligned(4), may_alias));
typedef double two_doubles __attribute__((vector_size(16)));

#define widen_two(floats) ((two_doubles){(floats)[0], (floats)[1]})

void fr_layout_blend(const fr_layout *layout, const float *const rows[3], const double weights[3], float *out)
{
    const float *a = rows[0], *b = rows[1], *c = rows[2];
    double u = weights[0], v = weights[1], w = weights[2];
    size_t i = 0;
    for (; i + 2 <= layout->stride; i += 2)
        *(two_floats *)(out + i) =
            __builtin_convertvector(widen_two(a + i) * u + widen_two(b + i) * v + widen_two(c + i) * w, two_floats);
    if (i < layout->stride)
        out[i] = (float)(a[i] * u + b[i] * v + c[i] * w);

    for (const fr_channel *channel = layout->channels; channel < layout->channels + layout->channel_count; channel++) {
        if (channel->kind == FR_CHANNEL_PLAIN)
            continue;
        float *direction = out + channel->offset;
        float length = sqrtf(direction[0] * direction[0] + direction[1] * direction[1] + direction[2] * direction[2]);
        if (length > 1e-6F) {
            fr_four_floats unit = (fr_four_floats){direction[0], direction[1], direction[2]} / length;
            memcpy(direction, &unit, 3 * sizeof *direction);
        }
        for (uint32_t k = length > 1e-6F ? 3 : 0; k < 3U + (channel->kind == FR_CHANNEL_TANGENT); k++)
            direction[k] = rows[fr_vec3_dominant(fr_vec3_make(u, v, w))][channel->offset + k];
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
