/* Watches every connection for what libmicrohttpd misses: clients that trickle, and clients that leave while their
 * connection is suspended. It also counts those who wait and the bytes of bodies. */
#ifndef SERVER_HTTP_PATROL_H
#define SERVER_HTTP_PATROL_H

#include "http/request.h"

typedef struct patrol patrol;

typedef enum client_phase {
    CLIENT_HEADERS, /* Or idle between requests. */
    CLIENT_BODY,
    CLIENT_SERVED, /* It is the server's turn. */
    CLIENT_REPLY,
} client_phase;

/* Takes a request back from whoever would answer it. Returns false if it is too early or too late for that. */
typedef bool (*request_withdrawal)(request *self);

patrol *patrol_start(const settings *limits, unsigned most_connections);

/* Call it once every connection is closed. Accepts NULL. */
void patrol_destroy(patrol *self);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the patrol as `user`. */
void patrol_on_connection(void *user, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode event);

/* Also ends a wait. */
void patrol_enter(request *asked, client_phase phase);

/* Counts a deferred request as a waiter until it is answered. Returns false if there are too many. */
bool patrol_admit_waiter(request *asked, request_withdrawal withdraw);
bool problem_too_many_waiters(problem *out);

/* Hands the order to the scheduler for `asked->party`, which is withdrawn if the client leaves. */
bool patrol_await_order(request *asked, order *wanted, problem *error);

/* These two set the request's refusal if all bodies together would be too large. Only the second counts the bytes. */
bool patrol_expect_body(request *asked, uint64_t bytes);
bool patrol_hold_body(request *asked, uint64_t bytes);
void patrol_release_body(request *asked);

#endif
