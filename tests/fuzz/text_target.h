/* The fuzz targets for numbers and JSON, which other libraries must read the same way. */
#ifndef FUZZ_TEXT_TARGET_H
#define FUZZ_TEXT_TARGET_H

#include <math.h>

#include "base/decimal.h"
#include "base/json.h"
#include "target.h"

/* A number is what strtod makes of it, and is printed so that it reads back. */
static inline void fuzz_numbers(const uint8_t *bytes, size_t size)
{
    const char *text = (const char *)bytes;
    double value, again;
    const char *end = fr_number_parse(text, text + size, &value);
    if (!end)
        return;
    char *copy = strndup(text, (size_t)(end - text)), *copy_end;
    FUZZ_REQUIRE(copy && strtod(copy, &copy_end) == value && !*copy_end);
    free(copy);
    if (value <= 0 || isinf(value))
        return;
    char printed[FR_DECIMAL_SIZE];
    end = printed + fr_decimal_print(fr_decimal_of_double(value), printed);
    FUZZ_REQUIRE(fr_number_parse(printed, end, &again) == end && again == value);
}

/* NOLINTNEXTLINE(misc-no-recursion): a checked text is at most FR_JSON_MOST_DEPTH deep. */
static inline void fuzz_compare_json(fr_json value, const cJSON *tree)
{
    fr_json_kind kind = fr_json_kind_of(value);
    FUZZ_REQUIRE((kind == FR_JSON_STRING) == (bool)cJSON_IsString(tree));
    FUZZ_REQUIRE(kind != FR_JSON_STRING || fr_json_equals(value, tree->valuestring));
    const cJSON *child = tree->child;
    fr_json name, item;
    while (kind == FR_JSON_OBJECT ? fr_json_next_member(&value, &name, &item)
                                  : kind == FR_JSON_ARRAY && fr_json_next_item(&value, &item)) {
        FUZZ_REQUIRE(child && (kind == FR_JSON_ARRAY || fr_json_equals(name, child->string)));
        fuzz_compare_json(item, child);
        child = child->next;
    }
    FUZZ_REQUIRE(!child);
}

/* A walk through a checked text meets what cJSON finds in it. */
static inline void fuzz_json(const uint8_t *bytes, size_t size)
{
    fr_json_source source = {(const char *)bytes, size, "The input", FR_ERR_PARAMETER, "bad_json", NULL};
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_json root;
    fr_status status = fr_json_check(&context, &source, &root);
    if (status == FR_OK) {
        fr_json_tree tree;
        FUZZ_REQUIRE(fr_json_parse(&context, root, &tree) == FR_OK);
        fuzz_compare_json(root, tree.root);
        fr_json_release(&context, &tree);
    }
    (void)fuzz_passed(status, &context.error);
}

#endif
