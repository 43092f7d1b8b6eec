#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/random.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const char sample[] =
    "{\"a\": [1, -2.5e3, [], {}], \"b\\u00e9\": {\"a\": \"]\\\"}\", \"c\": null}, \"d\": true}";

static fr_context context;
static fr_arena arena;
static fr_json_source source;
static fr_json root;

static void begin(void)
{
    fr_context_begin(&context, NULL, 0);
    arena = fr_arena_make(&context);
}

static void end(void)
{
    fr_arena_release(&arena);
    ck_assert_uint_eq(context.held_bytes, 0);
}

static fr_status check_bytes(const char *text, size_t size)
{
    source = (fr_json_source){text, size, "The text", FR_ERR_MESH, "bad_text", NULL};
    return fr_json_check(&context, &source, &root);
}

static fr_status check(const char *text)
{
    return check_bytes(text, strlen(text));
}

static void assert_says(const char *words)
{
    ck_assert_str_eq(context.error.code, "bad_text");
    ck_assert_msg(strstr(context.error.message, words), "'%s' lacks '%s'", context.error.message, words);
}

static const char *const sound[] = {
    sample, "0", "-0.0e+0", " \t\r\n[ ]\n", "\xef\xbb\xbf{}", "\"\\ud83d\\ude00\"", "1e-999", "[{\"a\":1},{\"a\":1}]"};

START_TEST(takes_what_the_standard_allows)
{
    fr_json_tree tree;
    ck_assert_int_eq(check(sound[_i]), FR_OK);
    ck_assert_int_eq(fr_json_parse(&context, root, &tree), FR_OK);
    ck_assert_uint_gt(context.held_bytes, sizeof(cJSON));
    fr_json_release(&context, &tree);
}
END_TEST

static const char *const unsound[][2] = {
    {" ", "empty"},
    {"{} x", "column 4: more text"},
    {"[1,\n 2,]", "line 2, column 4: expected a JSON value"},
    {"{\"a\":1,}", "name in double quotes"},
    {"{\"a\" 1}", "':'"},
    {"[\"\xc3\xa9\" 1]", "column 6: expected ',' or ']'"},
    {"[1}", "',' or ']'"},
    {"{\"a\":1,\"b\":{\"c\":1},\"\\u0061\":2}", "column 20: the member \"\\u0061\" is repeated"},
    {"[1e999]", "too large"},
    {"[NaN]", "finite"},
    {"01", "no JSON number"},
    {"[1.]", "no JSON number"},
    {"[-]", "no JSON number"},
    {"[1e]", "no JSON number"},
    {"\"\xc0\xaf\"", "not UTF-8"},
    {"\"a\nb\"", "control character"},
    {"\"\\u0000\"", "escape"},
    {"\"\\ud83d\"", "escape"},
    {"\"\\ude00\\ude00\"", "escape"},
    {"\"C:\\models\"", "escape"},
    {"{\"a\":[1,1", "ends too early"},
};

START_TEST(names_each_fault_and_its_place)
{
    ck_assert_int_eq(check(unsound[_i][0]), FR_ERR_MESH);
    assert_says(unsound[_i][1]);
}
END_TEST

START_TEST(limits_depth)
{
    char text[2 * FR_JSON_MOST_DEPTH + 2];
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    ck_assert_int_eq(check_bytes(text + 1, sizeof text - 2), FR_OK);
    ck_assert_int_eq(check_bytes(text, sizeof text), FR_ERR_MESH);
    assert_says("too deeply");
}
END_TEST

START_TEST(walks_in_place)
{
    ck_assert_int_eq(check(sample), FR_OK);
    fr_json rest = fr_json_member(root, "a"), item;
    const fr_json_kind kinds[] = {FR_JSON_NUMBER, FR_JSON_NUMBER, FR_JSON_ARRAY, FR_JSON_OBJECT};
    for (int i = 0; i < COUNT(kinds); i++) {
        ck_assert(fr_json_next_item(&rest, &item));
        ck_assert_int_eq(fr_json_kind_of(item), kinds[i]);
    }
    ck_assert(!fr_json_next_item(&rest, &item));
    ck_assert(fr_json_equals(fr_json_member(fr_json_member(root, "b\xc3\xa9"), "a"), "]\"}"));
    ck_assert_int_eq(fr_json_kind_of(fr_json_member(root, "d")), FR_JSON_BOOLEAN);
    ck_assert_int_eq(fr_json_kind_of(fr_json_member(root, "c")), FR_JSON_MISSING);
    ck_assert_int_eq(fr_json_kind_of(fr_json_member(fr_json_member(root, "c"), "a")), FR_JSON_MISSING);
}
END_TEST

