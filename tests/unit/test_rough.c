#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mesh/ray.h"
#include "mesh/result.h"
#include "shape/rough/field.h"
#include "support/heap.h"
#include "support/job.h"
#include "support/suite.h"

#define CUBE "{\"box\":[2,2,2],\"count\":12,\"roughness\":0.04"

static test_job run(const test_buffer *file, const char *parameters, const fr_call *call)
{
    test_job job = test_job_run(file, parameters, call);
    ck_assert_msg(job.status == FR_OK, "%s failed with %s", parameters, job.error.code);
    return job;
}

static test_job run_mesh(test_points *mesh, const char *parameters)
{
    test_buffer file = test_mesh_obj(mesh, true);
    test_job job = run(&file, parameters, NULL);
    test_buffer_free(&file);
    test_points_free(mesh);
    return job;
}

static fr_vec3 corner_of(const fr_fragment *fragment, uint32_t triangle, int k)
{
    return fr_point_vector(fragment->points[fragment->triangles[triangle].at[k % 3]]);
}

/* What the cuts' triangles show. Each adds a term to `unshared` that the same triangle, reversed, takes away. */
typedef struct survey {
    uint64_t unshared;
    size_t triangles, folded, outside, bad_normals;
} survey;

static void survey_triangle(const fr_solid *solid, const fr_fragment *fragment, const fr_face *face, uint32_t t,
                            survey *sum)
{
    fr_vec3 at[3], middle = {{0, 0, 0}}, plane = fr_vec3_make(face->normal[0], face->normal[1], face->normal[2]);
    uint64_t hashes[3];
    for (int k = 0; k < 3; k++) {
        at[k] = corner_of(fragment, t, k);
        middle = fr_vec3_step(middle, at[k], 1.0 / 3);
        hashes[k] = (uint64_t)(int64_t)fr_vec3_dot(at[k], fr_vec3_make(1, 10007, 100000007));
        const float *row = fragment->attributes + (size_t)fragment->rows[t].at[k] * solid->model->layout.stride;
        fr_vec3 normal = fr_vec3_make(row[0], row[1], row[2]);
        sum->bad_normals += fabs(fr_vec3_length(normal) - 1) > 1e-5 || fr_vec3_dot(normal, plane) < 0.5;
    }
    sum->triangles++;
    sum->unshared += (hashes[0] - hashes[1]) * (hashes[1] - hashes[2]) * (hashes[2] - hashes[0]);
    sum->folded += fr_vec3_dot(fr_vec3_cross(fr_vec3_sub(at[1], at[0]), fr_vec3_sub(at[2], at[0])), plane) < -1e6;
    sum->outside += fr_ray_winding(solid, 0, middle).number == 0 && fr_surface_distance(solid, middle, 8) == 8;
}

static survey survey_cuts(const fr_result *result)
{
    survey sum = {0};
    for (size_t i = 0; i < result->fragments.count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        ck_assert_uint_eq(fragment->shaded_triangle_count, fragment->triangle_count);
        for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++)
            for (uint32_t t = face->first; face->material == FR_MATERIAL_INTERIOR && t < face->first + face->count; t++)
                survey_triangle(result->solid, fragment, face, t, &sum);
    }
    ck_assert_uint_gt(sum.triangles, 1000);
    ck_assert_uint_eq(sum.folded, 0);
    ck_assert_uint_eq(sum.outside, 0);
    ck_assert_uint_eq(sum.bad_normals, 0);
    return sum;
}

START_TEST(neighbours_share_their_walls_inside_the_solid)
{
    test_points mesh = {0};
    if (_i == 0)
        test_mesh_add_box(&mesh, fr_vec3_make(99, -1, -1), fr_vec3_make(101, 1, 1));
    else if (_i == 1)
        test_mesh_add_torus(&mesh, 1, 0.4, 48);
    else
        test_mesh_add_hollow_ball(&mesh, 1, 0.4, 40);
    test_job job = run_mesh(&mesh, "{\"count\":15,\"roughness\":0.04,\"roughness_size\":0.2}");
    ck_assert(survey_cuts(job.result).unshared == 0);
    ck_assert_double_eq_tol(job.result->volume, job.solid->volume, 1e-5);
    ck_assert_uint_eq(job.result->warnings.count, 0);
    test_job_free(&job);
}
END_TEST

