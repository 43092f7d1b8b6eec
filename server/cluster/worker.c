/* One thread takes tasks and adds them to a list. Another renews their leases, reports their outcomes and frees
 * them. */
#include "cluster/worker.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "store/blob_file.h"

/* Also how soon progress shows on other nodes, and how soon a cancelled task stops. */
#define HEARTBEAT_SECONDS 0.25
#define RECLAIM_SECONDS 1.0

/* How often a node whose workers are all claimed by large tasks asks for a small one. */
#define EXPRESS_SECONDS 0.1

typedef struct leased_task {
    worker *owner;
    task_lease lease;
    waiter subscriber;
    double renewed;
    bool is_express; /* It is the one task that a node may hold beyond --workers. */
    bool ended;      /* Under the lock. Once it is set, so are the two below. */
    cluster_job outcome;
    buffer report;
    LIST_ENTRY(leased_task) link;
} leased_task;

struct worker {
    const redis_queue *shared;
    blob_store *store;
    scheduler *tasks;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t taker, maintenance;
    bool has_taker, has_maintenance, stopping, stopped, has_news;
    LIST_HEAD(, leased_task) held;
    size_t held_count;
    bool holds_express;
};

static void pause_for(worker *self, double seconds)
{
    struct timespec until = clock_moment(clock_seconds() + seconds);
    pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &until);
}

/* ---- Taking ---- */

