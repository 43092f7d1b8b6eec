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
    order wanted;
    pool_item item;
    compute_control control;
    outcome result;
    product_draft draft;
    atomic_bool left_worker; /* A committer has it. */
    const workshop *shop;    /* Where it is queued or running; NULL while it waits for memory. */
    double submitted, started;
    bool running; /* It has started, and stays so if it is put back. */
    bool small;
    uint64_t needed_bytes; /* The room worth another try, once it has been put back. */
    waiter *waiters;       /* In order of arrival. */
    LIST_ENTRY(task) link;
} task;

struct scheduler {
    workshop shop;
    workshop express; /* One more thread, for small tasks while large ones claim every worker. Not with one worker. */
    pool *committers; /* They wait for storage in place of workers that have more to do. */
    sem_t free_committers;
    memory_ledger memory;
    mesh_shelf shelf;
    uint64_t started_count;
    pthread_mutex_t lock;
    pthread_cond_t emptied;
    LIST_HEAD(, task) tasks; /* No longer than the queue and the threads together, so it is searched in full. */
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

/* ---- Placing, under the lock ---- */

static bool workers_are_claimed(const scheduler *self)
{
    unsigned large_count = 0;
    double now = clock_seconds();
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        large_count += each->shop == &self->shop && !each->left_worker &&
                       (!each->small || (each->running && now - each->started > SMALL_SECONDS));
    return large_count >= self->shop.worker_count;
}

static void place(scheduler *self, task *ready)
{
    ready->shop = ready->small && self->express.workers && workers_are_claimed(self) ? &self->express : &self->shop;
    pool_submit(ready->shop->workers, &ready->item);
}

/* Of the tasks that wait for memory, places those that now fit, and the first in rank, which nothing evicts. */
static void place_waiting(scheduler *self)
{
    const task *first = NULL;
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        if (each->running && (!first || each->control.account.rank < first->control.account.rank))
            first = each;
    uint64_t room = memory_room(&self->memory);
    for (task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link)) {
        if (each->shop || (each != first && each->needed_bytes > room && !self->stopping))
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
    size_t count = pool_backlog(self->shop.workers) + (self->express.workers ? pool_backlog(self->express.workers) : 0);
    for (const task *each = LIST_FIRST(&self->tasks); each; each = LIST_NEXT(each, link))
        count += !each->shop;
    return count;
}

/* ---- Running ---- */

/* Returns false if the task has been stopped meanwhile. */
static bool put_back(task *self)
{
    scheduler *owner = self->owner;
    const memory_account *account = &self->control.account;
    pthread_mutex_lock(&owner->lock);
    bool wanted = !self->control.stop;
    if (wanted) {
        /* Doubling keeps the number of vain tries small. */
        if (account->evicted)
            self->needed_bytes = 2 * (account->peak > self->needed_bytes ? account->peak : self->needed_bytes);
        else
            self->small = false;
        self->shop = NULL;
        place_waiting(owner);
    }
    pthread_mutex_unlock(&owner->lock);
    return wanted;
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
    for (const waiter *party = self->waiters; party && first_time; party = party->next)
        if (party->started)
            listener = *party;
    pthread_mutex_unlock(&self->owner->lock);
    if (listener.started)
        listener.started(listener.context, self->wanted.key);
}

static void announce_end(task *self, outcome *result)
{
    pthread_mutex_lock(&self->owner->lock);
    remove_task(self->owner, self);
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

static void end_task(task *self)
{
    outcome *result = &self->result;
    compute_commit(self->owner->shop.store, &self->draft, result);
    if (!result->error.status && !result->cached && self->wanted.recipe)
        metrics_count_phases(result->times.queue, result->times.read, result->times.cut, result->times.write);
    announce_end(self, result);
    if (!result->error.status)
        close(result->product.fd);
    free_task(self);
}

static void end_in_turn(void *user)
{
    scheduler *owner = ((task *)user)->owner;
    end_task(user);
    sem_post(&owner->free_committers);
}

/* The worker waits for a committer to be free, so that drafts cannot pile up, and takes its place if nothing waits. */
static void pass_to_committer(task *self)
{
    scheduler *owner = self->owner;
    while (sem_wait(&owner->free_committers) != 0) {
    }
    if (pool_backlog(owner->shop.workers) == 0) {
        end_in_turn(self);
        return;
    }
    self->left_worker = true;
    self->item.run = end_in_turn;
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
        if (!compute_order(self->shop, &self->wanted, &self->control, &self->result, &self->draft)) {
            if (put_back(self))
                return;
            problem_shutting_down(&self->result.error);
        }
    }
    if (self->draft.blob && self->shop == &self->owner->shop)
        pass_to_committer(self);
    else
        end_task(self);
}

/* ---- Coming and going ---- */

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
    self->small = order_weigh(wanted, store);
    self->wanted = *wanted;
    self->item = (pool_item){.run = run_task, .user = self};
    self->submitted = clock_seconds();
    *wanted = (order){0};
    return self;
}

static task *find_equal_task(const scheduler *self, const order *wanted)
{
    for (task *other = LIST_FIRST(&self->tasks); other && !wanted->fresh; other = LIST_NEXT(other, link))
        if (!other->control.stop && (other->wanted.stores || !wanted->stores) &&
            strcmp(other->wanted.key, wanted->key) == 0)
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
    if (!chosen && !party->exempt && backlog(self) >= self->shop.limits->max_queue) {
        problem_queue_full(error);
        return NULL;
    }
    if (!chosen) {
        chosen = candidate;
        LIST_INSERT_HEAD(&self->tasks, chosen, link);
        place(self, chosen);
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
    bool withdrawn = left != NULL, idle = false;
    if (left) {
        *link_to(left, party) = party->next;
        party->task = NULL;
    }
    if (left && !left->waiters) {
        left->control.stop = true;
        idle = !left->shop || pool_withdraw(left->shop->workers, &left->item);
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

double scheduler_progress(scheduler *self, const waiter *party)
{
    pthread_mutex_lock(&self->lock);
    double progress = party->task ? party->task->control.progress : party->last_progress;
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
    shelf_init(&self->shelf, limits->prepared_bytes);
    self->shop = (workshop){limits, store, pool_create(count, "worker"), count, &self->memory, &self->shelf, 0};
    pool *express = count > 1 ? pool_create(1, "express") : NULL;
    self->express = (workshop){limits, store, express, 1, &self->memory, &self->shelf, SMALL_SECONDS};
    self->committers = pool_create(count, "committer");
    sem_init(&self->free_committers, 0, count);
    if (self->shop.workers && self->committers && (count == 1 || self->express.workers))
        return self;
    pool_destroy(self->committers);
    pool_destroy(self->shop.workers);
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
            waiter *party = each->waiters;
            each->waiters = party->next;
            party->task = NULL;
            party->next = taken;
            taken = party;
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
        pool_join(self->shop.workers);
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
    pool_destroy(self->shop.workers);
    pool_destroy(self->express.workers);
    pool_destroy(self->committers);
    sem_destroy(&self->free_committers);
    shelf_destroy(&self->shelf);
    memory_ledger_destroy(&self->memory);
    pthread_cond_destroy(&self->emptied);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
