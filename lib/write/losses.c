#include "write/losses.h"

#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "mesh/format.h"
#include "write/images.h"
#include "write/usd/usd.h"

#define GLTF_NEAREST 9728
#define LEAST_WHITE 0.99f

static bool lacks(const fr_result *result, unsigned what)
{
    return FR_FORMATS_WITHOUT(what) >> result->options.format & 1;
}

static bool has_more_than_plain(const fr_layout *layout)
{
    for (uint32_t c = 1; c < layout->channel_count; c++)
        if (strcmp(layout->channels[c].name, "TEXCOORD_0") != 0)
            return true;
    return false;
}

/* The FR_HOLDS_ flags that the map needs. */
static unsigned find_needs(const fr_model *model, const fr_map *map, fr_map_kind kind)
{
    if (map->texture == FR_NONE)
        return 0;
    uint32_t sampler = model->textures.items[map->texture].sampler;
    const fr_wrap *wraps = sampler == FR_NONE ? NULL : model->samplers.items[sampler].wraps;
    bool is_placed_freely =
        map->rotation != 0 || map->uv_set > 0 || (wraps && (wraps[0] != wraps[1] || wraps[0] == FR_WRAP_MIRROR));
    return (kind == FR_MAP_METALLIC_ROUGHNESS || kind == FR_MAP_OCCLUSION ? FR_HOLDS_DATA_MAPS : 0u) |
           (is_placed_freely ? FR_HOLDS_MAP_PLACEMENT : 0u);
}

typedef struct loss_list {
    char text[400];
    size_t length;
    bool has_more; /* Than the text has room for. */
} loss_list;

static void add_loss(loss_list *losses, const char *what)
{
    size_t room = sizeof losses->text - losses->length;
    if (strlen(what) + sizeof "; " > room)
        losses->has_more = true;
    else
        losses->length +=
            (size_t)snprintf(losses->text + losses->length, room, "%s%s", losses->length ? "; " : "", what);
}

static bool has_foreign_image(const fr_model *model)
{
    for (size_t i = 0; i < model->images.count; i++) {
        const fr_image *image = &model->images.items[i];
        if (image->bytes && strcmp(image->media_type, FR_MEDIA_PNG) != 0 &&
            strcmp(image->media_type, FR_MEDIA_JPEG) != 0)
            return true;
    }
    return false;
}

static bool is_magnified_sharply(const fr_sampler *sampler)
{
    if (!sampler->gltf)
        return false;
    fr_json value = fr_json_member(fr_json_peek(sampler->gltf, strlen(sampler->gltf)), "magFilter");
    double filter;
    return fr_json_kind_of(value) == FR_JSON_NUMBER && fr_number_parse(value.text, value.end, &filter) &&
           filter == GLTF_NEAREST;
}

/* Whether vertex colours other than white multiply a colour map. */
static bool has_tinted_map(const fr_model *model)
{
    const fr_channel *colors = NULL;
    for (size_t t = 0; t < model->triangles.count; t++) {
        const fr_triangle *triangle = &model->triangles.items[t];
        const fr_material *material = &model->materials.items[triangle->material];
        char path[FR_IMAGE_PATH_SIZE];
        if (t == 0 || triangle->material != triangle[-1].material)
            colors = fr_map_path(model, &material->maps[FR_MAP_COLOR], path)
                         ? fr_material_channel(model, triangle->material, "COLOR_0")
                         : NULL;
        for (int c = 0; colors && c < 3; c++) {
            const float *row = model->attributes.items + (size_t)triangle->rows[c] * model->layout.stride;
            for (uint32_t k = 0; k < (fr_material_uses_alpha(material) ? colors->width : 3); k++)
                if (row[colors->offset + k] < LEAST_WHITE)
                    return true;
        }
    }
    return false;
}

/* What USD's preview surface lacks besides extensions. */
static void add_preview_losses(const fr_model *model, loss_list *losses)
{
    bool transmits = false, is_sharp = false;
    for (size_t m = 0; m < model->materials.count; m++)
        transmits |= model->materials.items[m].transmission > 0;
    for (size_t i = 0; i < model->samplers.count; i++)
        is_sharp |= is_magnified_sharply(&model->samplers.items[i]);
    if (transmits)
        add_loss(losses, "transmission, for which opacity stands in");
    if (is_sharp)
        add_loss(losses, "the nearest-texel filter of a map");
    if (has_tinted_map(model))
        add_loss(losses, "the tint that vertex colours give a map");
}

/* What is lost of a map's transform, and in USD of transmission, is said in words of its own. */
static bool is_named_as_lost(const fr_result *result, const char *extension)
{
    if (strcmp(extension, "KHR_texture_transform") == 0)
        return false;
    return result->options.format != FR_FORMAT_USDZ || (strcmp(extension, "KHR_materials_transmission") != 0 &&
                                                        !fr_usd_shows_extension(result->solid->model, extension));
}

static fr_status warn_of_features(fr_result *result)
{
    const fr_model *model = result->solid->model;
    loss_list losses = {0};
    unsigned needs = 0;
    for (size_t m = 0; m < model->materials.count; m++)
        for (int kind = 0; kind < FR_MAP_COUNT; kind++)
            needs |= find_needs(model, &model->materials.items[m].maps[kind], kind);
    if (needs & FR_HOLDS_DATA_MAPS && lacks(result, FR_HOLDS_DATA_MAPS))
        add_loss(&losses, "maps of metalness, roughness and occlusion");
    if (needs & FR_HOLDS_MAP_PLACEMENT && lacks(result, FR_HOLDS_MAP_PLACEMENT))
        add_loss(&losses, "a map's rotation, wrap mode or further UV set");
    if (lacks(result, FR_HOLDS_EXTENSIONS) && has_foreign_image(model))
        add_loss(&losses, "images that are neither PNG nor JPEG");
    if (result->options.format == FR_FORMAT_USDZ)
        add_preview_losses(model, &losses);
    for (size_t i = 0; lacks(result, FR_HOLDS_EXTENSIONS) && i < model->extensions.count; i++)
        if (is_named_as_lost(result, model->extensions.items[i].name))
            add_loss(&losses, model->extensions.items[i].name);
    if (losses.length == 0 && !losses.has_more)
        return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "dropped_materials",
                   "This format cannot hold all of the materials: %s%s. Ask for glb or gltf to keep them.", losses.text,
                   !losses.has_more ? ""
                   : losses.length  ? "; and more"
                                    : "an extension");
}

fr_status fr_losses_warn(fr_result *result, bool is_styled)
{
    const fr_model *model = result->solid->model;
    if (lacks(result, FR_HOLDS_ATTRIBUTES) && has_more_than_plain(&model->layout))
        FR_TRY(fr_warn(&result->arena, &result->warnings, "dropped_attributes",
                       "This format holds only normals and one UV set, so vertex colours, tangents and other "
                       "attributes were left out. Ask for glb or gltf to keep them."));
    if (!lacks(result, FR_HOLDS_MATERIALS))
        return warn_of_features(result);
    if (model->images.count == 0 && !is_styled)
        return FR_OK;
    return fr_warn(&result->arena, &result->warnings, "dropped_materials",
                   "This format holds only the names of materials. Ask for zip, glb or gltf to get their look.");
}
