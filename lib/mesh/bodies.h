/* Makes a solid out of closed triangles on a lattice. */
#ifndef FR_MESH_BODIES_H
#define FR_MESH_BODIES_H

#include "mesh/solid.h"

/* Takes a solid that has only its arena, model, lattice, points, attributes and triangles. The three lists are just
 * read, and may lie in any arena: copies in the tree's order, in the solid's own arena, replace them. It fills in the
 * bodies, nodes, bounds, volume and area.
 *
 * `opposites` is from fr_edges_pair, or NULL to have them found. Shells that enclose nothing are left out with a
 * warning. An inverted shell that nothing surrounds is FR_ERR_MESH, as is a solid with no volume. Polls report the
 * current phase of the call. */
fr_status fr_bodies_build(fr_context *context, fr_solid *solid, const uint32_t *opposites);

#endif
