#include <stdlib.h>
#include <string.h>

#include "mesh/model.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define FACET "facet normal nan 0 0\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\nendloop\nendfacet\n"
#define AXES "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define FACES "element face 1\nproperty list uchar int vertex_indices\n"
#define ASCII "ply\nformat ascii 1.0\n"
#define CORNERS "0 0 0\n1.5 0 0\n0 1 0\n"

static fr_error error;

static fr_model *read_bytes(const void *bytes, size_t size)
{
    void *copy = malloc(size);
    ck_assert_ptr_nonnull(copy);
    fr_model *model;
    (void)fr_model_read(&(fr_file){NULL, memcpy(copy, bytes, size), size}, 1, NULL, NULL, &model, &error);
    free(copy);
    return model;
}

static void assert_triangles(fr_model *model, size_t count)
{
    static const double corners[] = {0, 0, 0, 1.5, 0, 0, 0, 1, 0};
    ck_assert_msg(model != NULL, "%s", error.message);
    ck_assert_uint_eq(model->triangles.count, count);
    for (int i = 0; i < 9; i++)
        ck_assert_double_eq(model->positions.items[model->triangles.items[0].points[i / 3]].at[i % 3], corners[i]);
    fr_model_free(model);
}

static const struct {
    const char *text;
    size_t triangles;
    const char *fault;
} meshes[] = {
    {"solid a b\n" FACET "endsolid\nSOLID\n" FACET "ENDSOLID x\n", 2, NULL},
    {"\xef\xbb\xbfSOLID FACET NORMAL 0 0 1\rOUTER LOOP\tVERTEX 0 0 0 VERTEX 1,5 0 0 VERTEX 0 1 0 ENDLOOP ENDFACET "
     "ENDSOLID",
     1, NULL},
    {ASCII AXES FACES "end_header\n" CORNERS "3 0 1 2", 1, NULL},
    {ASCII FACES "element edge 1\nproperty int a\n" AXES "END_HEADER\r\n3 0 1 2\r\n7\r\n" CORNERS, 1, NULL},
    {ASCII AXES "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" CORNERS "8 0 1 2 2 -1 0 1 2",
     2, NULL},
    {"solid\n" FACET, 0, "ends at line 8"},
    {"solid\nfacet\nouter loop\nvertex 0 x 0\n", 0, "line 4"},
    {ASCII AXES "end_header\n" CORNERS, 0, "point cloud"},
    {ASCII AXES FACES "end_header\n" CORNERS "3 0 1 3\n", 0, "line 13: a face uses vertex 3"},
    {ASCII AXES FACES "end_header\n" CORNERS "3 0 1", 0, "ends before"},
    {ASCII AXES FACES "end_header\n" CORNERS "3 0 1 2\n3 0 1 2", 0, "more data"},
    {ASCII "element vertex 4000000000\nproperty float x\nend_header\n0\n", 0, "too early"},
};

START_TEST(text_is_read_or_its_fault_named)
{
    fr_model *model = read_bytes(meshes[_i].text, strlen(meshes[_i].text));
    if (meshes[_i].fault)
        ck_assert_msg(!model && strstr(error.message, meshes[_i].fault), "%s", error.message);
    else
        assert_triangles(model, meshes[_i].triangles);
}
END_TEST

START_TEST(binary_stl_is_read_whatever_its_header)
{
    unsigned char bytes[190] = "solid";
    for (size_t t = 0; t < 2; t++)
        memcpy(bytes + 96 + 50 * t, (float[]){0, 0, 0, 1.5F, 0, 0, 0, 1, 0}, 36);
    for (bytes[80] = 0; bytes[80] < 2; bytes[80]++)
        assert_triangles(read_bytes(bytes, 184), 2);
    assert_triangles(read_bytes(bytes, 184), 2);
    assert_triangles(read_bytes(bytes, 190), 2);
    for (size_t size = 1; size < 184; size++)
        ck_assert_ptr_null(read_bytes(bytes, size));
    ck_assert_str_eq(error.code, "truncated_file");
}
END_TEST

START_TEST(binary_ply_keeps_its_look)
{
    static const char bytes[] =
        "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty short y\nproperty char x\n"
        "property char z\nelement face 1\nproperty list uchar uchar vertex_index\nproperty list uchar uchar texcoord\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
        "\xff\xfe\0\0"
        "\0\0\1\0"
        "\0\1\0\0"
        "\3\0\1\2"
        "\6\1\0\0\0\0\0"
        "\xff\x80\x20";
    static const float wanted[] = {0, 0, 0, 1, 1, 1, 0.2158605F, 0.0144438F};
    fr_model *model = read_bytes(bytes, sizeof bytes - 1);
    ck_assert_msg(model != NULL, "%s", error.message);
    ck_assert_double_eq(model->positions.items[0].y, -2);
    const float *row = model->attributes.items + (size_t)model->triangles.items[0].rows[0] * model->layout.stride;
    for (int i = 0; i < COUNT(wanted); i++)
        ck_assert_float_eq_tol(row[i], wanted[i], 1e-6F);
    fr_model_free(model);
    for (size_t size = 1; size < sizeof bytes - 1; size++)
        ck_assert_ptr_null(read_bytes(bytes, size));
}
END_TEST

