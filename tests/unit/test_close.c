/* Open parts, and whether they are filled or thickened. */
#include <string.h>

#include "base/random.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"
#include "mesh/ray.h"
#include "repair/close.h"
#include "support/box_model.h"
#include "support/checker.h"
#include "support/suite.h"

#define SIDES 16

static void add_triangle(test_points *mesh, fr_vec3 a, fr_vec3 b, fr_vec3 c)
{
    test_points_add(mesh, a);
    test_points_add(mesh, b);
    test_points_add(mesh, c);
}

static void add_quad(test_points *mesh, fr_vec3 a, fr_vec3 b, fr_vec3 c, fr_vec3 d)
{
    add_triangle(mesh, a, b, c);
    add_triangle(mesh, a, c, d);
}

static fr_vec3 on_ring(const double ring[2], int index, int sides)
{
    fr_vec3 unit = test_circle_point(index % sides, sides);
    return fr_vec3_make(ring[0] * unit.x, ring[1], -ring[0] * unit.y);
}

/* Turns a line of radii and heights round the y axis. Where it rises, the surface faces away from the axis. */
static void add_lathe(test_points *mesh, const double rings[][2], size_t count, int sides)
{
    for (size_t r = 0; r + 1 < count; r++)
        for (int i = 0; i < sides; i++) {
            fr_vec3 a = on_ring(rings[r], i, sides), c = on_ring(rings[r + 1], i + 1, sides);
            if (rings[r][0] > 0)
                add_triangle(mesh, a, on_ring(rings[r], i + 1, sides), c);
            if (rings[r + 1][0] > 0)
                add_triangle(mesh, a, c, on_ring(rings[r + 1], i, sides));
        }
}

static double disc_area(double radius, int sides)
{
    double area = 0;
    const double ring[2] = {radius, 0};
    for (int i = 0; i < sides; i++)
        area += fr_vec3_cross(on_ring(ring, i, sides), on_ring(ring, i + 1, sides)).y / 2;
    return area;
}

/* The unit cube, but for the triangles whose bits are set. Each two are a side: -x, +x, -y, +y, -z, +z. */
static test_points cube_without(unsigned missing)
{
    test_points cube = {0}, mesh = {0};
    test_mesh_add_box(&cube, fr_vec3_make(0, 0, 0), fr_vec3_make(1, 1, 1));
    for (size_t i = 0; i < cube.count; i++)
        if (!(missing >> i / 3 & 1))
            test_points_add(&mesh, cube.items[i]);
    test_points_free(&cube);
    return mesh;
}

static size_t repairs(const fr_solid *solid, const char *code)
{
    for (size_t i = 0; i < solid->repairs.count; i++)
        if (strcmp(solid->repairs.items[i].code, code) == 0)
            return solid->repairs.items[i].count;
    return 0;
}

static void expect_repairs(const fr_solid *solid, size_t filled, size_t thickened)
{
    ck_assert_uint_eq(repairs(solid, "holes_filled"), filled);
    ck_assert_uint_eq(repairs(solid, "parts_thickened"), thickened);
}

static int winding(const fr_solid *solid, double x, double y, double z)
{
    return fr_ray_winding(solid, 0, fr_lattice_from_world(&solid->lattice, fr_vec3_make(x, y, z))).number;
}

/* Repairs the mesh in a double-sided material, checks the counts and gives the volume. Frees the mesh. */
static double double_sided_volume(test_points *mesh, size_t filled, size_t thickened)
{
    box_model storage;
    fr_model *model = box_model_begin(&storage);
    fr_material material = {.name = "", .channels = 1, .double_sided = true};
    ck_assert(fr_list_push(&model->arena, &model->materials, material));
    for (uint32_t i = 0; i < mesh->count; i++)
        ck_assert(fr_list_push(&model->arena, &model->positions, mesh->items[i]));
    for (uint32_t i = 0; i < mesh->count; i += 3)
        ck_assert(fr_list_push(&model->arena, &model->triangles, (fr_triangle){.points = {i, i + 1, i + 2}}));
    fr_solid *solid = box_model_repair(model);
    expect_repairs(solid, filled, thickened);
    double volume = solid->volume;
    fr_solid_free(solid);
    fr_model_free(model);
    test_points_free(mesh);
    return volume;
}

