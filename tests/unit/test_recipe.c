#include <stdio.h>

#include "base/random.h"
#include "recipe/value.h"
#include "support/buffer.h"
#include "support/heap.h"
#include "support/spelling.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define ABC_HASH "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" /* FIPS 180-2, example 1. */

static fr_recipe *recipe;
static fr_error error;
static test_buffer written;

static void discard(void)
{
    fr_recipe_free(recipe);
    recipe = NULL;
    test_buffer_free(&written);
}

static fr_status make_with(const fr_call *call, const char *text)
{
    discard();
    return test_recipe_parse(call, text, &recipe, &error);
}

static void make(const char *text)
{
    ck_assert_msg(make_with(NULL, text) == FR_OK, "%s: %s", text, error.message);
}

static const char *report(void)
{
    return test_recipe_report(recipe, &written);
}

/* The canonical form, and two other spellings of it. */
static const char *const spellings[][3] = {
    {"{}", "count=50&seed=-0&format=gltf&name=fractured&pattern=uniform&islands=split",
     "{\"density\": 1e3, \"interior_uv_scale\": 1.0}"},
    {"{\"seed\":-5,\"format\":\"glb\",\"count\":30}", "count=30.0&format=glb&seed=-5",
     "{\"count\": 3e1, \"seed\": -5, \"format\": \"\\u0067lb\"}"},
    {"{\"box\":[1,2,0.5],\"center\":[0,0,0]}", "center=-0,0,0&box= 1, 2 ,.5\n", "box=[1,2,5e-1]&center=[0,0,-0.0]"},
    {"{\"unit\":0.001,\"up\":\"z\"}", "up=z&unit=mm", "{\"unit\": \"mm\", \"up\": \"z\"}"},
    {"{\"axis\":[0,1,0]}", "axis=y", "{\"axis\": [-0, 7, 0]}"},
    {"{\"pattern\":\"sites\",\"sites\":[[0,1,2],[3,4,5]]}", "sites=\xef\xbb\xbf[-0,1,2,3,4,5]\r\n",
     "{\"sites\": [[0, 1, 2], [3, 4, 5]]}"},
    {"{\"name\":\"a\\\"\\u000a\xc3\xa9\"}", "name=a\"\n\xc3\xa9", "{\"name\": \"a\\\"\\n\\u00e9\"}"},
    {"{\"seed\":9007199254740991}", "seed=9007199254740991", "seed=9.007199254740991e15"},
};

START_TEST(spellings_share_one_form)
{
    for (int k = 0; k < 3; k++) {
        size_t size;
        make(spellings[_i][k]);
        ck_assert_str_eq(fr_recipe_canonical(recipe, &size), spellings[_i][0]);
        ck_assert_uint_eq(size, strlen(spellings[_i][0]));
    }
}
END_TEST

/* A recipe, the parameter at fault, the code, and part of the message. */
static const char *const faults[][4] = {
    {"cuont=5", "cuont", "unknown_parameter", "'count'"},
    {"centre=0,0,0", "centre", "unknown_parameter", "'center'"},
    {"uv_scale=2", "uv_scale", "unknown_parameter", "'interior_uv_scale'"},
    {"{\"SEED\": 1}", "SEED", "unknown_parameter", "'seed'"},
    {"unit=feet", "unit", "bad_parameter", "m, cm, mm, in or a number of metres from"},
    {"unit=0", "unit", "bad_parameter", "'0'"},
    {"box=1,1,1&unit=cm", "unit", "conflicting_parameter", "'box'"},
    {"box=1,1,1&up=z", "up", "conflicting_parameter", "'box'"},
    {"count=5&count=5", "count", "repeated_parameter", "more than once"},
    {"count=0", "count", "bad_parameter", "a whole number from 1 to 10000000, but is '0'"},
    {"count=10000001", "count", "bad_parameter", "'10000001'"},
    {"count=", "count", "bad_parameter", "''"},
    {"count=5x", "count", "bad_parameter", "'5x'"},
    {"{\"count\": \"5\"}", "count", "bad_parameter", "'\"5\"'"},
    {"{\"name\": null}", "name", "bad_parameter", "'null'"},
    {"seed=1.5", "seed", "bad_parameter", "whole"},
    {"seed=9007199254740993", "seed", "bad_parameter", "to 9007199254740991"},
    {"density=nan", "density", "bad_parameter", "a number"},
    {"density=1e999", "density", "bad_parameter", "a number"},
    {"density=0", "density", "bad_parameter", "a number"},
    {"format=glbx", "format", "bad_parameter", "one of \"gltf\", \"glb\", \"json\", \"obj\""},
    {"box=1,1", "box", "bad_parameter", "three numbers"},
    {"box=1,1,1,1", "box", "bad_parameter", "three numbers"},
    {"box=[1,1,1", "box", "bad_parameter", "three numbers"},
    {"box=1,-1,1", "box", "bad_parameter", "three numbers"},
    {"axis=0,0,0", "axis", "bad_parameter", "not all 0"},
    {"name=", "name", "bad_parameter", "1 to 255"},
    {"name=\xff", "name", "bad_parameter", "UTF-8"},
    {"sites=[]", "sites", "bad_parameter", "one or more points"},
    {"sites=[[0,0]]", "sites", "bad_parameter", "3 numbers"},
    {"sites=[[0,0,0]", "sites", "bad_parameter", "ends too early"},
    {"sites=[0,0,0,0,0,1e300]", "sites", "bad_parameter", "Point 1"},
    {"{\n\"sites\": [[0,0,0],\n [0,null,0]]}", "sites", "bad_parameter", "line 3, column 5"},
    {"sites=[0,0,0]&count=50", "count", "conflicting_parameter", "'sites' does not take 'count'"},
    {"sites=[0,0,0]&pattern=uniform", "sites", "conflicting_parameter", "'uniform' does not take 'sites'"},
    {"pattern=sites", "sites", "missing_parameter", "needs"},
    {"{\"count\": 5, \"count\": 6}", "", "bad_json", "\"count\" is repeated"},
};

