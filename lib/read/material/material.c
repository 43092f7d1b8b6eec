#include "read/material/material.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/color.h"
#include "base/path.h"

const char *fr_image_media_type(const void *bytes, size_t size)
{
    static const struct {
        size_t offset;
        const char *signature, *type;
    } kinds[] = {
        {0, "\x89PNG\r\n\x1a\n", FR_MEDIA_PNG}, {0, "\xff\xd8\xff", FR_MEDIA_JPEG}, {8, "WEBP", "image/webp"},
        {0, "\xabKTX 20\xbb", "image/ktx2"},    {4, "ftypavif", "image/avif"},      {0, "DDS ", "image/vnd-ms.dds"}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        size_t length = strlen(kinds[i].signature);
        if (size >= kinds[i].offset + length &&
            memcmp((const char *)bytes + kinds[i].offset, kinds[i].signature, length) == 0)
            return kinds[i].type;
    }
    return NULL;
}

fr_status fr_image_add(fr_builder *builder, fr_image image)
{
    fr_model *model = builder->model;
    image.bytes = fr_arena_copy(&model->arena, image.bytes, image.size, 1);
    return image.bytes && fr_list_push(&model->arena, &model->images, image) ? FR_OK : FR_ERR_MEMORY;
}

static bool may_stand_in_uri(const char *at, bool is_uri)
{
    if (*at == '%')
        return is_uri && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    char lower = fr_text_lower(*at);
    return (lower >= 'a' && lower <= 'z') || (*at >= '0' && *at <= '9') || strchr("-._~/!$&'()*+,;=@", *at);
}

fr_status fr_image_add_missing(fr_builder *builder, const char *gltf, const char *path, bool is_uri)
{
    fr_model *model = builder->model;
    if (path[0] == '/' || path[0] == '\\' || strchr(path, ':'))
        path = fr_base_name(path);
    char *uri = fr_arena_zeroed(&model->arena, 3 * strlen(path) + 1, 1), *out = uri;
    if (!uri)
        return FR_ERR_MEMORY;
    for (const char *at = path; *at; at++) {
        if (*at == '\\')
            *out++ = '/';
        else if (may_stand_in_uri(at, is_uri))
            *out++ = *at;
        else
            out += snprintf(out, sizeof "%00", "%%%02X", (unsigned char)*at);
    }
    if (!fr_list_push(&model->arena, &model->images, (fr_image){.gltf = gltf, .uri = uri}))
        return FR_ERR_MEMORY;
    return fr_builder_warn(builder, "missing_image",
                           "The image \"%.200s\" was not sent, so the result only refers to it. Send it as a side "
                           "file to have it embedded.",
                           path);
}

static fr_status add_image(fr_builder *builder, const fr_file *file)
{
    if (!file->bytes)
        return fr_image_add_missing(builder, NULL, file->name, false);
    const char *type = fr_image_media_type(file->bytes, file->size);
    if (type && (strcmp(type, FR_MEDIA_PNG) == 0 || strcmp(type, FR_MEDIA_JPEG) == 0))
        return fr_image_add(builder, (fr_image){NULL, NULL, type, file->bytes, file->size});
    return fr_builder_warn(builder, "unsupported_image",
                           "The image \"%.200s\" is neither PNG nor JPEG, which glTF holds, and was left out. Save it "
                           "as one of those.",
                           file->name ? fr_base_name(file->name) : "");
}

static fr_status find_image(fr_image_cache *cache, const fr_map_file *map, uint32_t *image)
{
    fr_builder *builder = cache->builder;
    const fr_file *sent = NULL;
    FR_TRY(map->bytes ? FR_OK : fr_side_file(builder, cache->source, map->name, false, &sent));
    fr_file file = sent ? *sent : (fr_file){map->name, map->bytes, map->size};
    size_t size = file.bytes ? file.size : strlen(map->name), count = builder->model->images.count;
    const void *key = file.bytes ? file.bytes : fr_arena_string(&builder->scratch, map->name, size);
    if (!key)
        return FR_ERR_MEMORY;
    uint32_t number;
    FR_TRY(fr_numbering_find(&cache->keys, &builder->scratch, key, size, &number));
    if (number == cache->images.count) {
        FR_TRY(add_image(builder, &file));
        uint32_t added = builder->model->images.count > count ? (uint32_t)count : FR_NONE;
        if (!fr_list_push(&builder->scratch, &cache->images, added))
            return FR_ERR_MEMORY;
    }
    *image = cache->images.items[number];
    return FR_OK;
}

/* Sampler 0, which clamps, is the only one of such a model. */
static fr_status add_texture(fr_model *model, uint32_t image, bool clamps, uint32_t *texture)
{
    fr_sampler clamping = {NULL, {FR_WRAP_CLAMP, FR_WRAP_CLAMP}};
    if (clamps && model->samplers.count == 0 && !fr_list_push(&model->arena, &model->samplers, clamping))
        return FR_ERR_MEMORY;
    *texture = (uint32_t)model->textures.count;
    fr_texture added = {NULL, image, clamps ? 0 : FR_NONE};
    return fr_list_push(&model->arena, &model->textures, added) ? FR_OK : FR_ERR_MEMORY;
}

/* Adding zero turns -0 into 0. */
static void clamp_factors(double *factors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        factors[i] = fr_unit_clamp(factors[i]) + 0.0;
}

fr_status fr_material_define(fr_image_cache *cache, fr_material *material, const fr_map_file files[FR_MAP_COUNT])
{
    for (int i = 0; i < FR_MAP_COUNT; i++) {
        uint32_t image = FR_NONE;
        if (files[i].bytes || (files[i].name && *files[i].name))
            FR_TRY(find_image(cache, &files[i], &image));
        if (image == FR_NONE)
            continue;
        FR_TRY(add_texture(cache->builder->model, image, files[i].clamps, &material->maps[i].texture));
        material->uv_sets = 1;
    }
    clamp_factors(material->color, 4);
    clamp_factors(material->emissive, 3);
    clamp_factors(&material->metallic, 1);
    clamp_factors(&material->roughness, 1);
    if (material->color[3] < 1)
        material->alpha_mode = FR_ALPHA_BLEND;
    material->needs_tangents = material->maps[FR_MAP_NORMAL].texture != FR_NONE;
    material->is_defined = true;
    return fr_context_check(cache->builder->context);
}

fr_status fr_materials_set_aside(fr_model *model, const fr_model *before)
{
    size_t used_count = before->materials.count;
    if (model->materials.count == used_count)
        return FR_OK;
    fr_model *spares = fr_model_copy_materials(&model->arena, model);
    if (!spares)
        return FR_ERR_MEMORY;
    spares->materials.items += used_count;
    spares->materials.capacity = spares->materials.count -= used_count;
    model->spares = spares;
    model->materials.count = used_count;
    model->images.count = before->images.count;
    model->textures.count = before->textures.count;
    model->samplers.count = before->samplers.count;
    model->warnings.count = before->warnings.count;
    return FR_OK;
}
