/* Compound colliders, against the separating axis theorem and sampled material. */
#include <string.h>

#include "base/random.h"
#include "geometry/separation.h"
#include "mesh/result.h"
#include "support/job.h"
#include "support/suite.h"

static void add_cup(test_points *mesh, double size, fr_vec3 shift)
{
    bool filled[125];
    for (int i = 0; i < 125; i++)
        filled[i] = i / 5 % 5 == 0 || i % 5 % 4 == 0 || i / 25 % 4 == 0;
    size_t first = mesh->count;
    test_mesh_add_voxels(mesh, filled, 5);
    for (size_t i = first; i < mesh->count; i++)
        mesh->items[i] = fr_vec3_step(shift, mesh->items[i], size);
}

static void make_cups(test_points *mesh)
{
    add_cup(mesh, 1, fr_vec3_make(0, 0, 0));
    add_cup(mesh, 0.5, fr_vec3_make(1.25, 1.2, 1.25));
}

static void make_wide_cups(test_points *mesh)
{
    bool filled[512];
    for (int i = 0; i < 512; i++)
        filled[i] = i / 8 % 8 == 0 || (i / 8 % 8 < 6 && (i % 8 % 7 == 0 || i / 64 % 7 == 0));
    double size = 1;
    for (int cup = 0; cup < 4; cup++) {
        size_t first = mesh->count;
        test_mesh_add_voxels(mesh, filled, 8);
        for (size_t i = first; i < mesh->count; i++)
            mesh->items[i] = fr_vec3_step(fr_vec3_scale(fr_vec3_make(4, 3, 4), 1 - size), mesh->items[i], size);
        size *= 0.6;
    }
}

static void make_table(test_points *mesh)
{
    test_mesh_add_box(mesh, fr_vec3_make(0, 2, 0), fr_vec3_make(4, 2.3, 3));
    for (int leg = 0; leg < 4; leg++) {
        fr_vec3 low = fr_vec3_make(leg & 1 ? 3.4 : 0.2, 0, leg & 2 ? 2.4 : 0.2);
        test_mesh_add_box(mesh, low, fr_vec3_add(low, fr_vec3_make(0.4, 2.2, 0.4)));
    }
    test_points_transform(mesh, test_rotation(1, 2, 3, 9));
}

static void make_box(test_points *mesh)
{
    test_mesh_add_box(mesh, fr_vec3_make(-1, -1, -1), fr_vec3_make(1, 1, 1));
}

static void make_ball(test_points *mesh)
{
    test_mesh_add_ball(mesh, fr_vec3_make(0, 0, 0), 1, 24);
}

static void make_torus(test_points *mesh)
{
    test_mesh_add_torus(mesh, 2, 0.6, 16);
}

static const struct scene {
    void (*make)(test_points *mesh);
    const char *parameters;
    double bulk;         /* The most volume of hulls for each of material. */
    bool single_overlap; /* Whether the hulls of `layout=nodes` overlap. */
} scenes[] = {
    {make_box, "\"count\":20", 1, false},
    {make_box, "\"pattern\":\"brick\",\"bonds\":true", 1, false},
    {make_ball, "\"count\":1", 1, false},
    {make_torus, "\"count\":2,\"hull_vertices\":16", 1.25, false},
    {make_box, "\"count\":20,\"extent\":0.8", 1.2, true},
    {make_box, "\"count\":20,\"merge_small\":0.9", 1.2, true},
    {make_cups, "\"count\":3", 1.25, true},
    {make_cups, "\"count\":2,\"levels\":[{\"count\":3}]", 1.25, true},
    {make_table, "\"count\":4,\"overlaps\":\"separate\"", 1.25, true},
    {make_box, "\"count\":3,\"roughness\":0.03,\"levels\":[{\"count\":3}]", 1.25, true},
};

static test_job run(const struct scene *scene, const char *layout, int seed, const fr_call *call)
{
    test_points mesh = {0};
    scene->make(&mesh);
    test_buffer file = test_mesh_obj(&mesh, false), parameters = {0};
    test_buffer_print(&parameters, "{%s,\"layout\":\"%s\",\"physics\":true,\"seed\":%d,\"format\":\"glb\"}",
                      scene->parameters, layout, seed);
    test_job job = test_job_run(&file, parameters.bytes, call);
    ck_assert_msg(job.status == FR_OK, "%s", job.error.message);
    test_buffer_free(&parameters);
    test_buffer_free(&file);
    test_points_free(&mesh);
    return job;
}

