/* The parameters of the patterns: their spellings, who takes them, and the rules between them. */
#include <stdio.h>
#include <string.h>

#include "recipe/table.h"
#include "support/heap.h"
#include "support/spelling.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define WITH_SITES "uniform impact hit sphere disk curve radial grid sites"

static fr_recipe *recipe;
static fr_error error;
static test_buffer written;

static void discard(void)
{
    fr_recipe_free(recipe);
    recipe = NULL;
    test_buffer_free(&written);
}

static fr_status parse(const char *text)
{
    discard();
    return test_recipe_parse(NULL, text, &recipe, &error);
}

static const char *canonical(const char *text)
{
    ck_assert_msg(parse(text) == FR_OK, "%.200s: %s", text, error.message);
    return fr_recipe_canonical(recipe, NULL);
}

/* The canonical form, and two other spellings of it. */
static const char *const spellings[][3] = {
    {"{}", "cells=solid&min_distance=-0&relax=0&stretch=1,1,1&size_variation=0", "{\"stretch\": [1.0, 1, 1]}"},
    {"{\"pattern\":\"disk\"}", "pattern=disk&steps=0", "pattern=disk&steps=0&step_noise=0.05"},
    {"{\"pattern\":\"sphere\",\"steps\":3}", "pattern=sphere&steps=3.0", "pattern=sphere&steps=3&step_noise=5e-2"},
    {"{\"pattern\":\"curve\",\"points\":[[1,2,3]]}", "points=1,2,3", "{\"points\": [1, 2, 3]}"},
    {"{\"pattern\":\"radial\"}", "pattern=radial&rings=6&spokes=12", "pattern=radial&jitter=0.3"},
    {"{\"pattern\":\"radial\",\"jitter\":0}", "pattern=radial&jitter=-0", "jitter=0.0&pattern=radial"},
    {"{\"pattern\":\"slice\",\"jitter\":0.3}", "pattern=slice&jitter=.3", "jitter=3e-1&pattern=slice"},
    {"{\"pattern\":\"grid\",\"divisions\":[4,4,4]}", "pattern=grid&divisions=4,4.0,4&jitter=0",
     "{\"pattern\": \"grid\", \"divisions\": 4}"},
    {"{\"pattern\":\"sites\",\"sites\":[[0,0,0],[1,1,1]],\"weights\":[0,-0.5]}", "sites=[0,0,0,1,1,1]&weights=-0, -.5",
     "sites=[0,0,0,1,1,1]&weights=0\r\n-0.5\r\n"},
    {"{\"pattern\":\"brick\",\"brick\":[2,1,1]}", "brick=2,1,1", "pattern=brick&brick=[2,1,1]"},
    {"{\"pattern\":\"planes\",\"planes\":[[0,-1,0.5,2]]}", "planes=-0,-6,3,12", "{\"planes\": [0, -2, 1, 4]}"},
    {"{\"pattern\":\"planes\",\"planes\":[[1,0,0,0],[0,1,0,1]]}", "planes= [[1e-300,0,0,-0],[0,1,0,1]]",
     "planes=1,0,0,0\n0,1,0,1"},
    {"{\"cells\":\"triangle\"}", "cells=triangle&size_variation=0", "{\"cells\": \"triangle\"}"},
};

START_TEST(spellings_share_one_form)
{
    for (int k = 0; k < 3; k++)
        ck_assert_str_eq(canonical(spellings[_i][k]), spellings[_i][0]);
}
END_TEST

