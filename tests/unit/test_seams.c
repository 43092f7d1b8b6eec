/* Faces whose corners have equal attributes share rows, yet each keeps its own mapping when it is cut. */
#include "mesh/result.h"
#include "support/checker.h"
#include "support/suite.h"

/* A box whose front is two tiles, one turned by half a turn. Their common edge has the same UVs in opposite orders. */
static const char tiles[] = "v 0 0 1\nv 1 0 1\nv 2 0 1\nv 0 1 1\nv 1 1 1\nv 2 1 1\nv 0 0 0\nv 2 0 0\nv 0 1 0\nv 2 1 0\n"
                            "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\ns off\n"
                            "f 1/1 2/2 5/3 4/4\nf 2/3 3/4 6/1 5/2\n"
                            "f 7/1 9/1 10/1 8/1\nf 1/1 7/1 8/1 3/1 2/1\nf 4/1 5/1 6/1 10/1 9/1\n"
                            "f 1/1 4/1 9/1 7/1\nf 3/1 8/1 10/1 6/1\n";

static void check_if_in_front(const fr_solid *solid, const fr_fragment *fragment, uint32_t triangle)
{
    fr_vec3 at[3];
    const float *rows[3];
    for (int k = 0; k < 3; k++) {
        at[k] = fr_lattice_to_world(&solid->lattice,
                                    fr_point_vector(fragment->points[fragment->triangles[triangle].at[k]]));
        rows[k] = fragment->attributes + (size_t)fragment->rows[triangle].at[k] * solid->model->layout.stride;
    }
    bool is_turned = at[0].x + at[1].x + at[2].x > 3;
    for (int k = 0; k < 3 && rows[k][2] == 1; k++) {
        ck_assert_double_eq_tol(rows[k][3], is_turned ? 2 - at[k].x : at[k].x, 1e-4);
        ck_assert_double_eq_tol(rows[k][4], is_turned ? at[k].y : 1 - at[k].y, 1e-4);
    }
}

static const char *const recipes[] = {"{\"count\":8}", "{\"count\":200}", "{\"pattern\":\"brick\"}"};

START_TEST(a_turned_tile_keeps_its_uvs)
{
    test_buffer file = {0};
    test_buffer_add(&file, tiles, sizeof tiles - 1);
    test_job job = test_job_run(&file, recipes[_i], NULL);
    ck_assert_int_eq(job.status, FR_OK);
    for (size_t i = 0; i < job.result->fragments.count; i++)
        for (uint32_t t = 0; t < job.result->fragments.items[i].shaded_triangle_count; t++)
            check_if_in_front(job.solid, &job.result->fragments.items[i], t);
    test_job_free(&job);
    test_buffer_free(&file);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("seams");
    TCase *cases = tcase_create("seams");
    tcase_add_loop_test(cases, a_turned_tile_keeps_its_uvs, 0, sizeof recipes / sizeof *recipes);
    suite_add_tcase(suite, cases);
    return suite;
}
