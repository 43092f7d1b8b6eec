#include "repair/weld.h"

#include <float.h>
#include <string.h>

#include "base/random.h"

#define USED 0

static bool same_position(fr_vec3 a, fr_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline uint64_t hash_position(const fr_vec3 *position)
{
    uint64_t hash = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        double value = position->at[k] + 0.0; /* Turns -0 into 0. */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = fr_scramble(hash ^ bits);
    }
    return hash;
}

/* Finds for each position the first that equals it. */
static fr_status find_firsts(fr_context *context, fr_arena *scratch, const fr_model *model, uint32_t *firsts)
{
    const fr_vec3 *positions = model->positions.items;
    size_t count = model->positions.count, size = 16;
    while (size < 2 * count)
        size *= 2;
    uint32_t *table = fr_arena_array(scratch, size, sizeof *table);
    if (!table)
        return FR_ERR_MEMORY;
    memset(table, 0xff, size * sizeof *table);
    /* Hashing has a loop of its own, where no collision holds it up. */
    for (size_t p = 0; p < count; p++)
        firsts[p] = (uint32_t)(hash_position(&positions[p]) & (size - 1));
    for (uint32_t p = 0; p < count; p++) {
        FR_TRY(fr_context_tick(context, p, 2 * count));
        size_t slot = firsts[p];
        while (table[slot] != FR_NONE && !same_position(positions[table[slot]], positions[p]))
            slot = (slot + 1) & (size - 1);
        if (table[slot] == FR_NONE)
            table[slot] = p;
        firsts[p] = table[slot];
    }
    return FR_OK;
}

static fr_vec3 round_vector(fr_vec3 vector)
{
    return fr_vec3_make(floor(vector.x + 0.5), floor(vector.y + 0.5), floor(vector.z + 0.5));
}

static double largest_magnitude(fr_vec3 vector)
{
    return fabs(vector.at[fr_vec3_dominant(vector)]);
}

static fr_vec3 snap(const fr_lattice *lattice, fr_vec3 position)
{
    return round_vector(fr_lattice_from_world(lattice, position));
}

static fr_status fit_lattice(fr_context *context, fr_bounds bounds, fr_lattice *lattice)
{
    double extent = largest_magnitude(fr_bounds_size(bounds));
    double reach = fr_max(extent, fr_max(largest_magnitude(bounds.low), largest_magnitude(bounds.high)));
    if (reach > FLT_MAX / 2)
        return fr_fail(context, FR_ERR_MESH, "mesh_too_large",
                       "The mesh reaches %g units, but results are 32-bit floats, which allow %g. Scale it down.",
                       reach, FLT_MAX / 2.0);
    double least = 2.0 * FR_LATTICE_REACH * FLT_MIN;
    if (extent < least)
        return fr_fail(context, FR_ERR_MESH, "mesh_too_small",
                       "The mesh is %g units across, but results are 32-bit floats, which need %g. Scale it up.",
                       extent, least);
    int exponent;
    frexp(extent / (4.0 * FR_LATTICE_REACH), &exponent);
    do {
        lattice->step = ldexp(1, exponent++);
        fr_vec3 middle = round_vector(fr_vec3_scale(fr_bounds_middle(bounds), 1 / lattice->step));
        lattice->origin = fr_vec3_scale(middle, lattice->step);
    } while (largest_magnitude(snap(lattice, bounds.low)) > FR_LATTICE_REACH ||
             largest_magnitude(snap(lattice, bounds.high)) > FR_LATTICE_REACH);
    return FR_OK;
}

