/* A blob as an object. The body is the content and then the note. A seal in the headers covers the body, the other
 * headers and the object's name. */
#ifndef SERVER_STORE_S3_OBJECT_H
#define SERVER_STORE_S3_OBJECT_H

#include "store/s3_client.h"

typedef struct s3_object {
    blob_kind kind;
    char key[FR_HASH_SIZE];
    char name[S3_NAME_SIZE];
} s3_object;

s3_object s3_object_of(blob_kind kind, const char *key);

bool s3_object_upload(const s3_object *self, s3_client *client, const blob *content, problem *error);

/* Uploads `content` unless the bucket has the object. */
bool s3_object_ensure(const s3_object *self, s3_client *client, const blob *content, problem *error);

/* Commits the object to `cache`. A damaged one is absent. */
blob_lookup s3_object_download(const s3_object *self, s3_client *client, blob_store *cache, blob *out, problem *error);

#endif
