/* What a result's format cannot keep of a model's look. */
#ifndef FR_WRITE_LOSSES_H
#define FR_WRITE_LOSSES_H

#include "mesh/result.h"

/* Warns with `dropped_attributes` and `dropped_materials`. `is_styled` says that the options ask for an interior. */
fr_status fr_losses_warn(fr_result *result, bool is_styled);

#endif