START_TEST(faults_are_named)
{
    ck_assert_int_eq(make_with(NULL, faults[_i][0]), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, faults[_i][1]);
    ck_assert_str_eq(error.code, faults[_i][2]);
    ck_assert_msg(strstr(error.message, faults[_i][3]), "'%s' lacks '%s'", error.message, faults[_i][3]);
}
END_TEST

START_TEST(a_refusal_changes_nothing)
{
    char name[256];
    memset(name, 'a', sizeof name);
    ck_assert_int_eq(fr_recipe_create(NULL, &recipe, NULL), FR_OK);
    ck_assert_int_eq(fr_recipe_set(recipe, "name", name, sizeof name, NULL), FR_ERR_PARAMETER);
    ck_assert_int_eq(fr_recipe_set(recipe, "name", "a\0b", 3, NULL), FR_ERR_PARAMETER);
    ck_assert_int_eq(fr_recipe_set_json(recipe, "[]", 2, NULL, NULL), FR_ERR_PARAMETER);
    ck_assert_int_eq(test_recipe_set_query(recipe, "center=1,2,x", &error), FR_ERR_PARAMETER);
    ck_assert_int_eq(fr_recipe_set(recipe, "format", "objection", 3, NULL), FR_OK);
    ck_assert(fr_recipe_has(recipe, "format") && !fr_recipe_has(recipe, "center") && !fr_recipe_has(recipe, "other"));
    ck_assert_ptr_null(fr_recipe_canonical(recipe, NULL));
    ck_assert_int_eq(fr_recipe_finish(recipe, NULL), FR_OK);
    ck_assert_int_eq(test_recipe_set_query(recipe, "seed=1", &error), FR_ERR_PARAMETER);
    ck_assert_str_eq(fr_recipe_canonical(recipe, NULL), "{\"format\":\"obj\"}");
    ck_assert_str_eq(fr_format_media_type(fr_recipe_format(recipe)), "model/obj");
    ck_assert_str_eq(fr_format_name(fr_recipe_format(recipe)), "obj");
    ck_assert_ptr_null(fr_format_name((fr_format)100));
}
END_TEST

START_TEST(doubles_survive_the_canonical_form)
{
    fr_random random = fr_random_make(1, "recipe", 0);
    for (int round = 0; round < 2000; round++) {
        fr_vec3 given;
        for (int k = 0; k < 3; k++) {
            int exponent = 59 - (int)(fr_random_bits(&random) % (round % 2 ? 90 : 1100));
            given.at[k] = ldexp(fr_random_unit(&random) - 0.5, exponent);
        }
        char vector[100], text[512];
        snprintf(vector, sizeof vector, "[%.17g,%.17g,%.17g]", given.x, given.y, given.z);
        snprintf(text, sizeof text, "center=%s&axis=%s&sites=%s", vector, vector, vector);
        make(text);
        fr_vec3 axis = fr_recipe_options(recipe).axis;
        snprintf(text, sizeof text, "%s", fr_recipe_canonical(recipe, NULL));
        make(text);
        fr_options options = fr_recipe_options(recipe);
        ck_assert_mem_eq(&options.center, &given, sizeof given);
        ck_assert_mem_eq(options.sites.items, &given, sizeof given);
        ck_assert_mem_eq(&options.axis, &axis, sizeof axis);
    }
}
END_TEST

