/* A stand-in for an S3 bucket on loopback, which holds one object and can be made to misbehave. */
#ifndef TEST_SUPPORT_BUCKET_H
#define TEST_SUPPORT_BUCKET_H

#include <stdatomic.h>

#include "base/buffer.h"

typedef enum bucket_fault {
    BUCKET_WELL,
    BUCKET_MISSING,
    BUCKET_WRONG_KEYS,
    BUCKET_BUSY,
    BUCKET_READ_ONLY,
    BUCKET_BUSY_ONCE, /* Like those below, this spares the probe. */
    BUCKET_SILENT,
    BUCKET_CUTS_BODIES,
} bucket_fault;

typedef struct bucket {
    struct MHD_Daemon *daemon;
    uint16_t port;
    _Atomic bucket_fault fault;
    atomic_int requests, gets, heads, puts, connections,
        silences; /* Probes are not counted, though their connection is. */

    /* The object, which exists if it has a path, and how it was signed. Change them only between requests. */
    char path[256], media_type[64], seal[80], note_size[24], authorization[512], token[64];
    buffer body;
} bucket;

/* Starts a zeroed bucket, or a stopped one on its old port. */
void bucket_start(bucket *self);
void bucket_stop(bucket *self);

#endif
