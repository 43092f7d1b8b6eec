#include "store/spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"

/* Only whole chunks are written, or the disk would get the blocks between them twice. */
#define CHUNK_BYTES ((size_t)256 << 10)

struct spool {
    int fd, folder;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    pool *syncer;       /* One thread. Without it, the work only takes longer. */
    pool_item name_sync, content_sync;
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
    *self = (spool){.fd = fd, .folder = folder, .syncer = pool_create(1, "syncer")};
    self->name_sync = (pool_item){.run = sync_name, .user = self};
    self->content_sync = (pool_item){.run = sync_content, .user = self};
    if (self->syncer)
        pool_submit(self->syncer, &self->name_sync);
    else
        sync_name(self);
    return self;
}

static void write_chunk(spool *self)
{
    for (size_t done = 0; done < self->size && !self->failure;) {
        ssize_t count = write(self->fd, self->chunk + done, self->size - done);
        if (count < 0 && errno != EINTR)
            self->failure = errno;
        done += count > 0 ? (size_t)count : 0;
    }
    self->size = 0;
}

int spool_append(spool *self, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->failure;) {
        size_t room = CHUNK_BYTES - self->size, count = size - done < room ? size - done : room;
        memcpy(self->chunk + self->size, (const char *)bytes + done, count);
        self->size += count;
        done += count;
        if (self->size < CHUNK_BYTES)
            break;
        write_chunk(self);
        if (self->syncer)
            pool_resubmit(self->syncer, &self->content_sync);
    }
    return self->failure;
}

int spool_finish(spool *self)
{
    write_chunk(self);
    if (self->syncer)
        pool_withdraw(self->syncer, &self->content_sync);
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