START_TEST(the_mesh_member_is_handed_back)
{
    const char *json = "{\"mesh\": {\"indices\": [0]} , \"seed\": 2}", *arrays = "{\"indices\": [0]}";
    fr_file mesh;
    ck_assert_int_eq(fr_recipe_create(NULL, &recipe, NULL), FR_OK);
    ck_assert_int_eq(fr_recipe_set_json(recipe, json, strlen(json), NULL, NULL), FR_ERR_PARAMETER);
    ck_assert_int_eq(fr_recipe_set_json(recipe, json, strlen(json), &mesh, NULL), FR_OK);
    ck_assert_uint_eq(mesh.size, strlen(arrays));
    ck_assert_mem_eq(mesh.bytes, arrays, mesh.size);
    ck_assert_int_eq(fr_recipe_set_json(recipe, "{}", 2, &mesh, NULL), FR_OK);
    ck_assert_uint_eq(mesh.size, 0);
    ck_assert_int_eq(fr_recipe_set_json(recipe, "{\"mesh\":1}", 10, &mesh, &error), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, "mesh");
}
END_TEST

START_TEST(the_report_has_what_applies)
{
    ck_assert_str_eq(
        report(),
        "{\"seed\":0,\"format\":\"gltf\",\"name\":\"fractured\",\"preset\":\"none\",\"unit\":1,\"up\":\"y\",\"repair\":"
        "\"auto\","
        "\"overlaps\":\"unite\",\"helpers\":\"omit\",\"pattern\":\"uniform\",\"count\":"
        "50,\"cells\":\"solid\",\"min_distance\":0,\"relax\":0,\"stretch\":[1,1,1],"
        "\"splinters\":0,\"size_variation\":0,\"islands\":"
        "\"split\",\"interior_finish\":\"none\",\"interior_uv_scale\":1,\"density\":1000,\"layout\":\"nodes\",\"merge_"
        "small\":0,\"remove\":0,"
        "\"gap\":0,\"roughness\":0,\"chipping\":0,\"clusters\":0,\"physics\":false,\"hulls\":16,\"hull_vertices\":32,"
        "\"bonds\":false,"
        "\"strength\":1000000,\"anchor\":"
        "\"none\",\"hinges\":false,\"debris\":0.1,\"animate\":\"none\",\"gravity\":[0,-9.81,0],\"rebuild\":false}");
    make("sites=[1,2,3]&axis=z");
    ck_assert_ptr_nonnull(strstr(report(), "\"pattern\":\"sites\",\"axis\":[0,0,1],\"cells\""));
}
END_TEST

START_TEST(the_schema_states_each_parameter)
{
    fr_sink sink = test_buffer_sink(&written);
    ck_assert_int_eq(fr_parameters_describe(&sink, NULL), FR_OK);
    cJSON *schema = cJSON_Parse(written.bytes);
    ck_assert_int_eq(cJSON_GetArraySize(schema), (int)fr_parameter_count);
    for (const cJSON *entry = schema->child; entry; entry = entry->next) {
        ck_assert(cJSON_HasObjectItem(entry, "type") != cJSON_HasObjectItem(entry, "oneOf"));
        ck_assert(cJSON_IsString(cJSON_GetObjectItem(entry, "description")));
    }
    cJSON_Delete(schema);
    ck_assert_ptr_nonnull(strstr(
        written.bytes, "\"count\":{\"type\":\"integer\",\"minimum\":1,\"maximum\":10000000,"
                       "\"default\":50,\"x-patterns\":[\"uniform\",\"impact\",\"hit\",\"sphere\",\"disk\",\"curve\","
                       "\"shatter\",\"weak\"],"));
}
END_TEST

START_TEST(keys_follow_the_mesh_and_the_parameters)
{
    char keys[4][FR_HASH_SIZE], other[] = ABC_HASH;
    other[0] = '0';
    make("");
    ck_assert_int_eq(fr_recipe_key(recipe, NULL, keys[0], &error), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, "mesh");
    ck_assert_int_eq(fr_recipe_key(recipe, ABC_HASH "0", keys[0], NULL), FR_ERR_PARAMETER);
    ck_assert_int_eq(fr_recipe_key(recipe, ABC_HASH, keys[0], NULL), FR_OK);
    ck_assert_int_eq(fr_recipe_key(recipe, other, keys[1], NULL), FR_OK);
    make("count=50");
    ck_assert_int_eq(fr_recipe_key(recipe, ABC_HASH, keys[2], NULL), FR_OK);
    ck_assert_str_eq(keys[2], keys[0]);
    make("count=51");
    ck_assert_int_eq(fr_recipe_key(recipe, ABC_HASH, keys[2], NULL), FR_OK);
    make("box=1,1,1");
    ck_assert_int_eq(fr_recipe_key(recipe, ABC_HASH, keys[3], &error), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, "box");
    ck_assert_int_eq(fr_recipe_key(recipe, NULL, keys[3], NULL), FR_OK);
    for (int i = 1; i < COUNT(keys); i++)
        ck_assert_str_ne(keys[i], keys[0]);
}
END_TEST

