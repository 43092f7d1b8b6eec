#include "store/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/blob_file.h"

#define DRAFT_PREFIX "draft-" /* Part of the data folder's format. */

static const char *const KIND_FOLDERS[BLOB_KIND_COUNT] = {"meshes", "reports", "results", "results", "results"};
static const char *const KIND_ENDINGS[BLOB_KIND_COUNT] = {"", "", "", ".gz", ".zst"};

void cache_path(blob_kind kind, const char *key, char path[CACHE_PATH_SIZE])
{
    snprintf(path, CACHE_PATH_SIZE, "%s/%.64s%s", KIND_FOLDERS[kind], key, KIND_ENDINGS[kind]);
}

void cache_draft_path(blob_kind kind, const char *key, unsigned long number, char path[DRAFT_PATH_SIZE])
{
    snprintf(path, DRAFT_PATH_SIZE, "%s/" DRAFT_PREFIX "%lu-%.64s%s", KIND_FOLDERS[kind], number, key,
             KIND_ENDINGS[kind]);
}

int cache_folder_open(int root, blob_kind kind)
{
    int fd = openat(root, KIND_FOLDERS[kind], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    if ((mkdirat(root, KIND_FOLDERS[kind], 0700) != 0 && errno != EEXIST) || fsync(root) != 0)
        return -1;
    return openat(root, KIND_FOLDERS[kind], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* ---- At the start ---- */

typedef struct found_file {
    char path[CACHE_PATH_SIZE];
    struct stat status;
} found_file;

typedef struct scan {
    int root, folder;
    blob_kind kind;
    buffer found;
} scan;

static bool parse_name(const char *name, blob_kind kind, char key[FR_HASH_SIZE])
{
    size_t size = strcspn(name, ".");
    return strcmp(name + size, KIND_ENDINGS[kind]) == 0 && hash_parse(name, size, key);
}

/* A draft that is whole may have been promised, or may never have been synced. Returns EBADMSG for any other. */
static int keep_draft(const scan *self, const char *name)
{
    char key[FR_HASH_SIZE], path[CACHE_PATH_SIZE];
    if (!parse_name(strrchr(name, '-') + 1, self->kind, key))
        return EBADMSG;
    cache_path(self->kind, key, path);
    int fd = openat(self->folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return EBADMSG;
    struct stat file;
    int failure = fstat(fd, &file) == 0 ? blob_file_verify(fd, (uint64_t)file.st_size, path, &(blob){0}) : errno;
    if (!failure && (fdatasync(fd) != 0 || renameat(self->folder, name, self->root, path) != 0))
        failure = errno;
    close(fd);
    return failure;
}

/* A draft that cannot be judged or renamed just now is left for the next start. */
static int settle_draft(scan *self, const char *name)
{
    if (strncmp(name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0 && !blob_is_copy(self->kind) &&
        keep_draft(self, name) == EBADMSG)
        unlinkat(self->folder, name, 0);
    return 0;
}

/* Also removes a copy whose result is gone. */
static int list_blob(scan *self, const char *name)
{
    char key[FR_HASH_SIZE];
    if (!parse_name(name, self->kind, key))
        return 0;
    if (blob_is_copy(self->kind) && faccessat(self->folder, key, F_OK, 0) != 0) {
        unlinkat(self->folder, name, 0);
        return 0;
    }
    found_file file;
    cache_path(self->kind, key, file.path);
    bool is_there = fstatat(self->folder, name, &file.status, 0) == 0;
    return !is_there || buffer_append(&self->found, &file, sizeof file) ? 0 : ENOMEM;
}

static int visit_folder(scan *self, int (*visit)(scan *, const char *name))
{
    self->folder = cache_folder_open(self->root, self->kind);
    if (self->folder < 0)
        return errno;
    DIR *folder = fdopendir(self->folder);
    if (!folder) {
        close(self->folder);
        return ENOMEM;
    }
    int failure = 0;
    for (const struct dirent *item = readdir(folder); item && !failure; item = readdir(folder))
        failure = visit(self, item->d_name);
    closedir(folder);
    return failure;
}

static int compare_by_use(const void *a, const void *b)
{
    const struct timespec *first = &((const found_file *)a)->status.st_atim;
    const struct timespec *second = &((const found_file *)b)->status.st_atim;
    if (first->tv_sec != second->tv_sec)
        return first->tv_sec < second->tv_sec ? -1 : 1;
    return (first->tv_nsec > second->tv_nsec) - (first->tv_nsec < second->tv_nsec);
}

int cache_folder_scan(int root, cache_index *index)
{
    scan self = {.root = root};
    int failure = 0;
    for (; self.kind < BLOB_KIND_COUNT && !failure; self.kind++) {
        failure = visit_folder(&self, settle_draft);
        if (!failure)
            failure = visit_folder(&self, list_blob);
    }
    found_file *files = (found_file *)self.found.bytes;
    size_t count = self.found.size / sizeof *files;
    if (count)
        qsort(files, count, sizeof *files, compare_by_use);
    for (size_t i = 0; i < count && !failure; i++) {
        cache_entry *entry = cache_index_obtain(index, files[i].path);
        if (entry)
            cache_index_store(index, entry, &files[i].status, NULL);
        else
            failure = ENOMEM;
    }
    buffer_free(&self.found);
    return failure || fsync(root) == 0 ? failure : errno;
}
