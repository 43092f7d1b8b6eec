/* What parameters require of each other. */
#ifndef FR_RECIPE_RULES_H
#define FR_RECIPE_RULES_H

#include "recipe/table.h"

/* Fails at the first rule broken, naming its parameter. */
fr_status fr_rules_check(fr_context *context, const fr_options *options);

/* Whether a preset may set this parameter: no values conflict, and it has an effect. */
bool fr_rules_admit(const fr_options *options, const fr_parameter *parameter);

#endif
