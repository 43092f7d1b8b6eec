#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json_writer.h"
#include "base/random.h"
#include "support/buffer.h"
#include "support/refusal.h"
#include "support/suite.h"
#include "write/base64.h"

static fr_output output;
static test_buffer written;

static void begin(void)
{
    written = (test_buffer){0};
    fr_sink sink = test_buffer_sink(&written);
    fr_output_begin(&output, NULL, &sink);
}

static void end(void)
{
    test_buffer_free(&written);
}

/* What was written since the last call. */
static const char *take(void)
{
    written.size = 0;
    return fr_output_flush(&output) == FR_OK && written.size ? written.bytes : "";
}

START_TEST(numbers_are_spelt_as_people_would)
{
    static const struct {
        double value;
        const char *text;
    } CASES[] = {{-0.0, "0"},
                 {1, "1"},
                 {-0.1, "-0.1"},
                 {0.3, "0.3"},
                 {1000, "1000"},
                 {12.5, "12.5"},
                 {1e16, "10000000000000000"},
                 {1234567890123456.5, "1234567890123456.5"},
                 {123456789.125, "123456789.125"},
                 {1.000000001, "1.000000001"},
                 {1e-6, "0.000001"},
                 {2.5e-7, "2.5e-7"},
                 {1e17, "1e17"},
                 {1e-300, "1e-300"},
                 {NAN, "null"},
                 {-INFINITY, "null"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {DBL_MAX, "1.7976931348623157e308"}};
    for (size_t i = 0; i < sizeof CASES / sizeof CASES[0]; i++) {
        fr_output_double(&output, CASES[i].value);
        ck_assert_pstr_eq(take(), CASES[i].text);
    }
    fr_output_float(&output, 0.1F);
    ck_assert_pstr_eq(take(), "0.1");
    fr_output_integer(&output, INT64_MIN);
    ck_assert_pstr_eq(take(), "-9223372036854775808");
    fr_output_integer(&output, 0);
    ck_assert_pstr_eq(take(), "0");
    fr_output_rounded(&output, -2.0 / 3, 4);
    ck_assert_pstr_eq(take(), "-0.6667");
    fr_output_rounded(&output, 999.96, 4);
    ck_assert_pstr_eq(take(), "1000");
}
END_TEST

START_TEST(integers_of_every_length_match_the_c_library)
{
    fr_random random = fr_random_make(1, "integers", 0);
    for (int64_t power = 1; power < INT64_MAX / 10; power *= 10) {
        for (int i = -1; i < 300; i++) {
            int64_t value = power + (i < 2 ? i : (int64_t)(fr_random_unit(&random) * 9 * (double)power));
            char expected[24];
            snprintf(expected, sizeof expected, "%" PRId64, value);
            fr_output_integer(&output, value);
            ck_assert_pstr_eq(take(), expected);
        }
    }
}
END_TEST

static void check_round_trip(double value)
{
    if (!isfinite(value))
        return;
    fr_output_double(&output, value);
    if (strtod(take(), NULL) != value)
        ck_abort_msg("the double %a was written as %s", value, written.bytes);
    char general[FR_DECIMAL_SIZE];
    general[value > 0 ? fr_decimal_print(fr_decimal_of_double(value), general) : 0] = '\0';
    if (value > 0 && strcmp(general, written.bytes) != 0)
        ck_abort_msg("the double %a was written as both %s and %s", value, written.bytes, general);
    if (fabs(value) > FLT_MAX)
        return;
    float narrow = (float)value;
    fr_output_float(&output, narrow);
    const char *text = take();
    if (strtof(text, NULL) != narrow || (float)strtod(text, NULL) != narrow)
        ck_abort_msg("the float %a was written as %s", narrow, text);
}

START_TEST(numbers_read_back_exactly)
{
    for (int exponent = -1074; exponent < 1024; exponent++) {
        double power = ldexp(1, exponent);
        check_round_trip(power);
        check_round_trip(nextafter(power, 0));
        check_round_trip(nextafter(power, INFINITY));
    }
    fr_random random = fr_random_make(1, "round trip", 0);
    for (int i = 0; i < 200000; i++)
        check_round_trip(ldexp(fr_random_unit(&random) - 0.5, i % 160 - 90));
}
END_TEST

START_TEST(strings_are_valid_json)
{
    fr_output_string(&output, "a\"b\\\n\x1f \xc3\xa9 \xff\xc3");
    ck_assert_pstr_eq(take(), "\"a\\\"b\\\\\\u000a\\u001f \xc3\xa9 ?\?\"");
}
END_TEST

START_TEST(nothing_is_lost_at_the_end_of_the_buffer)
{
    static char filler[3 * FR_OUTPUT_BUFFER];
    memset(filler, 'x', sizeof filler);
    for (size_t size = sizeof filler - 40; size <= sizeof filler; size++) {
        written.size = 0;
        fr_output_bytes(&output, filler, size);
        fr_output_double(&output, -1.2345678901234567e-6);
        ck_assert_int_eq(fr_output_flush(&output), FR_OK);
        ck_assert_uint_eq(strspn(written.bytes, "x"), size);
        ck_assert_double_eq(strtod(written.bytes + size, NULL), -1.2345678901234567e-6);
    }
}
END_TEST

START_TEST(a_refusal_sticks)
{
    size_t calls = 0;
    fr_sink sink = {test_refuse, &calls};
    fr_output_begin(&output, NULL, &sink);
    for (int i = 0; i < FR_OUTPUT_BUFFER; i++)
        fr_output_text(&output, "label");
    fr_output_integer(&output, 12345);
    ck_assert_int_eq(fr_output_flush(&output), FR_ERR_WRITE);
    ck_assert_uint_eq(calls, 1);
}
END_TEST

START_TEST(base64_does_not_depend_on_how_bytes_arrive)
{
    static const char *const EXPECTED[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    static const char BYTES[] = "foobar";
    for (size_t size = 0; size < sizeof BYTES; size++) {
        for (size_t split = 0; split <= size; split++) {
            fr_base64 encoder;
            fr_sink sink = fr_base64_begin(&encoder, &output);
            ck_assert(sink.write(sink.user, BYTES, split) && sink.write(sink.user, BYTES + split, size - split));
            fr_base64_end(&encoder);
            ck_assert_pstr_eq(take(), EXPECTED[size]);
        }
    }
}
END_TEST

/* Once for each byte of it that can meet the end of the buffer. */
START_TEST(json_gets_its_commas_and_brackets)
{
    static const char EXPECTED[] =
        "{\"a\":[[],{},1234567890123,[0.5,-2]],\"b\\\"\":true,\"c\":{\"d\":null,\"e\":\"f\"}}";
    for (size_t room = 0; room < sizeof EXPECTED + FR_DECIMAL_SIZE; room++) {
        fr_output_begin(&output, NULL, &output.sink);
        output.used = FR_OUTPUT_BUFFER - room;
        fr_json_begin_object(&output, NULL);
        fr_json_begin_array(&output, "a");
        fr_json_put_doubles(&output, NULL, NULL, 0);
        fr_json_put_raw(&output, NULL, "{}");
        fr_json_put_integer(&output, NULL, 1234567890123);
        fr_json_put_doubles(&output, NULL, (double[]){0.5, -2}, 2);
        fr_json_end(&output);
        fr_json_put_key(&output, "b\"");
        fr_json_put_bool(&output, NULL, true);
        fr_json_begin_object(&output, "c");
        fr_json_put_string(&output, "d", NULL);
        fr_json_put_string(&output, "e", "f");
        fr_json_end_many(&output, 2);
        ck_assert_int_eq(fr_output_flush(&output), FR_OK);
        ck_assert_str_eq(written.bytes + FR_OUTPUT_BUFFER - room, EXPECTED);
        written.size = 0;
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("output");
    TCase *tests = tcase_create("output");
    tcase_add_checked_fixture(tests, begin, end);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, numbers_are_spelt_as_people_would);
    tcase_add_test(tests, numbers_read_back_exactly);
    tcase_add_test(tests, integers_of_every_length_match_the_c_library);
    tcase_add_test(tests, strings_are_valid_json);
    tcase_add_test(tests, nothing_is_lost_at_the_end_of_the_buffer);
    tcase_add_test(tests, json_gets_its_commas_and_brackets);
    tcase_add_test(tests, a_refusal_sticks);
    tcase_add_test(tests, base64_does_not_depend_on_how_bytes_arrive);
    suite_add_tcase(suite, tests);
    return suite;
}
