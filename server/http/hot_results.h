/* In-memory copies of small results that many clients ask for at once. A reply from one takes a single system call, and
 * a reply from a file ten. A copy lasts a second at most, so the store still sees the use, and eviction takes
 * effect. */
#ifndef SERVER_HTTP_HOT_RESULTS_H
#define SERVER_HTTP_HOT_RESULTS_H

#include <microhttpd.h>

#include "http/coding.h"

typedef struct hot_results hot_results;

/* NULL if memory is short. */
hot_results *hot_results_create(void);

/* No response that it made may be left. It accepts NULL. */
void hot_results_destroy(hot_results *self);

/* Notes that the store has just given this result in this coding. Once that happens often, it is copied. */
void hot_results_note(hot_results *self, const char key[FR_HASH_SIZE], content_coding coding, const blob *result);

/* A response with the whole result and no headers, or NULL. `about` gets the blob, without a descriptor. */
struct MHD_Response *hot_results_respond(hot_results *self, const char key[FR_HASH_SIZE], content_coding coding,
                                         blob *about);

#endif
