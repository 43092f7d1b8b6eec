/* The last step of building a solid. */
#ifndef FR_MESH_RENUMBER_H
#define FR_MESH_RENUMBER_H

#include "mesh/solid.h"

/* Copies the points and rows that the triangles use into the solid's arena, in order of first use, so that a subtree's
 * data lie together. */
fr_status fr_solid_renumber(fr_context *context, fr_arena *scratch, fr_solid *solid);

#endif
