#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/conveyor.h"

#define MOST_UNPUSHED_BYTES ((uint64_t)1 << 20)

struct spool {
    int fd, folder;
    fr_sink witness;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    pool_item name_sync;
    conveyor *chunks;
    uint64_t written_bytes, unpushed_bytes;
};

static void sync_name(void *user)
{
    spool *self = user;
    if (fsync(self->folder) != 0)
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

/* Starts the writeback. That costs as much as writing a chunk, so it gets rarer as the file grows. Its failure shows in
 * the last sync. */
static void push_to_disk(spool *self)
{
    if (self->unpushed_bytes < MOST_UNPUSHED_BYTES && self->unpushed_bytes < self->written_bytes / 16)
        return;
    sync_file_range(self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    self->unpushed_bytes = 0;
}

static bool write_chunk(void *user, const void *bytes, size_t size)
{
    spool *self = user;
    if (!self->failure && !self->witness.write(self->witness.user, bytes, size))
        self->failure = ENOMEM;
    write_bytes(self, bytes, size);
    self->written_bytes += size;
    self->unpushed_bytes += size;
    if (size == CONVEYOR_CHUNK_BYTES) /* The last sync follows a shorter one at once. */
        push_to_disk(self);
    return !self->failure;
}

spool *spool_create(int fd, int folder, fr_sink witness)
{
    spool *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (spool){.fd = fd, .folder = folder, .witness = witness, .name_sync = {.run = sync_name, .user = self}};
    self->chunks = conveyor_create((fr_sink){write_chunk, self}, &self->name_sync, "writer");
    if (self->chunks)
        return self;
    free(self);
    return NULL;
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
    if (!self->failure && fdatasync(self->fd) != 0)
        self->failure = errno;
    return self->failure;
}

void spool_free(spool *self)
{
    if (self)
        conveyor_free(self->chunks);
    free(self);
}
