/* Volumes of cells, found slowly and in another way than the clipper's. */
#ifndef TEST_SUPPORT_REFERENCE_H
#define TEST_SUPPORT_REFERENCE_H

#include "support/shapes.h"

/* How much of the closed `mesh` is nearest to `sites[cell]`. Of equal sites the first has it all. */
double test_cell_volume(const test_points *mesh, const fr_vec3 *sites, size_t site_count, size_t cell);

#endif
