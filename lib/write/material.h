/* The materials of a result: the model's, in their order, and then the interiors, which cut faces have. */
#ifndef FR_WRITE_MATERIAL_H
#define FR_WRITE_MATERIAL_H

#include "mesh/result.h"

#define FR_MOST_INTERIORS 64        /* Unless rules ask for more by their own parameters. */
#define FR_CLEAR_GLASS_OPACITY 0.25 /* Programs that take opacity for coverage would not show glass at 0. */

typedef struct fr_interior {
    fr_material material;  /* A copy of the source, or else the surface's mean, with `interior_color` applied. */
    uint32_t source;       /* What `interior_material` names, or FR_NONE. Spares count on from the model's materials. */
    bool has_own_color;    /* Whether `interior_color` was given. */
    float vertex_color[4]; /* The mean of the source's corners, or white. */
    fr_finish finish;
    fr_image color_image, normal_image; /* The user's own, if they have bytes. */
} fr_interior;

typedef struct fr_palette {
    const fr_model *model;
    FR_LIST(fr_interior) interiors; /* At least one. */
    uint32_t *group_interiors;      /* For each group that has a fragment. Groups that look alike inside share one. */
} fr_palette;

fr_status fr_palette_make(fr_arena *arena, const fr_result *result, fr_palette *palette);

/* For a result that has no fragments yet. Every group gets the first one's interior, with grey for a mean. */
fr_status fr_palette_guess(fr_arena *arena, const fr_result *result, fr_palette *palette);

static inline bool fr_source_is_spare(const fr_model *model, uint32_t source)
{
    return source != FR_NONE && source >= model->materials.count;
}

static inline bool fr_interior_has_own_maps(const fr_interior *interior)
{
    return interior->finish != FR_FINISH_NONE || interior->color_image.bytes || interior->normal_image.bytes;
}

static inline size_t fr_palette_count(const fr_palette *palette)
{
    return palette->model->materials.count + palette->interiors.count;
}

static inline const fr_interior *fr_palette_interior(const fr_palette *palette, const fr_fragment *fragment)
{
    return &palette->interiors.items[palette->group_interiors[fragment->group]];
}

/* Where the material of one of a fragment's faces is in the result's list. */
static inline size_t fr_palette_index(const fr_palette *palette, const fr_fragment *fragment, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR
               ? palette->model->materials.count + palette->group_interiors[fragment->group]
               : material;
}

static inline const fr_material *fr_palette_material(const fr_palette *palette, size_t index)
{
    size_t own = palette->model->materials.count;
    return index < own ? &palette->model->materials.items[index] : &palette->interiors.items[index - own].material;
}

static inline const char *fr_palette_name(const fr_palette *palette, size_t index)
{
    return fr_palette_material(palette, index)->name;
}

static inline bool fr_material_uses_alpha(const fr_material *material)
{
    return material->alpha_mode == FR_ALPHA_BLEND ||
           (material->alpha_mode == FR_ALPHA_MASK && material->alpha_cutoff > 0);
}

/* The opacity that stands in for transmission in a format without it. */
static inline double fr_material_glass_opacity(const fr_material *material)
{
    return 1 - (1 - FR_CLEAR_GLASS_OPACITY) * material->transmission;
}

/* A transform that is not finite is left out. */
static inline bool fr_map_is_transformed(const fr_map *map)
{
    return isfinite(map->scale[0] + map->scale[1] + map->offset[0] + map->offset[1]) &&
           (map->scale[0] != 1 || map->scale[1] != 1 || map->offset[0] != 0 || map->offset[1] != 0 ||
            map->rotation != 0);
}

/* Whether it is glass with holes in its texture. Its cut faces take the UVs of the surface, to have the same holes. */
static inline bool fr_interior_is_masked(const fr_interior *interior)
{
    return interior->source == FR_NONE && interior->finish == FR_FINISH_NONE && !interior->color_image.bytes &&
           interior->material.maps[FR_MAP_COLOR].texture != FR_NONE;
}

/* For a job that has its groups' options: refuses a name that no material or image has, and warns of what the result's
 * format leaves out. */
fr_status fr_materials_check(fr_context *context, fr_result *result);

#endif
