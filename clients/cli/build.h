/* fracture build: all the assets of a manifest, in parallel. */
#ifndef CLI_BUILD_H
#define CLI_BUILD_H

#include "command.h"

bool build_run(const command *asked, failure *error);

#endif
