#include "store/spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"

/* Only whole chunks are written, or the disk would get the blocks between them twice. */
#define CHUNK_BYTES ((size_t)128 << 10)

/* The room before what is written ahead, in whole chunks. It holds the JSON of a few thousand fragments. */
#define HOLE_BYTES (32 * CHUNK_BYTES)

struct spool {
    int fd, folder;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    pool *syncer;       /* One thread. Without it, the work only takes longer. */
    pool_item name_sync, content_sync;
    uint64_t ahead_size;
    uint64_t offset; /* Of the chunk, in the file. */
    size_t size;
    char chunk[];
};

static void sync_name(void *user)
{
    spool *self = user;
    if (fsync(self->folder) != 0)
        self->failure = errno;
}

static void sync_content(void *user)
{
    spool *self = user;
    if (!self->failure && fdatasync(self->fd) != 0)
        self->failure = errno;
}

spool *spool_create(int fd, int folder)
{
    spool *self = malloc(sizeof *self + CHUNK_BYTES);
    if (!self)
        return NULL;
    *self = (spool){.fd = fd, .folder = folder, .syncer = pool_create_aside("syncer")};
    self->name_sync = (pool_item){.run = sync_name, .user = self};
    self->content_sync = (pool_item){.run = sync_content, .user = self};
    if (self->syncer)
        pool_submit(self->syncer, &self->name_sync);
    else
        sync_name(self);
    return self;
}

static void write_at(spool *self, const char *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size && !self->failure;) {
        ssize_t count = pwrite(self->fd, bytes + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            self->failure = errno;
        done += count > 0 ? (size_t)count : 0;
    }
}

static void sync_later(spool *self)
{
    if (self->syncer)
        pool_resubmit(self->syncer, &self->content_sync);
}

void spool_write_ahead(spool *self, const void *bytes, size_t size)
{
    write_at(self, bytes, size, HOLE_BYTES + self->ahead_size);
    self->ahead_size += size;
    sync_later(self);
}

uint64_t spool_place(spool *self, uint64_t lead)
{
    if (lead > HOLE_BYTES) /* The bytes then start the file, and cover what was written ahead. */
        self->ahead_size = 0;
    return self->offset = self->ahead_size ? HOLE_BYTES - lead : 0;
}

static void write_chunk(spool *self)
{
    write_at(self, self->chunk, self->size, self->offset);
    self->offset += self->size;
    self->size = 0;
}

/* Takes bytes up to the end of the chunk, or of what was written ahead, and returns how many. */
static size_t take(spool *self, const char *bytes, size_t size)
{
    uint64_t ahead_end = HOLE_BYTES + self->ahead_size;
    if (self->offset >= HOLE_BYTES && self->offset < ahead_end) {
        size = size < ahead_end - self->offset ? size : ahead_end - self->offset;
        self->offset += size;
        return size;
    }
    size_t room = CHUNK_BYTES - self->offset % CHUNK_BYTES - self->size;
    size = size < room ? size : room;
    memcpy(self->chunk + self->size, bytes, size);
    self->size += size;
    if (size == room) {
        write_chunk(self);
        sync_later(self);
    }
    return size;
}

int spool_append(spool *self, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->failure;)
        done += take(self, (const char *)bytes + done, size - done);
    return self->failure;
}

int spool_finish(spool *self)
{
    write_chunk(self);
    if (self->syncer) {
        pool_withdraw(self->syncer, &self->content_sync);
        pool_close(self->syncer);
    }
    sync_content(self);
    pool_destroy(self->syncer); /* Its sync may be the one that is told of a failure. */
    self->syncer = NULL;
    return self->failure;
}

void spool_free(spool *self)
{
    if (!self)
        return;
    self->failure = ECANCELED;
    pool_destroy(self->syncer);
    free(self);
}
