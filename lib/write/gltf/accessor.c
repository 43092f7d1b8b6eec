#include "write/gltf/gltf.h"

/* glTF's numbers for component types. */
#define GLTF_UNSIGNED_SHORT "5123"
#define GLTF_UNSIGNED_INT "5125"
#define GLTF_FLOAT "5126"

#define INDICES_PER_BLOCK 1024

/* Godot copies a whole view for each accessor in it. Only the data of a single primitive, hull or track is longer. */
#define MOST_SHARED_VIEW_BYTES 65536

static bool can_hold(fr_gltf_view view, fr_gltf_view data)
{
    return view.target == data.target && view.stride == data.stride &&
           view.bytes + data.bytes <= MOST_SHARED_VIEW_BYTES;
}

fr_status fr_gltf_views_append(fr_arena *arena, fr_gltf_views *views, fr_gltf_view data, fr_gltf_place *place)
{
    assert(data.bytes > 0 && data.bytes % 4 == 0);
    if (views->count == 0 || !can_hold(views->items[views->count - 1], data))
        if (!fr_list_push(arena, views, (fr_gltf_view){data.target, data.stride, 0}))
            return FR_ERR_MEMORY;
    fr_gltf_view *last = &views->items[views->count - 1];
    *place = (fr_gltf_place){(uint32_t)views->count - 1, (uint32_t)last->bytes};
    last->bytes += data.bytes;
    return FR_OK;
}

FR_JSON_INLINE void begin_accessor(fr_gltf_range range, uint32_t width, fr_output *output)
{
    assert(width >= 1 && width <= 4 && range.count > 0);
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "bufferView", range.start.view);
    fr_json_put_integer(output, "byteOffset", range.start.offset);
    fr_json_put_integer(output, "count", range.count);
    if (width == 1)
        fr_json_put_word(output, "type", "SCALAR");
    else if (width == 2)
        fr_json_put_word(output, "type", "VEC2");
    else if (width == 3)
        fr_json_put_word(output, "type", "VEC3");
    else
        fr_json_put_word(output, "type", "VEC4");
}

FR_JSON_INLINE void put_floats(fr_output *output, const char *key, const float *values, size_t count)
{
    fr_json_begin_array(output, key);
    for (size_t k = 0; k < count; k++)
        fr_json_put_float(output, NULL, values[k]);
    fr_json_end(output);
}

void fr_gltf_accessor_write_floats(fr_gltf_range range, uint32_t width, const float *low, const float *high,
                                   fr_output *output)
{
    begin_accessor(range, width, output);
    fr_json_put_raw(output, "componentType", GLTF_FLOAT);
    if (low) {
        put_floats(output, "min", low, width);
        put_floats(output, "max", high, width);
    }
    fr_json_end(output);
}

void fr_gltf_accessor_write_indices(fr_gltf_range range, uint32_t vertex_count, fr_output *output)
{
    begin_accessor(range, 1, output);
    fr_json_put_raw(output, "componentType",
                    fr_gltf_has_short_indices(vertex_count) ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT);
    fr_json_end(output);
}

void fr_gltf_indices_write(const uint32_t *indices, size_t count, uint32_t base, uint32_t vertex_count,
                           fr_output *output)
{
    for (size_t first = 0; first < count; first += INDICES_PER_BLOCK) {
        size_t part = count - first < INDICES_PER_BLOCK ? count - first : INDICES_PER_BLOCK;
        if (fr_gltf_has_short_indices(vertex_count)) {
            uint16_t block[INDICES_PER_BLOCK];
            for (size_t i = 0; i < part; i++)
                block[i] = (uint16_t)(base + indices[first + i]);
            fr_output_bytes(output, block, part * sizeof *block);
        } else {
            uint32_t block[INDICES_PER_BLOCK];
            for (size_t i = 0; i < part; i++)
                block[i] = base + indices[first + i];
            fr_output_bytes(output, block, part * sizeof *block);
        }
    }
}
