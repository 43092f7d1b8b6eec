/* Reads the materials, textures, samplers and images of a glTF file. The last three keep their indices, so that
 * extensions which refer to them need not be understood. */
#include "read/material/material.h"
#include "base/color.h"
#include "base/json_writer.h"
#include "read/gltf/document.h"

typedef struct material_reader {
    fr_gltf *document;
    fr_model *model;
    fr_numbering extension_names, dropped_names;
    fr_gltf_item item; /* The one being read. */
    uint32_t uv_sets;  /* How many it needs. */
    fr_output *output; /* Into `text`. */
    FR_LIST(char) text;
} material_reader;

static bool ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), ending_length = strlen(ending);
    return length >= ending_length && strcmp(name + length - ending_length, ending) == 0;
}

static double number_or(const cJSON *value, double fallback)
{
    return cJSON_IsNumber(value) ? value->valuedouble : fallback;
}

static bool is_string(const cJSON *value, const char *text)
{
    return cJSON_IsString(value) && strcmp(value->valuestring, text) == 0;
}

static bool is_called(const cJSON *member, const char *name)
{
    return member->string && strcmp(member->string, name) == 0;
}

/* ---- Types. Members pass into the result, so a material that viewers cannot load is refused. ---- */

static bool is_numeric(const cJSON *value)
{
    if (!cJSON_IsArray(value))
        return cJSON_IsNumber(value);
    for (const cJSON *item = value->child; item; item = item->next)
        if (!cJSON_IsNumber(item))
            return false;
    return value->child != NULL;
}

/* What a member should be, going by its name, or NULL if it is that. */
static const char *unmet_type(const cJSON *member, bool is_extension)
{
    const char *name = member->string;
    if (is_extension || strcmp(name, "extensions") == 0 || strcmp(name, "pbrMetallicRoughness") == 0)
        return cJSON_IsObject(member) ? NULL : "an object";
    if (ends_with(name, "Texture"))
        return fr_gltf_member(member, "index") ? NULL : "an object with an \"index\"";
    if (strcmp(name, "doubleSided") == 0)
        return cJSON_IsBool(member) ? NULL : "true or false";
    if (strcmp(name, "alphaMode") == 0)
        return cJSON_IsString(member) ? NULL : "a string";
    static const char *const numeric[] = {"Factor", "alphaCutoff", "offset", "rotation", "scale", "strength"};
    for (size_t i = 0; i < sizeof numeric / sizeof *numeric; i++)
        if (ends_with(name, numeric[i]))
            return is_numeric(member) ? NULL : "numeric";
    return NULL;
}

/* Extras and the extensions of vendors may hold anything. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is checked. */
static fr_status check_members(const fr_gltf *document, fr_gltf_item item, bool are_extensions)
{
    for (const cJSON *member = fr_gltf_first(item.json); member; member = member->next) {
        const char *name = member->string;
        if (cJSON_IsNull(member) || strcmp(name, "extras") == 0 ||
            (are_extensions && strncmp(name, "KHR_", strlen("KHR_")) != 0))
            continue;
        const char *wanted = unmet_type(member, are_extensions);
        if (wanted)
            return fr_gltf_fail(document, item, "has a \"%.60s\" that is not %s", name, wanted);
        if (cJSON_IsObject(member))
            FR_TRY(check_members(document, fr_gltf_within(item, member), strcmp(name, "extensions") == 0));
    }
    return FR_OK;
}

/* ---- The text that items keep ---- */

/* Extensions that hold indices into lists which the result numbers anew, or does not have. */
static bool has_stale_indices(const cJSON *member)
{
    static const char *const names[] = {"KHR_xmp_json_ld",
                                        "KHR_xmp",
                                        "MSFT_lod",
                                        "MOZ_alt_materials",
                                        "KHR_techniques_webgl",
                                        "NV_materials_mdl",
                                        "KHR_texture_procedurals",
                                        "EXT_texture_procedurals_mx_1_39",
                                        "MPEG_texture_video"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_called(member, names[i]))
            return true;
    return false;
}

static bool locates_image(const cJSON *member)
{
    return is_called(member, "uri") || is_called(member, "bufferView") || is_called(member, "mimeType");
}

