/* Opposites, groups and shells, against a search of all pairs of edges. */
#include <string.h>

#include "base/random.h"
#include "base/union_find.h"
#include "mesh/edges.h"
#include "mesh/shells.h"
#include "support/suite.h"

#define MOST_TRIANGLES 600

static fr_point points[MOST_TRIANGLES];
static fr_triangle triangles[MOST_TRIANGLES];
static uint32_t opposites[3 * MOST_TRIANGLES];

static fr_solid solid_make(fr_random *random, size_t point_count)
{
    for (size_t p = 0; p < point_count; p++)
        for (int k = 0; k < 3; k++)
            points[p].at[k] = (int32_t)(fr_random_bits(random) % 1000);
    return (fr_solid){.points = {points, point_count, MOST_TRIANGLES}, .triangles = {triangles, 0, MOST_TRIANGLES}};
}

static void add_triangle(fr_solid *solid, uint32_t a, uint32_t b, uint32_t c)
{
    if (a != b && b != c && c != a)
        triangles[solid->triangles.count++] = (fr_triangle){.points = {a, b, c}};
}

static size_t count_edges(const fr_solid *solid, uint32_t from, uint32_t to)
{
    size_t count = 0;
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++)
        count += fr_edge_point(solid, edge) == from && fr_edge_end(solid, edge) == to;
    return count;
}

static bool are_shells_right(fr_context *context, const fr_solid *solid)
{
    uint32_t parents[MOST_TRIANGLES], begun = 0;
    fr_union_find_reset(parents, MOST_TRIANGLES);
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++)
        if (opposites[edge] != FR_NONE)
            fr_union_find_join(parents, edge / 3, opposites[edge] / 3);
    fr_arena arena = fr_arena_make(context);
    fr_shells shells;
    bool is_right = fr_shells_find(context, &arena, solid, opposites, &shells) == FR_OK;
    for (uint32_t t = 0; is_right && t < solid->triangles.count; t++) {
        uint32_t first = fr_union_find_root(parents, t);
        is_right = shells.owners[t] == (first == t ? begun++ : shells.owners[first]);
    }
    fr_arena_release(&arena);
    return is_right && shells.count == begun;
}

static uint64_t ends_of(const fr_solid *solid, uint32_t edge)
{
    uint64_t from = fr_edge_point(solid, edge), to = fr_edge_end(solid, edge);
    return from < to ? from << 32 | to : to << 32 | from;
}

/* It uses packed corners, which must also give the opposites that the solid gave. */
static bool are_groups_right(fr_context *context, const fr_solid *solid)
{
    uint32_t corners[3 * MOST_TRIANGLES], again[3 * MOST_TRIANGLES], count = 3 * (uint32_t)solid->triangles.count;
    for (uint32_t edge = 0; edge < count; edge++)
        corners[edge] = fr_edge_point(solid, edge);
    fr_indexed_mesh mesh = {corners, 3, count / 3, points, solid->points.count, false};
    fr_arena arena = fr_arena_make(context);
    fr_edge_groups groups;
    fr_edge_census census;
    bool is_right = fr_edges_survey(context, &mesh, again, &census) == FR_OK &&
                    memcmp(again, opposites, count * sizeof *again) == 0 &&
                    fr_edges_group(&arena, &mesh, &groups) == FR_OK && groups.starts[0] == 0 &&
                    groups.starts[groups.count] == count;
    for (uint32_t i = 1; is_right && i < count; i++) {
        uint32_t before = groups.edges[i - 1], edge = groups.edges[i], group = groups.of_edge[before];
        if (ends_of(solid, before) == ends_of(solid, edge))
            is_right = before < edge && groups.of_edge[edge] == group;
        else
            is_right = ends_of(solid, before) < ends_of(solid, edge) && groups.of_edge[edge] == group + 1 &&
                       groups.starts[group + 1] == i;
    }
    fr_arena_release(&arena);
    return is_right;
}

