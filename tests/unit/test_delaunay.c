#include "base/random.h"
#include "cell/delaunay.h"
#include "cell/exact.h"
#include "support/checker.h"
#include "support/suite.h"

#define REACH ((int32_t)FR_GRID_REACH)
#define MOST_POINTS 300

enum { LATTICE, WIDE_LATTICE, DIAGONAL, SIDES, CIRCLE, CLUSTER, SCATTER, KIND_COUNT };

static int32_t draw(fr_random *random, int32_t reach)
{
    return (int32_t)(fr_random_bits(random) % (2 * (uint64_t)reach + 1)) - reach;
}

/* One of the 108 whole points at a distance of 1105, magnified. */
static fr_flat_point draw_on_circle(fr_random *random)
{
    for (;;) {
        int32_t x = draw(random, 1105), y = (int32_t)sqrt(1105 * 1105 - x * x);
        if (x * x + y * y == 1105 * 1105)
            return (fr_flat_point){{30000 * x, fr_random_bits(random) % 2 ? 30000 * y : -30000 * y}};
    }
}

static fr_flat_point draw_point(fr_random *random, int kind)
{
    int32_t reach = kind == SCATTER ? REACH : 8, x = draw(random, reach), y = draw(random, reach);
    switch (kind) {
    case WIDE_LATTICE:
        return (fr_flat_point){{x * (REACH / 8), y * (REACH / 8)}};
    case DIAGONAL:
        x = draw(random, REACH);
        return (fr_flat_point){{x, x}};
    case SIDES:
        x = draw(random, REACH);
        return y % 2 ? (fr_flat_point){{x, y < 0 ? -REACH : REACH}} : (fr_flat_point){{y < 0 ? -REACH : REACH, x}};
    case CIRCLE:
        return draw_on_circle(random);
    case CLUSTER:
        return (fr_flat_point){{REACH - 8 + x, 8 - REACH + y}};
    default:
        return (fr_flat_point){{x, y}};
    }
}

static bool same(fr_flat_point a, fr_flat_point b)
{
    return a.at[0] == b.at[0] && a.at[1] == b.at[1];
}

/* Returns twice the triangle's area. */
static int64_t check_triangle(const fr_delaunay *mesh, uint32_t triangle, const fr_flat_point *points, size_t count)
{
    const fr_delaunay_edge *edges = &mesh->edges[3 * (size_t)triangle];
    fr_flat_point a = mesh->points[edges[0].from], b = mesh->points[edges[1].from], c = mesh->points[edges[2].from];
    fr_wide bx = b.at[0] - a.at[0], by = b.at[1] - a.at[1], cx = c.at[0] - a.at[0], cy = c.at[1] - a.at[1];
    fr_wide area = bx * cy - by * cx, bb = bx * bx + by * by, cc = cx * cx + cy * cy;
    fr_wide centre_x = cy * bb - by * cc, centre_y = bx * cc - cx * bb; /* From a, times twice `area`. */
    bool empty = true;
    for (size_t i = 0; i < count; i++) {
        fr_wide x = points[i].at[0] - a.at[0], y = points[i].at[1] - a.at[1];
        empty &= (x * x + y * y) * area >= x * centre_x + y * centre_y;
    }
    ck_assert(area > 0 && empty);
    return (int64_t)area;
}

static bool edge_is_sound(const fr_delaunay *mesh, uint32_t edge)
{
    uint32_t twin = mesh->edges[edge].twin, end = mesh->edges[fr_delaunay_next(edge)].from;
    if (twin != FR_NONE)
        return mesh->edges[twin].twin == edge && mesh->edges[twin].from == end;
    bool on_side = false;
    for (int k = 0; k < 2; k++) {
        int32_t sum = mesh->points[mesh->edges[edge].from].at[k] + mesh->points[end].at[k];
        on_side |= sum == 2 * REACH || sum == -2 * REACH;
    }
    return on_side;
}

static void check_mesh(const fr_delaunay *mesh, const fr_flat_point *points, size_t count)
{
    int64_t area = 0;
    bool sound = true, listed[2 * MOST_POINTS + 2] = {false};
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        area += check_triangle(mesh, i, mesh->points, mesh->point_count);
        sound &= !listed[mesh->order[i]];
        listed[mesh->order[i]] = true;
    }
    ck_assert_int_eq(area, 8 * (int64_t)REACH * REACH);
    for (uint32_t edge = 0; edge < 3 * mesh->triangle_count; edge++)
        sound &= edge_is_sound(mesh, edge);
    for (size_t i = 0; i < count; i++) {
        int copies = 0;
        for (uint32_t p = 0; p < mesh->point_count; p++)
            copies += same(points[i], mesh->points[p]);
        sound &= copies == 1;
    }
    ck_assert(sound);
}

START_TEST(circumcircles_are_empty)
{
    for (size_t count = 0; count <= MOST_POINTS; count += 1 + count / 4) {
        fr_random random = fr_random_make(count, "points", (uint64_t)_i);
        fr_flat_point points[MOST_POINTS];
        for (size_t i = 0; i < count; i++) /* The last run mixes all kinds. */
            points[i] = draw_point(&random, _i < KIND_COUNT ? _i : (int)(i % KIND_COUNT));
        fr_context context;
        fr_context_begin(&context, NULL, 0);
        fr_arena arena = fr_arena_make(&context);
        fr_delaunay mesh;
        fr_flat_point low = {{-REACH, -REACH}}, high = {{REACH, REACH}};
        ck_assert_int_eq(fr_delaunay_make(&arena, low, high, points, count, &mesh), FR_OK);
        check_mesh(&mesh, points, count);
        fr_arena_release(&arena);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("delaunay");
    TCase *cases = tcase_create("delaunay");
    tcase_add_loop_test(cases, circumcircles_are_empty, 0, KIND_COUNT + 1);
    suite_add_tcase(suite, cases);
    return suite;
}
