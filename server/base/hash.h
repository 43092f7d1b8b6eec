/* SHA-256 hashes as text, the names of all that is stored. */
#ifndef SERVER_BASE_HASH_H
#define SERVER_BASE_HASH_H

#include <ctype.h>
#include <openssl/evp.h>

#include "base/problem.h"
#include "fracture.h"

/* Free the digest with EVP_MD_CTX_free. */
EVP_MD_CTX *hash_start(void);
bool hash_finish(EVP_MD_CTX *digest, char out[FR_HASH_SIZE], problem *error);
bool hash_text(const char *text, char out[FR_HASH_SIZE], problem *error);

/* Whether `text` is a hash in either case. If so, `hash` becomes its lower-case form, which is safe in a path. */
static inline bool hash_parse(const char *text, size_t size, char hash[FR_HASH_SIZE])
{
    if (size != FR_HASH_SIZE - 1)
        return false;
    for (size_t i = 0; i < size; i++)
        if (!isxdigit((unsigned char)text[i]))
            return false;
    for (size_t i = 0; i < size; i++)
        hash[i] = (char)tolower((unsigned char)text[i]);
    hash[size] = '\0';
    return true;
}

#endif