/* A triangle, a side, the top, two triangles at an edge, two sides at an edge, and two opposite sides. */
static const unsigned gaps[] = {0x1, 0x3, 0xc0, 0x11, 0x33, 0xf};

START_TEST(a_cube_with_a_gap_is_that_cube)
{
    test_points mesh = cube_without(gaps[_i / 2]);
    if (_i % 2)
        test_points_transform(&mesh, test_rotation(1, 2, 3, 4));
    test_job job = test_cut_soundly(&mesh, _i / 2 < 4 ? "{\"count\":8}" : "{\"count\":8,\"repair\":\"fill\"}");
    ck_assert_double_eq_tol(job.solid->volume, 1, 1e-5);
    ck_assert_double_eq_tol(job.solid->area, 6, 1e-5);
    ck_assert_uint_eq(repairs(job.solid, "parts_thickened"), 0);
    test_job_free(&job);
}
END_TEST

START_TEST(an_inverted_cube_with_a_gap_is_a_cube)
{
    test_points mesh = cube_without(0x1);
    test_mesh_turn(&mesh, 0);
    test_job job = test_cut_soundly(&mesh, "{\"count\":8}");
    ck_assert_double_eq_tol(job.solid->volume, 1, 1e-5);
    test_job_free(&job);
}
END_TEST

START_TEST(a_room_keeps_its_hollow)
{
    test_points mesh = cube_without(0xc0);
    test_mesh_turn(&mesh, 0);
    test_job job = test_cut_soundly(&mesh, "{\"count\":8,\"thickness\":0.1}");
    ck_assert_double_eq_tol(job.solid->volume, 1.2 * 1.2 * 1.1 - 1, 1e-3);
    ck_assert_int_eq(winding(job.solid, 0.5, 0.5, 0.5), 0);
    test_job_free(&job);
}
END_TEST

START_TEST(a_double_sided_pillar_without_a_base_is_solid)
{
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{1, 0}, {1, 3}, {0, 3}}, 3, SIDES);
    ck_assert_double_eq_tol(double_sided_volume(&mesh, 1, 0), 3 * disc_area(1, SIDES), 1e-4);
}
END_TEST

START_TEST(a_double_sided_wall_without_a_back_is_solid)
{
    test_points mesh = cube_without(_i ? 0x330 : 0x300); /* The second lacks its base too. */
    test_points_transform(&mesh, test_scaling(4, 3, 0.5));
    ck_assert_double_eq_tol(double_sided_volume(&mesh, 1, 0), 6, 1e-4);
}
END_TEST

/* The floor is level with the rim, or dips below it. A patch would leave it no thickness, and so it would vanish. */
START_TEST(the_floor_round_a_post_is_kept)
{
    const double rings[][2] = {{1, 0}, {0.5, -0.05 * _i}, {0.5, 3}, {0, 3}};
    test_points mesh = {0};
    add_lathe(&mesh, rings, 4, SIDES);
    ck_assert_double_gt(double_sided_volume(&mesh, 0, 1), 0);
}
END_TEST

START_TEST(a_double_sided_cup_stays_hollow)
{
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{0, 0}, {1, 0}, {1, 2}}, 3, SIDES);
    ck_assert_double_lt(double_sided_volume(&mesh, 0, 1), 0.1 * disc_area(1, SIDES));
}
END_TEST

START_TEST(a_double_sided_sail_stays_thin)
{
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{1, 0}, {0.6, 0.25}, {0, 0.35}}, 3, SIDES);
    test_points_transform(&mesh, test_rotation(1, 0, 0, 1));
    ck_assert_double_lt(double_sided_volume(&mesh, 0, 1), 0.06);
}
END_TEST

START_TEST(a_small_hole_in_a_vase_is_filled_and_its_mouth_is_not)
{
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{0.1, 0}, {1, 0}, {1.2, 2}, {0.7, 3}}, 4, SIDES);
    ck_assert_double_lt(double_sided_volume(&mesh, 1, 1), 1);
}
END_TEST

