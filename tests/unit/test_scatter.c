#include <string.h>

#include "pattern/pattern.h"
#include "pattern/spacing.h"
#include "support/box_model.h"
#include "support/suite.h"

#define SITE_COUNT 2000
#define THIN 0x1p-15

static box_model storage;
static fr_model *model;
static fr_solid *solid;
static fr_options options;
static fr_warning_list warnings;
static fr_vec3_list sites;

static void set_up(void)
{
    model = box_model_begin(&storage);
    solid = NULL;
    options = (fr_options){.seed = 3, .count = SITE_COUNT, .axis = {{0, 0, 1}}};
    warnings = (fr_warning_list){0};
    sites = (fr_vec3_list){0};
}

static void tear_down(void)
{
    fr_solid_free(solid);
    fr_model_free(model);
}

static fr_setting make_setting(void)
{
    if (!solid)
        solid = box_model_repair(model);
    return fr_setting_make(&model->arena, &warnings, solid, &options);
}

static void aim(int pattern, double x, double y, double z, double radius)
{
    options.pattern = pattern;
    options.center = fr_vec3_make(x, y, z);
    options.radius = radius;
}

/* Also checks the count, and that the thread count changes nothing. */
static void scatter(void)
{
    fr_setting setting = make_setting();
    fr_vec3_list again = {0};
    ck_assert_msg(fr_sites_place(&setting, &sites) == FR_OK, "%s", storage.context.error.message);
    ck_assert_uint_eq(sites.count, options.count);
    storage.context.call.threads = 3;
    ck_assert_int_eq(fr_sites_place(&setting, &again), FR_OK);
    ck_assert_mem_eq(sites.items, again.items, sites.count * sizeof(fr_vec3));
}

static void expect_share(int count, double share)
{
    ck_assert_double_eq_tol(count, share * SITE_COUNT, 5 * sqrt(SITE_COUNT * share * (1 - share)));
}

static double from_center(const fr_vec3 *site)
{
    return fr_vec3_length(fr_vec3_sub(*site, options.center));
}

static double across_axis(const fr_vec3 *site)
{
    return hypot(site->x - options.center.x, site->y - options.center.y);
}

static void add_pane(double thickness)
{
    box_model_add(model, fr_vec3_make(-2, -2, 0), fr_vec3_make(4, 4, thickness));
}

static void add_hollow_cube(void)
{
    box_model_add_cube(model, 0, 2);
    box_model_add_cube(model, 0, 2 * THIN - 2);
}

START_TEST(impact_is_gaussian)
{
    box_model_add_cube(model, 0, 4);
    aim(FR_PATTERN_IMPACT, 0.5, 0, 0, 0.3);
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++)
        near += from_center(site) < 0.3;
    expect_share(near, 0.1987);
}
END_TEST

/* The pane is level or tilted, and the centre is on it or three deviations off. */
START_TEST(impact_on_a_pane_is_gaussian_within_it)
{
    double slope = _i & 1, height = _i & 2 ? 0.6 : 0;
    add_pane(THIN);
    for (size_t p = 0; p < model->positions.count; p++)
        model->positions.items[p].z += slope * model->positions.items[p].y;
    fr_vec3 normal = fr_vec3_unit(fr_vec3_make(0, -slope, 1));
    aim(FR_PATTERN_IMPACT, 0, height * normal.y, height * normal.z, 0.2);
    scatter();
    int near = 0, far = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(site->z > slope * site->y && site->z < slope * site->y + THIN);
        near += fr_vec3_length(*site) < 0.2;
        far += fr_vec3_length(*site) > 0.4;
    }
    expect_share(near, 1 - exp(-0.5));
    expect_share(far, exp(-2));
}
END_TEST

START_TEST(impact_in_a_hollow_weighs_walls_by_thickness)
{
    fr_vec3 hollow = {{1 - THIN, 1 - THIN, 1 - 4 * THIN}};
    box_model_add_cube(model, 0, 2);
    box_model_add(model, hollow, fr_vec3_scale(hollow, -2));
    aim(FR_PATTERN_IMPACT, 0, 0, 0, _i ? 1e6 : 0.4);
    scatter();
    int in_thick_walls = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        int axis = fr_vec3_dominant(*site);
        ck_assert(fabs(site->at[axis]) < 1 && fabs(site->at[axis]) > 1 - 4 * THIN);
        in_thick_walls += axis == 2;
    }
    expect_share(in_thick_walls, 4.0 / 6);
}
END_TEST

