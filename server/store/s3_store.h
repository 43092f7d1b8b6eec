/* Blobs in a bucket that several daemons share. Whatever `open` or `commit` gives, the others can fetch. */
#ifndef SERVER_STORE_S3_STORE_H
#define SERVER_STORE_S3_STORE_H

#include "store/blob_store.h"

/* Takes `cache`, and destroys it if it fails. Keys and region come from the AWS_* variables. The bucket need not be
 * within reach yet. Pins and `stored_bytes` concern the cache alone. */
blob_store *s3_store_open(const char *bucket_url, blob_store *cache, problem *error);

/* Makes transfers fail within about a second, now and from now on. Call it before waiting for the store's users. */
void s3_store_stop(blob_store *self);

#endif
