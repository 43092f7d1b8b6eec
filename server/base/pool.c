#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Work that a running item shares with idle threads. */
typedef struct loan {
    fr_step step;
    void *work;
    unsigned owner; /* The number of the thread that made the offer. */
    unsigned helper_count;
    atomic_bool exhausted;
    struct loan *next;
} loan;

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t work_came, helper_left;
    pool_item *first, **end;
    atomic_size_t waiting_count; /* Changed under the lock; helpers read it without. */
    loan *loans;
    unsigned thread_count, numbered_count, running_count;
    bool closing, joined;
    const char *thread_name;
    pthread_t threads[];
};

static _Thread_local unsigned thread_number;

static void unlink_item(pool *self, pool_item **link)
{
    *link = (*link)->next;
    if (!*link)
        self->end = link;
    self->waiting_count--;
}

static void run_first_item(pool *self)
{
    pool_item item = *self->first;
    unlink_item(self, &self->first);
    self->running_count++;
    pthread_mutex_unlock(&self->lock);
    item.run(item.user);
    pthread_mutex_lock(&self->lock);
    self->running_count--;
}

static loan *least_helped_loan(const pool *self)
{
    loan *best = NULL;
    for (loan *offer = self->loans; offer; offer = offer->next)
        if (!offer->exhausted && (!best || offer->helper_count < best->helper_count))
            best = offer;
    return best;
}

static void help(pool *self, loan *offer)
{
    /* Counting from the owner gives it lane 0 and every other thread a lane of its own. */
    unsigned lane = (thread_number + self->thread_count - offer->owner) % self->thread_count;
    offer->helper_count++;
    pthread_mutex_unlock(&self->lock);
    while (!offer->exhausted && !self->waiting_count)
        if (!offer->step(offer->work, lane))
            offer->exhausted = true;
    pthread_mutex_lock(&self->lock);
    if (--offer->helper_count == 0)
        pthread_cond_broadcast(&self->helper_left);
}

static void *serve(void *user)
{
    pool *self = user;
    pthread_setname_np(pthread_self(), self->thread_name);
    pthread_mutex_lock(&self->lock);
    thread_number = self->numbered_count++;
    while (self->first || !self->closing) {
        loan *offer = least_helped_loan(self);
        if (self->first)
            run_first_item(self);
        else if (offer)
            help(self, offer);
        else
            pthread_cond_wait(&self->work_came, &self->lock);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static pool *create(unsigned thread_count, const char *thread_name, const pthread_attr_t *attributes)
{
    pool *self = calloc(1, sizeof *self + thread_count * sizeof(pthread_t));
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->work_came, NULL);
    pthread_cond_init(&self->helper_left, NULL);
    self->end = &self->first;
    self->thread_name = thread_name;
    for (; self->thread_count < thread_count; self->thread_count++) {
        if (pthread_create(&self->threads[self->thread_count], attributes, serve, self) != 0) {
            pool_destroy(self);
            return NULL;
        }
    }
    return self;
}

pool *pool_create(unsigned thread_count, const char *thread_name)
{
    return create(thread_count, thread_name, NULL);
}

pool *pool_create_aside(const char *thread_name)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return NULL;
    cpu_set_t cores;
    int own = sched_getcpu();
    if (own >= 0 && sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) > 1) {
        CPU_CLR(own, &cores);
        pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    }
    pool *self = create(1, thread_name, &attributes);
    pthread_attr_destroy(&attributes);
    return self;
}

void pool_close(pool *self)
{
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->work_came);
    pthread_mutex_unlock(&self->lock);
}

void pool_join(pool *self)
{
    pool_close(self);
    for (unsigned i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    self->joined = true;
}

void pool_destroy(pool *self)
{
    if (!self)
        return;
    if (!self->joined)
        pool_join(self);
    pthread_cond_destroy(&self->work_came);
    pthread_cond_destroy(&self->helper_left);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

void pool_submit(pool *self, pool_item *item)
{
    item->next = NULL;
    pthread_mutex_lock(&self->lock);
    *self->end = item;
    self->end = &item->next;
    self->waiting_count++;
    pthread_cond_signal(&self->work_came);
    pthread_mutex_unlock(&self->lock);
}

bool pool_withdraw(pool *self, pool_item *item)
{
    pthread_mutex_lock(&self->lock);
    pool_item **link = &self->first;
    while (*link && *link != item)
        link = &(*link)->next;
    bool found = *link != NULL;
    if (found)
        unlink_item(self, link);
    pthread_mutex_unlock(&self->lock);
    return found;
}

void pool_resubmit(pool *self, pool_item *item)
{
    pool_withdraw(self, item);
    pool_submit(self, item);
}

size_t pool_backlog(pool *self)
{
    pthread_mutex_lock(&self->lock);
    size_t waiting = self->waiting_count;
    size_t idle = self->thread_count - self->running_count;
    pthread_mutex_unlock(&self->lock);
    return waiting > idle ? waiting - idle : 0;
}

size_t pool_load(pool *self)
{
    pthread_mutex_lock(&self->lock);
    size_t count = self->running_count + self->waiting_count;
    pthread_mutex_unlock(&self->lock);
    return count;
}

void pool_share(pool *self, fr_step step, void *work)
{
    loan offer = {.step = step, .work = work, .owner = thread_number};
    pthread_mutex_lock(&self->lock);
    offer.next = self->loans;
    self->loans = &offer;
    pthread_cond_broadcast(&self->work_came);
    pthread_mutex_unlock(&self->lock);

    while (step(work, 0)) {
    }

    pthread_mutex_lock(&self->lock);
    offer.exhausted = true;
    while (offer.helper_count)
        pthread_cond_wait(&self->helper_left, &self->lock);
    loan **link = &self->loans;
    while (*link != &offer)
        link = &(*link)->next;
    *link = offer.next;
    pthread_mutex_unlock(&self->lock);
}