START_TEST(impact_finds_a_diagonal_wire)
{
    box_model_add(model, fr_vec3_make(-1, 0, 0), fr_vec3_make(2, THIN, THIN));
    for (size_t p = 0; p < model->positions.count; p++) {
        fr_vec3 *position = &model->positions.items[p];
        *position = fr_vec3_add(*position, fr_vec3_make(0, position->x, position->x));
    }
    aim(FR_PATTERN_IMPACT, 0.1, -0.1, 0, 0.3);
    scatter();
    int ahead = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(site->y > site->x && site->y < site->x + THIN && site->z > site->x && site->z < site->x + THIN);
        ahead += site->x > 0;
    }
    expect_share(ahead, 0.5);
}
END_TEST

START_TEST(ball_and_disk_are_even_by_radius)
{
    box_model_add_cube(model, 0, 4);
    aim(_i ? FR_PATTERN_DISK : FR_PATTERN_SPHERE, 0, 0, 0.5, 1);
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(from_center(site) < 1.000001 && (!_i || site->z == 0.5));
        near += from_center(site) < 0.3;
    }
    expect_share(near, 0.3);
}
END_TEST

START_TEST(shells_that_miss_give_up_their_share)
{
    add_pane(THIN);
    aim(FR_PATTERN_SPHERE, 0, 0, 0.6, 1);
    options.steps = 4;
    scatter();
    int on_third = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        bool is_third = fabs(from_center(site) - 0.75) < 1e-6;
        ck_assert(site->z > 0 && site->z < THIN && (is_third || fabs(from_center(site) - 1) < 1e-6));
        on_third += is_third;
    }
    expect_share(on_third, 4.0 / 7); /* A slab holds a share of a shell that is inverse to its radius. */
}
END_TEST

START_TEST(step_noise_is_a_deviation)
{
    box_model_add_cube(model, 0, 4);
    aim(FR_PATTERN_DISK, 0, 0, 0, 1);
    options.steps = 1;
    options.step_noise = 0.05;
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++)
        near += fabs(from_center(site) - 1) < 0.05;
    expect_share(near, 0.6827);
}
END_TEST

START_TEST(disk_on_or_beside_a_plate_keeps_its_plane)
{
    const double heights[] = {0, 0.02, 0.1};
    add_pane(0.02);
    aim(FR_PATTERN_DISK, 2, 0, heights[_i], 1);
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(fabs(site->z - heights[_i]) < 1e-12 && site->x <= 2);
        near += from_center(site) < 0.5;
    }
    expect_share(near, 0.5);
}
END_TEST

START_TEST(grazing_is_enough)
{
    box_model_add_cube(model, 0, 2);
    aim(_i ? FR_PATTERN_DISK : FR_PATTERN_SPHERE, 1.9999, 0, 0, 1);
    scatter();
    int above = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(site->x < 1 && from_center(site) < 1.000001);
        above += site->y > 0;
    }
    expect_share(above, 0.5);
}
END_TEST

START_TEST(curve_is_even_by_length)
{
    fr_vec3 points[] = {{{-1.5, 0, 0}}, {{1.5, 0, 0}}, {{1.5, 0, 0}}, {{1.5, 1, 0}}};
    if (_i)
        add_pane(THIN);
    else
        box_model_add_cube(model, 0, 4);
    aim(FR_PATTERN_CURVE, 0, 0, 0, 0.1);
    options.points = (fr_vec3_list){points, 4, 4};
    scatter();
    int in_first_half = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(hypot(site->y, site->z) < 0.100001 || hypot(site->x - 1.5, site->z) < 0.100001);
        in_first_half += site->x < 0.5;
    }
    expect_share(in_first_half, 0.5);
}
END_TEST

START_TEST(flat_patterns_ignore_depth)
{
    add_hollow_cube();
    aim(_i ? FR_PATTERN_SPHERE : FR_PATTERN_IMPACT, 0, 0, 50, 0.2);
    options.cells = FR_CELLS_PRISM;
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(fabs(site->z) < 1 && fabs(site->z) > 1 - THIN);
        near += across_axis(site) < 0.1;
    }
    expect_share(near, _i ? 0.5 : 1 - exp(-0.125));
}
END_TEST

START_TEST(flat_pattern_finds_a_pane_seen_edge_on)
{
    add_pane(THIN);
    aim(FR_PATTERN_IMPACT, 9, 0, 0.1, 0.2);
    options.axis = fr_vec3_make(1, 0, 0);
    options.cells = FR_CELLS_TRIANGLE;
    scatter();
    int near = 0;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        ck_assert(site->z > 0 && site->z < THIN && fabs(site->x) < 2);
        near += fabs(site->y) < 0.2;
    }
    expect_share(near, 0.6827);
}
END_TEST

