/* A glTF file's typed arrays. Each is described first, so that limits are checked before any data is loaded. */
#ifndef FR_READ_GLTF_ACCESSOR_H
#define FR_READ_GLTF_ACCESSOR_H

#include <assert.h>
#include <string.h>

#include "read/gltf/document.h"

enum {
    FR_GLTF_INT8 = 5120,
    FR_GLTF_UINT8 = 5121,
    FR_GLTF_INT16 = 5122,
    FR_GLTF_UINT16 = 5123,
    FR_GLTF_UINT32 = 5125,
    FR_GLTF_FLOAT = 5126
};

typedef struct fr_gltf_accessor {
    fr_gltf_item item;
    uint32_t count, width; /* Elements, and components in each. */
    uint32_t type, size;   /* Of a component. */
    bool is_normalized;
    const unsigned char *bytes; /* NULL until it is loaded. */
    size_t stride;
} fr_gltf_accessor;

/* The accessor that the member `name` of `owner` refers to, or NULL if there is no such member. */
fr_status fr_gltf_accessor_find(fr_gltf *document, fr_gltf_item owner, const char *name, fr_gltf_accessor **out);

/* Fail unless the accessor suits its role. */
fr_status fr_gltf_accessor_expect(const fr_gltf *document, const fr_gltf_accessor *accessor, const char *role,
                                  uint32_t least_width, uint32_t most_width, uint32_t count);
fr_status fr_gltf_accessor_expect_indices(const fr_gltf *document, const fr_gltf_accessor *accessor);

/* Finds the data, and applies sparse values. Loading again costs nothing. */
fr_status fr_gltf_accessor_load(fr_gltf *document, fr_gltf_accessor *accessor);

/* The value of a component that is not a float. */
double fr_gltf_accessor_widen(const fr_gltf_accessor *accessor, const unsigned char *bytes);

static inline double fr_gltf_accessor_component(const fr_gltf_accessor *accessor, size_t element, size_t component)
{
    assert(accessor->bytes && element < accessor->count);
    const unsigned char *bytes = accessor->bytes + element * accessor->stride + component * accessor->size;
    if (accessor->type != FR_GLTF_FLOAT)
        return fr_gltf_accessor_widen(accessor, bytes);
    float number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

/* Writes the `width` components of an element. */
void fr_gltf_accessor_get(const fr_gltf_accessor *accessor, size_t element, double *out);

static inline uint32_t fr_gltf_accessor_index(const fr_gltf_accessor *accessor, size_t element)
{
    return fr_gltf_unsigned(accessor->bytes + element * accessor->stride, accessor->size);
}

#endif
