/* Makes a solid out of closed triangles on a lattice. */
#ifndef FR_MESH_BODIES_H
#define FR_MESH_BODIES_H

#include "mesh/shells.h"

/* Takes a solid that has only its arena, model, lattice, points, attributes and triangles. The three lists are just
 * read, and may lie in any arena: copies in the tree's order, in the solid's own arena, replace them. It fills in the
 * bodies, nodes, bounds, volume and area.
 *
 * Each shell with a volume above 0 becomes a body, and each cavity joins its host. The other shells are left out with a
 * warning. A solid with no volume is FR_ERR_MESH. Polls report the current phase of the call. */
fr_status fr_bodies_build(fr_context *context, fr_solid *solid, const fr_shells *shells);

#endif
