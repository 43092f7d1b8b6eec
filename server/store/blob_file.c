#include "store/blob_file.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/spool.h"

enum {
    CHUNK_BYTES = 256 << 10,
    DIGEST_BYTES = 16,
};

static const char MAGIC[] = {'F', 'R', 'B', 'L', 'O', 'B', '2'};

typedef struct trailer {
    char magic[sizeof MAGIC];
    uint8_t hole_units; /* Of the hole whose end the content starts in, or 0. */
    uint64_t size, note_size;
    char media_type[BLOB_MEDIA_TYPE_SIZE];
    unsigned char digest[DIGEST_BYTES]; /* Of the key and of every byte from the content's start: see digest_file. */
} trailer;

struct blob_file_writer {
    int fd;
    EVP_CIPHER_CTX *digest;
    EVP_CIPHER_CTX *ahead_digest; /* Has also taken what was written ahead. NULL if that failed. */
    trailer end;
    spool *file;
    uint64_t hole, start, written_bytes;
};

static bool add_to_digest(EVP_CIPHER_CTX *digest, const void *bytes, size_t size)
{
    int unused;
    for (size_t done = 0; done < size; done += CHUNK_BYTES) {
        size_t count = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        if (!EVP_EncryptUpdate(digest, NULL, &unused, (const unsigned char *)bytes + done, (int)count))
            return false;
    }
    return true;
}

/* The checksum is GMAC under a key of zeros, which works like a CRC of 128 bits. It finds damage, not forgery, and is
 * several times as fast as SHA-256. */
static EVP_CIPHER_CTX *start_digest(const char *key)
{
    static const unsigned char zeros[16];
    EVP_CIPHER_CTX *digest = EVP_CIPHER_CTX_new();
    if (digest && EVP_EncryptInit_ex(digest, EVP_aes_128_gcm(), NULL, zeros, zeros) &&
        add_to_digest(digest, key, strlen(key)))
        return digest;
    EVP_CIPHER_CTX_free(digest);
    return NULL;
}

static bool end_digest(EVP_CIPHER_CTX *digest, unsigned char out[DIGEST_BYTES])
{
    int unused;
    return EVP_EncryptFinal_ex(digest, out, &unused) &&
           EVP_CIPHER_CTX_ctrl(digest, EVP_CTRL_AEAD_GET_TAG, DIGEST_BYTES, out) > 0;
}

static int read_all(int fd, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0)
            return EBADMSG;
        if (count < 0 && errno != EINTR)
            return errno;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

static int digest_range(EVP_CIPHER_CTX *digest, int fd, uint64_t start, uint64_t end)
{
    char *chunk = malloc(CHUNK_BYTES);
    int failure = chunk ? 0 : ENOMEM;
    for (uint64_t offset = start; offset < end && !failure; offset += CHUNK_BYTES) {
        size_t count = end - offset < CHUNK_BYTES ? end - offset : CHUNK_BYTES;
        failure = read_all(fd, chunk, count, offset);
        if (!failure && !add_to_digest(digest, chunk, count))
            failure = ENOMEM;
    }
    free(chunk);
    return failure;
}

/* Content that starts behind a hole is taken in the order in which it was written: the lead comes last. `known` bytes
 * are in the digest already. */
static int digest_file(EVP_CIPHER_CTX *digest, int fd, const trailer *layout, uint64_t start, uint64_t end,
                       uint64_t known)
{
    uint64_t lead_end = layout->hole_units * BLOB_HOLE_UNIT_BYTES;
    int failure = digest_range(digest, fd, lead_end + known, end);
    return failure ? failure : digest_range(digest, fd, start, lead_end < end ? lead_end : end);
}

static blob blob_of(int fd, uint64_t start, const trailer *end)
{
    blob described = {.fd = fd, .start = start, .size = end->size, .note_size = end->note_size};
    memcpy(described.media_type, end->media_type, BLOB_MEDIA_TYPE_SIZE - 1);
    return described;
}

blob_file_writer *blob_file_writer_create(int fd, int folder, const char *key, const char *media_type)
{
    blob_file_writer *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->fd = fd;
    memcpy(self->end.magic, MAGIC, sizeof MAGIC);
    snprintf(self->end.media_type, sizeof self->end.media_type, "%s", media_type);
    self->digest = start_digest(key);
    self->ahead_digest = start_digest(key);
    if (self->digest)
        self->file = spool_create(fd, folder);
    if (self->file)
        return self;
    blob_file_writer_free(self);
    return NULL;
}

