/* Toon outlines are dropped, and the shells that resemble them are not. */
#include <string.h>

#include "support/box_model.h"
#include "support/suite.h"

enum {
    ORANGE,
    RED,
    BLACK,
    TWO_SIDED_BLACK
};

static fr_model *begin(box_model *storage)
{
    fr_model *model = box_model_begin(storage);
    static const char *const names[] = {"orange", "red", "black", "two-sided"};
    for (int m = ORANGE; m <= TWO_SIDED_BLACK; m++) {
        fr_material material = fr_material_plain(names[m]);
        material.color[0] = m < BLACK;
        material.color[1] = material.color[2] = 0;
        material.double_sided = m == TWO_SIDED_BLACK;
        ck_assert(fr_list_push(&model->arena, &model->materials, material));
    }
    return model;
}

/* A cube about (middle, middle, middle), which a negative size inverts. */
static void add_cube(fr_model *model, double middle, double size, uint32_t material)
{
    box_model_add_cube(model, middle, size);
    for (size_t t = model->triangles.count - 12; t < model->triangles.count; t++)
        model->triangles.items[t].material = material;
}

/* `named` is the material that the warning must name, or NULL if there must be none. Frees the model. */
static void expect(fr_model *model, double volume, const char *named)
{
    fr_solid *solid = box_model_repair(model);
    ck_assert_double_eq_tol(solid->volume, volume, 1e-4);
    ck_assert_int_eq(fr_has_warned(&solid->warnings, "outline_dropped"), named != NULL);
    if (named)
        ck_assert_ptr_nonnull(strstr(solid->warnings.items[0].detail, named));
    fr_solid_free(solid);
    fr_model_free(model);
}

/* In the volume, `overlaps=keep` counts shared space twice. */
static const struct {
    struct {
        double middle, size;
        uint32_t material;
    } cubes[4];
    double volume;
    const char *named;
} scenes[] = {
    {{{0, 1, ORANGE}, {0, -1.04, RED}}, 1, "`red`"},
    {{{0, -1.2, BLACK}, {0, 1, ORANGE}}, 1, "`black`"},
    /* Parts that overlap, and a part that is buried with its outline. */
    {{{0, 1, ORANGE}, {0, -1.04, RED}, {0.3, 1, ORANGE}, {0.3, -1.04, RED}}, 2, "`red`"},
    {{{0, 1, ORANGE}, {0, -1.04, RED}, {0, 0.1, ORANGE}, {0, -0.14, RED}}, 1.001, "`red`"},
    /* A cavity stays in a model that has an outline. */
    {{{0, 1, ORANGE}, {0, -1.04, BLACK}, {0, -0.9, ORANGE}}, 0.271, "`black`"},
    /* Hollow models that are inside out. */
    {{{0, -1, ORANGE}, {0, 0.98, ORANGE}}, 0.058808, NULL},
    {{{0, -1, BLACK}, {0, 0.98, BLACK}}, 0.058808, NULL},
    {{{0, -1, ORANGE}, {0, 0.8, RED}}, 0.488, NULL},
    {{{0, -1, TWO_SIDED_BLACK}, {0, 0.98, ORANGE}}, 0.058808, NULL},
    /* A lined cavity, one with a core, a lone inverted cube, and one round a speck. */
    {{{0, 1, ORANGE}, {0, -0.98, BLACK}}, 0.058808, NULL},
    {{{0, 1, ORANGE}, {0, -0.9, BLACK}, {0, 0.88, RED}}, 0.952472, NULL},
    {{{0, -1, BLACK}}, 1, NULL},
    {{{0, -1, BLACK}, {0, 0.1, RED}}, 0.999, NULL},
};

START_TEST(outlines_are_told_from_other_inverted_shells)
{
    box_model storage;
    fr_model *model = begin(&storage);
    for (int i = 0; i < 4 && scenes[_i].cubes[i].size != 0; i++)
        add_cube(model, scenes[_i].cubes[i].middle, scenes[_i].cubes[i].size, scenes[_i].cubes[i].material);
    expect(model, scenes[_i].volume, scenes[_i].named);
}
END_TEST

static void add_triangle(fr_model *model, fr_vec3 a, fr_vec3 b, fr_vec3 c, uint32_t material)
{
    uint32_t first = (uint32_t)model->positions.count;
    const fr_vec3 corners[] = {a, b, c};
    for (int k = 0; k < 3; k++)
        ck_assert(fr_list_push(&model->arena, &model->positions, corners[k]));
    fr_triangle triangle = {.points = {first, first + 1, first + 2}, .material = material};
    ck_assert(fr_list_push(&model->arena, &model->triangles, triangle));
}

/* A pyramid without a base. In the second round a rim joins it to its outline. */
START_TEST(an_open_outline_goes_with_its_rim)
{
    box_model storage;
    fr_model *model = begin(&storage);
    const fr_vec3 base[] = {{{1, 0, 0}}, {{0, 0, -1}}, {{-1, 0, 0}}, {{0, 0, 1}}}, top = {{0, 3, 0}};
    for (int i = 0; i < 4; i++) {
        fr_vec3 a = base[i], b = base[(i + 1) % 4], far_a = fr_vec3_scale(a, 1.05), far_b = fr_vec3_scale(b, 1.05);
        add_triangle(model, a, b, top, ORANGE);
        add_triangle(model, far_b, far_a, fr_vec3_scale(top, 1.05), BLACK);
        if (_i) {
            add_triangle(model, b, a, far_a, ORANGE);
            add_triangle(model, b, far_a, far_b, ORANGE);
        }
    }
    expect(model, 2, "`black`");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("outlines");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, outlines_are_told_from_other_inverted_shells, 0, sizeof scenes / sizeof *scenes);
    tcase_add_loop_test(all, an_open_outline_goes_with_its_rim, 0, 2);
    suite_add_tcase(suite, all);
    return suite;
}
