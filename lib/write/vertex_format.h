/* What a vertex of each material holds. */
#ifndef FR_WRITE_VERTEX_FORMAT_H
#define FR_WRITE_VERTEX_FORMAT_H

#include "write/material.h"

/* The floats of a vertex: its position, then each channel, whose `offset` is still that in the model's rows. */
typedef struct fr_vertex_format {
    fr_channel channels[FR_MOST_CHANNELS + FR_MOST_UV_SETS + 1];
    uint32_t channel_count;
    uint32_t stride;
} fr_vertex_format;

/* Where a plain vertex has each part. Interior vertices always start so. */
enum {
    FR_PLAIN_POSITION = 0,
    FR_PLAIN_NORMAL = 3,
    FR_PLAIN_UV = 6,
    FR_PLAIN_STRIDE = 8
};

/* Every channel that one of the model's materials has, and zeros for UV sets that its textures need and it lacks. */
fr_vertex_format fr_vertex_format_full(const fr_model *model, uint32_t material);

/* A normal, a UV, and what else the material that cut faces copy is drawn with. */
fr_vertex_format fr_vertex_format_interior(const fr_model *model, const fr_interior *interior);

/* One of those two, by a material's place in the result's list. */
static inline fr_vertex_format fr_vertex_format_of(const fr_palette *palette, size_t index)
{
    size_t own = palette->model->materials.count;
    return index < own ? fr_vertex_format_full(palette->model, (uint32_t)index)
                       : fr_vertex_format_interior(palette->model, &palette->interiors.items[index - own]);
}

/* A normal and a UV. If the material has no UVs, their offset is FR_NONE and they are zero. */
fr_vertex_format fr_vertex_format_plain(const fr_model *model, uint32_t material);
bool fr_material_has_uvs(const fr_model *model, uint32_t material);

/* A channel of UVs that is in no row. */
fr_channel fr_uv_set_make(uint32_t set);

#endif
