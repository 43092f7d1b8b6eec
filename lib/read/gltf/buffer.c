/* The bytes behind a glTF file's URIs, buffers and buffer views. */
#include <assert.h>
#include <meshoptimizer.h>
#include <string.h>

#include "read/gltf/document.h"
#include "read/gltf/filter.h"

/* ---- EXT_meshopt_compression and KHR_meshopt_compression ----
 *
 * meshoptimizer checks its streams, but only asserts its arguments, so those are checked here. Its decoders neither
 * allocate nor throw. */

enum {
    MOST_STRIDE = 256,
    MOST_RATIO = 64, /* No stream can hold more: 16 bytes take at least 2 bits. */
    NEWER_ATTRIBUTE_HEADER = 0xa1
};

typedef struct stream {
    int (*decode)(void *out, size_t count, size_t stride, const unsigned char *bytes, size_t size);
    void (*filter)(void *items, size_t count, size_t stride);
    uint32_t count, stride;
} stream;

static fr_status refuse_newer(const fr_gltf *document, fr_gltf_item compression, const char *feature)
{
    return fr_fail(document->builder->context, FR_ERR_MESH, "unsupported_extension",
                   "In the glTF file, bufferViews[%u] uses the meshopt %s, which is not supported. Export it with "
                   "EXT_meshopt_compression (gltfpack -cc), or uncompressed.",
                   compression.index, feature);
}

static fr_status choose_decoder(const fr_gltf *document, fr_gltf_item compression, stream *out)
{
    const char *mode = cJSON_GetStringValue(fr_gltf_member(compression.json, "mode"));
    bool fits = out->stride == 2 || out->stride == 4;
    if (mode && strcmp(mode, "ATTRIBUTES") == 0) {
        out->decode = meshopt_decodeVertexBuffer;
        fits = out->stride > 0 && out->stride <= MOST_STRIDE && out->stride % 4 == 0;
    } else if (mode && strcmp(mode, "TRIANGLES") == 0) {
        out->decode = meshopt_decodeIndexBuffer;
        fits = fits && out->count % 3 == 0;
    } else if (mode && strcmp(mode, "INDICES") == 0) {
        out->decode = meshopt_decodeIndexSequence;
    } else {
        return fr_gltf_fail(document, compression, "has an unknown meshopt \"mode\"");
    }
    if (!fits)
        return fr_gltf_fail(document, compression, "has %u items of %u bytes, which the meshopt mode %s cannot hold",
                            out->count, out->stride, mode);
    return FR_OK;
}

static fr_status choose_filter(const fr_gltf *document, fr_gltf_item compression, stream *out)
{
    const char *name = cJSON_GetStringValue(fr_gltf_member(compression.json, "filter"));
    if (!name || strcmp(name, "NONE") == 0)
        return FR_OK;
    if (strcmp(name, "COLOR") == 0)
        return refuse_newer(document, compression, "filter COLOR");
    if (strcmp(name, "OCTAHEDRAL") == 0 && (out->stride == 4 || out->stride == 8))
        out->filter = fr_filter_octahedral;
    else if (strcmp(name, "QUATERNION") == 0 && out->stride == 8)
        out->filter = fr_filter_quaternion;
    else if (strcmp(name, "EXPONENTIAL") == 0)
        out->filter = meshopt_decodeFilterExp;
    if (!out->filter || out->decode != meshopt_decodeVertexBuffer)
        return fr_gltf_fail(document, compression, "has the meshopt filter \"%.20s\", which does not fit its data",
                            name);
    return FR_OK;
}

