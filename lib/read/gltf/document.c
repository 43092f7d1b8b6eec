#include "read/gltf/document.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define RESEND "Send the whole file, or export it again."

enum {
    GLB_HEADER_BYTES = 12,
    CHUNK_HEADER_BYTES = 8,
    MOST_LIST_ITEMS = 1000000
};

/* By their openings: those that are read, and those that have no bearing on the shape. */
static const char *const known_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_materials_",
    "EXT_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_dds",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_pointer",
    "KHR_xmp",
    "KHR_implicit_shapes",
    "KHR_physics_rigid_bodies",
};

void fr_gltf_record(const fr_gltf *document, fr_gltf_item item, const char *format, ...)
{
    char problem[256], index[16] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    if (item.index != FR_NONE)
        (void)snprintf(index, sizeof index, "[%u]", item.index);
    fr_context_record(document->builder->context, FR_ERR_MESH, "invalid_mesh", "mesh",
                      "In the glTF file, %s%s %s. " RESEND, item.list, index, problem);
}

const cJSON *fr_gltf_member(const cJSON *object, const char *name)
{
    const cJSON *member = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
    return cJSON_IsNull(member) ? NULL : member;
}

const cJSON *fr_gltf_extension(const cJSON *object, const char *name)
{
    return fr_gltf_member(fr_gltf_member(object, "extensions"), name);
}

static fr_status to_whole(const fr_gltf *document, fr_gltf_item item, const char *name, const cJSON *value,
                          uint32_t *out)
{
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    if (!(number >= 0 && number < FR_NONE && number == floor(number)))
        return fr_gltf_fail(document, item, "has a \"%.40s\" that is not a whole number from 0 to %u", name,
                            FR_NONE - 1);
    *out = (uint32_t)number;
    return FR_OK;
}

fr_status fr_gltf_whole(const fr_gltf *document, fr_gltf_item item, const char *name, bool needed, uint32_t *out)
{
    const cJSON *value = fr_gltf_member(item.json, name);
    if (value)
        return to_whole(document, item, name, value, out);
    return needed ? fr_gltf_fail(document, item, "lacks its \"%s\"", name) : FR_OK;
}

fr_status fr_gltf_index(const fr_gltf *document, fr_gltf_item item, const char *name, const cJSON *value,
                        const fr_gltf_list *list, uint32_t *out)
{
    *out = FR_NONE;
    if (!value)
        return FR_OK;
    FR_TRY(to_whole(document, item, name, value, out));
    if (*out < list->count)
        return FR_OK;
    return fr_gltf_fail(document, item, "refers in \"%.40s\" to %s[%u], but that list has %u items", name, list->name,
                        *out, list->count);
}

fr_status fr_gltf_link(const fr_gltf *document, fr_gltf_item item, const char *name, const fr_gltf_list *list,
                       uint32_t *out)
{
    return fr_gltf_index(document, item, name, fr_gltf_member(item.json, name), list, out);
}

fr_status fr_gltf_needed_link(const fr_gltf *document, fr_gltf_item item, const char *name, const fr_gltf_list *list,
                              uint32_t *out)
{
    FR_TRY(fr_gltf_link(document, item, name, list, out));
    return *out == FR_NONE ? fr_gltf_fail(document, item, "lacks its \"%s\"", name) : FR_OK;
}

fr_status fr_gltf_array(const fr_gltf *document, fr_gltf_item item, const char *name, const cJSON **out)
{
    *out = fr_gltf_member(item.json, name);
    if (*out && !cJSON_IsArray(*out))
        return fr_gltf_fail(document, item, "has a \"%s\" that is not an array", name);
    return FR_OK;
}

static bool is_binary(const fr_source *source)
{
    return source->files[0].size >= 4 && memcmp(source->files[0].bytes, "glTF", 4) == 0;
}

/* A file that is cut short may have lost its "asset", so other members count too. */
bool fr_gltf_recognise(const fr_source *source)
{
    static const char *const names[] = {"asset", "accessors", "bufferViews", "buffers", "extensionsUsed", "scenes"};
    if (is_binary(source))
        return true;
    fr_json object = fr_json_peek(source->text.start, fr_text_size(source->text));
    if (fr_json_kind_of(object) != FR_JSON_OBJECT)
        return false;
    for (fr_json name, value; fr_json_next_member(&object, &name, &value);)
        for (size_t i = 0; i < COUNT(names); i++)
            if (fr_json_equals(name, names[i]))
                return true;
    return false;
}

