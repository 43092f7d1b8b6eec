/* Each body's BVH again, with eight children to a node, whose boxes the culler tests at once. */
#ifndef FR_CLIP_WIDE_NODES_H
#define FR_CLIP_WIDE_NODES_H

#include "clip/snapped.h"

/* Each lane is a child. A spare lane has a box that meets nothing. */
struct fr_wide_node {
    float middles[3][FR_FLOAT_LANES], halves[3][FR_FLOAT_LANES]; /* Rounded, and axis by axis. */
    uint32_t nodes[FR_FLOAT_LANES];                              /* The solid's. */
    uint32_t wide[FR_FLOAT_LANES];                               /* FR_NONE unless the child has children here. */
};

/* Sets the `wide_nodes`, `wide_of` and `most_unsorted` of `snapped`, which has its swept boxes. */
fr_status fr_wide_nodes_make(fr_snapped *snapped, fr_arena *arena, size_t cell_count);

#endif
