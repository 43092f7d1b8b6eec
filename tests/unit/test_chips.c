#include <stdio.h>

#include "mesh/result.h"
#include "shape/chips/chips.h"
#include "support/checker.h"
#include "support/rounds.h"
#include "support/suite.h"

static const char *const recipes[] = {
    "\"count\":12",
    "\"pattern\":\"brick\",\"brick\":[1,0.7,2]",
    "\"count\":8,\"roughness\":0.05",
    "\"count\":14,\"merge_small\":0.7,\"physics\":true",
    "\"count\":3,\"levels\":[{\"count\":3}]",
    "\"count\":10,\"gap\":0.02,\"hole\":0.5",
};
#define RECIPE_COUNT (sizeof recipes / sizeof *recipes)

static test_job run(bool is_torus, const char *recipe, long seed, double chipping)
{
    test_points mesh = {0};
    if (is_torus)
        test_mesh_add_torus(&mesh, 1, 0.4, 16);
    else
        test_mesh_add_box(&mesh, fr_vec3_make(-1, -1, -1), fr_vec3_make(1, 1, 1));
    char parameters[256];
    snprintf(parameters, sizeof parameters, "{%s,\"seed\":%ld,\"chipping\":%g,\"bonds\":true}", recipe, seed, chipping);
    test_buffer file = test_mesh_obj(&mesh, true);
    test_job job = test_job_run(&file, parameters, NULL);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    test_buffer_free(&file);
    test_points_free(&mesh);
    return job;
}

/* The area of the cracks between the first `count` fragments, with what their chips carry of it. */
static double crack_area(const fr_result *result, size_t count)
{
    double area = 0;
    for (size_t i = 0; i < result->bonds.count; i++) {
        const fr_bond *bond = &result->bonds.items[i];
        bool is_scar =
            bond->b >= count && result->fragments.items[bond->a].cell == result->fragments.items[bond->b].cell;
        area += is_scar ? 0 : bond->area;
    }
    return area;
}

static bool is_bonded(const fr_result *result, size_t chip)
{
    for (size_t i = 0; i < result->bonds.count; i++)
        if (result->bonds.items[i].b == chip && result->bonds.items[i].area > 0)
            return true;
    return false;
}

START_TEST(chips_are_sound_and_nothing_is_lost)
{
    const char *recipe = recipes[_i % RECIPE_COUNT];
    bool is_torus = _i / RECIPE_COUNT % 2;
    test_job plain = run(is_torus, recipe, _i, 0), job = run(is_torus, recipe, _i, 0.8);
    const fr_result *result = job.result;
    test_fault fault;
    ck_assert_msg(test_check_manifold(result, &fault), "%s", fault.text);
    if (_i % RECIPE_COUNT < 2)
        ck_assert_msg(test_check_fragments(&job, &fault), "%s", fault.text);
    size_t count = fr_result_finest_count(plain.result), finest = fr_result_finest_count(result);
    ck_assert_uint_gt(finest, count + count / 2);
    ck_assert_double_eq_tol(result->volume, plain.result->volume, 1e-5);
    ck_assert_double_eq_tol(crack_area(result, count), crack_area(plain.result, count), 1e-6);
    for (size_t i = 0; i < result->fragments.count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        ck_assert(fragment->is_chip == (i >= count && i < finest));
        ck_assert(!fragment->collider == !result->options.physics);
        ck_assert(fragment->level == 0 || result->fragments.items[fragment->parent].level == fragment->level - 1);
        ck_assert(!fragment->is_chip || (is_bonded(result, i) && fragment->volume < 0.05 * result->volume / count));
    }
    test_job_free(&plain);
    test_job_free(&job);
}
END_TEST

START_TEST(bodies_have_chips_but_no_crumbs)
{
    test_job job = run(false, "\"count\":10,\"roughness\":0.04,\"layout\":\"bodies\"", 1, 0.5);
    const fr_fragment_list *fragments = &job.result->fragments;
    ck_assert_uint_gt(fragments->count, 20);
    for (size_t i = 0; i < fragments->count; i++) {
        ck_assert_double_ge(fragments->items[i].volume, 0.001 * job.result->volume / (double)fragments->count);
        ck_assert_uint_gt(fragments->items[i].hull_count, 0);
    }
    test_job_free(&job);
}
END_TEST

START_TEST(thin_fragments_have_few_chips)
{
    test_job job = test_job_run(NULL, "{\"box\":[4,4,0.01],\"count\":20,\"chipping\":0.4}", NULL);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    ck_assert_uint_lt(job.result->fragments.count, 40);
    test_job_free(&job);
}
END_TEST

START_TEST(only_so_many_fragments_are_chipped)
{
    test_job job = test_job_run(NULL, "{\"box\":[4,4,0.05],\"count\":4000,\"chipping\":0.1,\"format\":\"json\"}", NULL);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    const fr_fragment *fragments = job.result->fragments.items;
    size_t host_count = 0;
    for (size_t i = 1; i < job.result->fragments.count; i++)
        host_count += fragments[i].is_chip && fragments[i].cell != fragments[i - 1].cell;
    ck_assert_uint_gt(host_count, FR_MOST_CHIPPED / 4);
    ck_assert_uint_le(host_count, FR_MOST_CHIPPED);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("chips");
    TCase *cases = tcase_create("chips");
    tcase_set_timeout(cases, 60);
    test_rounds rounds = test_rounds_read(2 * RECIPE_COUNT);
    tcase_add_loop_test(cases, chips_are_sound_and_nothing_is_lost, (int)rounds.first, (int)rounds.end);
    tcase_add_test(cases, bodies_have_chips_but_no_crumbs);
    tcase_add_test(cases, thin_fragments_have_few_chips);
    tcase_add_test(cases, only_so_many_fragments_are_chipped);
    suite_add_tcase(suite, cases);
    return suite;
}
