/* Writes a result made by hand, and finds the parts of its GLB or JSON. */
#ifndef TEST_SUPPORT_WRITTEN_H
#define TEST_SUPPORT_WRITTEN_H

#include <cjson/cJSON.h>
#include <string.h>

#include "support/buffer.h"
#include "support/prisms.h"
#include "support/suite.h"

typedef struct glb {
    cJSON *json;
    const char *binary;
} glb;

static inline const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, name);
    if (!value)
        ck_abort_msg("no member %s", name);
    return value;
}

static inline size_t whole(const cJSON *object, const char *name)
{
    return (size_t)cJSON_GetNumberValue(member(object, name));
}

static inline const cJSON *item(const cJSON *object, const char *name, size_t index)
{
    return cJSON_GetArrayItem(member(object, name), (int)index);
}

static inline double number(const cJSON *object, const char *name, size_t index)
{
    return cJSON_GetNumberValue(item(object, name, index));
}

static inline test_buffer write_all(const test_prisms *prisms)
{
    test_buffer written = {0};
    fr_sink sink = test_buffer_sink(&written);
    ck_assert_int_eq(fr_result_write(&prisms->result, NULL, &sink, NULL), FR_OK);
    return written;
}

static inline glb open_glb(const test_buffer *written)
{
    uint32_t header[5];
    memcpy(header, written->bytes, sizeof header);
    ck_assert_mem_eq(written->bytes, "glTF\2\0\0", 8);
    ck_assert_uint_eq(header[2], written->size);
    ck_assert_uint_eq(header[3] % 4, 0);
    return (glb){cJSON_ParseWithLength(written->bytes + 20, header[3]), written->bytes + 28 + header[3]};
}

static inline const char *accessor_data(const glb *file, const cJSON *accessor, size_t *stride)
{
    const cJSON *view = item(file->json, "bufferViews", whole(accessor, "bufferView"));
    size_t index_size = whole(accessor, "componentType") == 5123 ? 2 : 4;
    *stride = cJSON_HasObjectItem(view, "byteStride") ? whole(view, "byteStride") : index_size;
    ck_assert_uint_eq(whole(accessor, "byteOffset") % 4, 0);
    return file->binary + whole(view, "byteOffset") + whole(accessor, "byteOffset");
}

#endif
