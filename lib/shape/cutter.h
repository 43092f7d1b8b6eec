/* The mesh that `cutter` names, made ready to divide a solid. */
#ifndef FR_SHAPE_CUTTER_H
#define FR_SHAPE_CUTTER_H

#include "mesh/fragment.h"
#include "pattern/pattern.h"

#define FR_MOST_CUTTER_PARTS 10000

typedef struct fr_cutter {
    /* What each part has within the solid's bounds, on the solid's lattice, the smallest part first. Only points and
     * triangles count, and `cell`, which is the part's number. */
    fr_fragment_list parts;
    size_t part_count; /* With those that lie outside. */
    double error;      /* How far rounding may have moved a point, in the solid's steps. */
} fr_cutter;

fr_status fr_cutter_read(const fr_setting *setting, fr_arena *arena, fr_cutter *cutter);

/* Fails with `pattern_misses`. */
fr_status fr_cutter_refuse_miss(const fr_setting *setting);

#endif
