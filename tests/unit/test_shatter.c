/* The map of cracks in glass, and the pattern that cuts along it. */
#include <stdio.h>

#include "base/random.h"
#include "mesh/result.h"
#include "pattern/cracks.h"
#include "pattern/pattern.h"
#include "support/checker.h"
#include "support/rounds.h"
#include "support/suite.h"

static fr_crack_plan random_plan(long round)
{
    fr_random random = fr_random_make((uint64_t)round, "plan", 0);
    fr_crack_plan plan = {.seed = (uint64_t)round, .is_flat = round % 2};
    plan.count = (size_t)pow(FR_MOST_SHARDS + 1, round % 50 < 2 ? 0.999 : 0.7 * fr_random_unit(&random));
    plan.radius = pow(1e6, fr_random_unit(&random));
    plan.jitter = (double)(round % 3) / 2;
    plan.pane = (fr_bounds){{{-3e5, -1e5, 0}}, {{5e5, 2e5, 0}}};
    plan.axes = fr_basis_around(fr_vec3_make(fr_random_unit(&random), 0.3, -0.5));
    return plan;
}

/* Polygons are convex and meet side to side, and any side without a neighbour is beyond the furthest corner. */
static bool is_sound(const fr_crack_plan *plan, const fr_crack_map *map, uint32_t number, uint32_t k)
{
    const fr_crack_polygon *own = &map->polygons.items[number];
    uint32_t from = own->corners[k], to = own->corners[(k + 1) % own->count];
    fr_vec3 inward = fr_vec3_cross(map->points.items[from], map->points.items[to]);
    if (fr_vec3_dot(inward, map->points.items[own->corners[(k + 2) % own->count]]) <= 0)
        return false;
    if (own->neighbours[k] == FR_NONE) {
        fr_vec3 start = map->points.items[from], side = fr_vec3_sub(map->points.items[to], start);
        double distance = fr_vec3_length(fr_vec3_off_segment(fr_vec3_scale(start, -1), side));
        return plan->is_flat && distance > fr_vec3_length(plan->pane.high);
    }
    const fr_crack_polygon *other = &map->polygons.items[own->neighbours[k]];
    for (uint32_t j = 0; j < other->count; j++)
        if (other->corners[j] == to && other->corners[(j + 1) % other->count] == from)
            return other->neighbours[j] == number;
    return false;
}

START_TEST(every_map_tiles_its_surface)
{
    test_rounds rounds = test_rounds_read(100);
    for (long round = rounds.first; round < rounds.end; round++) {
        fr_context context;
        fr_context_begin(&context, NULL, 0);
        fr_arena arena = fr_arena_make(&context);
        fr_crack_plan plan = random_plan(round);
        fr_crack_map map;
        ck_assert_int_eq(fr_crack_map_make(&arena, &plan, &map), FR_OK);
        size_t faults = 0;
        for (uint32_t i = 0; i < map.polygons.count; i++)
            for (uint32_t k = 0; k < map.polygons.items[i].count; k++)
                faults += !is_sound(&plan, &map, i, k);
        ck_assert_msg(faults == 0, "round %ld", round);
        fr_arena_release(&arena);
        ck_assert_int_eq(fr_context_end(&context, FR_OK, NULL), FR_OK);
    }
}
END_TEST

static test_job shatter(long shape, const char *parameters)
{
    test_points mesh = {0};
    if (shape == 0)
        test_mesh_add_box(&mesh, fr_vec3_make(-1, -1, -0.01), fr_vec3_make(1, 1, 0.01));
    else if (shape == 1)
        test_mesh_add_hollow_ball(&mesh, 1, 0.9, 12);
    else
        test_mesh_add_box(&mesh, fr_vec3_make(-0.5, -2, -0.5), fr_vec3_make(0.5, 2, 0.5));
    return test_cut_soundly(&mesh, parameters);
}

START_TEST(shards_are_closed_and_about_as_many_as_asked)
{
    test_rounds rounds = test_rounds_read(18);
    for (long round = rounds.first; round < rounds.end; round++) {
        long count = 1 + round * round % 97;
        char text[200];
        (void)snprintf(text, sizeof text,
                       "{\"pattern\":\"shatter\",\"seed\":%ld,\"count\":%ld,\"center\":[0.2,0.3,0.5]}", round, count);
        test_job job = shatter(round % 3, text);
        test_fault fault;
        ck_assert_msg(test_check_manifold(job.result, &fault), "%s: %s", text, fault.text);
        ck_assert_msg(fabs((double)job.result->fragments.count / (double)count - 1) <= 0.25, "%s: %zu", text,
                      job.result->fragments.count);
        test_job_free(&job);
    }
}
END_TEST

START_TEST(shards_are_smallest_at_the_blow)
{
    test_job job = shatter(_i, "{\"preset\":\"glass\",\"center\":[0,0,1]}");
    double volumes[2] = {0}, counts[2] = {0};
    for (size_t i = 0; i < job.result->fragments.count; i++) {
        const fr_fragment *shard = &job.result->fragments.items[i];
        fr_vec3 at = job.result->centers.items[shard->cell];
        bool is_far = at.x * at.x + at.y * at.y > 0.16 || at.z < -0.1;
        volumes[is_far] += shard->volume;
        counts[is_far]++;
    }
    ck_assert_double_gt(counts[0], 30);
    ck_assert_double_gt(volumes[1] / counts[1], 8 * volumes[0] / counts[0]);
    test_job_free(&job);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("shatter");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 60);
    tcase_add_test(all, every_map_tiles_its_surface);
    tcase_add_test(all, shards_are_closed_and_about_as_many_as_asked);
    tcase_add_loop_test(all, shards_are_smallest_at_the_blow, 0, 2);
    suite_add_tcase(suite, all);
    return suite;
}
