#include "store/spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/conveyor.h"
#include "base/pool.h"

#define BYTES_PER_SYNC (512 << 10)

struct spool {
    int fd, folder;
    fr_sink witness;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    conveyor *chunks;
    pool *syncer; /* One thread. Without it, the work only takes longer. */
    pool_item name_sync, content_sync;
    size_t unsynced_bytes;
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

static void write_bytes(spool *self, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->failure;) {
        ssize_t count = write(self->fd, bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            self->failure = errno;
        done += count > 0 ? (size_t)count : 0;
    }
}

static bool write_chunk(void *user, const void *bytes, size_t size)
{
    spool *self = user;
    if (!self->failure && !self->witness.write(self->witness.user, bytes, size))
        self->failure = ENOMEM;
    write_bytes(self, bytes, size);
    self->unsynced_bytes += size;
    if (self->syncer && self->unsynced_bytes >= BYTES_PER_SYNC) {
        self->unsynced_bytes = 0;
        pool_withdraw(self->syncer, &self->content_sync); /* One that has not begun serves for both. */
        pool_submit(self->syncer, &self->content_sync);
    }
    return !self->failure;
}

spool *spool_create(int fd, int folder, fr_sink witness)
{
    spool *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (spool){.fd = fd, .folder = folder, .witness = witness};
    self->name_sync = (pool_item){.run = sync_name, .user = self};
    self->content_sync = (pool_item){.run = sync_content, .user = self};
    self->chunks = conveyor_create((fr_sink){write_chunk, self}, "writer");
    if (!self->chunks) {
        free(self);
        return NULL;
    }
    self->syncer = pool_create(1, "syncer");
    if (self->syncer)
        pool_submit(self->syncer, &self->name_sync);
    else
        sync_name(self);
    return self;
}

int spool_append(spool *self, const void *bytes, size_t size)
{
    conveyor_send(self->chunks, bytes, size);
    return self->failure;
}

int spool_drain(spool *self)
{
    conveyor_drain(self->chunks);
    return self->failure;
}

int spool_finish(spool *self, const void *last, size_t size)
{
    spool_drain(self);
    write_bytes(self, last, size);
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
    conveyor_free(self->chunks);
    pool_destroy(self->syncer);
    free(self);
}
