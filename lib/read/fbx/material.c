/* The materials of an FBX file. */
#include "read/material/material.h"

typedef struct blob {
    char *bytes; /* With a terminator after them. */
    uint32_t size;
} blob;

typedef struct material_reader {
    fr_image_cache cache;
    fr_decoder *decoder;
    FR_LIST(blob) images;
    size_t misplaced_count; /* Textures that are meant for another UV set than the first. */
} material_reader;

static fr_status read_blob(material_reader *reader, blob *out)
{
    FR_TRY(fr_decoder_receive(reader->decoder, &out->size, sizeof out->size));
    out->bytes = fr_arena_array(&reader->cache.builder->scratch, (size_t)out->size + 1, 1);
    if (!out->bytes)
        return FR_ERR_MEMORY;
    out->bytes[out->size] = 0;
    return fr_decoder_receive(reader->decoder, out->bytes, out->size);
}

static double finite_or(float value, double usual)
{
    return isfinite(value) ? value : usual;
}

static fr_status read_map(material_reader *reader, const fr_wire_texture *texture, fr_map *map, fr_map_file *file)
{
    blob path;
    FR_TRY(read_blob(reader, &path));
    if (path.size)
        file->name = path.bytes;
    if (texture->image < reader->images.count && reader->images.items[texture->image].size) {
        file->bytes = reader->images.items[texture->image].bytes;
        file->size = reader->images.items[texture->image].size;
    }
    if (!file->name && !file->bytes)
        return FR_OK;
    for (int k = 0; k < 2; k++) {
        map->scale[k] = finite_or(texture->scale[k], 1);
        map->offset[k] = finite_or(texture->offset[k], 0);
    }
    file->clamps = texture->clamped[0] && texture->clamped[1];
    reader->misplaced_count += texture->uv_set != 0;
    return FR_OK;
}

/* In FBX a texture takes the place of its colour, where glTF multiplies the two. */
static void set_factors(const fr_wire_material *wire, const fr_map_file files[FR_MAP_COUNT], fr_material *material)
{
    bool painted = files[FR_MAP_COLOR].name || files[FR_MAP_COLOR].bytes;
    bool glows = files[FR_MAP_EMISSIVE].name || files[FR_MAP_EMISSIVE].bytes;
    for (int k = 0; k < 3; k++) {
        material->color[k] = painted ? 1 : finite_or(wire->color[k], 1);
        material->emissive[k] = glows ? 1 : finite_or(wire->emissive[k], 0);
    }
    material->color[3] = finite_or(wire->color[3], 1);
    material->metallic = finite_or(wire->metallic, 0);
    material->roughness = finite_or(wire->roughness, 1);
    material->alpha_mode = painted && wire->cut_out ? FR_ALPHA_MASK : FR_ALPHA_OPAQUE;
}

static fr_status read_material(material_reader *reader, uint32_t index)
{
    fr_wire_material wire;
    blob name;
    FR_TRY(fr_decoder_receive(reader->decoder, &wire, sizeof wire));
    FR_TRY(read_blob(reader, &name));
    FR_TRY(fr_builder_add_material(reader->cache.builder, name.bytes, name.size));
    fr_material *material = &reader->cache.builder->model->materials.items[index];
    fr_map *maps = material->maps;
    fr_map_file files[FR_MAP_COUNT] = {0};
    FR_TRY(read_map(reader, &wire.textures[FR_WIRE_BASE_TEXTURE], &maps[FR_MAP_COLOR], &files[FR_MAP_COLOR]));
    FR_TRY(read_map(reader, &wire.textures[FR_WIRE_NORMAL_TEXTURE], &maps[FR_MAP_NORMAL], &files[FR_MAP_NORMAL]));
    FR_TRY(read_map(reader, &wire.textures[FR_WIRE_EMISSIVE_TEXTURE], &maps[FR_MAP_EMISSIVE], &files[FR_MAP_EMISSIVE]));
    set_factors(&wire, files, material);
    return fr_material_define(&reader->cache, material, files);
}

fr_status fr_fbx_read_materials(fr_builder *builder, const fr_source *source, fr_decoder *decoder,
                                const fr_wire_scene *scene)
{
    material_reader reader = {.cache = {.builder = builder, .source = source}, .decoder = decoder};
    for (uint32_t i = 0; i < scene->image_count; i++) {
        blob image;
        FR_TRY(read_blob(&reader, &image));
        if (!fr_list_push(&builder->scratch, &reader.images, image))
            return FR_ERR_MEMORY;
    }
    for (uint32_t i = 0; i < scene->material_count; i++)
        FR_TRY(read_material(&reader, i));
    if (reader.misplaced_count)
        FR_TRY(fr_builder_warn(builder, "texture_uv_set",
                               "Textures that use another UV set (%zu) now use the first. Export the mesh as glTF to "
                               "keep them in place.",
                               reader.misplaced_count));
    const fr_model before = *builder->model;
    for (uint64_t i = 0; i < scene->spare_material_count; i++)
        FR_TRY(read_material(&reader, (uint32_t)builder->model->materials.count));
    return fr_materials_set_aside(builder->model, &before);
}
