/* Signed requests to one bucket, from any thread, with retries. Once the bucket is away, they fail at once until a
 * probe in the background finds it back. */
#ifndef SERVER_STORE_S3_CLIENT_H
#define SERVER_STORE_S3_CLIENT_H

#include "store/s3_transfer.h"

typedef struct s3_client s3_client;

s3_client *s3_client_create(const char *bucket_url, problem *error);

/* BLOB_FOUND stands for any success. To HEAD, a missing bucket looks like a missing object. */
blob_lookup s3_client_send(s3_client *self, s3_request *request, problem *error);

/* Whether the last probes of reading and writing worked, and whether no write was lately denied too. Neither waits. */
bool s3_client_passes_probes(s3_client *self);
bool s3_client_is_ready(s3_client *self);

/* Makes requests fail within about a second, now and from now on. */
void s3_client_stop(s3_client *self);
void s3_client_destroy(s3_client *self);

#endif
