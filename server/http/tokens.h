/* The bearer tokens of --token-file. Only their hashes are kept. */
#ifndef SERVER_HTTP_TOKENS_H
#define SERVER_HTTP_TOKENS_H

#include "base/buffer.h"
#include "base/problem.h"
#include "http/headers.h"

/* A zeroed set is empty. */
typedef struct token_set {
    buffer digests;
} token_set;

/* Fails unless the file has a token. No error quotes the file. */
bool token_set_load(token_set *self, const char *path, problem *error);

/* The time it takes says nothing of the tokens' bytes or lengths, or of which one matched. */
bool token_set_has(const token_set *self, span token);
void token_set_free(token_set *self);

#endif
