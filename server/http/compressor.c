#include "http/compressor.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "base/pool.h"
#include "http/encoder.h"

#define SWEEP_SECONDS 0.1 /* How often deadlines are looked at. */

typedef struct compression {
    compressor *owner;
    char key[FR_HASH_SIZE];
    content_coding coding;
    blob result;
    blob_writer *writer;
    copy_waiter *waiters;
    pool_item item;
    LIST_ENTRY(compression) link;
} compression;

struct compressor {
    blob_store *store;
    pool *threads;
    atomic_bool stopping;
    pthread_mutex_t lock;
    LIST_HEAD(, compression) compressions;
    double next_sweep;
};

/* ---- Waiters ---- */

/* `copy` may be NULL. Each waiter gets a descriptor of its own. */
static void finish_waiters(copy_waiter *waiters, const blob *copy)
{
    for (copy_waiter *next; waiters; waiters = next) {
        next = waiters->next;
        blob own = copy ? *copy : (blob){0};
        own.fd = copy ? fcntl(copy->fd, F_DUPFD_CLOEXEC, 0) : -1;
        waiters->finished(waiters->user, own.fd >= 0 ? &own : NULL);
    }
}

static void move_overdue(copy_waiter **from, double now, copy_waiter **to)
{
    while (*from) {
        copy_waiter *each = *from;
        if (each->deadline > now) {
            from = &each->next;
        } else {
            *from = each->next;
            each->next = *to;
            *to = each;
        }
    }
}

/* A compression that is queued has no thread, so those that run look after the waiters of all. */
static void release_overdue(compressor *self)
{
    copy_waiter *overdue = NULL;
    double now = clock_seconds();
    pthread_mutex_lock(&self->lock);
    if (now >= self->next_sweep) {
        self->next_sweep = now + SWEEP_SECONDS;
        for (compression *each = LIST_FIRST(&self->compressions); each; each = LIST_NEXT(each, link))
            move_overdue(&each->waiters, now, &overdue);
    }
    pthread_mutex_unlock(&self->lock);
    finish_waiters(overdue, NULL);
}

/* ---- One compression ---- */

static bool is_awaited(const compression *self)
{
    pthread_mutex_lock(&self->owner->lock);
    bool awaited = self->waiters != NULL;
    pthread_mutex_unlock(&self->owner->lock);
    return awaited && !self->owner->stopping;
}

static bool keep_going(void *user)
{
    const compression *self = user;
    release_overdue(self->owner);
    return !self->owner->stopping;
}

static bool write_copy(void *user, const void *bytes, size_t size)
{
    const compression *self = user;
    return self->owner->store->append(self->writer, bytes, size, &(problem){0});
}

static bool find_or_make_copy(compression *self, blob *out)
{
    blob_store *store = self->owner->store;
    blob_kind kind = CODINGS[self->coding].kind;
    problem ignored;
    blob_lookup found = store->open(store, kind, self->key, out, &ignored);
    if (found != BLOB_ABSENT)
        return found == BLOB_FOUND;
    self->writer = store->create(store, kind, self->key, self->result.media_type, &ignored);
    if (!self->writer)
        return false;
    if (!encode_blob(&self->result, self->coding, (fr_sink){.write = write_copy, .user = self}, keep_going)) {
        store->discard(self->writer);
        return false;
    }
    bool stored = store->commit(self->writer, NULL, out, &ignored);
    if (stored)
        metrics_count_compression();
    return stored;
}

static void run_compression(void *user)
{
    compression *self = user;
    blob copy;
    bool has_copy = is_awaited(self) && find_or_make_copy(self, &copy);
    pthread_mutex_lock(&self->owner->lock);
    LIST_REMOVE(self, link);
    pthread_mutex_unlock(&self->owner->lock);
    finish_waiters(self->waiters, has_copy ? &copy : NULL);
    if (has_copy)
        close(copy.fd);
    close(self->result.fd);
    free(self);
}

/* Call it under the lock. NULL means that memory or descriptors are short. */
static compression *join_or_start(compressor *self, const char *key, const blob *result, content_coding coding)
{
    for (compression *each = LIST_FIRST(&self->compressions); each; each = LIST_NEXT(each, link))
        if (each->coding == coding && strcmp(each->key, key) == 0)
            return each;
    compression *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return NULL;
    *fresh = (compression){.owner = self, .coding = coding, .result = *result, .item = {run_compression, fresh, NULL}};
    memcpy(fresh->key, key, FR_HASH_SIZE);
    fresh->result.fd = fcntl(result->fd, F_DUPFD_CLOEXEC, 0);
    if (fresh->result.fd < 0) {
        free(fresh);
        return NULL;
    }
    LIST_INSERT_HEAD(&self->compressions, fresh, link);
    pool_submit(self->threads, &fresh->item);
    return fresh;
}

void compressor_submit(compressor *self, const char key[FR_HASH_SIZE], const blob *result, content_coding coding,
                       copy_waiter *waiter)
{
    pthread_mutex_lock(&self->lock);
    compression *shared = self->stopping ? NULL : join_or_start(self, key, result, coding);
    if (shared) {
        waiter->next = shared->waiters;
        shared->waiters = waiter;
    }
    pthread_mutex_unlock(&self->lock);
    if (!shared)
        waiter->finished(waiter->user, NULL);
}

/* ---- Start and end ---- */

compressor *compressor_create(blob_store *store, unsigned thread_count)
{
    compressor *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->store = store;
    pthread_mutex_init(&self->lock, NULL);
    self->threads = pool_create(thread_count, "compressor");
    if (self->threads)
        return self;
    compressor_destroy(self);
    return NULL;
}

void compressor_stop(compressor *self)
{
    self->stopping = true;
}

void compressor_destroy(compressor *self)
{
    if (!self)
        return;
    compressor_stop(self);
    pool_destroy(self->threads);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
