/* What parameters require of each other. */
#ifndef FR_RECIPE_RULES_H
#define FR_RECIPE_RULES_H

#include "recipe/options.h"

/* Fails at the first rule broken, naming its parameter. */
fr_status fr_rules_check(fr_context *context, const fr_options *options);

#endif
