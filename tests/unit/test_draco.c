/* The decoder's answer for quantised Draco has the same bytes on every processor. */
#include "../../decoder/decoder.h"
#include "support/buffer.h"
#include "support/suite.h"

/* One wavy sheet with positions, normals and UVs, in each of Draco's two encodings. The hashes are those of the floats
 * that Draco 1.5.5 itself gives on x86-64. */
static const struct sample {
    const char *path, *hash;
} samples[] = {
    {"tests/unit/pinned/sequential.drc", "e0d11cf64c863acd1159066e9561f138526fbc58269b6c089e89489128f379a5"},
    {"tests/unit/pinned/edgebreaker.drc", "594b4102d6389c11b9c5667f709dc26a6b8d8f3a795d3ca0b09d9e94c331e871"},
};

static test_buffer answer;

void answer_bytes(const void *bytes, size_t size)
{
    test_buffer_add(&answer, bytes, size);
}

void answer_verdict(fr_wire_outcome outcome, const char *reason)
{
    ck_assert_msg(outcome == FR_WIRE_DONE, "%s", reason);
}

START_TEST(quantised_attributes_give_the_pinned_bytes)
{
    test_buffer file = test_buffer_read(samples[_i].path);
    fr_wire_request request = {.size = file.size,
                               .attribute_count = 3,
                               .attributes = {{.id = 0, .width = 3}, {.id = 1, .width = 3}, {.id = 2, .width = 2}}};
    draco_decode(&request, file.bytes);
    char hash[FR_HASH_SIZE];
    ck_assert_int_eq(fr_files_hash(&(fr_file){NULL, answer.bytes, answer.size}, 1, hash, NULL), FR_OK);
    ck_assert_str_eq(hash, samples[_i].hash);
    test_buffer_free(&answer);
    test_buffer_free(&file);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("draco");
    TCase *cases = tcase_create("draco");
    tcase_add_loop_test(cases, quantised_attributes_give_the_pinned_bytes, 0, sizeof samples / sizeof *samples);
    suite_add_tcase(suite, cases);
    return suite;
}