/* cJSON's own printer may change a number's last digit. `is_left_out` is asked about the value's own members. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is checked. */
static void write_value(const cJSON *value, bool (*is_left_out)(const cJSON *), fr_output *output)
{
    if (cJSON_IsNumber(value)) {
        fr_json_begin_value(output, NULL);
        if (fabs(value->valuedouble) <= 0x1p53 && value->valuedouble == floor(value->valuedouble))
            fr_output_integer(output, (int64_t)value->valuedouble);
        else
            fr_output_double(output, value->valuedouble);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        fr_json_begin(output, NULL, cJSON_IsObject(value));
        for (const cJSON *child = value->child; child; child = child->next) {
            if (is_left_out(child))
                continue;
            if (cJSON_IsObject(value))
                fr_json_put_key(output, child->string);
            write_value(child, has_stale_indices, output);
        }
        fr_json_end(output);
    } else if (cJSON_IsBool(value)) {
        fr_json_put_bool(output, NULL, cJSON_IsTrue(value));
    } else {
        fr_json_put_string(output, NULL, cJSON_GetStringValue(value));
    }
}

static fr_status note_extension(material_reader *reader, const char *name)
{
    fr_model *model = reader->model;
    uint32_t number;
    FR_TRY(
        fr_numbering_find(&reader->extension_names, &reader->document->builder->scratch, name, strlen(name), &number));
    if (number < model->extensions.count)
        return FR_OK;
    fr_extension extension = {.name = fr_arena_string(&model->arena, name, strlen(name))};
    const cJSON *required = fr_gltf_member(reader->document->root, "extensionsRequired");
    for (const cJSON *entry = required ? required->child : NULL; entry; entry = entry->next)
        extension.is_required |= is_string(entry, name);
    if (!extension.name || !fr_list_push(&model->arena, &model->extensions, extension))
        return FR_ERR_MEMORY;
    return fr_context_check(reader->document->builder->context);
}

static const cJSON *transform_of(const cJSON *reference)
{
    return fr_gltf_extension(reference, "KHR_texture_transform");
}

static fr_status find_uv_set(const material_reader *reader, const cJSON *reference, uint32_t *set)
{
    *set = 0;
    FR_TRY(fr_gltf_whole(reader->document, fr_gltf_within(reader->item, reference), "texCoord", false, set));
    FR_TRY(
        fr_gltf_whole(reader->document, fr_gltf_within(reader->item, transform_of(reference)), "texCoord", false, set));
    if (*set >= FR_MOST_UV_SETS)
        return fr_gltf_fail(reader->document, reader->item, "uses UV set %u, but the last allowed is %d", *set,
                            FR_MOST_UV_SETS - 1);
    return FR_OK;
}

/* By glTF's convention, a member whose name ends in "Texture" refers to one. */
static fr_status check_reference(material_reader *reader, const cJSON *member)
{
    if (!member->string || !ends_with(member->string, "Texture") || !cJSON_IsObject(member))
        return FR_OK;
    uint32_t texture, set;
    FR_TRY(fr_gltf_link(reader->document, fr_gltf_within(reader->item, member), "index", &reader->document->textures,
                        &texture));
    FR_TRY(find_uv_set(reader, member, &set));
    if (set >= reader->uv_sets)
        reader->uv_sets = set + 1;
    return FR_OK;
}

/* Once for each extension. Metadata is no part of the look. */
static fr_status warn_of_dropped(material_reader *reader, const char *name)
{
    fr_builder *builder = reader->document->builder;
    size_t count = reader->dropped_names.keys.count;
    uint32_t number;
    FR_TRY(fr_numbering_find(&reader->dropped_names, &builder->scratch, name, strlen(name), &number));
    if (number < count || strncmp(name, "KHR_xmp", strlen("KHR_xmp")) == 0)
        return FR_OK;
    return fr_builder_warn(builder, "dropped_extension",
                           "The extension %s was left out of %s[%u] and any others, since it refers to parts of the "
                           "file that the result does not keep in place.",
                           name, reader->item.list, reader->item.index);
}

/* Notes the extensions and the UV sets that an item uses. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is checked. */
static fr_status survey(material_reader *reader, const cJSON *value)
{
    for (const cJSON *child = value ? value->child : NULL; child; child = child->next) {
        if (is_called(child, "extras"))
            continue;
        if (has_stale_indices(child)) {
            FR_TRY(warn_of_dropped(reader, child->string));
            continue;
        }
        if (child->string && is_called(value, "extensions"))
            FR_TRY(note_extension(reader, child->string));
        FR_TRY(check_reference(reader, child));
        FR_TRY(survey(reader, child));
    }
    return FR_OK;
}

static bool append_text(void *user, const void *bytes, size_t size)
{
    material_reader *reader = user;
    size_t held = reader->text.count;
    if (!fr_list_resize(&reader->document->builder->scratch, &reader->text, held + size))
        return false;
    memcpy(reader->text.items + held, bytes, size);
    return true;
}

