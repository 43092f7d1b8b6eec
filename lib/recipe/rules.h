/* What parameters require of each other. */
#ifndef FR_RECIPE_RULES_H
#define FR_RECIPE_RULES_H

#include "recipe/options.h"

/* Fails at the first rule broken, naming its parameter. `given` has a flag for each row of the table of parameters. */
fr_status fr_rules_check(fr_context *context, const fr_options *options, const bool *given);

#endif
