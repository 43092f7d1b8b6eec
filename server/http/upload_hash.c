#include "http/upload_hash.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/pool.h"

enum {
    LEAST_BYTES = 512 << 10,
    STEP_BYTES = 64 << 10,
    MOST_AT_ONCE = 4,
};

struct upload_hash {
    EVP_MD_CTX *state;
    pool *thread;
    pool_item catching_up;
    size_t part; /* The number of the form's part. */
    const char *bytes;
    atomic_size_t size;
    size_t hashed_size;
    atomic_bool abandoned;
};

static atomic_uint live_count;

static void catch_up(void *user)
{
    upload_hash *self = user;
    while (self->hashed_size < self->size && !self->abandoned) {
        size_t left = self->size - self->hashed_size, step = left < STEP_BYTES ? left : STEP_BYTES;
        if (!EVP_DigestUpdate(self->state, self->bytes + self->hashed_size, step))
            self->abandoned = true;
        self->hashed_size += step;
    }
}

/* With room for all that is still to come, the content stays where the thread reads it. */
static upload_hash *start(buffer *content, size_t part, uint64_t bytes_to_come)
{
    upload_hash *self = live_count < MOST_AT_ONCE ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return NULL;
    live_count++;
    self->part = part;
    self->catching_up = (pool_item){.run = catch_up, .user = self};
    self->state = hash_start();
    if (self->state && buffer_reserve(content, bytes_to_come))
        self->thread = pool_create_aside("hasher");
    self->bytes = content->bytes;
    if (self->thread)
        return self;
    upload_hash_free(self);
    return NULL;
}

void upload_hash_follow(upload_hash **self, buffer *body, multipart *form, uint64_t bytes_to_come)
{
    size_t part = *self ? (*self)->part : form->part_count - 1;
    buffer *content = form->part_count ? &form->parts[part].content : body;
    bool is_mesh = !form->part_count || strcmp(form->parts[part].name, "mesh") == 0;
    if (!*self && is_mesh && content->size >= STEP_BYTES && bytes_to_come >= LEAST_BYTES)
        *self = start(content, part, form->pending.size + bytes_to_come);
    upload_hash *own = *self;
    if (!own || own->size == content->size)
        return;
    own->size = content->size;
    pool_resubmit(own->thread, &own->catching_up);
}

void upload_hash_finish(upload_hash *self, const fr_file *file, char hash[FR_HASH_SIZE])
{
    if (!self || file->bytes != self->bytes || file->size != self->size)
        return;
    pool_join(self->thread);
    if (!self->abandoned)
        hash_finish(self->state, hash, &(problem){0});
}

void upload_hash_free(upload_hash *self)
{
    if (!self)
        return;
    self->abandoned = true;
    pool_destroy(self->thread);
    EVP_MD_CTX_free(self->state);
    free(self);
    live_count--;
}