/* Makes an item the current one, and gives its text. */
static fr_status begin_item(material_reader *reader, const fr_gltf_list *list, uint32_t index, const char **gltf)
{
    reader->item = fr_gltf_at(list, index);
    reader->uv_sets = 0;
    reader->text.count = 0;
    FR_TRY(survey(reader, reader->item.json));
    fr_output_begin(reader->output, NULL, &(fr_sink){append_text, reader});
    write_value(reader->item.json, list == &reader->document->images ? locates_image : has_stale_indices,
                reader->output);
    if (fr_output_flush(reader->output) != FR_OK)
        return FR_ERR_MEMORY;
    *gltf = fr_arena_string(&reader->model->arena, reader->text.items, reader->text.count);
    return *gltf ? fr_context_check(reader->document->builder->context) : FR_ERR_MEMORY;
}

/* ---- Images, samplers and textures ---- */

static fr_status read_image(material_reader *reader, uint32_t index)
{
    fr_gltf *document = reader->document;
    const char *gltf;
    uint32_t view;
    fr_gltf_bytes file = {0};
    FR_TRY(begin_item(reader, &document->images, index, &gltf));
    FR_TRY(fr_gltf_link(document, reader->item, "bufferView", &document->views, &view));
    const char *uri = cJSON_GetStringValue(fr_gltf_member(reader->item.json, "uri"));
    if (view != FR_NONE)
        FR_TRY(fr_gltf_view(document, view, &file));
    else if (uri)
        FR_TRY(fr_gltf_uri(document, reader->item, uri, &file));
    else
        return fr_gltf_fail(document, reader->item, "has neither a \"uri\" nor a \"bufferView\"");
    if (!file.bytes || file.size == 0)
        return fr_image_add_missing(document->builder, gltf, uri ? uri : "image", true);
    const char *type = fr_image_media_type(file.bytes, file.size);
    if (!type)
        FR_TRY(fr_builder_warn(document->builder, "unsupported_image",
                               "images[%u] is of no type that glTF holds, and is passed on as it is. Save it as PNG "
                               "or JPEG.",
                               index));
    return fr_image_add(document->builder,
                        (fr_image){gltf, NULL, type ? type : "application/octet-stream", file.bytes, file.size});
}

static fr_status read_sampler(material_reader *reader, uint32_t index, fr_sampler *sampler)
{
    FR_TRY(begin_item(reader, &reader->document->samplers, index, &sampler->gltf));
    for (int k = 0; k < 2; k++) {
        double mode = number_or(fr_gltf_member(reader->item.json, k ? "wrapT" : "wrapS"), 0);
        sampler->wraps[k] = mode == FR_WRAP_CLAMP || mode == FR_WRAP_MIRROR ? (fr_wrap)mode : FR_WRAP_REPEAT;
    }
    return FR_OK;
}

static fr_status read_texture(material_reader *reader, uint32_t index, fr_texture *texture)
{
    const fr_gltf *document = reader->document;
    FR_TRY(begin_item(reader, &document->textures, index, &texture->gltf));
    FR_TRY(fr_gltf_link(document, reader->item, "sampler", &document->samplers, &texture->sampler));
    FR_TRY(fr_gltf_link(document, reader->item, "source", &document->images, &texture->image));
    const cJSON *extension = fr_gltf_first(fr_gltf_member(reader->item.json, "extensions"));
    for (uint32_t image; extension; extension = extension->next)
        FR_TRY(fr_gltf_link(document, fr_gltf_within(reader->item, extension), "source", &document->images, &image));
    return FR_OK;
}

/* ---- Materials ---- */

/* One number, or an array of `count`. What is missing stays as it is. */
static void read_numbers(const cJSON *value, double *numbers, size_t count)
{
    for (size_t k = 0; k < count; k++)
        numbers[k] = number_or(count == 1 ? value : cJSON_GetArrayItem(value, (int)k), numbers[k]);
}

static void read_factors(const cJSON *value, double *factors, size_t count)
{
    read_numbers(value, factors, count);
    for (size_t k = 0; k < count; k++)
        factors[k] = fr_unit_clamp(factors[k]);
}

