#include "jobs/scheduler.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "jobs/compute.h"

/* A task that has run this long is not small, whatever it looked like. */
#define SMALL_SECONDS 2.0

/* How long a stop waits for computations to end before it answers their waiters anyway. */
#define STOP_SECONDS 3.0

typedef struct task {
    scheduler *owner;
    job_spec spec;
    pool_item item;
    compute_control control;
    outcome result;
    pending_product pending;
    atomic_bool left_worker; /* A commit thread is syncing its product. */
    const compute_env *env;  /* Where it is queued or running; NULL while it waits for memory. */
    double submitted, started;
    bool running; /* It has started, and stays so if it is put back. */
    bool small;
    uint64_t needed_bytes; /* The free memory needed before a requeued task is tried again. */
    waiter *waiters;       /* In job spec of arrival. */
    LIST_ENTRY(task) link;
} task;

struct scheduler {
    compute_env env;
    compute_env
        express;      /* One more thread, for small tasks while large ones claim every worker. Not with one worker. */
    pool *committers; /* They wait for storage in place of workers that have more to do. */
    sem_t free_committers;
    memory_ledger memory;
    mesh_cache mesh_cache;
    uint64_t started_count;
    pthread_mutex_t lock;
    pthread_cond_t emptied;
    LIST_HEAD(, task) tasks; /* No longer than the queue and the threads together, so it is searched in full. */
    bool stopping;
};

static void free_task(task *self)
{
    blob_store *store = self->owner->env.store;
    if (*self->spec.mesh_hash)
        store->unpin(store, BLOB_MESH, self->spec.mesh_hash);
    job_spec_free(&self->spec);
    free(self);
}

/* ---- Placing, under the lock ---- */

static bool workers_are_claimed(const scheduler *self)
{
    unsigned large_count = 0;
    double now = clock_seconds();
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        large_count += each->env == &self->env && !each->left_worker &&
                       (!each->small || (each->running && now - each->started > SMALL_SECONDS));
    return large_count >= self->env.worker_count;
}

static void place(scheduler *self, task *ready)
{
    ready->env = ready->small && self->express.workers && workers_are_claimed(self) ? &self->express : &self->env;
    pool_submit(ready->env->workers, &ready->item);
}

/* Submits the tasks waiting for memory that now fit, and the oldest, which is never evicted. */
static void place_waiting(scheduler *self)
{
    const task *first = NULL;
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        if (each->running && (!first || each->control.account.rank < first->control.account.rank))
            first = each;
    uint64_t room = memory_room(&self->memory);
    for (task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link)) {
        if (each->env || (each != first && each->needed_bytes > room && !self->stopping))
            continue;
        room -= each->needed_bytes < room ? each->needed_bytes : room;
        place(self, each);
    }
}

static void remove_task(scheduler *self, task *ended)
{
    LIST_REMOVE(ended, link);
    place_waiting(self);
    if (LIST_EMPTY(&self->tasks))
        pthread_cond_broadcast(&self->emptied);
}

static size_t backlog(const scheduler *self)
{
    size_t count = pool_backlog(self->env.workers) + (self->express.workers ? pool_backlog(self->express.workers) : 0);
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        count += !each->env;
    return count;
}

/* ---- Running ---- */

/* Returns false if the task has been stopped meanwhile. */
static bool put_back(task *self)
{
    scheduler *owner = self->owner;
    const memory_account *account = &self->control.account;
    pthread_mutex_lock(&owner->lock);
    bool spec = !self->control.stop;
    if (spec) {
        /* Doubling the estimate keeps the number of retries small. */
        if (account->evicted)
            self->needed_bytes = 2 * (account->peak > self->needed_bytes ? account->peak : self->needed_bytes);
        else
            self->small = false;
        self->env = NULL;
        place_waiting(owner);
    }
    pthread_mutex_unlock(&owner->lock);
    return spec;
}

static void announce_start(task *self)
{
    waiter listener = {0};
    pthread_mutex_lock(&self->owner->lock);
    bool first_time = !self->running;
    self->running = true;
    self->started = clock_seconds();
    if (first_time)
        self->control.account.rank = self->owner->started_count++;
    for (const waiter *subscriber = self->waiters; subscriber && first_time; subscriber = subscriber->next)
        if (subscriber->started)
            listener = *subscriber;
    pthread_mutex_unlock(&self->owner->lock);
    if (listener.started)
        listener.started(listener.context, self->spec.key);
}

