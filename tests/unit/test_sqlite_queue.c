/* The embedded queue where SQLite cannot keep a log. */
#include <check.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "store/job_queue.h"

START_TEST(a_folder_without_a_log_is_refused)
{
    char folder[] = "/tmp/fracture-queue-XXXXXX", path[64];
    ck_assert_ptr_nonnull(mkdtemp(folder));
    /* This layer has no shared memory, which a log needs. */
    ck_assert_int_eq(sqlite3_vfs_register(sqlite3_vfs_find("unix-dotfile"), true), SQLITE_OK);
    problem error = {0};
    job_queue *queue = sqlite_queue_open(folder, &error);
    (void)snprintf(path, sizeof path, "%s/jobs.db", folder);
    ck_assert(unlink(path) == 0 && rmdir(folder) == 0);
    ck_assert_ptr_null(queue);
    ck_assert_str_eq(error.code, "data_folder");
    ck_assert_ptr_nonnull(strstr(error.detail, "write-ahead log"));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sqlite_queue");
    TCase *all = tcase_create("all");
    tcase_add_test(all, a_folder_without_a_log_is_refused);
    suite_add_tcase(suite, all);
    return suite;
}
