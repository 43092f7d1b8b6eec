/* The dispatcher of a node in a cluster. */
#include <cJSON.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cluster/waiting.h"
#include "cluster/worker.h"
#include "jobs/dispatcher.h"
#include "store/blob_file.h"

#define TIDY_SECONDS 0.5

typedef struct cluster_dispatcher {
    dispatcher interface;
    redis_queue shared;
    blob_store *store;
    logger *log;
    scheduler *tasks;
    waiting *waiters;        /* NULL on a node that only computes. */
    worker *hand;            /* NULL on one that takes no jobs, and after a stop. */
    _Atomic uint64_t queued; /* In the whole cluster. */
    pthread_t tidier;
    pthread_mutex_t lock;
    pthread_cond_t closed;
    problem trouble; /* What the last tidying found. Changed under the lock. */
    bool has_tidier, closing;
} cluster_dispatcher;

static cluster_dispatcher *node(dispatcher *self)
{
    return (cluster_dispatcher *)self;
}

/* ---- Requests ---- */

/* Any worker may get the job, so its mesh goes to the shared store first. */
static bool post(cluster_dispatcher *self, const char *id, job_spec *spec, bool is_call, problem *error)
{
    bool is_small = job_spec_is_small(spec, self->store);
    return job_spec_store_mesh(spec, self->store, error) &&
           redis_queue_add(&self->shared, id, spec, is_call, is_small, error);
}

static bool submit(dispatcher *self, job_spec *spec, waiter *subscriber, problem *error)
{
    /* Describing a mesh here saves two trips to the bucket, and lets uploads go on while no worker is up. */
    if (!spec->recipe)
        return scheduler_submit(node(self)->tasks, spec, subscriber, error);
    char id[JOB_ID_SIZE];
    job_make_id(id);
    bool posted = post(node(self), id, spec, true, error);
    if (posted)
        waiting_add_caller(node(self)->waiters, id, spec, subscriber);
    job_spec_free(spec);
    return posted;
}

static bool create(dispatcher *self, job_spec *spec, char id[JOB_ID_SIZE], problem *error)
{
    job_make_id(id);
    blob product;
    blob_lookup found = job_spec_find_product(spec, node(self)->store, &product, error);
    if (found != BLOB_FOUND)
        return found == BLOB_ABSENT && post(node(self), id, spec, false, error);
    buffer report = {0};
    bool added = blob_read(&product, product.size, product.note_size, &report, error) &&
                 redis_queue_add_hit(&node(self)->shared, id, spec->key, report.bytes ? report.bytes : "", error);
    close(product.fd);
    buffer_free(&report);
    return added;
}

static bool cancel(dispatcher *self, const char *id, problem *error)
{
    return redis_queue_cancel(&node(self)->shared, id, error);
}

static void watch(dispatcher *self, const char *id, job_watcher *watcher)
{
    waiting_add_watcher(node(self)->waiters, id, watcher);
}

static bool list(dispatcher *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    return redis_queue_list(&node(self)->shared, filter, visit, user, error);
}

static bool withdraw(dispatcher *self, waiter *subscriber)
{
    return waiting_remove(node(self)->waiters, subscriber) || scheduler_withdraw(node(self)->tasks, subscriber);
}

static bool unwatch(dispatcher *self, const char *id, job_watcher *watcher)
{
    (void)id;
    return waiting_remove(node(self)->waiters, watcher);
}

static void count(dispatcher *self, uint64_t *queued, uint64_t *running)
{
    scheduler_count(node(self)->tasks, queued, running);
    *queued += node(self)->queued;
}

static bool is_ready(dispatcher *self, problem *error)
{
    pthread_mutex_lock(&node(self)->lock);
    *error = node(self)->trouble;
    pthread_mutex_unlock(&node(self)->lock);
    return !error->status && redis_is_available(node(self)->shared.server, error);
}

/* ---- Watching Redis ---- */

static void log_change(const cluster_dispatcher *self, const problem *error)
{
    char date[CLOCK_DATE_SIZE], line[2048];
    clock_format_date(clock_unix_ms(), date);
    cJSON *json = cJSON_CreateObject();
    if (cJSON_AddStringToObject(json, "time", date) &&
        cJSON_AddStringToObject(json, "message", error->status ? error->detail : "Redis is available again.") &&
        cJSON_PrintPreallocated(json, line, sizeof line - 1, false)) {
        size_t size = strlen(line);
        line[size] = '\n';
        logger_write(self->log, line, size + 1);
    }
    cJSON_Delete(json);
}

static void tidy(cluster_dispatcher *self)
{
    uint64_t queued;
    problem error = {0};
    if (redis_queue_expire(&self->shared, &queued, &error))
        self->queued = queued;
    if (strcmp(error.detail, self->trouble.detail) != 0)
        log_change(self, &error);
    pthread_mutex_lock(&self->lock);
    self->trouble = error;
    pthread_mutex_unlock(&self->lock);
}

static void *keep_tidy(void *user)
{
    cluster_dispatcher *self = user;
    pthread_mutex_lock(&self->lock);
    while (!self->closing) {
        struct timespec until = clock_moment(clock_seconds() + TIDY_SECONDS);
        if (pthread_cond_clockwait(&self->closed, &self->lock, CLOCK_MONOTONIC, &until) == 0)
            continue;
        pthread_mutex_unlock(&self->lock);
        tidy(self);
        pthread_mutex_lock(&self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* ---- Start and end ---- */

static void stop(dispatcher *self)
{
    if (node(self)->waiters)
        waiting_stop(node(self)->waiters);
    worker_destroy(node(self)->hand);
    node(self)->hand = NULL;
    scheduler_stop(node(self)->tasks);
}

static void destroy(dispatcher *interface)
{
    cluster_dispatcher *self = node(interface);
    worker_destroy(self->hand);
    waiting_destroy(self->waiters);
    scheduler_destroy(self->tasks);
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_signal(&self->closed);
    pthread_mutex_unlock(&self->lock);
    if (self->has_tidier)
        pthread_join(self->tidier, NULL);
    redis_destroy(self->shared.server);
    pthread_cond_destroy(&self->closed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

static bool start(cluster_dispatcher *self, const settings *limits, problem *error)
{
    if (!redis_queue_open(&self->shared, limits, error))
        return false;
    tidy(self);
    if (redis_lacked_permission(&self->trouble))
        return problem_set(error, 500, "bad_setting",
                           "The user of --redis lacks permissions; docs/cluster.md lists them. %s",
                           self->trouble.detail);
    self->tasks = scheduler_create(limits, self->store);
    self->has_tidier = self->tasks && pthread_create(&self->tidier, NULL, keep_tidy, self) == 0;
    if (!self->has_tidier)
        return problem_no_threads(error);
    if (limits->role != ROLE_WORKER) {
        self->waiters = waiting_start(&self->shared, self->store, error);
        if (!self->waiters)
            return false;
    }
    if (limits->role != ROLE_API)
        self->hand = worker_start(&self->shared, self->store, self->tasks, error);
    return self->hand || limits->role == ROLE_API;
}

dispatcher *cluster_dispatcher_open(const settings *limits, blob_store *store, logger *log, problem *error)
{
    cluster_dispatcher *self = malloc(sizeof *self);
    if (!self) {
        problem_out_of_memory(error);
        return NULL;
    }
    *self = (cluster_dispatcher){
        .interface = {submit, create, cancel, watch, list, withdraw, unwatch, count, is_ready, stop, destroy},
        .store = store,
        .log = log};
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->closed, NULL);
    if (start(self, limits, error))
        return &self->interface;
    destroy(&self->interface);
    return NULL;
}
