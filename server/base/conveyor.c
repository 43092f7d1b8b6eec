#include "base/conveyor.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"

#define CHUNK_BYTES ((size_t)128 << 10)
#define CHUNK_COUNT 16

typedef struct chunk {
    conveyor *owner;
    pool_item item;
    size_t size;
    char bytes[CHUNK_BYTES];
} chunk;

struct conveyor {
    fr_sink sink;
    atomic_bool stopped;
    pool *thread;
    sem_t spare_chunks;
    chunk *filling;
    chunk chunks[CHUNK_COUNT]; /* A ring. */
};

static void deliver(void *user)
{
    const chunk *full = user;
    conveyor *self = full->owner;
    if (!self->stopped && !self->sink.write(self->sink.user, full->bytes, full->size))
        self->stopped = true;
    sem_post(&self->spare_chunks);
}

static void begin_chunk(conveyor *self, chunk *next)
{
    next->owner = self;
    next->item = (pool_item){.run = deliver, .user = next};
    next->size = 0;
    self->filling = next;
}

static void pass_chunk_on(conveyor *self)
{
    if (self->thread)
        pool_submit(self->thread, &self->filling->item);
    else
        deliver(self->filling);
    while (sem_wait(&self->spare_chunks) != 0) {
    }
    begin_chunk(self, &self->chunks[(self->filling - self->chunks + 1) % CHUNK_COUNT]);
}

conveyor *conveyor_create(fr_sink sink, const char *thread_name)
{
    conveyor *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    memset(self, 0, offsetof(conveyor, chunks));
    if (sem_init(&self->spare_chunks, 0, CHUNK_COUNT - 1) != 0) {
        free(self);
        return NULL;
    }
    self->sink = sink;
    self->thread = pool_create(1, thread_name);
    begin_chunk(self, self->chunks);
    return self;
}

bool conveyor_send(conveyor *self, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !self->stopped;) {
        chunk *open = self->filling;
        size_t room = CHUNK_BYTES - open->size, count = size - done < room ? size - done : room;
        memcpy(open->bytes + open->size, (const char *)bytes + done, count);
        open->size += count;
        done += count;
        if (open->size == CHUNK_BYTES)
            pass_chunk_on(self);
    }
    return !self->stopped;
}

bool conveyor_drain(conveyor *self)
{
    pool_destroy(self->thread);
    self->thread = NULL;
    if (self->filling->size)
        pass_chunk_on(self);
    return !self->stopped;
}

void conveyor_free(conveyor *self)
{
    if (!self)
        return;
    self->stopped = true;
    pool_destroy(self->thread);
    sem_destroy(&self->spare_chunks);
    free(self);
}
