#include "base/hash.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>

EVP_MD_CTX *hash_start(void)
{
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    if (digest && EVP_DigestInit_ex(digest, EVP_sha256(), NULL))
        return digest;
    EVP_MD_CTX_free(digest);
    return NULL;
}

bool hash_finish(EVP_MD_CTX *digest, char out[FR_HASH_SIZE], problem *error)
{
    unsigned char bytes[SHA256_DIGEST_LENGTH];
    if (!EVP_DigestFinal_ex(digest, bytes, NULL))
        return problem_out_of_memory(error);
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool hash_text(const char *text, char out[FR_HASH_SIZE], problem *error)
{
    EVP_MD_CTX *digest = hash_start();
    bool made = digest && EVP_DigestUpdate(digest, text, strlen(text)) ? hash_finish(digest, out, error)
                                                                       : problem_out_of_memory(error);
    EVP_MD_CTX_free(digest);
    return made;
}