/* A recipe, the parameter at fault, the code, and part of the message. */
static const char *const faults[][4] = {
    {"pattern=impact&radius=0", "radius", "bad_parameter", "a number"},
    {"pattern=disk&step_noise=0.05", "step_noise", "conflicting_parameter", "'steps'"},
    {"pattern=disk&steps=0&step_noise=0.1", "step_noise", "conflicting_parameter", "'steps'"},
    {"pattern=curve", "points", "missing_parameter", "needs"},
    {"pattern=radial&rings=0", "rings", "bad_parameter", "from 1"},
    {"pattern=radial&rings=10000&spokes=1001", "rings", "bad_parameter", "'spokes'"},
    {"pattern=radial&axis=0,0,0", "axis", "bad_parameter", "not all 0"},
    {"pattern=grid&jitter=1.01", "jitter", "bad_parameter", "from 0 to 1"},
    {"pattern=grid&divisions=2,2", "divisions", "bad_parameter", "one or three"},
    {"pattern=grid&divisions=2,0,2", "divisions", "bad_parameter", "from 1"},
    {"pattern=grid&divisions=2,2,2.5", "divisions", "bad_parameter", "whole"},
    {"pattern=grid&divisions=216", "divisions", "bad_parameter", "product"},
    {"pattern=slice&divisions=1e7", "divisions", "bad_parameter", "product"},
    {"sites=[0,0,0]&weights=1,2", "weights", "bad_parameter", "has 2 for 1"},
    {"sites=[0,0,0,1,1,1]&weights=1", "weights", "bad_parameter", "has 1 for 2"},
    {"sites=[0,0,0]&weights=1&cells=triangle", "weights", "conflicting_parameter", "Triangle"},
    {"weights=", "weights", "bad_parameter", "one or more"},
    {"weights=[]", "weights", "bad_parameter", "one or more"},
    {"weights=1,", "weights", "bad_parameter", "'1,'"},
    {"weights=1,,2", "weights", "bad_parameter", "'1,,2'"},
    {"weights=1-2", "weights", "bad_parameter", "'1-2'"},
    {"weights=[1e37]", "weights", "bad_parameter", "'[1e37]'"},
    {"weights=[[1]]", "weights", "bad_parameter", "column 2"},
    {"brick=1,0,1", "brick", "bad_parameter", "three numbers"},
    {"brick=1,1,1&points=[0,0,0]", "brick", "conflicting_parameter", "'curve' does not take 'brick'"},
    {"pattern=planes", "planes", "missing_parameter", "needs"},
    {"planes=1,0,0", "planes", "bad_parameter", "a,b,c,d"},
    {"planes=[[1,0,0]]", "planes", "bad_parameter", "4 numbers"},
    {"planes=[[1,0,0,0],[0,0,0,1]]", "planes", "bad_parameter", "Plane 1"},
    {"planes=1e-320,0,0,1", "planes", "bad_parameter", "too far"},
    {"cells=cube", "cells", "bad_parameter", "\"prism\""},
    {"min_distance=-1", "min_distance", "bad_parameter", "from 0"},
    {"relax=101", "relax", "bad_parameter", "to 100"},
    {"stretch=1,0,1", "stretch", "bad_parameter", "three numbers"},
    {"stretch=1,501,0.5", "stretch", "bad_parameter", "1,000 times"},
    {"size_variation=0.1&cells=triangle", "size_variation", "conflicting_parameter", "Triangle"},
};

START_TEST(faults_are_named)
{
    ck_assert_int_eq(parse(faults[_i][0]), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, faults[_i][1]);
    ck_assert_str_eq(error.code, faults[_i][2]);
    ck_assert_msg(strstr(error.message, faults[_i][3]), "'%s' lacks '%s'", error.message, faults[_i][3]);
}
END_TEST

START_TEST(limits_are_inclusive)
{
    ck_assert_int_eq(parse("pattern=radial&rings=10000&spokes=1000"), FR_OK);
    ck_assert_int_eq(parse("pattern=slice&divisions=1000,100,100"), FR_OK);
    ck_assert_int_eq(parse("stretch=1,500,0.5&relax=100&size_variation=1"), FR_OK);
}
END_TEST

/* A setting, and the patterns that take it. */
static const char *const takers[][2] = {
    {"count=5", "uniform impact hit sphere disk curve shatter"},
    {"radius=1", "impact hit sphere disk curve radial shatter"},
    {"steps=2&step_noise=0", "sphere disk"},
    {"rings=2", "radial"},
    {"spokes=2", "radial"},
    {"jitter=0", "radial grid slice shatter"},
    {"divisions=2", "grid slice"},
    {"weights=1", "sites"},
    {"brick=1,1,1", "brick"},
    {"crater=1", "hit brick"},
    {"cells=solid", WITH_SITES},
    {"min_distance=1", WITH_SITES},
    {"relax=1", WITH_SITES},
    {"stretch=1,2,1", WITH_SITES},
    {"size_variation=1", WITH_SITES},
    {"center=0,0,0&axis=x", WITH_SITES " slice brick planes"},
};

START_TEST(each_pattern_takes_only_its_own)
{
    static const char *const needs[] = {
        [FR_PATTERN_CURVE] = "points=0,0,0",
        [FR_PATTERN_SITES] = "sites=0,0,0",
        [FR_PATTERN_PLANES] = "planes=1,0,0,0",
    };
    const char *setting = takers[_i][0];
    for (int pattern = 0; pattern <= FR_PATTERN_PLANES; pattern++) {
        char text[128];
        const char *name = fr_pattern_names[pattern];
        snprintf(text, sizeof text, "pattern=%s&%s&%s", name, setting, needs[pattern] ? needs[pattern] : "");
        bool is_taken = strstr(takers[_i][1], name);
        ck_assert_msg(parse(text) == (is_taken ? FR_OK : FR_ERR_PARAMETER), "%s", text);
        if (!is_taken) {
            ck_assert_str_eq(error.code, "conflicting_parameter");
            ck_assert_mem_eq(error.parameter, setting, strcspn(setting, "="));
        }
    }
}
END_TEST

