/* What cut faces take from the material that `interior_material` names, and what a format cannot show. */
#ifndef FR_WRITE_INTERIOR_H
#define FR_WRITE_INTERIOR_H

#include "mesh/result.h"

/* The model's material that cut faces copy, or FR_NONE. */
uint32_t fr_interior_source(const fr_result *result);

/* The mean vertex colour of that material's corners, or white. */
void fr_interior_vertex_color(const fr_result *result, float color[4]);

/* For the start of a job: refuses a name that no material has, and warns of what the result's format leaves out. */
fr_status fr_look_check(fr_context *context, fr_result *result);

#endif
