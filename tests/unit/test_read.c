#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "mesh/model.h"
#include "support/heap.h"
#include "support/suite.h"

#define POINTS "v 0 0 0\nv 1.5 0 0\nv 0 1 0\n"
#define TRIANGLE POINTS "f 1 2 3\n"
#define POSITIONS "{\"positions\": [0,0,0, 1.5,0,0, 0,1,0]"
#define RICH                                                                                                           \
    "v 0 0 0 1 0 0\nv 4 0 0\nv 2 4 0\nv 2 1 0\nvt 0.25 0.25\nvt 1\nvn 0 0 2\nvn 1 0 0\nl 1 2\n"                        \
    "usemtl Stone Wall # old\nf 1/1/1 4/1/1 2/2/1 3/1/2\nusemtl unused\nusemtl caf\xe9#2\nf 2 3 4\n"                   \
    "usemtl Stone Wall\nf -4/-2/-2 -3/2/1 -2/1/2\n"
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static fr_error error;

/* Reads from a block of the exact size, so that a sanitizer sees any step beyond it. */
static fr_model *read_bytes(const void *bytes, size_t size, const fr_call *call)
{
    void *copy = malloc(size ? size : 1);
    ck_assert_ptr_nonnull(copy);
    fr_model *model;
    fr_status status = fr_model_read(&(fr_file){NULL, memcpy(copy, bytes, size), size}, 1, NULL, call, &model, &error);
    free(copy);
    ck_assert((status == FR_OK) == (model != NULL));
    for (size_t t = 0; model && t < model->triangles.count; t++) {
        const fr_triangle *triangle = &model->triangles.items[t];
        for (int k = 0; k < 3; k++)
            ck_assert(triangle->points[k] < model->positions.count && triangle->material < model->materials.count &&
                      triangle->rows[k] < model->attributes.count / model->layout.stride);
    }
    return model;
}

static fr_model *read_sound(const char *text)
{
    fr_model *model = read_bytes(text, strlen(text), NULL);
    ck_assert_msg(model != NULL, "%s", error.message);
    return model;
}

static void assert_row(const fr_model *model, size_t triangle, int corner, const float *wanted)
{
    size_t row = model->triangles.items[triangle].rows[corner];
    for (uint32_t i = 0; i < model->layout.stride; i++)
        ck_assert_float_eq(model->attributes.items[row * model->layout.stride + i], wanted[i]);
}

static void assert_plain_triangle(const fr_model *model)
{
    static const double corners[3][3] = {{0, 0, 0}, {1.5, 0, 0}, {0, 1, 0}};
    ck_assert(model && model->triangles.count == 1 && model->materials.count == 1 && model->attributes.count == 3);
    for (int i = 0; i < 9; i++)
        ck_assert_double_eq(model->positions.items[model->triangles.items[0].points[i / 3]].at[i % 3],
                            corners[i / 3][i % 3]);
    assert_row(model, 0, 0, (float[]){0, 0, 0});
}

static const struct {
    const char *text, *warning;
} spellings[] = {
    {TRIANGLE, NULL},
    {"\xef\xbb\xbfv 0 0 0\r\nv 1.5 0 0\r\nv 0 1 0\r\nf 1 2 3\r\n\x1a", NULL},
    {"# caf\xe9\rV\t0 0 0\r  V 15E-001 +0 0. \rV 0 1 0 1.0\rF 1 2 3", NULL},
    {"g a \\\n 2\n" POINTS "f \\\r\n1 2\\ \n3 # the only face\n", NULL},
    {"v 0 0 0\nv 1,5 0,0 0\nv 0 1 0\nf -3 -2 -1\n", NULL},
    {"f 1/0/0 2// 3/\n" POINTS, NULL},
    {TRIANGLE "l 1 2\np 1\n", "points_and_lines_skipped"},
    {TRIANGLE "curv2 1 2\n", "curves_skipped"},
    {"mtllib my file.mtl\n" TRIANGLE, "missing_material_library"},
    {"Exported today\n" TRIANGLE, "statements_skipped"},
    {POINTS "vn -1.#IND00 nan 0\nf 1//1 2//1 3//1\n", "attributes_not_finite"},
    {POINTS "f 1/1 2/2 3/3\n", "attributes_missing"},
    {POSITIONS "}", NULL},
    {"{\"indices\": [[2,1,0]], \"uvs\": null, \"positions\": [[0,1,0], [1.5,0,0], [0,0,0]]}", NULL},
};

