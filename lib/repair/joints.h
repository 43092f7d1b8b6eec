/* A joint is all the edges between the same two points, whichever way they run. */
#ifndef FR_REPAIR_JOINTS_H
#define FR_REPAIR_JOINTS_H

#include "mesh/edges.h"

typedef struct fr_joints {
    uint32_t count;
    uint32_t *of_edge;
    uint32_t *edges;  /* Joint by joint, each in rising order. */
    uint32_t *starts; /* Where each joint begins in `edges`, and one more for the end. */
} fr_joints;

fr_status fr_joints_find(fr_arena *arena, const fr_solid *solid, fr_joints *joints);

static inline uint32_t fr_joint_size(const fr_joints *joints, uint32_t joint)
{
    return joints->starts[joint + 1] - joints->starts[joint];
}

static inline const uint32_t *fr_joint_edges(const fr_joints *joints, uint32_t joint)
{
    return joints->edges + joints->starts[joint];
}

#endif
