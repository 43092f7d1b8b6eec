#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/result.h"
#include "support/checker.h"
#include "support/suite.h"

enum {
    CUBE,
    TORUS,
    OVERLAPPING,
    HOLLOW,
    SHAPE_COUNT
};

static test_job attempt(int shape, const char *parameters, const fr_call *call)
{
    test_points mesh = {0};
    if (shape == TORUS)
        test_mesh_add_torus(&mesh, 1, 0.4, 16);
    else if (shape == HOLLOW)
        test_mesh_add_hollow_ball(&mesh, 1, 0.1, 12);
    else
        test_mesh_add_box(&mesh, fr_vec3_make(-1, -1, -1), fr_vec3_make(1, 1, 1));
    if (shape == OVERLAPPING)
        test_mesh_add_ball(&mesh, fr_vec3_make(0.8, 0.2, 0.1), 0.7, 12);
    test_buffer file = test_mesh_obj(&mesh, true);
    test_job job = test_job_run(&file, parameters, call);
    test_buffer_free(&file);
    test_points_free(&mesh);
    return job;
}

static test_job run(int shape, const char *parameters, const fr_call *call)
{
    test_job job = attempt(shape, parameters, call);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    return job;
}

static size_t count_warnings(const fr_result *result, const char *code)
{
    size_t count = 0;
    for (size_t i = 0; i < result->warnings.count; i++)
        count += strcmp(result->warnings.items[i].code, code) == 0;
    return count;
}

static void check_nesting(const test_job *job, double tolerance)
{
    const fr_result *result = job->result;
    size_t finest_count = fr_result_finest_count(result);
    double *sums = calloc(result->fragments.count, sizeof *sums);
    for (size_t i = 0; i < result->fragments.count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        ck_assert((i < finest_count) == (fragment->level == result->options.levels.count));
        ck_assert_uint_lt(fragment->cell, result->centers.count);
        if (fragment->level == 0)
            continue;
        ck_assert_uint_eq(result->fragments.items[fragment->parent].level + 1, fragment->level);
        sums[fragment->parent] += fragment->volume;
    }
    for (size_t i = finest_count; i < result->fragments.count; i++)
        ck_assert_double_eq_tol(sums[i], result->fragments.items[i].volume, tolerance);
    free(sums);

    fr_result finest = *result;
    finest.fragments.count = finest_count;
    finest.coarse_count = 0;
    test_job view = *job;
    view.result = &finest;
    test_fault fault;
    ck_assert_msg(test_check_fragments(&view, &fault), "%s", fault.text);
}

/* The number that a fragment's ancestor has within level 0. */
static size_t find_root(const fr_result *result, uint32_t fragment)
{
    while (result->fragments.items[fragment].level > 0)
        fragment = result->fragments.items[fragment].parent;
    return fragment - fr_result_finest_count(result);
}

START_TEST(children_add_up_to_their_parents)
{
    test_job job =
        run(_i, "{\"count\":4,\"bonds\":true,\"overlaps\":\"keep\",\"levels\":[{\"count\":4},{\"count\":3}]}", NULL);
    check_nesting(&job, 1e-5);
    ck_assert_uint_ge(fr_result_finest_count(job.result), 48);
    ck_assert_uint_eq(count_warnings(job.result, "fragments_left_whole"), 0);
    ck_assert_uint_eq(count_warnings(job.result, "overlapping_parts"), _i == OVERLAPPING);
    test_job_free(&job);
}
END_TEST

START_TEST(a_cavity_stays_in_its_host)
{
    test_job job = run(HOLLOW, "{\"count\":1,\"levels\":[{\"count\":2},{\"count\":6}]}", NULL);
    check_nesting(&job, 1e-5);
    ck_assert_uint_ge(fr_result_finest_count(job.result), 12);
    test_job_free(&job);
}
END_TEST

START_TEST(a_cell_indexes_the_sites_of_all_levels)
{
    test_job job = run(
        CUBE, "{\"pattern\":\"slice\",\"divisions\":[2,1,1],\"levels\":[{\"pattern\":\"grid\",\"divisions\":[2,2,2]}]}",
        NULL);
    const fr_result *result = job.result;
    ck_assert_uint_eq(result->sites.count, 18);
    for (size_t i = 0; i < 18; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        fr_vec3 pivot = fr_lattice_to_world(&job.solid->lattice, fr_point_vector(fragment->pivot));
        ck_assert_double_lt(fr_vec3_length(fr_vec3_sub(pivot, result->sites.items[fragment->cell])), 1e-4);
    }
    test_job_free(&job);
}
END_TEST

