#include "cluster/redis.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

enum {
    PATIENCE_SECONDS = 3,
    MOST_IDLE_LINES = 16,
    SHA1_SIZE = 41,
};

typedef struct line {
    redisContext *context;
    char script_hash[SHA1_SIZE];
} line;

struct redis {
    char *host, *user, *password, *path; /* From libcurl. */
    int port;
    const char *script;
    _Atomic double steady_since; /* 0 before the first try, and -1 while the server is away. */
    pthread_mutex_t lock;
    line idle[MOST_IDLE_LINES];
    size_t idle_count;
    problem outage; /* Why the server last counted as away. Under the lock. */
};

void redis_add_bytes(redis_request *request, const char *bytes, size_t size)
{
    request->texts[request->count] = bytes ? bytes : "";
    request->sizes[request->count++] = size;
}

void redis_add_text(redis_request *request, const char *text)
{
    redis_add_bytes(request, text, text ? strlen(text) : 0);
}

void redis_add_number(redis_request *request, double number)
{
    snprintf(request->numbers[request->count], sizeof *request->numbers, "%.16g", number);
    redis_add_text(request, request->numbers[request->count]);
}

static bool unavailable(problem *error, const char *reason)
{
    return problem_set(error, 503, "storage_unavailable", "Redis is unavailable: %.440s. Try again later.", reason);
}

bool redis_full(problem *error)
{
    return unavailable(error,
                       "it has reached its maxmemory, and takes no new job until records expire or that is raised");
}

bool redis_lacked_permission(const problem *error)
{
    return strstr(error->detail, ": NOPERM ") != NULL;
}

static bool is_refusal(const redisReply *reply, const char *code)
{
    return reply && reply->type == REDIS_REPLY_ERROR && strncmp(reply->str, code, strlen(code)) == 0;
}

/* Turns a lost connection or a refusal into a problem and NULL. */
static redisReply *accept_reply(const redisContext *context, redisReply *reply, problem *error)
{
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;
    if (is_refusal(reply, "OOM"))
        redis_full(error);
    else
        unavailable(error, reply ? reply->str : context->errstr);
    freeReplyObject(reply);
    return NULL;
}

static bool went_well(const redisContext *context, redisReply *reply, problem *error)
{
    reply = accept_reply(context, reply, error);
    freeReplyObject(reply);
    return reply != NULL;
}

static bool sign_in(const redis *self, redisContext *context, problem *error)
{
    /* A user with `nopass` signs in with any password. */
    bool has_user = self->user && *self->user;
    const char *password = self->password ? self->password : "";
    if ((has_user || self->password) && !went_well(context,
                                                   has_user ? redisCommand(context, "AUTH %s %s", self->user, password)
                                                            : redisCommand(context, "AUTH %s", password),
                                                   error))
        return false;
    return !self->path[1] || went_well(context, redisCommand(context, "SELECT %s", self->path + 1), error);
}

static redisContext *dial(const redis *self, problem *error)
{
    struct timeval patience = {PATIENCE_SECONDS, 0};
    redisContext *context = redisConnectWithTimeout(self->host, self->port, patience);
    if (!context || context->err) {
        unavailable(error, context ? context->errstr : "out of memory");
    } else {
        fcntl(context->fd, F_SETFD, FD_CLOEXEC);
        redisSetTimeout(context, patience);
        redisEnableKeepAlive(context);
        if (sign_in(self, context, error))
            return context;
    }
    redisFree(context);
    return NULL;
}

static bool has_input(const redisContext *context, int milliseconds)
{
    return poll(&(struct pollfd){.fd = context->fd, .events = POLLIN}, 1, milliseconds) > 0;
}

static bool load_script(const redis *self, line *used, problem *error)
{
    redisReply *reply = accept_reply(used->context, redisCommand(used->context, "SCRIPT LOAD %s", self->script), error);
    if (reply)
        snprintf(used->script_hash, sizeof used->script_hash, "%s", reply->str ? reply->str : "");
    freeReplyObject(reply);
    return reply != NULL;
}

static bool take_line(redis *self, line *out, problem *error)
{
    for (;;) {
        pthread_mutex_lock(&self->lock);
        *out = self->idle_count ? self->idle[--self->idle_count] : (line){0};
        pthread_mutex_unlock(&self->lock);
        if (!out->context)
            break;
        /* An idle connection has something to read only if it has been closed. */
        if (!has_input(out->context, 0))
            return true;
        redisFree(out->context);
    }
    out->context = dial(self, error);
    return out->context && load_script(self, out, error);
}

static void put_line(redis *self, line used, bool sound)
{
    pthread_mutex_lock(&self->lock);
    bool kept = sound && self->idle_count < MOST_IDLE_LINES;
    if (kept)
        self->idle[self->idle_count++] = used;
    pthread_mutex_unlock(&self->lock);
    if (!kept)
        redisFree(used.context);
}