static fr_status refuse_version(fr_context *context, const char *version)
{
    return fr_fail(context, FR_ERR_MESH, "unsupported_version",
                   "The file is glTF %.16s, and only glTF 2.0 is read. Convert it, or export it again.", version);
}

static fr_status check_glb_header(fr_context *context, const fr_file *file, size_t *length)
{
    const unsigned char *bytes = file->bytes;
    size_t size = file->size;
    if (size < GLB_HEADER_BYTES)
        return fr_fail(context, FR_ERR_MESH, "truncated_file",
                       "The GLB file is truncated: it ends at byte %zu, within its header. " RESEND, size);
    uint32_t version = fr_gltf_unsigned(bytes + 4, 4);
    if (version != 2) {
        char text[16];
        (void)snprintf(text, sizeof text, "%u.0", version);
        return refuse_version(context, text);
    }
    *length = fr_gltf_unsigned(bytes + 8, 4);
    if (*length > size)
        return fr_fail(context, FR_ERR_MESH, "truncated_file",
                       "The GLB file is truncated: its header states %zu bytes, but it has %zu. " RESEND, *length,
                       size);
    return FR_OK;
}

static fr_status split_glb(fr_context *context, const fr_file *file, fr_text *json, fr_gltf_bytes *binary)
{
    const unsigned char *bytes = file->bytes;
    size_t length = 0;
    FR_TRY(check_glb_header(context, file, &length));
    *json = (fr_text){0};
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= length;) {
        size_t size = fr_gltf_unsigned(bytes + at, 4), start = at + CHUNK_HEADER_BYTES;
        if (size > length - start)
            return fr_fail(context, FR_ERR_MESH, "truncated_file",
                           "The GLB file is truncated: the chunk at byte %zu states %zu bytes, but %zu follow. " RESEND,
                           at, size, length - start);
        if (!json->start && memcmp(bytes + at + 4, "JSON", 4) == 0)
            *json = (fr_text){(const char *)bytes + start, (const char *)bytes + start + size};
        if (!binary->bytes && memcmp(bytes + at + 4, "BIN", 4) == 0)
            *binary = (fr_gltf_bytes){bytes + start, size};
        at = start + size;
    }
    if (!json->start)
        return fr_fail(context, FR_ERR_MESH, "invalid_mesh", "The GLB file has no JSON chunk at byte 12. " RESEND);
    while (json->end > json->start && json->end[-1] == 0) /* Some exporters pad with zeros in place of spaces. */
        json->end--;
    return FR_OK;
}

static fr_status check_version(const fr_gltf *document, fr_gltf_item root)
{
    const cJSON *asset = fr_gltf_member(root.json, "asset"), *version = fr_gltf_member(asset, "version");
    if (cJSON_IsObject(fr_gltf_member(root.json, "meshes")))
        return refuse_version(document->builder->context, "1.0");
    if (cJSON_IsNumber(version) && version->valuedouble == 2)
        return FR_OK;
    const char *text = cJSON_GetStringValue(version);
    if (!text)
        return fr_gltf_fail(document, root, "lacks an \"asset\" with a \"version\"");
    if (strcmp(text, "2") != 0 && strncmp(text, "2.", 2) != 0)
        return refuse_version(document->builder->context, text);
    const char *least = cJSON_GetStringValue(fr_gltf_member(asset, "minVersion"));
    return least && strcmp(least, "2.0") != 0 ? refuse_version(document->builder->context, least) : FR_OK;
}

static bool is_known_extension(const char *name)
{
    for (size_t i = 0; i < COUNT(known_extensions); i++)
        if (strncmp(name, known_extensions[i], strlen(known_extensions[i])) == 0)
            return true;
    return false;
}

static fr_status check_extensions(fr_gltf *document, fr_gltf_item root)
{
    const cJSON *required;
    FR_TRY(fr_gltf_array(document, root, "extensionsRequired", &required));
    for (const cJSON *entry = fr_gltf_first(required); entry; entry = entry->next) {
        const char *name = cJSON_GetStringValue(entry);
        if (!name)
            return fr_gltf_fail(document, root, "has an item in \"extensionsRequired\" that is not a name");
        if (!is_known_extension(name))
            return fr_fail(document->builder->context, FR_ERR_MESH, "unsupported_extension",
                           "The glTF file requires the extension %.80s, which is not supported. Export it without.",
                           name);
        document->requires_meshopt |= strstr(name, "_meshopt_") != NULL;
        document->requires_draco |= strstr(name, "_draco_") != NULL;
    }
    return FR_OK;
}

