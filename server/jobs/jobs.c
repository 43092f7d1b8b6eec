/* Locks are taken in this order: the queue's, this file's, the scheduler's. */
#include "jobs/jobs.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "base/clock.h"
#include "store/blob_file.h"

/* The longest that the timer sleeps when nobody watches. */
#define IDLE_SECONDS 3600

/* A job that is queued or running in this process. */
typedef struct live_job {
    jobs *owner;
    job_record record;
    char pinned_mesh[FR_HASH_SIZE];
    waiter party;
    job_watcher *watchers;
    LIST_ENTRY(live_job) link;
} live_job;

struct jobs {
    const settings *limits;
    job_queue *queue;
    blob_store *store;
    scheduler *tasks;
    pthread_mutex_t lock;
    pthread_cond_t deadlines_changed;
    pthread_t timer;
    LIST_HEAD(, live_job) live;
    size_t live_count;
    bool stopping;
};

static live_job *find_live(const jobs *self, const char *id)
{
    live_job *job = LIST_FIRST(&self->live);
    while (job && strcmp(job->record.id, id) != 0)
        job = LIST_NEXT(job, link);
    return job;
}

/* ---- Watchers ---- */

static void wake_all(job_watcher *watchers)
{
    for (job_watcher *next; watchers; watchers = next) {
        next = watchers->next;
        watchers->wake(watchers->user);
    }
}

/* Unlinks the watchers whose time is up, and lowers `next_deadline` to that of the rest. */
static job_watcher *take_due_watchers(jobs *self, double now, double *next_deadline)
{
    job_watcher *due = NULL;
    for (live_job *job = LIST_FIRST(&self->live); job; job = LIST_NEXT(job, link)) {
        for (job_watcher **link = &job->watchers; *link;) {
            job_watcher *watcher = *link;
            if (self->stopping || watcher->deadline <= now) {
                *link = watcher->next;
                watcher->next = due;
                due = watcher;
                continue;
            }
            if (watcher->deadline < *next_deadline)
                *next_deadline = watcher->deadline;
            link = &watcher->next;
        }
    }
    return due;
}

