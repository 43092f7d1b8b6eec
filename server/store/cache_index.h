/* What the disk cache holds, by name and in order of use. The caller does the locking. */
#ifndef SERVER_STORE_CACHE_INDEX_H
#define SERVER_STORE_CACHE_INDEX_H

#include <sys/stat.h>

#include "store/blob_store.h"

#define CACHE_PATH_SIZE 80

typedef struct cache_entry {
    char path[CACHE_PATH_SIZE]; /* First, so that a path can stand for an entry in a search. */
    bool stored;                /* If not, the entry only carries pins. */
    bool verified;              /* `content` is set, and holds for as long as the file is the one below. */
    unsigned pin_count;
    uint64_t file_size, inode;
    uint64_t disk_size; /* Without any hole. */
    struct timespec modified, changed;
    time_t used; /* The access time that the file has, from which the order is restored at start. */
    blob content;
    struct cache_entry *older, *newer;
} cache_entry;

/* A zeroed index is empty. */
typedef struct cache_index {
    void *tree;
    cache_entry *oldest, *newest;
    _Atomic uint64_t stored_bytes; /* May be read without the lock. */
} cache_index;

cache_entry *cache_index_find(const cache_index *self, const char *path);

/* Finds the entry or adds one that is not stored. NULL means that memory is short. */
cache_entry *cache_index_obtain(cache_index *self, const char *path);

/* Notes that the entry is now this file, and most recently used. `content` is NULL unless it was verified. */
void cache_index_store(cache_index *self, cache_entry *entry, const struct stat *file, const blob *content);
void cache_index_touch(cache_index *self, cache_entry *entry);

/* Notes that the entry has no file, and frees it unless it is pinned. */
void cache_index_forget(cache_index *self, cache_entry *entry);
void cache_index_free(cache_index *self);

bool cache_entry_is_file(const cache_entry *entry, const struct stat *file);

#endif
