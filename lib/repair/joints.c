#include "repair/joints.h"

static uint32_t joint_point(const fr_solid *solid, uint32_t edge, bool is_high)
{
    return fr_edge_rises(solid, edge) == is_high ? fr_edge_end(solid, edge) : fr_edge_point(solid, edge);
}

/* A stable sort by one of the edges' points. `places` has room for each point. */
static void sort_edges(const fr_solid *solid, bool by_high, const uint32_t *from, uint32_t *to, uint32_t *places)
{
    uint32_t count = 3 * (uint32_t)solid->triangles.count, total = 0;
    for (size_t p = 0; p < solid->points.count; p++)
        places[p] = 0;
    for (uint32_t edge = 0; edge < count; edge++)
        places[joint_point(solid, edge, by_high)]++;
    for (size_t p = 0; p < solid->points.count; p++) {
        total += places[p];
        places[p] = total - places[p];
    }
    for (uint32_t i = 0; i < count; i++)
        to[places[joint_point(solid, from[i], by_high)]++] = from[i];
}

fr_status fr_joints_find(fr_arena *arena, const fr_solid *solid, fr_joints *joints)
{
    uint32_t count = 3 * (uint32_t)solid->triangles.count;
    uint32_t *places = fr_arena_array(arena, solid->points.count, sizeof *places);
    *joints = (fr_joints){.of_edge = fr_arena_array(arena, count, sizeof(uint32_t))};
    joints->edges = fr_arena_array(arena, count, sizeof(uint32_t));
    joints->starts = fr_arena_array(arena, count + 1, sizeof(uint32_t));
    if (!places || !joints->of_edge || !joints->edges || !joints->starts)
        return FR_ERR_MEMORY;
    for (uint32_t edge = 0; edge < count; edge++)
        joints->edges[edge] = edge;
    sort_edges(solid, true, joints->edges, joints->of_edge, places);
    FR_TRY(fr_context_check(arena->context));
    sort_edges(solid, false, joints->of_edge, joints->edges, places);
    uint64_t latest = 0;
    for (uint32_t i = 0; i < count; i++) {
        FR_TRY(fr_context_tick(arena->context, i, SIZE_MAX));
        uint32_t edge = joints->edges[i];
        uint64_t ends = (uint64_t)joint_point(solid, edge, false) << 32 | joint_point(solid, edge, true);
        if (ends != latest)
            joints->starts[joints->count++] = i;
        latest = ends;
        joints->of_edge[edge] = joints->count - 1;
    }
    joints->starts[joints->count] = count;
    return FR_OK;
}