/* `compression` is the extension's object, and `packed` the bytes that it points to. */
static fr_status decompress(fr_gltf *document, fr_gltf_item compression, fr_gltf_bytes packed, fr_gltf_bytes *out)
{
    stream data = {0};
    FR_TRY(fr_gltf_whole(document, compression, "count", true, &data.count));
    FR_TRY(fr_gltf_whole(document, compression, "byteStride", true, &data.stride));
    FR_TRY(choose_decoder(document, compression, &data));
    FR_TRY(choose_filter(document, compression, &data));
    if (packed.bytes && packed.size > 0 && packed.bytes[0] == NEWER_ATTRIBUTE_HEADER)
        return refuse_newer(document, compression, "attribute encoding of version 1");
    if ((uint64_t)data.count * data.stride > (uint64_t)packed.size * MOST_RATIO)
        return fr_gltf_fail(document, compression, "states %u items, which its %zu compressed bytes cannot hold",
                            data.count, packed.size);
    FR_TRY(fr_context_check(document->builder->context));
    unsigned char *bytes = fr_arena_array(&document->builder->scratch, data.count, data.stride);
    if (!bytes)
        return FR_ERR_MEMORY;
    if (data.decode(bytes, data.count, data.stride, packed.bytes, packed.size) != 0)
        return fr_gltf_fail(document, compression, "has meshopt data that is damaged");
    if (data.filter)
        data.filter(bytes, data.count, data.stride);
    *out = (fr_gltf_bytes){bytes, (size_t)data.count * data.stride};
    return FR_OK;
}

/* ---- URIs, buffers and views ---- */

/* Of either alphabet, or -1. */
static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    if (c == '+' || c == '-')
        return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

static fr_status decode_base64(fr_gltf *document, fr_gltf_item owner, fr_text text, fr_gltf_bytes *out)
{
    while (text.end > text.start && (text.end[-1] == '=' || fr_text_is_space(text.end[-1])))
        text.end--;
    size_t length = fr_text_size(text), size = 0;
    unsigned char *bytes = fr_arena_array(&document->builder->scratch, length / 4 + 1, 3);
    if (!bytes)
        return FR_ERR_MEMORY;
    uint32_t bits = 0, bit_count = 0;
    for (size_t i = 0; i < length; i++) {
        FR_TRY(fr_gltf_tick(document, i));
        int digit = base64_digit(text.start[i]);
        if (digit < 0 && fr_text_is_space(text.start[i]))
            continue;
        if (digit < 0)
            return fr_gltf_fail(document, owner, "has a data: URI whose base64 is broken at character %zu", i + 1);
        bits = (bits & 0xff) << 6 | (uint32_t)digit;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[size++] = (unsigned char)(bits >> bit_count);
        }
    }
    *out = (fr_gltf_bytes){bytes, size};
    return FR_OK;
}

fr_status fr_gltf_uri(fr_gltf *document, fr_gltf_item owner, const char *uri, fr_gltf_bytes *out)
{
    static const char encoding[] = ";base64";
    fr_text text = {uri, uri + strlen(uri)};
    *out = (fr_gltf_bytes){0};
    if (!fr_text_starts_with(text, "data:")) {
        const fr_file *file;
        FR_TRY(fr_side_file(document->builder, document->source, uri, false, &file));
        if (file)
            *out = (fr_gltf_bytes){file->size ? file->bytes : (const void *)"", file->size};
        return FR_OK;
    }
    const char *comma = strchr(uri, ',');
    if (!comma || (size_t)(comma - uri) < strlen(encoding) ||
        !fr_text_is((fr_text){comma - strlen(encoding), comma}, encoding))
        return fr_gltf_fail(document, owner, "has a data: URI that is not in base64");
    return decode_base64(document, owner, (fr_text){comma + 1, text.end}, out);
}

static fr_status refuse_missing(const fr_gltf *document, fr_gltf_item buffer, const char *uri)
{
    const fr_file *none;
    FR_TRY(fr_side_file(document->builder, document->source, uri, true, &none)); /* Refuses an ambiguous name. */
    for (const char *at = uri; *at; at++)
        if ((*at == '/' || *at == '\\') && at[1])
            uri = at + 1;
    return fr_fail(document->builder->context, FR_ERR_MESH, "missing_file",
                   "The glTF file keeps buffers[%u] in \"%.120s\", which was not sent. Send it along as a side file, "
                   "or export one GLB file.",
                   buffer.index, uri);
}

static fr_status load_buffer(fr_gltf *document, uint32_t index)
{
    fr_gltf_item buffer = fr_gltf_at(&document->buffers, index);
    uint32_t length = 0;
    FR_TRY(fr_gltf_whole(document, buffer, "byteLength", true, &length));
    const char *uri = cJSON_GetStringValue(fr_gltf_member(buffer.json, "uri"));
    fr_gltf_bytes found = index == 0 ? document->binary_chunk : (fr_gltf_bytes){0};
    if (uri && *uri) {
        FR_TRY(fr_gltf_uri(document, buffer, uri, &found));
        if (!found.bytes)
            return refuse_missing(document, buffer, uri);
    }
    if (!found.bytes)
        return fr_gltf_fail(document, buffer, "has neither a \"uri\" nor a binary chunk");
    if (found.size < length)
        return fr_gltf_fail(document, buffer, "is truncated: it states %u bytes, but has %zu", length, found.size);
    document->buffer_bytes[index] = (fr_gltf_bytes){found.bytes, length};
    return FR_OK;
}

