#include "read/gltf/primitive.h"

#include <stdio.h>
#include <string.h>

#include "read/gltf/skin.h"

enum {
    MODE_TRIANGLES = 4,
    MODE_STRIP = 5,
    MODE_FAN = 6,
    MOST_ATTRIBUTES = FR_MOST_CHANNELS + 1,
    MOST_LOADED = MOST_ATTRIBUTES + 2 * FR_GLTF_MOST_JOINT_SETS
};

_Static_assert((int)MOST_LOADED <= (int)FR_WIRE_MOST_ATTRIBUTES, "the decoder takes them in one request");

static uint32_t loaded_count(const fr_gltf_primitive *primitive)
{
    return primitive->attribute_count + primitive->influence_count;
}

static fr_channel_role role_of(const fr_layout *layout, const char *name, const fr_gltf_accessor *values)
{
    /* Whole numbers are labels, which cannot be blended across a cut. */
    uint32_t channel = fr_layout_find(layout, name);
    bool blends = values->type == FR_GLTF_FLOAT || values->is_normalized;
    bool fits = channel < layout->channel_count ? layout->channels[channel].width == values->width : values->width <= 4;
    return name[0] != '_' || (blends && fits) ? fr_channel_role_of(name) : (fr_channel_role){0};
}

/* Colours with alpha may come after some without. */
static void widen(fr_layout *layout, uint32_t channel, uint32_t width)
{
    if (width <= layout->channels[channel].width)
        return;
    uint32_t added = width - layout->channels[channel].width;
    layout->channels[channel].width = width;
    layout->stride += added;
    while (++channel < layout->channel_count)
        layout->channels[channel].offset += added;
}

static fr_status add_attribute(fr_gltf_geometry *geometry, fr_gltf_primitive *primitive, const char *name,
                               fr_gltf_accessor *values)
{
    fr_builder *builder = geometry->document->builder;
    fr_layout *layout = &builder->model->layout;
    fr_channel_role role = role_of(layout, name, values);
    if (!role.most_width) {
        geometry->dropped_attribute = fr_channel_name_is_plain(name) ? name : "one with a long or unusual name";
        return FR_OK;
    }
    FR_TRY(fr_gltf_accessor_expect(geometry->document, values, name, role.least_width, role.most_width,
                                   primitive->attributes[0].values->count));
    uint32_t channel = fr_layout_find(layout, name);
    if (channel == layout->channel_count)
        FR_TRY(fr_builder_add_channel(builder, name, role.kind, values->width));
    widen(layout, channel, values->width);
    primitive->channels |= (uint32_t)1 << channel;
    primitive->attributes[primitive->attribute_count++] = (fr_gltf_attribute){name, channel, values};
    return FR_OK;
}

static fr_status describe_attributes(fr_gltf_geometry *geometry, fr_gltf_item attributes, fr_gltf_accessor *positions,
                                     fr_gltf_primitive *out)
{
    fr_gltf *document = geometry->document;
    FR_TRY(fr_gltf_accessor_expect(document, positions, "POSITION", 3, 3, positions->count));
    int count = cJSON_GetArraySize(attributes.json);
    if (count > 2 * MOST_ATTRIBUTES)
        return fr_gltf_too_large(document, FR_MOST_CHANNELS, "vertex attributes");
    out->attributes = fr_arena_array(&document->builder->scratch, (size_t)count, sizeof *out->attributes);
    if (!out->attributes)
        return FR_ERR_MEMORY;
    out->attributes[out->attribute_count++] = (fr_gltf_attribute){"POSITION", FR_NONE, positions};
    bool has_normals = fr_gltf_member(attributes.json, "NORMAL") != NULL;
    for (const cJSON *member = fr_gltf_first(attributes.json); member; member = member->next) {
        const char *name = member->string;
        if (strcmp(name, "POSITION") == 0 || fr_channel_is_set_of(name, "JOINTS_") ||
            fr_channel_is_set_of(name, "WEIGHTS_") || (strcmp(name, "TANGENT") == 0 && !has_normals))
            continue;
        fr_gltf_accessor *values;
        FR_TRY(fr_gltf_accessor_find(document, attributes, name, &values));
        if (values)
            FR_TRY(add_attribute(geometry, out, name, values));
    }
    return FR_OK;
}