START_TEST(miss_is_refused)
{
    fr_vec3 point = {{0, 0, 0}};
    add_hollow_cube();
    aim(_i, 0, 0, 0, _i == FR_PATTERN_IMPACT ? 0.1 : 0.99);
    options.points = (fr_vec3_list){&point, 1, 1};
    fr_setting setting = make_setting();
    ck_assert_int_eq(fr_sites_place(&setting, &sites), FR_ERR_JOB);
    const fr_error *error = &storage.context.error;
    ck_assert_str_eq(error->code, "pattern_misses");
    ck_assert_str_eq(error->parameter, _i == FR_PATTERN_CURVE ? "points" : "center");
    ck_assert_ptr_nonnull(strstr(error->message, "from -1,-1,-1 to 1,1,1"));
}
END_TEST

static double least_gap(void)
{
    double least = INFINITY;
    for (const fr_vec3 *site = sites.items; site < sites.items + sites.count; site++) {
        for (const fr_vec3 *other = sites.items; other < site; other++) {
            fr_vec3 gap = fr_vec3_sub(*site, *other);
            gap.z *= options.cells == FR_CELLS_SOLID;
            least = fr_min(least, fr_vec3_length(gap));
        }
    }
    return least;
}

START_TEST(spaced_sites_reach_their_count)
{
    box_model_add_cube(model, 0, 4);
    aim(_i ? FR_PATTERN_IMPACT : FR_PATTERN_UNIFORM, 0, 0, 0, 1);
    options.count = 300;
    options.min_distance = 0.35;
    scatter();
    ck_assert_double_ge(least_gap(), 0.349999);
    ck_assert_uint_eq(warnings.count, 0);
}
END_TEST

START_TEST(crowded_sites_are_fewer)
{
    box_model_add_cube(model, 0, 4);
    options.count = 10000000;
    options.min_distance = 0.5;
    options.cells = _i ? FR_CELLS_PRISM : FR_CELLS_SOLID;
    fr_setting setting = make_setting();
    ck_assert_int_eq(fr_sites_place(&setting, &sites), FR_OK);
    ck_assert_uint_gt(sites.count, _i ? 40 : 350);
    ck_assert_double_ge(least_gap(), 0.499999);
    ck_assert_uint_eq(warnings.count, 1);
    ck_assert_str_eq(warnings.items[0].code, "fewer_sites");
}
END_TEST

START_TEST(thinning_keeps_the_first_with_its_weight)
{
    fr_vec3 points[] = {{{0.2, 0, 0}}, {{0.25, 0, 0}}, {{0.3, 0, 0}}, {{1e30, 0, 0}}, {{1e30, 0, 0}}};
    double numbers[] = {1, 2, 3, 4, 5};
    fr_number_list weights = {numbers, 5, 5};
    sites = (fr_vec3_list){points, 5, 5};
    box_model_add_cube(model, 0, 4);
    options.min_distance = 0.1;
    fr_setting setting = make_setting();
    ck_assert_int_eq(fr_sites_thin(&setting, &sites, &weights), FR_OK);
    ck_assert(sites.count == 3 && weights.count == 3 && points[1].x == 0.3);
    ck_assert(numbers[0] == 1 && numbers[1] == 3 && numbers[2] == 4);
    ck_assert_str_eq(warnings.items[0].code, "fewer_sites");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("scatter");
    TCase *tests = tcase_create("scatter");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, impact_is_gaussian);
    tcase_add_loop_test(tests, impact_on_a_pane_is_gaussian_within_it, 0, 4);
    tcase_add_loop_test(tests, impact_in_a_hollow_weighs_walls_by_thickness, 0, 2);
    tcase_add_test(tests, impact_finds_a_diagonal_wire);
    tcase_add_loop_test(tests, ball_and_disk_are_even_by_radius, 0, 2);
    tcase_add_test(tests, shells_that_miss_give_up_their_share);
    tcase_add_test(tests, step_noise_is_a_deviation);
    tcase_add_loop_test(tests, disk_on_or_beside_a_plate_keeps_its_plane, 0, 3);
    tcase_add_loop_test(tests, grazing_is_enough, 0, 2);
    tcase_add_loop_test(tests, curve_is_even_by_length, 0, 2);
    tcase_add_loop_test(tests, flat_patterns_ignore_depth, 0, 2);
    tcase_add_test(tests, flat_pattern_finds_a_pane_seen_edge_on);
    tcase_add_loop_test(tests, miss_is_refused, FR_PATTERN_IMPACT, FR_PATTERN_IMPACT + 1);
    tcase_add_loop_test(tests, miss_is_refused, FR_PATTERN_SPHERE, FR_PATTERN_CURVE + 1);
    tcase_add_loop_test(tests, spaced_sites_reach_their_count, 0, 2);
    tcase_add_loop_test(tests, crowded_sites_are_fewer, 0, 2);
    tcase_add_test(tests, thinning_keeps_the_first_with_its_weight);
    suite_add_tcase(suite, tests);
    return suite;
}