START_TEST(planes_read_back_exactly_up_to_their_limit)
{
    static char text[100000];
    int used = snprintf(text, sizeof text, "planes=");
    for (int i = 0; i < 1000; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "0.1,%d,-7,0.3\n", i);
    snprintf(text + used, sizeof text - (size_t)used, "1,0,0,0");
    ck_assert_int_eq(parse(text), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, "planes");
    text[used] = '\0';
    used = snprintf(text, sizeof text, "%s", canonical(text));
    ck_assert_str_eq(canonical(text), text);
    fr_world_plane_list planes = fr_recipe_options(recipe).planes;
    ck_assert_uint_eq(planes.count, 1000);
    ck_assert(planes.items[8].normal.z == -0.875 && planes.items[8].offset == 0.3 / 8);
    snprintf(text + used - 2, sizeof text - (size_t)used, ",[1,0,0,0]]}");
    ck_assert_int_eq(parse(text), FR_ERR_PARAMETER);
    ck_assert_str_eq(error.parameter, "planes");
}
END_TEST

/* A recipe, and a stretch of its report. */
static const char *const reports[][2] = {
    {"pattern=disk&radius=2", "\"count\":50,\"radius\":2,\"steps\":0,\"step_noise\":0.05,\"cells\":\"solid\""},
    {"pattern=radial&jitter=1", "\"radial\",\"rings\":6,\"spokes\":12,\"jitter\":1,\"cells\""},
    {"pattern=slice&divisions=2", "\"slice\",\"divisions\":[2,2,2],\"islands\""},
    {"pattern=brick", "\"brick\",\"crater\":0,\"islands\""},
};

START_TEST(a_report_is_a_recipe_with_the_same_form)
{
    char form[256], report[1024];
    snprintf(form, sizeof form, "%s", canonical(reports[_i][0]));
    snprintf(report, sizeof report, "%s", test_recipe_report(recipe, &written));
    ck_assert_msg(strstr(report, reports[_i][1]), "%s", report);
    ck_assert_str_eq(canonical(report), form);
}
END_TEST

START_TEST(any_allocation_may_be_refused)
{
    const char *text = _i ? "planes=1,0,0,0" : "weights=1&sites=0,0,0";
    for (size_t request = 1, refused = 1; refused; request++) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        fr_status status = test_recipe_parse(&call, text, &recipe, &error);
        discard();
        refused = test_heap_has_refused(&heap);
        ck_assert_int_eq(status, refused ? FR_ERR_MEMORY : FR_OK);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
}
END_TEST

START_TEST(the_report_holds_every_list_but_the_sites)
{
    const char *cases[][2] = {{"points=[0,0,0,1,2,3]", "\"points\":[[0,0,0],[1,2,3]]"},
                              {"planes=1,0,0,2", "\"planes\":[[1,0,0,2]]"},
                              {"sites=[0,0,0,1,1,1]&weights=0,0.5", "\"weights\":[0,0.5]"}};
    fr_recipe *parsed;
    test_buffer buffer = {0};
    ck_assert_int_eq(test_recipe_parse(NULL, cases[_i][0], &parsed, NULL), FR_OK);
    const char *report = test_recipe_report(parsed, &buffer);
    ck_assert_msg(strstr(report, cases[_i][1]) && !strstr(report, "\"sites\":"), "%s", report);
    test_buffer_free(&buffer);
    fr_recipe_free(parsed);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("recipe_patterns");
    TCase *tests = tcase_create("recipe_patterns");
    tcase_add_checked_fixture(tests, NULL, discard);
    tcase_add_loop_test(tests, spellings_share_one_form, 0, COUNT(spellings));
    tcase_add_loop_test(tests, faults_are_named, 0, COUNT(faults));
    tcase_add_test(tests, limits_are_inclusive);
    tcase_add_loop_test(tests, each_pattern_takes_only_its_own, 0, COUNT(takers));
    tcase_add_test(tests, planes_read_back_exactly_up_to_their_limit);
    tcase_add_loop_test(tests, a_report_is_a_recipe_with_the_same_form, 0, COUNT(reports));
    tcase_add_loop_test(tests, any_allocation_may_be_refused, 0, 2);
    tcase_add_loop_test(tests, the_report_holds_every_list_but_the_sites, 0, 3);
    suite_add_tcase(suite, tests);
    return suite;
}
