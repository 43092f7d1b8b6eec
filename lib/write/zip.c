/* The format `zip`: an OBJ, its MTL material library and their images. */
#include <float.h>
#include <string.h>

#include "write/images.h"
#include "write/obj.h"

#define LIBRARY "fragments.mtl"
#define MOST_SHININESS 1000

static void write_numbers(const char *keyword, const double *values, size_t count, fr_output *output)
{
    fr_output_text(output, keyword);
    for (size_t k = 0; k < count; k++) {
        fr_output_char(output, ' ');
        fr_output_float(output, (float)fr_max(-FLT_MAX, fr_min(values[k], FLT_MAX)));
    }
}

static void write_statement(const char *keyword, const double *values, size_t count, fr_output *output)
{
    write_numbers(keyword, values, count, output);
    fr_output_char(output, '\n');
}

static void write_map(const char *keyword, const fr_model *model, const fr_map *map, fr_output *output)
{
    char path[FR_IMAGE_PATH_SIZE];
    if (!fr_map_path(model, map, path))
        return;
    fr_output_text(output, keyword);
    uint32_t sampler = model->textures.items[map->texture].sampler;
    if (sampler != FR_NONE && model->samplers.items[sampler].wraps[0] == FR_WRAP_CLAMP &&
        model->samplers.items[sampler].wraps[1] == FR_WRAP_CLAMP)
        fr_output_text(output, " -clamp on");
    double scale[] = {map->scale[0], map->scale[1], 1};
    double offset[] = {map->offset[0], 1 - map->scale[1] - map->offset[1], 0}; /* MTL's v runs up. */
    if (isfinite(offset[0] + offset[1] + scale[0]) && (scale[0] != 1 || scale[1] != 1 || offset[0] || offset[1])) {
        write_numbers(" -s", scale, 3, output);
        write_numbers(" -o", offset, 3, output);
    }
    if (map->strength != 1)
        write_numbers(" -bm", &map->strength, 1, output);
    fr_output_char(output, ' ');
    fr_output_text(output, path);
    fr_output_char(output, '\n');
}

/* Importers take the brightness of an image without alpha for its opacity. */
static bool may_have_alpha(const fr_model *model, const fr_map *map)
{
    char path[FR_IMAGE_PATH_SIZE];
    return fr_map_path(model, map, path) && strstr(path, ".png") != NULL;
}

static void write_material(const fr_model *model, const fr_material *material, fr_output *output)
{
    const fr_map *maps = material->maps;
    /* With a map of them, which MTL lacks, the factors are only upper bounds. */
    bool has_own_factors = maps[FR_MAP_METALLIC_ROUGHNESS].texture == FR_NONE;
    double gloss = 1 - material->roughness;
    bool is_masked_out = material->alpha_mode == FR_ALPHA_MASK && material->color[3] < material->alpha_cutoff;
    double opacity = (material->alpha_mode == FR_ALPHA_BLEND ? material->color[3] : !is_masked_out) *
                     fr_material_glass_opacity(material);
    write_statement("Kd", material->color, 3, output);
    write_statement("Ke", material->emissive, 3, output);
    write_statement("d", &opacity, 1, output);
    write_statement("Ns", &(double){gloss * gloss * MOST_SHININESS}, 1, output);
    write_statement("Pr", &material->roughness, 1, output);
    write_statement("Pm", &(double){has_own_factors ? material->metallic : 0}, 1, output);
    write_map("map_Kd", model, &maps[FR_MAP_COLOR], output);
    if (fr_material_uses_alpha(material) && !is_masked_out && may_have_alpha(model, &maps[FR_MAP_COLOR]))
        write_map("map_d", model, &maps[FR_MAP_COLOR], output);
    write_map("map_Ke", model, &maps[FR_MAP_EMISSIVE], output);
    /* Importers know one keyword or the other. */
    write_map("norm", model, &maps[FR_MAP_NORMAL], output);
    write_map("map_Bump", model, &maps[FR_MAP_NORMAL], output);
}

static fr_status write_library(fr_writer *writer, void *user)
{
    const fr_numbering *names = user;
    const fr_palette *palette = writer->palette;
    size_t count = fr_palette_count(palette);
    for (size_t i = 0; i < count; i++) {
        fr_output_text(writer->output, i ? "\nnewmtl " : "newmtl ");
        fr_output_text(writer->output, names->keys.items[(i + palette->interiors.count) % count].bytes);
        fr_output_char(writer->output, '\n');
        write_material(palette->model, fr_palette_material(palette, i), writer->output);
    }
    return writer->output->status;
}

static fr_status write_fragments(fr_writer *writer, void *names)
{
    return fr_obj_write(writer, names, LIBRARY);
}

fr_status fr_write_zip(fr_writer *writer)
{
    fr_archive archive = {.writer = writer};
    fr_numbering names = {0};
    FR_TRY(fr_obj_name_materials(writer, &names));
    fr_context_phase(writer->context, 1);
    FR_TRY(fr_archive_add_written(&archive, "fragments.obj", write_fragments, &names));
    FR_TRY(fr_archive_add_written(&archive, LIBRARY, write_library, &names));
    FR_TRY(fr_archive_add_images(&archive, 1 << FR_MAP_COLOR | 1 << FR_MAP_EMISSIVE | 1 << FR_MAP_NORMAL));
    return fr_archive_end(&archive);
}
