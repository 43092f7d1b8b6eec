#include "write/images.h"

#include <inttypes.h>
#include <stdio.h>

bool fr_map_path(const fr_model *model, const fr_map *map, char path[FR_IMAGE_PATH_SIZE])
{
    uint32_t number = map->texture == FR_NONE ? FR_NONE : model->textures.items[map->texture].image;
    if (number == FR_NONE || !model->images.items[number].bytes)
        return false;
    const char *type = model->images.items[number].media_type;
    bool is_png = strcmp(type, FR_MEDIA_PNG) == 0;
    (void)snprintf(path, FR_IMAGE_PATH_SIZE, "textures/image_%" PRIu32 ".%s", number, is_png ? "png" : "jpg");
    return is_png || strcmp(type, FR_MEDIA_JPEG) == 0;
}

fr_status fr_archive_add_images(fr_archive *archive, unsigned kinds)
{
    const fr_palette *palette = archive->writer->palette;
    const fr_model *model = palette->model;
    bool *is_added = fr_arena_zeroed(archive->writer->arena, model->images.count, sizeof *is_added);
    if (!is_added)
        return FR_ERR_MEMORY;
    for (size_t m = 0; m < fr_palette_count(palette); m++)
        for (int kind = 0; kind < FR_MAP_COUNT; kind++) {
            const fr_map *map = &fr_palette_material(palette, m)->maps[kind];
            char path[FR_IMAGE_PATH_SIZE];
            if (!(kinds >> kind & 1) || !fr_map_path(model, map, path))
                continue;
            uint32_t number = model->textures.items[map->texture].image;
            const fr_image *image = &model->images.items[number];
            if (!is_added[number])
                FR_TRY(fr_archive_add(archive, path, image->bytes, image->size));
            is_added[number] = true;
        }
    return FR_OK;
}
