/* The fuzz targets for stored bundles and for the addresses of stores. Nothing here connects. */
#ifndef FUZZ_STORE_TARGET_H
#define FUZZ_STORE_TARGET_H

#include <sys/mman.h>
#include <unistd.h>

#include "cluster/redis.h"
#include "request_target.h"
#include "store/bundle.h"
#include "store/s3_address.h"

typedef struct fuzz_store {
    blob_store store;
    span content;
} fuzz_store;

static inline blob_lookup fuzz_open_blob(blob_store *store, blob_kind kind, const char *key, blob *out, problem *error)
{
    (void)kind;
    (void)key;
    (void)error;
    span content = ((fuzz_store *)store)->content;
    *out = (blob){.fd = memfd_create("bundle", 0), .size = content.size};
    FUZZ_REQUIRE(write(out->fd, content.text, content.size) == (ssize_t)content.size);
    return BLOB_FOUND;
}

static inline void fuzz_bundle(const uint8_t *bytes, size_t size)
{
    fuzz_store store = {{.open = fuzz_open_blob}, {(const char *)bytes, size}};
    bundle files = {0};
    problem error = {0};
    FUZZ_REQUIRE(bundle_load(&files, &store.store, "", &error) || error.detail[0]);
    for (size_t i = 0; i < files.count; i++)
        FUZZ_REQUIRE(memmem(bytes, size, files.files[i].bytes, files.files[i].size) != NULL);
    bundle_free(&files);
}

/* The input is read as the URL of Redis and as that of a bucket. */
static inline void fuzz_urls(const uint8_t *bytes, size_t size)
{
    static s3_address address;
    if (!getenv("AWS_SECRET_ACCESS_KEY"))
        FUZZ_REQUIRE(setenv("AWS_ACCESS_KEY_ID", "a", 1) == 0 && setenv("AWS_SECRET_ACCESS_KEY", "b", 1) == 0);
    char *url = fuzz_terminated((span){(const char *)bytes, size});
    problem error;
    redis_destroy(redis_open(url, "", &error));
    if (s3_address_read(&address, url, &error))
        FUZZ_REQUIRE(strstr(url, address.url) == url && !strpbrk(address.url, "@?# \r\n"));
    free(url);
}

#endif
