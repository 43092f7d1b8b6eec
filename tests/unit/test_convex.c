/* With many more cells than triangles, most fragments are made straight from their cells and the rest from drafts. */
#include <string.h>

#include "mesh/result.h"
#include "support/checker.h"
#include "support/suite.h"

enum {
    CUBE,
    SHEET,
    TURNED_SHEET,
    TWO_SHEETS,
    THIN_SHELL,
    OCTAHEDRON,
    SHAPE_COUNT
};

static test_points make_shape(int shape)
{
    test_points mesh = {0};
    if (shape == OCTAHEDRON)
        test_mesh_add_ball(&mesh, fr_vec3_make(0, 0, 0), 1, 4);
    else
        test_mesh_add_box(&mesh, fr_vec3_make(0, 0, 0),
                          fr_vec3_make(1, 1, shape == CUBE || shape == THIN_SHELL ? 1 : 0.02));
    size_t first = mesh.count;
    if (shape == TWO_SHEETS)
        test_mesh_add_box(&mesh, fr_vec3_make(0, 0, 0.03), fr_vec3_make(1, 1, 0.05));
    if (shape == THIN_SHELL) {
        test_mesh_add_box(&mesh, fr_vec3_make(0.02, 0.02, 0.02), fr_vec3_make(0.98, 0.98, 0.98));
        test_mesh_turn(&mesh, first);
    }
    if (shape == TURNED_SHEET)
        test_points_transform(&mesh, test_rotation(1, 2, 3, 4));
    return mesh;
}

static test_job cut(const test_points *mesh)
{
    test_buffer file = test_mesh_obj(mesh, true);
    test_job job = test_job_run(&file, "{\"count\":250,\"islands\":\"keep\",\"format\":\"glb\"}", NULL);
    test_buffer_free(&file);
    ck_assert_int_eq(job.status, FR_OK);
    return job;
}

START_TEST(cells_hold_their_share)
{
    test_points mesh = make_shape(_i);
    test_job job = cut(&mesh);
    test_fault fault;
    ck_assert_msg(test_check_voronoi(&job, &mesh, &fault), "%s", fault.text);
    test_job_free(&job);
    test_points_free(&mesh);
}
END_TEST

static bool has_point(const fr_fragment *fragment, fr_point point)
{
    for (uint32_t p = 0; p < fragment->point_count; p++)
        if (memcmp(&fragment->points[p], &point, sizeof point) == 0)
            return true;
    return false;
}

START_TEST(neighbours_share_the_corners_of_their_cut)
{
    test_points mesh = make_shape(_i);
    test_job job = cut(&mesh);
    const fr_fragment *fragments = job.result->fragments.items;
    ck_assert_uint_eq(job.result->fragments.count, 250);
    size_t strays = 0, corners = 0;
    for (const fr_fragment *own = fragments; own < fragments + 250; own++)
        for (const fr_face *face = own->faces; face < own->faces + own->face_count; face++)
            for (uint32_t i = 0; face->neighbour != FR_NONE && i < 3 * face->count; i++, corners++)
                strays +=
                    !has_point(&fragments[face->neighbour], own->points[own->triangles[face->first + i / 3].at[i % 3]]);
    ck_assert_uint_gt(corners, 2500);
    ck_assert_uint_eq(strays, 0);
    test_job_free(&job);
    test_points_free(&mesh);
}
END_TEST

/* On a box's front, u grows with x and v against y. */
START_TEST(attributes_follow_their_points)
{
    test_job job = test_job_run(NULL, "{\"box\":[1,1,0.02],\"count\":400,\"format\":\"glb\"}", NULL);
    ck_assert_int_eq(job.status, FR_OK);
    const fr_layout *layout = &job.solid->model->layout;
    size_t checked = 0;
    double worst = 0, step = job.solid->lattice.step;
    for (size_t f = 0; f < job.result->fragments.count; f++) {
        const fr_fragment *fragment = &job.result->fragments.items[f];
        for (uint32_t i = 0; i < 3 * fragment->shaded_triangle_count; i++) {
            const float *row = fragment->attributes + (size_t)fragment->rows[i / 3].at[i % 3] * layout->stride;
            if (row[2] != 1)
                continue;
            const float *uv = row + layout->channels[1].offset;
            fr_vec3 at = fr_point_vector(fragment->points[fragment->triangles[i / 3].at[i % 3]]);
            worst = fr_max(worst, fabs(uv[0] - (0.5 + at.x * step)) + fabs(uv[1] - (0.5 - at.y * step)));
            checked++;
        }
    }
    ck_assert_uint_gt(checked, 2000);
    ck_assert_double_lt(worst, 1e-6);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("convex pieces");
    TCase *cases = tcase_create("many cells");
    tcase_add_loop_test(cases, cells_hold_their_share, 0, SHAPE_COUNT);
    tcase_add_loop_test(cases, neighbours_share_the_corners_of_their_cut, 0, SHAPE_COUNT);
    tcase_add_test(cases, attributes_follow_their_points);
    suite_add_tcase(suite, cases);
    return suite;
}
