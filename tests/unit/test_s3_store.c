/* The blob store on a bucket: what it vouches for, and how it takes faults and damage. */
#include <curl/curl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/blob_file.h"
#include "store/s3_store.h"
#include "support/bucket.h"
#include "support/suite.h"

#define KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define NOTE "{\"fragments\":3}"
#define MEDIA_TYPE "model/gltf-binary"
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static bucket remote;
static char root[32];
static char content[300000];
static blob_store *first, *second;
static problem error;

static curl_version_info_data curl_release = {.version = "7.87.0", .version_num = 0x075700};

/* Takes the place of libcurl's own. */
curl_version_info_data *curl_version_info(CURLversion age)
{
    (void)age;
    return &curl_release;
}

static blob_store *open_disk(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", root, name);
    mkdir(path, 0700);
    blob_store *store = disk_store_open(path, 1 << 30, &error);
    ck_assert_ptr_nonnull(store);
    return store;
}

static blob_store *open_node(const char *name)
{
    char url[64];
    snprintf(url, sizeof url, "http://127.0.0.1:%d/bucket/a/prefix/", remote.port);
    return s3_store_open(url, open_disk(name), &error);
}

static void await_readiness(blob_store *store, bool ready)
{
    while (store->is_ready(store) != ready)
        usleep(2000);
}

