#include "mesh/bodies.h"

#include <string.h>

#include "base/sets.h"
#include "mesh/edges.h"
#include "mesh/ray.h"
#include "mesh/tree.h"

/* Triangles that are joined by their edges. Measures are in lattice units. */
typedef struct shell {
    __int128 six_volumes; /* Negative for a cavity. */
    double two_areas, largest_triangle;
    fr_vec3 probe; /* Just in front of the largest triangle, which for a cavity is in its hollow. */
    uint32_t body; /* FR_NONE if it is left out. */
} shell;

typedef struct assembly {
    fr_context *context;
    fr_solid *solid;
    fr_arena scratch;
    uint32_t *owners; /* For each triangle its shell, and later its body. */
    shell *shells;
    uint32_t shell_count, body_count;
} assembly;

static fr_status find_shells(assembly *work, const uint32_t *opposites)
{
    size_t count = work->solid->triangles.count;
    uint32_t *owners = work->owners = fr_arena_array(&work->scratch, count, sizeof *owners);
    if (!owners)
        return FR_ERR_MEMORY;
    fr_sets_reset(owners, count);
    for (uint32_t edge = 0; edge < 3 * count; edge++) {
        FR_TRY(fr_context_tick(work->context, edge, SIZE_MAX));
        if (opposites[edge] < edge)
            fr_sets_join(owners, edge / 3, opposites[edge] / 3);
    }
    /* A parent is never above its child, so it has been given its shell's number by then. */
    for (uint32_t t = 0; t < count; t++)
        owners[t] = owners[t] == t ? work->shell_count++ : owners[owners[t]];
    return FR_OK;
}

static fr_status measure_shells(assembly *work)
{
    const fr_solid *solid = work->solid;
    work->shells = fr_arena_zeroed(&work->scratch, work->shell_count, sizeof *work->shells);
    if (!work->shells)
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        shell *part = &work->shells[work->owners[t]];
        fr_vec3 normal = fr_triangle_normal(solid, t);
        const int32_t *corner = solid->points.items[solid->triangles.items[t].points[0]].at;
        part->six_volumes += (__int128)(int64_t)normal.x * corner[0] + (__int128)(int64_t)normal.y * corner[1] +
                             (__int128)(int64_t)normal.z * corner[2];
        double size = fr_vec3_length(normal);
        part->two_areas += size;
        if (size > part->largest_triangle) {
            part->largest_triangle = size;
            part->probe = fr_vec3_scale(normal, 0.125 / size);
            for (int k = 0; k < 3; k++)
                part->probe = fr_vec3_step(part->probe, fr_triangle_corner(solid, t, k), 1.0 / 3);
        }
    }
    return FR_OK;
}

static bool box_holds(const fr_tree_node *outer, const fr_tree_node *inner)
{
    for (int k = 0; k < 3; k++)
        if (inner->low[k] < outer->low[k] || inner->high[k] > outer->high[k])
            return false;
    return true;
}

/* The body of the smallest outer shell around a cavity, or FR_NONE. In `apart` each shell is a body. */
static uint32_t find_host(const assembly *work, const fr_solid *apart, uint32_t cavity)
{
    const fr_tree_node *nodes = apart->nodes.items, *box = &nodes[apart->bodies.items[cavity].root];
    const shell *hollow = &work->shells[cavity], *host = NULL;
    uint32_t stack[FR_TREE_MOST_DEPTH + 1];
    stack[0] = 0;
    for (size_t waiting = 1; waiting;) {
        uint32_t index = stack[--waiting];
        if (!box_holds(&nodes[index], box))
            continue;
        if (nodes[index].body == FR_NONE) {
            stack[waiting++] = nodes[index].second;
            stack[waiting++] = index + 1;
            continue;
        }
        const shell *other = &work->shells[nodes[index].body];
        if (other->six_volumes >= -hollow->six_volumes && (!host || other->six_volumes < host->six_volumes) &&
            fr_ray_winding(apart, index, hollow->probe).number > 0)
            host = other;
    }
    return host ? host->body : FR_NONE;
}

static fr_status place_cavities(assembly *work, fr_arena *arena)
{
    fr_solid apart = *work->solid;
    FR_TRY(fr_tree_build(work->context, arena, &apart, work->owners, work->shell_count));
    for (uint32_t s = 0; s < work->shell_count; s++) {
        shell *part = &work->shells[s];
        if (s % 256 == 255)
            FR_TRY(fr_context_poll(work->context, 1));
        if (part->six_volumes >= 0)
            continue;
        part->body = find_host(work, &apart, s);
        /* Snapping alone can invert a shell that is thinner than a step. */
        if (part->body == FR_NONE && (double)-part->six_volumes > 3 * part->two_areas) {
            fr_vec3 place = fr_lattice_to_world(&apart.lattice, part->probe);
            return fr_fail(work->context, FR_ERR_MESH, "mesh_inside_out",
                           "The part at (%g, %g, %g) is inside out. Flip its faces, so that their corners run "
                           "counter-clockwise seen from outside.",
                           place.x, place.y, place.z);
        }
    }
    return FR_OK;
}