START_TEST(decodes_strings)
{
    ck_assert_int_eq(check("\"a\\n\\/\\u00E9\\u20ac\\ud83d\\ude00\""), FR_OK);
    ck_assert_str_eq(fr_json_string(&arena, root), "a\n/\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80");
}
END_TEST

START_TEST(reads_flat_arrays_and_rows)
{
    fr_number_list numbers = {0};
    const char *texts[] = {"[ ]", "[ 0 , 1,2e0,3.0 ]", "[ [4,5] , [ 6,7 ] ]"};
    for (int i = 0; i < COUNT(texts); i++) {
        ck_assert_int_eq(check(texts[i]), FR_OK);
        ck_assert_int_eq(fr_json_numbers(&arena, &source, root, 2, 4, &numbers), FR_OK);
    }
    ck_assert_uint_eq(numbers.count, 8);
    for (size_t i = 0; i < numbers.count; i++)
        ck_assert(numbers.items[i] == (double)i);
}
END_TEST

static const char *const misshapen[][2] = {
    {"{}", "array of numbers"},          {"[1,null]", "column 4: expected a number"},
    {"[1,[2]]", "expected a number"},    {"[[1,2],[3]]", "column 8: expected an array of 2"},
    {"[[1,2],3,4]", "an array of 2"},    {"[1,2,3]", "within a group of 2"},
    {"[1,2,3,4,5,6]", "at most 4 numb"},
};

START_TEST(refuses_misshapen_arrays)
{
    fr_number_list numbers = {0};
    ck_assert_int_eq(check(misshapen[_i][0]), FR_OK);
    ck_assert_int_eq(fr_json_numbers(&arena, &source, root, 2, 4, &numbers), FR_ERR_MESH);
    assert_says(misshapen[_i][1]);
}
END_TEST

START_TEST(a_tree_must_fit_the_budget)
{
    fr_json_tree tree;
    ck_assert_int_eq(check(sample), FR_OK);
    context.call.memory_budget = 5 * sizeof(cJSON);
    ck_assert_int_eq(fr_json_parse(&context, root, &tree), FR_ERR_MEMORY);
    ck_assert_ptr_null(tree.root);
}
END_TEST

/* Each text is a block of its exact size, so that a sanitizer sees any read past its end. */
START_TEST(whatever_passes_cjson_reads_alike)
{
    static const char marks[] = "{}[]\",:\\ u0e-.1\xc3";
    fr_random random = fr_random_make(1, "json", 0);
    int passed = 0;
    for (int round = 0; round < 20000; round++) {
        size_t size = round % 2 ? sizeof sample - 1 : 1 + fr_random_bits(&random) % (sizeof sample - 1);
        char *text = malloc(size);
        memcpy(text, sample, size);
        size_t place = fr_random_bits(&random) % size;
        text[place] = marks[fr_random_bits(&random) % (sizeof marks - 1)];
        begin();
        int members = 0;
        for (fr_json rest = fr_json_peek(text, size), name, value; fr_json_next_member(&rest, &name, &value);)
            members += !fr_json_equals(name, "absent");
        fr_json_tree tree;
        if (check_bytes(text, size) == FR_OK) {
            ck_assert_int_eq(fr_json_parse(&context, root, &tree), FR_OK);
            ck_assert_int_eq(cJSON_GetArraySize(tree.root), members);
            fr_json_release(&context, &tree);
            passed++;
        }
        free(text);
    }
    ck_assert_int_gt(passed, 500);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("json");
    TCase *tests = tcase_create("json");
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_loop_test(tests, takes_what_the_standard_allows, 0, COUNT(sound));
    tcase_add_loop_test(tests, names_each_fault_and_its_place, 0, COUNT(unsound));
    tcase_add_test(tests, limits_depth);
    tcase_add_test(tests, walks_in_place);
    tcase_add_test(tests, decodes_strings);
    tcase_add_test(tests, reads_flat_arrays_and_rows);
    tcase_add_loop_test(tests, refuses_misshapen_arrays, 0, COUNT(misshapen));
    tcase_add_test(tests, a_tree_must_fit_the_budget);
    tcase_add_test(tests, whatever_passes_cjson_reads_alike);
    suite_add_tcase(suite, tests);
    return suite;
}
