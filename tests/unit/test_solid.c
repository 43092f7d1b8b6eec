#include <string.h>

#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "support/box_model.h"
#include "support/suite.h"

static box_model storage;
static fr_model *model;
static fr_solid *solid;

static void set_up(void)
{
    model = box_model_begin(&storage);
    solid = NULL;
}

static void tear_down(void)
{
    fr_solid_free(solid);
    fr_model_free(model);
}

static bool is_node_sound(const fr_bvh_node *node)
{
    for (int k = 0; k < 3; k++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 3 * node->first; i < 3 * (node->first + node->count); i++) {
            low = fr_min(low, fr_triangle_corner(solid, i / 3, (int)(i % 3)).at[k]);
            high = fr_max(high, fr_triangle_corner(solid, i / 3, (int)(i % 3)).at[k]);
        }
        if (low != node->low[k] || high != node->high[k] || fr_max(-low, high) > FR_LATTICE_REACH)
            return false;
    }
    const fr_bvh_node *second = &solid->nodes.items[node->second];
    return node->second ? node[1].first == node->first && second->first == node->first + node[1].count &&
                              node[1].count + second->count == node->count
                        : node->count <= 8 && node->body == fr_bvh_body(solid, node->first);
}

static void expect_solid(size_t body_count, double volume)
{
    solid = box_model_repair(model);
    ck_assert_uint_eq(solid->bodies.count, body_count);
    ck_assert_double_eq_tol(solid->volume / volume, 1, 1e-6);
    ck_assert_uint_eq(solid->nodes.items[0].count, solid->triangles.count);
    size_t unsound = 0;
    for (size_t i = 0; i < solid->nodes.count; i++)
        unsound += !is_node_sound(&solid->nodes.items[i]);
    ck_assert_uint_eq(unsound, 0);
}

static void expect_refusal(const char *code, const char *words)
{
    fr_error error;
    ck_assert_int_eq(fr_model_repair(model, NULL, NULL, &solid, &error), FR_ERR_MESH);
    ck_assert_ptr_null(solid);
    ck_assert_str_eq(error.code, code);
    ck_assert_msg(strstr(error.message, words), "%s", error.message);
}

START_TEST(cube_is_welded_and_keeps_hard_edges)
{
    box_model_add_cube(model, 1000, 1);
    ck_assert(fr_list_push(&model->arena, &model->positions, fr_vec3_make(1e300, 0, 0)));
    ck_assert(fr_list_push(&model->arena, &model->triangles, (fr_triangle){.points = {0, 3, 36}}));
    expect_solid(1, 1);
    ck_assert_double_eq(solid->lattice.step, 0x1p-24);
    ck_assert_double_eq(solid->area, 6);
    ck_assert_uint_eq(solid->points.count, 8);
    ck_assert_uint_eq(solid->repairs.items[0].count, 1);
    ck_assert_uint_eq(solid->attributes.count / 3, 24);
    for (size_t i = 0; i < 36; i++) {
        const float *row = solid->attributes.items + (size_t)3 * solid->triangles.items[i / 3].rows[i % 3];
        fr_vec3 normal = fr_vec3_unit(fr_triangle_normal(solid, i / 3));
        ck_assert_double_eq_tol(fr_vec3_dot(normal, fr_vec3_make(row[0], row[1], row[2])), 1, 1e-6);
    }
}
END_TEST

START_TEST(gentle_bends_are_smooth)
{
    /* Raising one corner folds the top along its diagonal: by 8 and 31 degrees, and then by 60. */
    static const double lifts[] = {0.1, 0.4, 1};
    box_model_add_cube(model, 0.5, 1);
    for (size_t p = 0; p < model->positions.count; p++) {
        fr_vec3 *position = &model->positions.items[p];
        position->z += position->x * (1 - position->y) * position->z * lifts[_i];
    }
    expect_solid(1, 1 + lifts[_i] / 6);
    ck_assert_uint_eq(solid->attributes.count / 3, _i < 2 ? 24 : 26);
}
END_TEST

START_TEST(round_tips_get_the_mean_normal)
{
    enum {
        SIDES = 24
    };
    ck_assert(fr_list_resize(&model->arena, &model->positions, SIDES + 2));
    model->positions.items[SIDES] = fr_vec3_make(0, 0, 0.1);
    model->positions.items[SIDES + 1] = fr_vec3_make(0, 0, -0.1);
    for (uint32_t i = 0; i < SIDES; i++) {
        uint32_t next = (i + 1) % SIDES;
        model->positions.items[i] = fr_vec3_make(cos(2 * M_PI * i / SIDES), sin(2 * M_PI * i / SIDES), 0);
        ck_assert(fr_list_push(&model->arena, &model->triangles, (fr_triangle){.points = {SIDES, i, next}}));
        ck_assert(fr_list_push(&model->arena, &model->triangles, (fr_triangle){.points = {SIDES + 1, next, i}}));
    }
    expect_solid(1, SIDES * sin(2 * M_PI / SIDES) * 0.1 / 3);
    ck_assert_uint_eq(solid->attributes.count / 3, 2 * SIDES + 2);
    for (size_t t = 0; t < solid->triangles.count; t++) {
        const float *row = solid->attributes.items + (size_t)3 * solid->triangles.items[t].rows[0];
        ck_assert_double_eq_tol(row[2], fr_triangle_corner(solid, t, 0).z > 0 ? 1 : -1, 1e-6);
    }
}
END_TEST

