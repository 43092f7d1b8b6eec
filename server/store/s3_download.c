#include "store/s3_download.h"

#include <string.h>

#define MOST_READS 3

typedef struct download {
    const s3_object *object;
    blob_store *cache;
    s3_request request;
    EVP_MD_CTX *digest;
    blob_writer *writer;
    uint64_t received_bytes;
    buffer tail;             /* Bytes that may yet turn out to be the note, since a reply need not state its length. */
    char seal[FR_HASH_SIZE]; /* Of what has arrived. */
} download;

static void restart(void *user)
{
    download *self = user;
    if (self->writer)
        self->cache->discard(self->writer);
    self->writer = NULL;
    EVP_MD_CTX_free(self->digest);
    self->digest = NULL;
    buffer_free(&self->tail);
    self->received_bytes = 0;
}

/* Moves all but a note's length from the tail to the cache. */
static bool write_content(download *self, problem *error)
{
    const s3_metadata *label = &self->request.reply.label;
    if (!self->writer)
        self->writer =
            self->cache->create(self->cache, self->object->kind, self->object->key, label->media_type, error);
    if (!self->writer)
        return false;
    if (self->tail.size <= label->note_size)
        return true;
    size_t size = self->tail.size - label->note_size;
    bool written = self->cache->append(self->writer, self->tail.bytes, size, error);
    buffer_drop_front(&self->tail, size);
    return written;
}

static bool receive(void *user, const char *bytes, size_t size, problem *error)
{
    download *self = user;
    if (!self->digest)
        self->digest = hash_start();
    if (!self->digest || !EVP_DigestUpdate(self->digest, bytes, size))
        return problem_out_of_memory(error);
    const s3_metadata *label = &self->request.reply.label;
    self->received_bytes += size;
    if (!size || !*label->seal || label->note_size > S3_MOST_NOTE_BYTES)
        return true;
    if (!buffer_append(&self->tail, bytes, size))
        return problem_out_of_memory(error);
    /* Waiting for twice the note keeps the copying linear. */
    return self->tail.size < 2 * label->note_size || write_content(self, error);
}

static blob_lookup read_once(download *self, s3_client *client, problem *error)
{
    blob_lookup found = s3_client_send(client, &self->request, error);
    if (found != BLOB_FOUND)
        return found;
    char body_hash[FR_HASH_SIZE] = "";
    bool sealed = receive(self, "", 0, error) && hash_finish(self->digest, body_hash, error) &&
                  s3_object_seal(self->object, &self->request.reply.label, body_hash, self->seal, error);
    return sealed ? BLOB_FOUND : BLOB_FAILED;
}

static blob_lookup commit(download *self, blob *out, problem *error)
{
    if (!write_content(self, error))
        return BLOB_FAILED;
    blob_writer *writer = self->writer;
    self->writer = NULL;
    return self->cache->commit(writer, &self->tail, out, error) ? BLOB_FOUND : BLOB_FAILED;
}

/* A proxy may cut or rewrite a reply in the same way each time. Our media types have no parameters. */
static bool may_be_altered(const download *self, s3_client *client)
{
    const s3_reply *got = &self->request.reply;
    if (!got->is_framed || got->is_encoded || strchr(got->label.media_type, ';'))
        return true;
    s3_request check = {.method = S3_HEAD, .name = self->object->name};
    problem ignored;
    return s3_client_send(client, &check, &ignored) != BLOB_FOUND ||
           strcmp(check.reply.label.seal, got->label.seal) != 0 ||
           (check.reply.size != S3_UNKNOWN_SIZE && check.reply.size != self->received_bytes);
}

/* A daemon that has a whole copy then finds the object missing, and uploads it again. It does so anyway for one that
 * lacks a header, which a proxy may have dropped. */
static void remove_damaged(const download *self, s3_client *client)
{
    const s3_metadata *label = &self->request.reply.label;
    problem ignored;
    if (*label->seal && label->note_size != S3_UNKNOWN_SIZE)
        s3_client_send(client, &(s3_request){.method = S3_DELETE, .name = self->object->name}, &ignored);
}

/* The fault is the bucket's only if two reads in a row give the same wrong bytes. */
static blob_lookup read_until_sure(download *self, s3_client *client, blob *out, problem *error)
{
    const s3_reply *reply = &self->request.reply;
    char last_seal[FR_HASH_SIZE] = "";
    for (int reads = 0; reads < MOST_READS; reads++) {
        blob_lookup found = read_once(self, client, error);
        if (found != BLOB_FOUND)
            return found;
        if (strcmp(self->seal, reply->label.seal) == 0 && reply->label.note_size <= S3_MOST_NOTE_BYTES)
            return commit(self, out, error);
        if (strcmp(self->seal, last_seal) == 0 && !may_be_altered(self, client)) {
            remove_damaged(self, client);
            return BLOB_ABSENT;
        }
        memcpy(last_seal, self->seal, sizeof last_seal);
    }
    problem_set(error, 503, "storage_unavailable",
                "An object is altered on its way from the bucket. Check the network and any proxy.");
    return BLOB_FAILED;
}

blob_lookup s3_download(const s3_object *object, s3_client *client, blob_store *cache, blob *out, problem *error)
{
    download self = {.object = object, .cache = cache};
    self.request =
        (s3_request){.method = S3_GET, .name = object->name, .restart = restart, .receive = receive, .user = &self};
    blob_lookup found = read_until_sure(&self, client, out, error);
    restart(&self);
    return found;
}
