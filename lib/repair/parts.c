/* Lists a solid's parts, and traces the model's triangles to them. */
#include "repair/parts.h"

#include <string.h>

#include "repair/repair.h"

#define MOST_VISITS 2000 /* Of boxes, in the search for one triangle. Only the middle of a huge fan needs more. */
#define FIRST_SAMPLES 16 /* From each run. Each further round takes this many times more. */

/* One of the model's triangles on the lattice, and the solid's triangle that is most like it so far. */
typedef struct trace {
    fr_point corners[3];
    fr_vec3 middle, normal;
    uint32_t part;
    int likeness; /* 2 for each common corner, and 1 for facing the same way. */
    double squared_distance;
} trace;

/* The area that a part has under the label that was met last, and under its best one. */
typedef struct tally {
    uint32_t label;
    double area, best_area;
} tally;

static void compare_triangle(const fr_solid *solid, uint32_t t, uint32_t part, trace *found)
{
    const uint32_t *points = solid->triangles.items[t].points;
    int likeness = fr_vec3_dot(fr_triangle_normal(solid, t), found->normal) > 0;
    for (int k = 0; k < 3; k++) {
        bool is_common = false;
        for (int j = 0; j < 3; j++)
            is_common |= memcmp(solid->points.items[points[j]].at, found->corners[k].at, 3 * sizeof(int32_t)) == 0;
        likeness += 2 * is_common;
    }
    if (likeness < found->likeness)
        return;
    double reach = likeness > found->likeness ? FR_CRACK_WIDTH * FR_CRACK_WIDTH : found->squared_distance;
    double squared_distance = fr_triangle_squared_distance(solid->points.items, points, found->middle, reach);
    if (squared_distance >= reach)
        return;
    found->part = part;
    found->likeness = likeness;
    found->squared_distance = squared_distance;
}

/* Repair may have turned or split the triangle, or moved its corners by the width of a crack. */
static trace trace_triangle(const fr_solid *solid, size_t triangle)
{
    trace found = {.part = FR_NONE, .likeness = -1};
    fr_vec3 corners[3];
    for (int k = 0; k < 3; k++) {
        fr_vec3 position = solid->model->positions.items[solid->model->triangles.items[triangle].points[k]];
        corners[k] = fr_lattice_from_world(&solid->lattice, position);
        if (fabs(corners[k].at[fr_vec3_dominant(corners[k])]) > FR_LATTICE_REACH + 1)
            return found; /* Only a collapsed triangle can lie beyond the lattice. */
        found.corners[k] = fr_nearest_point(corners[k]);
        found.middle = fr_vec3_step(found.middle, corners[k], 1.0 / 3);
    }
    found.normal = fr_vec3_normal(corners[0], corners[1], corners[2]);
    fr_bvh_walk walk;
    const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0);
    for (int visits = 0; node && visits < MOST_VISITS && found.likeness < 7; node = fr_bvh_next(&walk), visits++) {
        if (fr_bvh_squared_distance(node, found.middle) > FR_CRACK_WIDTH * FR_CRACK_WIDTH || fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            compare_triangle(solid, t, node->body, &found);
    }
    return found;
}

uint32_t fr_part_of_triangle(const fr_solid *solid, size_t triangle)
{
    return trace_triangle(solid, triangle).part;
}

static void count_sample(const trace *found, size_t stride, uint32_t label, tally *tallies, uint32_t *labels)
{
    if (found->part == FR_NONE)
        return;
    tally *own = &tallies[found->part];
    own->area = (own->label == label ? own->area : 0) + (double)stride * (1 + fr_vec3_length(found->normal));
    own->label = label;
    if (own->area > own->best_area) {
        own->best_area = own->area;
        labels[found->part] = label;
    }
}

static bool are_all_met(const tally *tallies, size_t count)
{
    for (size_t p = 0; p < count; p++)
        if (tallies[p].best_area == 0)
            return false;
    return true;
}