START_TEST(sliced_slices_bond_like_a_grid)
{
    double gap = _i ? 0.02 : 0;
    char parameters[256];
    snprintf(
        parameters, sizeof parameters,
        "{\"pattern\":\"slice\",\"divisions\":[2,1,1],\"bonds\":true,\"gap\":%g,\"levels\":[{\"pattern\":\"slice\","
        "\"divisions\":[1,2,1]},{\"pattern\":\"slice\",\"divisions\":[1,1,2]}]}",
        gap);
    test_job job = run(CUBE, parameters, NULL);
    const fr_result *result = job.result;
    ck_assert_uint_eq(result->bonds.count, 12);
    for (const fr_bond *bond = result->bonds.items; bond < result->bonds.items + 12; bond++) {
        fr_vec3 a = fr_lattice_to_world(&job.solid->lattice, fr_point_vector(result->fragments.items[bond->a].pivot));
        fr_vec3 b = fr_lattice_to_world(&job.solid->lattice, fr_point_vector(result->fragments.items[bond->b].pivot));
        ck_assert_double_eq_tol(bond->area, (1 - gap / 2) * (1 - gap / 2), 1e-4);
        ck_assert_double_gt(fr_vec3_dot(bond->normal, fr_vec3_unit(fr_vec3_sub(b, a))), 0.9999);
        fr_vec3 middle = fr_vec3_scale(fr_vec3_add(a, b), 0.5);
        ck_assert_double_lt(fr_vec3_length(fr_vec3_sub(bond->centroid, middle)), gap / 2 + 1e-4);
    }
    test_job_free(&job);
}
END_TEST

static const struct {
    int shape;
    const char *more;
    double least_share, centroid_error;
} bond_cases[] = {
    {CUBE, "", 0.9999, 1e-3},
    {TORUS, "", 0.9999, 1e-3},
    {OVERLAPPING, "", 0.9999, 0.2},
    {TORUS, ",\"merge_small\":0.7", 0.9999, 1e-3},
    {CUBE, ",\"gap\":0.002", 0.9, 0.01},
    {CUBE, ",\"roughness\":0.02,\"roughness_size\":0.5", 0.9999, 0.04},
    {CUBE, ",\"roughness\":0.02,\"roughness_size\":0.5,\"gap\":0.002", 0.9, 0.04},
};

START_TEST(bonds_across_parents_add_up_to_the_parents_bond)
{
    char parameters[256];
    snprintf(parameters, sizeof parameters, "{\"count\":5,\"bonds\":true%s}", bond_cases[_i].more);
    test_job coarse = run(bond_cases[_i].shape, parameters, NULL);
    snprintf(parameters, sizeof parameters, "{\"count\":5,\"bonds\":true%s,\"levels\":[{\"count\":4},{\"count\":3}]}",
             bond_cases[_i].more);
    test_job fine = run(bond_cases[_i].shape, parameters, NULL);
    const fr_bond_list *whole = &coarse.result->bonds, *parts = &fine.result->bonds;
    ck_assert_uint_gt(whole->count, 1);
    for (size_t i = 1; i < parts->count; i++) {
        fr_bond before = parts->items[i - 1], bond = parts->items[i];
        ck_assert(bond.a < bond.b && (before.a < bond.a || (before.a == bond.a && before.b < bond.b)));
    }
    for (const fr_bond *bond = whole->items; bond < whole->items + whole->count; bond++) {
        double area = 0;
        fr_vec3 moment = {{0, 0, 0}};
        for (const fr_bond *part = parts->items; part < parts->items + parts->count; part++)
            if (find_root(fine.result, part->a) == bond->a && find_root(fine.result, part->b) == bond->b) {
                area += part->area;
                moment = fr_vec3_step(moment, part->centroid, part->area);
            }
        ck_assert_double_le(area, bond->area * 1.0001);
        ck_assert_double_ge(area, bond->area * bond_cases[_i].least_share);
        ck_assert_double_lt(fr_vec3_length(fr_vec3_step(bond->centroid, moment, -1 / area)),
                            bond_cases[_i].centroid_error);
    }
    test_job_free(&coarse);
    test_job_free(&fine);
}
END_TEST