START_TEST(a_hoop_does_not_plug_its_bucket)
{
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{0, 0}, {1, 0}, {1, 2}, {0.8, 2}, {0.8, 0.2}, {0, 0.2}}, 6, SIDES);
    add_lathe(&mesh, (const double[][2]){{1.03, 1.4}, {1.03, 1.6}}, 2, SIDES);
    test_job job = test_cut_soundly(&mesh, "{\"count\":8}");
    expect_repairs(job.solid, 0, 1);
    ck_assert_int_eq(winding(job.solid, 0.1, 1.5, 0.2), 0);
    test_job_free(&job);
}
END_TEST

START_TEST(a_brick_with_its_back_in_a_wall_is_filled)
{
    test_points mesh = cube_without(0x3);
    test_mesh_add_box(&mesh, fr_vec3_make(-1, -1, -1), fr_vec3_make(_i ? 0.3 : 0, 2, 2));
    ck_assert_double_eq_tol(double_sided_volume(&mesh, 1, 0), _i ? 12.7 : 10, 1e-4);
}
END_TEST

START_TEST(the_base_of_a_tube_is_a_ring)
{
    int sides = _i ? 2000 : SIDES;
    test_points mesh = {0};
    add_lathe(&mesh, (const double[][2]){{1, 0}, {1, 2}, {0.7, 2}, {0.7, 0}}, 4, sides);
    test_job job = test_cut_soundly(&mesh, "{\"count\":4}");
    expect_repairs(job.solid, 1, 0);
    ck_assert_double_eq_tol(job.solid->volume, 2 * (disc_area(1, sides) - disc_area(0.7, sides)), 1e-4);
    fr_vec3 below = fr_lattice_from_world(&job.solid->lattice, fr_vec3_make(0.1, -1, 0.2));
    ck_assert_uint_eq(fr_ray_cast(job.solid, 0, below, fr_vec3_make(0, 1, 0), INFINITY).triangle, FR_NONE);
    test_job_free(&job);
}
END_TEST

START_TEST(a_sheet_gets_a_back_behind_it)
{
    static const char *const parameters[] = {"{\"count\":8,\"thickness\":0.01}",
                                             "{\"count\":8,\"thickness\":0.01,\"repair\":\"fill\"}",
                                             "{\"count\":8,\"thickness\":0.01,\"repair\":\"thicken\"}"};
    test_points mesh = {0};
    add_quad(&mesh, fr_vec3_make(0, 0, 0), fr_vec3_make(2, 0, 0), fr_vec3_make(2, 1, 0), fr_vec3_make(0, 1, 0));
    test_job job = test_cut_soundly(&mesh, parameters[_i]);
    const fr_solid *solid = job.solid;
    expect_repairs(solid, 0, 1);
    ck_assert_double_eq_tol(solid->volume, 0.02, 1e-6);
    ck_assert_double_eq(solid->bounds.high.z, 0);
    for (size_t t = 0; t < solid->triangles.count; t++)
        for (int k = 0; k < 3; k++) {
            const float *row =
                solid->attributes.items + (size_t)solid->triangles.items[t].rows[k] * job.model->layout.stride;
            fr_vec3 normal = fr_vec3_unit(fr_triangle_normal(solid, t));
            ck_assert_double_gt(fr_vec3_dot(normal, fr_vec3_make(row[0], row[1], row[2])), 0.999);
        }
    test_job_free(&job);
}
END_TEST

START_TEST(a_twisted_leaf_is_thickened)
{
    test_points mesh = {0};
    for (int i = 0; i < 8; i++) {
        double rise = 0.02 * (i - 4) * (i - 4) * (i - 4), next = 0.02 * (i - 3) * (i - 3) * (i - 3);
        add_quad(&mesh, fr_vec3_make(i, 0, rise), fr_vec3_make(i + 1, 0, next), fr_vec3_make(i + 1, 2, 0.2 * (i + 1)),
                 fr_vec3_make(i, 2, 0.2 * i));
    }
    test_job job = test_cut_soundly(&mesh, _i ? "{\"thickness\":0.02,\"repair\":\"fill\"}" : "{\"thickness\":0.02}");
    expect_repairs(job.solid, 0, 1);
    ck_assert_double_eq_tol(job.solid->volume, 0.01 * job.solid->area, 0.03 * job.solid->volume);
    test_job_free(&job);
}
END_TEST

