#include "write/gltf/gltf.h"

/* glTF's numbers for component types. */
#define GLTF_UNSIGNED_SHORT "5123"
#define GLTF_UNSIGNED_INT "5125"
#define GLTF_FLOAT "5126"

#define INDICES_PER_BLOCK 1024
#define MOST_ACCESSOR_BYTES (128 + 11 * FR_DECIMAL_SIZE)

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

/* Up to the value of "type". */
FR_JSON_INLINE char *begin_accessor(fr_gltf_range range, fr_output *output)
{
    assert(range.count > 0);
    char *at = fr_json_reserve(output, MOST_ACCESSOR_BYTES);
    at = fr_put_whole(fr_put_text(at, "{\"bufferView\":"), range.start.view);
    at = fr_put_whole(fr_put_text(at, ",\"byteOffset\":"), range.start.offset);
    at = fr_put_whole(fr_put_text(at, ",\"count\":"), range.count);
    return fr_put_text(at, ",\"type\":");
}

/* Closes the array. */
static inline char *put_floats(char *at, const float *values, uint32_t count)
{
    for (uint32_t k = 0; k < count; k++)
        at = fr_put_text(fr_put_float(at, values[k]), ",");
    at[-1] = ']';
    return at;
}

void fr_gltf_accessor_write_floats(fr_gltf_range range, uint32_t width, const float *low, const float *high,
                                   fr_output *output)
{
    assert(width >= 1 && width <= 4);
    char *at = begin_accessor(range, output);
    if (width == 1) {
        at = fr_put_text(at, "\"SCALAR");
    } else {
        at = fr_put_text(at, "\"VEC");
        *at++ = (char)('0' + width);
    }
    at = fr_put_text(at, "\",\"componentType\":" GLTF_FLOAT);
    if (low) {
        at = put_floats(fr_put_text(at, ",\"min\":["), low, width);
        at = put_floats(fr_put_text(at, ",\"max\":["), high, width);
    }
    fr_output_commit(output, fr_put_text(at, "}"));
}

void fr_gltf_accessor_write_indices(fr_gltf_range range, uint32_t vertex_count, fr_output *output)
{
    char *at = fr_put_text(begin_accessor(range, output), "\"SCALAR\",\"componentType\":");
    fr_output_commit(output, fr_gltf_has_short_indices(vertex_count) ? fr_put_text(at, GLTF_UNSIGNED_SHORT "}")
                                                                     : fr_put_text(at, GLTF_UNSIGNED_INT "}"));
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
