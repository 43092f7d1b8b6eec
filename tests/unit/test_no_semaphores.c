/* The daemon's parts that need a semaphore are not made without one. */
#include <errno.h>
#include <semaphore.h>

#include "jobs/scheduler.h"
#include "support/suite.h"

static int refusal_count;

/* Stands in front of the C library's. */
int sem_init(sem_t *sem, int pshared, unsigned value)
{
    (void)sem;
    (void)pshared;
    (void)value;
    refusal_count++;
    errno = ENOSPC;
    return -1;
}

START_TEST(no_scheduler_is_made)
{
    refusal_count = 0;
    ck_assert_ptr_null(scheduler_create(&(settings){.workers = 2}, NULL));
    ck_assert_int_eq(refusal_count, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("no_semaphores");
    TCase *tests = tcase_create("no_semaphores");
    tcase_add_test(tests, no_scheduler_is_made);
    suite_add_tcase(suite, tests);
    return suite;
}