static fr_status read_map(const material_reader *reader, const cJSON *reference, fr_map *map)
{
    const cJSON *transform = transform_of(reference);
    read_numbers(fr_gltf_member(transform, "scale"), map->scale, 2);
    read_numbers(fr_gltf_member(transform, "rotation"), &map->rotation, 1);
    read_numbers(fr_gltf_member(transform, "offset"), map->offset, 2);
    read_numbers(fr_gltf_member(reference, "scale"), &map->strength, 1);
    read_numbers(fr_gltf_member(reference, "strength"), &map->strength, 1);
    FR_TRY(find_uv_set(reader, reference, &map->uv_set));
    return fr_gltf_link(reader->document, fr_gltf_within(reader->item, reference), "index", &reader->document->textures,
                        &map->texture);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the table. */
static fr_status read_properties(const material_reader *reader, const cJSON *object, const fr_property *properties,
                                 fr_material *material)
{
    for (const fr_property *property = properties; property->key; property++) {
        const cJSON *value = fr_gltf_member(object, property->key);
        void *field = (char *)material + property->offset;
        switch (property->kind) {
        case FR_PROPERTY_OBJECT:
            FR_TRY(read_properties(reader, value, property->members, material));
            break;
        case FR_PROPERTY_NUMBER:
            read_numbers(value, field, 1);
            break;
        case FR_PROPERTY_FACTORS:
            read_factors(value, field, property->size / sizeof(double));
            break;
        case FR_PROPERTY_MAP:
            FR_TRY(read_map(reader, value, field));
            break;
        case FR_PROPERTY_ALPHA_MODE:
            for (fr_alpha_mode mode = FR_ALPHA_OPAQUE; mode <= FR_ALPHA_BLEND; mode++)
                if (is_string(value, fr_alpha_mode_names[mode]))
                    material->alpha_mode = mode;
            break;
        case FR_PROPERTY_FLAG:
            *(bool *)field = cJSON_IsTrue(value);
        }
    }
    return FR_OK;
}

static fr_status read_material(material_reader *reader, uint32_t index, fr_material *material)
{
    const fr_material plain = *material;
    FR_TRY(check_members(reader->document, fr_gltf_at(&reader->document->materials, index), false));
    FR_TRY(begin_item(reader, &reader->document->materials, index, &material->gltf));
    material->metallic = 1;
    FR_TRY(read_properties(reader, reader->item.json, fr_material_properties, material));
    const cJSON *gloss = fr_gltf_extension(reader->item.json, "KHR_materials_pbrSpecularGlossiness");
    if (gloss) { /* Its diffuse colour stands for the base colour. */
        memcpy(material->color, plain.color, sizeof plain.color);
        material->maps[FR_MAP_COLOR] = plain.maps[FR_MAP_COLOR];
        read_factors(fr_gltf_member(gloss, "diffuseFactor"), material->color, 4);
        FR_TRY(read_map(reader, fr_gltf_member(gloss, "diffuseTexture"), &material->maps[FR_MAP_COLOR]));
    }
    material->uv_sets = reader->uv_sets;
    material->needs_tangents = strstr(material->gltf, "ormalTexture\":") != NULL; /* Or clearcoatNormalTexture. */
    material->is_defined = true;
    material->as_read = fr_arena_copy(&reader->model->arena, material, 1, sizeof *material);
    return material->as_read ? FR_OK : FR_ERR_MEMORY;
}

/* Named materials that no mesh uses are kept, since one may be meant for cut faces. */
static fr_status add_unused_materials(material_reader *reader, const uint32_t *source_material_of)
{
    fr_builder *builder = reader->document->builder;
    const fr_gltf_list *materials = &reader->document->materials;
    bool *is_used = fr_arena_zeroed(&builder->scratch, materials->count, sizeof *is_used);
    if (!is_used)
        return FR_ERR_MEMORY;
    for (size_t m = 0; m < reader->model->materials.count; m++)
        if (source_material_of[m] != FR_NONE)
            is_used[source_material_of[m]] = true;
    for (uint32_t i = 0; i < materials->count; i++) {
        const char *name = cJSON_GetStringValue(fr_gltf_member(materials->items[i], "name"));
        if (is_used[i] || !name)
            continue;
        FR_TRY(fr_builder_add_material(builder, name, strlen(name)));
        fr_material *added = &reader->model->materials.items[reader->model->materials.count - 1];
        added->channels = 1;
        FR_TRY(read_material(reader, i, added));
    }
    return FR_OK;
}

fr_status fr_gltf_read_materials(fr_gltf *document, const uint32_t *source_material_of)
{
    fr_model *model = document->builder->model;
    material_reader reader = {.document = document,
                              .model = model,
                              .output = fr_arena_array(&document->builder->scratch, 1, sizeof(fr_output))};
    if (!reader.output || !fr_list_resize(&model->arena, &model->samplers, document->samplers.count) ||
        !fr_list_resize(&model->arena, &model->textures, document->textures.count))
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < document->images.count; i++)
        FR_TRY(read_image(&reader, i));
    for (uint32_t i = 0; i < document->samplers.count; i++)
        FR_TRY(read_sampler(&reader, i, &model->samplers.items[i]));
    for (uint32_t i = 0; i < document->textures.count; i++)
        FR_TRY(read_texture(&reader, i, &model->textures.items[i]));
    for (size_t m = 0; m < model->materials.count; m++)
        if (source_material_of[m] != FR_NONE)
            FR_TRY(read_material(&reader, source_material_of[m], &model->materials.items[m]));
    return add_unused_materials(&reader, source_material_of);
}
