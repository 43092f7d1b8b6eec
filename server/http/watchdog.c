/* The watchdog's lock is taken before those of the jobs and the scheduler. */
#include "http/watchdog.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "http/reply.h"

#define ROUND_SECONDS 0.1

/* A body this small is always let in, so that large uploads do not shut out requests that only name things. */
#define SMALL_BODY_BYTES (16 << 10)

typedef struct client {
    int fd;
    client_phase phase;
    double since;     /* When the present period began, or 0 before the phase's first round. */
    uint64_t traffic; /* The bytes moved until then. */
    request *waiting;
    request_withdrawal withdraw;
    LIST_ENTRY(client) link;
} client;

struct watchdog {
    const settings *limits;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    pthread_t thread;
    LIST_HEAD(, client) clients;
    uint64_t waiter_count, most_waiters;
    _Atomic uint64_t body_bytes;
    bool stopping;
};

/* ---- Rounds ---- */

static uint64_t traffic_of(const client *peer)
{
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    getsockopt(peer->fd, IPPROTO_TCP, TCP_INFO, &info, &size);
    return peer->phase == CLIENT_BODY ? info.tcpi_bytes_received : info.tcpi_bytes_acked;
}

static bool has_hung_up(const client *peer)
{
    return poll(&(struct pollfd){.fd = peer->fd, .events = POLLRDHUP}, 1, 0) > 0;
}

