/* With many more triangles than cells, most triangles go into their fragments as they are. */
#include "clip/check.h"
#include "mesh/result.h"
#include "support/checker.h"
#include "support/suite.h"

static test_job cut_ball(int segment_count, const char *parameters)
{
    test_points mesh = {0};
    test_mesh_add_ball(&mesh, fr_vec3_make(0, 0, 0), 1, segment_count);
    return test_cut_soundly(&mesh, parameters);
}

/* There are more points than the surface has hints for, and in one cell more than it keeps at a time. */
START_TEST(points_that_share_a_hint_stay_apart)
{
    for (size_t count = 1; count <= 2; count++) {
        test_job job = cut_ball(560, count == 1 ? "{\"count\":1}" : "{\"count\":2,\"format\":\"glb\"}");
        ck_assert_uint_gt(job.solid->points.count, 150000);
        ck_assert_uint_eq(job.result->fragments.count, count);
        for (size_t i = 0; i < count; i++) {
            const fr_fragment *part = &job.result->fragments.items[i];
            ck_assert_uint_eq(part->triangle_count, 2 * part->point_count - 4);
        }
        test_job_free(&job);
    }
}
END_TEST

START_TEST(the_check_notices_any_turned_triangle)
{
    test_job job = cut_ball(40, "{\"count\":2,\"format\":\"glb\"}");
    fr_fragment *half = &job.result->fragments.items[0];
    fr_call call = fr_call_default();
    for (uint32_t t = 0; t < half->triangle_count; t++) {
        fr_context context;
        fr_context_begin(&context, &call, 0);
        fr_corners was = half->triangles[t];
        ck_assert_int_eq(fr_check_closed(&context, half), FR_OK);
        half->triangles[t] = (fr_corners){{was.at[0], was.at[2], was.at[1]}};
        ck_assert_int_eq(fr_check_closed(&context, half), FR_ERR_INTERNAL);
        half->triangles[t] = was;
    }
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dense");
    TCase *cases = tcase_create("dense");
    tcase_set_timeout(cases, 120);
    tcase_add_test(cases, points_that_share_a_hint_stay_apart);
    tcase_add_test(cases, the_check_notices_any_turned_triangle);
    suite_add_tcase(suite, cases);
    return suite;
}
