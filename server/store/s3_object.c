#include "store/s3_object.h"

#include <assert.h>
#include <inttypes.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#include "store/blob_file.h"

#define FORMAT_VERSION "v1"
#define MOST_OBJECT_BYTES (UINT64_C(5) << 30) /* What S3 takes in one request. */
#define CHUNK_BYTES (UINT64_C(256) << 10)

/* A note is held in memory. This bounds what a damaged header can claim. */
#define MOST_NOTE_BYTES (UINT64_C(256) << 20)

static const char *const KIND_PREFIXES[BLOB_KIND_COUNT] = {"meshes", "reports", "results"};

s3_object s3_object_of(blob_kind kind, const char *key)
{
    assert(!blob_is_copy(kind));
    s3_object object = {.kind = kind};
    snprintf(object.key, sizeof object.key, "%s", key);
    snprintf(object.name, sizeof object.name, FORMAT_VERSION "/%s/%.64s", KIND_PREFIXES[kind], key);
    return object;
}

/* ---- Hashes ---- */

static EVP_MD_CTX *start_hash(void)
{
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    if (digest && EVP_DigestInit_ex(digest, EVP_sha256(), NULL))
        return digest;
    EVP_MD_CTX_free(digest);
    return NULL;
}

static bool finish_hash(EVP_MD_CTX *digest, char out[FR_HASH_SIZE], problem *error)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    if (!EVP_DigestFinal_ex(digest, bytes, NULL))
        return problem_out_of_memory(error);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool make_seal(const s3_request *request, const char *body_hash, char out[FR_HASH_SIZE], problem *error)
{
    char text[512];
    snprintf(text, sizeof text, "%s\n%s\n%" PRIu64 "\n%s", request->name, request->label.media_type,
             request->label.note_size, body_hash);
    EVP_MD_CTX *digest = start_hash();
    bool made = digest && EVP_DigestUpdate(digest, text, strlen(text)) ? finish_hash(digest, out, error)
                                                                       : problem_out_of_memory(error);
    EVP_MD_CTX_free(digest);
    return made;
}

static bool hash_body(const blob *content, uint64_t size, char out[FR_HASH_SIZE], problem *error)
{
    EVP_MD_CTX *digest = start_hash();
    buffer chunk = {0};
    bool going = digest || problem_out_of_memory(error);
    for (uint64_t offset = 0; going && offset < size; offset += CHUNK_BYTES) {
        chunk.size = 0;
        going = blob_read(content, offset, size - offset < CHUNK_BYTES ? size - offset : CHUNK_BYTES, &chunk, error) &&
                (EVP_DigestUpdate(digest, chunk.bytes, chunk.size) || problem_out_of_memory(error));
    }
    going = going && finish_hash(digest, out, error);
    buffer_free(&chunk);
    EVP_MD_CTX_free(digest);
    return going;
}

/* ---- Up ---- */

bool s3_object_upload(const s3_object *self, s3_client *client, const blob *content, problem *error)
{
    char body_hash[FR_HASH_SIZE] = "";
    s3_request request = {.method = S3_PUT, .name = self->name, .fd = content->fd, .body_hash = body_hash};
    s3_metadata *label = &request.label;
    label->size = content->size + content->note_size;
    label->note_size = content->note_size;
    memcpy(label->media_type, content->media_type, sizeof label->media_type);
    if (label->size > MOST_OBJECT_BYTES || label->note_size > MOST_NOTE_BYTES)
        return problem_set(error, 507, "disk_full",
                           "The bucket takes at most 5 GiB at once, with a report of at most 256 MiB. "
                           "Send a smaller mesh or ask for fewer fragments.");
    return hash_body(content, label->size, body_hash, error) && make_seal(&request, body_hash, label->seal, error) &&
           s3_client_send(client, &request, error) == BLOB_FOUND;
}

bool s3_object_ensure(const s3_object *self, s3_client *client, const blob *content, problem *error)
{
    s3_request request = {.method = S3_HEAD, .name = self->name};
    blob_lookup found = s3_client_send(client, &request, error);
    if (found == BLOB_FAILED)
        return false;
    const s3_metadata *label = &request.label;
    /* Notes may differ between two makings of one blob. The content does not. */
    bool plausible = found == BLOB_FOUND && *label->seal && label->size - label->note_size == content->size;
    return plausible || s3_object_upload(self, client, content, error);
}

/* ---- Down ---- */

typedef struct download {
    const s3_object *object;
    blob_store *cache;
    s3_request request;
    EVP_MD_CTX *digest;
    blob_writer *writer;
    buffer note;
    uint64_t content_bytes;
    bool damaged;
} download;

static bool start_writer(download *self, problem *error)
{
    const s3_metadata *label = &self->request.label;
    self->damaged = !*label->seal || label->size > MOST_OBJECT_BYTES || label->note_size > label->size ||
                    label->note_size > MOST_NOTE_BYTES;
    if (!self->damaged)
        self->writer =
            self->cache->create(self->cache, self->object->kind, self->object->key, label->media_type, error);
    return self->writer != NULL;
}

static bool receive(void *user, const char *bytes, size_t size, problem *error)
{
    download *self = user;
    if (!self->writer && !start_writer(self, error))
        return false;
    const s3_metadata *label = &self->request.label;
    uint64_t content_left = label->size - label->note_size - self->content_bytes;
    size_t content = size < content_left ? size : content_left;
    self->content_bytes += content;
    self->damaged = self->note.size + (size - content) > label->note_size;
    if (self->damaged)
        return false;
    if (!EVP_DigestUpdate(self->digest, bytes, size) || !buffer_append(&self->note, bytes + content, size - content))
        return problem_out_of_memory(error);
    return self->cache->append(self->writer, bytes, content, error);
}

static bool check_seal(download *self, problem *error)
{
    char body_hash[FR_HASH_SIZE] = "", seal[FR_HASH_SIZE] = "";
    if ((!self->writer && !start_writer(self, error)) || !finish_hash(self->digest, body_hash, error) ||
        !make_seal(&self->request, body_hash, seal, error))
        return false;
    self->damaged = strcmp(seal, self->request.label.seal) != 0;
    return !self->damaged;
}

/* A daemon that has a whole copy then finds the object missing, and uploads it again. */
static void remove_damaged(const s3_object *self, s3_client *client)
{
    problem ignored;
    s3_client_send(client, &(s3_request){.method = S3_DELETE, .name = self->name}, &ignored);
}

blob_lookup s3_object_download(const s3_object *self, s3_client *client, blob_store *cache, blob *out, problem *error)
{
    download state = {.object = self, .cache = cache, .digest = start_hash()};
    if (!state.digest) {
        problem_out_of_memory(error);
        return BLOB_FAILED;
    }
    state.request = (s3_request){.method = S3_GET, .name = self->name, .receive = receive, .user = &state};
    blob_lookup found = s3_client_send(client, &state.request, error);
    if (found == BLOB_FOUND && check_seal(&state, error)) {
        found = cache->commit(state.writer, &state.note, out, error) ? BLOB_FOUND : BLOB_FAILED;
    } else {
        if (state.writer)
            cache->discard(state.writer);
        if (state.damaged)
            remove_damaged(self, client);
        found = found == BLOB_ABSENT || state.damaged ? BLOB_ABSENT : BLOB_FAILED;
    }
    buffer_free(&state.note);
    EVP_MD_CTX_free(state.digest);
    return found;
}
