/* Where a bucket is, and the keys to it. No message repeats the URL or a key. */
#ifndef SERVER_STORE_S3_ADDRESS_H
#define SERVER_STORE_S3_ADDRESS_H

#include "base/problem.h"

#define S3_URL_SIZE 1024

typedef struct s3_address {
    char url[S3_URL_SIZE]; /* With the prefix, without a final slash. */
    char region[64];
    char key_id[256], secret[256];
    char token[8192], ca_bundle[4096]; /* Each may be empty. */
} s3_address;

/* Takes all but the URL from the environment. */
bool s3_address_read(s3_address *out, const char *bucket_url, problem *error);

#endif