START_TEST(walls_are_even_at_creases)
{
    test_points mesh = cube_without(0xc0);
    test_job job = test_cut_soundly(&mesh, "{\"count\":8,\"thickness\":0.1,\"repair\":\"thicken\"}");
    ck_assert_double_eq_tol(job.solid->volume, 1 - 0.8 * 0.8 * 0.9, 1e-3);
    test_job_free(&job);
}
END_TEST

START_TEST(a_back_stays_inside_a_narrow_part)
{
    test_points mesh = _i ? cube_without(0xc0) : (test_points){0};
    if (_i)
        test_points_transform(&mesh, test_scaling(1, 1, 0.05));
    else
        add_lathe(&mesh, (const double[][2]){{0.02, 0}, {0.02, 1}}, 2, SIDES);
    fr_vec3 size = fr_bounds_size(test_points_bounds(&mesh));
    test_job job = test_cut_soundly(&mesh, "{\"count\":4,\"thickness\":0.2,\"repair\":\"thicken\"}");
    for (int k = 0; k < 3; k++)
        ck_assert_double_eq_tol(fr_bounds_size(job.solid->bounds).at[k], size.at[k], 1e-5);
    ck_assert_double_gt(job.solid->volume, 0.3 * size.x * size.y * size.z);
    ck_assert_double_lt(job.solid->volume, size.x * size.y * size.z);
    test_job_free(&job);
}
END_TEST

/* The holes merge and pinch each other, and leave islands. */
START_TEST(random_holes_are_closed)
{
    test_points whole = {0}, mesh = {0};
    if (_i % 2)
        test_mesh_add_ball(&whole, fr_vec3_make(0, 0, 0), 1, 24);
    else
        test_mesh_add_torus(&whole, 1, 0.4, 24);
    fr_random random = fr_random_make((uint64_t)_i, "holes", 0);
    for (size_t i = 0; i < whole.count; i += 3)
        if (fr_random_unit(&random) > 0.01 * (_i + 1))
            add_triangle(&mesh, whole.items[i], whole.items[i + 1], whole.items[i + 2]);
    test_job intact = test_cut_soundly(&whole, "{\"count\":1}"), job = test_cut_soundly(&mesh, "{\"count\":6}");
    ck_assert_double_eq_tol(job.solid->volume, intact.solid->volume, 0.02 * intact.solid->volume);
    test_job_free(&intact);
    test_job_free(&job);
}
END_TEST

/* Triangles on a few shared points cross each other, and meet in threes and fours. */
START_TEST(any_heap_of_triangles_is_closed)
{
    static const char *const parameters[] = {"{\"count\":3}", "{\"count\":3,\"repair\":\"fill\"}",
                                             "{\"count\":3,\"repair\":\"thicken\"}"};
    for (uint64_t seed = 0; seed < 60; seed++) {
        fr_random random = fr_random_make(seed, "heap", 0);
        test_points mesh = {0};
        for (uint64_t i = 0; i < 3 * (4 + seed); i++) {
            uint64_t place = fr_random_bits(&random) % 18, x = place % 3, y = place / 3 % 3, z = place / 9;
            test_points_add(&mesh, fr_vec3_make((double)x, (double)y, (double)z));
        }
        test_buffer file = test_mesh_obj(&mesh, false);
        test_job job = test_job_run(&file, parameters[_i], NULL);
        ck_assert_msg(job.status == FR_OK, "seed %d: %s", (int)seed, job.error.message);
        uint32_t *opposites;
        fr_context context;
        fr_context_begin(&context, NULL, 0);
        fr_arena arena = fr_arena_make(&context);
        ck_assert_int_eq(fr_edges_pair(&context, &arena, job.solid, &opposites), FR_OK);
        size_t open_count = 0;
        for (size_t edge = 0; edge < 3 * job.solid->triangles.count; edge++)
            open_count += opposites[edge] == FR_NONE;
        ck_assert_uint_eq(open_count, 0);
        fr_arena_release(&arena);
        test_job_free(&job);
        test_buffer_free(&file);
        test_points_free(&mesh);
    }
}
END_TEST