static fr_status count_triangles(fr_gltf *document, const fr_gltf_accessor *positions, fr_gltf_primitive *out)
{
    FR_TRY(fr_gltf_accessor_find(document, out->item, "indices", &out->indices));
    if (out->indices)
        FR_TRY(fr_gltf_accessor_expect_indices(document, out->indices));
    uint32_t count = out->indices ? out->indices->count : positions->count;
    if (out->mode != MODE_TRIANGLES)
        out->triangle_count = count > 2 ? count - 2 : 0;
    else if (count % 3 == 0)
        out->triangle_count = count / 3;
    else
        return fr_gltf_fail(document, out->item, "has a list of triangles with %u corners, which is no multiple of 3",
                            count);
    return FR_OK;
}

fr_status fr_gltf_primitive_describe(fr_gltf_geometry *geometry, fr_gltf_item item, fr_gltf_primitive *out)
{
    fr_gltf *document = geometry->document;
    *out = (fr_gltf_primitive){.item = item, .mode = MODE_TRIANGLES, .channels = 1};
    fr_gltf_item attributes = fr_gltf_within(item, fr_gltf_member(item.json, "attributes"));
    if (!cJSON_IsObject(attributes.json))
        return fr_gltf_fail(document, item, "has a primitive without \"attributes\"");
    FR_TRY(fr_gltf_whole(document, item, "mode", false, &out->mode));
    if (out->mode > MODE_FAN)
        return fr_gltf_fail(document, item, "has a primitive with the unknown \"mode\" %u", out->mode);
    fr_gltf_accessor *positions;
    FR_TRY(fr_gltf_accessor_find(document, attributes, "POSITION", &positions));
    if (positions && out->mode >= MODE_TRIANGLES)
        FR_TRY(count_triangles(document, positions, out));
    if (!positions || out->triangle_count == 0) {
        geometry->faceless_count++;
        return FR_OK;
    }
    FR_TRY(fr_gltf_link(document, item, "material", &document->materials, &out->source_material));
    FR_TRY(fr_gltf_array(document, item, "targets", &out->targets));
    return describe_attributes(geometry, attributes, positions, out);
}

/* Replaces an accessor, which other primitives may share, by one over decoded 32-bit components. */
static fr_status adopt(fr_gltf *document, fr_gltf_accessor **accessor, fr_gltf_accessor decoded, const void *bytes)
{
    decoded.size = 4;
    decoded.stride = (size_t)decoded.width * decoded.size;
    decoded.bytes = bytes;
    *accessor = fr_arena_copy(&document->builder->scratch, &decoded, 1, sizeof decoded);
    return *accessor ? FR_OK : FR_ERR_MEMORY;
}

static fr_status decode_draco(fr_gltf_geometry *geometry, fr_gltf_primitive *primitive, fr_gltf_item draco)
{
    fr_gltf *document = geometry->document;
    fr_gltf_item ids = fr_gltf_within(draco, fr_gltf_member(draco.json, "attributes"));
    fr_draco_attribute wanted[MOST_LOADED];
    fr_gltf_accessor **accessors[MOST_LOADED];
    size_t count = 0;
    for (uint32_t a = 0; a < loaded_count(primitive); a++) {
        fr_gltf_attribute *attribute = &primitive->attributes[a];
        uint32_t id = FR_NONE;
        FR_TRY(fr_gltf_whole(document, ids, attribute->name, a == 0, &id));
        accessors[count] = &attribute->values;
        if (id != FR_NONE)
            wanted[count++] =
                (fr_draco_attribute){id, attribute->values->width, attribute->values->is_normalized, NULL};
    }
    uint32_t view;
    fr_gltf_bytes packed;
    FR_TRY(fr_gltf_needed_link(document, draco, "bufferView", &document->views, &view));
    FR_TRY(fr_gltf_view(document, view, &packed));
    char place[32];
    (void)snprintf(place, sizeof place, "meshes[%u]", draco.index);
    fr_draco_mesh mesh;
    FR_TRY(fr_draco_decode(&geometry->decoder, &document->builder->scratch, place, packed.bytes, packed.size, wanted,
                           count, &mesh));
    for (size_t a = 0; a < count; a++) {
        fr_gltf_accessor values = {
            .item = (*accessors[a])->item, .count = mesh.vertex_count, .width = wanted[a].width, .type = FR_GLTF_FLOAT};
        FR_TRY(adopt(document, accessors[a], values, wanted[a].values));
    }
    primitive->mode = MODE_TRIANGLES;
    primitive->triangle_count = mesh.triangle_count;
    fr_gltf_accessor indices = {.item = draco, .count = 3 * mesh.triangle_count, .width = 1, .type = FR_GLTF_UINT32};
    return adopt(document, &primitive->indices, indices, mesh.indices);
}