fr_status fr_parts_label(fr_arena *scratch, const fr_solid *solid, const fr_node_run *runs, size_t run_count,
                         uint32_t **labels)
{
    size_t count = solid->bodies.count, traced = 0;
    tally *tallies = fr_arena_array(scratch, count, sizeof *tallies);
    *labels = fr_arena_array(scratch, count, sizeof **labels);
    if (!tallies || !*labels)
        return FR_ERR_MEMORY;
    bool is_uniform = run_count == 1 && runs[0].first == 0, has_more = run_count > 0 && !is_uniform;
    for (size_t p = 0; p < count; p++)
        (*labels)[p] = is_uniform ? runs[0].node : FR_NONE;
    for (size_t samples = FIRST_SAMPLES; has_more; samples *= FIRST_SAMPLES) {
        memset(tallies, 0, count * sizeof *tallies);
        has_more = false;
        for (size_t r = 0; r < run_count; r++) {
            size_t end = r + 1 < run_count ? runs[r + 1].first : solid->model->triangles.count;
            size_t stride = (end - runs[r].first) / samples + 1;
            has_more |= stride > 1;
            for (size_t t = runs[r].first; t < end; t += stride) {
                FR_TRY(++traced % 1024 ? FR_OK : fr_context_check(scratch->context));
                trace found = trace_triangle(solid, t);
                count_sample(&found, stride, runs[r].node, tallies, *labels);
            }
        }
        has_more &= !are_all_met(tallies, count);
    }
    return FR_OK;
}

/* `areas` is 0 for each material, and is left so. */
static uint32_t find_main_material(const fr_solid *solid, const fr_bvh_node *node, double *areas)
{
    const fr_triangle *triangles = solid->triangles.items;
    size_t material_count = solid->model->materials.count;
    uint32_t end = node->first + node->count, best = triangles[node->first].material, same = node->first;
    while (same < end && triangles[same].material == best)
        same++;
    if (same == end && best < material_count)
        return best;
    best = 0;
    for (uint32_t t = node->first; t < end; t++) {
        uint32_t material = triangles[t].material;
        if (material >= material_count)
            continue;
        areas[material] += fr_vec3_length(fr_triangle_normal(solid, t));
        best = areas[material] > areas[best] ? material : best;
    }
    for (uint32_t t = node->first; t < end; t++)
        if (triangles[t].material < material_count)
            areas[triangles[t].material] = 0;
    return best;
}

/* Bodies are numbered in the order of the shells that have a volume above 0. */
static fr_status sum_volumes(fr_arena *scratch, const fr_shells *shells, __int128 **six_volumes)
{
    __int128 *sums = *six_volumes = fr_arena_array(scratch, shells->count, sizeof *sums);
    if (!sums)
        return FR_ERR_MEMORY;
    for (uint32_t s = 0; s < shells->count; s++)
        sums[s] = shells->items[s].six_volumes;
    for (uint32_t s = 0; s < shells->count; s++)
        if (shells->items[s].six_volumes < 0 && shells->items[s].host != FR_NONE)
            sums[shells->items[s].host] += shells->items[s].six_volumes;
    for (uint32_t s = 0, count = 0; s < shells->count; s++)
        if (shells->items[s].six_volumes > 0)
            sums[count++] = sums[s];
    return FR_OK;
}

fr_status fr_parts_list(fr_arena *scratch, fr_solid *solid, const fr_shells *shells, __int128 **six_volumes)
{
    const fr_model *model = solid->model;
    double *areas = fr_arena_zeroed(scratch, model->materials.count, sizeof *areas), step = solid->lattice.step;
    if (!areas || !fr_list_resize(&solid->arena, &solid->parts, solid->bodies.count))
        return FR_ERR_MEMORY;
    uint32_t *nodes;
    FR_TRY(sum_volumes(scratch, shells, six_volumes));
    FR_TRY(fr_parts_label(scratch, solid, model->node_runs.items, model->node_runs.count, &nodes));
    for (uint32_t p = 0; p < solid->parts.count; p++) {
        const fr_bvh_node *node = &solid->nodes.items[solid->bodies.items[p].root];
        fr_bounds box = fr_bvh_bounds(node);
        solid->parts.items[p] = (fr_part){
            .number = p,
            .node = nodes[p],
            .material =
                model->materials.count > 1 ? fr_material_front(model, find_main_material(solid, node, areas)) : 0,
            .volume = (double)(*six_volumes)[p] / 6 * step * step * step,
            .bounds = {fr_lattice_to_world(&solid->lattice, box.low), fr_lattice_to_world(&solid->lattice, box.high)}};
    }
    return FR_OK;
}
