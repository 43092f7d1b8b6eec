/* A mesh and its side files, in memory and as one blob. A zeroed bundle is empty. */
#ifndef SERVER_STORE_BUNDLE_H
#define SERVER_STORE_BUNDLE_H

#include "store/blob_store.h"

typedef struct bundle {
    fr_file *files; /* The mesh comes first. The bundle owns the names and the bytes. */
    size_t count;
} bundle;

/* On success the bundle has taken the bytes and `content` is empty. */
bool bundle_add(bundle *self, const char *name, buffer *content, problem *error);
void bundle_free(bundle *self);

/* Stores the bundle unless it is there already. */
bool bundle_save(const bundle *self, blob_store *store, const char *hash, problem *error);
bool bundle_load(bundle *self, blob_store *store, const char *hash, problem *error);

/* Fails with 404 unless a whole bundle is stored under the hash. */
bool bundle_require(blob_store *store, const char *hash, problem *error);

#endif
