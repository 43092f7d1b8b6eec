#include "store/s3_object.h"

#include <assert.h>
#include <inttypes.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

#define FORMAT_VERSION "v1"

static const char *const KIND_PREFIXES[BLOB_KIND_COUNT] = {"meshes", "reports", "results"};

s3_object s3_object_of(blob_kind kind, const char *key)
{
    assert(!blob_is_copy(kind));
    s3_object object = {.kind = kind};
    snprintf(object.key, sizeof object.key, "%s", key);
    snprintf(object.name, sizeof object.name, FORMAT_VERSION "/%s/%.64s", KIND_PREFIXES[kind], key);
    return object;
}

EVP_MD_CTX *s3_hash_start(void)
{
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    if (digest && EVP_DigestInit_ex(digest, EVP_sha256(), NULL))
        return digest;
    EVP_MD_CTX_free(digest);
    return NULL;
}

bool s3_hash_finish(EVP_MD_CTX *digest, char out[FR_HASH_SIZE], problem *error)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    if (!EVP_DigestFinal_ex(digest, bytes, NULL))
        return problem_out_of_memory(error);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool s3_hash_text(const char *text, char out[FR_HASH_SIZE], problem *error)
{
    EVP_MD_CTX *digest = s3_hash_start();
    bool made = digest && EVP_DigestUpdate(digest, text, strlen(text)) ? s3_hash_finish(digest, out, error)
                                                                       : problem_out_of_memory(error);
    EVP_MD_CTX_free(digest);
    return made;
}

bool s3_object_seal(const s3_object *self, const s3_metadata *label, const char *body_hash, char out[FR_HASH_SIZE],
                    problem *error)
{
    char text[512];
    snprintf(text, sizeof text, "%s\n%s\n%" PRIu64 "\n%s", self->name, label->media_type, label->note_size, body_hash);
    return s3_hash_text(text, out, error);
}
