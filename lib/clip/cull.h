/* Culling: finds, in floats, the triangles under a node that are clearly inside or outside a cell. The margin covers
 * all rounding, so it always agrees with the exact tests. */
#ifndef FR_CLIP_CULL_H
#define FR_CLIP_CULL_H

#include "base/sort.h"
#include "cell/outline.h"
#include "clip/snapped.h"

#define FR_CULL_FACES 32

/* A node or a triangle, with a bit for each listed face that it is not plainly behind. */
typedef struct fr_candidate {
    uint32_t index, faces;
} fr_candidate;

/* Zero it and set the first three members; it can then be used any number of times. */
typedef struct fr_culler {
    const fr_snapped *snapped;
    const fr_outline *outline;
    double margin;                    /* In grid units. What is this near a face counts as straddling it. */
    FR_LIST(fr_candidate) nodes;      /* Wide ones. */
    FR_LIST(fr_keyed) leaves;         /* Each has its node as the key, and its faces as the index. */
    FR_LIST(uint32_t) inside;         /* Triangles. */
    FR_LIST(fr_candidate) straddling; /* Triangles. Those in neither list are outside the cell. */
} fr_culler;

static inline bool fr_can_cull(const fr_snapped *snapped, uint32_t node, size_t face_count)
{
    return face_count <= FR_CULL_FACES && snapped->wide_of[node] != FR_NONE;
}

/* Fills the lists of triangles from a node that is behind all the cell's faces but the `faces` listed. */
fr_status fr_cull(fr_culler *culler, uint32_t node, const uint32_t *faces, size_t face_count);

#endif
