#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "http/hot_results.h"
#include "support/suite.h"

/* Both go in one slot. */
static const char FIRST[FR_HASH_SIZE] = "ab01", SECOND[FR_HASH_SIZE] = "ab02";

static hot_results *hot;
static blob result;

static void set_up(void)
{
    hot = hot_results_create();
    result = (blob){.fd = memfd_create("result", 0), .size = 1000, .media_type = "model/gltf-binary"};
    ck_assert(hot && result.fd >= 0 && ftruncate(result.fd, 1 << 20) == 0);
}

static void tear_down(void)
{
    close(result.fd);
    hot_results_destroy(hot);
}

/* Asks as the route does, until there is a response or `seconds` have passed. */
static struct MHD_Response *keep_asking(const char *key, double seconds, blob *about)
{
    struct MHD_Response *response = NULL;
    for (int i = 0; i < seconds * 1000 && !(response = hot_results_respond(hot, key, CODING_IDENTITY, about)); i++) {
        hot_results_note(hot, key, CODING_IDENTITY, &result);
        usleep(1000);
    }
    return response;
}

START_TEST(only_a_small_whole_result_that_is_often_asked_for_is_copied)
{
    blob about;
    hot_results_note(hot, FIRST, CODING_IDENTITY, &result);
    ck_assert_ptr_null(hot_results_respond(hot, FIRST, CODING_IDENTITY, &about));
    if (_i == 1)
        result.size = 300 << 10;
    if (_i == 2)
        ck_assert_int_eq(ftruncate(result.fd, 999), 0);
    struct MHD_Response *response = keep_asking(FIRST, _i ? 0.1 : 20, &about);
    ck_assert_int_eq(response != NULL, _i == 0);
    ck_assert_ptr_null(hot_results_respond(hot, SECOND, CODING_IDENTITY, &(blob){0}));
    ck_assert_ptr_null(hot_results_respond(hot, FIRST, CODING_GZIP, &(blob){0}));
    if (response) {
        ck_assert_uint_eq(about.size, 1000);
        ck_assert_str_eq(about.media_type, result.media_type);
        MHD_destroy_response(response);
    }
}
END_TEST

START_TEST(a_copy_gives_way_only_once_it_has_been_sent)
{
    blob about;
    struct MHD_Response *response = keep_asking(FIRST, 20, &about);
    ck_assert_ptr_nonnull(response);
    ck_assert_ptr_null(keep_asking(SECOND, 1.2, &about));
    ck_assert_ptr_null(hot_results_respond(hot, FIRST, CODING_IDENTITY, &about));
    MHD_destroy_response(response);
    response = keep_asking(SECOND, 20, &about);
    ck_assert_ptr_nonnull(response);
    MHD_destroy_response(response);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("hot results");
    TCase *cases = tcase_create("hot results");
    tcase_set_timeout(cases, 60);
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_loop_test(cases, only_a_small_whole_result_that_is_often_asked_for_is_copied, 0, 3);
    tcase_add_test(cases, a_copy_gives_way_only_once_it_has_been_sent);
    suite_add_tcase(suite, cases);
    return suite;
}