static fr_status index_list(fr_gltf *document, fr_gltf_item root, const char *name, fr_gltf_list *list)
{
    const cJSON *array;
    FR_TRY(fr_gltf_array(document, root, name, &array));
    int count = cJSON_GetArraySize(array);
    if (count > MOST_LIST_ITEMS)
        return fr_gltf_too_large(document, MOST_LIST_ITEMS, name);
    *list = (fr_gltf_list){name, fr_arena_array(&document->builder->scratch, (size_t)count, sizeof(cJSON *)), 0};
    if (!list->items)
        return FR_ERR_MEMORY;
    for (const cJSON *item = fr_gltf_first(array); item; item = item->next) {
        list->items[list->count++] = item;
        if (!cJSON_IsObject(item))
            return fr_gltf_fail(document, fr_gltf_at(list, list->count - 1), "is not an object");
    }
    return FR_OK;
}

static fr_status index_lists(fr_gltf *document, fr_gltf_item root)
{
    const struct {
        const char *name;
        fr_gltf_list *list;
    } lists[] = {
        {"accessors", &document->accessors}, {"buffers", &document->buffers},     {"bufferViews", &document->views},
        {"images", &document->images},       {"materials", &document->materials}, {"meshes", &document->meshes},
        {"nodes", &document->nodes},         {"samplers", &document->samplers},   {"scenes", &document->scenes},
        {"skins", &document->skins},         {"textures", &document->textures},
    };
    for (size_t i = 0; i < COUNT(lists); i++)
        FR_TRY(index_list(document, root, lists[i].name, lists[i].list));
    fr_arena *scratch = &document->builder->scratch;
    document->buffer_bytes = fr_arena_zeroed(scratch, document->buffers.count, sizeof *document->buffer_bytes);
    document->view_bytes = fr_arena_zeroed(scratch, document->views.count, sizeof *document->view_bytes);
    document->accessor_cache = fr_arena_zeroed(scratch, document->accessors.count, sizeof(void *));
    document->lacks_buffer = fr_arena_zeroed(scratch, document->buffers.count, sizeof(bool));
    return document->lacks_buffer && document->buffer_bytes && document->view_bytes && document->accessor_cache
               ? FR_OK
               : FR_ERR_MEMORY;
}

fr_status fr_gltf_open(fr_builder *builder, const fr_source *source, fr_gltf *document)
{
    *document = (fr_gltf){.builder = builder, .source = source};
    fr_text text = source->text;
    if (is_binary(source))
        FR_TRY(split_glb(builder->context, source->files, &text, &document->binary_chunk));
    fr_json_source json = {text.start, fr_text_size(text), "The glTF file's JSON", FR_ERR_MESH, "invalid_mesh", "mesh"};
    fr_json value;
    FR_TRY(fr_json_check(builder->context, &json, &value));
    FR_TRY(fr_json_parse(builder->context, value, &document->tree));
    document->root = document->tree.root;
    fr_gltf_item root = fr_gltf_root(document);
    FR_TRY(check_version(document, root));
    FR_TRY(check_extensions(document, root));
    return index_lists(document, root);
}

void fr_gltf_close(fr_gltf *document)
{
    fr_json_release(document->builder->context, &document->tree);
}

/* Walks the JSON in place, since a tree would copy every embedded buffer. */
fr_status fr_gltf_list_side_files(fr_lister *lister, const fr_source *source)
{
    static const char *const lists[] = {"buffers", "images"};
    fr_context *context = lister->scratch.context;
    fr_text text = source->text;
    if (is_binary(source))
        FR_TRY(split_glb(context, source->files, &text, &(fr_gltf_bytes){0}));
    for (size_t i = 0; i < COUNT(lists); i++) {
        fr_json list = fr_json_member(fr_json_peek(text.start, fr_text_size(text)), lists[i]);
        for (fr_json item; fr_json_next_item(&list, &item);) {
            fr_json uri = fr_json_member(item, "uri");
            fr_text spelled = {uri.text, uri.end};
            if (fr_json_kind_of(uri) != FR_JSON_STRING || fr_text_starts_with(spelled, "\"data:"))
                continue;
            fr_json_source json = {uri.text, fr_text_size(spelled), "A glTF URI", FR_ERR_MESH, "invalid_mesh", "mesh"};
            FR_TRY(fr_json_check(context, &json, &uri));
            const char *path = fr_json_string(&lister->scratch, uri);
            FR_TRY(path ? fr_lister_add(lister, (fr_text){path, path + strlen(path)}, FR_FILE_DATA) : FR_ERR_MEMORY);
        }
    }
    return FR_OK;
}
