#include "write/material.h"

#include "base/json.h"
#include "write/interior.h"

#define METAL "pbrMetallicRoughness"

static const fr_mean_look white = {.color = {1, 1, 1, 1}, .roughness = 1};
static const fr_mean_look grey = {.color = {0.5, 0.5, 0.5, 1}, .roughness = 1};

const char *fr_material_name(const fr_model *model, uint32_t material)
{
    return material == FR_MATERIAL_INTERIOR ? "interior" : model->materials.items[material].name;
}

/* Left to its defaults, a glTF material would be bare metal. */
static void write_plain_members(const fr_mean_look *look, fr_output *output)
{
    fr_output_text(output, ",\"" METAL "\":{\"baseColorFactor\":");
    fr_output_doubles(output, look->color, 4);
    fr_output_text(output, ",\"metallicFactor\":0");
    if (look->roughness < 1) {
        fr_output_text(output, ",\"roughnessFactor\":");
        fr_output_double(output, look->roughness);
    }
    fr_output_text(output, look->color[3] < 1 ? "},\"alphaMode\":\"BLEND\"" : "}");
    if (look->transmission > 0) { /* The source has declared the extension. */
        fr_output_text(output, ",\"extensions\":{\"KHR_materials_transmission\":{\"transmissionFactor\":");
        fr_output_double(output, look->transmission);
        fr_output_text(output, "}}");
    }
}

static void begin_material(const char *name, fr_output *output)
{
    fr_output_text(output, "{\"name\":");
    fr_output_string(output, name);
}

/* Writes each member after a comma, but for those in a list that ends in NULL. */
static void copy_members(fr_json object, const char *const *left_out, fr_output *output)
{
    fr_json name, value;
    if (fr_json_kind_of(object) != FR_JSON_OBJECT)
        return;
    while (fr_json_next_member(&object, &name, &value)) {
        const char *const *match = left_out;
        while (*match && !fr_json_equals(name, *match))
            match++;
        if (*match)
            continue;
        fr_output_char(output, ',');
        fr_output_bytes(output, name.text, (size_t)(value.end - name.text));
    }
}

static void write_interior(const fr_result *result, fr_output *output)
{
    const fr_model *model = result->solid->model;
    uint32_t source = fr_interior_source(result);
    const char *json = source == FR_NONE ? NULL : model->materials.items[source].json;
    fr_json copied = fr_json_peek(json ? json : "{}", strlen(json ? json : "{}"));
    fr_vec3 given = result->options.interior_color;
    bool is_given = !isnan(given.x);
    fr_mean_look look = model->mean_look.is_known ? model->mean_look : grey;
    if (is_given || source != FR_NONE)
        look = white;
    if (is_given)
        memcpy(look.color, given.at, sizeof given.at);

    begin_material(fr_material_name(model, FR_MATERIAL_INTERIOR), output);
    if (!json) {
        write_plain_members(&look, output);
    } else if (is_given) {
        look.color[3] = model->materials.items[source].tint->color[3];
        fr_output_text(output, ",\"" METAL "\":{\"baseColorFactor\":");
        fr_output_doubles(output, look.color, 4);
        copy_members(fr_json_member(copied, METAL), (const char *[]){"baseColorFactor", NULL}, output);
        fr_output_char(output, '}');
    }
    copy_members(copied, (const char *[]){"name", "extras", is_given ? METAL : NULL, NULL}, output);
    fr_output_text(output, ",\"extras\":{\"interior\":true");
    copy_members(fr_json_member(copied, "extras"), (const char *[]){"interior", NULL}, output);
    fr_output_text(output, "}}");
}

void fr_materials_write(const fr_result *result, fr_output *output)
{
    const fr_model *model = result->solid->model;
    fr_output_char(output, '[');
    for (size_t i = 0; i < model->materials.count; i++) {
        const fr_material *material = &model->materials.items[i];
        if (material->json) {
            fr_output_text(output, material->json);
        } else {
            begin_material(material->name, output);
            write_plain_members(&white, output);
            fr_output_char(output, '}');
        }
        fr_output_char(output, ',');
    }
    write_interior(result, output);
    fr_output_char(output, ']');
}

static void write_list(const char *opening, const fr_string_list *objects, fr_output *output)
{
    for (size_t i = 0; i < objects->count; i++) {
        fr_output_text(output, i ? "," : opening);
        fr_output_text(output, objects->items[i]);
    }
    fr_output_text(output, objects->count ? "]" : "");
}

static void write_images(const fr_model *model, uint32_t view, fr_output *output)
{
    for (size_t i = 0; i < model->images.count; i++) {
        const fr_image *image = &model->images.items[i];
        fr_output_text(output, i ? ",{" : ",\"images\":[{");
        fr_output_text(output, image->members);
        fr_output_text(output, image->bytes ? "\"mimeType\":" : "\"uri\":");
        fr_output_string(output, image->bytes ? image->media_type : image->uri);
        if (image->bytes)
            fr_output_labelled(output, ",\"bufferView\":", view++);
        fr_output_char(output, '}');
    }
    fr_output_text(output, model->images.count ? "]" : "");
}

static void write_extensions(const char *opening, const fr_model *model, bool only_required, const char *further,
                             fr_output *output)
{
    size_t written = 0;
    for (size_t i = 0; i < model->extensions.count; i++) {
        if (only_required && !model->extensions.items[i].is_required)
            continue;
        fr_output_text(output, written++ ? "," : opening);
        fr_output_string(output, model->extensions.items[i].name);
    }
    if (further) {
        fr_output_text(output, written++ ? "," : opening);
        fr_output_text(output, further);
    }
    fr_output_text(output, written ? "]" : "");
}

void fr_textures_write(const fr_model *model, uint32_t first_view, fr_output *output)
{
    write_list(",\"textures\":[", &model->textures, output);
    write_list(",\"samplers\":[", &model->samplers, output);
    write_images(model, first_view, output);
}

void fr_extensions_write(const fr_model *model, const char *also_used, fr_output *output)
{
    write_extensions(",\"extensionsUsed\":[", model, false, also_used, output);
    write_extensions(",\"extensionsRequired\":[", model, true, NULL, output);
}