static void *keep_deadlines(void *user)
{
    jobs *self = user;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        double now = clock_seconds(), next_deadline = now + IDLE_SECONDS;
        job_watcher *due = take_due_watchers(self, now, &next_deadline);
        if (due) {
            pthread_mutex_unlock(&self->lock);
            wake_all(due);
            pthread_mutex_lock(&self->lock);
        } else if (self->stopping) {
            break;
        } else {
            struct timespec until = clock_moment(next_deadline);
            pthread_cond_clockwait(&self->deadlines_changed, &self->lock, CLOCK_MONOTONIC, &until);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void jobs_watch(jobs *self, const char *id, job_watcher *watcher)
{
    pthread_mutex_lock(&self->lock);
    live_job *job = self->stopping || watcher->deadline <= clock_seconds() ? NULL : find_live(self, id);
    if (job) {
        watcher->next = job->watchers;
        job->watchers = watcher;
        pthread_cond_signal(&self->deadlines_changed);
    }
    pthread_mutex_unlock(&self->lock);
    if (!job)
        watcher->wake(watcher->user);
}

/* ---- Changes of status ---- */

static void set_status(job_record *record, job_status status)
{
    record->status = status;
    record->finished_ms = job_has_ended(record) ? clock_unix_ms() : 0;
    if (status == JOB_SUCCEEDED) {
        record->progress = 1;
        record->started_ms = record->finished_ms; /* Counts only if the job was never marked as running. */
    }
}

/* Takes the status from an outcome. The record borrows its report from `report`. */
static void conclude(job_record *record, const outcome *result, buffer *report)
{
    const blob *product = &result->product;
    record->error = result->error;
    if (!record->error.status && blob_read(product, product->size, product->note_size, report, &record->error)) {
        record->report = report->bytes;
        record->cached = result->cached;
    }
    set_status(record, record->error.status ? JOB_FAILED : JOB_SUCCEEDED);
}

/* If this fails the job stays unfinished on disk, and is done again after a restart. */
static void record_change(const jobs *self, const job_record *record)
{
    problem error;
    if (!self->queue->update(self->queue, record, &error))
        fprintf(stderr, "fractured: job %s: %s\n", record->id, error.detail);
}

static void retire(live_job *job)
{
    jobs *self = job->owner;
    pthread_mutex_lock(&self->lock);
    LIST_REMOVE(job, link);
    self->live_count--;
    pthread_mutex_unlock(&self->lock);
    wake_all(job->watchers);
    if (*job->pinned_mesh)
        self->store->unpin(self->store, BLOB_MESH, job->pinned_mesh);
    free(job);
}

static void on_started(void *context, const char *key)
{
    const jobs *self = context;
    problem error;
    if (!self->queue->start(self->queue, key, clock_unix_ms(), &error))
        fprintf(stderr, "fractured: %s\n", error.detail);
}

static void on_finished(void *user, const outcome *result)
{
    live_job *job = user;
    job_record record = job->record;
    buffer report = {0};
    if (strcmp(result->error.code, "shutting_down") == 0) {
        /* Only running jobs need a write, and the queue ignores one that changes nothing. */
        set_status(&record, JOB_QUEUED);
    } else {
        conclude(&record, result, &report);
    }
    record_change(job->owner, &record);
    buffer_free(&report);
    retire(job);
}

bool jobs_cancel(jobs *self, const char *id, problem *error)
{
    pthread_mutex_lock(&self->lock);
    live_job *job = find_live(self, id);
    double progress = job ? scheduler_progress(self->tasks, &job->party) : 0;
    bool withdrawn = job && scheduler_withdraw(self->tasks, &job->party);
    pthread_mutex_unlock(&self->lock);
    if (job && !withdrawn)
        return true;
    /* A job that is not live may still be unfinished on disk, if its end could not be recorded. */
    job_record record = {.progress = progress};
    snprintf(record.id, sizeof record.id, "%s", id);
    set_status(&record, JOB_CANCELLED);
    bool recorded = self->queue->update(self->queue, &record, error);
    if (job)
        retire(job);
    return recorded;
}

/* ---- Admission ---- */

/* Jobs that share a task take no place in the scheduler's queue, so they are counted here. */
static bool enlist(jobs *self, live_job *job, problem *error)
{
    pthread_mutex_lock(&self->lock);
    bool room = job->party.exempt || self->live_count < self->limits->max_queue + self->limits->workers;
    if (room) {
        LIST_INSERT_HEAD(&self->live, job, link);
        self->live_count++;
    }
    pthread_mutex_unlock(&self->lock);
    return room || problem_queue_full(error);
}

static live_job *make_live(jobs *self, const job_record *record, const char *mesh_hash, bool resumed, problem *error)
{
    live_job *job = calloc(1, sizeof *job);
    if (!job) {
        problem_out_of_memory(error);
        return NULL;
    }
    job->owner = self;
    job->record = *record;
    job->party =
        (waiter){.finished = on_finished, .user = job, .started = on_started, .context = self, .exempt = resumed};
    if (!enlist(self, job, error)) {
        free(job);
        return NULL;
    }
    if (*mesh_hash && !self->store->pin(self->store, BLOB_MESH, mesh_hash, error)) {
        retire(job);
        return NULL;
    }
    snprintf(job->pinned_mesh, sizeof job->pinned_mesh, "%s", mesh_hash);
    return job;
}

/* Leaves the mesh in the store and not in memory, so that a long queue is cheap. */
static bool store_mesh(const jobs *self, order *wanted, problem *error)
{
    if (!wanted->upload.count)
        return !*wanted->mesh_hash || bundle_require(self->store, wanted->mesh_hash, error);
    bool saved = bundle_save(&wanted->upload, self->store, wanted->mesh_hash, error);
    bundle_free(&wanted->upload);
    return saved;
}

static bool enqueue(jobs *self, const job_record *record, order *wanted, problem *error)
{
    live_job *job = make_live(self, record, wanted->mesh_hash, false, error);
    if (!job)
        return false;
    job_input input = {.mesh_hash = wanted->mesh_hash, .fresh = wanted->fresh};
    input.recipe = fr_recipe_canonical(wanted->recipe, &input.recipe_size);
    if (store_mesh(self, wanted, error) && self->queue->add(self->queue, record, &input, error)) {
        if (scheduler_submit(self->tasks, wanted, &job->party, error))
            return true;
        self->queue->remove(self->queue, record->id, error);
    }
    retire(job);
    return false;
}

bool jobs_create(jobs *self, order *wanted, char id[JOB_ID_SIZE], problem *error)
{
    job_record record = {.status = JOB_QUEUED, .created_ms = clock_unix_ms()};
    uuid_t random;
    uuid_generate_random(random);
    uuid_unparse_lower(random, record.id);
    memcpy(id, record.id, JOB_ID_SIZE);
    memcpy(record.key, wanted->key, FR_HASH_SIZE);

    outcome hit = {.cached = true};
    blob_lookup found = order_find_product(wanted, self->store, &hit.product, error);
    if (found != BLOB_FOUND)
        return found == BLOB_ABSENT && enqueue(self, &record, wanted, error);
    buffer report = {0};
    conclude(&record, &hit, &report);
    close(hit.product.fd);
    bool added = self->queue->add(self->queue, &record, NULL, error);
    buffer_free(&report);
    return added;
}

/* ---- Resuming ---- */

typedef struct resumed_job {
    live_job *job;
    order wanted;
} resumed_job;

typedef struct resumption {
    jobs *owner;
    buffer ready; /* Of resumed_job. */
} resumption;

static bool restore_order(const jobs *self, const job_input *input, order *out, problem *error)
{
    out->fresh = input->fresh;
    snprintf(out->mesh_hash, sizeof out->mesh_hash, "%s", input->mesh_hash);
    if (!order_start_recipe(out, self->limits->job_memory_bytes, error))
        return false;
    fr_error failure;
    if (fr_recipe_set_json(out->recipe, input->recipe, input->recipe_size, NULL, &failure) != FR_OK)
        return problem_from_library(error, &failure);
    return order_seal(out, error);
}

static void prepare_resumption(void *user, const job_record *stored, const job_input *input)
{
    resumption *all = user;
    job_record record = *stored;
    resumed_job one = {0};
    if (restore_order(all->owner, input, &one.wanted, &record.error)) {
        memcpy(record.key, one.wanted.key, FR_HASH_SIZE); /* It changes with the engine. */
        set_status(&record, JOB_QUEUED);
        one.job = make_live(all->owner, &record, input->mesh_hash, true, &record.error);
    }
    if (one.job && !buffer_append(&all->ready, &one, sizeof one)) {
        problem_out_of_memory(&record.error);
        retire(one.job);
    }
    if (record.error.status) {
        set_status(&record, JOB_FAILED);
        order_free(&one.wanted);
    }
    record_change(all->owner, &record);
}

/* Every mesh is pinned before any job runs, since a result could evict one. */
static bool resume(jobs *self, problem *error)
{
    resumption all = {.owner = self};
    bool adopted = self->queue->adopt(self->queue, prepare_resumption, &all, error);
    resumed_job *ready = (resumed_job *)all.ready.bytes;
    for (size_t i = 0; i < all.ready.size / sizeof *ready; i++) {
        outcome refusal = {0};
        if (!scheduler_submit(self->tasks, &ready[i].wanted, &ready[i].job->party, &refusal.error))
            on_finished(ready[i].job, &refusal);
    }
    buffer_free(&all.ready);
    return adopted;
}

/* ---- Listing ---- */

typedef struct listing {
    jobs *owner;
    job_visitor visit;
    void *user;
} listing;

static bool visit_with_progress(void *user, const job_record *stored)
{
    const listing *list = user;
    job_record record = *stored;
    if (record.status == JOB_RUNNING) {
        pthread_mutex_lock(&list->owner->lock);
        const live_job *job = find_live(list->owner, record.id);
        if (job)
            record.progress = scheduler_progress(list->owner->tasks, &job->party);
        pthread_mutex_unlock(&list->owner->lock);
    }
    return list->visit(list->user, &record);
}

bool jobs_list(jobs *self, const job_filter *filter, job_visitor visit, void *user, problem *error)
{
    return self->queue->list(self->queue, filter, visit_with_progress, &(listing){self, visit, user}, error);
}

/* ---- Start and end ---- */

jobs *jobs_open(const settings *limits, job_queue *queue, blob_store *store, scheduler *tasks, problem *error)
{
    jobs *self = malloc(sizeof *self);
    if (self) {
        *self = (jobs){.limits = limits, .queue = queue, .store = store, .tasks = tasks};
        pthread_mutex_init(&self->lock, NULL);
        pthread_cond_init(&self->deadlines_changed, NULL);
    }
    if (!self || pthread_create(&self->timer, NULL, keep_deadlines, self) != 0) {
        free(self);
        problem_out_of_memory(error);
        return NULL;
    }
    if (resume(self, error))
        return self;
    scheduler_stop(tasks);
    jobs_destroy(self);
    return NULL;
}

void jobs_stop(jobs *self)
{
    pthread_mutex_lock(&self->lock);
    bool first_time = !self->stopping;
    self->stopping = true;
    pthread_cond_signal(&self->deadlines_changed);
    pthread_mutex_unlock(&self->lock);
    if (first_time)
        pthread_join(self->timer, NULL);
}

void jobs_destroy(jobs *self)
{
    if (!self)
        return;
    jobs_stop(self);
    pthread_cond_destroy(&self->deadlines_changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
