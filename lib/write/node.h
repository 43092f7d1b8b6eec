/* What every format says about a fragment besides its triangles. */
#ifndef FR_WRITE_NODE_H
#define FR_WRITE_NODE_H

#include "base/output.h"
#include "mesh/result.h"

/* More than a float holds, and more than the lattice can vouch for. */
#define FR_MEASURE_DIGITS 9

/* The centre of mass, in world space. */
static inline fr_vec3 fr_node_pivot(const fr_result *result, size_t fragment)
{
    return fr_lattice_to_world(&result->solid->lattice, fr_point_vector(result->fragments.items[fragment].pivot));
}

/* Without quotes; it needs no escapes. */
void fr_node_write_name(size_t fragment, fr_output *output);

/* These write members of a JSON object, with no comma before or after. */
void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_mass(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output);

#endif
