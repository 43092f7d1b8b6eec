/* A glTF's materials, textures, samplers and images, and its lists of extensions. */
#include "base/json.h"
#include "write/gltf/gltf.h"

#define TRANSFORM "KHR_texture_transform"
#define MOST_OWN_EXTENSIONS 16

typedef struct material_writer {
    fr_output *output;
    const fr_model *model;
    const fr_material *material;
    fr_material known; /* The values that need not be written, since `gltf` or glTF's defaults say them. */
    const char *extensions[MOST_OWN_EXTENSIONS]; /* Those in use that the model does not list. */
    size_t extension_count;
} material_writer;

static void use_extension(material_writer *writer, const char *name)
{
    for (size_t i = 0; i < writer->extension_count; i++)
        if (strcmp(writer->extensions[i], name) == 0)
            return;
    for (size_t i = 0; i < writer->model->extensions.count; i++)
        if (strcmp(writer->model->extensions.items[i].name, name) == 0)
            return;
    assert(writer->extension_count < MOST_OWN_EXTENSIONS);
    writer->extensions[writer->extension_count++] = name;
}

static fr_json parse(const char *gltf)
{
    return gltf ? fr_json_peek(gltf, strlen(gltf)) : (fr_json){0};
}

static void copy_member(fr_json name, fr_json value, fr_output *output)
{
    fr_json_begin_value(output, NULL);
    fr_output_bytes(output, name.text, (size_t)(value.end - name.text));
}

/* All but `left_out`, which may be NULL. */
static void copy_members(fr_json object, const char *left_out, fr_output *output)
{
    if (fr_json_kind_of(object) == FR_JSON_OBJECT)
        for (fr_json name, value; fr_json_next_member(&object, &name, &value);)
            if (!left_out || !fr_json_equals(name, left_out))
                copy_member(name, value, output);
}