/* Whether a primitive with Draco data can be read without it. */
static fr_status find_fallback(fr_gltf *document, const fr_gltf_primitive *primitive, bool *is_sent)
{
    *is_sent = !document->requires_draco;
    for (uint32_t a = 0; *is_sent && a < loaded_count(primitive) + (primitive->indices != NULL); a++) {
        const fr_gltf_accessor *values =
            a < loaded_count(primitive) ? primitive->attributes[a].values : primitive->indices;
        double view = cJSON_GetNumberValue(fr_gltf_member(values->item.json, "bufferView"));
        *is_sent = view >= 0 && view < document->views.count;
        if (*is_sent)
            FR_TRY(fr_gltf_view_is_sent(document, (uint32_t)view, is_sent));
    }
    return FR_OK;
}

/* Where a corner is in the primitive's sequence of vertices. */
static size_t corner_place(uint32_t mode, size_t triangle, size_t corner)
{
    if (mode == MODE_STRIP)
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    if (mode == MODE_FAN)
        return corner == 2 ? 0 : triangle + corner + 1;
    return 3 * triangle + corner;
}

static fr_status list_corners(fr_gltf *document, fr_gltf_primitive *primitive)
{
    uint32_t element_count = primitive->attributes[0].values->count, kept = 0;
    for (size_t t = 0; t < primitive->triangle_count; t++) {
        FR_TRY(fr_gltf_tick(document, t));
        uint32_t *at = primitive->corners + 3 * (size_t)kept;
        for (size_t k = 0; k < 3; k++) {
            size_t place = corner_place(primitive->mode, t, k);
            at[k] = primitive->indices ? fr_gltf_accessor_index(primitive->indices, place) : (uint32_t)place;
            if (at[k] >= element_count)
                return fr_gltf_fail(document, primitive->item, "has the index %u at place %zu, but only %u vertices",
                                    at[k], place, element_count);
        }
        bool joins_strips = primitive->mode == MODE_STRIP && (at[0] == at[1] || at[1] == at[2] || at[2] == at[0]);
        kept += !joins_strips;
    }
    primitive->triangle_count = kept;
    return FR_OK;
}

/* Many primitives may share one long accessor, so the cost here depends on the corners used, not on its length. */
static fr_status list_vertices(fr_gltf_geometry *geometry, fr_gltf_primitive *primitive)
{
    fr_arena *scratch = &geometry->document->builder->scratch;
    size_t element_count = primitive->attributes[0].values->count, corner_count = 3 * (size_t)primitive->triangle_count;
    primitive->vertices =
        fr_arena_array(scratch, corner_count < element_count ? corner_count : element_count, sizeof(uint32_t));
    if (!primitive->vertices || !fr_list_reserve(scratch, &geometry->slots, element_count))
        return FR_ERR_MEMORY;
    uint32_t *slots = geometry->slots.items;
    while (geometry->slots.count < element_count)
        slots[geometry->slots.count++] = FR_NONE;
    for (size_t c = 0; c < corner_count; c++) {
        FR_TRY(fr_gltf_tick(geometry->document, c));
        uint32_t element = primitive->corners[c];
        if (slots[element] == FR_NONE) {
            slots[element] = primitive->vertex_count;
            primitive->vertices[primitive->vertex_count++] = element;
        }
        primitive->corners[c] = slots[element];
    }
    for (size_t v = 0; v < primitive->vertex_count; v++)
        slots[primitive->vertices[v]] = FR_NONE;
    return FR_OK;
}

fr_status fr_gltf_primitive_load(fr_gltf_geometry *geometry, fr_gltf_primitive *primitive)
{
    fr_gltf *document = geometry->document;
    const cJSON *draco = fr_gltf_extension(primitive->item.json, "KHR_draco_mesh_compression");
    bool is_plain = !draco;
    if (draco)
        FR_TRY(find_fallback(document, primitive, &is_plain));
    if (!is_plain)
        FR_TRY(decode_draco(geometry, primitive, fr_gltf_within(primitive->item, draco)));
    for (uint32_t a = 0; a < loaded_count(primitive); a++) {
        const fr_gltf_attribute *attribute = &primitive->attributes[a];
        FR_TRY(fr_gltf_accessor_expect(document, attribute->values, attribute->name, 1, 4,
                                       primitive->attributes[0].values->count));
        FR_TRY(fr_gltf_accessor_load(document, attribute->values));
    }
    if (primitive->indices)
        FR_TRY(fr_gltf_accessor_load(document, primitive->indices));
    primitive->corners = fr_arena_array(&document->builder->scratch, primitive->triangle_count, 3 * sizeof(uint32_t));
    if (!primitive->corners)
        return FR_ERR_MEMORY;
    FR_TRY(list_corners(document, primitive));
    return list_vertices(geometry, primitive);
}