/* The event thread sees the end of the stream and closes. Not lingering drops what the client has left unread. */
static void cut_off(const client *peer)
{
    if (peer->phase == CLIENT_REPLY)
        setsockopt(peer->fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    shutdown(peer->fd, SHUT_RDWR);
}

static void check_pace(const settings *limits, client *peer, double now)
{
    bool begun = peer->since > 0;
    if (begun && now - peer->since < limits->client_timeout_seconds)
        return;
    uint64_t traffic = traffic_of(peer);
    double due = (double)limits->min_rate_bytes * limits->client_timeout_seconds;
    if (begun && (peer->phase == CLIENT_HEADERS || (double)(traffic - peer->traffic) < due))
        cut_off(peer);
    peer->since = now;
    peer->traffic = traffic;
}

/* Returns the requests that it has withdrawn, which are now the caller's to answer. */
static request *check_clients(watchdog *self)
{
    request *abandoned = NULL;
    double now = clock_seconds();
    for (client *peer = LIST_FIRST(&self->clients); peer; peer = LIST_NEXT(peer, link)) {
        if (peer->phase != CLIENT_SERVED)
            check_pace(self->limits, peer, now);
        /* libmicrohttpd misses an end that arrives with the last bytes. This wakes it, and discards nothing. */
        if ((peer->phase == CLIENT_HEADERS || peer->phase == CLIENT_BODY) && has_hung_up(peer))
            shutdown(peer->fd, SHUT_RD);
        if (peer->waiting && has_hung_up(peer) && peer->withdraw(peer->waiting)) {
            peer->waiting->next_abandoned = abandoned;
            abandoned = peer->waiting;
        }
    }
    return abandoned;
}

static void dismiss(request *abandoned)
{
    problem error;
    problem_set(&error, 499, "client_gone", "The client closed its side of the connection. Keep it open to wait.");
    for (request *next; abandoned; abandoned = next) {
        next = abandoned->next_abandoned;
        reply_problem(abandoned, &error);
    }
}

static void *run_watchdog(void *user)
{
    watchdog *self = user;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        struct timespec until = clock_moment(clock_seconds() + ROUND_SECONDS);
        pthread_cond_clockwait(&self->woken, &self->lock, CLOCK_MONOTONIC, &until);
        request *abandoned = check_clients(self);
        pthread_mutex_unlock(&self->lock);
        dismiss(abandoned);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* ---- Connections ---- */

/* libmicrohttpd reports the end before it closes the socket, so a listed descriptor is never someone else's. */
void watchdog_on_connection(void *user, struct MHD_Connection *connection, void **state,
                            enum MHD_ConnectionNotificationCode event)
{
    watchdog *self = user;
    client *peer = *state;
    pthread_mutex_lock(&self->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *state = peer = malloc(sizeof *peer);
        if (peer) {
            *peer = (client){.fd = fd};
            LIST_INSERT_HEAD(&self->clients, peer, link);
        } else {
            shutdown(fd, SHUT_RDWR);
        }
    } else if (peer) {
        LIST_REMOVE(peer, link);
        free(peer);
        *state = NULL;
    }
    pthread_mutex_unlock(&self->lock);
}

static client *client_of(const request *req)
{
    return MHD_get_connection_info(req->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void watchdog_enter(request *req, client_phase phase)
{
    watchdog *self = req->watchdog;
    client *peer = client_of(req);
    if (!peer)
        return;
    pthread_mutex_lock(&self->lock);
    self->waiter_count -= peer->waiting != NULL;
    peer->waiting = NULL;
    peer->phase = phase;
    peer->since = 0;
    pthread_mutex_unlock(&self->lock);
}

/* ---- Waiters ---- */

bool watchdog_admit_waiter(request *req, request_withdrawal withdraw)
{
    watchdog *self = req->watchdog;
    client *peer = client_of(req);
    pthread_mutex_lock(&self->lock);
    bool room = peer && self->waiter_count < self->most_waiters;
    if (room) {
        self->waiter_count++;
        peer->waiting = req;
        peer->withdraw = withdraw;
    }
    pthread_mutex_unlock(&self->lock);
    return room;
}

bool problem_too_many_waiters(problem *out)
{
    return problem_set(out, 429, "too_many_waiters",
                       "As many requests are waiting as --max-waiters allows. Try again later.");
}

static bool withdraw_subscriber(request *req)
{
    return req->app->dispatcher->withdraw(req->app->dispatcher, &req->subscriber);
}

bool watchdog_submit(request *req, job_spec *spec, problem *error)
{
    if (!watchdog_admit_waiter(req, withdraw_subscriber))
        return problem_too_many_waiters(error);
    return req->app->dispatcher->submit(req->app->dispatcher, spec, &req->subscriber, error);
}

/* ---- Bodies ---- */

/* `total` includes `own`. A body that is alone is bounded by --max-body only. */
static bool check_room(request *req, uint64_t own, uint64_t total)
{
    if (own <= SMALL_BODY_BYTES || own == total || total <= req->app->limits->total_body_bytes)
        return true;
    return problem_set(&req->refusal, 429, "too_many_uploads",
                       "The bodies under way fill --total-body-memory. Try again later.");
}

bool watchdog_expect_body(request *req, uint64_t bytes)
{
    return check_room(req, bytes, req->watchdog->body_bytes + bytes);
}

bool watchdog_hold_body(request *req, uint64_t bytes)
{
    req->held_bytes += bytes;
    return check_room(req, req->held_bytes, atomic_fetch_add(&req->watchdog->body_bytes, bytes) + bytes);
}

void watchdog_release_body(request *req)
{
    request_drop_body(req);
    req->watchdog->body_bytes -= req->held_bytes;
    req->held_bytes = 0;
}

/* ---- Start and end ---- */

watchdog *watchdog_start(const settings *limits, unsigned most_connections)
{
    watchdog *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->limits = limits;
    /* Waiters leave half of the connections to requests that are answered at once. */
    uint64_t half = (most_connections + 1) / 2;
    self->most_waiters = limits->max_waiters < half ? limits->max_waiters : half;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->woken, NULL);
    if (pthread_create(&self->thread, NULL, run_watchdog, self) == 0)
        return self;
    free(self);
    return NULL;
}

void watchdog_destroy(watchdog *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_signal(&self->woken);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    pthread_cond_destroy(&self->woken);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
