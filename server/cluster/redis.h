/* Connections to Redis or Valkey. Every function may be called from any thread, and none waits for long. */
#ifndef SERVER_CLUSTER_REDIS_H
#define SERVER_CLUSTER_REDIS_H

#include <hiredis/hiredis.h>

#include "base/problem.h"

#define REDIS_MOST_ARGUMENTS 24

typedef struct redis redis;

/* A command. Texts are borrowed, and numbers are printed into it. */
typedef struct redis_request {
    int count;
    const char *texts[REDIS_MOST_ARGUMENTS];
    size_t sizes[REDIS_MOST_ARGUMENTS];
    char numbers[REDIS_MOST_ARGUMENTS][32];
} redis_request;

void redis_add_bytes(redis_request *request, const char *bytes, size_t size);
void redis_add_text(redis_request *request, const char *text);
void redis_add_number(redis_request *request, double number);

/* Checks the URL, but does not connect. `script` is the Lua that redis_run calls, and is borrowed. */
redis *redis_open(const char *url, const char *script, problem *error);
void redis_destroy(redis *self);

/* Both give NULL after a failure, or else a reply for freeReplyObject. While the server counts as away they fail at
 * once, with the cause, unless `insist` is set. Such a call decides: any failure of it makes the server count as away.
 */
redisReply *redis_call(redis *self, const redis_request *command, problem *error);
redisReply *redis_run(redis *self, const redis_request *arguments, bool insist, problem *error);

/* Sets the problem of a server at its maxmemory. */
bool redis_full(problem *error);

/* Whether a call failed because the server's ACL forbids the user something. */
bool redis_lacked_permission(const problem *error);

/* For how many seconds the server has answered without fail; below 0 if it is away. */
double redis_steady_seconds(redis *self);

/* False, with the cause, while the server counts as away. It does not wait. */
bool redis_is_available(redis *self, problem *error);

/* A connection of the caller's own that listens to a channel, for redisFree; or NULL. */
redisContext *redis_subscribe(redis *self, const char *channel);

/* Waits for a message and hands it to `take`. Returns false if the connection is lost. */
bool redis_listen(redisContext *line, double seconds, void (*take)(void *user, const char *message), void *user);

#endif
