/* The occupancy of a solid, against winding numbers. */
#include "base/random.h"
#include "mesh/ray.h"
#include "pattern/occupancy.h"
#include "support/checker.h"
#include "support/suite.h"

#define DRAWS 20000

static test_points make_mesh(int kind)
{
    test_points mesh = {0};
    if (kind == 0) {
        test_mesh_add_torus(&mesh, 2, 0.3, 96);
    } else if (kind == 1) {
        test_mesh_add_hollow_ball(&mesh, 1, 0.6, 60);
    } else if (kind == 3) {
        test_mesh_add_ball(&mesh, fr_vec3_make(0, 0, 0), 1, 80);
    } else if (kind == 4) {
        test_mesh_add_box(&mesh, fr_vec3_make(0, 0, 0), fr_vec3_make(2, 2, 0.01));
        return mesh;
    } else {
        test_mesh_add_ball(&mesh, fr_vec3_make(0, 0, 0), 1, 40);
        test_mesh_add_ball(&mesh, fr_vec3_make(1, 0, 0), 1, 40);
        test_mesh_add_box(&mesh, fr_vec3_make(4, 4, 4), fr_vec3_make(5, 5, 4.01));
    }
    test_points_transform(&mesh, test_rotation(1, 2, 3, 4));
    return mesh;
}

START_TEST(it_knows_much_and_is_never_wrong)
{
    test_points mesh = make_mesh(_i);
    test_job job = test_cut_soundly(&mesh, "{\"count\":1}");
    fr_occupancy occupancy;
    fr_occupancy_make(&occupancy, job.solid);
    const fr_bvh_node *root = job.solid->nodes.items;
    fr_random random = fr_random_make(1, "occupancy", 0);
    int inside = 0, outside = 0, wrong = 0;
    for (int i = 0; i < DRAWS; i++) {
        fr_vec3 point;
        for (int k = 0; k < 3; k++)
            point.at[k] = root->low[k] + fr_random_unit(&random) * (root->high[k] - root->low[k]);
        int known = fr_occupancy_winding(&occupancy, point), winding = fr_ray_winding(job.solid, 0, point).number;
        inside += known == 1;
        outside += known == 0;
        wrong += known != FR_OCCUPANCY_UNKNOWN && known != winding;
        wrong += fr_occupancy_cast(&occupancy, job.solid, fr_ray_round(point)).number != winding;
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert_int_gt(_i < 3 ? outside : inside, DRAWS / 5);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("occupancy");
    TCase *cases = tcase_create("occupancy");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, it_knows_much_and_is_never_wrong, 0, 5);
    suite_add_tcase(suite, cases);
    return suite;
}