/* Its bumps are far smaller than the thickness, and their normals point every way. */
START_TEST(a_rough_sheet_gets_its_full_thickness)
{
    enum {
        SIDE = 60
    };
    static fr_vec3 grid[SIDE + 1][SIDE + 1];
    fr_random random = fr_random_make(1, "bumps", 0);
    test_points mesh = {0};
    for (int x = 0; x <= SIDE; x++)
        for (int y = 0; y <= SIDE; y++) {
            grid[x][y] = fr_vec3_make(x, y, 0.6 * fr_random_unit(&random));
            if (x && y)
                add_quad(&mesh, grid[x - 1][y - 1], grid[x][y - 1], grid[x][y], grid[x - 1][y]);
        }
    test_job job = test_cut_soundly(&mesh, "{\"count\":2,\"thickness\":5}");
    ck_assert_double_eq_tol(job.solid->volume, 5 * SIDE * SIDE, 0.1 * 5 * SIDE * SIDE);
    test_job_free(&job);
}
END_TEST

START_TEST(rays_give_up_when_their_allowance_is_spent)
{
    box_model storage;
    fr_model *model = box_model_begin(&storage);
    for (int i = 0; i < 300; i++)
        box_model_add_cube(model, 0, 1000 + i);
    fr_solid *solid = box_model_repair(model);
    fr_closing work = {.scene = *solid, .ray_steps = 1 << 20};
    fr_vec3 origin = {{1, 2, 3}}, direction = {{1, 0.25, 0.5}};
    fr_hit full = fr_ray_cast(solid, 0, origin, direction, INFINITY);
    ck_assert_uint_ne(full.triangle, FR_NONE);
    ck_assert_uint_eq(fr_closing_cast(&work, 0, origin, direction, INFINITY).triangle, full.triangle);
    ck_assert_int_lt(work.ray_steps, (1 << 20) - 1000);
    work.ray_steps = 0;
    for (int i = 0; i < 100; i++) {
        ck_assert_double_ge(fr_closing_cast(&work, 0, origin, direction, INFINITY).distance, full.distance);
        ck_assert_int_gt(work.ray_steps, -16);
        ck_assert_int_le(work.ray_steps, 0);
    }
    fr_solid_free(solid);
    fr_model_free(model);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("close");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, a_cube_with_a_gap_is_that_cube, 0, 2 * sizeof gaps / sizeof *gaps);
    tcase_add_test(all, an_inverted_cube_with_a_gap_is_a_cube);
    tcase_add_test(all, a_room_keeps_its_hollow);
    tcase_add_test(all, a_double_sided_pillar_without_a_base_is_solid);
    tcase_add_loop_test(all, a_double_sided_wall_without_a_back_is_solid, 0, 2);
    tcase_add_loop_test(all, the_floor_round_a_post_is_kept, 0, 2);
    tcase_add_test(all, a_double_sided_cup_stays_hollow);
    tcase_add_test(all, a_double_sided_sail_stays_thin);
    tcase_add_test(all, a_small_hole_in_a_vase_is_filled_and_its_mouth_is_not);
    tcase_add_test(all, a_hoop_does_not_plug_its_bucket);
    tcase_add_loop_test(all, a_brick_with_its_back_in_a_wall_is_filled, 0, 2);
    tcase_add_loop_test(all, the_base_of_a_tube_is_a_ring, 0, 2);
    tcase_add_loop_test(all, a_sheet_gets_a_back_behind_it, 0, 3);
    tcase_add_loop_test(all, a_twisted_leaf_is_thickened, 0, 2);
    tcase_add_test(all, walls_are_even_at_creases);
    tcase_add_loop_test(all, a_back_stays_inside_a_narrow_part, 0, 2);
    tcase_add_loop_test(all, random_holes_are_closed, 0, 16);
    tcase_add_loop_test(all, any_heap_of_triangles_is_closed, 0, 3);
    tcase_add_test(all, a_rough_sheet_gets_its_full_thickness);
    tcase_add_test(all, rays_give_up_when_their_allowance_is_spent);
    suite_add_tcase(suite, all);
    return suite;
}
