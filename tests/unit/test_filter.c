/* The filters of meshopt data, beside meshoptimizer's own. */
#include <math.h>
#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

#include "read/gltf/filter.h"
#include "support/suite.h"

enum {
    COUNT = 1000
};

static const struct filter {
    void (*encode)(void *items, size_t count, size_t stride, int bits, const float *values);
    void (*theirs)(void *items, size_t count, size_t stride), (*ours)(void *items, size_t count, size_t stride);
    size_t stride;
    int bits;
} filters[] = {{meshopt_encodeFilterOct, meshopt_decodeFilterOct, fr_filter_octahedral, 4, 8},
               {meshopt_encodeFilterOct, meshopt_decodeFilterOct, fr_filter_octahedral, 8, 12},
               {meshopt_encodeFilterQuat, meshopt_decodeFilterQuat, fr_filter_quaternion, 8, 12}};

START_TEST(a_filter_is_within_one_step_of_the_library)
{
    const struct filter *filter = &filters[_i];
    float values[COUNT][4];
    for (int i = 0; i < COUNT; i++) {
        float a = (float)i, b = 0.37F * a, c = 0.11F * a;
        memcpy(values[i], (float[4]){cosf(a) * cosf(b), sinf(a) * cosf(b), sinf(b) * cosf(c), sinf(b) * sinf(c)},
               sizeof *values);
    }
    union {
        int8_t narrow[4 * COUNT];
        int16_t wide[4 * COUNT];
    } ours = {0}, theirs;
    filter->encode(&ours, COUNT, filter->stride, filter->bits, *values);
    theirs = ours;
    filter->ours(&ours, COUNT, filter->stride);
    filter->theirs(&theirs, COUNT, filter->stride);
    int worst = 0;
    for (int i = 0; i < 4 * COUNT; i++) {
        int error = abs(filter->stride == 4 ? ours.narrow[i] - theirs.narrow[i] : ours.wide[i] - theirs.wide[i]);
        worst = error > worst ? error : worst;
    }
    ck_assert_int_le(worst, 1);
}
END_TEST

START_TEST(numbers_that_no_encoder_writes_stay_in_range)
{
    int16_t nothing[4] = {0, 0, 0, 7}, huge[4] = {INT16_MAX, INT16_MIN, 0, 3};
    fr_filter_octahedral(nothing, 1, sizeof nothing);
    ck_assert_mem_eq(nothing, ((int16_t[]){0, 0, 0, 7}), sizeof nothing);
    fr_filter_quaternion(huge, 1, sizeof huge);
    ck_assert_mem_eq(huge, ((int16_t[]){INT16_MAX, -INT16_MAX, 0, 0}), sizeof huge);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("meshopt filters");
    TCase *cases = tcase_create("filters");
    tcase_add_loop_test(cases, a_filter_is_within_one_step_of_the_library, 0, sizeof filters / sizeof *filters);
    tcase_add_test(cases, numbers_that_no_encoder_writes_stay_in_range);
    suite_add_tcase(suite, cases);
    return suite;
}
