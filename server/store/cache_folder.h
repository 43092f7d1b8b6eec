/* The names of the cache's files, and what a start makes of those that it finds.
 *
 * A blob is written as a draft, whose name holds its key and is synced while the content is made. So the blob is on
 * stable storage as soon as its content is, and nobody waits for the rename: a start repeats one that was lost. */
#ifndef SERVER_STORE_CACHE_FOLDER_H
#define SERVER_STORE_CACHE_FOLDER_H

#include "store/cache_index.h"

#define DRAFT_PATH_SIZE (CACHE_PATH_SIZE + 32)

/* Paths are relative to the data folder, `root`. */
void cache_path(blob_kind kind, const char *key, char path[CACHE_PATH_SIZE]);
void cache_draft_path(blob_kind kind, const char *key, unsigned long number, char path[DRAFT_PATH_SIZE]);

/* Opens the folder of a kind, and makes it if it is missing. On failure it returns -1 and sets errno. */
int cache_folder_open(int root, blob_kind kind);

/* Fills an empty index, renames the drafts that are whole, and removes the others. Returns 0 or an errno value. */
int cache_folder_scan(int root, cache_index *index);

#endif
