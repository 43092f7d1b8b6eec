#include "geometry/edges.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "geometry/one_ring.h"

#define STARTS_GROUP (1U << 31)

/* A point's places in the two counting sorts. */
typedef struct point_run {
    uint32_t as_lower, as_higher; /* Where the next edge goes that has it as its lower or its higher point. */
    uint32_t latest_higher;
} point_run;

/* A triangle, seen along one of its edges. */
typedef struct fr_radial_face {
    int64_t x, y;
    uint32_t edge;
    bool closes; /* Whether the material lies clockwise of it. */
} radial_face;

static void place_runs(fr_indexed_mesh mesh, point_run *runs)
{
    for (size_t t = 0; t < mesh.triangle_count; t++)
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            uint32_t from = mesh.corners[mesh.stride * t + k], to = mesh.corners[mesh.stride * t + (k + 1) % 3];
            assert(from != to && from < mesh.point_count);
            runs[from < to ? from : to].as_lower++;
            runs[from < to ? to : from].as_higher++;
        }
    point_run total = {0};
    for (size_t p = 0; p < mesh.point_count; p++) {
        point_run sizes = runs[p];
        runs[p] = total;
        total.as_lower += sizes.as_lower;
        total.as_higher += sizes.as_higher;
    }
}

/* Two counting sorts: by the higher point into `spare`, which has two numbers for each edge, then by the lower. */
static fr_status sort_edges(fr_context *context, fr_indexed_mesh mesh, point_run *runs, uint32_t *spare,
                            uint32_t *edges)
{
    place_runs(mesh, runs);
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        FR_TRY(fr_context_tick(context, t, SIZE_MAX));
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t from = mesh.corners[mesh.stride * t + k], to = mesh.corners[mesh.stride * t + (k + 1) % 3];
            size_t place = runs[from < to ? to : from].as_higher++;
            spare[2 * place] = 3 * t + k;
            spare[2 * place + 1] = from < to ? from : to;
        }
    }
    for (uint32_t higher = 0, i = 0; higher < mesh.point_count; higher++) {
        FR_TRY(fr_context_tick(context, higher, SIZE_MAX));
        for (uint32_t end = runs[higher].as_higher; i < end; i++, spare += 2) {
            point_run *lower = &runs[spare[1]];
            edges[lower->as_lower++] = spare[0] | (lower->latest_higher != higher ? STARTS_GROUP : 0);
            lower->latest_higher = higher;
        }
    }
    return FR_OK;
}

fr_status fr_edges_group(fr_arena *arena, const fr_indexed_mesh *mesh, fr_edge_groups *groups)
{
    assert(mesh->triangle_count < STARTS_GROUP / 3);
    uint32_t edge_count = 3 * (uint32_t)mesh->triangle_count, count = 0;
    point_run *runs = fr_arena_zeroed(arena, mesh->point_count, sizeof *runs);
    uint32_t *edges = fr_arena_array(arena, edge_count, sizeof *edges);
    uint32_t *starts = fr_arena_array(arena, 2 * (size_t)edge_count + 1, sizeof *starts);
    if (!runs || !edges || !starts)
        return FR_ERR_MEMORY;
    FR_TRY(sort_edges(arena->context, *mesh, runs, starts, edges));
    uint32_t *of_edge = starts + edge_count + 1;
    for (uint32_t i = 0; i < edge_count; i++) {
        starts[count] = i;
        count += edges[i] / STARTS_GROUP;
        edges[i] %= STARTS_GROUP;
        of_edge[edges[i]] = count - 1;
    }
    starts[count] = edge_count;
    *groups = (fr_edge_groups){count, edges, starts, of_edge};
    return fr_context_check(arena->context);
}

fr_status fr_edges_cancel(fr_arena *scratch, const fr_indexed_mesh *mesh, uint32_t *opposites)
{
    fr_edge_groups groups;
    FR_TRY(fr_edges_group(scratch, mesh, &groups));
    for (uint32_t g = 0; g < groups.count; g++) {
        /* The group's unpaired edges, which all run the same way, are stacked at its start. */
        uint32_t *edges = groups.edges + groups.starts[g], waiting = 0;
        for (uint32_t i = 0; i < fr_group_size(&groups, g); i++) {
            opposites[edges[i]] = FR_NONE;
            if (waiting && fr_corner_point(mesh, edges[waiting - 1]) != fr_corner_point(mesh, edges[i]))
                fr_edges_join(opposites, edges[i], edges[--waiting]);
            else
                edges[waiting++] = edges[i];
        }
    }
    return FR_OK;
}

static radial_face face_of(const fr_indexed_mesh *mesh, uint32_t edge)
{
    uint32_t from = fr_corner_point(mesh, edge), to = fr_corner_point(mesh, fr_edge_next(edge));
    fr_vec3 start = fr_point_vector(mesh->points[from < to ? from : to]);
    fr_vec3 along = fr_vec3_sub(fr_point_vector(mesh->points[from < to ? to : from]), start);
    fr_vec3 out = fr_vec3_sub(fr_point_vector(mesh->points[fr_corner_point(mesh, fr_edge_previous(edge))]), start);
    fr_vec3 normal = fr_vec3_cross(along, out); /* Exact: it has 50 bits. */
    int axis = fr_vec3_dominant(along);
    int64_t x = (int64_t)normal.at[(axis + 1) % 3], y = (int64_t)normal.at[(axis + 2) % 3];
    return (radial_face){x || y ? x : 1, along.at[axis] < 0 ? -y : y, edge, from < to};
}