START_TEST(joined_pieces_and_children_add_up_on_a_curved_surface)
{
    const char *recipes[] = {"{\"pattern\":\"weak\",\"seed\":3,\"roughness\":0.045}",
                             "{\"count\":3,\"levels\":[{\"count\":3}],\"roughness\":0.045}"};
    test_points mesh = {0};
    test_mesh_add_torus(&mesh, 1, 0.4, 48);
    test_job job = run_mesh(&mesh, recipes[_i]);
    ck_assert_double_eq_tol(job.result->volume, job.solid->volume, 1e-5);
    test_job_free(&job);
}
END_TEST

START_TEST(walls_with_unequal_sides_are_rough_too)
{
    const char *recipes[] = {CUBE ",\"gap\":0.02}", "{\"box\":[2,2,2],\"pattern\":\"brick\",\"roughness\":0.04}"};
    test_job job = run(NULL, recipes[_i], NULL);
    survey_cuts(job.result);
    test_job_free(&job);
}
END_TEST

START_TEST(bumps_are_about_as_high_as_asked)
{
    test_job job =
        run(NULL, "{\"box\":[2,2,2],\"sites\":[[-1,0,0],[1,0,0]],\"roughness\":0.03,\"roughness_size\":0.2}", NULL);
    const fr_fragment *half = job.result->fragments.items;
    double low = 0, high = 0;
    for (uint32_t p = 0; p < half->point_count; p++) {
        fr_vec3 at = fr_lattice_to_world(&job.solid->lattice, fr_point_vector(half->points[p]));
        low = at.x > -0.5 && fr_max(fabs(at.y), fabs(at.z)) < 1 ? fr_min(low, at.x) : low;
        high = fr_max(high, at.x);
    }
    ck_assert(low < -0.012 && low >= -0.03 && high > 0.012 && high <= 0.03);
    test_job_free(&job);
}
END_TEST

/* The outer triangles' area, with those that face into the solid counted apart. */
static double outer_area(const fr_result *result, double *folded)
{
    double area = 0, step = result->solid->lattice.step;
    for (const fr_fragment *f = result->fragments.items; f < result->fragments.items + result->fragments.count; f++) {
        for (const fr_face *face = f->faces; face < f->faces + f->face_count; face++) {
            for (uint32_t t = face->first; face->material != FR_MATERIAL_INTERIOR && t < face->first + face->count;
                 t++) {
                fr_vec3 first = corner_of(f, t, 0);
                fr_vec3 normal =
                    fr_vec3_cross(fr_vec3_sub(corner_of(f, t, 1), first), fr_vec3_sub(corner_of(f, t, 2), first));
                const float *row = f->attributes + (size_t)f->rows[t].at[0] * result->solid->model->layout.stride;
                bool is_folded = fr_vec3_dot(normal, fr_vec3_make(row[0], row[1], row[2])) < 0;
                *(is_folded ? folded : &area) += fr_vec3_length(normal) * step * step / 2;
                for (int k = 0; k < 3; k++)
                    ck_assert(fr_surface_distance(result->solid, corner_of(f, t, k), 99) < 8);
            }
        }
    }
    return area;
}

START_TEST(the_outer_surface_stays_in_place)
{
    test_points mesh = {0};
    if (_i == 0)
        test_mesh_add_box(&mesh, fr_vec3_make(0, 0, 0), fr_vec3_make(3, 2, 0.02));
    else
        test_mesh_add_torus(&mesh, 1, 0.4, 8);
    test_points_transform(&mesh, test_rotation(1, 2, 3, 4));
    test_job job = run_mesh(&mesh, "{\"count\":40,\"roughness\":0.04,\"roughness_size\":0.2}");
    double folded = 0;
    ck_assert_double_eq_tol(outer_area(job.result, &folded), job.solid->area, 1e-4);
    ck_assert_double_lt(folded, 1e-7);
    ck_assert_double_eq_tol(job.result->volume, job.solid->volume, 1e-5);
    test_job_free(&job);
}
END_TEST