static fr_edge_census survey_soundly(const fr_solid *solid)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_edge_census census, expected = {0};
    ck_assert_int_eq(fr_edges_survey(&context, FR_SOLID_MESH(solid), opposites, &census), FR_OK);
    size_t wrong_count = 0;
    for (uint32_t edge = 0; edge < 3 * solid->triangles.count; edge++) {
        uint32_t from = fr_edge_point(solid, edge), to = fr_edge_end(solid, edge), other = opposites[edge];
        size_t along = count_edges(solid, from, to), against = count_edges(solid, to, from);
        expected.is_open |= along != against;
        expected.is_non_manifold |= along > 1;
        if (other == FR_NONE)
            wrong_count += along <= against;
        else
            wrong_count +=
                opposites[other] != edge || fr_edge_point(solid, other) != to || fr_edge_end(solid, other) != from;
    }
    ck_assert_uint_eq(wrong_count, 0);
    ck_assert_int_eq(census.is_open, expected.is_open);
    ck_assert_int_eq(census.is_non_manifold, expected.is_non_manifold);
    ck_assert(are_shells_right(&context, solid));
    ck_assert(are_groups_right(&context, solid));
    return census;
}

START_TEST(heaps_of_triangles_are_paired)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        fr_random random = fr_random_make(seed, "heap", 0);
        fr_solid solid = solid_make(&random, 3 + seed % 11);
        add_triangle(&solid, 0, 1, 2);
        for (uint64_t i = 0; i < seed % 13; i++) {
            uint32_t corners[3];
            for (int k = 0; k < 3; k++)
                corners[k] = (uint32_t)(fr_random_bits(&random) % solid.points.count);
            add_triangle(&solid, corners[0], corners[1], corners[2]);
        }
        survey_soundly(&solid);
    }
}
END_TEST

static const uint32_t side_counts[] = {3, 7, 8, 9, 15, 16, 17, 40, 250};

/* Two cones on one rim: whole, with a triangle missing, and with one doubled. */
START_TEST(points_with_any_number_of_edges_are_paired)
{
    uint32_t sides = side_counts[_i];
    fr_random random = fr_random_make(sides, "cones", 0);
    fr_solid solid = solid_make(&random, sides + 2);
    for (uint32_t i = 1; i <= sides; i++) {
        add_triangle(&solid, 0, i, i % sides + 1);
        add_triangle(&solid, sides + 1, i % sides + 1, i);
    }
    ck_assert(!survey_soundly(&solid).is_open);
    solid.triangles.count--;
    ck_assert(survey_soundly(&solid).is_open);
    solid.triangles.count++;
    add_triangle(&solid, sides + 1, 2, 1);
    ck_assert(survey_soundly(&solid).is_non_manifold);
}
END_TEST

/* Two tetrahedra that may share a point, in a mesh that may leave one unused. */
START_TEST(pinched_and_unused_points_are_noticed)
{
    for (uint32_t shared = 0; shared < 2; shared++)
        for (uint32_t unused = 0; unused < 2; unused++) {
            fr_random random = fr_random_make(shared, "pinches", unused);
            fr_solid solid = solid_make(&random, 8 - shared + unused);
            for (uint32_t i = 0; i < 8; i++) {
                uint32_t first = i / 4 * (4 - shared);
                add_triangle(&solid, first + i % 4, first + (i + 1 + i % 2) % 4, first + (i + 2 - i % 2) % 4);
            }
            ck_assert(!survey_soundly(&solid).is_open);
            uint32_t spare[2 * 9];
            ck_assert(fr_fans_are_single(FR_SOLID_MESH(&solid), opposites, spare) == (!shared && !unused));
        }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("edges");
    TCase *all = tcase_create("all");
    tcase_add_test(all, heaps_of_triangles_are_paired);
    tcase_add_loop_test(all, points_with_any_number_of_edges_are_paired, 0, sizeof side_counts / sizeof *side_counts);
    tcase_add_test(all, pinched_and_unused_points_are_noticed);
    suite_add_tcase(suite, all);
    return suite;
}
