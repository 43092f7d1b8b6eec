/* Blobs on their way to the bucket: in one request or, if they are large, in parts that make the same object. */
#ifndef SERVER_STORE_S3_UPLOAD_H
#define SERVER_STORE_S3_UPLOAD_H

#include "store/s3_client.h"
#include "store/s3_object.h"

bool s3_upload(const s3_object *object, s3_client *client, const blob *content, problem *error);
bool s3_upload_if_missing(const s3_object *object, s3_client *client, const blob *content, problem *error);

#endif
