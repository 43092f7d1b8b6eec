/* The embedded blob store. The files are the only record: the index is rebuilt from them at start, and each is checked
 * against its checksum when it is first used and whenever it has changed. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/metrics.h"
#include "store/blob_file.h"
#include "store/cache_folder.h"
#include "store/write_health.h"

/* A hit writes the file's access time at most this often. That counts as a change, so the file is checked again, which
 * finds damage that left no other trace. */
#define USE_RESOLUTION_SECONDS 60

typedef struct disk_store {
    blob_store base;
    int root;
    uint64_t capacity_bytes;
    atomic_ulong draft_count;
    write_health health;
    pool *closer;
    pthread_mutex_t lock; /* Also held while a blob's name comes or goes, so that the index and the folder agree. */
    cache_index index;
} disk_store;

struct blob_writer {
    disk_store *store;
    blob_kind kind;
    int fd, folder;
    blob_file_writer *file;
    char key[FR_HASH_SIZE], draft_path[DRAFT_PATH_SIZE], path[CACHE_PATH_SIZE];
};

/* The entry of a blob that is stored, or NULL. Call it under the lock. */
static cache_entry *stored_entry(const disk_store *self, blob_kind kind, const char *key)
{
    char path[CACHE_PATH_SIZE];
    cache_path(kind, key, path);
    cache_entry *entry = cache_index_find(&self->index, path);
    return entry && entry->stored ? entry : NULL;
}

/* Freeing a large file's blocks is slow. Holding it open puts that off until the lock is released. */
typedef struct removed_files {
    int fds[BLOB_KIND_COUNT];
    unsigned count;
} removed_files;

static void remove_file(disk_store *self, cache_entry *entry, removed_files *removed)
{
    removed->fds[removed->count++] = openat(self->root, entry->path, O_RDONLY | O_CLOEXEC);
    unlinkat(self->root, entry->path, 0);
    cache_index_forget(&self->index, entry);
}

/* Removes a blob and, if it is a result, its copies. Call it under the lock. */
static void remove_blob(disk_store *self, cache_entry *entry, removed_files *removed)
{
    const char *key = entry->path + strcspn(entry->path, "/") + 1;
    if (stored_entry(self, BLOB_RESULT, key) == entry) {
        for (int kind = BLOB_RESULT + 1; kind < BLOB_KIND_COUNT; kind++) {
            cache_entry *copy = stored_entry(self, (blob_kind)kind, key);
            if (copy)
                remove_file(self, copy, removed);
        }
    }
    remove_file(self, entry, removed);
}

static void close_removed(const disk_store *self, const removed_files *removed)
{
    for (unsigned i = 0; i < removed->count; i++)
        close_later(self->closer, removed->fds[i]);
}

/* Evicts one blob if the cache is too full. The newest stays even if it alone is too large, so it can be fetched. */
static bool evict_one(disk_store *self)
{
    pthread_mutex_lock(&self->lock);
    cache_entry *entry = self->index.stored_bytes > self->capacity_bytes ? self->index.oldest : NULL;
    while (entry && entry->pin_count)
        entry = entry->newer;
    bool evicting = entry && entry != self->index.newest;
    removed_files removed = {0};
    if (evicting)
        remove_blob(self, entry, &removed);
    pthread_mutex_unlock(&self->lock);
    close_removed(self, &removed);
    return evicting;
}

static void evict(disk_store *self)
{
    while (evict_one(self))
        metrics_count_eviction();
}

/* ---- Reading ---- */

/* Counts a use and copies the entry as it was before. */
static bool use_entry(disk_store *self, const char *path, time_t now, cache_entry *copy)
{
    pthread_mutex_lock(&self->lock);
    cache_entry *entry = cache_index_find(&self->index, path);
    bool stored = entry && entry->stored;
    if (stored) {
        *copy = *entry;
        cache_index_touch(&self->index, entry);
        if (now - entry->used >= USE_RESOLUTION_SECONDS)
            entry->used = now;
    }
    pthread_mutex_unlock(&self->lock);
    return stored;
}

/* Records what a check of `file` found: its content, or NULL for damage. A file that has replaced it is left alone. */
static void record_check(disk_store *self, const char *path, const struct stat *file, const blob *content)
{
    removed_files removed = {0};
    pthread_mutex_lock(&self->lock);
    cache_entry *entry = cache_index_find(&self->index, path);
    struct stat current;
    bool gone = fstatat(self->root, path, &current, 0) != 0;
    bool same = !gone && file && current.st_ino == file->st_ino;
    if (entry && same && content) {
        cache_index_store(&self->index, entry, file, content);
    } else if (entry && (same || gone)) {
        remove_blob(self, entry, &removed);
    }
    pthread_mutex_unlock(&self->lock);
    close_removed(self, &removed);
}

