/* Which caps need no sweep, and that they are then covered once. */
#include "clip/fan.h"
#include "geometry/sweep.h"
#include "support/suite.h"

static const struct outline {
    bool is_simple;
    size_t count, second_loop; /* Where another loop starts, or `count`. */
    double area, corners[8][2];
} outlines[] = {
    {true, 4, 4, 4, {{0, 0}, {2, 0}, {2, 2}, {0, 2}}},
    {true, 5, 5, 10.25, {{0, 0}, {4, 0}, {3, 2}, {2, 2.5}, {0, 4.5}}},
    /* No corner sees both arms. */
    {true, 8, 8, 7, {{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}},
    /* The largest ear lies in line with two other corners. */
    {true, 5, 5, 20, {{0, 0}, {8, 0}, {8, 0.5}, {0, 4.5}, {0, 4.25}}},
    /* The shortest diagonal would pass outside. */
    {true, 6, 6, 9.9375, {{0, 0}, {1, 1}, {0, 2}, {-9, 1.125}, {0.5, 1}, {-9, 0.875}}},
    /* A hole. */
    {false, 6, 3, 7.5, {{0, 0}, {4, 0}, {0, 4}, {1, 1}, {1, 2}, {2, 1}}},
    {true, 6, 3, 1, {{0, 0}, {1, 0}, {0, 1}, {3, 0}, {4, 0}, {3, 1}}},
};

#define SCALE 1000

static void expect_covered_once(const fr_draft *draft, double area)
{
    double sum = 0;
    for (size_t t = 0; t < draft->flat.count; t++) {
        fr_vec2 at[3];
        for (int k = 0; k < 3; k++) {
            fr_vec3 position = draft->vertices.items[draft->flat.items[t].points.at[k]].position;
            at[k] = (fr_vec2){position.x / SCALE, position.y / SCALE};
        }
        ck_assert_double_gt(fr_orient2d(at[0], at[1], at[2]), 0);
        sum += fr_orient2d(at[0], at[1], at[2]) / 2;
    }
    ck_assert_double_eq_tol(sum, area, 1e-9);
}

START_TEST(only_holes_need_the_sweep)
{
    const struct outline *outline = &outlines[_i];
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_draft draft = {.arena = &arena};
    fr_sweep sweep = {.arena = &arena, .sliver = 2};
    fr_fan fanner = {0};
    ck_assert_int_eq(fr_draft_reserve(&draft, outline->count, 0, outline->count), FR_OK);
    ck_assert(fr_list_push(&arena, &draft.cuts, (fr_face){0}));
    fr_directed_edge edges[8];
    for (uint32_t i = 0; i < outline->count; i++) {
        fr_vec3 at = fr_vec3_make(SCALE * outline->corners[i][0], SCALE * outline->corners[i][1], 0);
        uint32_t next = i + 1 == outline->second_loop ? 0 : i + 1 == outline->count ? outline->second_loop : i + 1;
        edges[i] = (fr_directed_edge){fr_draft_vertex_at(&draft, at, at), next};
    }
    fr_vec3 up = fr_vec3_make(0, 0, 1);
    bool done;
    ck_assert_int_eq(fr_fan_try(&fanner, &draft, fr_projection_along(up), 2, edges, outline->count, &done), FR_OK);
    ck_assert_int_eq(done, outline->is_simple);
    ck_assert_uint_eq(draft.flat.count, done ? outline->count - (outline->second_loop < outline->count ? 4 : 2) : 0);
    if (!done)
        ck_assert_int_eq(fr_sweep_fill(&sweep, &draft.vertices.items->position, sizeof(fr_draft_vertex), outline->count,
                                       up, edges, outline->count),
                         FR_OK);
    for (size_t t = 0; t < sweep.triangles.count; t++)
        fr_draft_add(&draft, &draft.flat, sweep.triangles.items[t], (fr_corners){{0}}, 0);
    expect_covered_once(&draft, outline->area);
    fr_arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("fan");
    TCase *cases = tcase_create("fan");
    tcase_add_loop_test(cases, only_holes_need_the_sweep, 0, sizeof outlines / sizeof *outlines);
    suite_add_tcase(suite, cases);
    return suite;
}