/* Each is the points of CORNERS, or has the fault that follows it. */
static const char *const lists[][2] = {
    {CORNERS},
    {"3\nTitle\n# note\n0, 0, 0\r\n\r\n1.5,0,0,\r\n,,\r\n0,1,0"},
    {"0 0 0\n1,5\t0 0\n0 1 0"},
    {"\xef\xbb\xbfRun;1;2\nid;Z (m);\"pos_x\";y\n\"a;\nb\";0;0;0\n;0;1,5;0\nc;0;0;1\n"},
    {"# y x z\n0 0 0\n0 1.5 0\n1 0 0"},
    {"x,y,z\n0,0,0\n\"1,5\",0,0\n0,1,0"},
    {"o cloud\nv 0 0 0\nv 1.5 0 0 1 1 1\nvn 0 0 1\nv 0 1 0"},
    {ASCII AXES "end_header\n" CORNERS},
    {"tz,ty,tx\n0,0,0\n0,0,1.5\n0,1,0"},
    {"x,y,z,tz,ty,tx\n0,0,0,1,2,3\n1.5,0,0,1,2,3\n0,1,0,1,2,3"},
    {"id,rx,ry,rz,ty,tx,tz\n1,9,9,9,0,0,0\n2,9,9,9,0,1.5,0\n3,9,9,9,1,0,0"},
    {"# Y_m Z_m X_m\n0,0,0\n0,0,1.5\n1,0,0"},
    {"P[0];P[1];P[2]\n0;0;0\n1,5;0;0\n0;1;0"},
    {"Saved 2024-05-01 12:00\n0 0 0\n1.5 0 0\n0 1 0"},
    {"north,east,up\n1,2,3", "line 1: the header must name all"},
    {"0.5m,0m,0m\n1,2,3", "line 1: x is \"0.5m\""},
    {"1/2 1/4 1/8\n1 2 3", "line 1: x is \"1/2\""},
    {"1cm 2cm 3cm\n1 2 3", "line 1: x is \"1cm\""},
    {"(0.5, 0, 0)\n1,2,3", "line 1: x is \"(0.5\""},
    {"1,2,3,4\n", "line 1: the row has 4"},
    {"1,2,oops\n1,2,3", "line 1: z is"},
    {"x,y,z\n1,5,2,3", "line 2: the row has 4"},
    {"1;2,5;3\n1;2.5;3", "line 2: y is"},
    {"1,2,3\n#N/A,2,3", "line 2: x is"},
    {"0\t0\t0\n1,234\t0\t0", "line 2: \"1,234\" may be"},
    {"x,y,z,X\n1,2,3,4", "same axis"},
    {"y,x,height\n1,2,3", "must name all"},
    {"x,y,z\n", "one or more points"},
};

START_TEST(points_are_read_or_their_fault_named)
{
    fr_recipe *recipe;
    ck_assert_int_eq(fr_recipe_create(NULL, &recipe, &error), FR_OK);
    fr_status status = fr_recipe_set(recipe, "sites", lists[_i][0], strlen(lists[_i][0]), &error);
    if (lists[_i][1]) {
        ck_assert_msg(status == FR_ERR_PARAMETER && strstr(error.message, lists[_i][1]), "%s", error.message);
    } else {
        ck_assert_msg(status == FR_OK && fr_recipe_finish(recipe, &error) == FR_OK, "%s", error.message);
        size_t size;
        ck_assert_ptr_nonnull(strstr(fr_recipe_canonical(recipe, &size), "[[0,0,0],[1.5,0,0],[0,1,0]]"));
    }
    fr_recipe_free(recipe);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stl_ply_points");
    TCase *tests = tcase_create("stl_ply_points");
    tcase_add_loop_test(tests, text_is_read_or_its_fault_named, 0, COUNT(meshes));
    tcase_add_test(tests, binary_stl_is_read_whatever_its_header);
    tcase_add_test(tests, binary_ply_keeps_its_look);
    tcase_add_loop_test(tests, points_are_read_or_their_fault_named, 0, COUNT(lists));
    suite_add_tcase(suite, tests);
    return suite;
}