static blob_lookup read_failure(int number, problem *error)
{
    problem_from_errno(error, number, "read from the cache");
    return BLOB_FAILED;
}

static blob_lookup check_file(disk_store *self, const cache_entry *known, int fd, bool may_wait, blob *out,
                              problem *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return read_failure(errno, error);
    if (known->verified && cache_entry_is_file(known, &file)) {
        *out = known->content;
        out->fd = fd;
        return BLOB_FOUND;
    }
    if (!may_wait)
        return BLOB_SLOW;
    int failure = blob_file_verify(fd, (uint64_t)file.st_size, known->path, out);
    if (failure == ENOMEM)
        return read_failure(failure, error);
    record_check(self, known->path, &file, failure ? NULL : out);
    return failure ? BLOB_ABSENT : BLOB_FOUND;
}

static blob_lookup look_up(disk_store *self, blob_kind kind, const char *key, bool may_wait, blob *out, problem *error)
{
    char path[CACHE_PATH_SIZE];
    cache_path(kind, key, path);
    time_t now = time(NULL);
    cache_entry known;
    if (!use_entry(self, path, now, &known))
        return BLOB_ABSENT;
    int fd = openat(self->root, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno != ENOENT)
        return read_failure(errno, error);
    if (fd < 0) {
        record_check(self, path, NULL, NULL);
        return BLOB_ABSENT;
    }
    if (now - known.used >= USE_RESOLUTION_SECONDS)
        futimens(fd, (struct timespec[]){{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}});
    blob_lookup found = check_file(self, &known, fd, may_wait, out, error);
    if (found != BLOB_FOUND)
        close(fd);
    return found;
}

static blob_lookup open_blob(blob_store *base, blob_kind kind, const char *key, blob *out, problem *error)
{
    return look_up((disk_store *)base, kind, key, true, out, error);
}

static blob_lookup open_at_once(blob_store *base, blob_kind kind, const char *key, blob *out, problem *error)
{
    return look_up((disk_store *)base, kind, key, false, out, error);
}

/* ---- Writing ---- */

/* The daemon works without copies, so they have no say in whether it is ready. */
static void note_write(const blob_writer *writer, bool succeeded)
{
    if (!blob_is_copy(writer->kind))
        write_health_note(&writer->store->health, succeeded);
}

static bool write_failure(const blob_writer *writer, int number, problem *error)
{
    note_write(writer, false);
    return problem_from_errno(error, number, "write to the cache");
}

static void discard(blob_writer *writer)
{
    blob_file_writer_free(writer->file);
    if (writer->fd >= 0) {
        unlinkat(writer->store->root, writer->draft_path, 0);
        close(writer->fd);
    }
    if (writer->folder >= 0)
        close(writer->folder);
    free(writer);
}

/* A copy that does not fit beside its result would be made and evicted again and again. It may be as large. */
static bool has_room_for_copy(disk_store *self, const char *key)
{
    pthread_mutex_lock(&self->lock);
    const cache_entry *result = stored_entry(self, BLOB_RESULT, key);
    bool room = result && result->disk_size <= self->capacity_bytes / 2;
    pthread_mutex_unlock(&self->lock);
    return room;
}

