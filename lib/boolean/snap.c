/* The edits of a mesh before and after its arrangement. Each keeps it closed. */
#include "base/union_find.h"
#include "boolean/arrangement.h"

#define MOST_ROUNDS 12
#define DROPPED (FR_NONE - 2) /* As a triangle's material. */

typedef struct snapper {
    fr_arena *arena, *lasting;
    fr_solid *solid, *mesh;
    bool *is_touched; /* For each triangle, in this round. */
    bool has_changed;
    size_t unsettled_count; /* No triangle after so many has a short edge or is a sliver, unless a point moves. */
} snapper;

static inline double squared_length(const fr_solid *mesh, uint32_t a, uint32_t b)
{
    fr_vec3 offset = fr_vec3_sub(fr_point_vector(mesh->points.items[a]), fr_point_vector(mesh->points.items[b]));
    return fr_vec3_dot(offset, offset);
}

static uint32_t apex_of(const fr_solid *mesh, uint32_t edge)
{
    return fr_edge_point(mesh, fr_edge_previous(edge));
}

/* Divides an edge's triangle at a point that lies `along` the edge. The triangle keeps the edge's first part, and
 * `second` gets the rest, with its corners in the same places. */
static fr_status split_triangle(snapper *work, uint32_t edge, uint32_t point, double along, fr_triangle *second)
{
    fr_triangle *first = &work->mesh->triangles.items[edge / 3];
    uint32_t from = edge % 3, to = (edge + 1) % 3, row;
    double weights[3] = {0};
    weights[from] = 1 - along;
    weights[to] = along;
    FR_TRY(fr_solid_add_blend(work->lasting, work->solid, first->rows, weights, &row));
    *second = *first;
    first->points[to] = second->points[from] = point;
    first->rows[to] = second->rows[from] = row;
    return FR_OK;
}

/* Drops the triangles of a group of edges that lie back to back. */
static void cancel_pairs(snapper *work, const uint32_t *edges, uint32_t count)
{
    fr_triangle *triangles = work->mesh->triangles.items;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = i + 1; j < count && j < i + 16 && !work->is_touched[edges[i] / 3]; j++) {
            uint32_t a = edges[i], b = edges[j];
            if (work->is_touched[b / 3] || apex_of(work->mesh, a) != apex_of(work->mesh, b) ||
                fr_edge_point(work->mesh, a) == fr_edge_point(work->mesh, b))
                continue;
            triangles[a / 3].material = triangles[b / 3].material = DROPPED;
            work->is_touched[a / 3] = work->is_touched[b / 3] = work->has_changed = true;
        }
}

static void drop_triangles(fr_solid *mesh)
{
    size_t kept = 0;
    for (size_t t = 0; t < mesh->triangles.count; t++) {
        const uint32_t *at = mesh->triangles.items[t].points;
        if (mesh->triangles.items[t].material != DROPPED && at[0] != at[1] && at[1] != at[2] && at[2] != at[0])
            mesh->triangles.items[kept++] = mesh->triangles.items[t];
    }
    mesh->triangles.count = kept;
}

/* The square of a triangle's least height. */
static inline double squared_height(const fr_solid *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    const fr_point *points = mesh->points.items;
    fr_vec3 first = fr_point_vector(points[a]);
    fr_vec3 normal =
        fr_vec3_cross(fr_vec3_sub(fr_point_vector(points[b]), first), fr_vec3_sub(fr_point_vector(points[c]), first));
    double base = fr_max(fr_max(squared_length(mesh, a, b), squared_length(mesh, b, c)), squared_length(mesh, c, a));
    return fr_vec3_dot(normal, normal) / fr_max(base, 1);
}

static bool is_sliver(const fr_solid *mesh, const uint32_t corners[3])
{
    return squared_height(mesh, corners[0], corners[1], corners[2]) <= FR_SNAP_DISTANCE * FR_SNAP_DISTANCE;
}

/* If `edge` is the long side of a sliver, the triangle across takes the sliver's apex into its side: an edge flip that
 * leaves the surface's attributes where they were. */
static fr_status flip_sliver(snapper *work, uint32_t edge, uint32_t opposite)
{
    fr_solid *mesh = work->mesh;
    if (work->is_touched[edge / 3] || work->is_touched[opposite / 3])
        return FR_OK;
    uint32_t a = fr_edge_point(mesh, edge), b = fr_edge_end(mesh, edge), c = apex_of(mesh, edge),
             d = apex_of(mesh, opposite);
    double base = squared_length(mesh, a, b), to_a = squared_length(mesh, a, c), to_b = squared_length(mesh, b, c);
    if (to_a >= base || to_b >= base || a == fr_edge_point(mesh, opposite))
        return FR_OK;
    /* Between slivers the new edge must be shorter, so that flips come to an end. */
    double least = fr_min(squared_height(mesh, b, c, d), squared_height(mesh, c, a, d));
    if (least <= squared_height(mesh, a, b, c) + 1 && squared_length(mesh, c, d) >= base)
        return FR_OK;
    work->is_touched[edge / 3] = work->is_touched[opposite / 3] = work->has_changed = true;
    return split_triangle(work, opposite, c, (base + to_b - to_a) / (2 * base), &mesh->triangles.items[edge / 3]);
}

