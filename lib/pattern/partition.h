/* The cells into which planes divide a box, as the leaves of a tree of splits.
 *
 * A plane splits a region only if it leaves more than a tolerance on both sides. So planes that coincide but for
 * rounding count once, and those that share a line or a point but for rounding leave no sliver there. */
#ifndef FR_PATTERN_PARTITION_H
#define FR_PATTERN_PARTITION_H

#include "cell/cell.h"

typedef struct fr_region {
    uint32_t parent;
    uint32_t plane; /* That splits it, or FR_NONE in a leaf. */
    uint32_t first; /* The child inside the plane, which is odd and followed by the other; in a leaf, its number. */
} fr_region;

/* Zero it and set the first three. It must always grow in the same arena. */
typedef struct fr_partition {
    const fr_plane *planes; /* Earlier ones split first; a random order keeps the tree shallow. */
    fr_bounds box;          /* In whole units. */
    double tolerance;
    FR_LIST(fr_region) regions;
    FR_LIST(uint32_t) leaves;
} fr_partition;

/* Starts afresh with the first `plane_count` planes. It stops, unfinished, with more than `most` leaves. */
fr_status fr_partition_split(fr_partition *partition, fr_arena *arena, size_t plane_count, size_t most);

/* The `build` of fr_cells, for a partition as `maker`. */
fr_status fr_partition_build(const void *maker, uint32_t number, fr_cell *cell);

#endif