static fr_vec3 corner(const fr_collider *hull, uint32_t edge)
{
    return fr_point_vector(hull->points[hull->triangles[edge / 3].at[edge % 3]]);
}

static fr_vec3 side(const fr_collider *hull, uint32_t edge)
{
    return fr_vec3_sub(corner(hull, edge - edge % 3 + (edge + 1) % 3), corner(hull, edge));
}

static fr_vec3 normal(const fr_collider *hull, uint32_t triangle)
{
    return fr_vec3_cross(side(hull, 3 * triangle), side(hull, 3 * triangle + 1));
}

static double reach(fr_vec3 axis, const fr_collider *hull)
{
    double high = -INFINITY;
    for (uint32_t p = 0; p < hull->point_count; p++)
        high = fr_max(high, fr_vec3_dot(axis, fr_point_vector(hull->points[p])));
    return high;
}

static bool separates(fr_vec3 axis, const fr_collider *a, const fr_collider *b)
{
    return -reach(fr_vec3_scale(axis, -1), b) > reach(axis, a);
}

static bool are_apart(const fr_collider *a, const fr_collider *b)
{
    for (uint32_t t = 0; t < a->triangle_count; t++)
        if (separates(normal(a, t), a, b))
            return true;
    for (uint32_t t = 0; t < b->triangle_count; t++)
        if (separates(normal(b, t), b, a))
            return true;
    for (uint32_t i = 0; i < 3 * a->triangle_count; i++)
        for (uint32_t j = 0; j < 3 * b->triangle_count; j++)
            if (separates(fr_vec3_cross(side(a, i), side(b, j)), a, b))
                return true;
    return false;
}

static void expect_apart(const fr_result *result)
{
    const fr_fragment *end = result->fragments.items + result->fragments.count;
    for (const fr_fragment *a = result->fragments.items; a < end; a++)
        for (const fr_fragment *b = a + 1; b < end && b->level == a->level; b++)
            for (uint32_t pair = 0; pair < a->hull_count * b->hull_count; pair++)
                if (!are_apart(&a->collider[pair / b->hull_count], &b->collider[pair % b->hull_count]))
                    ck_abort_msg("fragments %td and %td overlap", a - result->fragments.items,
                                 b - result->fragments.items);
}

/* A rounded sliver of a triangle can face anywhere, so its plane is moved out to the furthest vertex. */
static bool hulls_hold(const fr_fragment *fragment, fr_vec3 place)
{
    for (const fr_collider *hull = fragment->collider; hull < fragment->collider + fragment->hull_count; hull++) {
        uint32_t t = 0;
        while (t < hull->triangle_count && fr_vec3_dot(normal(hull, t), place) <= reach(normal(hull, t), hull))
            t++;
        if (t == hull->triangle_count)
            return true;
    }
    return false;
}

static void expect_fit(const fr_result *result, double most_bulk)
{
    fr_random random = fr_random_make(0, "material", 0);
    double held = 0, material = 0, hull_volume = 0, step = result->solid->lattice.step;
    for (size_t i = 0; i < fr_result_finest_count(result); i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        fr_bounds box = fr_bounds_empty();
        for (uint32_t p = 0; p < fragment->point_count; p++)
            fr_bounds_add(&box, fr_point_vector(fragment->points[p]));
        fr_vec3 size = fr_bounds_size(box), place;
        for (size_t sample = 0; sample < 100 + 2000 / result->fragments.count; sample++) {
            for (int k = 0; k < 3; k++)
                place.at[k] = floor(box.low.at[k] + fr_random_unit(&random) * size.at[k]);
            double weight = fr_fragment_holds(fragment, place) ? size.x * size.y * size.z : 0;
            material += weight;
            held += hulls_hold(fragment, place) ? weight : 0;
        }
        ck_assert(fragment->hull_count >= 1 && fragment->hull_count <= result->options.hulls);
        for (const fr_collider *hull = fragment->collider; hull < fragment->collider + fragment->hull_count; hull++) {
            ck_assert_uint_le(hull->point_count, result->options.hull_vertices);
            for (uint32_t t = 0; t < hull->triangle_count; t++)
                hull_volume += fr_vec3_dot(normal(hull, t), corner(hull, 3 * t)) / 6 * step * step * step;
        }
    }
    ck_assert_double_ge(held / material, 0.9);
    ck_assert_double_le(hull_volume / result->volume, most_bulk);
}

