#include "jobs/scheduler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "jobs/compute.h"

typedef struct task {
    scheduler *owner;
    order wanted;
    pool_item item;
    compute_control control;
    double submitted;
    bool running;
    waiter *waiters; /* In order of arrival. */
    LIST_ENTRY(task) link;
} task;

struct scheduler {
    workshop shop;
    pthread_mutex_t lock;
    LIST_HEAD(, task) tasks; /* No longer than the queue and the workers together, so it is searched in full. */
    bool stopping;
};

static void free_task(task *self)
{
    blob_store *store = self->owner->shop.store;
    if (*self->wanted.mesh_hash)
        store->unpin(store, BLOB_MESH, self->wanted.mesh_hash);
    order_free(&self->wanted);
    free(self);
}

static void announce_start(task *self)
{
    waiter listener = {0};
    pthread_mutex_lock(&self->owner->lock);
    self->running = true;
    for (const waiter *party = self->waiters; party; party = party->next)
        if (party->started)
            listener = *party;
    pthread_mutex_unlock(&self->owner->lock);
    if (listener.started)
        listener.started(listener.context, self->wanted.key);
}

static void announce_end(task *self, outcome *result)
{
    pthread_mutex_lock(&self->owner->lock);
    LIST_REMOVE(self, link);
    for (waiter *party = self->waiters; party; party = party->next) {
        party->task = NULL;
        party->last_progress = self->control.progress;
    }
    pthread_mutex_unlock(&self->owner->lock);
    for (waiter *party = self->waiters, *next; party; party = next) {
        next = party->next;
        party->finished(party->user, result);
        result->cached = true;
    }
}

static void run_task(void *user)
{
    task *self = user;
    outcome result = {.times.queue = clock_seconds() - self->submitted};
    if (self->control.stop) {
        problem_shutting_down(&result.error);
    } else {
        announce_start(self);
        compute_order(&self->owner->shop, &self->wanted, &self->control, &result);
    }
    announce_end(self, &result);
    if (!result.error.status)
        close(result.product.fd);
    free_task(self);
}

static task *make_task(scheduler *owner, order *wanted, problem *error)
{
    blob_store *store = owner->shop.store;
    task *self = calloc(1, sizeof *self);
    if (!self)
        problem_out_of_memory(error);
    if (!self || (*wanted->mesh_hash && !store->pin(store, BLOB_MESH, wanted->mesh_hash, error))) {
        order_free(wanted);
        free(self);
        return NULL;
    }
    self->owner = owner;
    self->wanted = *wanted;
    self->item = (pool_item){.run = run_task, .user = self};
    self->submitted = clock_seconds();
    *wanted = (order){0};
    return self;
}

static task *find_equal_task(const scheduler *self, const order *wanted)
{
    for (task *other = LIST_FIRST(&self->tasks); other && !wanted->fresh; other = LIST_NEXT(other, link))
        if (!other->control.stop && strcmp(other->wanted.key, wanted->key) == 0)
            return other;
    return NULL;
}

/* The link that points at `party`, which may be NULL for the end of the list. */
static waiter **link_to(task *self, const waiter *party)
{
    waiter **link = &self->waiters;
    while (*link != party)
        link = &(*link)->next;
    return link;
}

/* Returns the task that will serve `party`: an equal one or the candidate. */
static task *admit(scheduler *self, task *candidate, waiter *party, problem *error)
{
    if (self->stopping) {
        problem_shutting_down(error);
        return NULL;
    }
    task *chosen = find_equal_task(self, &candidate->wanted);
    if (!chosen && !party->exempt && pool_backlog(self->shop.workers) >= self->shop.limits->max_queue) {
        problem_queue_full(error);
        return NULL;
    }
    if (!chosen) {
        chosen = candidate;
        LIST_INSERT_HEAD(&self->tasks, chosen, link);
        pool_submit(self->shop.workers, &chosen->item);
    }
    party->task = chosen;
    party->next = NULL;
    *link_to(chosen, NULL) = party;
    return chosen;
}

bool scheduler_submit(scheduler *self, order *wanted, waiter *party, problem *error)
{
    task *candidate = make_task(self, wanted, error);
    if (!candidate)
        return false;
    waiter listener = *party;
    pthread_mutex_lock(&self->lock);
    const task *chosen = admit(self, candidate, party, error);
    bool joined_late = chosen && chosen != candidate && chosen->running;
    bool admitted = chosen != NULL, unused = chosen != candidate;
    pthread_mutex_unlock(&self->lock);
    if (joined_late && listener.started)
        listener.started(listener.context, candidate->wanted.key);
    if (unused)
        free_task(candidate);
    return admitted;
}

bool scheduler_withdraw(scheduler *self, waiter *party)
{
    pthread_mutex_lock(&self->lock);
    task *left = party->task;
    bool withdrawn = left != NULL, never_ran = false;
    if (left) {
        *link_to(left, party) = party->next;
        party->task = NULL;
    }
    if (left && !left->waiters) {
        left->control.stop = true;
        never_ran = pool_withdraw(self->shop.workers, &left->item);
    }
    if (never_ran)
        LIST_REMOVE(left, link);
    pthread_mutex_unlock(&self->lock);
    if (never_ran)
        free_task(left);
    return withdrawn;
}

double scheduler_progress(scheduler *self, const waiter *party)
{
    pthread_mutex_lock(&self->lock);
    double progress = party->task ? party->task->control.progress : party->last_progress;
    pthread_mutex_unlock(&self->lock);
    return progress;
}

scheduler *scheduler_create(const settings *limits, blob_store *store)
{
    scheduler *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    self->shop = (workshop){limits, store, pool_create((unsigned)limits->workers, "worker")};
    if (self->shop.workers)
        return self;
    free(self);
    return NULL;
}

void scheduler_stop(scheduler *self)
{
    pthread_mutex_lock(&self->lock);
    bool first_time = !self->stopping;
    self->stopping = true;
    for (task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        each->control.stop = true;
    pthread_mutex_unlock(&self->lock);
    if (first_time)
        pool_join(self->shop.workers);
}

void scheduler_destroy(scheduler *self)
{
    if (!self)
        return;
    scheduler_stop(self);
    pool_destroy(self->shop.workers);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
