/* One attempt at a signed request to a bucket, and what its reply means. */
#ifndef SERVER_STORE_S3_TRANSFER_H
#define SERVER_STORE_S3_TRANSFER_H

#include <curl/curl.h>
#include <stdatomic.h>

#include "store/blob_store.h"
#include "store/s3_address.h"

#define S3_NAME_SIZE 96
#define S3_QUERY_SIZE 4096
#define S3_UNKNOWN_SIZE UINT64_MAX

typedef enum s3_method {
    S3_GET,
    S3_HEAD,
    S3_PUT,
    S3_POST,
    S3_DELETE
} s3_method;

/* What an object's headers say of its body, which is the content and then the note. */
typedef struct s3_metadata {
    char media_type[BLOB_MEDIA_TYPE_SIZE];
    char seal[FR_HASH_SIZE];
    uint64_t note_size; /* S3_UNKNOWN_SIZE if a reply lacks it. */
} s3_metadata;

/* What PUT or POST sends: `bytes` or, if that is NULL, a span of a file. */
typedef struct s3_body {
    const char *bytes;
    int fd;
    uint64_t offset, size;
    char hash[FR_HASH_SIZE]; /* Not needed for an empty body. */
} s3_body;

typedef struct s3_reply {
    s3_metadata label;
    uint64_t size;   /* S3_UNKNOWN_SIZE without a Content-Length. */
    bool is_framed;  /* If the body had been cut short, that would have shown. */
    bool is_encoded; /* It has a Content-Encoding, as no object of ours does. */
    char etag[128], region[64];
    char document[2048]; /* The start of a body that is no object, without its white space. */
} s3_reply;

typedef struct s3_request {
    s3_method method;
    const char *name;         /* Below the bucket's URL. */
    const char *query;        /* Sorted, escaped and with every '=', since libcurl may sign it as it stands. */
    const s3_metadata *label; /* Of the object that the request creates. */
    s3_body body;
    uint64_t joined_bytes; /* Of parts that the bucket must join before it answers. */
    const char *expected;  /* Text without which a reply is no success, whatever its status. */
    bool cleans_up;        /* It is tried once even after a stop. */

    /* For GET. `restart` comes before each attempt, and the reply's headers are set before the first bytes. */
    void (*restart)(void *user);
    bool (*receive)(void *user, const char *bytes, size_t size, problem *error);
    void *user;

    s3_reply reply;
} s3_request;

typedef enum s3_verdict {
    S3_DONE,
    S3_ABSENT,      /* The object, or the multipart upload. */
    S3_TRANSIENT,   /* Worth another attempt. */
    S3_DENIED,      /* May work once the keys, the settings or the bucket are mended. */
    S3_PERMANENT,   /* This request will never work, though others may. */
    S3_FAILED_HERE, /* The bucket is not at fault. */
} s3_verdict;

/* Sets `error` unless it is done or finds the object absent. Leaves `handle` reset, with its connection open. */
s3_verdict s3_transfer(CURL *handle, const s3_address *address, const atomic_bool *stopping, s3_request *request,
                       problem *error);

#endif
