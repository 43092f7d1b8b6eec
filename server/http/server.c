#include "http/server.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "http/access.h"
#include "http/header_lists.h"
#include "http/hot_results.h"
#include "http/reply.h"
#include "http/routes.h"
#include "http/watchdog.h"

enum {
    MOST_EVENT_THREADS = 8,
    SPARE_BLOCKING_THREADS = 4,
    SPARE_DESCRIPTORS = 128,
    DRAIN_SECONDS = 4,
    CONNECTION_BYTES = 64 << 10,     /* Holds the request line and the headers. It is cleared for each request. */
    MOST_DISCARDED_BYTES = 64 << 20, /* Beyond --max-body, to get to where a refusal can be sent. */
};

struct http_server {
    const service *app;
    struct MHD_Daemon *daemon;
    pool *blocking_pool;
    watchdog *watchdog;
    hot_results *hot;
    compressor *compressor;
    atomic_size_t open_count;
    pthread_mutex_t lock;
    pthread_cond_t none_deferred;
    size_t deferred_count;
    bool refusing;
};

/* ---- Deferring ---- */

/* Returns false while the server stops, when no connection may be suspended. */
static bool count_suspension(http_server *server)
{
    pthread_mutex_lock(&server->lock);
    bool refusing = server->refusing;
    server->deferred_count += !refusing;
    pthread_mutex_unlock(&server->lock);
    return !refusing;
}

static void resume(request *self)
{
    http_server *server = self->server;
    MHD_resume_connection(self->connection);
    pthread_mutex_lock(&server->lock);
    if (--server->deferred_count == 0)
        pthread_cond_signal(&server->none_deferred);
    pthread_mutex_unlock(&server->lock);
}

static void run_deferred(void *user)
{
    request *self = user;
    self->deferred_handler(self);
}

void request_defer(request *self, request_handler handler)
{
    if (!count_suspension(self->server)) {
        problem_shutting_down(&self->refusal);
        reply_problem(self, &self->refusal);
        return;
    }
    /* Suspending before anyone else has the request means that no resume can come too early. */
    self->state = REQUEST_DEFERRED;
    watchdog_enter(self, CLIENT_SERVED);
    MHD_suspend_connection(self->connection);
    self->deferred_handler = handler;
    self->blocking_item = (pool_item){.run = run_deferred, .user = self};
}

void request_answer(request *self, unsigned status, struct MHD_Response *response)
{
    bool deferred = self->state == REQUEST_DEFERRED;
    self->status = status;
    self->response = response;
    self->state = REQUEST_ANSWERED;
    watchdog_release_body(self);
    watchdog_enter(self, CLIENT_REPLY);
    if (deferred)
        resume(self);
}

/* ---- Receiving ---- */

static enum MHD_Result count_framing_header(void *user, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    (void)value;
    span header = span_of(name);
    *(unsigned *)user += span_is(header, "Content-Length") || span_is(header, "Transfer-Encoding");
    return MHD_YES;
}

static bool too_large(request *self)
{
    return problem_set(&self->refusal, 413, "body_too_large",
                       "The body is larger than %" PRIu64 " bytes. Send less, or raise --max-body.",
                       self->app->limits->max_body_bytes);
}

/* Whether the body's length is unambiguous and allowed. If not, it is not worth receiving. */
static bool check_framing(request *self)
{
    unsigned count = 0;
    MHD_get_connection_values(self->connection, MHD_HEADER_KIND, count_framing_header, &count);
    if (!count)
        return true;
    const char *coding = request_header(self, "Transfer-Encoding");
    if (count > 1 || (coding && !span_is(span_of(coding), "chunked")))
        return problem_set(&self->refusal, 400, "bad_framing",
                           "Send either one Content-Length or Transfer-Encoding: chunked.");
    uint64_t length;
    if (!span_to_number(span_of(request_header(self, "Content-Length")), &length))
        return true;
    if (length > self->app->limits->max_body_bytes) {
        too_large(self);
        /* A client that is already sending would see a reset instead of an early reply. */
        return !request_header(self, "Expect") && length - self->app->limits->max_body_bytes <= MOST_DISCARDED_BYTES;
    }
    self->declared_bytes = length;
    return self->refusal.status || watchdog_expect_body(self, length) || !request_header(self, "Expect");
}

