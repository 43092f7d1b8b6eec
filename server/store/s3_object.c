#include "store/s3_object.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_VERSION "v1"

static const char *const KIND_PREFIXES[BLOB_KIND_COUNT] = {"meshes", "reports", "results"};

s3_object s3_object_of(blob_kind kind, const char *key)
{
    assert(!blob_is_copy(kind));
    s3_object object = {.kind = kind};
    snprintf(object.key, sizeof object.key, "%s", key);
    snprintf(object.name, sizeof object.name, FORMAT_VERSION "/%s/%.64s", KIND_PREFIXES[kind], key);
    return object;
}

bool s3_object_seal(const s3_object *self, const s3_metadata *label, const char *body_hash, char out[FR_HASH_SIZE],
                    problem *error)
{
    char text[512];
    snprintf(text, sizeof text, "%s\n%s\n%" PRIu64 "\n%s", self->name, label->media_type, label->note_size, body_hash);
    return hash_text(text, out, error);
}
