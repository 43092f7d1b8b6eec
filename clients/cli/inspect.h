/* fracture inspect: what is wrong with a model, and what repair would do. */
#ifndef CLI_INSPECT_H
#define CLI_INSPECT_H

#include "command.h"

bool inspect_run(const command *asked, failure *error);

#endif