static redisReply *send_words(const redis *self, line *used, const redis_request *request, bool to_script,
                              problem *error)
{
    const char *texts[REDIS_MOST_ARGUMENTS + 3] = {"EVALSHA", used->script_hash, "0"};
    size_t sizes[REDIS_MOST_ARGUMENTS + 3] = {strlen(texts[0]), strlen(texts[1]), 1};
    int first = to_script ? 3 : 0;
    memcpy(texts + first, request->texts, (size_t)request->count * sizeof *texts);
    memcpy(sizes + first, request->sizes, (size_t)request->count * sizeof *sizes);
    redisReply *reply = redisCommandArgv(used->context, first + request->count, texts, sizes);
    /* A server can forget its scripts and keep the connection, as after a failover behind a proxy. */
    if (is_refusal(reply, "NOSCRIPT")) {
        freeReplyObject(reply);
        if (!load_script(self, used, error))
            return NULL;
        reply = redisCommandArgv(used->context, first + request->count, texts, sizes);
    }
    return accept_reply(used->context, reply, error);
}

bool redis_is_available(redis *self, problem *error)
{
    if (self->steady_since >= 0)
        return true;
    pthread_mutex_lock(&self->lock);
    *error = self->outage;
    pthread_mutex_unlock(&self->lock);
    return false;
}

static redisReply *exchange(redis *self, const redis_request *request, bool to_script, bool insist, problem *error)
{
    if (!insist && !redis_is_available(self, error))
        return NULL;
    line used;
    bool connected = take_line(self, &used, error);
    redisReply *reply = connected ? send_words(self, &used, request, to_script, error) : NULL;
    if (!connected || used.context->err || (!reply && insist)) {
        pthread_mutex_lock(&self->lock);
        self->outage = *error;
        pthread_mutex_unlock(&self->lock);
        self->steady_since = -1;
    } else if (insist && self->steady_since <= 0) {
        self->steady_since = clock_seconds();
    }
    put_line(self, used, reply != NULL);
    return reply;
}

redisReply *redis_call(redis *self, const redis_request *command, problem *error)
{
    return exchange(self, command, false, false, error);
}

redisReply *redis_run(redis *self, const redis_request *arguments, bool insist, problem *error)
{
    return exchange(self, arguments, true, insist, error);
}

double redis_steady_seconds(redis *self)
{
    double since = self->steady_since;
    return since > 0 ? clock_seconds() - since : -1;
}

redisContext *redis_subscribe(redis *self, const char *channel)
{
    problem ignored;
    redisContext *context = redis_steady_seconds(self) >= 0 ? dial(self, &ignored) : NULL;
    if (context && went_well(context, redisCommand(context, "SUBSCRIBE %s", channel), &ignored))
        return context;
    redisFree(context);
    return NULL;
}

bool redis_listen(redisContext *context, double seconds, void (*take)(void *user, const char *message), void *user)
{
    if (has_input(context, (int)(1000 * seconds)) && redisBufferRead(context) != REDIS_OK)
        return false;
    for (void *next; redisGetReplyFromReader(context, &next) == REDIS_OK;) {
        redisReply *reply = next;
        if (!reply)
            return true;
        if (reply->type == REDIS_REPLY_ARRAY && reply->elements == 3 && reply->element[2]->str)
            take(user, reply->element[2]->str);
        freeReplyObject(reply);
    }
    return false;
}

static bool parse_url(redis *self, const char *text)
{
    CURLU *url = curl_url();
    char *port = NULL;
    bool sound = url && strncmp(text, "redis://", strlen("redis://")) == 0 &&
                 curl_url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_HOST, &self->host, 0) == CURLUE_OK &&
                 curl_url_get(url, CURLUPART_PATH, &self->path, 0) == CURLUE_OK;
    if (sound) {
        curl_url_get(url, CURLUPART_USER, &self->user, CURLU_URLDECODE);
        curl_url_get(url, CURLUPART_PASSWORD, &self->password, CURLU_URLDECODE);
        self->port = curl_url_get(url, CURLUPART_PORT, &port, 0) == CURLUE_OK ? (int)strtol(port, NULL, 10) : 6379;
        size_t length = strlen(self->host);
        if (self->host[0] == '[') {
            memmove(self->host, self->host + 1, length - 2);
            self->host[length - 2] = '\0';
        }
    }
    curl_free(port);
    curl_url_cleanup(url);
    return sound && strspn(self->path + 1, "0123456789") == strlen(self->path + 1);
}

redis *redis_open(const char *url, const char *script, problem *error)
{
    redis *self = calloc(1, sizeof *self);
    if (!self) {
        problem_out_of_memory(error);
        return NULL;
    }
    self->script = script;
    pthread_mutex_init(&self->lock, NULL);
    if (parse_url(self, url))
        return self;
    /* The URL is not repeated, as it may hold a password. */
    problem_set(error, 500, "bad_setting",
                "--redis must be redis://[[USER][:PASSWORD]@]HOST[:PORT][/DATABASE]. For TLS, use a local proxy.");
    redis_destroy(self);
    return NULL;
}

void redis_destroy(redis *self)
{
    if (!self)
        return;
    while (self->idle_count)
        redisFree(self->idle[--self->idle_count].context);
    curl_free(self->host);
    curl_free(self->user);
    curl_free(self->password);
    curl_free(self->path);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
