/* A solid's mean colours are found once, by whichever call comes first, and the bytes do not tell which did. */
#include <check.h>
#include <pthread.h>

#include "support/heap.h"
#include "support/job.h"

#define GLB "{\"count\":6,\"format\":\"glb\"}"

/* A textured solid, whose first result needs no mean. */
static test_job prepare(void)
{
    test_buffer mesh = test_buffer_read("tests/unit/pinned/crate.gltf");
    test_buffer paint = test_buffer_read("tests/unit/pinned/paint.png");
    fr_file files[] = {{"crate.gltf", mesh.bytes, mesh.size}, {"paint.png", paint.bytes, paint.size}};
    test_job job = test_job_run_files(files, 2, "{\"count\":1,\"interior_color\":\"000000\"}", NULL);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    test_buffer_free(&mesh);
    test_buffer_free(&paint);
    return job;
}

static void expect_usual_bytes(const fr_solid *solid)
{
    test_job fresh = prepare(), wanted = test_job_recut(fresh.solid, GLB, NULL), got = test_job_recut(solid, GLB, NULL);
    ck_assert(wanted.status == FR_OK && test_buffer_equal(&got.output, &wanted.output));
    test_job_free(&got);
    test_job_free(&wanted);
    test_job_free(&fresh);
}

static size_t count_allocations(const fr_solid *solid)
{
    test_heap heap = {0};
    fr_call call = test_heap_call(&heap);
    ck_assert_int_eq(fr_solid_average(solid, &call, NULL), FR_OK);
    ck_assert_uint_eq(heap.live_bytes, 0);
    return heap.request_count;
}

START_TEST(they_are_found_once)
{
    test_job job = prepare();
    ck_assert_uint_gt(count_allocations(job.solid), 0);
    ck_assert_uint_eq(count_allocations(job.solid), 0);
    expect_usual_bytes(job.solid);
    test_job_free(&job);
}
END_TEST

START_TEST(a_call_that_fails_leaves_nothing_behind)
{
    for (size_t refused = 1, is_done = false; !is_done; refused++) {
        test_job job = prepare();
        test_heap heap = {.refused_request = refused};
        fr_call call = test_heap_call(&heap);
        fr_status status = fr_solid_average(job.solid, &call, NULL);
        is_done = !test_heap_has_refused(&heap);
        ck_assert_int_eq(status, is_done ? FR_OK : FR_ERR_MEMORY);
        ck_assert_uint_eq(heap.live_bytes, 0);
        expect_usual_bytes(job.solid);
        test_job_free(&job);
    }
}
END_TEST

static void *average(void *solid)
{
    return fr_solid_average(solid, NULL, NULL) == FR_OK ? solid : NULL;
}

START_TEST(threads_may_race_for_them)
{
    test_job job = prepare();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, average, job.solid), 0);
    expect_usual_bytes(job.solid);
    for (int i = 0; i < 4; i++) {
        void *averaged = NULL;
        ck_assert(pthread_join(threads[i], &averaged) == 0 && averaged);
    }
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("means");
    TCase *all = tcase_create("all");
    tcase_add_test(all, they_are_found_once);
    tcase_add_test(all, a_call_that_fails_leaves_nothing_behind);
    tcase_add_loop_test(all, threads_may_race_for_them, 0, 8);
    suite_add_tcase(suite, all);
    return suite;
}
