/* The checks that every job makes of its own fragments. */
#ifndef FR_CLIP_CHECK_H
#define FR_CLIP_CHECK_H

#include "mesh/result.h"

/* Fails unless every directed edge has its opposite. Each stage that gives a fragment new triangles calls it. */
fr_status fr_check_closed(fr_context *context, const fr_fragment *fragment);

/* Fails unless the volumes differ by at most `slack`. */
fr_status fr_check_volume(fr_context *context, double volume, double expected, double slack);

/* The volume and the area of a cell's part of the solid, with its dust and the fins that cancelled, which another cut
 * may leave standing. The area is as fr_mass_area estimates it. */
typedef struct fr_cell_measures {
    double volume, area;
} fr_cell_measures;

/* Fails unless a cell lost no more of `whole` than walls that moved in by at most `depth` can take. What is left is
 * the fragments, and `kept_volume` with the dust. All is in lattice steps. */
fr_status fr_check_gap(fr_context *context, fr_cell_measures whole, const fr_fragment *fragments, size_t count,
                       double kept_volume, double depth, double rounding);

/* Fails unless the change of volume is within what cuts that moved by at most `height` can sweep. If the solid
 * `was_bent`, the outer faces have moved too. */
fr_status fr_check_roughened(fr_context *context, const fr_fragment *flat, const fr_fragment *rough, double height,
                             double step, bool was_bent);

/* Fails unless the final fragments of each level, with its ledger, add up to the level before or to the solid. */
fr_status fr_check_levels(fr_context *context, const fr_result *result);

#endif