/* A view and its compression describe their part of a buffer alike. */
static fr_status find_range(fr_gltf *document, fr_gltf_item range, fr_gltf_bytes *out)
{
    uint32_t index, offset = 0, length = 0;
    FR_TRY(fr_gltf_needed_link(document, range, "buffer", &document->buffers, &index));
    FR_TRY(fr_gltf_whole(document, range, "byteOffset", false, &offset));
    FR_TRY(fr_gltf_whole(document, range, "byteLength", true, &length));
    const fr_gltf_bytes *buffer = &document->buffer_bytes[index];
    if (!buffer->bytes)
        FR_TRY(load_buffer(document, index));
    if (offset > buffer->size || length > buffer->size - offset)
        return fr_gltf_fail(document, range, "takes %u bytes from byte %u of buffers[%u], which has only %zu", length,
                            offset, index, buffer->size);
    *out = (fr_gltf_bytes){buffer->bytes + offset, length};
    return FR_OK;
}

static const cJSON *meshopt_of(const cJSON *object)
{
    const cJSON *extension = fr_gltf_extension(object, "EXT_meshopt_compression");
    return extension ? extension : fr_gltf_extension(object, "KHR_meshopt_compression");
}

static fr_status look_for_buffer(fr_gltf *document, uint32_t index)
{
    const cJSON *buffer = document->buffers.items[index];
    const char *uri = cJSON_GetStringValue(fr_gltf_member(buffer, "uri"));
    bool is_placeholder = cJSON_IsTrue(fr_gltf_member(meshopt_of(buffer), "fallback"));
    fr_gltf_bytes found = index == 0 && !is_placeholder ? document->binary_chunk : (fr_gltf_bytes){0};
    if (uri && *uri)
        FR_TRY(fr_gltf_uri(document, fr_gltf_at(&document->buffers, index), uri, &found));
    uint32_t length = 0;
    FR_TRY(fr_gltf_whole(document, fr_gltf_at(&document->buffers, index), "byteLength", true, &length));
    document->lacks_buffer[index] = !found.bytes || found.size < length;
    if (!document->lacks_buffer[index])
        document->buffer_bytes[index] = (fr_gltf_bytes){found.bytes, length};
    return FR_OK;
}

fr_status fr_gltf_view_is_sent(fr_gltf *document, uint32_t view, bool *is_sent)
{
    double number = cJSON_GetNumberValue(fr_gltf_member(document->views.items[view], "buffer"));
    *is_sent = false;
    if (!(number >= 0 && number < document->buffers.count))
        return FR_OK;
    uint32_t index = (uint32_t)number;
    if (!document->buffer_bytes[index].bytes && !document->lacks_buffer[index])
        FR_TRY(look_for_buffer(document, index));
    *is_sent = !document->lacks_buffer[index];
    return FR_OK;
}

static fr_status load_view(fr_gltf *document, fr_gltf_item view, fr_gltf_bytes *out)
{
    const cJSON *compression = meshopt_of(view.json);
    bool is_plain = !compression;
    if (compression && !document->requires_meshopt)
        FR_TRY(fr_gltf_view_is_sent(document, view.index, &is_plain));
    if (is_plain)
        return find_range(document, view, out);
    fr_gltf_bytes packed;
    FR_TRY(find_range(document, fr_gltf_within(view, compression), &packed));
    return decompress(document, fr_gltf_within(view, compression), packed, out);
}

fr_status fr_gltf_view(fr_gltf *document, uint32_t view, fr_gltf_bytes *out)
{
    assert(view < document->views.count);
    if (!document->view_bytes[view].bytes)
        FR_TRY(load_view(document, fr_gltf_at(&document->views, view), &document->view_bytes[view]));
    *out = document->view_bytes[view];
    return FR_OK;
}