START_TEST(every_spelling_gives_the_same_triangle)
{
    fr_model *model = read_sound(spellings[_i].text);
    assert_plain_triangle(model);
    ck_assert_uint_eq(model->warnings.count, spellings[_i].warning != NULL);
    if (spellings[_i].warning)
        ck_assert_str_eq(model->warnings.items[0].code, spellings[_i].warning);
    fr_model_free(model);
}
END_TEST

START_TEST(utf16_is_read_in_both_orders_with_or_without_a_mark)
{
    static const uint16_t units[] = u"\ufeffusemtl  é€🧱\n" TRIANGLE;
    unsigned char bytes[sizeof units];
    for (int variant = 0; variant < 4; variant++) {
        for (int i = 0; i < (int)sizeof units; i++)
            bytes[i] = (unsigned char)(units[i / 2] >> 8 * ((i + variant) % 2));
        size_t skipped = variant < 2 ? 0 : 2;
        fr_model *model = read_bytes(bytes + skipped, sizeof bytes - 2 - skipped, NULL);
        ck_assert_msg(model != NULL, "%s", error.message);
        assert_plain_triangle(model);
        ck_assert_str_eq(model->materials.items[0].name, "é€🧱");
        fr_model_free(model);
    }
}
END_TEST

static const struct {
    const char *text;
    fr_status status;
    const char *phrase;
} faults[] = {
    {"", FR_ERR_FORMAT, "empty"},
    {"\n<!DOCTYPE html>\n" TRIANGLE, FR_ERR_FORMAT, "HTML"},
    {"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", FR_ERR_FORMAT, "Git LFS"},
    {"PK\x03\x04\n" TRIANGLE, FR_ERR_FORMAT, "zip"},
    {"Not found\n", FR_ERR_FORMAT, "\"Not found\""},
    {POINTS, FR_ERR_MESH, "no faces"},
    {TRIANGLE "\r\n\rf 1 2 99\n", FR_ERR_MESH, "line 7: the corner \"99\""},
    {POINTS "f 1 2 4294967299\n", FR_ERR_MESH, "does not exist"},
    {POINTS "vt 0 0\nf 1/1 2/1 3/2\n", FR_ERR_MESH, "a UV that does not exist"},
    {POINTS "f 1 2 18446744073709551619\n", FR_ERR_MESH, "does not exist"},
    {POINTS "f 0 1 2\n", FR_ERR_MESH, "count from 1"},
    {POINTS "f -1 -2 -4\n", FR_ERR_MESH, "counts back"},
    {POINTS "f 1 2 3.5\n", FR_ERR_MESH, "\"3.5\""},
    {POINTS "f 1 2", FR_ERR_MESH, "line 4"},
    {POINTS "vt 0 0\nf 1/1 2/1 3", FR_ERR_MESH, "middle of a face"},
    {TRIANGLE "o next\nv 1 2 0.", FR_ERR_MESH, "no face uses, so its end is missing"},
    {TRIANGLE "o next\nv 1 2 3\nvt 0.5 ", FR_ERR_MESH, "stops at a UV"},
    {"v nan 0 0\n" TRIANGLE, FR_ERR_MESH, "line 1: a vertex has a value that is NaN"},
    {"v 1.#INF 0 0\n" TRIANGLE, FR_ERR_MESH, "infinite"},
    {"v 1e999 0 0\n" TRIANGLE, FR_ERR_MESH, "infinite"},
    {"v 1 2\n" TRIANGLE, FR_ERR_MESH, "has 2 numbers"},
    {TRIANGLE "v 1,000 0 0\n", FR_ERR_MESH, "comma"},
    {TRIANGLE "v1 0 0\n", FR_ERR_MESH, "line 5: \"v1\""},
    {POSITIONS, FR_ERR_MESH, "line 1"},
    {POSITIONS ", \"indices\": [0,1,3]}", FR_ERR_MESH, "Item 2"},
    {POSITIONS ", \"indices\": [0,0.5,2]}", FR_ERR_MESH, "Item 1"},
    {POSITIONS ", \"indices\": [0,1]}", FR_ERR_MESH, "indices"},
    {POSITIONS ", \"indices\": []}", FR_ERR_MESH, "no faces"},
    {POSITIONS ", \"uvs\": [0,1]}", FR_ERR_MESH, "need 6"},
    {POSITIONS ", \"faces\": [0,1,2]}", FR_ERR_MESH, "\"faces\""},
    {"{\"positions\": [0,0,0]}", FR_ERR_MESH, "whole number of triangles"},
    {"{\"indices\": [0,1,2]}", FR_ERR_MESH, "no \"positions\""},
};

START_TEST(faults_are_named)
{
    ck_assert_ptr_null(read_bytes(faults[_i].text, strlen(faults[_i].text), NULL));
    ck_assert_int_eq(error.status, faults[_i].status);
    ck_assert_msg(strstr(error.message, faults[_i].phrase) != NULL, "%s", error.message);
}
END_TEST

