#include "write/interior_maps.h"

#include <string.h>

#include "base/path.h"
#include "read/material/material.h"
#include "write/finish.h"

static fr_status find_image(fr_context *context, const fr_model *model, const char *parameter, const char *path,
                            fr_image *image)
{
    const fr_file *file;
    *image = (fr_image){0};
    if (!path)
        return FR_OK;
    FR_TRY(fr_model_side_file(context, model, parameter, path, &file));
    const char *type = fr_image_media_type(file->bytes, file->size);
    if (!type || (strcmp(type, FR_MEDIA_PNG) != 0 && strcmp(type, FR_MEDIA_JPEG) != 0))
        return fr_fail_parameter(context, FR_ERR_JOB, "unsupported_image", parameter,
                                 "'%s' names \"%.200s\", which is neither PNG nor JPEG. Save it as one of those.",
                                 parameter, fr_base_name(path));
    *image = (fr_image){.media_type = type, .bytes = file->bytes, .size = file->size};
    return FR_OK;
}

fr_status fr_interior_images_find(fr_context *context, const fr_model *model, const fr_options *options,
                                  fr_image *color, fr_image *normal)
{
    FR_TRY(find_image(context, model, "interior_texture", options->interior_texture, color));
    return find_image(context, model, "interior_normal", options->interior_normal, normal);
}

typedef struct map_adder {
    fr_arena *arena;
    fr_model *model; /* The copy. */
    size_t own_texture_count;
    fr_finish_maps finishes[FR_FINISH_COUNT]; /* Each is drawn when it is first needed. */
} map_adder;

/* Each image is listed once, and so is each added texture that repeats. */
static fr_status add_texture(map_adder *self, fr_image image, const fr_sampler *sampler, uint32_t *number)
{
    fr_model *model = self->model;
    fr_texture texture = {.sampler = sampler ? (uint32_t)model->samplers.count : FR_NONE};
    while (texture.image < model->images.count && (model->images.items[texture.image].bytes != image.bytes ||
                                                   model->images.items[texture.image].uri != image.uri))
        texture.image++;
    for (*number = (uint32_t)self->own_texture_count; *number < model->textures.count; ++*number)
        if (model->textures.items[*number].image == texture.image &&
            model->textures.items[*number].sampler == texture.sampler)
            return FR_OK;
    bool is_added = (texture.image < model->images.count || fr_list_push(self->arena, &model->images, image)) &&
                    (!sampler || fr_list_push(self->arena, &model->samplers, *sampler)) &&
                    fr_list_push(self->arena, &model->textures, texture);
    return is_added ? FR_OK : FR_ERR_MEMORY;
}

static fr_status set_map(map_adder *self, fr_image image, fr_map *map)
{
    if (!image.bytes)
        return FR_OK;
    *map = fr_material_plain("").maps[0];
    return add_texture(self, image, NULL, &map->texture);
}

static fr_status add_spare_maps(map_adder *self, const fr_model *spares, uint32_t source, fr_material *material)
{
    for (int kind = 0; kind < FR_MAP_COUNT; kind++) {
        material->maps[kind] = spares->materials.items[source].maps[kind];
        if (material->maps[kind].texture == FR_NONE)
            continue;
        const fr_texture *texture = &spares->textures.items[material->maps[kind].texture];
        FR_TRY(add_texture(self, spares->images.items[texture->image],
                           texture->sampler == FR_NONE ? NULL : &spares->samplers.items[texture->sampler],
                           &material->maps[kind].texture));
    }
    return FR_OK;
}

/* The factor makes up for the map's own mean, as far as a factor of at most 1 can without changing the hue. */
static fr_status add_finish(map_adder *self, fr_finish finish, fr_material *material)
{
    fr_finish_maps *maps = &self->finishes[finish];
    FR_TRY(maps->color.bytes ? FR_OK : fr_finish_draw(self->arena, finish, maps));
    double most = 1;
    for (int k = 0; k < 3; k++) {
        material->color[k] /= maps->mean[k];
        most = fr_max(most, material->color[k]);
    }
    for (int k = 0; k < 3; k++)
        material->color[k] /= most;
    FR_TRY(set_map(self, maps->color, &material->maps[FR_MAP_COLOR]));
    return set_map(self, maps->normal, &material->maps[FR_MAP_NORMAL]);
}

static fr_status add_maps(map_adder *self, fr_interior *interior)
{
    const fr_model *model = self->model;
    fr_material *material = &interior->material;
    if (interior->finish != FR_FINISH_NONE)
        return add_finish(self, interior->finish, material);
    if (fr_source_is_spare(model, interior->source))
        FR_TRY(add_spare_maps(self, model->spares, interior->source - (uint32_t)model->materials.count, material));
    FR_TRY(set_map(self, interior->color_image, &material->maps[FR_MAP_COLOR]));
    return set_map(self, interior->normal_image, &material->maps[FR_MAP_NORMAL]);
}

fr_status fr_palette_add_maps(fr_arena *arena, fr_palette *palette)
{
    map_adder self = {.arena = arena,
                      .model = fr_model_copy_materials(arena, palette->model),
                      .own_texture_count = palette->model->textures.count};
    if (!self.model)
        return FR_ERR_MEMORY;
    palette->model = self.model;
    for (size_t i = 0; i < palette->interiors.count; i++)
        FR_TRY(add_maps(&self, &palette->interiors.items[i]));
    return FR_OK;
}
