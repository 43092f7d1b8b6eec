/* The API's description, as the daemon carries it, states the library's own table of parameters. */
#include <cjson/cJSON.h>

#include "support/buffer.h"
#include "support/suite.h"

extern const unsigned char openapi_json[];
extern const size_t openapi_json_size;

static const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
    ck_assert_msg(found, "api/openapi.yaml lacks `%s`", name);
    return found;
}

START_TEST(the_description_agrees_with_the_library)
{
    test_buffer text = {0};
    fr_sink sink = test_buffer_sink(&text);
    ck_assert_int_eq(fr_parameters_describe(&sink, NULL), FR_OK);
    cJSON *table = cJSON_Parse(text.bytes);
    cJSON *api = cJSON_ParseWithLength((const char *)openapi_json, openapi_json_size);

    const cJSON *described = member(member(member(member(api, "components"), "schemas"), "Parameters"), "properties");
    ck_assert_msg(cJSON_Compare(table, described, true), "api/openapi.yaml has other parameters: run `make openapi`.");
    ck_assert_str_eq(cJSON_GetStringValue(member(member(api, "info"), "version")), FR_VERSION);

    cJSON_Delete(api);
    cJSON_Delete(table);
    test_buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("openapi");
    TCase *parameters = tcase_create("parameters");
    tcase_add_test(parameters, the_description_agrees_with_the_library);
    suite_add_tcase(suite, parameters);
    return suite;
}
