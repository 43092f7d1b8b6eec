/* Voronoi cells, against cells that are cut by every site. */
#include <fenv.h>
#include <string.h>

#include "base/random.h"
#include "cell/poles.h"
#include "support/suite.h"

#define SITE_COUNT 1100
#define HALF_BOX 0x1p24

typedef enum layout {
    EVEN,
    SHEET,
    WEIGHTED,
    CLUSTERS,
    LATTICE,
    SHAKEN_LATTICE,
    BEYOND_THE_BOX,
    SPHERE,
    CIRCLE,
    LINE,
    LAYOUT_COUNT
} layout;

static const fr_bounds box = {{{-HALF_BOX, -HALF_BOX, -HALF_BOX}}, {{HALF_BOX, HALF_BOX, HALF_BOX}}};

/* Within the cube from -1 to 1. */
static fr_vec3 draw(layout kind, int index, fr_random *random)
{
    fr_vec3 point, along = fr_vec3_make(2 / 7.0, 3 / 7.0, 6 / 7.0);
    for (int k = 0; k < 3; k++)
        point.at[k] = 2 * fr_random_unit(random) - 1;
    int column = index % 10, row = index / 10 % 10, layer = index / 100;
    switch (kind) {
    case SHEET:
        return fr_vec3_make(point.x, point.y, 0);
    case CLUSTERS:
        return fr_vec3_scale(point, index % 100 ? 0.001 : 1);
    case LATTICE:
        return fr_vec3_scale(fr_vec3_make(column, row, layer), 0.0625);
    case SHAKEN_LATTICE: /* From a few units to a few thousand, which is on both sides of what floats can tell. */
        return fr_vec3_step(fr_vec3_scale(fr_vec3_make(column, row, layer), 0.0625), point, 0x1p-22 * (1 << layer));
    case BEYOND_THE_BOX:
        return fr_vec3_scale(point, 1.9);
    case SPHERE:
        return fr_vec3_scale(fr_vec3_unit(point), 0.8);
    case CIRCLE:
        return fr_vec3_scale(fr_vec3_unit(fr_vec3_cross(point, along)), 0.8);
    case LINE:
        return fr_vec3_scale(along, (double)index / SITE_COUNT);
    default:
        return point;
    }
}

static fr_diagram make_diagram(fr_arena *arena, layout kind)
{
    fr_site *sites = fr_arena_array(arena, SITE_COUNT, sizeof *sites);
    fr_diagram diagram = {
        .spacing = 2, .shrink = 0.5, .slack = 0x1p17, .index_of = fr_arena_array(arena, SITE_COUNT, sizeof(uint32_t))};
    ck_assert(sites && diagram.index_of);
    fr_random random = fr_random_make(kind, "test", 0);
    for (int i = 0; i < SITE_COUNT; i++) {
        fr_vec3 position = fr_vec3_scale(fr_vec3_round(fr_vec3_scale(draw(kind, i, &random), HALF_BOX / 2)), 2);
        double weight = kind == WEIGHTED ? -4 * fr_round(0x1p43 * fr_random_unit(&random)) : 0;
        sites[i] = (fr_site){position, 0, weight, (uint32_t)i};
    }
    ck_assert_int_eq(fr_site_tree_build(&diagram.tree, arena, sites, SITE_COUNT), FR_OK);
    for (uint32_t i = 0; i < SITE_COUNT; i++)
        diagram.index_of[sites[i].number] = i;
    return diagram;
}

static void build(const fr_diagram *diagram, uint32_t number, fr_cell *cell)
{
    ck_assert_int_eq(fr_cell_reset(cell, &box), FR_OK);
    ck_assert_int_eq(fr_diagram_build(diagram, number, cell), FR_OK);
}

static bool is_cut_by_none(const fr_diagram *diagram, const fr_site *own, const fr_cell *cell)
{
    for (const fr_site *other = diagram->tree.sites; other < diagram->tree.sites + SITE_COUNT; other++) {
        fr_plane wall = {.normal = fr_vec3_scale(fr_vec3_sub(other->position, own->position), 0.5)};
        wall.offset = fr_vec3_dot(wall.normal, fr_vec3_add(own->position, other->position)) / 2 +
                      (own->weight - other->weight) / 4;
        for (uint32_t v = 0; v < cell->vertices.count && other != own; v++)
            if (fr_cell_plane_side(cell, v, &wall) > 0)
                return false;
    }
    return true;
}

