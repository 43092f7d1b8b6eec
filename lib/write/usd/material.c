/* Materials as networks of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers. */
#include <stdio.h>

#include "base/elementary.h"
#include "base/json.h"
#include "write/images.h"
#include "write/usd/usd.h"

#define CLEARCOAT "KHR_materials_clearcoat"
#define EMISSIVE_STRENGTH "KHR_materials_emissive_strength"

static const char *const MAP_NAMES[FR_MAP_COUNT] = {[FR_MAP_COLOR] = "color",
                                                    [FR_MAP_METALLIC_ROUGHNESS] = "metallic_roughness",
                                                    [FR_MAP_NORMAL] = "normal",
                                                    [FR_MAP_OCCLUSION] = "occlusion",
                                                    [FR_MAP_EMISSIVE] = "emissive"};

double fr_usd_opacity(const fr_material *material)
{
    return (fr_material_uses_alpha(material) ? material->color[3] : 1) * fr_material_glass_opacity(material);
}

static fr_json extension_member(const fr_material *material, const char *extension, const char *key)
{
    if (!material->gltf)
        return (fr_json){0};
    fr_json all = fr_json_member(fr_json_peek(material->gltf, strlen(material->gltf)), "extensions");
    return fr_json_member(fr_json_member(all, extension), key);
}

static double extension_number(const fr_material *material, const char *extension, const char *key, double fallback)
{
    fr_json value = extension_member(material, extension, key);
    double number;
    return fr_json_kind_of(value) == FR_JSON_NUMBER && fr_number_parse(value.text, value.end, &number) ? number
                                                                                                       : fallback;
}

bool fr_usd_shows_extension(const fr_model *model, const char *name)
{
    static const char *const COAT_MAPS[] = {"clearcoatTexture", "clearcoatRoughnessTexture", "clearcoatNormalTexture"};
    if (strcmp(name, CLEARCOAT) != 0)
        return strcmp(name, EMISSIVE_STRENGTH) == 0 || strcmp(name, "KHR_materials_ior") == 0;
    for (size_t m = 0; m < model->materials.count; m++)
        for (size_t i = 0; i < sizeof COAT_MAPS / sizeof *COAT_MAPS; i++)
            if (fr_json_kind_of(extension_member(&model->materials.items[m], CLEARCOAT, COAT_MAPS[i])) !=
                FR_JSON_MISSING)
                return false;
    return true;
}

typedef struct material_writer {
    fr_output *output;
    const fr_usd_layer *layer;
    const fr_material *material;
    const char *name;
    bool has_map[FR_MAP_COUNT];
    uint32_t color_width; /* Of the vertex colours that it shows; 0 if none. */
    double emissive[4];
} material_writer;

/* ---- The shaders that feed the surface ---- */

static void begin_shader(const material_writer *writer, const char *name, const char *suffix, const char *id)
{
    fr_usd_print(writer->output, "def Shader \"%s%s\"\n{\nuniform token info:id = \"%s\"\n", name, suffix, id);
}

/* `source` is what follows the shader's name in the path of an output. */
static void write_link(const material_writer *writer, const char *input, const char *shader, const char *source)
{
    fr_usd_print(writer->output, "%s.connect = </%s/Materials/%s/%s%s>\n", input, writer->layer->root, writer->name,
                 shader, source);
}

static void write_reader(const material_writer *writer, const char *name, const char *suffix, const char *type,
                         const char *primvar)
{
    char id[32];
    (void)snprintf(id, sizeof id, "UsdPrimvarReader_%s", type);
    begin_shader(writer, name, suffix, id);
    fr_usd_print(writer->output, "string inputs:varname = \"%s\"\n%s outputs:result\n}\n", primvar, type);
}

/* Returns false if there is none. With t = 1 - v on both sides of glTF's transform, only the offset changes. */
static bool write_transform(const material_writer *writer, fr_map_kind kind)
{
    const fr_map *map = &writer->material->maps[kind];
    if (!fr_map_is_transformed(map))
        return false;
    double turns = fmod(map->rotation / (2 * FR_PI), 1);
    fr_turn turn = fr_turn_make(turns);
    double offset[] = {map->offset[0] + map->scale[1] * turn.sine, 1 - map->offset[1] - map->scale[1] * turn.cosine};
    begin_shader(writer, MAP_NAMES[kind], "_transform", "UsdTransform2d");
    write_link(writer, "float2 inputs:in", MAP_NAMES[kind], "_st.outputs:result");
    fr_usd_put(writer->output, "float2 inputs:scale", map->scale, 2);
    fr_usd_put(writer->output, "float inputs:rotation", &(double){360 * turns}, 1);
    fr_usd_put(writer->output, "float2 inputs:translation", offset, 2);
    fr_output_text(writer->output, "float2 outputs:result\n}\n");
    return true;
}

