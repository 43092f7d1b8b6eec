#include "store/cache_index.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

cache_entry *cache_index_find(const cache_index *self, const char *path)
{
    cache_entry **node = (cache_entry **)tfind(path, &self->tree, compare_paths);
    return node ? *node : NULL;
}

cache_entry *cache_index_obtain(cache_index *self, const char *path)
{
    cache_entry *entry = cache_index_find(self, path);
    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry);
    if (!entry)
        return NULL;
    snprintf(entry->path, sizeof entry->path, "%s", path);
    if (tsearch(entry, &self->tree, compare_paths))
        return entry;
    free(entry);
    return NULL;
}

/* A file takes whole blocks, which matters for many small ones. */
static uint64_t disk_bytes(const cache_entry *entry)
{
    const uint64_t block = 4096;
    return (entry->disk_size + block - 1) / block * block;
}

static void unlink_entry(cache_index *self, const cache_entry *entry)
{
    *(entry->older ? &entry->older->newer : &self->oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &self->newest) = entry->older;
}

static void take_out(cache_index *self, cache_entry *entry)
{
    if (!entry->stored)
        return;
    unlink_entry(self, entry);
    self->stored_bytes -= disk_bytes(entry);
    entry->stored = false;
}

void cache_index_touch(cache_index *self, cache_entry *entry)
{
    if (entry->stored)
        unlink_entry(self, entry);
    else
        self->stored_bytes += disk_bytes(entry);
    entry->older = self->newest;
    entry->newer = NULL;
    *(self->newest ? &self->newest->newer : &self->oldest) = entry;
    self->newest = entry;
    entry->stored = true;
}

void cache_index_store(cache_index *self, cache_entry *entry, const struct stat *file, const blob *content)
{
    take_out(self, entry);
    entry->verified = content != NULL;
    entry->content = content ? *content : (blob){0};
    entry->file_size = (uint64_t)file->st_size;
    /* Some file systems count the blocks of a new file late, and some have no holes. */
    uint64_t taken = (uint64_t)file->st_blocks * S_BLKSIZE, least = content ? entry->file_size - content->start : 0;
    entry->disk_size = taken < least ? least : taken < entry->file_size ? taken : entry->file_size;
    entry->inode = file->st_ino;
    entry->modified = file->st_mtim;
    entry->changed = file->st_ctim;
    entry->used = file->st_atim.tv_sec;
    cache_index_touch(self, entry);
}

void cache_index_forget(cache_index *self, cache_entry *entry)
{
    take_out(self, entry);
    if (entry->pin_count)
        return;
    tdelete(entry, &self->tree, compare_paths);
    free(entry);
}

void cache_index_free(cache_index *self)
{
    tdestroy(self->tree, free);
    *self = (cache_index){0};
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

bool cache_entry_is_file(const cache_entry *entry, const struct stat *file)
{
    return entry->inode == file->st_ino && entry->file_size == (uint64_t)file->st_size &&
           same_time(entry->modified, file->st_mtim) && same_time(entry->changed, file->st_ctim);
}
