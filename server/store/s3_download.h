/* Objects on their way from the bucket to the cache, checked against their seals. */
#ifndef SERVER_STORE_S3_DOWNLOAD_H
#define SERVER_STORE_S3_DOWNLOAD_H

#include "store/s3_client.h"
#include "store/s3_object.h"

/* Commits the object to `cache`. One that is damaged in the bucket is absent. */
blob_lookup s3_download(const s3_object *object, s3_client *client, blob_store *cache, blob *out, problem *error);

#endif