/* A texel is multiplied by `scale`, and then `bias` is added. */
static void write_factors(const material_writer *writer, fr_map_kind kind)
{
    const fr_material *material = writer->material;
    const double *color = material->color, *emissive = writer->emissive, strength = material->maps[kind].strength;
    const double scales[FR_MAP_COUNT][4] = {
        [FR_MAP_COLOR] = {color[0], color[1], color[2], fr_usd_opacity(material)},
        [FR_MAP_METALLIC_ROUGHNESS] = {1, material->roughness, material->metallic, 1},
        [FR_MAP_NORMAL] = {2 * strength, 2 * strength, 2, 1},
        [FR_MAP_OCCLUSION] = {strength, 1, 1, 1},
        [FR_MAP_EMISSIVE] = {emissive[0], emissive[1], emissive[2], 1}};
    const double biases[FR_MAP_COUNT][4] = {
        [FR_MAP_NORMAL] = {-strength, -strength, -1, 0}, [FR_MAP_OCCLUSION] = {1 - strength, 0, 0, 0}};
    fr_usd_put(writer->output, "float4 inputs:scale", scales[kind], 4);
    fr_usd_put(writer->output, "float4 inputs:bias", biases[kind], 4);
}

static const char *wrap_name(const fr_model *model, const fr_map *map, int axis)
{
    uint32_t sampler = model->textures.items[map->texture].sampler;
    fr_wrap wrap = sampler == FR_NONE ? FR_WRAP_REPEAT : model->samplers.items[sampler].wraps[axis];
    return wrap == FR_WRAP_CLAMP ? "clamp" : wrap == FR_WRAP_MIRROR ? "mirror" : "repeat";
}

static void write_texture(const material_writer *writer, const fr_model *model, fr_map_kind kind, const char *path)
{
    const fr_map *map = &writer->material->maps[kind];
    char primvar[16] = "st";
    if (map->uv_set > 0)
        (void)snprintf(primvar, sizeof primvar, "st%u", map->uv_set);
    write_reader(writer, MAP_NAMES[kind], "_st", "float2", primvar);
    bool is_transformed = write_transform(writer, kind);
    begin_shader(writer, MAP_NAMES[kind], "", "UsdUVTexture");
    write_link(writer, "float2 inputs:st", MAP_NAMES[kind],
               is_transformed ? "_transform.outputs:result" : "_st.outputs:result");
    write_factors(writer, kind);
    fr_usd_print(writer->output,
                 "asset inputs:file = @%s@\ntoken inputs:sourceColorSpace = \"%s\"\n"
                 "token inputs:wrapS = \"%s\"\ntoken inputs:wrapT = \"%s\"\n"
                 "float3 outputs:rgb\nfloat outputs:r\nfloat outputs:g\nfloat outputs:b\nfloat outputs:a\n}\n",
                 path, kind == FR_MAP_COLOR || kind == FR_MAP_EMISSIVE ? "sRGB" : "raw", wrap_name(model, map, 0),
                 wrap_name(model, map, 1));
}

/* ---- The surface ---- */

/* The value serves programs that do not follow the connection. */
static void write_input(const material_writer *writer, const char *input, const double *values, size_t count,
                        fr_map_kind kind, const char *source)
{
    fr_usd_put(writer->output, input, values, count);
    if (writer->has_map[kind])
        write_link(writer, input, MAP_NAMES[kind], source);
}

static void write_opacity(const material_writer *writer)
{
    const fr_material *material = writer->material;
    fr_usd_put(writer->output, "float inputs:opacity", &(double){fr_usd_opacity(material)}, 1);
    if (!fr_material_uses_alpha(material))
        return;
    if (writer->has_map[FR_MAP_COLOR])
        write_link(writer, "float inputs:opacity", MAP_NAMES[FR_MAP_COLOR], ".outputs:a");
    else if (writer->color_width == 4)
        write_link(writer, "float inputs:opacity", "vertex_opacity", ".outputs:result");
    /* What passes a threshold is opaque, so glass does without one. */
    if (material->alpha_mode == FR_ALPHA_MASK && material->transmission == 0)
        fr_usd_put(writer->output, "float inputs:opacityThreshold", &material->alpha_cutoff, 1);
}