static void announce_end(task *self, outcome *result)
{
    pthread_mutex_lock(&self->owner->lock);
    remove_task(self->owner, self);
    for (waiter *subscriber = self->waiters; subscriber; subscriber = subscriber->next) {
        subscriber->task = NULL;
        subscriber->last_progress = self->control.progress;
    }
    pthread_mutex_unlock(&self->owner->lock);
    for (waiter *subscriber = self->waiters, *next; subscriber; subscriber = next) {
        next = subscriber->next;
        subscriber->finished(subscriber->user, result);
        result->cached = true;
    }
}

static void end_task(task *self)
{
    outcome *result = &self->result;
    compute_commit(self->owner->env.store, &self->pending, result);
    if (!result->error.status && !result->cached && self->spec.recipe)
        metrics_count_phases(result->times.queue, result->times.read, result->times.cut, result->times.write);
    announce_end(self, result);
    if (!result->error.status)
        close(result->product.fd);
    free_task(self);
}

static void commit_task(void *user)
{
    scheduler *owner = ((task *)user)->owner;
    end_task(user);
    sem_post(&owner->free_committers);
}

/* Hands the final sync to a commit thread. The worker waits for one to be free, so that unsynced files cannot pile up,
 * and syncs the file itself if no other task waits. */
static void pass_to_committer(task *self)
{
    scheduler *owner = self->owner;
    while (sem_wait(&owner->free_committers) != 0) {
    }
    if (pool_backlog(owner->env.workers) == 0) {
        commit_task(self);
        return;
    }
    self->left_worker = true;
    self->item.run = commit_task;
    pool_submit(owner->committers, &self->item);
}

static void run_task(void *user)
{
    task *self = user;
    self->result = (outcome){.times.queue = clock_seconds() - self->submitted};
    if (self->control.stop) {
        problem_shutting_down(&self->result.error);
    } else {
        announce_start(self);
        if (!compute_run(self->env, &self->spec, &self->control, &self->result, &self->pending)) {
            if (put_back(self))
                return;
            problem_shutting_down(&self->result.error);
        }
    }
    if (self->pending.blob && self->env == &self->owner->env)
        pass_to_committer(self);
    else
        end_task(self);
}

/* ---- Coming and going ---- */

static task *make_task(scheduler *owner, job_spec *spec, problem *error)
{
    blob_store *store = owner->env.store;
    task *self = calloc(1, sizeof *self);
    if (!self)
        problem_out_of_memory(error);
    if (!self || (*spec->mesh_hash && !store->pin(store, BLOB_MESH, spec->mesh_hash, error))) {
        job_spec_free(spec);
        free(self);
        return NULL;
    }
    self->owner = owner;
    self->small = job_spec_is_small(spec, store);
    self->spec = *spec;
    self->item = (pool_item){.run = run_task, .user = self};
    self->submitted = clock_seconds();
    *spec = (job_spec){0};
    return self;
}

static task *find_equal_task(const scheduler *self, const job_spec *spec)
{
    for (task *other = LIST_FIRST(&self->tasks); other && !spec->fresh; other = LIST_NEXT(other, link))
        if (!other->control.stop && (other->spec.stores || !spec->stores) && strcmp(other->spec.key, spec->key) == 0)
            return other;
    return NULL;
}

/* The link that points at `subscriber`, which may be NULL for the end of the list. */
static waiter **link_to(task *self, const waiter *subscriber)
{
    waiter **link = &self->waiters;
    while (*link != subscriber)
        link = &(*link)->next;
    return link;
}

/* Returns the task that will serve `subscriber`: an equal one or the candidate. */
static task *admit(scheduler *self, task *candidate, waiter *subscriber, problem *error)
{
    if (self->stopping) {
        problem_shutting_down(error);
        return NULL;
    }
    task *chosen = find_equal_task(self, &candidate->spec);
    if (!chosen && !subscriber->exempt && backlog(self) >= self->env.limits->max_queue) {
        problem_queue_full(error);
        return NULL;
    }
    if (!chosen) {
        chosen = candidate;
        LIST_INSERT_HEAD(&self->tasks, chosen, link);
        place(self, chosen);
    }
    subscriber->task = chosen;
    subscriber->next = NULL;
    *link_to(chosen, NULL) = subscriber;
    return chosen;
}

bool scheduler_submit(scheduler *self, job_spec *spec, waiter *subscriber, problem *error)
{
    task *candidate = make_task(self, spec, error);
    if (!candidate)
        return false;
    waiter listener = *subscriber;
    pthread_mutex_lock(&self->lock);
    const task *chosen = admit(self, candidate, subscriber, error);
    bool joined_late = chosen && chosen != candidate && chosen->running;
    bool admitted = chosen != NULL, unused = chosen != candidate;
    pthread_mutex_unlock(&self->lock);
    if (joined_late && listener.started)
        listener.started(listener.context, candidate->spec.key);
    if (unused)
        free_task(candidate);
    return admitted;
}