START_TEST(a_missed_fragment_is_its_own_child)
{
    test_job job = run(CUBE,
                       "{\"pattern\":\"slice\",\"divisions\":[4,1,1],\"bonds\":true,\"physics\":true,"
                       "\"levels\":[{\"pattern\":\"planes\",\"planes\":[[1,0,0,0.7]]}]}",
                       NULL);
    check_nesting(&job, 1e-5);
    ck_assert_uint_eq(fr_result_finest_count(job.result), 5);
    ck_assert_uint_eq(count_warnings(job.result, "fragments_left_whole"), 1);
    ck_assert_uint_eq(job.result->bonds.count, 4);
    for (size_t i = 0; i < job.result->fragments.count; i++)
        ck_assert_ptr_nonnull(job.result->fragments.items[i].collider);
    test_job_free(&job);
}
END_TEST

START_TEST(threads_change_no_byte)
{
    const char *parameters = "{\"count\":3,\"bonds\":true,\"levels\":[{\"count\":5},{\"count\":4}]}";
    fr_call call = {.threads = 4};
    test_job one = run(TORUS, parameters, NULL), many = run(TORUS, parameters, &call);
    ck_assert_uint_eq(one.output.size, many.output.size);
    ck_assert(memcmp(one.output.bytes, many.output.bytes, one.output.size) == 0);
    test_job_free(&one);
    test_job_free(&many);
}
END_TEST

static const char *const refusals[][2] = {
    {"{\"count\":10,\"levels\":[{\"count\":2000},{\"count\":2000}]}", "too_many_cells"},
    {"{\"count\":10,\"levels\":[{\"count\":100},{\"count\":100}]}", "job_memory"},
    {"{\"count\":10,\"levels\":[{\"pattern\":\"planes\",\"planes\":[[1,0,0,7]]}]}", "pattern_misses"},
};

START_TEST(refusals_name_levels)
{
    fr_call call = {.memory_budget = 20 << 20};
    test_job job = attempt(CUBE, refusals[_i][0], &call);
    ck_assert_str_eq(job.error.code, refusals[_i][1]);
    ck_assert_str_eq(job.error.parameter, "levels");
    test_job_free(&job);
}
END_TEST

START_TEST(a_gap_that_leaves_nothing_of_a_level_is_named)
{
    test_job job = attempt(CUBE,
                           "{\"pattern\":\"slice\",\"divisions\":[2,1,1],\"gap\":0.4,"
                           "\"levels\":[{\"pattern\":\"slice\",\"divisions\":[12,12,1]}]}",
                           NULL);
    ck_assert_str_eq(job.error.code, "pattern_misses");
    ck_assert_str_eq(job.error.parameter, "gap");
    ck_assert_ptr_nonnull(strstr(job.error.message, "A gap of 0.4"));
    test_job_free(&job);
}
END_TEST

START_TEST(children_spend_the_budget_of_the_job)
{
    fr_call call = {.memory_budget = 4 << 20, .threads = 2};
    test_job job = attempt(CUBE, "{\"count\":50,\"levels\":[{\"count\":100}]}", &call);
    ck_assert_str_eq(job.error.code, "job_memory");
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("levels");
    TCase *cases = tcase_create("levels");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, children_add_up_to_their_parents, 0, SHAPE_COUNT);
    tcase_add_test(cases, a_cavity_stays_in_its_host);
    tcase_add_test(cases, a_cell_indexes_the_sites_of_all_levels);
    tcase_add_loop_test(cases, sliced_slices_bond_like_a_grid, 0, 2);
    tcase_add_loop_test(cases, bonds_across_parents_add_up_to_the_parents_bond, 0,
                        sizeof bond_cases / sizeof *bond_cases);
    tcase_add_test(cases, a_missed_fragment_is_its_own_child);
    tcase_add_test(cases, threads_change_no_byte);
    tcase_add_loop_test(cases, refusals_name_levels, 0, sizeof refusals / sizeof *refusals);
    tcase_add_test(cases, a_gap_that_leaves_nothing_of_a_level_is_named);
    tcase_add_test(cases, children_spend_the_budget_of_the_job);
    suite_add_tcase(suite, cases);
    return suite;
}