static void prepare_body(request *self)
{
    const char *type = request_header(self, "Content-Type");
    self->is_form = header_has_media_type(type, "multipart/form-data");
    if (request_body_is_coded(self))
        problem_set(&self->refusal, 415, "unsupported_encoding", "Send the body as it is, without Content-Encoding.");
    else if (!request_admits_tag(self, ""))
        problem_untagged(&self->refusal);
    else if (self->is_form)
        multipart_start(&self->form, type, &self->refusal);
}

static enum MHD_Result receive(request *self, const char *bytes, size_t size)
{
    uint64_t limit = self->app->limits->max_body_bytes;
    self->received_bytes += size;
    if (self->received_bytes > limit) {
        too_large(self);
        watchdog_release_body(self);
        return self->received_bytes - limit <= MOST_DISCARDED_BYTES ? MHD_YES : MHD_NO;
    }
    if (self->refusal.status || !self->route || !route_takes_body(self->route))
        return MHD_YES;
    if (!watchdog_hold_body(self, size))
        watchdog_release_body(self);
    else if (self->is_form)
        multipart_feed(&self->form, bytes, size, &self->refusal);
    else if (!buffer_append(&self->body, bytes, size))
        problem_out_of_memory(&self->refusal);
    uint64_t bytes_to_come = self->declared_bytes ? self->declared_bytes - self->received_bytes : 0;
    if (!self->refusal.status)
        upload_hash_follow(&self->early_hash, &self->body, &self->form, bytes_to_come);
    return MHD_YES;
}

void request_drop_body(request *self)
{
    upload_hash_free(self->early_hash);
    self->early_hash = NULL;
    multipart_free(&self->form);
    buffer_free(&self->body);
}

/* The preconditions of a GET whose reply has no tag. They come last, since any other error goes before them. */
static void check_untagged_reply(request *self)
{
    if (self->status != 200 || !self->response || strcmp(self->trace.route.method, "GET") != 0 ||
        MHD_get_response_header(self->response, "ETag"))
        return;
    if (!request_admits_tag(self, "")) {
        MHD_destroy_response(self->response);
        problem_untagged(&self->refusal);
        reply_problem(self, &self->refusal);
    } else if (request_holds_tag(self, "")) {
        self->status = 304;
    }
}

static enum MHD_Result send_reply(request *self)
{
    check_untagged_reply(self);
    self->response = access_add_headers(self, response_with_header(self->response, "X-Request-Id", self->trace.id));
    return self->response ? MHD_queue_response(self->connection, self->status, self->response) : MHD_NO;
}

static enum MHD_Result begin(request *self, const char *method, const char *path)
{
    trace_begin(self, method, path);
    if (!access_admit(self, method, path)) {
        self->refusal.status = self->status; /* No room is set aside for the body. */
        return access_awaits_body(self) && check_framing(self) ? MHD_YES : send_reply(self);
    }
    if (!check_framing(self)) {
        reply_problem(self, &self->refusal);
        return send_reply(self);
    }
    self->route = route_find(method, path, self->subject, sizeof self->subject);
    if (!self->refusal.status && self->route && route_takes_body(self->route))
        prepare_body(self);
    return MHD_YES;
}

static enum MHD_Result dispatch(request *self, const char *method, const char *path)
{
    if (self->is_form && !self->refusal.status)
        multipart_finish(&self->form, &self->refusal);
    if (self->refusal.status)
        reply_problem(self, &self->refusal);
    else if (self->route)
        route_serve(self->route, self);
    else
        route_refuse(self, method, path);
    if (self->state != REQUEST_DEFERRED)
        return send_reply(self);
    pool_submit(self->server->blocking_pool, &self->blocking_item);
    return MHD_YES;
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version, const char *bytes, size_t *size, void **state)
{
    (void)version;
    http_server *server = user;
    request *self = *state;
    if (!self) {
        self = malloc(sizeof *self);
        if (!self)
            return MHD_NO;
        *self = (request){.server = server, .app = server->app, .connection = connection};
        self->watchdog = server->watchdog;
        self->hot = server->hot;
        self->compressor = server->compressor;
        watchdog_enter(self, CLIENT_BODY);
        *state = self;
        server->open_count++;
        return begin(self, method, path);
    }
    size_t received = *size;
    *size = 0;
    if (received)
        return receive(self, bytes, received);
    return self->state == REQUEST_ANSWERED ? send_reply(self) : dispatch(self, method, path);
}