START_TEST(side_files_count_by_base_name_and_content)
{
    char hash[FR_HASH_SIZE], other[FR_HASH_SIZE];
    fr_file files[] = {{"a.obj", "abc", 3}, {"a.mtl", "1", 1}, {"b.png", "2", 1}};
    ck_assert_int_eq(fr_files_hash(files, 1, hash, NULL), FR_OK);
    ck_assert_str_eq(hash, ABC_HASH);
    ck_assert_int_eq(fr_files_hash(files, 3, hash, NULL), FR_OK);
    const fr_file variants[][3] = {
        {{NULL, "abc", 3}, {"maps\\b.png", "2", 1}, {"x/a.mtl", "1", 1}},
        {files[0], files[1], {"c.png", "2", 1}},
        {files[0], files[1], {"b.png", "3", 1}},
        {files[1], files[0], files[2]},
    };
    for (int i = 0; i < COUNT(variants); i++) {
        ck_assert_int_eq(fr_files_hash(variants[i], 3, other, NULL), FR_OK);
        ck_assert_int_eq(strcmp(hash, other) == 0, i == 0);
    }
    files[2].name = "old/a.mtl";
    ck_assert_int_eq(fr_files_hash(files, 3, hash, &error), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.code, "repeated_file");
}
END_TEST

START_TEST(meshes_are_told_from_recipes)
{
    const char *meshes[] = {"", "v 0 0 0", "[1]", "\xef\xbb\xbf {\"nodes\": [{}], \"asset\": {}}",
                            "{\"positions\": [1,"};
    const char *recipes[] = {"{", "{}", " {\"mesh\": {\"positions\": []}}", "{\"name\": \"asset\"}", "{count: 5}"};
    for (int i = 0; i < COUNT(meshes); i++)
        ck_assert_int_eq(fr_content_detect(meshes[i], strlen(meshes[i])), FR_CONTENT_MESH);
    for (int i = 0; i < COUNT(recipes); i++)
        ck_assert_int_eq(fr_content_detect(recipes[i], strlen(recipes[i])), FR_CONTENT_RECIPE);
    const char binary_stl[84] = "{part 7}";
    ck_assert_int_eq(fr_content_detect(binary_stl, sizeof binary_stl), FR_CONTENT_MESH);
}
END_TEST

START_TEST(any_budget_gives_the_recipe_or_a_memory_error)
{
    static char text[60000];
    int used = snprintf(text, sizeof text, "{\"name\": \"wall\", \"sites\": [0,0,0");
    for (int i = 0; i < 3000; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, ",%d,0.25,1", i);
    snprintf(text + used, sizeof text - (size_t)used, "]}");
    fr_call call = fr_call_default();
    for (call.memory_budget = 1; make_with(&call, text) != FR_OK; call.memory_budget += 2000)
        ck_assert_str_eq(error.code, "job_memory");
    ck_assert_uint_gt(call.memory_budget, 3001 * sizeof(fr_vec3));
    ck_assert_uint_eq(fr_recipe_options(recipe).sites.count, 3001);
    ck_assert_ptr_nonnull(strstr(fr_recipe_canonical(recipe, NULL), ",[2999,0.25,1]]}"));
}
END_TEST

START_TEST(any_allocation_may_be_refused)
{
    const char *text = "{\"name\": \"wall\", \"sites\": [[1, 2, 3]], \"axis\": \"x\"}";
    for (size_t request = 1, refused = 1; refused; request++) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        fr_status status = make_with(&call, text);
        discard();
        refused = test_heap_has_refused(&heap);
        ck_assert_int_eq(status, refused ? FR_ERR_MEMORY : FR_OK);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("recipe");
    TCase *tests = tcase_create("recipe");
    tcase_add_checked_fixture(tests, NULL, discard);
    tcase_add_loop_test(tests, spellings_share_one_form, 0, COUNT(spellings));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(faults));
    tcase_add_test(tests, a_refusal_changes_nothing);
    tcase_add_test(tests, doubles_survive_the_canonical_form);
    tcase_add_test(tests, the_mesh_member_is_handed_back);
    tcase_add_test(tests, the_report_has_what_applies);
    tcase_add_test(tests, the_schema_states_each_parameter);
    tcase_add_test(tests, keys_follow_the_mesh_and_the_parameters);
    tcase_add_test(tests, side_files_count_by_base_name_and_content);
    tcase_add_test(tests, meshes_are_told_from_recipes);
    tcase_add_test(tests, any_budget_gives_the_recipe_or_a_memory_error);
    tcase_add_test(tests, any_allocation_may_be_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
