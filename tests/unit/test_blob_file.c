/* A blob's checksum is right however much of its content was written ahead, and covers all of it. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "store/blob_file.h"
#include "support/suite.h"

#define HOLE (11 * BLOB_HOLE_UNIT_BYTES)

static const struct {
    size_t lead, ahead, size;
    bool errs;
} CASES[] = {
    {0, 0, 300000, false},
    {0, 300000, 300000, false},
    {1000, 1, 300000, false},
    {1000, 300001, 900000, false},
    {1000, 300001, 900000, true},
    {1000, 300001, 200000, false}, /* The guess goes on for too long. */
    {1000, 300001, 301000, false}, /* It ends within the trailer. */
    {1000, 300001, 1000, false},
    {HOLE - 1, 300001, HOLE + 400000, false},
    {HOLE, 300001, HOLE + 400000, true},
};

static unsigned char content[HOLE + 400000];

static void flip(int fd, uint64_t offset)
{
    unsigned char byte;
    ck_assert_int_eq(pread(fd, &byte, 1, (off_t)offset), 1);
    byte ^= 1;
    ck_assert_int_eq(pwrite(fd, &byte, 1, (off_t)offset), 1);
}

START_TEST(it_verifies_until_a_byte_changes)
{
    size_t lead = CASES[_i].lead, size = CASES[_i].size;
    fr_random random = fr_random_make(1, "blob", 0);
    for (size_t i = 0; i < sizeof content; i += 97)
        content[i] = (unsigned char)(fr_random_unit(&random) * 256);
    int fd = memfd_create("blob", 0);
    blob_file_writer *writer = blob_file_writer_create(fd, fd, "key", "model/gltf-binary");
    blob_file_writer_write_ahead(writer, HOLE, content + lead, CASES[_i].ahead, false);
    content[lead + CASES[_i].ahead / 2] ^= CASES[_i].errs;
    blob_file_writer_place(writer, lead);
    blob made, found;
    ck_assert_int_eq(blob_file_writer_append(writer, content, size), 0);
    ck_assert_int_eq(blob_file_writer_finish(writer, NULL, &made), 0);
    blob_file_writer_free(writer);

    uint64_t file_size = (uint64_t)lseek(fd, 0, SEEK_END);
    ck_assert_int_eq(blob_file_verify(fd, file_size, "key", &found), 0);
    ck_assert(found.start == made.start && found.size == size);
    buffer stored = {0};
    ck_assert(blob_read(&found, 0, size, &stored, &(problem){0}) && memcmp(stored.bytes, content, size) == 0);
    buffer_free(&stored);
    const size_t places[] = {0, lead - (lead > 0), lead, size / 2, size - 1};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        flip(fd, made.start + places[i]);
        ck_assert_int_eq(blob_file_verify(fd, file_size, "key", &found), EBADMSG);
        flip(fd, made.start + places[i]);
    }
    close(fd);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("blob_file");
    TCase *tests = tcase_create("blob_file");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, it_verifies_until_a_byte_changes, 0, sizeof CASES / sizeof *CASES);
    suite_add_tcase(suite, tests);
    return suite;
}