START_TEST(obj_keeps_attributes_and_materials)
{
    fr_model *model = read_sound(RICH);
    ck_assert_uint_eq(model->triangles.count, 4);
    ck_assert_uint_eq(model->layout.stride, 8);
    ck_assert_uint_eq(model->attributes.count / 8, 5);
    assert_row(model, 3, 0, (float[]){0, 0, 1, 0.25F, 0.75F, 1, 0, 0});
    assert_row(model, 3, 1, (float[]){0, 0, 1, 1, 1, 1, 1, 1});
    assert_row(model, 3, 2, (float[]){1, 0, 0, 0.25F, 0.75F, 1, 1, 1});
    ck_assert_uint_eq(model->materials.count, 2);
    ck_assert_str_eq(model->materials.items[0].name, "Stone Wall");
    ck_assert_str_eq(model->materials.items[1].name, "caf?#2");
    ck_assert(model->materials.items[0].channels == 7 && model->materials.items[1].channels == 1);
    ck_assert(model->triangles.items[2].material == 1 && model->triangles.items[3].material == 0);
    ck_assert_uint_eq(strlen(model->hash), FR_HASH_SIZE - 1);
    fr_model_free(model);
}
END_TEST

START_TEST(colours_may_run_to_255_and_have_alpha)
{
    fr_model *model = read_sound("v 0 0 0 255 0 51\nv 1 0 0 0 0 0 51\nv 0 1 0\nf 1 2 3\n");
    ck_assert_uint_eq(model->layout.stride, 7);
    assert_row(model, 0, 0, (float[]){0, 0, 0, 1, 0, 0.2F, 1});
    assert_row(model, 0, 1, (float[]){0, 0, 0, 0, 0, 0, 0.2F});
    fr_model_free(model);
}
END_TEST

START_TEST(arrays_keep_normals_and_uvs)
{
    fr_model *model = read_sound(POSITIONS ", \"normals\": [0,0,1, 0,3,0, 0,0,1], \"uvs\": [0,0, 1,0.25, 0,1]}");
    ck_assert_uint_eq(model->layout.stride, 5);
    assert_row(model, 0, 1, (float[]){0, 1, 0, 1, 0.25F});
    fr_model_free(model);
}
END_TEST

START_TEST(a_box_faces_outward_with_flat_normals)
{
    fr_recipe *recipe;
    fr_model *model;
    ck_assert_int_eq(fr_recipe_create(NULL, &recipe, NULL), FR_OK);
    ck_assert_int_eq(fr_recipe_set(recipe, "box", "1,2,3", 5, NULL), FR_OK);
    ck_assert_int_eq(fr_recipe_finish(recipe, NULL), FR_OK);
    ck_assert_int_eq(fr_model_box(recipe, NULL, &model, NULL), FR_OK);
    ck_assert(model->triangles.count == 12 && model->layout.stride == 5 && model->hash[0] == '\0');
    for (size_t t = 0; t < 12; t++) {
        const fr_triangle *triangle = &model->triangles.items[t];
        const fr_vec3 *at = model->positions.items, hub = at[triangle->points[0]];
        fr_vec3 area =
            fr_vec3_cross(fr_vec3_sub(at[triangle->points[1]], hub), fr_vec3_sub(at[triangle->points[2]], hub));
        ck_assert_double_eq(fr_vec3_dot(area, hub), 3);
        for (size_t i = 0; i < 9; i++)
            ck_assert_float_eq(model->attributes.items[(size_t)triangle->rows[i / 3] * 5 + i % 3],
                               (float)fr_vec3_unit(area).at[i % 3]);
    }
    fr_model_free(model);
    fr_recipe_free(recipe);
}
END_TEST

START_TEST(cut_or_damaged_files_are_read_or_refused)
{
    static const char strays[] = "\\#/-9,\n ";
    for (size_t i = 0; i < sizeof RICH - 1; i++) {
        for (size_t k = 0; k <= sizeof strays; k++) {
            char text[] = RICH;
            text[i] = strays[k % sizeof strays];
            fr_model *model = read_bytes(text, k < sizeof strays ? sizeof text - 1 : i, NULL);
            ck_assert(model || error.status == FR_ERR_MESH || error.status == FR_ERR_FORMAT);
            fr_model_free(model);
        }
    }
}
END_TEST

START_TEST(any_allocation_may_be_refused)
{
    const char *text = _i ? RICH : POSITIONS ", \"indices\": [0,1,2], \"uvs\": [0,0, 1,0, 0,1]}";
    bool refused = true;
    for (size_t request = 1; refused; request++) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        fr_model_free(read_bytes(text, strlen(text), &call));
        refused = test_heap_has_refused(&heap);
        ck_assert_int_eq(error.status, refused ? FR_ERR_MEMORY : FR_OK);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
}
END_TEST