static void on_finished(void *user, const outcome *result)
{
    leased_task *task = user;
    job_record *record = &task->outcome.record;
    record->error = result->error;
    const blob *product = &result->product;
    if (!record->error.status && blob_read(product, product->size, product->note_size, &task->report, &record->error)) {
        record->report = task->report.bytes;
        record->cached = result->cached;
    }
    task->outcome.times = result->times;
    task->outcome.times.queue += task->lease.queued_seconds;
    worker *self = task->owner;
    pthread_mutex_lock(&self->lock);
    task->ended = self->has_news = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static unsigned most_crashes_held(worker *self)
{
    unsigned most = 0;
    pthread_mutex_lock(&self->lock);
    for (const leased_task *task = LIST_FIRST(&self->held); task; task = LIST_NEXT(task, link))
        most = task->lease.crashes > most ? task->lease.crashes : most;
    pthread_mutex_unlock(&self->lock);
    return most;
}

static bool take_one(worker *self, task_choice choice)
{
    leased_task *task = calloc(1, sizeof *task);
    job_spec spec = {0};
    outcome refused = {0};
    if (!task ||
        !redis_queue_take(self->shared, choice, most_crashes_held(self), &task->lease, &spec, &refused.error)) {
        free(task);
        return task && !refused.error.status && choice == TASK_NEXT;
    }
    task->owner = self;
    task->is_express = choice == TASK_SMALL;
    task->renewed = clock_seconds();
    task->subscriber = (waiter){.finished = on_finished, .user = task, .exempt = true};
    /* The key is computed by this node's engine, which may differ from that of the node that made the job. */
    memcpy(task->outcome.record.key, spec.key, FR_HASH_SIZE);
    if (refused.error.status || !scheduler_submit(self->tasks, &spec, &task->subscriber, &refused.error))
        on_finished(task, &refused);
    job_spec_free(&spec);
    pthread_mutex_lock(&self->lock);
    LIST_INSERT_HEAD(&self->held, task, link);
    self->held_count++;
    self->holds_express |= task->is_express;
    self->has_news |= task->ended;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return true;
}

static void *take_tasks(void *user)
{
    worker *self = user;
    const settings *limits = self->shared->limits;
    double next_reclaim = 0;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        double steady = redis_steady_seconds(self->shared->server), now = clock_seconds();
        bool busy = self->held_count - self->holds_express >= limits->workers;
        if ((busy && self->holds_express) || steady < 0 || !self->store->is_ready(self->store)) {
            pause_for(self, HEARTBEAT_SECONDS);
            continue;
        }
        /* After an outage every lease is old, and its holder gets time to renew it. */
        bool stale = now >= next_reclaim && steady > 4 * HEARTBEAT_SECONDS + limits->lease_seconds / 4;
        task_choice choice = busy ? TASK_SMALL : stale ? TASK_STALE : TASK_NEXT;
        size_t held_before = self->held_count;
        pthread_mutex_unlock(&self->lock);
        bool went_on = (!busy || scheduler_uses_express(self->tasks)) && take_one(self, choice);
        pthread_mutex_lock(&self->lock);
        if (!went_on && choice == TASK_STALE)
            next_reclaim = now + RECLAIM_SECONDS;
        else if (!went_on && self->held_count == held_before)
            pause_for(self, busy ? EXPRESS_SECONDS : HEARTBEAT_SECONDS);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* ---- Keeping ---- */

/* Whether a retry, on another node or later, may succeed. */
static bool is_transient(const problem *error)
{
    return strcmp(error->code, "shutting_down") == 0 || strcmp(error->code, "storage_unavailable") == 0;
}

/* Returns whether the node is done with the task. */
static bool renew_or_finish(worker *self, leased_task *task, bool ended)
{
    if (ended && is_transient(&task->outcome.record.error))
        return redis_queue_release(self->shared, &task->lease) != LEASE_UNREACHABLE;
    if (ended)
        return redis_queue_finish(self->shared, &task->lease, &task->outcome) != LEASE_UNREACHABLE;
    if (clock_seconds() - task->renewed < HEARTBEAT_SECONDS / 2)
        return false;
    task->renewed = clock_seconds();
    /* The scheduler would keep it waiting here, while other nodes may have room. */
    if (task->is_express && scheduler_is_large(self->tasks, &task->subscriber) &&
        scheduler_withdraw(self->tasks, &task->subscriber)) {
        task->lease.proved_large = true;
        outcome interrupted = {0};
        problem_shutting_down(&interrupted.error);
        on_finished(task, &interrupted);
        return false;
    }
    return redis_queue_renew(self->shared, &task->lease, scheduler_progress(self->tasks, &task->subscriber)) ==
               LEASE_LOST &&
           scheduler_withdraw(self->tasks, &task->subscriber);
}

static void *keep_tasks(void *user)
{
    worker *self = user;
    pthread_mutex_lock(&self->lock);
    for (bool last_round = false; !last_round;) {
        if (!self->has_news && !self->stopped)
            pause_for(self, HEARTBEAT_SECONDS);
        self->has_news = false;
        last_round = self->stopped;
        for (leased_task *task = LIST_FIRST(&self->held), *next; task; task = next) {
            bool ended = task->ended;
            pthread_mutex_unlock(&self->lock);
            bool done = renew_or_finish(self, task, ended) || last_round;
            pthread_mutex_lock(&self->lock);
            next = LIST_NEXT(task, link);
            if (!done)
                continue;
            LIST_REMOVE(task, link);
            self->held_count--;
            self->holds_express &= !task->is_express;
            buffer_free(&task->report);
            free(task);
            pthread_cond_broadcast(&self->changed);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* ---- Start and end ---- */

worker *worker_start(const redis_queue *shared, blob_store *store, scheduler *tasks, problem *error)
{
    worker *self = malloc(sizeof *self);
    if (self) {
        *self = (worker){.shared = shared, .store = store, .tasks = tasks};
        pthread_mutex_init(&self->lock, NULL);
        pthread_cond_init(&self->changed, NULL);
        self->has_maintenance = pthread_create(&self->maintenance, NULL, keep_tasks, self) == 0;
        self->has_taker = self->has_maintenance && pthread_create(&self->taker, NULL, take_tasks, self) == 0;
        if (self->has_taker)
            return self;
    }
    worker_destroy(self);
    problem_no_threads(error);
    return NULL;
}

static void announce(worker *self, bool *flag)
{
    pthread_mutex_lock(&self->lock);
    *flag = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

void worker_destroy(worker *self)
{
    if (!self)
        return;
    announce(self, &self->stopping);
    scheduler_stop(self->tasks);
    if (self->has_taker)
        pthread_join(self->taker, NULL);
    announce(self, &self->stopped);
    if (self->has_maintenance)
        pthread_join(self->maintenance, NULL);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}