START_TEST(given_normals_are_kept)
{
    box_model_add_cube(model, 0, 1);
    model->attributes.items[1] = 1;
    expect_solid(1, 1);
    ck_assert_uint_eq(solid->attributes.count / 3, 1);
    for (size_t i = 0; i < solid->attributes.count; i++)
        ck_assert_float_eq(solid->attributes.items[i], i % 3 == 1);
}
END_TEST

START_TEST(equal_rows_are_merged_and_missing_normals_made)
{
    static const float rows[] = {0.6F, 0.8F, 0, 0, 0, 0, 0.6F, 0.8F, 0};
    box_model_add_cube(model, 0, 1);
    ck_assert(fr_list_resize(&model->arena, &model->attributes, 9));
    memcpy(model->attributes.items, rows, sizeof rows);
    for (size_t i = 0; i < 36; i++)
        model->triangles.items[i / 3].rows[i % 3] = i < 6 ? 1 : i % 2 * 2;
    expect_solid(1, 1);
    ck_assert_uint_eq(solid->attributes.count / 3, 1 + 4);
    int made = 0;
    for (size_t i = 0; i < 36; i++) {
        const float *row = solid->attributes.items + (size_t)3 * solid->triangles.items[i / 3].rows[i % 3];
        fr_vec3 normal = fr_vec3_unit(fr_triangle_normal(solid, i / 3));
        made += fr_vec3_dot(normal, fr_vec3_make(row[0], row[1], row[2])) > 0.999;
    }
    ck_assert_int_eq(made, 6);
}
END_TEST

START_TEST(touching_shells_stay_apart)
{
    for (int x = 0; x < 9; x++)
        for (int y = 0; y < 9; y++)
            for (int z = 0; z < 9; z++)
                box_model_add(model, fr_vec3_make(x, y, z), fr_vec3_make(1, 1, 1));
    expect_solid(729, 729);
}
END_TEST

START_TEST(cavity_goes_to_the_smallest_shell_around_it)
{
    box_model_add_cube(model, 0, -1);
    box_model_add_cube(model, 0, 4);
    box_model_add_cube(model, 0, -3);
    box_model_add_cube(model, 0, 2);
    expect_solid(2, 64 - 27 + 8 - 1);
    ck_assert_uint_eq(solid->nodes.items[solid->bodies.items[0].root].count, 24);
    ck_assert_uint_eq(solid->nodes.items[solid->bodies.items[1].root].count, 24);
    /* These rays run through the faces' diagonals. */
    for (int i = 0; i < 5; i++) {
        fr_vec3 point = fr_lattice_from_world(&solid->lattice, fr_vec3_make(-0.25 - 0.5 * i, 0, 0));
        ck_assert_int_eq(fr_ray_winding(solid, 0, point).number, i % 2);
        fr_hit hit = fr_ray_cast(solid, 0, point, fr_vec3_make(1, 0, 0), INFINITY);
        ck_assert_double_eq_tol(hit.distance * solid->lattice.step, i ? 0.25 : 0.75, 1e-9);
    }
}
END_TEST

START_TEST(impossible_solids_are_refused)
{
    static const struct {
        fr_vec3 size;
        const char *code, *words;
    } cases[] = {{{{0, 0, 0}}, "mesh_no_volume", "no triangle"},
                 {{{1e39, 1, 1}}, "mesh_too_large", "down"},
                 {{{1e-40, 1e-40, 1e-40}}, "mesh_too_small", "up"}};
    box_model_add(model, fr_vec3_make(0, 0, 0), cases[_i].size);
    expect_refusal(cases[_i].code, cases[_i].words);
}
END_TEST

START_TEST(too_small_a_budget_fails_cleanly)
{
    for (int i = 0; i < 100; i++) {
        box_model_add_cube(model, 3 * i, 2);
        box_model_add_cube(model, 3 * i, -1);
    }
    fr_call call = {.memory_budget = model->arena.held_bytes};
    for (fr_status status; (status = fr_model_repair(model, NULL, &call, &solid, NULL)) != FR_OK;) {
        ck_assert(status == FR_ERR_MEMORY && !solid);
        call.memory_budget += 8192;
    }
    ck_assert_uint_eq(solid->bodies.count, 100);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("solid");
    TCase *tests = tcase_create("solid");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, cube_is_welded_and_keeps_hard_edges);
    tcase_add_loop_test(tests, gentle_bends_are_smooth, 0, 3);
    tcase_add_test(tests, round_tips_get_the_mean_normal);
    tcase_add_test(tests, given_normals_are_kept);
    tcase_add_test(tests, equal_rows_are_merged_and_missing_normals_made);
    tcase_add_test(tests, touching_shells_stay_apart);
    tcase_add_test(tests, cavity_goes_to_the_smallest_shell_around_it);
    tcase_add_loop_test(tests, impossible_solids_are_refused, 0, 3);
    tcase_add_test(tests, too_small_a_budget_fails_cleanly);
    suite_add_tcase(suite, tests);
    return suite;
}
