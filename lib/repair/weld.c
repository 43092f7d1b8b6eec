/* From a model's positions to shared points on a lattice. */
#include <float.h>
#include <string.h>

#include "base/hash_table.h"
#include "base/pass.h"
#include "repair/repair.h"

#define AHEAD 64 /* Positions whose slots are fetched before their turn. */

typedef struct welding {
    fr_context *context;
    fr_solid *solid;
    uint32_t *hashes;  /* For each position. */
    uint32_t *numbers; /* For each position its point. NULL once it is known that each is a point of its own. */
    bool *is_used;     /* For each point. */
    size_t collapsed_count;
} welding;

static bool same_position(fr_vec3 a, fr_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline uint32_t hash_position(const fr_vec3 *position)
{
    uint64_t hash = 0;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        double value = position->at[k] + 0.0; /* Turns -0 into 0. */
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = fr_hash_add(hash, bits);
    }
    return fr_hash_end(hash);
}

static void hash_positions(void *job, size_t first, size_t end)
{
    const welding *weld = job;
    const fr_vec3 *positions = weld->solid->model->positions.items;
    for (size_t p = first; p < end; p++)
        weld->hashes[p] = hash_position(&positions[p]);
}

/* Makes a point of each position that equals no earlier one, and returns how many there are now. */
static uint32_t number_range(const welding *weld, fr_hash_table table, uint32_t *sources, uint32_t point_count,
                             uint32_t first, uint32_t end)
{
    const fr_vec3 *positions = weld->solid->model->positions.items;
    const uint32_t *hashes = weld->hashes;
    uint32_t *numbers = weld->numbers;
    bool repeats = point_count < first; /* In a soup of triangles, most find an equal. */
    for (uint32_t p = first; p < end; p++) {
        __builtin_prefetch(fr_hash_table_slot(&table, hashes[p + AHEAD]));
        if (repeats) {
            uint32_t held = *fr_hash_table_slot(&table, hashes[p + AHEAD / 2]), likely = held < p ? held : p;
            __builtin_prefetch(&positions[likely].x);
            __builtin_prefetch(&positions[likely].z);
            __builtin_prefetch(&numbers[likely]);
        }
        uint32_t *slot = fr_hash_table_slot(&table, hashes[p]);
        while (*slot != FR_NONE && !same_position(positions[*slot], positions[p]))
            slot = fr_hash_table_next(&table, slot);
        if (*slot == FR_NONE) {
            *slot = sources[point_count] = p;
            numbers[p] = point_count++;
        } else {
            numbers[p] = numbers[*slot];
        }
    }
    return point_count;
}

