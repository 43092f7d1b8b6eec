#include "mesh/bodies.h"

#include <string.h>

#include "mesh/tree.h"

typedef struct assembly {
    fr_context *context;
    fr_solid *solid;
    fr_arena scratch;
    const fr_shells *shells;
    uint32_t *bodies; /* For each shell its body, or FR_NONE if it is left out. */
    uint32_t *owners; /* For each triangle its body. */
    uint32_t body_count;
} assembly;

static fr_status assign_bodies(assembly *work)
{
    const fr_shells *shells = work->shells;
    work->bodies = fr_arena_array(&work->scratch, shells->count, sizeof *work->bodies);
    work->owners = fr_arena_array(&work->scratch, work->solid->triangles.count, sizeof *work->owners);
    if (!work->bodies || !work->owners)
        return FR_ERR_MEMORY;
    for (uint32_t s = 0; s < shells->count; s++)
        work->bodies[s] = shells->items[s].six_volumes > 0 ? work->body_count++ : FR_NONE;
    for (uint32_t s = 0; s < shells->count; s++)
        if (shells->items[s].six_volumes < 0 && shells->items[s].host != FR_NONE)
            work->bodies[s] = work->bodies[shells->items[s].host];
    for (size_t t = 0; t < work->solid->triangles.count; t++)
        work->owners[t] = work->bodies[shells->owners[t]];
    return FR_OK;
}

static fr_status sum_shells(assembly *work)
{
    fr_solid *solid = work->solid;
    __int128 six_volumes = 0;
    double two_areas = 0, step = solid->lattice.step;
    size_t flat_count = 0;
    for (uint32_t s = 0; s < work->shells->count; s++) {
        const fr_shell *part = &work->shells->items[s];
        if (work->bodies[s] == FR_NONE) {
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

/* New numbers for points or rows, in order of first use. */
typedef struct renaming {
    uint32_t *numbers; /* For each old number the new one, or FR_NONE. */
    uint32_t count;
} renaming;

static renaming renaming_make(fr_arena *arena, size_t count)
{
    uint32_t *numbers = fr_arena_array(arena, count, sizeof *numbers);
    return (renaming){numbers ? memset(numbers, 0xff, count * sizeof *numbers) : NULL, 0};
}

/* Without a branch, which could not be predicted. */
static inline uint32_t rename_one(renaming *names, uint32_t old)
{
    uint32_t known = names->numbers[old], number = known < names->count ? known : names->count;
    names->count += known == FR_NONE;
    return names->numbers[old] = number;
}

static fr_status copy_used(fr_solid *solid, renaming points, renaming rows)
{
    size_t stride = solid->model->layout.stride;
    fr_point *new_points = fr_arena_array(&solid->arena, points.count, sizeof *new_points);
    float *new_rows = fr_arena_array(&solid->arena, rows.count * stride, sizeof *new_rows);
    if (!new_points || !new_rows)
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < solid->points.count; p++)
        if (points.numbers[p] != FR_NONE)
            new_points[points.numbers[p]] = solid->points.items[p];
    for (size_t r = 0, count = solid->attributes.count / stride; r < count; r++)
        if (rows.numbers[r] != FR_NONE)
            memcpy(new_rows + rows.numbers[r] * stride, solid->attributes.items + r * stride, stride * sizeof(float));
    solid->points.items = new_points;
    solid->points.count = solid->points.capacity = points.count;
    solid->attributes.items = new_rows;
    solid->attributes.count = solid->attributes.capacity = rows.count * stride;
    return FR_OK;
}

/* Copies what the triangles use into the solid's arena in order of first use, so that a subtree's data lie together. */
static fr_status renumber(assembly *work)
{
    fr_solid *solid = work->solid;
    renaming points = renaming_make(&work->scratch, solid->points.count);
    renaming rows = renaming_make(&work->scratch, solid->attributes.count / solid->model->layout.stride);
    if (!points.numbers || !rows.numbers)
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, t));
        fr_triangle *triangle = &solid->triangles.items[t];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            triangle->points[k] = rename_one(&points, triangle->points[k]);
            triangle->rows[k] = rename_one(&rows, triangle->rows[k]);
        }
    }
    return copy_used(solid, points, rows);
}

static fr_vec3 world_corner(const fr_solid *solid, const int32_t at[3])
{
    return fr_lattice_to_world(&solid->lattice, fr_vec3_make(at[0], at[1], at[2]));
}

static fr_status assemble(assembly *work)
{
    fr_solid *solid = work->solid;
    FR_TRY(assign_bodies(work));
    FR_TRY(sum_shells(work));
    FR_TRY(fr_tree_build(work->context, &solid->arena, solid, work->owners, work->body_count));
    const fr_tree_node *root = solid->nodes.items;
    solid->bounds = (fr_bounds){world_corner(solid, root->low), world_corner(solid, root->high)};
    return renumber(work);
}

fr_status fr_bodies_build(fr_context *context, fr_solid *solid, const fr_shells *shells)
{
    assembly work = {.context = context, .solid = solid, .shells = shells, .scratch = fr_arena_make(context)};
    fr_status status = assemble(&work);
    fr_arena_release(&work.scratch);
    return status;
}
