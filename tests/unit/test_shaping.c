/* Bonds, joined fragments, gaps and fragments left out. */
#include <stdio.h>
#include <string.h>

#include "clip/touch.h"
#include "mesh/result.h"
#include "support/checker.h"
#include "support/suite.h"

enum {
    BOX,
    TORUS,
    VOXELS,
    OVERLAPPING,
    SHAPE_COUNT
};

static const char *const patterns[] = {
    "\"count\":40",
    "\"count\":30,\"cells\":\"triangle\"",
    "\"pattern\":\"grid\",\"divisions\":[4,4,4]",
    "\"pattern\":\"brick\",\"brick\":[1,0.5,1]",
    "\"pattern\":\"slice\",\"divisions\":[3,2,3],\"jitter\":0.7",
    "\"count\":30,\"stretch\":[1,4,1]",
};

#define PATTERN_COUNT ((int)(sizeof patterns / sizeof *patterns))

static test_job cut(int shape, const char *pattern, const char *more)
{
    test_points mesh = {0};
    bool filled[64];
    for (int i = 0; i < 64; i++)
        filled[i] = !(i % 4 == 1 && i / 4 % 4 > 0) && !(i % 4 == 3 && i / 16 == 2);
    if (shape == TORUS)
        test_mesh_add_torus(&mesh, 1.5, 0.5, 24);
    else if (shape == VOXELS)
        test_mesh_add_voxels(&mesh, filled, 4);
    else
        test_mesh_add_box(&mesh, fr_vec3_make(-2, -1, -1), fr_vec3_make(2, 1, 1));
    if (shape == OVERLAPPING)
        test_mesh_add_torus(&mesh, 1.5, 0.3, 16);
    char parameters[256];
    (void)snprintf(parameters, sizeof parameters, "{%s%s}", pattern, more);
    test_buffer file = test_mesh_obj(&mesh, true);
    test_job job = test_job_run(&file, parameters, NULL);
    ck_assert_msg(job.status == FR_OK, "%s: %s", parameters, job.error.message);
    test_buffer_free(&file);
    test_points_free(&mesh);
    return job;
}

static double area_of(const test_job *job, size_t index, bool of_cuts)
{
    const fr_fragment *fragment = &job->result->fragments.items[index];
    double area = 0, step = job->solid->lattice.step;
    for (uint32_t t = 0; t < fragment->triangle_count; t++) {
        fr_vec3 at[3];
        fr_fragment_corners(fragment, t, at);
        if ((t >= fragment->shaded_triangle_count) == of_cuts)
            area += fr_vec3_length(fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0])));
    }
    return area * step * step / 2;
}

/* A wall that was left inside a fragment, or given to the wrong neighbour, would break this. */
static void check_bonds_cover_cuts(const test_job *job)
{
    const fr_bond_list *bonds = &job->result->bonds;
    for (size_t i = 0; i < job->result->fragments.count; i++) {
        double area = 0;
        for (size_t b = 0; b < bonds->count; b++)
            area += bonds->items[b].a == i || bonds->items[b].b == i ? bonds->items[b].area : 0;
        ck_assert_double_eq_tol(area, area_of(job, i, true), 1e-4);
    }
    for (const fr_bond *bond = bonds->items + 1; bond < bonds->items + bonds->count; bond++)
        ck_assert(bond->a < bond->b && (bond[-1].a < bond->a || bond[-1].b < bond->b));
}

START_TEST(bonds_cover_every_cut_and_joined_fragments_lose_their_walls)
{
    static const char *const shapings[] = {",\"bonds\":true", ",\"bonds\":true,\"merge_small\":0.7",
                                           ",\"bonds\":true,\"extent\":1.6"};
    for (int i = 0; i < 3; i++) {
        test_job job = cut(_i % SHAPE_COUNT, patterns[_i / SHAPE_COUNT], shapings[i]);
        test_fault fault;
        ck_assert_msg(test_check_fragments(&job, &fault), "%s", fault.text);
        check_bonds_cover_cuts(&job);
        test_job_free(&job);
    }
}
END_TEST

START_TEST(a_brick_is_bonded_to_two_above_it)
{
    test_job job = cut(BOX, "\"brick\":[2,1,2]", ",\"bonds\":true");
    ck_assert_uint_eq(job.result->fragments.count, 5);
    ck_assert_uint_eq(job.result->bonds.count, 7);
    const fr_bond *bond = &job.result->bonds.items[2];
    ck_assert(bond->a == 0 && bond->b == 3 && bond->normal.y == 1);
    ck_assert_double_eq_tol(bond->area, 2, 1e-6);
    ck_assert_double_eq_tol(bond->centroid.x, -0.5, 1e-6);
    test_job_free(&job);
}
END_TEST

START_TEST(a_small_fragment_joins_the_neighbour_with_most_area)
{
    test_job job = cut(BOX, "\"planes\":[[1,0,0,1.9],[0,1,0,0.2]]", ",\"merge_small\":0.1");
    ck_assert_uint_eq(job.result->fragments.count, 2);
    ck_assert_double_eq_tol(fabs(job.result->fragments.items[0].volume - job.result->fragments.items[1].volume), 3.2,
                            1e-5);
    test_job_free(&job);
}
END_TEST

