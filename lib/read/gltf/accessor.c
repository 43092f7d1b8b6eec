#include "read/gltf/accessor.h"

#include <string.h>

static uint32_t component_size(uint32_t type)
{
    if (type == FR_GLTF_INT8 || type == FR_GLTF_UINT8)
        return 1;
    if (type == FR_GLTF_INT16 || type == FR_GLTF_UINT16)
        return 2;
    return type == FR_GLTF_UINT32 || type == FR_GLTF_FLOAT ? 4 : 0;
}

static bool is_unsigned(uint32_t type)
{
    return type == FR_GLTF_UINT8 || type == FR_GLTF_UINT16 || type == FR_GLTF_UINT32;
}

/* MAT2 and MAT3 have no role here, and are given widths that none accepts. */
static uint32_t width_of(const char *type)
{
    static const struct {
        const char *name;
        uint32_t width;
    } types[] = {{"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT2", 8}, {"MAT3", 12}, {"MAT4", 16}};
    for (size_t i = 0; type && i < sizeof types / sizeof *types; i++)
        if (strcmp(type, types[i].name) == 0)
            return types[i].width;
    return 0;
}

static fr_status describe(const fr_gltf *document, fr_gltf_item item, fr_gltf_accessor *out)
{
    *out = (fr_gltf_accessor){.item = item, .is_normalized = cJSON_IsTrue(fr_gltf_member(item.json, "normalized"))};
    FR_TRY(fr_gltf_whole(document, item, "count", true, &out->count));
    FR_TRY(fr_gltf_whole(document, item, "componentType", true, &out->type));
    out->size = component_size(out->type);
    out->width = width_of(cJSON_GetStringValue(fr_gltf_member(item.json, "type")));
    if (!out->size)
        return fr_gltf_fail(document, item, "has the unknown \"componentType\" %u", out->type);
    if (!out->width)
        return fr_gltf_fail(document, item, "has no known \"type\"");
    if (out->count > FR_MOST_VERTICES)
        return fr_gltf_too_large(document, FR_MOST_VERTICES, "elements in one accessor");
    return FR_OK;
}