/* Counter-clockwise. Of two faces that touch, the one that ends its material comes first. */
static int compare_faces(const void *left, const void *right)
{
    const radial_face *a = left, *b = right;
    int a_below = a->y < 0 || (a->y == 0 && a->x < 0), b_below = b->y < 0 || (b->y == 0 && b->x < 0);
    if (a_below != b_below)
        return a_below - b_below;
    __int128 turn = (__int128)a->x * b->y - (__int128)a->y * b->x;
    if (turn != 0)
        return turn > 0 ? -1 : 1;
    if (a->closes != b->closes)
        return a->closes ? -1 : 1;
    /* Reversed for those that close, so that doubled shells nest like brackets. */
    return ((a->edge > b->edge) - (a->edge < b->edge)) * (a->closes ? -1 : 1);
}

fr_status fr_edges_pair_radially(fr_radial_sort *sort, const fr_indexed_mesh *mesh, const uint32_t *edges, size_t count,
                                 uint32_t *opposites)
{
    size_t open_count = 0;
    if (count < 2)
        return FR_OK;
    if (!fr_list_reserve(sort->arena, &sort->faces, count) || !fr_list_reserve(sort->arena, &sort->open, count))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        assert(opposites[edges[i]] == FR_NONE);
        sort->faces.items[i] = face_of(mesh, edges[i]);
    }
    qsort(sort->faces.items, count, sizeof(radial_face), compare_faces);
    /* The second lap closes the material that spans the starting direction. */
    for (int lap = 0; lap < 2; lap++)
        for (size_t i = 0; i < count; i++) {
            const radial_face *face = &sort->faces.items[i];
            if (face->closes && open_count && opposites[face->edge] == FR_NONE)
                fr_edges_join(opposites, face->edge, sort->open.items[--open_count]);
            else if (!face->closes && lap == 0)
                sort->open.items[open_count++] = face->edge;
        }
    return FR_OK;
}

static fr_status pair_groups(fr_arena *scratch, fr_indexed_mesh mesh, uint32_t *opposites, fr_edge_census *census)
{
    fr_edge_groups groups;
    fr_radial_sort sort = {.arena = scratch};
    FR_TRY(fr_edges_group(scratch, &mesh, &groups));
    memset(opposites, 0xff, 3 * mesh.triangle_count * sizeof *opposites);
    for (uint32_t g = 0; g < groups.count; g++) {
        FR_TRY(fr_context_tick(scratch->context, g, groups.count));
        const uint32_t *edges = fr_group_edges(&groups, g);
        uint32_t size = fr_group_size(&groups, g);
        if (size == 2 && fr_corner_point(&mesh, edges[0]) != fr_corner_point(&mesh, edges[1])) {
            fr_edges_join(opposites, edges[0], edges[1]);
            continue;
        }
        FR_TRY(fr_edges_pair_radially(&sort, &mesh, edges, size, opposites));
        census->is_non_manifold |= size > 1;
        for (uint32_t i = 0; i < size; i++)
            census->is_open |= opposites[edges[i]] == FR_NONE;
    }
    return FR_OK;
}

fr_status fr_edges_survey(fr_context *context, const fr_indexed_mesh *mesh, uint32_t *opposites, fr_edge_census *census)
{
    fr_arena scratch = fr_arena_make(context);
    fr_one_ring_verdict verdict;
    fr_status status = fr_one_ring_pair(&scratch, mesh, opposites, &verdict);
    fr_arena_release(&scratch);
    *census = (fr_edge_census){.is_open = verdict == FR_ONE_RING_OPEN};
    if (status == FR_OK && verdict == FR_ONE_RING_UNFIT)
        status = pair_groups(&scratch, *mesh, opposites, census);
    fr_arena_release(&scratch);
    return status;
}

uint32_t fr_fans_number(const uint32_t *opposites, size_t corner_count, uint32_t *fans)
{
    uint32_t count = 0;
    memset(fans, 0xff, corner_count * sizeof *fans);
    for (uint32_t first = 0; first < corner_count; first++) {
        if (fans[first] != FR_NONE)
            continue;
        for (uint32_t corner = first; fans[corner] == FR_NONE; corner = fr_edge_next(opposites[corner]))
            fans[corner] = count;
        count++;
    }
    return count;
}

/* Walks round all points in lockstep, so that no step waits for the one before, and counts the corners that it meets.
 */
bool fr_fans_are_single(const fr_indexed_mesh *mesh, const uint32_t *opposites, uint32_t *spare)
{
    size_t count = mesh->point_count, met = 0;
    uint32_t *starts = spare, *places = spare + count;
    memset(starts, 0xff, count * sizeof *starts);
    const uint32_t *corners = mesh->corners;
    for (uint32_t t = 0; t < mesh->triangle_count; t++, corners += mesh->stride)
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++)
            starts[corners[k]] = 3 * t + k;
    for (size_t p = 0; p < count; p++)
        if ((places[p] = starts[p]) == FR_NONE)
            return false;
    for (size_t left; count; count = left) {
        met += count;
        left = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t start = starts[i], after = opposites[places[i]] + 1, place = after - 3 * (after % 3 == 0);
            starts[left] = start;
            places[left] = place;
            left += place != start;
        }
    }
    return met == 3 * mesh->triangle_count;
}