START_TEST(a_gap_has_its_width_whatever_the_frame)
{
    test_job job =
        cut(BOX, "\"sites\":[[-1,0,0],[1,0,0]],\"gap\":0.2,\"bonds\":true", _i ? ",\"stretch\":[5,1,2]" : "");
    ck_assert_double_eq_tol(job.result->fragments.items[0].volume, 7.6, 1e-5);
    ck_assert_double_eq_tol(job.result->fragments.items[1].volume, 7.6, 1e-5);
    ck_assert_uint_eq(job.result->bonds.count, 1);
    test_job_free(&job);
}
END_TEST

START_TEST(a_gap_does_not_open_where_a_wall_only_lies_along_the_surface)
{
    test_job job = cut(VOXELS, "\"planes\":[[1,0,0,1],[0,1,0,1]]", ",\"gap\":0.2");
    size_t found = 0;
    for (size_t i = 0; i < job.result->fragments.count; i++)
        found += fabs(job.result->fragments.items[i].volume - 1 * 2.9 * 4) < 1e-4;
    ck_assert_uint_eq(found, 1);
    test_job_free(&job);
}
END_TEST

START_TEST(what_stays_unbroken_has_no_gaps)
{
    test_job plain = cut(BOX, patterns[_i], ",\"extent\":1,\"center\":[2,0,0]");
    test_job gapped = cut(BOX, patterns[_i], ",\"extent\":1,\"center\":[2,0,0],\"gap\":0.01");
    double largest[2] = {0, 0};
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; i < (k ? gapped : plain).result->fragments.count; i++)
            largest[k] = fr_max(largest[k], (k ? gapped : plain).result->fragments.items[i].volume);
    ck_assert_double_gt(largest[0], 10);
    ck_assert_double_eq_tol(largest[0], largest[1], 1e-5);
    test_job_free(&plain);
    test_job_free(&gapped);
}
END_TEST

START_TEST(holes_and_removal_leave_the_rest_as_it_was)
{
    test_job whole = cut(BOX, "\"count\":80", ""), holed = cut(BOX, "\"count\":80", ",\"hole\":1,\"bonds\":true");
    size_t kept = 0;
    for (size_t i = 0; i < 80; i++)
        if (fr_vec3_length(whole.result->sites.items[i]) > 1)
            ck_assert(holed.result->fragments.items[kept++].volume == whole.result->fragments.items[i].volume);
    ck_assert_uint_eq(holed.result->fragments.count, kept);
    for (size_t i = 0; i < holed.result->bonds.count; i++)
        ck_assert_uint_lt(holed.result->bonds.items[i].b, kept);
    test_job thinned = cut(BOX, "\"count\":80", ",\"remove\":0.25");
    ck_assert_uint_eq(thinned.result->fragments.count, 60);
    test_job_free(&whole);
    test_job_free(&holed);
    test_job_free(&thinned);
}
END_TEST

START_TEST(leaving_nothing_is_an_error)
{
    test_job job = test_job_run(NULL, _i ? "{\"box\":[1,1,1],\"gap\":1e9}" : "{\"box\":[1,1,1],\"hole\":9}", NULL);
    ck_assert_str_eq(job.error.code, "nothing_left");
    ck_assert_str_eq(job.error.parameter, _i ? "gap" : "hole");
    test_job_free(&job);
}
END_TEST

START_TEST(breaking_nothing_is_a_warning)
{
    static const char *const idle[] = {"\"extent\":1e-6", "\"brick\":[9,9,9]", "\"sites\":[[90,0,0],[91,1,0]]"};
    test_job job = cut(BOX, idle[_i], "");
    ck_assert_uint_eq(job.result->warnings.count, 1);
    ck_assert_str_eq(job.result->warnings.items[0].code, "nothing_broke");
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shaping");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 60);
    tcase_add_loop_test(all, bonds_cover_every_cut_and_joined_fragments_lose_their_walls, 0,
                        SHAPE_COUNT * PATTERN_COUNT);
    tcase_add_test(all, a_brick_is_bonded_to_two_above_it);
    tcase_add_test(all, a_small_fragment_joins_the_neighbour_with_most_area);
    tcase_add_loop_test(all, a_gap_has_its_width_whatever_the_frame, 0, 2);
    tcase_add_test(all, a_gap_does_not_open_where_a_wall_only_lies_along_the_surface);
    tcase_add_loop_test(all, what_stays_unbroken_has_no_gaps, 0, PATTERN_COUNT);
    tcase_add_test(all, holes_and_removal_leave_the_rest_as_it_was);
    tcase_add_loop_test(all, leaving_nothing_is_an_error, 0, 2);
    tcase_add_loop_test(all, breaking_nothing_is_a_warning, 0, 3);
    suite_add_tcase(suite, all);
    return suite;
}