bool scheduler_withdraw(scheduler *self, waiter *subscriber)
{
    pthread_mutex_lock(&self->lock);
    task *left = subscriber->task;
    bool withdrawn = left != NULL, idle = false;
    if (left) {
        *link_to(left, subscriber) = subscriber->next;
        subscriber->task = NULL;
    }
    if (left && !left->waiters) {
        left->control.stop = true;
        idle = !left->env || pool_withdraw(left->env->workers, &left->item);
    }
    if (idle)
        remove_task(self, left);
    pthread_mutex_unlock(&self->lock);
    if (idle)
        free_task(left);
    return withdrawn;
}

void scheduler_count(scheduler *self, uint64_t *queued, uint64_t *running)
{
    *queued = *running = 0;
    pthread_mutex_lock(&self->lock);
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        *(each->running ? running : queued) += !each->left_worker;
    pthread_mutex_unlock(&self->lock);
}

bool scheduler_uses_express(scheduler *self)
{
    pthread_mutex_lock(&self->lock);
    bool uses = self->express.workers && workers_are_claimed(self);
    pthread_mutex_unlock(&self->lock);
    return uses;
}

bool scheduler_is_large(scheduler *self, const waiter *subscriber)
{
    pthread_mutex_lock(&self->lock);
    bool large = subscriber->task && !subscriber->task->small;
    pthread_mutex_unlock(&self->lock);
    return large;
}

double scheduler_progress(scheduler *self, const waiter *subscriber)
{
    pthread_mutex_lock(&self->lock);
    double progress = subscriber->task ? subscriber->task->control.progress : subscriber->last_progress;
    pthread_mutex_unlock(&self->lock);
    return progress;
}

/* ---- Start and end ---- */

scheduler *scheduler_create(const settings *limits, blob_store *store)
{
    scheduler *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->emptied, NULL);
    unsigned count = (unsigned)limits->workers;
    memory_ledger_init(&self->memory, limits->total_job_bytes, count);
    mesh_cache_init(&self->mesh_cache, limits->prepared_bytes);
    self->env = (compute_env){limits, store, pool_create(count, "worker"), count, &self->memory, &self->mesh_cache, 0};
    pool *express = count > 1 ? pool_create(1, "express") : NULL;
    self->express = (compute_env){limits, store, express, 1, &self->memory, &self->mesh_cache, SMALL_SECONDS};
    self->committers = pool_create(count, "committer");
    if (self->env.workers && self->committers && (count == 1 || self->express.workers) &&
        sem_init(&self->free_committers, 0, count) == 0)
        return self;
    pool_destroy(self->committers);
    pool_destroy(self->env.workers);
    pool_destroy(self->express.workers);
    free(self);
    return NULL;
}

/* Takes the waiters of every task, as one list. */
static waiter *take_waiters(scheduler *self)
{
    waiter *taken = NULL;
    for (task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link)) {
        while (each->waiters) {
            waiter *subscriber = each->waiters;
            each->waiters = subscriber->next;
            subscriber->task = NULL;
            subscriber->next = taken;
            taken = subscriber;
        }
    }
    return taken;
}

void scheduler_stop(scheduler *self)
{
    pthread_mutex_lock(&self->lock);
    bool first_time = !self->stopping;
    self->stopping = true;
    for (task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        each->control.stop = true;
    place_waiting(self);
    struct timespec until = clock_moment(clock_seconds() + STOP_SECONDS);
    while (!LIST_EMPTY(&self->tasks) &&
           pthread_cond_clockwait(&self->emptied, &self->lock, CLOCK_MONOTONIC, &until) == 0) {
    }
    waiter *stranded = take_waiters(self);
    pthread_mutex_unlock(&self->lock);
    outcome result = {0};
    problem_shutting_down(&result.error);
    for (waiter *next; stranded; stranded = next) {
        next = stranded->next;
        stranded->finished(stranded->user, &result);
    }
    if (first_time)
        pool_join(self->env.workers);
    if (first_time && self->express.workers)
        pool_join(self->express.workers);
    if (first_time)
        pool_join(self->committers);
}

void scheduler_destroy(scheduler *self)
{
    if (!self)
        return;
    scheduler_stop(self);
    pool_destroy(self->env.workers);
    pool_destroy(self->express.workers);
    pool_destroy(self->committers);
    sem_destroy(&self->free_committers);
    mesh_cache_destroy(&self->mesh_cache);
    memory_ledger_destroy(&self->memory);
    pthread_cond_destroy(&self->emptied);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