/* Writes nothing if there is no map. */
static void write_map(material_writer *writer, const char *key, const fr_map *map)
{
    fr_output *output = writer->output;
    if (map->texture == FR_NONE)
        return;
    assert(map->texture < writer->model->textures.count);
    fr_json_begin_object(output, key);
    fr_json_put_integer(output, "index", map->texture);
    if (map->uv_set > 0)
        fr_json_put_integer(output, "texCoord", map->uv_set);
    if (map->strength != 1)
        fr_json_put_double(output, map == &writer->material->maps[FR_MAP_NORMAL] ? "scale" : "strength", map->strength);
    if (fr_map_is_transformed(map)) {
        use_extension(writer, TRANSFORM);
        fr_json_begin_object(output, "extensions");
        fr_json_begin_object(output, TRANSFORM);
        fr_json_put_doubles(output, "scale", map->scale, 2);
        fr_json_put_doubles(output, "offset", map->offset, 2);
        if (map->rotation != 0)
            fr_json_put_double(output, "rotation", map->rotation);
        fr_json_end_many(output, 2);
    }
    fr_json_end(output);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table. */
static bool has_changed(const material_writer *writer, const fr_property *property)
{
    for (const fr_property *member = property->members; member && member->key; member++)
        if (has_changed(writer, member))
            return true;
    return memcmp((const char *)writer->material + property->offset, (const char *)&writer->known + property->offset,
                  property->size) != 0;
}

/* Writes the properties that have changed, and then the other members of `source` as they are. A derived material has
 * a name and extras of its own. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table. */
static void write_members(material_writer *writer, const fr_property *properties, fr_json source, bool is_derived)
{
    fr_output *output = writer->output;
    for (const fr_property *property = properties; property->key; property++) {
        const void *field = (const char *)writer->material + property->offset;
        if (!has_changed(writer, property))
            continue;
        if (property->kind == FR_PROPERTY_OBJECT) {
            if (strncmp(property->key, "KHR_", strlen("KHR_")) == 0)
                use_extension(writer, property->key);
            fr_json_begin_object(output, property->key);
            write_members(writer, property->members, fr_json_member(source, property->key), false);
            fr_json_end(output);
        } else if (property->kind == FR_PROPERTY_MAP) {
            write_map(writer, property->key, field);
        } else if (property->kind == FR_PROPERTY_ALPHA_MODE) {
            fr_json_put_string(output, property->key, fr_alpha_mode_names[writer->material->alpha_mode]);
        } else if (property->kind == FR_PROPERTY_FLAG) {
            fr_json_put_bool(output, property->key, *(const bool *)field);
        } else if (property->size > sizeof(double)) {
            fr_json_put_doubles(output, property->key, field, property->size / sizeof(double));
        } else if (isfinite(*(const double *)field)) { /* glTF says "infinite" by leaving the member out. */
            fr_json_put_double(output, property->key, *(const double *)field);
        }
    }
    if (fr_json_kind_of(source) != FR_JSON_OBJECT)
        return;
    for (fr_json name, value; fr_json_next_member(&source, &name, &value);) {
        bool is_replaced = is_derived && (fr_json_equals(name, "name") || fr_json_equals(name, "extras"));
        for (const fr_property *property = properties; property->key; property++)
            is_replaced |= fr_json_equals(name, property->key) && has_changed(writer, property);
        if (!is_replaced)
            copy_member(name, value, output);
    }
}

/* A NaN in `known` differs from every value, which forces that factor to be written. */
static void write_material(material_writer *writer, const fr_material *material, bool is_interior, bool has_own_color)
{
    assert(!material->gltf == !material->as_read);
    fr_output *output = writer->output;
    fr_json source = parse(material->gltf);
    writer->material = material;
    writer->known = material->as_read ? *material->as_read : fr_material_plain("");
    if (!material->as_read || has_own_color)
        writer->known.color[0] = NAN;
    if (!material->as_read) {
        writer->known.metallic = NAN;
        writer->known.roughness = material->is_defined ? NAN : 1;
    }
    fr_json_begin_object(output, NULL);
    if (!material->gltf || is_interior)
        fr_json_put_string(output, "name", material->name);
    write_members(writer, fr_material_properties, source, is_interior);
    if (is_interior) {
        fr_json_begin_object(output, "extras");
        fr_json_put_bool(output, "interior", true);
        copy_members(fr_json_member(source, "extras"), "interior", output);
        fr_json_end(output);
    }
    fr_json_end(output);
}

static void write_textures(const fr_model *model, fr_output *output)
{
    fr_json_begin_array(output, "textures");
    for (size_t i = 0; i < model->textures.count; i++) {
        const fr_texture *texture = &model->textures.items[i];
        fr_json_begin_object(output, NULL);
        copy_members(parse(texture->gltf), NULL, output);
        if (!texture->gltf)
            fr_json_put_integer(output, "source", texture->image);
        if (!texture->gltf && texture->sampler != FR_NONE)
            fr_json_put_integer(output, "sampler", texture->sampler);
        fr_json_end(output);
    }
    fr_json_end(output);
}

static void write_samplers(const fr_model *model, fr_output *output)
{
    fr_json_begin_array(output, "samplers");
    for (size_t i = 0; i < model->samplers.count; i++) {
        const fr_sampler *sampler = &model->samplers.items[i];
        fr_json_begin_object(output, NULL);
        copy_members(parse(sampler->gltf), NULL, output);
        for (int k = 0; k < 2 && !sampler->gltf; k++)
            fr_json_put_integer(output, k ? "wrapT" : "wrapS", sampler->wraps[k]);
        fr_json_end(output);
    }
    fr_json_end(output);
}

static void write_images(const fr_model *model, uint32_t view, fr_output *output)
{
    fr_json_begin_array(output, "images");
    for (size_t i = 0; i < model->images.count; i++) {
        const fr_image *image = &model->images.items[i];
        fr_json_begin_object(output, NULL);
        copy_members(parse(image->gltf), NULL, output);
        fr_json_put_string(output, image->bytes ? "mimeType" : "uri", image->bytes ? image->media_type : image->uri);
        if (image->bytes)
            fr_json_put_integer(output, "bufferView", view++);
        fr_json_end(output);
    }
    fr_json_end(output);
}

static void write_extensions(const material_writer *writer)
{
    const fr_extension *listed = writer->model->extensions.items;
    size_t listed_count = writer->model->extensions.count, required_count = 0;
    if (listed_count + writer->extension_count == 0)
        return;
    fr_json_begin_array(writer->output, "extensionsUsed");
    for (size_t i = 0; i < listed_count + writer->extension_count; i++)
        fr_json_put_string(writer->output, NULL,
                           i < listed_count ? listed[i].name : writer->extensions[i - listed_count]);
    fr_json_end(writer->output);
    for (size_t i = 0; i < listed_count; i++) {
        if (!listed[i].is_required)
            continue;
        if (required_count++ == 0)
            fr_json_begin_array(writer->output, "extensionsRequired");
        fr_json_put_string(writer->output, NULL, listed[i].name);
    }
    if (required_count > 0)
        fr_json_end(writer->output);
}

void fr_gltf_materials_write(const fr_palette *palette, uint32_t first_view, const char *const *also_used,
                             fr_output *output)
{
    const fr_model *model = palette->model;
    material_writer writer = {.output = output, .model = model};
    fr_json_begin_array(output, "materials");
    for (size_t i = 0; i < model->materials.count; i++)
        write_material(&writer, &model->materials.items[i], false, false);
    for (size_t i = 0; i < palette->interiors.count; i++)
        write_material(&writer, &palette->interiors.items[i].material, true, palette->interiors.items[i].has_own_color);
    fr_json_end(output);
    if (model->textures.count > 0)
        write_textures(model, output);
    if (model->samplers.count > 0)
        write_samplers(model, output);
    if (model->images.count > 0)
        write_images(model, first_view, output);
    for (; also_used && *also_used; also_used++)
        use_extension(&writer, *also_used);
    write_extensions(&writer);
}