static void on_completed(void *user, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    (void)connection;
    http_server *server = user;
    request *self = *state;
    if (!self)
        return;
    trace_end(self, reason == MHD_REQUEST_TERMINATED_COMPLETED_OK);
    if (self->response)
        MHD_destroy_response(self->response);
    watchdog_release_body(self);
    watchdog_enter(self, CLIENT_HEADERS);
    free(self);
    *state = NULL;
    server->open_count--;
}

/* ---- Start and end ---- */

/* A download holds two descriptors: its socket and its file. */
static unsigned affordable_connections(uint64_t wanted)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    rlim_t affordable = files.rlim_cur > (rlim_t)2 * SPARE_DESCRIPTORS ? (files.rlim_cur - SPARE_DESCRIPTORS) / 2
                                                                       : SPARE_DESCRIPTORS / 2;
    return (unsigned)(affordable < wanted ? affordable : wanted);
}

static struct MHD_Daemon *start_daemon(http_server *self, int listen_fd, unsigned cores, unsigned connections)
{
    /* One thread fills a link of 10 gigabits with cached results, and the workers want every core as well. */
    unsigned threads = cores < 2 * MOST_EVENT_THREADS ? (cores + 1) / 2 : MOST_EVENT_THREADS;
    threads = threads < connections ? threads : connections; /* Each thread gets a share of them. */
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listen_fd, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, connections, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, self,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, self, MHD_OPTION_NOTIFY_CONNECTION,
                            watchdog_on_connection, self->watchdog, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
}

http_server *http_server_start(const service *app, int listen_fd, problem *error)
{
    http_server *self = calloc(1, sizeof *self);
    if (!self) {
        problem_out_of_memory(error);
        return NULL;
    }
    unsigned cores = settings_usable_cores();
    self->app = app;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->none_deferred, NULL);
    self->blocking_pool = pool_create(cores + SPARE_BLOCKING_THREADS, "blocking");
    unsigned connections = affordable_connections(app->limits->max_connections);
    self->watchdog = watchdog_start(app->limits, connections);
    self->hot = hot_results_create();
    /* Even one core gets two threads, so that a small result need not wait for a huge one. */
    self->compressor = compressor_create(app->store, cores / 2 > 2 ? cores / 2 : 2);
    if (self->blocking_pool && self->watchdog && self->hot && self->compressor)
        self->daemon = start_daemon(self, listen_fd, cores, connections);
    if (self->daemon)
        return self;
    problem_set(error, 500, "threads", "Cannot start the HTTP threads. Raise the limits on processes and open files.");
    http_server_destroy(self);
    return NULL;
}

void http_server_refuse_work(http_server *self)
{
    pthread_mutex_lock(&self->lock);
    self->refusing = true;
    pthread_mutex_unlock(&self->lock);
    compressor_stop(self->compressor);
}

bool http_server_is_refusing(http_server *self)
{
    pthread_mutex_lock(&self->lock);
    bool refusing = self->refusing;
    pthread_mutex_unlock(&self->lock);
    return refusing;
}

void http_server_destroy(http_server *self)
{
    /* libmicrohttpd aborts if it is stopped with a connection suspended. */
    pthread_mutex_lock(&self->lock);
    while (self->deferred_count)
        pthread_cond_wait(&self->none_deferred, &self->lock);
    pthread_mutex_unlock(&self->lock);
    for (double deadline = clock_seconds() + DRAIN_SECONDS; self->open_count && clock_seconds() < deadline;)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    if (self->daemon)
        MHD_stop_daemon(self->daemon);
    pool_destroy(self->blocking_pool);
    compressor_destroy(self->compressor);
    watchdog_destroy(self->watchdog);
    hot_results_destroy(self->hot);
    pthread_cond_destroy(&self->none_deferred);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
