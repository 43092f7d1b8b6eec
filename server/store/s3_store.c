/* The bucket is the record. A copy in the cache saves a download, but counts only while the bucket was lately seen to
 * have the object too. Compressed copies of results stay in the cache, since any node can make them. */
#include "store/s3_store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/s3_download.h"
#include "store/s3_upload.h"

#define CONFIRMATION_SECONDS 5
#define MOST_FAILURES 3

/* Names that share a slot push each other out, which costs a request. */
#define CONFIRMATION_SLOTS 4096

typedef struct confirmation {
    char name[S3_NAME_SIZE];
    double until;
    /* In a row. Names that share the slot share the count, so none can reset another's by failing. */
    unsigned failures;
} confirmation;

/* A lock on one object, so that only one thread transfers it and the others find the work done. */
typedef struct object_lock {
    const s3_object *object;
    struct object_lock *next;
} object_lock;

typedef struct s3_store {
    blob_store base;
    blob_store *cache;
    s3_client *client;
    pthread_mutex_t lock;
    pthread_cond_t turn_ended;
    object_lock *object_locks;
    confirmation confirmations[CONFIRMATION_SLOTS];
} s3_store;

typedef struct s3_writer {
    s3_store *store;
    s3_object object;
    blob_writer *local;
} s3_writer;

/* ---- Confirmations and object_locks ---- */

