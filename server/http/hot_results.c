#include "http/hot_results.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define PERIOD_SECONDS 1.0

enum {
    SLOT_COUNT = 32,
    MOST_BYTES = 256 << 10, /* Of one copy. Larger results are sent from their files. */
    LEAST_ASKS = 16,        /* In one period. */
};

/* The cache is direct-mapped: a key has one possible slot for each coding. These differ, so a slot need not say which
 * coding it holds. */
typedef struct slot {
    char key[FR_HASH_SIZE];
    double until; /* The end of the period in which asks are counted and the copy is served. */
    unsigned ask_count;
    bool is_copied;
    blob about;
    atomic_uint reader_count; /* The bytes are not replaced while a response reads them. */
    char bytes[MOST_BYTES];
} slot;

struct hot_results {
    pthread_mutex_t lock;
    slot slots[SLOT_COUNT];
};

hot_results *hot_results_create(void)
{
    /* The bytes are left untouched, and so take no memory until they are used. */
    hot_results *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        memset(&self->slots[i], 0, offsetof(slot, bytes));
    return self;
}

void hot_results_destroy(hot_results *self)
{
    if (self)
        pthread_mutex_destroy(&self->lock);
    free(self);
}

static slot *slot_for(hot_results *self, const char *key, content_coding coding)
{
    return &self->slots[(strtoul((char[]){key[0], key[1], '\0'}, NULL, 16) + coding) % SLOT_COUNT];
}

static void note_in_slot(slot *own, const char *key, const blob *result, double now)
{
    if (now >= own->until) {
        if (own->reader_count)
            return;
        memcpy(own->key, key, sizeof own->key);
        own->until = now + PERIOD_SECONDS;
        own->ask_count = 0;
        own->is_copied = false;
    }
    if (strcmp(own->key, key) == 0 && ++own->ask_count == LEAST_ASKS) {
        own->is_copied = pread(result->fd, own->bytes, result->size, (off_t)result->start) == (ssize_t)result->size;
        own->about = *result;
        own->about.fd = -1;
    }
}

void hot_results_note(hot_results *self, const char key[FR_HASH_SIZE], content_coding coding, const blob *result)
{
    if (result->size > MOST_BYTES)
        return;
    pthread_mutex_lock(&self->lock);
    note_in_slot(slot_for(self, key, coding), key, result, clock_seconds());
    pthread_mutex_unlock(&self->lock);
}

static void stop_reading(void *bytes)
{
    ((slot *)((char *)bytes - offsetof(slot, bytes)))->reader_count--;
}

struct MHD_Response *hot_results_respond(hot_results *self, const char key[FR_HASH_SIZE], content_coding coding,
                                         blob *about)
{
    slot *own = slot_for(self, key, coding);
    double now = clock_seconds();
    pthread_mutex_lock(&self->lock);
    bool is_held = own->is_copied && now < own->until && strcmp(own->key, key) == 0;
    own->reader_count += is_held;
    pthread_mutex_unlock(&self->lock);
    if (!is_held)
        return NULL;
    *about = own->about;
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback(about->size, own->bytes, stop_reading);
    if (!response)
        stop_reading(own->bytes);
    return response;
}
