/* A glTF or GLB file, parsed, with its lists indexed and its buffers found. Every fault names its place in the file. */
#ifndef FR_READ_GLTF_DOCUMENT_H
#define FR_READ_GLTF_DOCUMENT_H

#include "base/json.h"
#include "read/reader.h"

typedef struct fr_gltf_bytes {
    const unsigned char *bytes;
    size_t size;
} fr_gltf_bytes;

/* One of the root's arrays, whose items are all objects. It is empty if the file has none. */
typedef struct fr_gltf_list {
    const char *name; /* "bufferViews" */
    const cJSON **items;
    uint32_t count;
} fr_gltf_list;

/* An item of a list, as messages call it: "accessors[3]". */
typedef struct fr_gltf_item {
    const cJSON *json; /* May also be an object within the item. */
    const char *list;
    uint32_t index;
} fr_gltf_item;

/* All that it hands out lasts until the reader returns. */
typedef struct fr_gltf {
    fr_builder *builder;
    const fr_source *source;
    const cJSON *root;
    fr_gltf_list accessors, buffers, views, images, materials, meshes, nodes, samplers, scenes, skins, textures;
    bool requires_meshopt, requires_draco; /* Otherwise such data has a plain fallback. */

    fr_json_tree tree;
    fr_gltf_bytes binary_chunk;
    fr_gltf_bytes *buffer_bytes, *view_bytes; /* Each is found when it is first asked for. */
    bool *lacks_buffer;                       /* For each buffer, whether it was looked for in vain. */
    struct fr_gltf_accessor **accessor_cache;
} fr_gltf;

bool fr_gltf_recognise(const fr_source *source);
fr_status fr_gltf_list_side_files(fr_lister *lister, const fr_source *source);

/* Closing is needed after a failure too. */
fr_status fr_gltf_open(fr_builder *builder, const fr_source *source, fr_gltf *document);
void fr_gltf_close(fr_gltf *document);

/* The bytes of a buffer view, decompressed. `view` must be less than `views.count`. */
fr_status fr_gltf_view(fr_gltf *document, uint32_t view, fr_gltf_bytes *out);

/* Whether the buffer that a view itself names was sent. That of a compressed view is its fallback. */
fr_status fr_gltf_view_is_sent(fr_gltf *document, uint32_t view, bool *is_sent);

/* The content of a data: URI, or of the side file that `uri` names. If that was not sent, `out->bytes` is NULL. */
fr_status fr_gltf_uri(fr_gltf *document, fr_gltf_item owner, const char *uri, fr_gltf_bytes *out);

/* The model has the materials of its triangles already, as plain ones; the file's other named ones are appended.
 * `source_material_of[m]` is the file's index of material m, or FR_NONE. */
fr_status fr_gltf_read_materials(fr_gltf *document, const uint32_t *source_material_of);

/* Fails with "In the glTF file, accessors[3] <problem>. <cure>". */
#define fr_gltf_fail(document, item, ...) (fr_gltf_record(document, item, __VA_ARGS__), FR_ERR_MESH)
void fr_gltf_record(const fr_gltf *document, fr_gltf_item item, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define fr_gltf_too_large(document, most, things)                                                                      \
    fr_fail((document)->builder->context, FR_ERR_MESH, "mesh_too_large",                                               \
            "The glTF file has more than %zu %s, which is the limit. Simplify it, or send it in parts.",               \
            (size_t)(most), things)

/* NULL if `object` is none, or the member is missing or null. */
const cJSON *fr_gltf_member(const cJSON *object, const char *name);
const cJSON *fr_gltf_extension(const cJSON *object, const char *name);

/* A member that is a whole number from 0 to 2^32 - 2. If it is missing, `*out` stays as it is, unless it is `needed`.
 */
fr_status fr_gltf_whole(const fr_gltf *document, fr_gltf_item item, const char *name, bool needed, uint32_t *out);

/* A value of `item`, called `name`, that is an index into `list`. NULL gives FR_NONE. */
fr_status fr_gltf_index(const fr_gltf *document, fr_gltf_item item, const char *name, const cJSON *value,
                        const fr_gltf_list *list, uint32_t *out);

/* The same for a member of `item`. */
fr_status fr_gltf_link(const fr_gltf *document, fr_gltf_item item, const char *name, const fr_gltf_list *list,
                       uint32_t *out);
fr_status fr_gltf_needed_link(const fr_gltf *document, fr_gltf_item item, const char *name, const fr_gltf_list *list,
                              uint32_t *out);

/* For the body of a long loop. */
static inline fr_status fr_gltf_tick(const fr_gltf *document, size_t step)
{
    return fr_builder_tick(document->builder, step);
}

/* A member that is an array, or NULL if it is missing. */
fr_status fr_gltf_array(const fr_gltf *document, fr_gltf_item item, const char *name, const cJSON **out);

/* The first item or member of a value that may be NULL. */
static inline const cJSON *fr_gltf_first(const cJSON *value)
{
    return value ? value->child : NULL;
}

static inline fr_gltf_item fr_gltf_root(const fr_gltf *document)
{
    return (fr_gltf_item){document->root, "the root", FR_NONE};
}

static inline fr_gltf_item fr_gltf_at(const fr_gltf_list *list, uint32_t index)
{
    return (fr_gltf_item){list->items[index], list->name, index};
}

static inline fr_gltf_item fr_gltf_within(fr_gltf_item item, const cJSON *json)
{
    return (fr_gltf_item){json, item.list, item.index};
}

/* An unsigned little-endian number of 1, 2 or 4 bytes. */
static inline uint32_t fr_gltf_unsigned(const unsigned char *bytes, size_t size)
{
    if (size == 1)
        return bytes[0];
    uint32_t low = bytes[0] | (uint32_t)bytes[1] << 8;
    return size == 2 ? low : low | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

#endif
