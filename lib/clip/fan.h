/* Most caps are a loop that a single corner can see all of, and most others a few short loops. Those are fans, or are
 * taken ear by ear, and need no sweep. This stands beside the general triangulator because both cells at a wall get the
 * same fan from it, and it is faster. */
#ifndef FR_CLIP_FAN_H
#define FR_CLIP_FAN_H

#include "clip/draft.h"
#include "geometry/planar.h"

/* Zero it once; it takes its memory from the draft's arena. */
typedef struct fr_fan {
    FR_LIST(uint32_t) successors; /* By the draft's vertex. */
    FR_LIST(uint32_t) ring;
    FR_LIST(fr_vec2) places;
} fr_fan;

/* Fills the edges, and sets `done`, if they are separate loops without holes, and simple enough. The draft must have
 * room. */
fr_status fr_fan_try(fr_fan *fan, fr_draft *draft, fr_projection view, double sliver, const fr_directed_edge *edges,
                     size_t edge_count, bool *done);

/* Adds a convex ring of vertices to the draft's latest cut. The draft must have room. */
void fr_fan_add_convex(fr_draft *draft, const uint32_t *ring, size_t count);

#endif
