#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "store/spool.h"
#include "support/suite.h"

enum {
    HOLE = 3 << 20,
    MOST_BYTES = 9 << 20
};

/* Around the end of a chunk, and many chunks. */
static const size_t SIZES[] = {0, 1, (128 << 10) - 1, 128 << 10, (128 << 10) + 1, MOST_BYTES};

static unsigned char given[MOST_BYTES], stored[MOST_BYTES + 1];

/* The file stands in for its folder. */
static spool *make_spool(int fd)
{
    return spool_create(fd, fd);
}

static void fill_given(void)
{
    fr_random random = fr_random_make(1, "bytes", 0);
    for (size_t i = 0; i < MOST_BYTES; i += 97)
        given[i] = (unsigned char)(fr_random_unit(&random) * 256);
}

static int append_in_pieces(spool *file, size_t size)
{
    fr_random random = fr_random_make(1, "spool", 0);
    int failure = 0;
    for (size_t done = 0, piece; done < size && !failure; done += piece) {
        piece = (size_t)(fr_random_unit(&random) * 400000);
        piece = piece < size - done ? piece : size - done;
        failure = spool_append(file, given + done, piece);
    }
    return failure;
}

START_TEST(every_byte_arrives_in_order)
{
    int fd = memfd_create("spool", 0);
    size_t size = SIZES[_i];
    spool *file = make_spool(fd);
    ck_assert_int_eq(append_in_pieces(file, size), 0);
    ck_assert_int_eq(spool_finish(file), 0);
    ck_assert_int_eq(pread(fd, stored, sizeof stored, 0), (ssize_t)size);
    ck_assert(memcmp(stored, given, size) == 0);
    spool_free(file);
    close(fd);
}
END_TEST

/* How many bytes precede the stretch, and how many it has. A lead as long as the hole does not fit. */
static const size_t STRETCHES[][2] = {{0, 300001},        {20, 1},        {128 << 10, 256 << 10},
                                      {HOLE - 1, 300001}, {HOLE, 300001}, {1000, MOST_BYTES - 1000}};

/* Also frees the spool and closes its file. */
static void finish_and_compare(spool *file, int fd, uint64_t start, size_t size)
{
    ck_assert_int_eq(append_in_pieces(file, size), 0);
    ck_assert_int_eq(spool_finish(file), 0);
    ck_assert_int_eq(pread(fd, stored, sizeof stored, (off_t)start), (ssize_t)size);
    ck_assert(memcmp(stored, given, size) == 0);
    spool_free(file);
    close(fd);
}

START_TEST(a_stretch_written_ahead_takes_its_place)
{
    int fd = memfd_create("spool", 0);
    size_t lead = STRETCHES[_i][0], size = STRETCHES[_i][1];
    spool *file = make_spool(fd);
    spool_write_ahead(file, HOLE, given + lead, size / 3, true);
    spool_write_ahead(file, HOLE, given + lead + size / 3, size - size / 3, false);
    uint64_t start = spool_place(file, lead);
    ck_assert_uint_eq(start, lead < HOLE ? HOLE - lead : 0);
    finish_and_compare(file, fd, start, MOST_BYTES);
}
END_TEST

/* Where a guess of 2 MiB is wrong, after 1,000 bytes of lead and 1,000 sure ones, and how long the content is. */
static const size_t WRONG_GUESSES[][3] = {
    {0, 1, MOST_BYTES}, {(1 << 20) - 1001, 2, MOST_BYTES}, {0, 2 << 20, MOST_BYTES}, {0, 0, 300000}, {0, 0, 2000}};

START_TEST(a_wrong_guess_is_mended)
{
    static unsigned char guess[2 << 20];
    memcpy(guess, given + 2000, sizeof guess);
    for (size_t i = 0; i < WRONG_GUESSES[_i][1]; i++)
        guess[WRONG_GUESSES[_i][0] + i] ^= 1;
    int fd = memfd_create("spool", 0);
    spool *file = make_spool(fd);
    spool_write_ahead(file, HOLE, given + 1000, 1000, true);
    spool_write_ahead(file, HOLE, guess, sizeof guess, false);
    finish_and_compare(file, fd, spool_place(file, 1000), WRONG_GUESSES[_i][2]);
}
END_TEST

START_TEST(a_right_guess_is_not_written_again)
{
    int fd = memfd_create("spool", MFD_ALLOW_SEALING);
    spool *file = make_spool(fd);
    spool_write_ahead(file, HOLE, given, 1 << 20, false);
    ck_assert_int_eq(spool_flush(file), 0);
    ck_assert_int_eq(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE), 0);
    finish_and_compare(file, fd, spool_place(file, 0), 1 << 20);
}
END_TEST

START_TEST(a_write_that_fails_stays_reported)
{
    int fd = memfd_create("spool", MFD_ALLOW_SEALING);
    ck_assert(ftruncate(fd, 2 << 20) == 0 && fcntl(fd, F_ADD_SEALS, F_SEAL_GROW) == 0);
    spool *file = make_spool(fd);
    ck_assert_int_eq(append_in_pieces(file, MOST_BYTES), EPERM);
    ck_assert_int_eq(spool_finish(file), EPERM);
    spool_free(file);
    close(fd);
}
END_TEST

/* The null device takes any write and refuses any sync. It is first the file and then the folder. */
START_TEST(a_sync_that_fails_is_reported)
{
    int fds[] = {open("/dev/null", O_WRONLY), memfd_create("spool", 0)};
    spool *file = spool_create(fds[_i], fds[1 - _i]);
    ck_assert_int_eq(spool_finish(file), EINVAL);
    spool_free(file);
    close(fds[0]);
    close(fds[1]);
}
END_TEST

START_TEST(an_unfinished_spool_can_be_freed)
{
    int fd = memfd_create("spool", 0);
    spool *file = make_spool(fd);
    ck_assert_int_eq(append_in_pieces(file, MOST_BYTES), 0);
    spool_free(file);
    ck_assert_int_eq(close(fd), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spool");
    TCase *tests = tcase_create("spool");
    tcase_set_timeout(tests, 60);
    tcase_add_unchecked_fixture(tests, fill_given, NULL);
    tcase_add_loop_test(tests, a_stretch_written_ahead_takes_its_place, 0, sizeof STRETCHES / sizeof *STRETCHES);
    tcase_add_loop_test(tests, every_byte_arrives_in_order, 0, sizeof SIZES / sizeof *SIZES);
    tcase_add_loop_test(tests, a_wrong_guess_is_mended, 0, sizeof WRONG_GUESSES / sizeof *WRONG_GUESSES);
    tcase_add_test(tests, a_right_guess_is_not_written_again);
    tcase_add_test(tests, a_write_that_fails_stays_reported);
    tcase_add_loop_test(tests, a_sync_that_fails_is_reported, 0, 2);
    tcase_add_test(tests, an_unfinished_spool_can_be_freed);
    suite_add_tcase(suite, tests);
    return suite;
}
