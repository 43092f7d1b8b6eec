/* Every fuzz target. */
#ifndef FUZZ_TARGETS_H
#define FUZZ_TARGETS_H

#include "fbx_target.h"
#include "geometry_target.h"
#include "image_target.h"
#include "request_target.h"
#include "store_target.h"
#include "text_target.h"

#endif
