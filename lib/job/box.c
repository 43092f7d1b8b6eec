/* The model of the `box` parameter. */
#include <string.h>

#include "read/reader.h"
#include "recipe/recipe.h"

enum {
    SIDE_COUNT = 6,
    SIDE_CORNERS = 4,
    POINT_COUNT = 8
};

/* Bit k of a point's index puts it at the high end of axis k. Seen from outside, each side starts at its lower left,
 * so that a texture stands upright on the four walls. Sides go -x, +x, -y, +y, -z, +z. */
static const uint32_t sides[SIDE_COUNT][SIDE_CORNERS] = {{0, 4, 6, 2}, {5, 1, 3, 7}, {0, 1, 5, 4},
                                                         {6, 7, 3, 2}, {1, 0, 2, 3}, {4, 5, 7, 6}};
static const float side_uvs[SIDE_CORNERS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};

static fr_status add_side(fr_builder *builder, uint32_t side)
{
    const fr_layout *layout = &builder->model->layout;
    uint32_t rows[SIDE_CORNERS];
    for (uint32_t corner = 0; corner < SIDE_CORNERS; corner++) {
        float *row;
        FR_TRY(fr_builder_add_rows(builder, 1, &row));
        row[side / 2] = side % 2 ? 1.0F : -1.0F;
        memcpy(row + layout->channels[1].offset, side_uvs[corner], sizeof side_uvs[corner]);
        rows[corner] = side * SIDE_CORNERS + corner;
    }
    return fr_builder_add_polygon(builder, sides[side], rows, SIDE_CORNERS, 0);
}

static fr_status fill_box(fr_builder *builder, const void *recipe)
{
    fr_vec3 size = fr_recipe_options(recipe).box, *positions;
    if (!(size.x > 0 && size.y > 0 && size.z > 0))
        return fr_fail_parameter(builder->context, FR_ERR_PARAMETER, "missing_parameter", "box",
                                 "There is nothing to break. Send a mesh, or give a box's sizes as box=w,h,d.");
    builder->model->box = size;
    FR_TRY(fr_builder_add_channel(builder, "TEXCOORD_0", FR_CHANNEL_PLAIN, 2));
    FR_TRY(fr_builder_add_material(builder, FR_DEFAULT_MATERIAL_NAME, strlen(FR_DEFAULT_MATERIAL_NAME)));
    FR_TRY(fr_builder_add_positions(builder, POINT_COUNT, &positions));
    for (int point = 0; point < POINT_COUNT; point++)
        for (int k = 0; k < 3; k++)
            positions[point].at[k] = size.at[k] * (point >> k & 1 ? 0.5 : -0.5);
    for (uint32_t side = 0; side < SIDE_COUNT; side++)
        FR_TRY(add_side(builder, side));
    return FR_OK;
}

fr_status fr_model_box(const fr_recipe *recipe, const fr_call *call, fr_model **out, fr_error *error)
{
    return fr_model_build(fill_box, recipe, call, out, error);
}

typedef struct box_with_files {
    const fr_recipe *recipe;
    fr_sent_files sent;
} box_with_files;

static fr_status fill_box_with_files(fr_builder *builder, const void *input)
{
    const box_with_files *both = input;
    FR_TRY(fill_box(builder, both->recipe));
    return both->sent.file_count ? fr_side_files_keep(builder, &both->sent) : FR_OK;
}

fr_status fr_model_box_with_files(const fr_recipe *recipe, const fr_file *files, size_t file_count, const char *hash,
                                  const fr_call *call, fr_model **out, fr_error *error)
{
    return fr_model_build(fill_box_with_files, &(box_with_files){recipe, {files, file_count, hash}}, call, out, error);
}
