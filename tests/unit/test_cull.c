/* The tests in floats that come before the exact ones, against those. */
#include <string.h>

#include "base/random.h"
#include "clip/ring.h"
#include "clip/wide_nodes.h"
#include "mesh/bvh.h"
#include "support/suite.h"

#define TRIANGLE_COUNT 203
#define MARGIN 3

static double draw(fr_random *random, double reach)
{
    return fr_round((2 * fr_random_unit(random) - 1) * reach);
}

static fr_vec3 draw_vector(fr_random *random, double reach)
{
    fr_vec3 vector;
    for (int k = 0; k < 3; k++)
        vector.at[k] = draw(random, reach);
    return vector;
}

/* Small triangles around a spot, at distances of every size. The grid is the lattice. */
static fr_snapped scatter_triangles(fr_arena *arena, fr_solid *solid, fr_vec3 spot, fr_random *random)
{
    *solid = (fr_solid){0};
    fr_point *points = solid->points.items = fr_arena_zeroed(arena, 3 * TRIANGLE_COUNT + 1, sizeof *points);
    solid->triangles.items = fr_arena_zeroed(arena, TRIANGLE_COUNT, sizeof(fr_triangle));
    solid->points.count = 3 * (solid->triangles.count = TRIANGLE_COUNT);
    for (uint32_t t = 0; t < TRIANGLE_COUNT; t++) {
        fr_vec3 middle = fr_vec3_add(spot, draw_vector(random, 1 << t % 20));
        for (uint32_t k = 0; k < 3; k++) {
            fr_vec3 at = fr_vec3_add(middle, draw_vector(random, 1));
            points[3 * t + k] = (fr_point){{(int32_t)at.x, (int32_t)at.y, (int32_t)at.z}};
            solid->triangles.items[t].points[k] = 3 * t + k;
        }
    }
    const uint32_t *owners = fr_arena_zeroed(arena, TRIANGLE_COUNT, sizeof *owners);
    ck_assert_int_eq(fr_bvh_build(arena->context, arena, solid, owners, 1), FR_OK);
    fr_grid_box *boxes = fr_arena_zeroed(arena, solid->nodes.count + 1, sizeof *boxes);
    for (size_t n = 0; n < solid->nodes.count; n++)
        for (int k = 0; k < 3; k++) {
            /* The BVH is exact only on the lattice, which is smaller than the grid. */
            boxes[n].low[k] = solid->nodes.items[n].low[k] - 2;
            boxes[n].high[k] = solid->nodes.items[n].high[k] + 2;
        }
    fr_snapped snapped = {.solid = solid, .points = points, .boxes = boxes};
    ck_assert_int_eq(fr_wide_nodes_make(&snapped, arena, TRIANGLE_COUNT), FR_OK);
    return snapped;
}

/* How many corners are higher than `margins` times the margin. The heights are whole numbers that a double holds. */
static int count_above(const fr_snapped *snapped, uint32_t triangle, const fr_plane *plane, double margins)
{
    int count = 0;
    for (int k = 0; k < 3; k++) {
        fr_vec3 corner = fr_point_vector(snapped->points[snapped->solid->triangles.items[triangle].points[k]]);
        count += fr_vec3_dot(plane->normal, corner) - plane->offset > margins * MARGIN * fr_vec3_length(plane->normal);
    }
    return count;
}

static bool agrees_with_heights(const fr_culler *culler)
{
    int listings[TRIANGLE_COUNT] = {0};
    uint32_t doubts[TRIANGLE_COUNT] = {0};
    for (size_t i = 0; i < culler->inside.count; i++)
        listings[culler->inside.items[i]]++;
    for (size_t i = 0; i < culler->straddling.count; i++) {
        listings[culler->straddling.items[i].index]++;
        doubts[culler->straddling.items[i].index] = culler->straddling.items[i].faces;
    }
    bool sound = true;
    for (uint32_t t = 0; t < TRIANGLE_COUNT; t++) {
        bool beyond = false, behind = true;
        for (size_t f = 0; f < culler->outline->faces.count; f++) {
            const fr_plane *plane = &culler->outline->faces.items[f].plane;
            behind &= doubts[t] >> f & 1 || count_above(culler->snapped, t, plane, -2) == 0;
            beyond |= count_above(culler->snapped, t, plane, 2) == 3;
        }
        sound &= listings[t] == 0 ? beyond : listings[t] == 1 && behind;
    }
    return sound;
}