/* Whether each link leads to a vertex that has the same two planes the other way round, and links back. */
static bool is_closed(const fr_cell *cell)
{
    const fr_cell_vertex *vertices = cell->vertices.items;
    size_t answered = 0;
    for (uint32_t v = 0; v < cell->vertices.count; v++)
        for (int k = 0; k < 3 && vertices[v].links[k] < cell->vertices.count; k++)
            for (int j = 0; j < 3; j++) {
                const fr_cell_vertex *far = &vertices[vertices[v].links[k]];
                answered += far->links[j] == v && far->planes[j] == vertices[v].planes[(k + 1) % 3] &&
                            far->planes[(j + 1) % 3] == vertices[v].planes[k];
            }
    return answered == 3 * cell->vertices.count;
}

static bool are_same(const fr_cell *a, const fr_cell *b)
{
    size_t count = a->vertices.count;
    bool same =
        count == b->vertices.count && !memcmp(a->vertices.items, b->vertices.items, count * sizeof(fr_cell_vertex));
    for (size_t v = 0; v < count && same; v++)
        same = a->x[v] == b->x[v] && a->y[v] == b->y[v] && a->z[v] == b->z[v];
    return same;
}

/* The second cell is made without AVX2, and after an unrelated one. Every other run has tight bounds. */
START_TEST(cells_are_complete_and_the_same_however_they_are_made)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_diagram diagram = make_diagram(&arena, (layout)(_i / 2));
    if (_i % 2)
        ck_assert_int_eq(fr_tight_bounds_make(&arena, &diagram.tree, &diagram.tight_bounds), FR_OK);
    fr_cell cell = {.arena = &arena}, second = {.arena = &arena, .portable = true};
    size_t vertex_count = 0;
    for (uint32_t i = 0; i < SITE_COUNT; i += 3) {
        const fr_site *own = &diagram.tree.sites[i];
        build(&diagram, own->number, &cell);
        ck_assert_msg(is_cut_by_none(&diagram, own, &cell), "cell %u is too large", own->number);
        ck_assert_msg(is_closed(&cell), "cell %u is open", own->number);
        build(&diagram, i, &second);
        build(&diagram, own->number, &second);
        ck_assert_msg(are_same(&cell, &second), "cell %u differs", own->number);
        vertex_count += cell.vertices.count;
    }
    ck_assert_uint_gt(vertex_count, SITE_COUNT);
    fr_arena_release(&arena);
}
END_TEST

static bool has_vertex_at(const fr_cell *cell, fr_vec3 position)
{
    for (uint32_t v = 0; v < cell->vertices.count; v++)
        if (fr_vec3_length(fr_vec3_sub(fr_cell_position(cell, v), position)) <= 4 * FR_CELL_ERROR)
            return true;
    return false;
}

static fr_poles find_poles(const fr_diagram *diagram, uint32_t index, fr_nearby *nearby, fr_cell *cell)
{
    fr_poles poles;
    fr_nearby_find(nearby, &diagram->tree, index, false);
    ck_assert_int_eq(fr_cell_reset(cell, &box), FR_OK);
    ck_assert_int_eq(fr_poles_find(&poles, diagram, &diagram->tree.sites[index], &nearby->found, cell), FR_OK);
    return poles;
}

START_TEST(wrapping_gives_the_cell_that_cutting_gives_or_leaves_the_box)
{
    static const layout kinds[] = {EVEN, SHEET, WEIGHTED, SHAKEN_LATTICE, LATTICE};
    static const int least_share[] = {95, 95, 1, 10, 0}, most_share[] = {100, 100, 100, 90, 1};
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_diagram diagram = make_diagram(&arena, kinds[_i]);
    fr_nearby *nearby = fr_nearby_make(&arena);
    fr_cell wrapped = {.arena = &arena}, cut = {.arena = &arena};
    int done_count = 0;
    for (uint32_t i = 0; i < SITE_COUNT; i++) {
        fr_poles poles = find_poles(&diagram, i, nearby, &cut);
        ck_assert_int_eq(fr_poles_cut(&poles, &cut), FR_OK);
        poles = find_poles(&diagram, i, nearby, &wrapped);
        bool done;
        ck_assert_int_eq(fr_wrap_cell(&poles, &wrapped, &done), FR_OK);
        done_count += done;
        if (!done)
            ck_assert_int_eq(fr_poles_cut(&poles, &wrapped), FR_OK);
        bool agree = done ? wrapped.vertices.count == cut.vertices.count : are_same(&wrapped, &cut);
        for (uint32_t v = 0; v < cut.vertices.count; v++)
            agree &= has_vertex_at(&wrapped, fr_cell_position(&cut, v));
        ck_assert_msg(agree, "cell %u", i);
    }
    ck_assert_int_ge(done_count, least_share[_i] * SITE_COUNT / 100);
    ck_assert_int_le(done_count, most_share[_i] * SITE_COUNT / 100);
    fr_arena_release(&arena);
}
END_TEST

