/* Lending threads. Each test can only end if the pool behaves as it should, so a fault shows as a timeout. */
#include <check.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/pool.h"

enum {
    THREADS = 4,
    ALL_LANES = (1 << THREADS) - 1,
};

typedef struct scene {
    pool *threads;
    atomic_uint busy_lanes, seen_lanes;
    atomic_bool clashed, released;
} scene;

static bool step_until_released(void *work, unsigned lane)
{
    scene *self = work;
    if (atomic_fetch_or(&self->busy_lanes, 1U << lane) & (1U << lane))
        self->clashed = true;
    self->seen_lanes |= 1U << lane;
    sched_yield();
    self->busy_lanes &= ~(1U << lane);
    return !self->released;
}

static void borrow_threads(void *user)
{
    scene *self = user;
    pool_share(self->threads, step_until_released, self);
    if (self->busy_lanes)
        self->clashed = true;
}

static void release(void *user)
{
    ((scene *)user)->released = true;
}

START_TEST(a_lone_item_gets_every_thread_and_gives_one_up_for_the_next)
{
    scene self = {.threads = pool_create(THREADS, "test")};
    pool_item first = {.run = borrow_threads, .user = &self}, second = {.run = release, .user = &self};
    pool_submit(self.threads, &first);
    while (self.seen_lanes != ALL_LANES)
        sched_yield();
    pool_submit(self.threads, &second);
    pool_destroy(self.threads);
    ck_assert(!self.clashed);
    ck_assert_uint_eq(self.seen_lanes, ALL_LANES);
}
END_TEST

START_TEST(only_a_waiting_item_can_be_withdrawn)
{
    scene self = {.threads = pool_create(1, "test")};
    pool_item first = {.run = borrow_threads, .user = &self}, second = {.run = release, .user = &self};
    pool_submit(self.threads, &first);
    pool_submit(self.threads, &second);
    while (!self.seen_lanes)
        sched_yield();
    ck_assert_uint_eq(pool_backlog(self.threads), 1);
    ck_assert(!pool_withdraw(self.threads, &first));
    ck_assert(pool_withdraw(self.threads, &second));
    ck_assert_uint_eq(pool_backlog(self.threads), 0);
    release(&self);
    pool_destroy(self.threads);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pool");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 60);
    tcase_add_test(all, a_lone_item_gets_every_thread_and_gives_one_up_for_the_next);
    tcase_add_test(all, only_a_waiting_item_can_be_withdrawn);
    suite_add_tcase(suite, all);
    return suite;
}
