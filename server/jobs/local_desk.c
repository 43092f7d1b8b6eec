/* The desk of a daemon that works alone. */
#include <stdlib.h>

#include "jobs/desk.h"

typedef struct local_desk {
    desk interface;
    job_queue *queue;
    scheduler *tasks;
    jobs *jobs;
} local_desk;

static local_desk *local(desk *self)
{
    return (local_desk *)self;
}

static bool submit(desk *self, order *wanted, waiter *party, problem *error)
{
    return scheduler_submit(local(self)->tasks, wanted, party, error);
}

static bool create(desk *self, order *wanted, char id[JOB_ID_SIZE], problem *error)
{
    return jobs_create(local(self)->jobs, wanted, id, error);
}

static bool cancel(desk *self, const char *id, problem *error)
{
    return jobs_cancel(local(self)->jobs, id, error);
}

static void watch(desk *self, const char *id, job_watcher *watcher)
{
    jobs_watch(local(self)->jobs, id, watcher);
}

static bool list(desk *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    return jobs_list(local(self)->jobs, filter, visit, user, error);
}

static bool withdraw(desk *self, waiter *party)
{
    return scheduler_withdraw(local(self)->tasks, party);
}

static bool unwatch(desk *self, const char *id, job_watcher *watcher)
{
    return jobs_unwatch(local(self)->jobs, id, watcher);
}

static void count(desk *self, uint64_t *queued, uint64_t *running)
{
    scheduler_count(local(self)->tasks, queued, running);
}

static bool is_ready(desk *self)
{
    return local(self)->queue->is_ready(local(self)->queue);
}

static void stop(desk *self)
{
    jobs_release(local(self)->jobs);
    scheduler_stop(local(self)->tasks);
    jobs_stop(local(self)->jobs);
}

static void destroy(desk *self)
{
    scheduler_destroy(local(self)->tasks);
    jobs_destroy(local(self)->jobs);
    local(self)->queue->destroy(local(self)->queue);
    free(self);
}

desk *local_desk_open(const settings *limits, job_queue *queue, blob_store *store, problem *error)
{
    local_desk *self = malloc(sizeof *self);
    if (!self) {
        queue->destroy(queue);
        problem_out_of_memory(error);
        return NULL;
    }
    *self = (local_desk){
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