static void write_surface(const material_writer *writer)
{
    const fr_material *material = writer->material;
    double coat = extension_number(material, CLEARCOAT, "clearcoatFactor", 0);
    begin_shader(writer, "surface", "", "UsdPreviewSurface");
    write_input(writer, "color3f inputs:diffuseColor", material->color, 3, FR_MAP_COLOR, ".outputs:rgb");
    if (writer->color_width > 0)
        write_link(writer, "color3f inputs:diffuseColor", "vertex_color", ".outputs:result");
    write_input(writer, "float inputs:metallic", &material->metallic, 1, FR_MAP_METALLIC_ROUGHNESS, ".outputs:b");
    write_input(writer, "float inputs:roughness", &material->roughness, 1, FR_MAP_METALLIC_ROUGHNESS, ".outputs:g");
    write_input(writer, "color3f inputs:emissiveColor", writer->emissive, 3, FR_MAP_EMISSIVE, ".outputs:rgb");
    if (writer->has_map[FR_MAP_NORMAL])
        write_link(writer, "normal3f inputs:normal", MAP_NAMES[FR_MAP_NORMAL], ".outputs:rgb");
    if (writer->has_map[FR_MAP_OCCLUSION])
        write_link(writer, "float inputs:occlusion", MAP_NAMES[FR_MAP_OCCLUSION], ".outputs:r");
    write_opacity(writer);
    fr_usd_put(writer->output, "float inputs:ior", &material->ior, 1);
    if (coat > 0) {
        fr_usd_put(writer->output, "float inputs:clearcoat", &coat, 1);
        fr_usd_put(writer->output, "float inputs:clearcoatRoughness",
                   &(double){extension_number(material, CLEARCOAT, "clearcoatRoughnessFactor", 0)}, 1);
    }
    fr_output_text(writer->output, "token outputs:surface\n}\n");
}

static void write_material(const fr_palette *palette, const fr_usd_layer *layer, size_t index, fr_output *output)
{
    const fr_material *material = fr_palette_material(palette, index);
    const fr_vertex_format *format = &layer->formats[index];
    material_writer writer = {
        .output = output, .layer = layer, .material = material, .name = layer->material_names[index]};
    double strength = extension_number(material, EMISSIVE_STRENGTH, "emissiveStrength", 1);
    for (int k = 0; k < 3; k++)
        writer.emissive[k] = material->emissive[k] * strength;
    fr_usd_print(output, "def Material \"%s\" (\n", writer.name);
    fr_usd_write_display_name(output, writer.name, material->name);
    fr_output_text(output, ")\n{\n");
    if (index >= palette->model->materials.count)
        fr_output_text(output, "custom bool userProperties:interior = 1\n");
    write_link(&writer, "token outputs:surface", "surface", ".outputs:surface");
    for (fr_map_kind kind = 0; kind < FR_MAP_COUNT; kind++) {
        char path[FR_IMAGE_PATH_SIZE];
        writer.has_map[kind] = fr_map_path(palette->model, &material->maps[kind], path);
        if (writer.has_map[kind])
            write_texture(&writer, palette->model, kind, path);
    }
    for (uint32_t c = 0; !writer.has_map[FR_MAP_COLOR] && c < format->channel_count; c++)
        if (strcmp(format->channels[c].name, "COLOR_0") == 0)
            writer.color_width = format->channels[c].width;
    if (writer.color_width > 0)
        write_reader(&writer, "vertex_color", "", "float3", "displayColor");
    if (writer.color_width == 4 && fr_material_uses_alpha(material))
        write_reader(&writer, "vertex_opacity", "", "float", "displayOpacity");
    write_surface(&writer);
    fr_output_text(output, "}\n");
}

void fr_usd_materials_write(const fr_palette *palette, const fr_usd_layer *layer, fr_output *output)
{
    fr_output_text(output, "def Scope \"Materials\"\n{\n");
    for (size_t i = 0; i < fr_palette_count(palette) && output->status == FR_OK; i++)
        write_material(palette, layer, i, output);
    fr_output_text(output, "}\n");
}
