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

const fr_channel *fr_material_channel(const fr_model *model, uint32_t material, const char *name)
{
    for (uint32_t c = 0; c < model->layout.channel_count; c++)
        if (model->materials.items[material].channels >> c & 1 && strcmp(model->layout.channels[c].name, name) == 0)
            return &model->layout.channels[c];
    return NULL;
}

/* Makes a blend of directions a unit vector. One that cancels out takes the direction with the most weight. */
static void straighten(const fr_channel *channel, const float *const rows[3], const double weights[3], float *out)
{
    float *direction = out + channel->offset;
    double x = direction[0], y = direction[1], z = direction[2], length = fr_vec3_length(fr_vec3_make(x, y, z));
    direction[0] = (float)(x / length);
    direction[1] = (float)(y / length);
    direction[2] = (float)(z / length);
    if (length > 1e-6 && channel->kind != FR_CHANNEL_TANGENT)
        return;
    const float *heaviest = rows[fr_vec3_dominant(fr_vec3_make(weights[0], weights[1], weights[2]))] + channel->offset;
    if (!(length > 1e-6))
        memcpy(direction, heaviest, 3 * sizeof *direction);
    if (channel->kind == FR_CHANNEL_TANGENT)
        direction[3] = heaviest[3];
}

void fr_layout_blend(const fr_layout *layout, const float *const rows[3], const double weights[3], float *out)
{
    const float *a = rows[0], *b = rows[1], *c = rows[2];
    double u = weights[0], v = weights[1], w = weights[2];
    size_t i = 0, stride = layout->stride;
    /* Both are read before either is written, so that the compiler may take them together. */
    for (; i + 2 <= stride; i += 2) {
        double first = a[i] * u + b[i] * v + c[i] * w, second = a[i + 1] * u + b[i + 1] * v + c[i + 1] * w;
        out[i] = (float)first;
        out[i + 1] = (float)second;
    }
    if (i < stride)
        out[i] = (float)(a[i] * u + b[i] * v + c[i] * w);
    for (const fr_channel *channel = layout->channels; channel < layout->channels + layout->channel_count; channel++)
        if (channel->kind != FR_CHANNEL_PLAIN)
            straighten(channel, rows, weights, out);
}