/* `is_low` marks the slivers to flip, or is NULL for none. */
static fr_status edit_groups(snapper *work, fr_arena *scratch, const bool *is_low)
{
    fr_edge_groups groups;
    FR_TRY(fr_edges_group(scratch, FR_SOLID_MESH(work->mesh), &groups));
    work->is_touched = fr_arena_zeroed(scratch, work->mesh->triangles.count, sizeof *work->is_touched);
    if (!work->is_touched)
        return FR_ERR_MEMORY;
    for (uint32_t g = 0; g < groups.count; g++) {
        const uint32_t *edges = fr_group_edges(&groups, g);
        uint32_t count = fr_group_size(&groups, g);
        cancel_pairs(work, edges, count);
        for (uint32_t i = 0; is_low && i < count && i < 8; i++)
            for (uint32_t j = 0; is_low[edges[i] / 3] && j < count && j < 8; j++)
                FR_TRY(flip_sliver(work, edges[i], edges[j]));
    }
    drop_triangles(work->mesh);
    return FR_OK;
}

/* Only new points move. Returns whether any did. */
static bool collapse_short_edges(const snapper *work, const bool *is_new, uint32_t *targets, bool *is_edited)
{
    const fr_solid *mesh = work->mesh;
    bool has_moved = false;
    for (size_t t = 0; t < work->unsettled_count; t++)
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            uint32_t from = fr_union_find_root(targets, mesh->triangles.items[t].points[k]);
            uint32_t to = fr_union_find_root(targets, mesh->triangles.items[t].points[(k + 1) % 3]);
            if (squared_length(mesh, from, to) <= FR_SNAP_DISTANCE * FR_SNAP_DISTANCE && from != to && is_new[from]) {
                targets[from] = to;
                has_moved = is_edited[to] = true;
            }
        }
    return has_moved;
}

/* Takes the corners of the first `count` triangles to their targets, and marks those of slivers. */
static void mark_slivers(const snapper *work, size_t count, uint32_t *targets, bool *is_edited)
{
    for (size_t t = 0; t < count; t++) {
        uint32_t *at = work->mesh->triangles.items[t].points;
        if (t >= work->unsettled_count && targets[at[0]] == at[0] && targets[at[1]] == at[1] && targets[at[2]] == at[2])
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            at[k] = fr_union_find_root(targets, at[k]);
        if (at[0] != at[1] && at[1] != at[2] && at[2] != at[0] && is_sliver(work->mesh, at))
            is_edited[at[0]] = is_edited[at[1]] = is_edited[at[2]] = true;
    }
}

/* Moves the triangles that have a marked corner to the front, and counts them. */
static size_t gather(fr_triangle *triangles, size_t count, const bool *is_marked)
{
    size_t gathered = 0;
    for (size_t t = 0; t < count; t++) {
        fr_triangle triangle = triangles[t];
        if (is_marked[triangle.points[0]] || is_marked[triangle.points[1]] || is_marked[triangle.points[2]]) {
            triangles[t] = triangles[gathered];
            triangles[gathered++] = triangle;
        }
    }
    return gathered;
}

/* Only the triangles around slivers and merged points need their edges paired. */
static fr_status snap_round(snapper *work, fr_arena *scratch, const bool *is_new, uint32_t *targets)
{
    fr_solid *mesh = work->mesh;
    bool *is_edited = fr_arena_zeroed(scratch, mesh->points.count, sizeof *is_edited);
    bool *is_low = fr_arena_array(scratch, mesh->triangles.count, sizeof *is_low);
    if (!is_edited || !is_low)
        return FR_ERR_MEMORY;
    bool has_moved = collapse_short_edges(work, is_new, targets, is_edited);
    mark_slivers(work, has_moved ? mesh->triangles.count : work->unsettled_count, targets, is_edited);
    if (has_moved)
        drop_triangles(mesh);
    size_t count = mesh->triangles.count, near = gather(mesh->triangles.items, count, is_edited);
    for (size_t t = 0; t < near; t++)
        is_low[t] = is_sliver(mesh, mesh->triangles.items[t].points);
    mesh->triangles.count = near;
    FR_TRY(near ? edit_groups(work, scratch, is_low) : FR_OK);
    work->unsettled_count = mesh->triangles.count;
    memmove(mesh->triangles.items + mesh->triangles.count, mesh->triangles.items + near,
            (count - near) * sizeof(fr_triangle));
    mesh->triangles.count += count - near;
    return fr_context_check(scratch->context);
}

