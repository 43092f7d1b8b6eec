/* The dispatcher of a daemon that works alone. */
#include <stdlib.h>

#include "jobs/dispatcher.h"

typedef struct local_dispatcher {
    dispatcher interface;
    job_queue *queue;
    scheduler *tasks;
    jobs *jobs;
} local_dispatcher;

static local_dispatcher *local(dispatcher *self)
{
    return (local_dispatcher *)self;
}

static bool submit(dispatcher *self, job_spec *spec, waiter *subscriber, problem *error)
{
    return scheduler_submit(local(self)->tasks, spec, subscriber, error);
}

static bool create(dispatcher *self, job_spec *spec, char id[JOB_ID_SIZE], problem *error)
{
    return jobs_create(local(self)->jobs, spec, id, error);
}

static bool cancel(dispatcher *self, const char *id, problem *error)
{
    return jobs_cancel(local(self)->jobs, id, error);
}

static void watch(dispatcher *self, const char *id, job_watcher *watcher)
{
    jobs_watch(local(self)->jobs, id, watcher);
}

static bool list(dispatcher *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    return jobs_list(local(self)->jobs, filter, visit, user, error);
}

static bool withdraw(dispatcher *self, waiter *subscriber)
{
    return scheduler_withdraw(local(self)->tasks, subscriber);
}

static bool unwatch(dispatcher *self, const char *id, job_watcher *watcher)
{
    return jobs_unwatch(local(self)->jobs, id, watcher);
}

static void count(dispatcher *self, uint64_t *queued, uint64_t *running)
{
    scheduler_count(local(self)->tasks, queued, running);
}

static bool is_ready(dispatcher *self, problem *error)
{
    return local(self)->queue->is_ready(local(self)->queue) ||
           problem_set(error, 503, "storage_unavailable", "Jobs cannot be recorded. Check the storage.");
}

static void stop(dispatcher *self)
{
    jobs_release(local(self)->jobs);
    scheduler_stop(local(self)->tasks);
    jobs_stop(local(self)->jobs);
}

static void destroy(dispatcher *self)
{
    scheduler_destroy(local(self)->tasks);
    jobs_destroy(local(self)->jobs);
    local(self)->queue->destroy(local(self)->queue);
    free(self);
}

dispatcher *local_dispatcher_open(const settings *limits, job_queue *queue, blob_store *store, problem *error)
{
    local_dispatcher *self = malloc(sizeof *self);
    if (!self) {
        queue->destroy(queue);
        problem_out_of_memory(error);
        return NULL;
    }
    *self = (local_dispatcher){
        .interface = {submit, create, cancel, watch, list, withdraw, unwatch, count, is_ready, stop, destroy},
        .queue = queue,
        .tasks = scheduler_create(limits, store)};
    if (self->tasks)
        self->jobs = jobs_open(limits, queue, store, self->tasks, error);
    else
        problem_no_threads(error);
    if (self->jobs)
        return &self->interface;
    destroy(&self->interface);
    return NULL;
}
