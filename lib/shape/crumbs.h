/* A crumb is a fragment that is too light beside the others to be a rigid body. */
#ifndef FR_SHAPE_CRUMBS_H
#define FR_SHAPE_CRUMBS_H

#include "mesh/result.h"
#include "pattern/pattern.h"

#define FR_CRUMB_SHARE 0.001 /* Of the mean mass. */

/* Appends the mass of each fragment. */
fr_status fr_masses_add(fr_arena *arena, const fr_result *result, const fr_fragment_list *fragments,
                        fr_number_list *masses);

/* Whether one of several fragments is under `limit`. */
bool fr_has_crumb(const fr_result *result, const fr_fragment_list *fragments, double limit);

/* The mass under which a fragment is a crumb: 0.1% of the mean that the masses have once the crumbs are joined to
 * others. It may reorder them. */
double fr_crumb_limit(double *masses, size_t count);

/* Joins each crumb of the linked fragments, and each that is under `least_mass`, to a fragment that it touches or else
 * the nearest. They stay linked. It may end the current phase of the call. */
fr_status fr_crumbs_join(const fr_setting *setting, fr_arena *scratch, double least_mass, fr_fragment_list *fragments);

#endif