static fr_status keep_triangles(fr_mending *work, const uint32_t *firsts, uint32_t *numbers)
{
    fr_context *context = work->context;
    fr_solid *solid = work->solid;
    fr_vec3 collapsed_at = {{0, 0, 0}};
    const fr_model *model = solid->model;
    size_t count = model->triangles.count;
    for (size_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(context, count + t, 2 * count));
        const fr_triangle *source = &model->triangles.items[t];
        uint32_t a = firsts[source->points[0]], b = firsts[source->points[1]], c = firsts[source->points[2]];
        if (a == b || b == c || c == a) {
            collapsed_at = model->positions.items[b == c ? b : a];
            continue;
        }
        numbers[a] = numbers[b] = numbers[c] = USED;
        fr_triangle *kept = &solid->triangles.items[solid->triangles.count++];
        *kept = *source;
        kept->points[0] = a;
        kept->points[1] = b;
        kept->points[2] = c;
    }
    if (solid->triangles.count == 0)
        return fr_fail(context, FR_ERR_MESH, "mesh_no_volume",
                       "The mesh has no triangle with three different corners. Export it with its faces.");
    return fr_mending_note(work, FR_DEFECT_COLLAPSED, count - solid->triangles.count, collapsed_at);
}

/* Rounds as round_vector does, for a coordinate within the lattice's reach. */
static inline int32_t nearest_step(double steps)
{
    double raised = steps + 0.5;
    int32_t whole = (int32_t)raised;
    return whole - (whole > raised);
}

static fr_status snap_points(fr_mending *work, fr_bounds bounds)
{
    fr_solid *solid = work->solid;
    FR_TRY(fit_lattice(work->context, bounds, &solid->lattice));
    const fr_lattice lattice = solid->lattice;
    for (size_t p = 0; p < solid->points.count; p++) {
        fr_vec3 steps = fr_lattice_from_world(&lattice, solid->model->positions.items[work->sources[p]]);
        solid->points.items[p] = (fr_point){{nearest_step(steps.x), nearest_step(steps.y), nearest_step(steps.z)}};
    }
    return FR_OK;
}

/* Snaps the positions that `numbers` marks as used, and points the triangles at them. */
static fr_status make_points(fr_mending *work, uint32_t *numbers)
{
    fr_solid *solid = work->solid;
    const fr_model *model = solid->model;
    work->bounds = fr_bounds_empty();
    uint32_t count = 0;
    for (size_t p = 0; p < model->positions.count; p++)
        if (numbers[p] == USED) {
            fr_bounds_add(&work->bounds, model->positions.items[p]);
            numbers[p] = count++;
        }
    work->sources = fr_arena_array(work->arena, count, sizeof *work->sources);
    if (!work->sources || !fr_list_resize(work->arena, &solid->points, count))
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < model->positions.count; p++)
        if (numbers[p] != FR_NONE)
            work->sources[numbers[p]] = p;
    for (size_t t = 0; t < solid->triangles.count && count < model->positions.count; t++)
        for (int k = 0; k < 3; k++)
            solid->triangles.items[t].points[k] = numbers[solid->triangles.items[t].points[k]];
    return snap_points(work, work->bounds);
}

fr_status fr_weld_model(fr_mending *work, fr_arena *scratch)
{
    const fr_model *model = work->solid->model;
    uint32_t *firsts = fr_arena_array(scratch, model->positions.count, sizeof *firsts);
    uint32_t *numbers = fr_arena_array(scratch, model->positions.count, sizeof *numbers);
    if (!firsts || !numbers || !fr_list_reserve(work->arena, &work->solid->triangles, model->triangles.count))
        return FR_ERR_MEMORY;
    memset(numbers, 0xff, model->positions.count * sizeof *numbers);
    FR_TRY(find_firsts(work->context, scratch, model, firsts));
    FR_TRY(keep_triangles(work, firsts, numbers));
    return make_points(work, numbers);
}

fr_status fr_weld_leave_room(fr_mending *work, double margin)
{
    fr_vec3 room = fr_vec3_make(margin, margin, margin);
    return snap_points(work, (fr_bounds){fr_vec3_sub(work->bounds.low, room), fr_vec3_add(work->bounds.high, room)});
}
