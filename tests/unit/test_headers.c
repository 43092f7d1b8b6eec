/* Ranges, entity tags and content negotiation. */
#include <check.h>

#include "http/headers.h"

static const struct {
    const char *header;
    range_verdict verdict;
    uint64_t first, count;
} RANGES[] = {
    {NULL, RANGE_WHOLE, 0, 100},
    {"bytes=10-19", RANGE_PART, 10, 10},
    {"bytes=90-", RANGE_PART, 90, 10},
    {"bytes=90-99999999999999999999999", RANGE_PART, 90, 10},
    {"bytes=-5", RANGE_PART, 95, 5},
    {"bytes=-500", RANGE_PART, 0, 100},
    {"bytes=100-", RANGE_BEYOND, 0, 100},
    {"bytes=-0", RANGE_BEYOND, 0, 100},
    {"bytes=9-3", RANGE_WHOLE, 0, 100},
    {"bytes=-", RANGE_WHOLE, 0, 100},
    {"bytes=1-2,5-6", RANGE_WHOLE, 0, 100},
    {"lines=1-2", RANGE_WHOLE, 0, 100},
};

START_TEST(ranges_of_a_hundred_bytes)
{
    uint64_t first, count;
    ck_assert_int_eq(header_range(RANGES[_i].header, 100, &first, &count), RANGES[_i].verdict);
    ck_assert_uint_eq(first, RANGES[_i].first);
    ck_assert_uint_eq(count, RANGES[_i].count);
}
END_TEST

START_TEST(tags_match_in_lists_and_weakly)
{
    ck_assert(header_matches_tag("\"x\", W/\"ab\"", "\"ab\"", true));
    ck_assert(!header_matches_tag("\"x\", W/\"ab\"", "\"ab\"", false));
    ck_assert(header_matches_tag("*", "\"ab\"", false));
    ck_assert(!header_matches_tag("\"abc\", \"AB\", W/*", "\"ab\"", true));
    ck_assert(!header_matches_tag(NULL, "\"ab\"", true));
    ck_assert(!header_matches_tag(", ,", "", true));
}
END_TEST

static double quality_of(const char *media_type)
{
    media_weight weight = {0};
    header_weigh_type("*/*;q=0.1, Model/OBJ ; q=0.5, model/*;q=0, model/gltf-binary", media_type, &weight);
    return weight.quality;
}

START_TEST(the_most_specific_range_gives_the_quality)
{
    ck_assert_double_eq(quality_of("model/obj"), 0.5);
    ck_assert_double_eq(quality_of("model/gltf-binary"), 1);
    ck_assert_double_eq(quality_of("model/gltf+json"), 0);
    ck_assert_double_eq(quality_of("application/json"), 0.1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("headers");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, ranges_of_a_hundred_bytes, 0, sizeof RANGES / sizeof *RANGES);
    tcase_add_test(all, tags_match_in_lists_and_weakly);
    tcase_add_test(all, the_most_specific_range_gives_the_quality);
    suite_add_tcase(suite, all);
    return suite;
}
