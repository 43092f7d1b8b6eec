/* A convex collider for each fragment. */
#ifndef FR_PHYSICS_COLLIDER_H
#define FR_PHYSICS_COLLIDER_H

#include "mesh/result.h"

/* Sets each fragment's `collider`, from at most `hull_vertices` of its points. That of a convex fragment may share
 * its points and triangles, unless `roughness` is about to change them. It runs as the current phase of the call. */
fr_status fr_colliders_make(fr_arena *arena, const fr_options *options, fr_fragment *fragments, size_t count);

#endif