static blob_writer *create_writer(blob_store *base, blob_kind kind, const char *key, const char *media_type,
                                  problem *error)
{
    disk_store *self = (disk_store *)base;
    if (blob_is_copy(kind) && !has_room_for_copy(self, key)) {
        problem_from_errno(error, ENOSPC, "keep a compressed copy");
        return NULL;
    }
    blob_writer *writer = calloc(1, sizeof *writer);
    if (!writer) {
        problem_out_of_memory(error);
        return NULL;
    }
    writer->store = self;
    writer->kind = kind;
    snprintf(writer->key, sizeof writer->key, "%s", key);
    cache_path(kind, key, writer->path);
    cache_draft_path(kind, key, self->draft_count++, writer->draft_path);
    writer->folder = cache_folder_open(self->root, kind); /* Someone may have cleared the cache by removing it. */
    writer->fd = -1;
    if (writer->folder >= 0)
        writer->fd = openat(self->root, writer->draft_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (writer->fd >= 0)
        writer->file = blob_file_writer_create(writer->fd, writer->folder, writer->path, media_type);
    if (writer->file)
        return writer;
    write_failure(writer, writer->fd < 0 ? errno : ENOMEM, error);
    discard(writer);
    return NULL;
}

static bool append(blob_writer *writer, const void *bytes, size_t size, problem *error)
{
    int failure = blob_file_writer_append(writer->file, bytes, size);
    return !failure || write_failure(writer, failure, error);
}

static void write_ahead(blob_writer *writer, size_t hole, const void *bytes, size_t size, bool is_sure)
{
    blob_file_writer_write_ahead(writer->file, hole, bytes, size, is_sure);
}

static void place(blob_writer *writer, uint64_t offset)
{
    blob_file_writer_place(writer->file, offset);
}

static int publish(const blob_writer *writer, const blob *content)
{
    disk_store *self = writer->store;
    /* File times are coarse. Setting this one back lets it show even a write that follows at once. */
    futimens(writer->fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) - 2}});
    struct stat file;
    if (fstat(writer->fd, &file) != 0)
        return errno;
    int replaced =
        openat(self->root, writer->path, O_RDONLY | O_CLOEXEC); /* Held for the same reason as in eviction. */
    pthread_mutex_lock(&self->lock);
    cache_entry *result = blob_is_copy(writer->kind) ? stored_entry(self, BLOB_RESULT, writer->key) : NULL;
    bool orphaned = blob_is_copy(writer->kind) && !result;
    cache_entry *entry = orphaned ? NULL : cache_index_obtain(&self->index, writer->path);
    int failure = orphaned ? ENOENT : ENOMEM;
    if (entry && renameat(self->root, writer->draft_path, self->root, writer->path) == 0) {
        bool described = fstat(writer->fd, &file) == 0; /* Renaming has changed its times. */
        cache_index_store(&self->index, entry, &file, content);
        entry->verified = described;
        failure = 0;
        if (result) /* As the newest, it cannot be evicted to make room for its own copy. */
            cache_index_touch(&self->index, result);
    } else if (entry) {
        failure = errno;
        if (!entry->stored)
            cache_index_forget(&self->index, entry);
    }
    pthread_mutex_unlock(&self->lock);
    close_later(self->closer, replaced);
    return failure;
}

static bool commit(blob_writer *writer, const buffer *note, blob *out, problem *error)
{
    int failure = blob_file_writer_finish(writer->file, note, out);
    if (!failure)
        failure = publish(writer, out);
    if (!failure)
        writer->fd = -1;
    evict(writer->store);
    if (failure)
        write_failure(writer, failure, error);
    else
        note_write(writer, true);
    discard(writer);
    return !failure;
}

/* ---- Pins ---- */

static bool pin(blob_store *base, blob_kind kind, const char *key, problem *error)
{
    disk_store *self = (disk_store *)base;
    char path[CACHE_PATH_SIZE];
    cache_path(kind, key, path);
    pthread_mutex_lock(&self->lock);
    cache_entry *entry = cache_index_obtain(&self->index, path);
    if (entry)
        entry->pin_count++;
    pthread_mutex_unlock(&self->lock);
    return entry || problem_out_of_memory(error);
}

static void unpin(blob_store *base, blob_kind kind, const char *key)
{
    disk_store *self = (disk_store *)base;
    char path[CACHE_PATH_SIZE];
    cache_path(kind, key, path);
    pthread_mutex_lock(&self->lock);
    cache_entry *entry = cache_index_find(&self->index, path);
    if (entry && --entry->pin_count == 0 && !entry->stored)
        cache_index_forget(&self->index, entry);
    pthread_mutex_unlock(&self->lock);
}

/* ---- Figures ---- */

static bool is_ready(blob_store *base)
{
    return write_health_is_good(&((disk_store *)base)->health);
}

static uint64_t stored_bytes(blob_store *base)
{
    return ((disk_store *)base)->index.stored_bytes;
}

/* ---- Start and end ---- */

static void destroy(blob_store *base)
{
    disk_store *self = (disk_store *)base;
    pool_destroy(self->closer);
    cache_index_free(&self->index);
    pthread_mutex_destroy(&self->lock);
    if (self->root >= 0)
        close(self->root);
    free(self);
}

blob_store *disk_store_open(const char *folder, uint64_t capacity_bytes, problem *error)
{
    disk_store *self = calloc(1, sizeof *self);
    if (!self) {
        problem_out_of_memory(error);
        return NULL;
    }
    self->base = (blob_store){open_blob, open_at_once, create_writer, append,   commit,       discard, write_ahead,
                              place,     pin,          unpin,         is_ready, stored_bytes, destroy};
    self->capacity_bytes = capacity_bytes;
    self->closer = pool_create(1, "closer");
    pthread_mutex_init(&self->lock, NULL);
    self->root = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Nothing is evicted here, since the jobs that outlived the last run have not pinned their meshes yet. */
    int failure = self->root < 0 ? errno : cache_folder_scan(self->root, &self->index);
    if (!failure)
        return &self->base;
    problem_from_errno(error, failure, "open the cache under --data");
    destroy(&self->base);
    return NULL;
}
