/* Recipes from and to text. */
#ifndef TEST_SPELLING_H
#define TEST_SPELLING_H

#include "support/buffer.h"

/* Sets each part of `name=value&name=value`, which has no escapes. */
fr_status test_recipe_set_query(fr_recipe *recipe, const char *query, fr_error *error);

/* Makes a finished recipe from a JSON object or a query. The caller frees it, after a failure too. */
fr_status test_recipe_parse(const fr_call *call, const char *text, fr_recipe **recipe, fr_error *error);

/* Writes the report's `params` to the buffer and returns its text. */
const char *test_recipe_report(const fr_recipe *recipe, test_buffer *buffer);

#endif