/* All planes pass through the spot, which is far from the origin, and lean one way so that something is inside. */
START_TEST(the_culler_agrees_with_exact_heights)
{
    static const size_t face_counts[] = {1, 2, 7, 8, 9, 17, FR_CULL_FACES};
    fr_random random = fr_random_make(1, "culler", (uint64_t)_i);
    size_t face_count = face_counts[_i / 2], inside = 0, outside = 0;
    for (int round = 0; round < 60; round++) {
        fr_context context;
        fr_context_begin(&context, NULL, 0);
        fr_arena arena = fr_arena_make(&context);
        fr_vec3 spot = draw_vector(&random, FR_GRID_REACH * 0.9), lean = draw_vector(&random, FR_GRID_REACH / 2);
        fr_outline_face walls[FR_CULL_FACES];
        uint32_t faces[FR_CULL_FACES];
        for (uint32_t f = 0; f < face_count; f++) {
            fr_vec3 normal = fr_vec3_add(lean, draw_vector(&random, FR_GRID_REACH / 4));
            walls[f].plane = (fr_plane){.normal = normal, .offset = fr_vec3_dot(normal, spot)};
            faces[f] = f;
        }
        fr_solid solid;
        fr_snapped snapped = scatter_triangles(&arena, &solid, spot, &random);
        fr_cell cell = {.arena = &arena, .portable = _i % 2};
        fr_vec3 reach = fr_vec3_make(FR_GRID_REACH, FR_GRID_REACH, FR_GRID_REACH);
        fr_outline outline = {
            .cell = &cell, .faces = {walls, face_count, face_count}, .bounds = {fr_vec3_scale(reach, -1), reach}};
        fr_culler culler = {.snapped = &snapped, .outline = &outline, .margin = MARGIN};
        ck_assert_int_eq(fr_cull(&culler, 0, faces, face_count), FR_OK);
        ck_assert_msg(agrees_with_heights(&culler), "round %d", round);
        inside += culler.inside.count;
        outside += TRIANGLE_COUNT - culler.inside.count - culler.straddling.count;
        fr_arena_release(&arena);
    }
    ck_assert_uint_gt(inside, 500);
    ck_assert_uint_gt(outside, 2000);
}
END_TEST

#define RING_FACES 7

/* Planes that pass a spot on a triangle at a distance of up to `miss`. */
static void draw_walls(fr_random *random, double miss, fr_outline_face *walls)
{
    for (int f = 0; f < RING_FACES; f++) {
        fr_vec3 normal = draw_vector(random, FR_GRID_REACH);
        walls[f].plane = (fr_plane){.normal = normal, .offset = draw(random, miss)};
    }
}

static bool is_exact_ring(const fr_rings *rings, const fr_ring *ring, const fr_piece *piece)
{
    for (uint32_t start = 0; start < piece->count && ring->count == piece->count && !piece->tied; start++) {
        bool is_same = true;
        for (uint32_t i = 0; i < piece->count; i++) {
            uint32_t own = ring->lines[i], exact = piece->vertices[(start + i) % piece->count].leaving;
            is_same &=
                own < FR_FIRST_PLANE_LINE ? own == exact : rings->lines[own].face == piece->lines.items[exact].face;
        }
        if (is_same)
            return true;
    }
    return ring->count == 0 && piece->count == 0;
}

static void clip_exactly(fr_piece *piece, const fr_point corners[3], const fr_outline_face *walls, uint32_t faces)
{
    piece->lines.count = FR_FIRST_PLANE_LINE;
    for (; faces; faces &= faces - 1) {
        fr_line *line = &piece->lines.items[piece->lines.count++];
        const fr_plane *plane = &walls[line->face = (uint32_t)__builtin_ctz(faces)].plane;
        for (int k = 0; k < 3; k++)
            line->heights[k] = fr_vec3_dot(plane->normal, fr_point_vector(corners[k])) - plane->offset;
    }
    fr_piece_clip(piece);
}

START_TEST(rings_are_the_same_in_floats_and_exactly)
{
    static const uint32_t faces[RING_FACES] = {0, 1, 2, 3, 4, 5, 6};
    static const double bands[RING_FACES] = {0};
    static fr_rings rings;
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_random random = fr_random_make(1, "ring", 0);
    fr_piece piece = {0};
    ck_assert_int_eq(fr_piece_reserve(&piece, &arena, RING_FACES), FR_OK);
    /* The origin is in the triangle. */
    fr_point points[4] = {{{9000000, 100, -3000000}}, {{-4000000, 7000000, 1000000}}, {{-5000000, -7000100, 2000000}}};
    fr_solid solid = {.triangles.items = &(fr_triangle){.points = {0, 1, 2}}};
    fr_outline_face walls[RING_FACES];
    fr_culler culler = {.snapped = &(fr_snapped){.solid = &solid, .points = points},
                        .outline = &(fr_outline){.cell = &(fr_cell){.portable = _i}, .faces.items = walls}};
    fr_candidate candidates[FR_RINGS_AT_ONCE];
    int outcomes[FR_RING_MOST + 2] = {0};
    for (int round = 0; round < 1000; round++) {
        draw_walls(&random, ldexp(1, round % 2 ? 46 : round / 2 % 48 - 2), walls);
        rings.triangles = candidates;
        rings.count = 1 + (size_t)round % FR_RINGS_AT_ONCE;
        for (size_t i = 0; i < rings.count; i++)
            candidates[i] = (fr_candidate){0, 1 + (uint32_t)(fr_random_bits(&random) % ((1 << RING_FACES) - 1))};
        fr_rings_clip(&rings, &culler, faces, bands);
        for (size_t i = 0; i < rings.count; i++) {
            bool is_known = rings.items[i].count != FR_RING_UNKNOWN;
            clip_exactly(&piece, points, walls, candidates[i].faces);
            if (is_known && !is_exact_ring(&rings, &rings.items[i], &piece))
                ck_abort_msg("round %d", round);
            outcomes[is_known ? rings.items[i].count : FR_RING_MOST + 1]++;
        }
    }
    for (int count = 3; count <= 6; count++)
        ck_assert_int_gt(outcomes[count], 0);
    ck_assert_int_gt(outcomes[0], 0);
    ck_assert_int_gt(outcomes[FR_RING_MOST + 1], 0);
    fr_arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("culler");
    TCase *cases = tcase_create("culler");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, the_culler_agrees_with_exact_heights, 0, 14);
    tcase_add_loop_test(cases, rings_are_the_same_in_floats_and_exactly, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