static confirmation *slot_of(s3_store *self, const s3_object *object)
{
    size_t hash = 0;
    for (const char *at = object->name; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    return &self->confirmations[hash % CONFIRMATION_SLOTS];
}

static bool is_confirmed(s3_store *self, const s3_object *object)
{
    const confirmation *slot = slot_of(self, object);
    pthread_mutex_lock(&self->lock);
    bool confirmed = strcmp(slot->name, object->name) == 0 && clock_seconds() < slot->until;
    pthread_mutex_unlock(&self->lock);
    return confirmed;
}

static void confirm(s3_store *self, const s3_object *object)
{
    confirmation *slot = slot_of(self, object);
    pthread_mutex_lock(&self->lock);
    memcpy(slot->name, object->name, sizeof slot->name);
    slot->until = clock_seconds() + CONFIRMATION_SECONDS;
    slot->failures = 0;
    pthread_mutex_unlock(&self->lock);
}

/* Workers hand a job back when storage is unavailable. If one object keeps failing while the probes work, the error
 * becomes one that ends the job. */
static void count_failure(s3_store *self, const s3_object *object, problem *error)
{
    if (strcmp(error->code, "storage_unavailable") != 0 || !s3_client_passes_probes(self->client))
        return;
    pthread_mutex_lock(&self->lock);
    unsigned failures = ++slot_of(self, object)->failures;
    pthread_mutex_unlock(&self->lock);
    problem last = *error;
    if (failures >= MOST_FAILURES)
        problem_set(error, 500, "storage_failed", "The transfer of %s has failed %u times. %s", object->name, failures,
                    last.detail);
}

/* The link that leads to the object's object_lock, or the end of the list. */
static object_lock **link_to(s3_store *self, const s3_object *object)
{
    object_lock **link = &self->object_locks;
    while (*link && strcmp((*link)->object->name, object->name) != 0)
        link = &(*link)->next;
    return link;
}

static void lock_object(s3_store *self, object_lock *mine)
{
    pthread_mutex_lock(&self->lock);
    while (*link_to(self, mine->object))
        pthread_cond_wait(&self->turn_ended, &self->lock);
    *link_to(self, mine->object) = mine;
    pthread_mutex_unlock(&self->lock);
}

static void unlock_object(s3_store *self, const object_lock *mine)
{
    pthread_mutex_lock(&self->lock);
    *link_to(self, mine->object) = mine->next;
    pthread_cond_broadcast(&self->turn_ended);
    pthread_mutex_unlock(&self->lock);
}

/* ---- Reading ---- */

static blob_lookup open_at_once(blob_store *base, blob_kind kind, const char *key, blob *out, problem *error)
{
    s3_store *self = (s3_store *)base;
    if (blob_is_copy(kind))
        return self->cache->open_at_once(self->cache, kind, key, out, error);
    s3_object object = s3_object_of(kind, key);
    if (!is_confirmed(self, &object))
        return BLOB_SLOW;
    blob_lookup found = self->cache->open_at_once(self->cache, kind, key, out, error);
    return found == BLOB_ABSENT ? BLOB_SLOW : found;
}

static blob_lookup open_in_turn(s3_store *self, const s3_object *object, blob *out, problem *error)
{
    blob_lookup found = self->cache->open(self->cache, object->kind, object->key, out, error);
    if (found == BLOB_FAILED || (found == BLOB_FOUND && is_confirmed(self, object)))
        return found;
    if (found == BLOB_ABSENT) {
        found = s3_download(object, self->client, self->cache, out, error);
    } else if (!s3_upload_if_missing(object, self->client, out, error)) {
        close(out->fd);
        found = BLOB_FAILED;
    }
    if (found == BLOB_FOUND)
        confirm(self, object);
    else if (found == BLOB_FAILED)
        count_failure(self, object, error);
    return found;
}

static blob_lookup open_blob(blob_store *base, blob_kind kind, const char *key, blob *out, problem *error)
{
    s3_store *self = (s3_store *)base;
    if (blob_is_copy(kind))
        return self->cache->open(self->cache, kind, key, out, error);
    blob_lookup found = open_at_once(base, kind, key, out, error);
    if (found != BLOB_SLOW)
        return found;
    s3_object object = s3_object_of(kind, key);
    object_lock mine = {.object = &object};
    lock_object(self, &mine);
    found = open_in_turn(self, &object, out, error);
    unlock_object(self, &mine);
    return found;
}

/* ---- Writing ---- */

static blob_writer *create_writer(blob_store *base, blob_kind kind, const char *key, const char *media_type,
                                  problem *error)
{
    s3_store *self = (s3_store *)base;
    s3_writer *writer = malloc(sizeof *writer);
    if (!writer) {
        problem_out_of_memory(error);
        return NULL;
    }
    s3_object object = blob_is_copy(kind) ? (s3_object){.kind = kind} : s3_object_of(kind, key);
    *writer = (s3_writer){self, object, self->cache->create(self->cache, kind, key, media_type, error)};
    if (writer->local)
        return (blob_writer *)writer;
    free(writer);
    return NULL;
}

static bool append(blob_writer *base, const void *bytes, size_t size, problem *error)
{
    const s3_writer *writer = (s3_writer *)base;
    return writer->store->cache->append(writer->local, bytes, size, error);
}

static void write_ahead(blob_writer *base, size_t hole, const void *bytes, size_t size, bool is_sure)
{
    const s3_writer *writer = (s3_writer *)base;
    writer->store->cache->write_ahead(writer->local, hole, bytes, size, is_sure);
}

static void place(blob_writer *base, uint64_t offset)
{
    const s3_writer *writer = (s3_writer *)base;
    writer->store->cache->place(writer->local, offset);
}

static void discard(blob_writer *base)
{
    s3_writer *writer = (s3_writer *)base;
    writer->store->cache->discard(writer->local);
    free(writer);
}

/* After a failed upload the copy stays in the cache, unconfirmed, and the next `open` tries again. */
static bool commit_and_upload(const s3_writer *writer, const buffer *note, blob *out, problem *error)
{
    s3_store *self = writer->store;
    object_lock mine = {.object = &writer->object};
    lock_object(self, &mine);
    bool cached = self->cache->commit(writer->local, note, out, error);
    bool stored = cached && s3_upload(&writer->object, self->client, out, error);
    if (stored) {
        confirm(self, &writer->object);
    } else if (cached) {
        close(out->fd);
        out->fd = -1;
        count_failure(self, &writer->object, error);
    }
    unlock_object(self, &mine);
    return stored;
}

static bool commit(blob_writer *base, const buffer *note, blob *out, problem *error)
{
    s3_writer *writer = (s3_writer *)base;
    bool stored = blob_is_copy(writer->object.kind) ? writer->store->cache->commit(writer->local, note, out, error)
                                                    : commit_and_upload(writer, note, out, error);
    free(writer);
    return stored;
}

/* ---- What the cache answers ---- */

static bool pin(blob_store *base, blob_kind kind, const char *key, problem *error)
{
    blob_store *cache = ((s3_store *)base)->cache;
    return cache->pin(cache, kind, key, error);
}

static void unpin(blob_store *base, blob_kind kind, const char *key)
{
    blob_store *cache = ((s3_store *)base)->cache;
    cache->unpin(cache, kind, key);
}

static bool is_ready(blob_store *base)
{
    s3_store *self = (s3_store *)base;
    return s3_client_is_ready(self->client) && self->cache->is_ready(self->cache);
}

static uint64_t stored_bytes(blob_store *base)
{
    blob_store *cache = ((s3_store *)base)->cache;
    return cache->stored_bytes(cache);
}

/* ---- Start and end ---- */

void s3_store_stop(blob_store *self)
{
    s3_client_stop(((s3_store *)self)->client);
}

static void destroy(blob_store *base)
{
    s3_store *self = (s3_store *)base;
    if (self->client)
        s3_client_destroy(self->client);
    self->cache->destroy(self->cache);
    pthread_cond_destroy(&self->turn_ended);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

blob_store *s3_store_open(const char *bucket_url, blob_store *cache, problem *error)
{
    s3_store *self = calloc(1, sizeof *self);
    if (!self) {
        cache->destroy(cache);
        problem_out_of_memory(error);
        return NULL;
    }
    self->base = (blob_store){open_blob, open_at_once, create_writer, append,   commit,       discard, write_ahead,
                              place,     pin,          unpin,         is_ready, stored_bytes, destroy};
    self->cache = cache;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->turn_ended, NULL);
    self->client = s3_client_create(bucket_url, error);
    if (self->client)
        return &self->base;
    destroy(&self->base);
    return NULL;
}
