/* Hashes a large mesh on another thread while it arrives. It only saves time: whatever it leaves undone, for lack of
 * memory or because others have the threads, is hashed with the job's key. */
#ifndef SERVER_HTTP_UPLOAD_HASH_H
#define SERVER_HTTP_UPLOAD_HASH_H

#include "http/multipart.h"

typedef struct upload_hash upload_hash;

/* Catches up with the raw `body`, or with a `mesh` part of `form`. `*self` starts as NULL. `bytes_to_come` is the
 * rest of Content-Length, or 0 without one. The content must not be freed before the hash is. */
void upload_hash_follow(upload_hash **self, buffer *body, multipart *form, uint64_t bytes_to_come);

/* Sets `hash` if the bytes that were followed are `file`. Both accept NULL. */
void upload_hash_finish(upload_hash *self, const fr_file *file, char hash[FR_HASH_SIZE]);
void upload_hash_free(upload_hash *self);

#endif