/* Processors differ in a NaN's sign, which would choose a wall. A wall creeps up to an upright edge of the box, so that
 * floats at some point find no room between them. */
START_TEST(wrapping_makes_no_nan)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    int done_count = 0, steps = 100;
    for (int step = 0; step < steps; step++) {
        double own = 0x1p20 + 2000 * _i, other = 2 * (HALF_BOX + step) - own;
        fr_site sites[] = {{{{own, own, 0}}, 0, 0, 0}, {{{other, other, 0}}, 0, 0, 1}};
        fr_arena arena = fr_arena_make(&context);
        fr_diagram diagram = {.spacing = 2, .shrink = 0.5};
        ck_assert_int_eq(fr_site_tree_build(&diagram.tree, &arena, sites, 2), FR_OK);
        ck_assert_uint_eq(sites[0].number, 0);
        fr_cell cell = {.arena = &arena};
        fr_poles poles = find_poles(&diagram, 0, fr_nearby_make(&arena), &cell);
        bool done;
        feclearexcept(FE_INVALID);
        ck_assert_int_eq(fr_wrap_cell(&poles, &cell, &done), FR_OK);
        ck_assert_msg(!fetestexcept(FE_INVALID), "step %d", step);
        done_count += done;
        fr_arena_release(&arena);
    }
    ck_assert(done_count > 0 && done_count < steps);
}
END_TEST

START_TEST(a_sphere_of_sites_gets_tight_bounds_and_even_sites_do_not)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_diagram diagram = make_diagram(&arena, _i ? SPHERE : EVEN);
    ck_assert_int_eq(fr_diagram_tune(&diagram, &arena, &box), FR_OK);
    ck_assert_int_eq(diagram.tight_bounds != NULL, _i);
    fr_arena_release(&arena);
}
END_TEST

START_TEST(threads_make_the_same_tree)
{
    enum {
        COUNT = 9000
    };
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    context.call.threads = 3;
    fr_arena arena = fr_arena_make(&context);
    fr_site *sites = fr_arena_array(&arena, COUNT, 2 * sizeof *sites);
    ck_assert_ptr_nonnull(sites);
    fr_random random = fr_random_make(1, "test", 0);
    for (int i = 0; i < COUNT; i++)
        sites[i] = sites[COUNT + i] = (fr_site){draw(EVEN, i, &random), 0, 0, (uint32_t)i};
    fr_site_tree serial, parallel;
    ck_assert_int_eq(fr_site_tree_build(&serial, &arena, sites, COUNT), FR_OK);
    ck_assert_int_eq(fr_site_tree_build_in_parallel(&parallel, &arena, sites + COUNT, COUNT), FR_OK);
    ck_assert_mem_eq(serial.nodes, parallel.nodes, (2 * serial.first_leaf + 1) * sizeof *serial.nodes);
    for (int i = 0; i < COUNT; i++)
        ck_assert_uint_eq(sites[i].number, sites[COUNT + i].number);
    fr_arena_release(&arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("diagram");
    TCase *cases = tcase_create("diagram");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, cells_are_complete_and_the_same_however_they_are_made, 0, 2 * LAYOUT_COUNT);
    tcase_add_loop_test(cases, wrapping_gives_the_cell_that_cutting_gives_or_leaves_the_box, 0, 5);
    tcase_add_loop_test(cases, wrapping_makes_no_nan, 0, 8);
    tcase_add_loop_test(cases, a_sphere_of_sites_gets_tight_bounds_and_even_sites_do_not, 0, 2);
    tcase_add_test(cases, threads_make_the_same_tree);
    suite_add_tcase(suite, cases);
    return suite;
}
