/* Makes a solid out of closed shells. */
#include <string.h>

#include "base/pass.h"
#include "mesh/bvh.h"
#include "mesh/shells.h"

#define AHEAD 32 /* Triangles whose rows' numbers are fetched before their turn. */

/* In bodies of so many triangles, the lowest nodes of the BVH would cost more to make than they save. */
#define DENSE_TRIANGLES 32768
#define MOST_IN_DENSE_LEAF 24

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

/* New numbers for points or rows. */
typedef struct renaming {
    uint32_t *numbers; /* For each old number the new one, or FR_NONE. */
    uint32_t count;
} renaming;

typedef struct renumbering {
    const fr_solid *solid;
    renaming points, rows;
    fr_point *new_points;
    float *new_rows;
} renumbering;

static renaming renaming_make(fr_arena *arena, size_t count)
{
    uint32_t *numbers = fr_arena_array(arena, count, sizeof *numbers);
    return (renaming){numbers ? memset(numbers, 0xff, count * sizeof *numbers) : NULL, 0};
}

/* Without a branch, which could not be predicted. */
static inline uint32_t rename_one(renaming *names, uint32_t old)
{
    uint32_t known = names->numbers[old], number = known < names->count ? known : names->count;
    names->count += names->count < known;
    return names->numbers[old] = number;
}

static void rename_range(renumbering *work, size_t first, size_t end)
{
    renaming points = work->points, rows = work->rows;
    fr_triangle *triangles = work->solid->triangles.items;
    bool has_one_row = work->solid->attributes.count == work->solid->model->layout.stride;
    for (size_t t = first; t < end; t++) {
        fr_triangle old = triangles[t];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            triangles[t].points[k] = rename_one(&points, old.points[k]);
        if (has_one_row && t > 0) /* The first triangle has given it its old number. */
            continue;
        __builtin_prefetch(&rows.numbers[triangles[t + AHEAD < end ? t + AHEAD : t].rows[0]]);
        uint32_t *own = triangles[t].rows, row = own[0] = rename_one(&rows, old.rows[0]);
        bool is_flat = fr_is_facet(&old);
        own[1] = is_flat ? row : rename_one(&rows, old.rows[1]);
        own[2] = is_flat ? row : rename_one(&rows, old.rows[2]);
    }
    work->points.count = points.count;
    work->rows.count = rows.count;
}

static fr_status move_points(void *job)
{
    const renumbering work = *(const renumbering *)job;
    const fr_point *points = work.solid->points.items;
    for (size_t p = 0, count = work.solid->points.count; p < count; p++)
        if (work.points.numbers[p] != FR_NONE)
            work.new_points[work.points.numbers[p]] = points[p];
    return FR_OK;
}

/* Every row has a normal, and many have no more. */
static void move_rows(void *job, size_t first, size_t end)
{
    const renumbering work = *(const renumbering *)job;
    size_t stride = work.solid->model->layout.stride;
    const float *from = work.solid->attributes.items + first * stride;
    for (size_t r = first; r < end; r++, from += stride) {
        if (work.rows.numbers[r] == FR_NONE)
            continue;
        float *to = work.new_rows + work.rows.numbers[r] * stride;
        if (stride == 3)
            memcpy(to, from, 3 * sizeof *to);
        else
            memcpy(to, from, stride * sizeof *to);
    }
}

/* Copies the points and rows that the triangles use into the solid's arena, in order of first use, so that a subtree's
 * data lie together. */
static fr_status renumber(fr_context *context, fr_arena *scratch, fr_solid *solid)
{
    size_t count = solid->triangles.count, stride = solid->model->layout.stride;
    size_t row_count = solid->attributes.count / stride;
    renumbering work = {.solid = solid,
                        .points = renaming_make(scratch, solid->points.count),
                        .rows = renaming_make(scratch, row_count)};
    if (!work.points.numbers || !work.rows.numbers)
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < count; t += FR_PASS_GRAIN) {
        FR_TRY(t ? fr_context_poll(context, 1) : FR_OK);
        rename_range(&work, t, fr_pass_stretch_end(t, FR_PASS_GRAIN, count));
    }
    work.new_points = fr_arena_array(&solid->arena, work.points.count, sizeof *work.new_points);
    work.new_rows = fr_arena_array(&solid->arena, work.rows.count * stride, sizeof *work.new_rows);
    if (!work.new_points || !work.new_rows)
        return FR_ERR_MEMORY;
    FR_TRY(fr_pass_run(context, solid->may_use_threads, (fr_pass){row_count, move_rows, move_points, &work}));
    solid->points.items = work.new_points;
    solid->points.count = solid->points.capacity = work.points.count;
    solid->attributes.items = work.new_rows;
    solid->attributes.count = solid->attributes.capacity = work.rows.count * stride;
    return FR_OK;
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
    bool is_dense = solid->triangles.count / work->body_count > DENSE_TRIANGLES;
    FR_TRY(fr_bvh_arrange(work->context, &solid->arena, solid, work->owners, work->body_count,
                          is_dense ? MOST_IN_DENSE_LEAF : FR_BVH_MOST_IN_LEAF));
    /* Boxes are quicker to find once a leaf's points lie together. */
    FR_TRY(renumber(work->context, &work->scratch, solid));
    FR_TRY(fr_bvh_fit(work->context, solid));
    const fr_bvh_node *root = solid->nodes.items;
    solid->bounds = (fr_bounds){world_corner(solid, root->low), world_corner(solid, root->high)};
    return FR_OK;
}

fr_status fr_bodies_build(fr_context *context, fr_solid *solid, const fr_shells *shells)
{
    assembly work = {.context = context, .solid = solid, .shells = shells, .scratch = fr_arena_make(context)};
    fr_status status = assemble(&work);
    fr_arena_release(&work.scratch);
    return status;
}

fr_status fr_solid_select(fr_arena *arena, const fr_solid *from, const bool *is_chosen, fr_solid *out)
{
    FR_LIST(fr_shell) shells = {0};
    FR_LIST(uint32_t) owners = {0};
    *out = *from;
    out->warnings = (fr_warning_list){0};
    out->triangles.count = out->triangles.capacity = 0;
    out->triangles.items = NULL;
    for (size_t b = 0; b < from->bodies.count; b++) {
        const fr_bvh_node *node = &from->nodes.items[from->bodies.items[b].root];
        for (uint32_t t = node->first; is_chosen[b] && t < node->first + node->count; t++)
            if (!fr_list_push(arena, &out->triangles, from->triangles.items[t]) ||
                !fr_list_push(arena, &owners, (uint32_t)shells.count))
                return FR_ERR_MEMORY;
        if (is_chosen[b] && !fr_list_push(arena, &shells, fr_shell_measure(from, node->first, node->count)))
            return FR_ERR_MEMORY;
    }
    out->arena = fr_arena_make(arena->context);
    fr_status status =
        fr_bodies_build(arena->context, out, &(fr_shells){shells.items, (uint32_t)shells.count, owners.items});
    fr_arena_adopt(arena, &out->arena);
    for (size_t b = 0, made = 0; status == FR_OK && b < from->bodies.count; b++)
        if (is_chosen[b]) {
            uint32_t root = out->bodies.items[made].root;
            out->bodies.items[made] = from->bodies.items[b];
            out->bodies.items[made++].root = root;
        }
    return status;
}
