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

/* A point of the fragment's collider, relative to the pivot. */
void fr_node_collider_point(const fr_result *result, size_t fragment, uint32_t point, float position[3]);

/* A JSON array of rounded numbers. */
void fr_node_write_measures(const double *values, size_t count, fr_output *output);

/* Without quotes; it needs no escapes. */
void fr_node_write_name(size_t fragment, fr_output *output);

/* These write members of a JSON object, with no comma before or after. */
void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_mass(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output);

#endif
