#include "jobs/averager.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/pool.h"

/* The store's thread may share its core, and needs that briefly but at once to keep the disk busy. */
#define TURN_SECONDS 1e-4

/* The cut has the job's whole budget meanwhile, so a job that may need all of it is left to take turns. */
#define BUDGET_DIVISOR 8

struct averager {
    const fr_solid *solid;
    fr_call job;
    pool *thread;
    pool_item averaging;
    double turn_end;
    atomic_bool abandoned;
};

static bool keep_going(void *user, double progress)
{
    averager *self = user;
    if (clock_seconds() > self->turn_end) {
        sched_yield();
        self->turn_end = clock_seconds() + TURN_SECONDS;
    }
    return !self->abandoned && self->job.keep_going(self->job.user, progress);
}

static void *reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    const averager *self = user;
    return self->job.reallocate(self->job.user, block, old_size, new_size);
}

static void average(void *user)
{
    averager *self = user;
    fr_call call = fr_call_default();
    call.user = self;
    call.memory_budget = self->job.memory_budget / BUDGET_DIVISOR;
    call.reallocate = reallocate;
    call.keep_going = keep_going;
    fr_solid_average(self->solid, &call, NULL);
}

averager *averager_start(const fr_solid *solid, const fr_call *call)
{
    averager *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (averager){.solid = solid, .job = *call, .thread = pool_create_aside("averager")};
    if (!self->thread) {
        free(self);
        return NULL;
    }
    self->averaging = (pool_item){.run = average, .user = self};
    pool_submit(self->thread, &self->averaging);
    pool_close(self->thread);
    return self;
}

void averager_wait(averager *self)
{
    if (self)
        pool_join(self->thread);
}

void averager_free(averager *self)
{
    if (!self)
        return;
    self->abandoned = true;
    pool_destroy(self->thread);
    free(self);
}