int blob_file_writer_append(blob_file_writer *self, const void *bytes, size_t size)
{
    self->written_bytes += size;
    int failure = spool_append(self->file, bytes, size);
    return failure || self->start || add_to_digest(self->digest, bytes, size) ? failure : ENOMEM;
}

void blob_file_writer_write_ahead(blob_file_writer *self, size_t hole, const void *bytes, size_t size, bool is_sure)
{
    self->hole = hole;
    spool_write_ahead(self->file, hole, bytes, size, is_sure);
    if (self->ahead_digest && !add_to_digest(self->ahead_digest, bytes, size)) {
        EVP_CIPHER_CTX_free(self->ahead_digest);
        self->ahead_digest = NULL;
    }
}

void blob_file_writer_place(blob_file_writer *self, uint64_t offset)
{
    self->start = spool_place(self->file, offset);
    self->end.hole_units = self->start ? (uint8_t)(self->hole / BLOB_HOLE_UNIT_BYTES) : 0;
}

static int find_digest(blob_file_writer *self)
{
    uint64_t known = self->start && self->ahead_digest ? spool_kept_bytes(self->file) : 0;
    EVP_CIPHER_CTX *digest = known ? self->ahead_digest : self->digest;
    int failure = self->start ? spool_flush(self->file) : 0;
    if (self->start && !failure)
        failure = digest_file(digest, self->fd, &self->end, self->start, self->start + self->written_bytes, known);
    return failure || end_digest(digest, self->end.digest) ? failure : ENOMEM;
}

int blob_file_writer_finish(blob_file_writer *self, const buffer *note, blob *out)
{
    self->end.size = self->written_bytes;
    self->end.note_size = note ? note->size : 0;
    int failure = note ? blob_file_writer_append(self, note->bytes, note->size) : 0;
    if (!failure)
        failure = blob_file_writer_append(self, &self->end, offsetof(trailer, digest));
    if (!failure)
        failure = find_digest(self);
    if (!failure)
        failure = spool_append(self->file, self->end.digest, DIGEST_BYTES);
    if (!failure)
        failure = spool_finish(self->file);
    *out = blob_of(self->fd, self->start, &self->end);
    return failure;
}

void blob_file_writer_free(blob_file_writer *self)
{
    if (!self)
        return;
    spool_free(self->file);
    EVP_CIPHER_CTX_free(self->digest);
    EVP_CIPHER_CTX_free(self->ahead_digest);
    free(self);
}

static int read_digest(int fd, const trailer *layout, uint64_t start, uint64_t end, const char *key,
                       unsigned char out[DIGEST_BYTES])
{
    EVP_CIPHER_CTX *digest = start_digest(key);
    int failure = digest ? digest_file(digest, fd, layout, start, end, 0) : ENOMEM;
    if (!failure && !end_digest(digest, out))
        failure = ENOMEM;
    EVP_CIPHER_CTX_free(digest);
    return failure;
}

int blob_file_verify(int fd, uint64_t file_size, const char *key, blob *out)
{
    trailer end;
    if (file_size < sizeof end)
        return EBADMSG;
    uint64_t payload_size = file_size - sizeof end;
    int failure = read_all(fd, &end, sizeof end, payload_size);
    if (failure)
        return failure;
    if (memcmp(end.magic, MAGIC, sizeof MAGIC) != 0 || end.size > payload_size ||
        end.note_size > payload_size - end.size)
        return EBADMSG;
    uint64_t start = payload_size - end.size - end.note_size;
    unsigned char digest[DIGEST_BYTES];
    failure = read_digest(fd, &end, start, file_size - DIGEST_BYTES, key, digest);
    if (failure)
        return failure;
    *out = blob_of(fd, start, &end);
    return memcmp(digest, end.digest, DIGEST_BYTES) == 0 ? 0 : EBADMSG;
}

bool blob_read(const blob *self, uint64_t offset, uint64_t size, buffer *out, problem *error)
{
    char *bytes = buffer_extend(out, size);
    if (!bytes)
        return problem_out_of_memory(error);
    int failure = read_all(self->fd, bytes, size, self->start + offset);
    return !failure || problem_from_errno(error, failure, "read from the cache");
}