static void set_up(void)
{
    setenv("no_proxy", "*", 1);
    setenv("AWS_ACCESS_KEY_ID", "someone", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "private", 1);
    setenv("AWS_SESSION_TOKEN", "ticket", 1);
    setenv("AWS_REGION", "eu-west-1", 1);
    unsetenv("AWS_CA_BUNDLE");
    snprintf(root, sizeof root, "/tmp/fracture-s3-XXXXXX");
    ck_assert_ptr_nonnull(mkdtemp(root));
    for (size_t i = 0; i < sizeof content; i++)
        content[i] = (char)(i % 113);
    remote = (bucket){0};
    bucket_start(&remote);
    first = open_node("first");
    second = open_node("second");
    await_readiness(first, true);
    await_readiness(second, true);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void tear_down(void)
{
    first->destroy(first);
    second->destroy(second);
    bucket_stop(&remote);
    buffer_free(&remote.body);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void restart_first(void)
{
    first->destroy(first);
    first = open_node("first");
}

/* Part of it is written ahead, so the content does not start the file. */
static bool save(blob_store *store)
{
    blob_writer *writer = store->create(store, BLOB_RESULT, KEY, MEDIA_TYPE, &error);
    ck_assert_ptr_nonnull(writer);
    store->write_ahead(writer, BLOB_HOLE_UNIT_BYTES, content + 20, sizeof content / 2, true);
    store->place(writer, 20);
    ck_assert(store->append(writer, content, sizeof content, &error));
    blob saved;
    bool committed = store->commit(writer, &(buffer){.bytes = NOTE, .size = strlen(NOTE)}, &saved, &error);
    if (committed)
        close(saved.fd);
    return committed;
}

/* Checks whatever is found. */
static blob_lookup look_up(blob_store *store, bool at_once, problem *failure)
{
    blob found;
    blob_lookup verdict = (at_once ? store->open_at_once : store->open)(store, BLOB_RESULT, KEY, &found, failure);
    if (verdict != BLOB_FOUND)
        return verdict;
    buffer bytes = {0};
    ck_assert_uint_eq(found.size, sizeof content);
    ck_assert_str_eq(found.media_type, MEDIA_TYPE);
    ck_assert(blob_read(&found, 0, found.size + found.note_size, &bytes, failure));
    ck_assert(memcmp(bytes.bytes, content, sizeof content) == 0);
    ck_assert_str_eq(bytes.bytes + sizeof content, NOTE);
    buffer_free(&bytes);
    close(found.fd);
    return verdict;
}

static blob_lookup fetch(blob_store *store)
{
    return look_up(store, false, &error);
}

static void assert_unavailable(const char *reason)
{
    ck_assert_uint_eq(error.status, 503);
    ck_assert_str_eq(error.code, "storage_unavailable");
    ck_assert_msg(strstr(error.detail, reason) && !strstr(error.detail, "private"), "%s", error.detail);
}

START_TEST(one_node_fetches_what_another_commits)
{
    ck_assert_int_eq(fetch(second), BLOB_ABSENT);
    ck_assert(save(first));
    ck_assert_str_eq(remote.path, "/bucket/a/prefix/v1/results/" KEY);
    ck_assert_ptr_nonnull(strstr(remote.authorization, "Credential=someone/"));
    ck_assert_ptr_nonnull(strstr(remote.authorization, "/eu-west-1/s3/aws4_request"));
    ck_assert_str_eq(remote.token, "ticket");
    ck_assert_int_eq(look_up(second, true, &error), BLOB_SLOW);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
    ck_assert_int_eq(look_up(second, true, &error), BLOB_FOUND);
    ck_assert_int_eq(remote.gets, 2);
}
END_TEST

START_TEST(connections_are_kept)
{
    for (int i = 0; i < 20; i++)
        ck_assert_int_eq(fetch(first), BLOB_ABSENT);
    ck_assert_int_le(remote.connections, 3);
}
END_TEST

static void *fetch_in_thread(void *verdict)
{
    problem failure;
    *(blob_lookup *)verdict = look_up(second, false, &failure);
    return NULL;
}

START_TEST(many_threads_cause_one_download)
{
    ck_assert(save(first));
    pthread_t threads[8];
    blob_lookup verdicts[COUNT(threads)];
    for (int i = 0; i < COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, fetch_in_thread, &verdicts[i]), 0);
    for (int i = 0; i < COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_int_eq(verdicts[i], BLOB_FOUND);
    }
    ck_assert_int_eq(remote.gets, 1);
}
END_TEST

START_TEST(a_folder_that_served_alone_is_uploaded)
{
    first->destroy(first);
    first = open_disk("first");
    ck_assert(save(first));
    restart_first();
    ck_assert_int_eq(look_up(first, true, &error), BLOB_SLOW);
    ck_assert_int_eq(fetch(first), BLOB_FOUND);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
}
END_TEST

START_TEST(a_copy_is_confirmed_without_a_transfer)
{
    ck_assert(save(first));
    restart_first();
    ck_assert_int_eq(fetch(first), BLOB_FOUND);
    ck_assert(remote.heads == 1 && remote.puts == 1 && remote.gets == 0);
}
END_TEST

START_TEST(an_expired_object_is_uploaded_again)
{
    ck_assert(save(first));
    *remote.path = '\0';
    while (look_up(first, true, &error) == BLOB_FOUND)
        usleep(100000);
    ck_assert_int_eq(fetch(first), BLOB_FOUND);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
}
END_TEST

START_TEST(a_refused_upload_does_not_count)
{
    remote.fault = BUCKET_READ_ONLY;
    ck_assert(!save(first));
    assert_unavailable("AccessDenied");
    ck_assert(!first->is_ready(first));
    ck_assert_int_eq(look_up(first, true, &error), BLOB_SLOW);
    ck_assert_int_eq(fetch(first), BLOB_FAILED);
    remote.fault = BUCKET_WELL;
    ck_assert_int_eq(fetch(first), BLOB_FOUND);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
    ck_assert(first->is_ready(first));
}
END_TEST

enum {
    CONTENT,
    NOTE_END,
    SHORTER,
    EMPTY,
    TYPE,
    NOTE_SIZE,
    HUGE_NOTE_SIZE,
    NO_SEAL,
    DAMAGE_COUNT
};

START_TEST(a_damaged_object_is_absent_until_a_copy_mends_it)
{
    ck_assert(save(first));
    if (_i == CONTENT || _i == NOTE_END)
        remote.body.bytes[_i == CONTENT ? 1000 : remote.body.size - 1]++;
    else if (_i == SHORTER || _i == EMPTY)
        remote.body.size = _i == SHORTER ? remote.body.size - 1 : 0;
    else if (_i == NOTE_SIZE || _i == HUGE_NOTE_SIZE)
        snprintf(remote.note_size, sizeof remote.note_size, "%s", _i == NOTE_SIZE ? "3" : "99999999999999");
    else if (_i == TYPE)
        remote.media_type[0]++;
    else
        *remote.seal = '\0';
    ck_assert_int_eq(fetch(second), BLOB_ABSENT);
    ck_assert_uint_eq(second->stored_bytes(second), 0);
    restart_first();
    ck_assert_int_eq(fetch(first), BLOB_FOUND);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
}
END_TEST

START_TEST(an_object_under_another_name_is_absent)
{
    ck_assert(save(first));
    snprintf(remote.path, sizeof remote.path, "/bucket/a/prefix/v1/meshes/" KEY);
    blob found;
    ck_assert_int_eq(second->open(second, BLOB_MESH, KEY, &found, &error), BLOB_ABSENT);
    ck_assert_str_eq(remote.path, "");
}
END_TEST

static const struct {
    bucket_fault fault;
    const char *reason;
} FAULTS[] = {{BUCKET_MISSING, "NoSuchBucket"},
              {BUCKET_WRONG_KEYS, "AccessDenied"},
              {BUCKET_BUSY, "SlowDown"},
              {BUCKET_CUTS_BODIES, "Cannot reach"},
              {BUCKET_SILENT, "stalled"}};

START_TEST(a_fault_is_not_absence_and_passes)
{
    ck_assert(save(first));
    remote.fault = FAULTS[_i].fault;
    ck_assert_int_eq(fetch(second), BLOB_FAILED);
    assert_unavailable(FAULTS[_i].reason);
    if (FAULTS[_i].fault == BUCKET_MISSING)
        await_readiness(second, false);
    remote.fault = BUCKET_WELL;
    await_readiness(second, true);
    while (fetch(second) == BLOB_FAILED)
        usleep(2000);
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
}
END_TEST

START_TEST(only_the_probe_is_sent_during_an_outage)
{
    remote.fault = BUCKET_BUSY;
    await_readiness(first, false);
    ck_assert_int_eq(fetch(first), BLOB_FAILED);
    ck_assert(!save(first));
    assert_unavailable("SlowDown");
    ck_assert_int_eq(remote.requests, 0);
}
END_TEST

START_TEST(one_busy_answer_goes_unnoticed)
{
    remote.fault = BUCKET_BUSY_ONCE;
    ck_assert(save(first));
    ck_assert_int_eq(fetch(second), BLOB_FOUND);
}
END_TEST

START_TEST(a_store_opens_while_the_bucket_is_away)
{
    bucket_stop(&remote);
    restart_first();
    ck_assert(!save(first));
    assert_unavailable("Cannot reach");
    ck_assert(!first->is_ready(first));
    bucket_start(&remote);
    await_readiness(first, true);
    ck_assert(save(first));
}
END_TEST

START_TEST(a_stop_ends_a_transfer)
{
    remote.fault = BUCKET_SILENT;
    pthread_t thread;
    blob_lookup verdict;
    ck_assert_int_eq(pthread_create(&thread, NULL, fetch_in_thread, &verdict), 0);
    while (!remote.silences)
        usleep(2000);
    s3_store_stop(second);
    pthread_join(thread, NULL);
    ck_assert_int_eq(verdict, BLOB_FAILED);
    ck_assert_int_eq(fetch(second), BLOB_FAILED);
    ck_assert_str_eq(error.code, "shutting_down");
}
END_TEST

START_TEST(a_malformed_url_is_explained)
{
    static const char *const CASES[][2] = {
        {"s3://127.0.0.1/bucket", "http://"},      {"http://127.0.0.1", "no bucket"},
        {"http://127.0.0.1:99999/b", "malformed"}, {"http://a:private@127.0.0.1/b", "AWS_ACCESS_KEY_ID"},
        {"http://127.0.0.1/b?private", "query"},   {"http://127.0.0.1/b/../c", "path"},
    };
    for (int i = 0; i < COUNT(CASES); i++) {
        ck_assert_ptr_null(s3_store_open(CASES[i][0], open_disk("third"), &error));
        ck_assert_msg(strstr(error.detail, CASES[i][1]) && !strstr(error.detail, "private"), "%s", error.detail);
    }
}
END_TEST

START_TEST(a_libcurl_that_signs_wrongly_is_refused)
{
    curl_version_info_data usual = curl_release;
    curl_release = (curl_version_info_data){.version = "7.86.0", .version_num = 0x075600};
    ck_assert_ptr_null(open_node("third"));
    curl_release = usual;
    ck_assert_msg(strstr(error.detail, "7.87") && strstr(error.detail, "7.86.0"), "%s", error.detail);
}
END_TEST

START_TEST(a_bad_variable_is_named)
{
    static const char *const CASES[][2] = {{"AWS_ACCESS_KEY_ID", ""},
                                           {"AWS_SECRET_ACCESS_KEY", ""},
                                           {"AWS_SESSION_TOKEN", "private\n"},
                                           {"AWS_CA_BUNDLE", "/no/such/file"},
                                           {"AWS_REGION", "eu:west"}};
    /* The probes read the environment too. */
    first->destroy(first);
    second->destroy(second);
    setenv(CASES[_i][0], CASES[_i][1], 1);
    ck_assert_ptr_null(open_node("third"));
    ck_assert_msg(strstr(error.detail, CASES[_i][0]) && !strstr(error.detail, "private"), "%s", error.detail);
    first = open_disk("first");
    second = open_disk("second");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("s3_store");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, one_node_fetches_what_another_commits);
    tcase_add_test(tests, connections_are_kept);
    tcase_add_test(tests, many_threads_cause_one_download);
    tcase_add_test(tests, a_folder_that_served_alone_is_uploaded);
    tcase_add_test(tests, a_copy_is_confirmed_without_a_transfer);
    tcase_add_test(tests, an_expired_object_is_uploaded_again);
    tcase_add_test(tests, a_refused_upload_does_not_count);
    tcase_add_loop_test(tests, a_damaged_object_is_absent_until_a_copy_mends_it, 0, DAMAGE_COUNT);
    tcase_add_test(tests, an_object_under_another_name_is_absent);
    tcase_add_loop_test(tests, a_fault_is_not_absence_and_passes, 0, COUNT(FAULTS));
    tcase_add_test(tests, only_the_probe_is_sent_during_an_outage);
    tcase_add_test(tests, one_busy_answer_goes_unnoticed);
    tcase_add_test(tests, a_store_opens_while_the_bucket_is_away);
    tcase_add_test(tests, a_stop_ends_a_transfer);
    tcase_add_test(tests, a_malformed_url_is_explained);
    tcase_add_test(tests, a_libcurl_that_signs_wrongly_is_refused);
    tcase_add_loop_test(tests, a_bad_variable_is_named, 0, 5);
    Suite *suite = suite_create("s3_store");
    suite_add_tcase(suite, tests);
    return suite;
}
