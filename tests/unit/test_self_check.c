/* A job refuses a solid that is not its recipe's, and fragments that are damaged or lost. */
#include <string.h>

#include "clip/check.h"
#include "support/job.h"
#include "support/suite.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static const char closed[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
static const char unclosed[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\n";

static const struct {
    const char *mesh, *repaired_under, *cut_under, *code;
} pairs[] = {
    {unclosed, "{\"repair\":\"thicken\"}", "{\"repair\":\"thicken\",\"count\":3}", NULL},
    {closed, "{}", "{\"repair\":\"none\"}", NULL},
    {closed, "{\"thickness\":0.1}", "{}", NULL},
    {NULL, "{\"box\":[1,2,3]}", "{\"box\":[1,2,3],\"seed\":4}", NULL},
    {closed, "{\"unit\":\"mm\",\"up\":\"z\"}", "{\"unit\":\"mm\",\"up\":\"z\",\"repair\":\"none\"}", NULL},
    {closed, "{\"unit\":\"mm\"}", "{}", "solid_mismatch"},
    {closed, "{}", "{\"up\":\"z\"}", "solid_mismatch"},
    {unclosed, "{\"repair\":\"fill\"}", "{\"repair\":\"thicken\"}", "solid_mismatch"},
    {unclosed, "{\"repair\":\"thicken\"}", "{\"repair\":\"thicken\",\"thickness\":0.1}", "solid_mismatch"},
    {unclosed, "{}", "{\"repair\":\"none\"}", "solid_mismatch"},
    {NULL, "{\"box\":[1,2,3]}", "{\"box\":[1,2,4]}", "solid_mismatch"},
    {NULL, "{\"box\":[1,2,3]}", "{}", "missing_parameter"},
    {closed, "{}", "{\"box\":[1,2,3]}", "conflicting_parameter"},
};

static bool expect_rising(void *user, double progress)
{
    double *latest = user;
    ck_assert_double_ge(progress, *latest);
    *latest = progress;
    return true;
}

START_TEST(a_solid_serves_only_recipes_that_make_it)
{
    fr_file file = {NULL, pairs[_i].mesh, pairs[_i].mesh ? strlen(pairs[_i].mesh) : 0};
    test_job first = test_job_run_files(&file, file.size > 0, pairs[_i].repaired_under, NULL);
    test_job second = test_job_run_files(&file, file.size > 0, pairs[_i].cut_under, NULL);
    ck_assert_int_eq(first.status, FR_OK);
    fr_result *result;
    fr_error error;
    double progress = 0;
    fr_call call = {.user = &progress, .keep_going = expect_rising};
    fr_status status = fr_solid_fracture(first.solid, second.recipe, &call, &result, &error);
    if (pairs[_i].code) {
        ck_assert(status != FR_OK && !result);
        ck_assert_str_eq(error.code, pairs[_i].code);
    } else {
        ck_assert_int_eq(status, FR_OK);
        ck_assert_double_gt(progress, 0);
        test_buffer written = {0};
        fr_sink sink = test_buffer_sink(&written);
        ck_assert_int_eq(fr_result_write(result, NULL, &sink, NULL), FR_OK);
        ck_assert(test_buffer_equal(&written, &second.output));
        test_buffer_free(&written);
    }
    fr_result_free(result);
    test_job_free(&first);
    test_job_free(&second);
}
END_TEST

static test_job cut_box(const char *box, int seed, const char *more, fr_context *context)
{
    test_buffer parameters = {0};
    test_buffer_print(&parameters, "{\"box\":[%s],\"seed\":%d,\"format\":\"glb\",%s}", box, seed, more);
    test_job job = test_job_run(NULL, parameters.bytes, NULL);
    ck_assert_msg(job.status == FR_OK, "%s: %s", parameters.bytes, job.error.message);
    test_buffer_free(&parameters);
    fr_context_begin(context, NULL, 0);
    return job;
}

static const char *const shapings[] = {
    "\"count\":12,\"gap\":0.02",
    "\"count\":12,\"gap\":0.3",
    "\"count\":12,\"merge_small\":0.7,\"gap\":0.01",
    "\"count\":12,\"remove\":0.3,\"hole\":0.3",
    "\"count\":6,\"roughness\":0.03,\"extent\":0.8",
    "\"count\":4,\"levels\":[{\"count\":3},{\"count\":2}],\"gap\":0.01,\"remove\":0.3",
    "\"count\":3,\"levels\":[{\"count\":2}],\"roughness\":0.03",
};

START_TEST(sound_jobs_pass_and_the_loss_of_any_fragment_is_caught)
{
    for (int seed = 0; seed < 8; seed++) {
        fr_context context;
        test_job job = cut_box(seed % 2 ? "2,2,0.02" : "2,2,1", seed, shapings[_i], &context);
        ck_assert_int_eq(fr_check_levels(&context, job.result), FR_OK);
        for (size_t i = 0; i < job.result->fragments.count; i++) {
            fr_fragment *fragment = &job.result->fragments.items[i], sound = *fragment;
            ck_assert_int_eq(fr_check_closed(&context, fragment), FR_OK);
            fragment->triangle_count--;
            ck_assert_int_eq(fr_check_closed(&context, fragment), FR_ERR_INTERNAL);
            fragment->volume = seed < 4 ? 0 : 2 * sound.volume;
            if (sound.volume > 1e-3 * job.solid->volume)
                ck_assert_int_eq(fr_check_levels(&context, job.result), FR_ERR_INTERNAL);
            *fragment = sound;
        }
        test_job_free(&job);
    }
}
END_TEST

START_TEST(a_gap_explains_only_the_volume_along_its_cuts)
{
    fr_context context;
    test_job job = cut_box("2,1,1", 0, "\"planes\":[[1,0,0,0]],\"gap\":0.02", &context);
    double unit = 1 / job.solid->lattice.step, cube = unit * unit * unit, depth = 0.01 * unit;
    fr_cell_measures whole = {cube, 6 * unit * unit};
    const fr_fragment *half = job.result->fragments.items;
    ck_assert_double_eq_tol(job.result->ledgers->removed, 0.02, 1e-5);
    ck_assert_int_eq(fr_check_gap(&context, whole, half, 1, half->volume * cube, depth, 8), FR_OK);
    ck_assert_int_eq(fr_check_gap(&context, whole, half, 1, 0.989 * cube, depth, 8), FR_ERR_INTERNAL);
    ck_assert_int_eq(fr_check_gap(&context, whole, NULL, 0, 0, depth, 8), FR_ERR_INTERNAL);

    fr_fragment rough = *half;
    rough.volume += 0.01;
    ck_assert_int_eq(fr_check_roughened(&context, half, &rough, 0.01, 1 / unit, false), FR_OK);
    ck_assert_int_eq(fr_check_roughened(&context, half, &rough, 0.004, 1 / unit, false), FR_ERR_INTERNAL);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("self-checks");
    TCase *tests = tcase_create("checks");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, a_solid_serves_only_recipes_that_make_it, 0, COUNT_OF(pairs));
    tcase_add_loop_test(tests, sound_jobs_pass_and_the_loss_of_any_fragment_is_caught, 0, COUNT_OF(shapings));
    tcase_add_test(tests, a_gap_explains_only_the_volume_along_its_cuts);
    suite_add_tcase(suite, tests);
    return suite;
}
