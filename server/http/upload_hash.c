#include "http/upload_hash.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/conveyor.h"
#include "base/hash.h"

enum {
    LEAST_BYTES = 512 << 10,
    MOST_AT_ONCE = 4,
};

struct upload_hash {
    EVP_MD_CTX *state;
    conveyor *chunks;
    size_t part;       /* The number of the form's part. */
    const char *bytes; /* Where the content was last seen. */
    size_t size;
};

static atomic_uint live_count;

static bool add_to_hash(void *state, const void *bytes, size_t size)
{
    return EVP_DigestUpdate(state, bytes, size);
}

static upload_hash *start(size_t part)
{
    upload_hash *self = live_count < MOST_AT_ONCE ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return NULL;
    live_count++;
    self->part = part;
    self->state = hash_start();
    if (self->state)
        self->chunks = conveyor_create((fr_sink){add_to_hash, self->state}, NULL, "hasher");
    if (self->chunks)
        return self;
    upload_hash_free(self);
    return NULL;
}

void upload_hash_follow(upload_hash **self, const buffer *body, const multipart *form)
{
    size_t part = *self ? (*self)->part : form->part_count - 1;
    const buffer *content = form->part_count ? &form->parts[part].content : body;
    /* A late start would have the event thread wait until the hash had caught up. */
    bool is_due = content->size >= LEAST_BYTES && content->size < 2 * (size_t)LEAST_BYTES;
    if (!*self && is_due && (!form->part_count || strcmp(form->parts[part].name, "mesh") == 0))
        *self = start(part);
    upload_hash *own = *self;
    if (!own)
        return;
    conveyor_send(own->chunks, content->bytes + own->size, content->size - own->size);
    own->bytes = content->bytes;
    own->size = content->size;
}

void upload_hash_finish(upload_hash *self, const fr_file *file, char hash[FR_HASH_SIZE])
{
    if (self && file->bytes == self->bytes && file->size == self->size && conveyor_drain(self->chunks))
        hash_finish(self->state, hash, &(problem){0});
}

void upload_hash_free(upload_hash *self)
{
    if (!self)
        return;
    conveyor_free(self->chunks);
    EVP_MD_CTX_free(self->state);
    free(self);
    live_count--;
}