static bool warns(const fr_result *result, const char *code)
{
    for (size_t i = 0; i < result->warnings.count; i++)
        if (strcmp(result->warnings.items[i].code, code) == 0)
            return true;
    return false;
}

START_TEST(hulls_fit_and_keep_clear_on_any_number_of_threads)
{
    const struct scene *scene = &scenes[_i / 2];
    fr_call call = fr_call_default();
    call.threads = 3;
    test_job job = run(scene, "bodies", _i % 2, NULL), threaded = run(scene, "bodies", _i % 2, &call);
    expect_apart(job.result);
    expect_fit(job.result, scene->bulk);
    ck_assert_uint_eq(job.output.size, threaded.output.size);
    ck_assert(memcmp(job.output.bytes, threaded.output.bytes, job.output.size) == 0);
    for (size_t i = 0; _i < 4 && i < job.result->fragments.count; i++)
        ck_assert_uint_eq(job.result->fragments.items[i].hull_count, 1);
    test_job_free(&job);
    test_job_free(&threaded);
}
END_TEST

START_TEST(single_hulls_that_overlap_are_reported)
{
    test_job job = run(&scenes[_i], "nodes", 0, NULL);
    ck_assert_int_eq(warns(job.result, "colliders_overlap"), scenes[_i].single_overlap);
    test_job_free(&job);
}
END_TEST

START_TEST(too_few_hulls_are_trimmed_apart_with_a_warning)
{
    /* Among the wide cups, a fragment would lose all to the planes that cost least. */
    struct scene scene = {.make = _i ? make_wide_cups : make_cups, .parameters = "\"count\":3,\"hulls\":1"};
    test_job job = run(&scene, "bodies", 0, NULL);
    expect_apart(job.result);
    ck_assert(warns(job.result, "colliders_trimmed"));
    test_job_free(&job);
}
END_TEST

START_TEST(tetrahedra_are_separated_exactly_when_an_axis_parts_them)
{
    fr_random random = fr_random_make(0, "tetrahedra", 0);
    fr_corners faces[8] = {{{0, 1, 2}}, {{0, 3, 1}}, {{0, 2, 3}}, {{1, 3, 2}},
                           {{2, 1, 0}}, {{1, 3, 0}}, {{3, 2, 0}}, {{2, 3, 1}}};
    int apart_count = 0;
    for (int round = 0; round < 2000; round++) {
        fr_point points[8];
        for (int i = 0; i < 24; i++)
            points[i / 3].at[i % 3] = (int32_t)(fr_random_bits(&random) % 4000000);
        bool is_apart = are_apart(&(fr_collider){points, faces, 4, 8}, &(fr_collider){points + 4, faces, 4, 8});
        if (fr_are_separated((fr_point_set){points, 4}, (fr_point_set){points + 4, 4}, 0) != is_apart)
            ck_abort_msg("round %d", round);
        apart_count += is_apart;
    }
    ck_assert(apart_count > 200 && apart_count < 1800);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("compound colliders");
    TCase *tests = tcase_create("compound");
    int count = sizeof scenes / sizeof *scenes;
    tcase_set_timeout(tests, 30);
    tcase_add_loop_test(tests, hulls_fit_and_keep_clear_on_any_number_of_threads, 0, 2 * count);
    tcase_add_loop_test(tests, single_hulls_that_overlap_are_reported, 0, count);
    tcase_add_loop_test(tests, too_few_hulls_are_trimmed_apart_with_a_warning, 0, 2);
    tcase_add_test(tests, tetrahedra_are_separated_exactly_when_an_axis_parts_them);
    suite_add_tcase(suite, tests);
    return suite;
}
