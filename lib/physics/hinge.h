/* Chains of hinges that lead from the centre out to anchored fragments. */
#ifndef FR_PHYSICS_HINGE_H
#define FR_PHYSICS_HINGE_H

#include "mesh/result.h"

/* Fills in the hinges, by rising fragment, and anchors the fragments at which chains end. No chain is a cycle and none
 * ends at debris. A positive turn about a hinge's axis lifts its fragment toward the job's `axis`. */
fr_status fr_hinges_find(fr_result *result);

/* Lists the indices of the hinges so that each comes before the one that it hangs on. NULL if there is no memory. */
uint32_t *fr_hinges_order(fr_arena *arena, const fr_result *result);

/* The part of `offset` that is square to the unit vector `axis`. */
static inline fr_vec3 fr_across(fr_vec3 offset, fr_vec3 axis)
{
    return fr_vec3_step(offset, axis, -fr_vec3_dot(offset, axis));
}

static inline fr_vec3 fr_result_pivot(const fr_result *result, size_t fragment)
{
    return fr_lattice_to_world(&result->solid->lattice, fr_point_vector(result->fragments.items[fragment].pivot));
}

#endif