START_TEST(cracks_wander_across_a_thin_plate_and_carry_their_uvs)
{
    char text[] = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";
    test_job job = run(&(test_buffer){.bytes = text, .size = strlen(text)},
                       "{\"planes\":[[1,0,0,0]],\"thickness\":0.01,\"roughness\":0.03,\"roughness_size\":0.2}", NULL);
    const fr_fragment *half = job.result->fragments.items;
    uint32_t stride = job.model->layout.stride, uv = fr_material_channel(job.model, 0, "TEXCOORD_0")->offset;
    double low = 0, high = 0;
    for (uint32_t corner = 0; corner < 3 * half->faces[0].count; corner++) {
        fr_vec3 at = fr_lattice_to_world(&job.solid->lattice, corner_of(half, corner / 3, (int)(corner % 3)));
        const float *row = half->attributes + (size_t)half->rows[corner / 3].at[corner % 3] * stride;
        ck_assert_double_eq_tol(row[uv], (at.x + 1) / 2, 1e-5);
        low = fr_min(low, fabs(at.x) < 0.5 ? at.x : 0);
        high = fr_max(high, fabs(at.x) < 0.5 ? at.x : 0);
    }
    ck_assert(low < -0.008 && low >= -0.03 && high > 0.008 && high <= 0.03);
    test_job_free(&job);
}
END_TEST

/* A slab over a square of `side` × `side` quads from -1 to 1, with UVs that follow x and y. */
static test_job break_slab(int side, double bulge, bool is_smooth)
{
    test_buffer file = {0};
    FILE *text = open_memstream(&file.bytes, &file.size);
    ck_assert_ptr_nonnull(text);
    fprintf(text, "s %d\n", is_smooth);
    for (int row = 0; row <= side; row++) {
        for (int column = 0; column <= side; column++) {
            double u = (double)column / side, v = (double)row / side, x = 2 * u - 1, y = 2 * v - 1;
            fprintf(text, "v %.9f %.9f %.9f\nvt %.9f %.9f\n", x, y, -bulge * (x * x + y * y), u, v);
            int a = row * (side + 1) + column + 1, b = a - 1, c = b - side - 1, d = c + 1;
            if (row > 0 && column > 0)
                fprintf(text, "f %d/%d %d/%d %d/%d %d/%d\n", a, a, b, b, c, c, d, d);
        }
    }
    fclose(text);
    test_job job =
        run(&file, "{\"planes\":[[1,0,0,0.013]],\"thickness\":0.2,\"roughness\":0.05,\"roughness_size\":0.25}", NULL);
    free(file.bytes);
    return job;
}

/* The standard deviation of x along the crack in the slab's top, by length. It checks the top's shape and UVs too. */
static double measure_wander(const test_job *job, double bulge)
{
    const fr_fragment *half = job->result->fragments.items;
    const fr_lattice *lattice = &job->solid->lattice;
    uint32_t stride = job->model->layout.stride, uv = fr_material_channel(job->model, 0, "TEXCOORD_0")->offset;
    double length = 0, sum = 0, squares = 0;
    for (uint32_t corner = 0; corner < 3 * half->faces[0].count; corner++) {
        fr_vec3 a = fr_lattice_to_world(lattice, corner_of(half, corner / 3, (int)(corner % 3)));
        double above = a.z + bulge * (a.x * a.x + a.y * a.y);
        if (fabs(above) > 0.01 || fabs(a.x) > 0.5 || fabs(a.y) > 0.9999)
            continue;
        const float *row = half->attributes + (size_t)half->rows[corner / 3].at[corner % 3] * stride;
        if (fabs(above) > 1e-5 + bulge / 500 || fabs(row[uv] - (a.x + 1) / 2) > 1e-5)
            ck_abort_msg("the top has changed at %g, %g", a.x, a.y);
    }
    for (uint32_t corner = 3 * half->faces[half->face_count - 1].first; corner < 3 * half->triangle_count; corner++) {
        fr_vec3 a = fr_lattice_to_world(lattice, corner_of(half, corner / 3, (int)(corner % 3)));
        fr_vec3 b = fr_lattice_to_world(lattice, corner_of(half, corner / 3, (int)(corner % 3 + 1)));
        if (fabs(a.z + bulge * (a.x * a.x + a.y * a.y)) + fabs(b.z + bulge * (b.x * b.x + b.y * b.y)) > 0.002)
            continue;
        length += fabs(b.y - a.y);
        sum += fabs(b.y - a.y) * (a.x + b.x) / 2;
        squares += fabs(b.y - a.y) * (a.x * a.x + a.x * b.x + b.x * b.x) / 3;
    }
    ck_assert_double_eq_tol(length, 2, 0.2);
    return sqrt(squares / length - sum * sum / (length * length));
}

