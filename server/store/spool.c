#include "store/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"

enum {
    CHUNK_BYTES = 128 << 10,
    CHUNK_COUNT = 16,
    MOST_CHUNKS_PER_PUSH = 8,
};

typedef struct chunk {
    spool *owner;
    pool_item item;
    size_t size;
    char bytes[CHUNK_BYTES];
} chunk;

struct spool {
    int fd, folder;
    fr_sink witness;
    atomic_int failure; /* The system reports a lost write once, so a later sync that succeeds does not clear it. */
    pool *writer;       /* One thread. Without it, the work only takes longer. */
    pool_item name_sync;
    sem_t spare_chunks;
    size_t written_count, next_push;
    chunk *filling;
    chunk chunks[CHUNK_COUNT]; /* A ring. */
};

static void note_failure(spool *self, int number)
{
    int none = 0;
    atomic_compare_exchange_strong(&self->failure, &none, number);
}

static void sync_name(void *user)
{
    spool *self = user;
    if (!self->failure && fsync(self->folder) != 0)
        note_failure(self, errno);
}

static void write_bytes(spool *self, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->failure;) {
        ssize_t count = write(self->fd, bytes + done, size - done);
        if (count < 0 && errno != EINTR)
            note_failure(self, errno);
        done += count > 0 ? (size_t)count : 0;
    }
}

static void write_chunk(spool *self, const chunk *full)
{
    if (!self->failure && !self->witness.write(self->witness.user, full->bytes, full->size))
        note_failure(self, ENOMEM);
    write_bytes(self, full->bytes, full->size);
}

/* A push to the disk costs as much as writing a chunk, so they get rarer as the file grows. Its failure shows in the
 * last sync. */
static void write_behind(void *user)
{
    const chunk *full = user;
    spool *self = full->owner;
    write_chunk(self, full);
    sem_post(&self->spare_chunks);
    if (self->failure || ++self->written_count < self->next_push)
        return;
    sync_file_range(self->fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    size_t pause = self->written_count / CHUNK_COUNT + 1;
    self->next_push = self->written_count + (pause < MOST_CHUNKS_PER_PUSH ? pause : MOST_CHUNKS_PER_PUSH);
}

static void run_behind(spool *self, pool_item *item)
{
    if (self->writer)
        pool_submit(self->writer, item);
    else
        item->run(item->user);
}

static void begin_chunk(spool *self, chunk *next)
{
    next->owner = self;
    next->item = (pool_item){.run = write_behind, .user = next};
    next->size = 0;
    self->filling = next;
}

spool *spool_create(int fd, int folder, fr_sink witness)
{
    spool *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    memset(self, 0, offsetof(spool, chunks));
    if (sem_init(&self->spare_chunks, 0, CHUNK_COUNT - 1) != 0) {
        free(self);
        return NULL;
    }
    self->fd = fd;
    self->folder = folder;
    self->witness = witness;
    self->writer = pool_create(1, "writer");
    self->name_sync = (pool_item){.run = sync_name, .user = self};
    begin_chunk(self, self->chunks);
    run_behind(self, &self->name_sync);
    return self;
}

static void pass_chunk_on(spool *self)
{
    run_behind(self, &self->filling->item);
    while (sem_wait(&self->spare_chunks) != 0) {
    }
    begin_chunk(self, &self->chunks[(self->filling - self->chunks + 1) % CHUNK_COUNT]);
}

int spool_append(spool *self, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->failure;) {
        chunk *open = self->filling;
        size_t room = CHUNK_BYTES - open->size, count = size - done < room ? size - done : room;
        memcpy(open->bytes + open->size, (const char *)bytes + done, count);
        open->size += count;
        done += count;
        if (open->size == CHUNK_BYTES)
            pass_chunk_on(self);
    }
    return self->failure;
}

static void stop_writer(spool *self)
{
    pool_destroy(self->writer);
    self->writer = NULL;
}

int spool_drain(spool *self)
{
    stop_writer(self);
    write_chunk(self, self->filling);
    self->filling->size = 0;
    return self->failure;
}

int spool_finish(spool *self, const void *last, size_t size)
{
    spool_drain(self);
    write_bytes(self, last, size);
    if (!self->failure && fdatasync(self->fd) != 0)
        note_failure(self, errno);
    return self->failure;
}

void spool_free(spool *self)
{
    if (!self)
        return;
    note_failure(self, ECANCELED);
    stop_writer(self);
    sem_destroy(&self->spare_chunks);
    free(self);
}
