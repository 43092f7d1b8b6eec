#include "repair/convert.h"

/* A quarter turn about x, which takes z to y. Subtracting from 0 makes no negative zero. */
static fr_vec3 stand_up(fr_vec3 v)
{
    return fr_vec3_make(v.x, v.z, 0 - v.y);
}

static fr_status convert_positions(fr_arena *arena, fr_model *model, const fr_options *options)
{
    fr_vec3 *positions = fr_arena_array(arena, model->positions.count, sizeof *positions);
    if (!positions)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < model->positions.count; i++) {
        fr_vec3 scaled = fr_vec3_scale(model->positions.items[i], options->unit);
        positions[i] = options->up == FR_UP_Z ? stand_up(scaled) : scaled;
    }
    model->positions.items = positions;
    return FR_OK;
}

/* A turn keeps the handedness in a tangent's w. */
static fr_status turn_directions(fr_arena *arena, fr_model *model)
{
    const fr_layout *layout = &model->layout;
    float *rows = fr_arena_copy(arena, model->attributes.items, model->attributes.count, sizeof *rows);
    if (!rows)
        return FR_ERR_MEMORY;
    for (uint32_t c = 0; c < layout->channel_count; c++) {
        if (layout->channels[c].kind == FR_CHANNEL_PLAIN)
            continue;
        for (size_t at = layout->channels[c].offset; at < model->attributes.count; at += layout->stride) {
            fr_vec3 turned = stand_up(fr_vec3_make(rows[at], rows[at + 1], rows[at + 2]));
            for (size_t k = 0; k < 3; k++)
                rows[at + k] = (float)turned.at[k];
        }
    }
    model->attributes.items = rows;
    return FR_OK;
}

/* NULL if there is no memory. */
static fr_material *scale_materials(fr_arena *arena, const fr_material *materials, size_t count, double unit)
{
    fr_material *scaled = fr_arena_copy(arena, materials, count, sizeof *scaled);
    for (size_t i = 0; scaled && i < count; i++)
        fr_material_scale(&scaled[i], unit);
    return scaled;
}

fr_status fr_solid_convert_model(fr_solid *solid, const fr_options *options)
{
    if (options->unit == 1 && options->up == FR_UP_Y)
        return FR_OK;
    fr_arena *arena = &solid->arena;
    fr_model *model = fr_arena_copy(arena, solid->model, 1, sizeof *model);
    if (!model)
        return FR_ERR_MEMORY;
    model->as_read = fr_model_as_read(solid->model);
    solid->model = model;
    FR_TRY(convert_positions(arena, model, options));
    if (options->up == FR_UP_Z)
        FR_TRY(turn_directions(arena, model));
    model->materials.items = scale_materials(arena, model->materials.items, model->materials.count, options->unit);
    return model->materials.items ? FR_OK : FR_ERR_MEMORY;
}