START_TEST(cracks_wander_as_far_on_dense_meshes_as_on_coarse_ones)
{
    double bulge = _i == 0 ? 0 : 0.2;
    test_job coarse = break_slab(1, 0, true), dense = break_slab(48, bulge, _i < 2);
    double expected = measure_wander(&coarse, 0), wander = measure_wander(&dense, bulge), folded = 0;
    ck_assert_double_gt(expected, 0.25 * 0.05);
    ck_assert_double_eq_tol(wander, expected, 0.25 * expected);
    ck_assert_double_eq_tol(outer_area(dense.result, &folded), dense.solid->area, 1e-5);
    ck_assert_double_lt(folded, 1e-9);
    test_job_free(&coarse);
    test_job_free(&dense);
}
END_TEST

START_TEST(the_steepest_field_folds_nothing)
{
    fr_rough_field field = {.seed = 7, .height = 1000, .wavelength = 1000 * FR_ROUGH_LEAST_WAVELENGTH};
    double least = 1;
    for (int i = 0; i < 100000; i++) {
        fr_vec3 place = fr_vec3_make(i * 37.1, i % 977 * 91.3, i % 4001), columns[3];
        for (int k = 0; k < 3; k++) {
            fr_vec3 next = place;
            next.at[k] += 1;
            columns[k] = fr_vec3_sub(fr_rough_shift(&field, next, next.z), fr_rough_shift(&field, place, place.z));
            columns[k].at[k] += 1;
        }
        least = fr_min(least, fr_vec3_dot(columns[0], fr_vec3_cross(columns[1], columns[2])));
    }
    ck_assert_double_gt(least, 0.1);
}
END_TEST

START_TEST(the_size_has_a_default_and_limits)
{
    test_job job = run(NULL, CUBE "}", NULL);
    ck_assert_double_eq_tol(job.result->options.roughness_size, cbrt(8.0 / 12) / 3, 1e-9);
    test_job_free(&job);

    job = run(NULL, CUBE ",\"roughness_size\":0.1}", NULL);
    ck_assert_str_eq(job.result->warnings.items[0].code, "roughness_lowered");
    test_job_free(&job);

    job = test_job_run(NULL, CUBE ",\"roughness_size\":0.001}", NULL);
    ck_assert_str_eq(job.error.code, "too_many_triangles");
    ck_assert_str_eq(job.error.parameter, "roughness_size");
    test_job_free(&job);
}
END_TEST

START_TEST(threads_change_nothing_and_memory_comes_back)
{
    test_heap heap = {0};
    fr_call call = test_heap_call(&heap);
    call.threads = 4;
    test_job one = run(NULL, CUBE "}", NULL), four = run(NULL, CUBE "}", &call);
    ck_assert(test_buffer_equal(&one.output, &four.output));
    test_job_free(&one);
    test_job_free(&four);
    ck_assert_uint_eq(heap.live_bytes, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("rough");
    TCase *cases = tcase_create("rough");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, neighbours_share_their_walls_inside_the_solid, 0, 3);
    tcase_add_loop_test(cases, walls_with_unequal_sides_are_rough_too, 0, 2);
    tcase_add_loop_test(cases, joined_pieces_and_children_add_up_on_a_curved_surface, 0, 2);
    tcase_add_test(cases, bumps_are_about_as_high_as_asked);
    tcase_add_loop_test(cases, the_outer_surface_stays_in_place, 0, 2);
    tcase_add_test(cases, cracks_wander_across_a_thin_plate_and_carry_their_uvs);
    tcase_add_loop_test(cases, cracks_wander_as_far_on_dense_meshes_as_on_coarse_ones, 0, 3);
    tcase_add_test(cases, the_steepest_field_folds_nothing);
    tcase_add_test(cases, the_size_has_a_default_and_limits);
    tcase_add_test(cases, threads_change_nothing_and_memory_comes_back);
    suite_add_tcase(suite, cases);
    return suite;
}