static bool stop_under_way(void *user, double progress)
{
    return progress < *(double *)user;
}

START_TEST(a_long_read_honours_cancellation_and_the_budget)
{
    static char text[1 << 20];
    size_t size = 0;
    while (size + sizeof RICH < sizeof text)
        size += (size_t)snprintf(text + size, sizeof RICH, "%s", RICH);
    double stops[] = {0, 0.3, 0.85};
    for (int i = 0; i < COUNT(stops); i++) {
        ck_assert_ptr_null(read_bytes(text, size, &(fr_call){.user = &stops[i], .keep_going = stop_under_way}));
        ck_assert_int_eq(error.status, FR_ERR_CANCELLED);
    }
    fr_call call = {.memory_budget = 1};
    fr_model *model;
    for (; !(model = read_bytes(text, size, &call)); call.memory_budget += call.memory_budget / 8 + 1)
        ck_assert_int_eq(error.status, FR_ERR_MEMORY);
    ck_assert_uint_gt(call.memory_budget, size);
    fr_model_free(model);
}
END_TEST

/* Lines of many shapes, whose words are parted by `blank`. */
static fr_model *read_varied(char blank)
{
    static const char *const numbers[] = {"%.6f", "%.0f", "%.8f", "%.9f", "%.17g", "%e", "%+.2f", "%#.0f"};
    static const char *const corners[] = {" %d", " %d/%d", " %d//%d", " %d/%d/%d", " %d/0/%d", " -%d"};
    static const char *const ends[] = {"\n", "\r\n", " \n", "\n\n", " # so\n"};
    char *text;
    size_t size;
    FILE *file = open_memstream(&text, &size);
    fr_random random = fr_random_make(1, "obj", 0);
    for (int line = 0; line < 4000; line++) {
        int kind = line % 4, form = (int)(fr_random_unit(&random) * 6);
        (void)fputs((const char *[]){"v", "vt", "vn", "f"}[kind], file);
        for (int i = 0; kind < 3 && i < (kind == 1 ? 2 : 3); i++) {
            (void)fputc(' ', file);
            (void)fprintf(file, numbers[(line / 4 + i) % 8], ldexp(fr_random_unit(&random) - 0.5, line % 37 - 4));
        }
        for (int i = 0; kind == 3 && i < 3 + line % 3; i++) {
            int index = 1 + (int)(fr_random_unit(&random) * line) / 4;
            (void)fprintf(file, corners[line % 7 ? form : i], index, 1 + index / 2, 1 + index / 3);
        }
        (void)fputs(ends[line % 5], file);
    }
    ck_assert_int_eq(fclose(file), 0);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] == ' ' ? blank : text[i]);
    fr_model *model = read_sound(text);
    free(text);
    return model;
}

/* Tabs keep a line from the quick scanner. */
START_TEST(plain_lines_are_read_as_the_full_parser_reads_them)
{
    fr_model *quick = read_varied(' '), *full = read_varied('\t');
    ck_assert_uint_eq(quick->positions.count, 1000);
    ck_assert(quick->triangles.count == full->triangles.count && quick->attributes.count == full->attributes.count);
    ck_assert_mem_eq(quick->positions.items, full->positions.items, 1000 * sizeof(fr_vec3));
    ck_assert_mem_eq(quick->triangles.items, full->triangles.items, full->triangles.count * sizeof(fr_triangle));
    ck_assert_mem_eq(quick->attributes.items, full->attributes.items, full->attributes.count * sizeof(float));
    fr_model_free(quick);
    fr_model_free(full);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("read");
    TCase *tests = tcase_create("read");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, every_spelling_gives_the_same_triangle, 0, COUNT(spellings));
    tcase_add_test(tests, utf16_is_read_in_both_orders_with_or_without_a_mark);
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(faults));
    tcase_add_test(tests, plain_lines_are_read_as_the_full_parser_reads_them);
    tcase_add_test(tests, obj_keeps_attributes_and_materials);
    tcase_add_test(tests, colours_may_run_to_255_and_have_alpha);
    tcase_add_test(tests, arrays_keep_normals_and_uvs);
    tcase_add_test(tests, a_box_faces_outward_with_flat_normals);
    tcase_add_test(tests, cut_or_damaged_files_are_read_or_refused);
    tcase_add_test(tests, a_long_read_honours_cancellation_and_the_budget);
    tcase_add_loop_test(tests, any_allocation_may_be_refused, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