fr_status fr_mesh_snap(fr_arena *lasting, fr_solid *solid, fr_solid *mesh, const bool *is_new)
{
    fr_arena scratch = fr_arena_make(lasting->context);
    snapper work = {.lasting = lasting, .solid = solid, .mesh = mesh, .has_changed = true};
    uint32_t *targets = fr_arena_array(&scratch, mesh->points.count, sizeof *targets);
    fr_status status = targets ? FR_OK : FR_ERR_MEMORY;
    size_t count = mesh->triangles.count, near = gather(mesh->triangles.items, count, is_new);
    mesh->triangles.count = work.unsettled_count = near;
    if (targets)
        fr_union_find_reset(targets, mesh->points.count);
    for (int round = 0; status == FR_OK && work.has_changed && round < MOST_ROUNDS; round++) {
        fr_arena passing = fr_arena_make(lasting->context);
        work.has_changed = false;
        status = snap_round(&work, &passing, is_new, targets);
        fr_arena_release(&passing);
    }
    memmove(mesh->triangles.items + mesh->triangles.count, mesh->triangles.items + near,
            (count - near) * sizeof(fr_triangle));
    mesh->triangles.count += count - near;
    fr_arena_release(&scratch);
    return status;
}

/* Gives each fan a point of its own. */
static fr_status part_fans(fr_arena *arena, fr_solid *mesh, const uint32_t *opposites)
{
    size_t corner_count = 3 * mesh->triangles.count;
    uint32_t *fans = fr_arena_array(arena, corner_count + 2 * mesh->points.count, sizeof *fans);
    if (fans && fr_fans_are_single(FR_SOLID_MESH(mesh), opposites, fans))
        return FR_OK;
    size_t count = fans ? fr_fans_number(opposites, corner_count, fans) : 0;
    fr_point *points = fr_arena_array(arena, count, sizeof *points);
    if (!fans || !points)
        return FR_ERR_MEMORY;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        points[fans[corner]] = mesh->points.items[fr_edge_point(mesh, corner)];
        mesh->triangles.items[corner / 3].points[corner % 3] = fans[corner];
    }
    mesh->points.items = points;
    mesh->points.count = mesh->points.capacity = count;
    return FR_OK;
}

/* Splits an edge and its opposite at a new point in their middle. */
static fr_status split_edge(snapper *work, uint32_t edge, uint32_t opposite)
{
    fr_solid *mesh = work->mesh;
    fr_vec3 sum = fr_vec3_add(fr_triangle_corner(mesh, edge / 3, (int)(edge % 3)),
                              fr_triangle_corner(mesh, opposite / 3, (int)(opposite % 3)));
    uint32_t middle = (uint32_t)mesh->points.count;
    if (!fr_list_push(work->arena, &mesh->points, fr_nearest_point(fr_vec3_scale(sum, 0.5))) ||
        !fr_list_reserve(work->arena, &mesh->triangles, mesh->triangles.count + 2))
        return FR_ERR_MEMORY;
    work->is_touched[edge / 3] = work->is_touched[opposite / 3] = work->has_changed = true;
    FR_TRY(split_triangle(work, edge, middle, 0.5, &mesh->triangles.items[mesh->triangles.count++]));
    return split_triangle(work, opposite, middle, 0.5, &mesh->triangles.items[mesh->triangles.count++]);
}

/* Splits all but the first pair of each group of edges, unless a triangle of the pair has been split already. */
static fr_status split_doubled_edges(snapper *work, const uint32_t *opposites)
{
    fr_edge_groups groups;
    FR_TRY(fr_edges_group(work->arena, FR_SOLID_MESH(work->mesh), &groups));
    work->is_touched = fr_arena_zeroed(work->arena, work->mesh->triangles.count, sizeof *work->is_touched);
    if (!work->is_touched)
        return FR_ERR_MEMORY;
    for (uint32_t g = 0; g < groups.count; g++) {
        const uint32_t *edges = fr_group_edges(&groups, g);
        for (uint32_t i = 1; i < fr_group_size(&groups, g); i++) {
            uint32_t opposite = opposites[edges[i]];
            if (edges[i] < opposite && !work->is_touched[edges[i] / 3] && !work->is_touched[opposite / 3])
                FR_TRY(split_edge(work, edges[i], opposite));
        }
    }
    return FR_OK;
}

fr_status fr_mesh_unpinch(fr_arena *arena, fr_arena *lasting, fr_solid *solid, fr_solid *mesh, uint32_t **opposites)
{
    snapper work = {.arena = arena, .lasting = lasting, .solid = solid, .mesh = mesh, .has_changed = true};
    for (int round = 0; round < MOST_ROUNDS && mesh->triangles.count; round++) {
        fr_edge_census census;
        *opposites = fr_arena_array(arena, 3 * mesh->triangles.count, sizeof **opposites);
        if (!*opposites)
            return FR_ERR_MEMORY;
        FR_TRY(fr_edges_survey(arena->context, FR_SOLID_MESH(mesh), *opposites, &census));
        if (census.is_open)
            break;
        if (census.is_non_manifold && round == 0) {
            FR_TRY(edit_groups(&work, arena, NULL));
            continue;
        }
        FR_TRY(part_fans(arena, mesh, *opposites));
        work.has_changed = false;
        FR_TRY(census.is_non_manifold ? split_doubled_edges(&work, *opposites) : FR_OK);
        if (!work.has_changed)
            return FR_OK;
    }
    *opposites = NULL;
    return FR_OK;
}
