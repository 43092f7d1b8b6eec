/* A blob as an object. The body is the content and then the note. A seal in the headers covers the body, the other
 * headers and the object's name. */
#ifndef SERVER_STORE_S3_OBJECT_H
#define SERVER_STORE_S3_OBJECT_H

#include "base/hash.h"
#include "store/s3_transfer.h"

/* A note is held in memory. This bounds what a damaged header can claim. */
#define S3_MOST_NOTE_BYTES (UINT64_C(256) << 20)

typedef struct s3_object {
    blob_kind kind;
    char key[FR_HASH_SIZE];
    char name[S3_NAME_SIZE];
} s3_object;

s3_object s3_object_of(blob_kind kind, const char *key);

bool s3_object_seal(const s3_object *self, const s3_metadata *label, const char *body_hash, char out[FR_HASH_SIZE],
                    problem *error);

#endif
