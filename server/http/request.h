/* One request, from its headers to its reply. One thread has it at a time: an event thread, or, while it is deferred,
 * whichever thread was handed it. Each request gets exactly one reply, after which it must not be touched. */
#ifndef SERVER_HTTP_REQUEST_H
#define SERVER_HTTP_REQUEST_H

#include <microhttpd.h>

#include "base/pool.h"
#include "http/compressor.h"
#include "http/headers.h"
#include "http/multipart.h"
#include "http/trace.h"
#include "http/upload_hash.h"
#include "service.h"

typedef struct request request;
typedef void (*request_handler)(request *self);

typedef enum request_state {
    REQUEST_RECEIVING,
    REQUEST_DEFERRED, /* The connection is suspended until the reply is set. */
    REQUEST_ANSWERED,
} request_state;

/* How a result is to be sent, kept while the request waits for a compressed copy. */
typedef struct delivery {
    content_coding coding;
    bool takes_plain, is_download, is_miss;
    phase_times times; /* Of a miss. */
    blob result;
    copy_waiter waiter;
} delivery;

struct request {
    struct http_server *server;
    struct watchdog *watchdog;
    struct hot_results *hot;
    compressor *compressor;
    const service *app;
    struct MHD_Connection *connection;
    request_state state;
    const struct route *route;
    char subject[FR_HASH_SIZE + sizeof "-gzip"]; /* What the route's `*` matched, cut off if longer than any name. */

    uint64_t declared_bytes, received_bytes;
    uint64_t held_bytes; /* Of the body, as the watchdog has counted them. */
    problem refusal;     /* Found while the body was arriving, when no reply can be sent. */
    bool is_form;
    multipart form;
    buffer body;
    upload_hash *early_hash;

    request_handler deferred_handler;
    pool_item blocking_item;
    waiter subscriber;
    job_watcher watcher;
    bool crowded_out; /* It asked to wait for a job, and too many do. */
    request *next_abandoned;
    char key[FR_HASH_SIZE];
    bool creates; /* The reply announces a new job or mesh. */
    delivery delivery;

    request_trace trace;
    unsigned status;
    struct MHD_Response *response;
};

/* Carries on in `handler`, on a thread that may wait for the disk. Call it from an event thread. */
void request_defer(request *self, request_handler handler);

/* Frees all that is held of the body. */
void request_drop_body(request *self);

/* Sets the reply and takes `response`. NULL, for lack of memory, closes the connection. */
void request_answer(request *self, unsigned status, struct MHD_Response *response);

static inline const char *request_header(const request *self, const char *name)
{
    return MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
}

#endif
