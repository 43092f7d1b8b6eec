#include "store/spool.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/pool.h"
#include "store/blob_store.h"

/* Only whole chunks are written, or the disk would get the blocks between them twice. */
#define CHUNK_BYTES ((size_t)128 << 10)

/* A guess is synced less often, since the disk's interrupts slow the work that it overlaps. */
#define GUESS_SYNC_BYTES (2 * CHUNK_BYTES)

_Static_assert(BLOB_HOLE_UNIT_BYTES % CHUNK_BYTES == 0, "What is written ahead starts a chunk");

struct spool {
    int fd, folder;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    pool *syncer;       /* One thread. Without it, the work only takes longer. */
    pool_item name_sync, content_sync;
    bool is_guessing, has_erred;
    uint64_t hole;      /* The room before what is written ahead. */
    uint64_t sure_size; /* Of what was written ahead, before the guess. */
    uint64_t ahead_end; /* Of what was written ahead, once that has been placed. */
    uint64_t offset;    /* Of the chunk, in the file. */
    size_t size;
    char chunk[];
};

static void sync_name(void *user)
{
    spool *self = user;
    if (fsync(self->folder) != 0)
        self->failure = errno;
}

/* The disk stands idle while this thread waits for a core, which it may share with the one that writes ahead. */
static void begin_syncing(void *user)
{
    machine_prefer_short_turns();
    sync_name(user);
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
    self->name_sync = (pool_item){.run = begin_syncing, .user = self};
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

static void write_chunk(spool *self, const char *bytes)
{
    write_at(self, bytes, self->size, self->offset);
    self->offset += self->size;
    self->size = 0;
}

/* Takes bytes in place of some that were written ahead, and returns how many. */
static size_t confirm(spool *self, const char *bytes, size_t size)
{
    size = size < CHUNK_BYTES ? size : CHUNK_BYTES;
    size = size < self->ahead_end - self->offset ? size : self->ahead_end - self->offset;
    bool is_sure = self->offset + size <= self->hole + self->sure_size;
    if (!is_sure && (pread(self->fd, self->chunk, size, (off_t)self->offset) != (ssize_t)size ||
                     memcmp(self->chunk, bytes, size) != 0)) {
        self->has_erred = true;
        write_at(self, bytes, size, self->offset);
        sync_later(self);
    }
    self->offset += size;
    return size;
}

/* Takes bytes up to the end of the chunk, and returns how many. */
static size_t take(spool *self, const char *bytes, size_t size)
{
    if (self->offset >= self->hole && self->offset < self->ahead_end)
        return confirm(self, bytes, size);
    size_t room = CHUNK_BYTES - self->offset % CHUNK_BYTES - self->size;
    size = size < room ? size : room;
    bool is_whole = size == room && !self->size;
    if (!is_whole)
        memcpy(self->chunk + self->size, bytes, size);
    self->size += size;
    if (size == room) {
        write_chunk(self, is_whole ? bytes : self->chunk);
        if (!self->is_guessing || self->offset % GUESS_SYNC_BYTES == 0)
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

void spool_write_ahead(spool *self, size_t hole, const void *bytes, size_t size, bool is_sure)
{
    self->hole = hole;
    self->is_guessing = !is_sure;
    self->sure_size += is_sure ? size : 0;
    self->offset = self->offset ? self->offset : self->hole;
    spool_append(self, bytes, size);
}

int spool_flush(spool *self)
{
    write_chunk(self, self->chunk);
    return self->failure;
}

/* A lead that is too long starts the file, and what follows it covers what was written ahead. */
uint64_t spool_place(spool *self, uint64_t lead)
{
    spool_flush(self);
    sync_later(self);
    self->ahead_end = self->offset;
    self->is_guessing = false;
    if (lead >= self->hole)
        self->sure_size = 0;
    return self->offset = self->ahead_end && lead < self->hole ? self->hole - lead : 0;
}

uint64_t spool_kept_bytes(const spool *self)
{
    return self->has_erred || self->offset < self->ahead_end ? 0 : self->ahead_end - self->hole;
}

int spool_finish(spool *self)
{
    spool_flush(self);
    if (self->offset < self->ahead_end && ftruncate(self->fd, (off_t)self->offset) != 0)
        self->failure = errno;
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