static fr_status assign_bodies(assembly *work)
{
    bool has_cavity = false;
    for (uint32_t s = 0; s < work->shell_count; s++) {
        work->shells[s].body = work->shells[s].six_volumes > 0 ? work->body_count++ : FR_NONE;
        has_cavity |= work->shells[s].six_volumes < 0;
    }
    fr_arena arena = fr_arena_make(work->context);
    fr_status status = has_cavity ? place_cavities(work, &arena) : FR_OK;
    fr_arena_release(&arena);
    for (size_t t = 0; t < work->solid->triangles.count; t++)
        work->owners[t] = work->shells[work->owners[t]].body;
    return status;
}

static fr_status sum_shells(assembly *work)
{
    fr_solid *solid = work->solid;
    __int128 six_volumes = 0;
    double two_areas = 0, step = solid->lattice.step;
    size_t flat_count = 0;
    for (uint32_t s = 0; s < work->shell_count; s++) {
        const shell *part = &work->shells[s];
        if (part->body == FR_NONE) {
            flat_count++;
            continue;
        }
        six_volumes += part->six_volumes;
        two_areas += part->two_areas;
    }
    if (six_volumes <= 0)
        return fr_fail(work->context, FR_ERR_MESH, "mesh_no_volume",
                       "The mesh encloses no volume: it is flat, or thinner than %g. Give it a thickness.", step);
    solid->volume = (double)six_volumes / 6 * step * step * step;
    solid->area = two_areas / 2 * step * step;
    if (flat_count == 0)
        return FR_OK;
    return fr_warn(&solid->arena, &solid->warnings, "flat_parts_dropped",
                   "Parts that enclose no volume were left out: %zu. Give them a thickness above %g to keep them.",
                   flat_count, step);
}

/* Copies what the triangles use into the solid's arena in order of first use, so that a subtree's data lie together. */
static fr_status renumber(assembly *work)
{
    fr_solid *solid = work->solid;
    size_t stride = solid->model->layout.stride;
    size_t point_count = solid->points.count, row_count = solid->attributes.count / stride;
    fr_point *points = fr_arena_array(&solid->arena, point_count, sizeof *points);
    float *rows = fr_arena_array(&solid->arena, row_count * stride, sizeof *rows);
    uint32_t *new_points = fr_arena_array(&work->scratch, point_count + row_count, sizeof *new_points);
    if (!points || !rows || !new_points)
        return FR_ERR_MEMORY;
    memset(new_points, 0xff, (point_count + row_count) * sizeof *new_points);
    uint32_t *new_rows = new_points + point_count, points_used = 0, rows_used = 0;
    for (size_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, t));
        fr_triangle *triangle = &solid->triangles.items[t];
        for (int k = 0; k < 3; k++) {
            uint32_t point = triangle->points[k], row = triangle->rows[k];
            if (new_points[point] == FR_NONE) {
                points[points_used] = solid->points.items[point];
                new_points[point] = points_used++;
            }
            if (new_rows[row] == FR_NONE) {
                memcpy(rows + rows_used * stride, solid->attributes.items + row * stride, stride * sizeof *rows);
                new_rows[row] = rows_used++;
            }
            triangle->points[k] = new_points[point];
            triangle->rows[k] = new_rows[row];
        }
    }
    solid->points.items = points;
    solid->points.count = points_used;
    solid->points.capacity = point_count;
    solid->attributes.items = rows;
    solid->attributes.count = rows_used * stride;
    solid->attributes.capacity = row_count * stride;
    return FR_OK;
}

static fr_vec3 world_corner(const fr_solid *solid, const int32_t at[3])
{
    return fr_lattice_to_world(&solid->lattice, fr_vec3_make(at[0], at[1], at[2]));
}

static fr_status assemble(assembly *work, const uint32_t *opposites)
{
    fr_solid *solid = work->solid;
    if (!opposites) {
        uint32_t *found;
        FR_TRY(fr_edges_pair(work->context, &work->scratch, solid, &found));
        opposites = found;
    }
    FR_TRY(find_shells(work, opposites));
    FR_TRY(measure_shells(work));
    FR_TRY(assign_bodies(work));
    FR_TRY(sum_shells(work));
    FR_TRY(fr_tree_build(work->context, &solid->arena, solid, work->owners, work->body_count));
    const fr_tree_node *root = solid->nodes.items;
    solid->bounds = (fr_bounds){world_corner(solid, root->low), world_corner(solid, root->high)};
    return renumber(work);
}

fr_status fr_bodies_build(fr_context *context, fr_solid *solid, const uint32_t *opposites)
{
    assembly work = {.context = context, .solid = solid, .scratch = fr_arena_make(context)};
    fr_status status = assemble(&work, opposites);
    fr_arena_release(&work.scratch);
    return status;
}