static fr_status number_positions(fr_repairer *work, fr_arena *scratch, welding *weld)
{
    size_t count = work->solid->model->positions.count;
    fr_hash_table table = {0};
    FR_TRY(fr_hash_table_reset(&table, scratch, 2 * count)); /* A sparser table has shorter searches. */
    memset(weld->hashes + count, 0, AHEAD * sizeof *weld->hashes);
    FR_TRY(fr_pass_run(work->context, work->solid->may_use_threads, (fr_pass){count, hash_positions, NULL, weld}));
    uint32_t point_count = 0;
    for (uint32_t p = 0; p < count; p += FR_PASS_GRAIN) {
        FR_TRY(p ? fr_context_poll(work->context, (double)p / (double)count) : FR_OK);
        uint32_t end = (uint32_t)fr_pass_stretch_end(p, FR_PASS_GRAIN, count);
        point_count = number_range(weld, table, work->sources, point_count, p, end);
    }
    if (point_count == count)
        weld->numbers = NULL;
    return fr_list_resize(work->arena, &work->solid->points, point_count) ? FR_OK : FR_ERR_MEMORY;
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

static void renumber_corners(fr_triangle *triangles, size_t count, const uint32_t *numbers)
{
    for (size_t t = 0; t < count; t++)
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            triangles[t].points[k] = numbers[triangles[t].points[k]];
}

static void copy_triangles(void *job, size_t first, size_t end)
{
    welding *weld = job;
    fr_triangle *triangles = weld->solid->triangles.items + first;
    memcpy(triangles, weld->solid->model->triangles.items + first, (end - first) * sizeof *triangles);
    if (weld->numbers)
        renumber_corners(triangles, end - first, weld->numbers);
}

/* It reads the model's triangles, since other threads are still copying them to the solid. */
static fr_status mark_used(void *job)
{
    welding *weld = job;
    const fr_model *model = weld->solid->model;
    const uint32_t *numbers = weld->numbers;
    bool *is_used = weld->is_used;
    for (size_t first = 0, count = model->triangles.count; first < count; first += FR_PASS_GRAIN) {
        FR_TRY(fr_context_check(weld->context));
        const fr_triangle *end = model->triangles.items + fr_pass_stretch_end(first, FR_PASS_GRAIN, count);
        for (const fr_triangle *triangle = model->triangles.items + first; triangle < end; triangle++) {
            uint32_t a = triangle->points[0], b = triangle->points[1], c = triangle->points[2];
            if (numbers) {
                a = numbers[a];
                b = numbers[b];
                c = numbers[c];
            }
            if (fr_is_collapsed((uint32_t[]){a, b, c}))
                weld->collapsed_count++;
            else
                is_used[a] = is_used[b] = is_used[c] = true;
        }
    }
    return FR_OK;
}

static fr_status drop_collapsed(fr_repairer *work)
{
    fr_solid *solid = work->solid;
    fr_triangle *triangles = solid->triangles.items;
    size_t count = solid->triangles.count, kept = 0;
    fr_vec3 collapsed_at = {{0, 0, 0}};
    for (size_t t = 0; t < count; t++) {
        FR_TRY(fr_context_tick(work->context, t, t));
        const uint32_t *points = triangles[t].points;
        if (fr_is_collapsed(points))
            collapsed_at = solid->model->positions.items[work->sources[points[points[1] == points[2]]]];
        else
            triangles[kept++] = triangles[t];
    }
    solid->triangles.count = kept;
    return fr_repair_note(work, FR_DEFECT_COLLAPSED, count - kept, collapsed_at);
}

/* `numbers` is room for one at each point. */
static void drop_unused(fr_repairer *work, const bool *is_used, uint32_t *numbers)
{
    fr_solid *solid = work->solid;
    uint32_t kept = 0;
    for (size_t p = 0; p < solid->points.count; p++) {
        numbers[p] = kept;
        work->sources[kept] = work->sources[p];
        kept += is_used[p];
    }
    solid->points.count = kept;
    renumber_corners(solid->triangles.items, solid->triangles.count, numbers);
}

/* Rounds as round_vector does, for a coordinate within the lattice's reach. */
static inline int32_t nearest_step(double steps)
{
    double raised = steps + 0.5;
    int32_t whole = (int32_t)raised;
    return whole - (whole > raised);
}

static void snap_range(void *job, size_t first, size_t end)
{
    const fr_repairer *work = job;
    const fr_lattice lattice = work->solid->lattice;
    const fr_vec3 *positions = work->solid->model->positions.items;
    fr_point *points = work->solid->points.items;
    for (size_t p = first; p < end; p++) {
        fr_vec3 steps = fr_lattice_from_world(&lattice, positions[work->sources[p]]);
        points[p] = (fr_point){{nearest_step(steps.x), nearest_step(steps.y), nearest_step(steps.z)}};
    }
}

static fr_status snap_points(fr_repairer *work, fr_bounds bounds)
{
    FR_TRY(fit_lattice(work->context, bounds, &work->solid->lattice));
    return fr_pass_run(work->context, work->solid->may_use_threads,
                       (fr_pass){work->solid->points.count, snap_range, NULL, work});
}

static fr_bounds bound_sources(const fr_repairer *work)
{
    fr_bounds bounds = fr_bounds_empty();
    for (size_t p = 0; p < work->solid->points.count; p++)
        fr_bounds_add(&bounds, work->solid->model->positions.items[work->sources[p]]);
    return bounds;
}

fr_status fr_weld_model(fr_repairer *work, fr_arena *scratch)
{
    fr_solid *solid = work->solid;
    size_t position_count = solid->model->positions.count, count = solid->model->triangles.count;
    welding weld = {.context = work->context,
                    .solid = solid,
                    .hashes = fr_arena_array(scratch, position_count + AHEAD, sizeof *weld.hashes),
                    .numbers = fr_arena_array(scratch, position_count, sizeof *weld.numbers),
                    .is_used = fr_arena_zeroed(scratch, position_count, sizeof *weld.is_used)};
    work->sources = fr_arena_array(work->arena, position_count, sizeof *work->sources);
    if (!weld.hashes || !weld.numbers || !weld.is_used || !work->sources ||
        !fr_list_resize(work->arena, &solid->triangles, count))
        return FR_ERR_MEMORY;
    FR_TRY(number_positions(work, scratch, &weld));
    FR_TRY(fr_pass_run(work->context, solid->may_use_threads, (fr_pass){count, copy_triangles, mark_used, &weld}));
    if (weld.collapsed_count == count)
        return fr_fail(work->context, FR_ERR_MESH, "mesh_no_volume",
                       "The mesh has no triangle with three different corners. Export it with its faces.");
    if (weld.collapsed_count)
        FR_TRY(drop_collapsed(work));
    if (memchr(weld.is_used, false, solid->points.count))
        drop_unused(work, weld.is_used, weld.hashes);
    work->bounds = bound_sources(work);
    return snap_points(work, work->bounds);
}

fr_status fr_weld_leave_room(fr_repairer *work, double margin)
{
    fr_vec3 room = fr_vec3_make(margin, margin, margin);
    return snap_points(work, (fr_bounds){fr_vec3_sub(work->bounds.low, room), fr_vec3_add(work->bounds.high, room)});
}