fr_status fr_gltf_accessor_find(fr_gltf *document, fr_gltf_item owner, const char *name, fr_gltf_accessor **out)
{
    uint32_t index;
    *out = NULL;
    FR_TRY(fr_gltf_link(document, owner, name, &document->accessors, &index));
    if (index == FR_NONE)
        return FR_OK;
    if (!document->accessor_cache[index]) {
        fr_gltf_accessor accessor;
        FR_TRY(describe(document, fr_gltf_at(&document->accessors, index), &accessor));
        document->accessor_cache[index] = fr_arena_copy(&document->builder->scratch, &accessor, 1, sizeof accessor);
    }
    *out = document->accessor_cache[index];
    return *out ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_gltf_accessor_expect(const fr_gltf *document, const fr_gltf_accessor *accessor, const char *role,
                                  uint32_t least_width, uint32_t most_width, uint32_t count)
{
    if (accessor->width < least_width || accessor->width > most_width)
        return fr_gltf_fail(document, accessor->item, "has a \"type\" that does not suit %s", role);
    if (accessor->count != count)
        return fr_gltf_fail(document, accessor->item, "has %u elements, but as %s it needs %u", accessor->count, role,
                            count);
    return FR_OK;
}

fr_status fr_gltf_accessor_expect_indices(const fr_gltf *document, const fr_gltf_accessor *accessor)
{
    if (accessor->width != 1 || !is_unsigned(accessor->type))
        return fr_gltf_fail(document, accessor->item, "holds indices that are not unsigned whole numbers");
    return FR_OK;
}

/* Points the accessor at its elements in the view that its item names. */
static fr_status locate(fr_gltf *document, fr_gltf_accessor *accessor)
{
    uint32_t index, offset = 0, stride = 0, element_size = accessor->width * accessor->size;
    fr_gltf_bytes view;
    FR_TRY(fr_gltf_needed_link(document, accessor->item, "bufferView", &document->views, &index));
    FR_TRY(fr_gltf_whole(document, accessor->item, "byteOffset", false, &offset));
    FR_TRY(fr_gltf_whole(document, fr_gltf_at(&document->views, index), "byteStride", false, &stride));
    FR_TRY(fr_gltf_view(document, index, &view));
    stride = stride ? stride : element_size;
    if (stride < element_size)
        return fr_gltf_fail(document, accessor->item,
                            "has elements of %u bytes, but bufferViews[%u] has a stride of %u", element_size, index,
                            stride);
    uint64_t end = offset + (accessor->count ? (uint64_t)(accessor->count - 1) * stride + element_size : 0);
    if (end > view.size)
        return fr_gltf_fail(document, accessor->item, "ends at byte %llu of bufferViews[%u], which has only %zu",
                            (unsigned long long)end, index, view.size);
    accessor->bytes = view.bytes + offset;
    accessor->stride = stride;
    return FR_OK;
}

/* Gives the accessor its own packed copy of its elements, or zeros if it has none. */
static fr_status make_dense(fr_gltf *document, fr_gltf_accessor *accessor, unsigned char **out)
{
    size_t size = (size_t)accessor->width * accessor->size;
    *out = fr_arena_zeroed(&document->builder->scratch, accessor->count, size);
    if (!*out)
        return FR_ERR_MEMORY;
    for (size_t i = 0; accessor->bytes && i < accessor->count; i++) {
        FR_TRY(fr_gltf_tick(document, i));
        memcpy(*out + i * size, accessor->bytes + i * accessor->stride, size);
    }
    accessor->bytes = *out;
    accessor->stride = size;
    return FR_OK;
}

static fr_status apply_sparse(fr_gltf *document, const fr_gltf_accessor *accessor, fr_gltf_item sparse,
                              unsigned char *dense)
{
    fr_gltf_accessor places = {.item = fr_gltf_within(sparse, fr_gltf_member(sparse.json, "indices")), .width = 1};
    FR_TRY(fr_gltf_whole(document, sparse, "count", true, &places.count));
    if (places.count > accessor->count)
        return fr_gltf_fail(document, sparse, "has more sparse values than elements");
    FR_TRY(fr_gltf_whole(document, places.item, "componentType", true, &places.type));
    FR_TRY(fr_gltf_accessor_expect_indices(document, &places));
    places.size = component_size(places.type);
    fr_gltf_accessor values = *accessor;
    values.item.json = fr_gltf_member(sparse.json, "values");
    values.count = places.count;
    FR_TRY(locate(document, &places));
    FR_TRY(locate(document, &values));
    for (size_t i = 0; i < places.count; i++) {
        FR_TRY(fr_gltf_tick(document, i));
        uint32_t place = fr_gltf_accessor_index(&places, i);
        if (place >= accessor->count)
            return fr_gltf_fail(document, sparse, "has the sparse index %u, but only %u elements", place,
                                accessor->count);
        memcpy(dense + place * accessor->stride, values.bytes + i * values.stride, accessor->stride);
    }
    return FR_OK;
}

fr_status fr_gltf_accessor_load(fr_gltf *document, fr_gltf_accessor *accessor)
{
    if (accessor->bytes)
        return FR_OK;
    const cJSON *sparse = fr_gltf_member(accessor->item.json, "sparse");
    if (fr_gltf_member(accessor->item.json, "bufferView")) {
        FR_TRY(locate(document, accessor));
        if (!sparse)
            return FR_OK;
    }
    unsigned char *dense;
    FR_TRY(make_dense(document, accessor, &dense));
    return sparse ? apply_sparse(document, accessor, fr_gltf_within(accessor->item, sparse), dense) : FR_OK;
}

double fr_gltf_accessor_widen(const fr_gltf_accessor *accessor, const unsigned char *bytes)
{
    double number = fr_gltf_unsigned(bytes, accessor->size), range = (double)((uint64_t)1 << (8 * accessor->size));
    if (is_unsigned(accessor->type))
        return accessor->is_normalized ? number / (range - 1) : number;
    number -= number >= range / 2 ? range : 0;
    return accessor->is_normalized ? fr_max(number / (range / 2 - 1), -1) : number;
}

void fr_gltf_accessor_get(const fr_gltf_accessor *accessor, size_t element, double *out)
{
    for (size_t k = 0; k < accessor->width; k++)
        out[k] = fr_gltf_accessor_component(accessor, element, k);
}
