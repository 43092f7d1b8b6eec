#include "shape/children.h"

#include <string.h>

#include "base/random.h"
#include "mesh/edges.h"
#include "pattern/pattern.h"
#include "repair/repair.h"
#include "shape/finish.h"

typedef struct shading {
    const fr_fragment *from;
    fr_fragment *to;
    size_t stride;
    uint32_t *latest; /* For each old row, and then each point: the latest new row made from it, plus 1. */
} shading;

/* No row is shared between faces, since they may differ in material. */
static void shade_face(shading *work, const fr_face *face)
{
    const fr_fragment *from = work->from;
    fr_fragment *to = work->to;
    bool is_flat = fr_face_is_flat(from, face);
    uint32_t first_row = to->row_count;
    for (uint32_t t = face->first; t < face->first + face->count; t++)
        for (int k = 0; k < 3; k++) {
            uint32_t source = is_flat ? from->row_count + from->triangles[t].at[k] : from->rows[t].at[k];
            if (work->latest[source] <= first_row) {
                float *row = to->attributes + to->row_count * work->stride;
                if (is_flat) {
                    memset(row, 0, work->stride * sizeof *row);
                    memcpy(row, face->normal, sizeof face->normal);
                } else {
                    memcpy(row, from->attributes + source * work->stride, work->stride * sizeof *row);
                }
                work->latest[source] = ++to->row_count;
            }
            to->rows[t].at[k] = work->latest[source] - 1;
        }
}

/* The same fragment with every face shaded, and without neighbours. Face f gets `materials[f]`, or keeps its material
 * if that is NULL. The copy shares the points and triangles; the rest is in `arena`. */
static fr_status shade(fr_arena *arena, const fr_model *model, const fr_fragment *fragment, const uint32_t *materials,
                       fr_fragment *out)
{
    shading work = {fragment, out, model->layout.stride, NULL};
    work.latest = fr_arena_zeroed(arena, (size_t)fragment->row_count + fragment->point_count, sizeof *work.latest);
    *out = *fragment;
    out->shaded_triangle_count = fragment->triangle_count;
    out->row_count = 0;
    out->faces = fr_arena_copy(arena, fragment->faces, fragment->face_count, sizeof *out->faces);
    out->rows = fr_arena_array(arena, fragment->triangle_count, sizeof *out->rows);
    FR_LIST(float) attributes = {.capacity = work.stride * fragment->point_count};
    attributes.items = fr_arena_array(arena, attributes.capacity, sizeof *attributes.items);
    if (!work.latest || !out->faces || !out->rows || !attributes.items)
        return FR_ERR_MEMORY;
    for (uint32_t f = 0; f < fragment->face_count; f++) {
        attributes.count = out->row_count * work.stride;
        if (!fr_list_reserve(arena, &attributes, attributes.count + 3 * work.stride * fragment->faces[f].count))
            return FR_ERR_MEMORY;
        out->attributes = attributes.items;
        shade_face(&work, &fragment->faces[f]);
        out->faces[f].neighbour = FR_NONE;
        if (materials)
            out->faces[f].material = materials[f];
    }
    return FR_OK;
}

static fr_status list_triangles(fr_arena *scratch, const fr_fragment *shaded, fr_solid *solid)
{
    solid->triangles.capacity = shaded->triangle_count;
    solid->triangles.items = fr_arena_array(scratch, shaded->triangle_count, sizeof *solid->triangles.items);
    if (!solid->triangles.items)
        return FR_ERR_MEMORY;
    for (const fr_face *face = shaded->faces; face < shaded->faces + shaded->face_count; face++)
        for (uint32_t t = face->first; t < face->first + face->count; t++) {
            const uint32_t *at = shaded->triangles[t].at, *rows = shaded->rows[t].at;
            if (at[0] != at[1] && at[1] != at[2] && at[2] != at[0])
                solid->triangles.items[solid->triangles.count++] =
                    (fr_triangle){{at[0], at[1], at[2]}, {rows[0], rows[1], rows[2]}, face->material};
        }
    return FR_OK;
}

/* Gives a solid that has only its arena, model and lattice the shape of a fragment whose faces are all shaded.
 * FR_ERR_MESH if no solid has that shape. */
static fr_status solidify(fr_arena *scratch, const fr_fragment *shaded, fr_solid *solid)
{
    fr_context *context = scratch->context;
    solid->points.items = shaded->points;
    solid->points.count = shaded->point_count;
    solid->attributes.items = shaded->attributes;
    solid->attributes.count = (size_t)shaded->row_count * solid->model->layout.stride;
    FR_TRY(list_triangles(scratch, shaded, solid));
    /* Nothing may be mended: this only finds the host of each cavity. */
    fr_repairer work = {.context = context, .arena = scratch, .solid = solid, .mode = FR_REPAIR_AUTO};
    FR_TRY(fr_edges_pair(context, scratch, solid, &work.opposites));
    FR_TRY(fr_shells_find(context, scratch, solid, work.opposites, &work.shells));
    bool is_open = false;
    for (uint32_t s = 0; s < work.shells.count; s++)
        is_open |= work.shells.items[s].is_open;
    if (!is_open)
        FR_TRY(fr_shells_turn_outward(&work, scratch));
    if (is_open || solid->repairs.count)
        return fr_fail(context, FR_ERR_MESH, "mesh_tangled", "The fragment's surface passes through itself.");
    FR_TRY(fr_bodies_build(context, solid, &work.shells));
    /* They are not marked as disjoint: the shells of a fragment that was joined from several may touch. */
    for (size_t b = 0; b < solid->bodies.count; b++)
        solid->bodies.items[b].group = shaded->group;
    return FR_OK;
}

static const fr_collider *copy_collider(fr_arena *arena, const fr_collider *from)
{
    fr_collider *copy = fr_arena_array(arena, 1, sizeof *copy);
    return copy && fr_collider_copy(arena, from, copy) == FR_OK ? copy : NULL;
}

/* Gives the fragment its own copy of all it points to. */
static fr_status keep_fragment(fr_arena *arena, const fr_model *model, fr_fragment *fragment)
{
    fr_fragment from = *fragment;
    fragment->points = fr_arena_copy(arena, from.points, from.point_count, sizeof *from.points);
    fragment->triangles = fr_arena_copy(arena, from.triangles, from.triangle_count, sizeof *from.triangles);
    fragment->faces = fr_arena_copy(arena, from.faces, from.face_count, sizeof *from.faces);
    fragment->rows = fr_arena_copy(arena, from.rows, from.shaded_triangle_count, sizeof *from.rows);
    fragment->attributes = fr_arena_copy(arena, from.attributes, from.row_count, model->layout.stride * sizeof(float));
    fragment->collider = from.collider ? copy_collider(arena, from.collider) : NULL;
    bool is_whole = fragment->points && fragment->triangles && fragment->faces && fragment->rows &&
                    fragment->attributes && (fragment->collider || !from.collider);
    return is_whole ? FR_OK : FR_ERR_MEMORY;
}

/* The job's options, with the level's pattern and without what acts on level 0 alone. */
static fr_options options_of(const fr_parent_task *task)
{
    const fr_options *job = fr_group_options(task->result, task->parent->group);
    fr_options options = task->result->options.levels.items[task->level];
    uint64_t seed = fr_scramble((uint64_t)job->seed) + (uint64_t)options.seed;
    fr_random random = fr_random_make(seed, "levels", (uint64_t)task->level << 32 | task->number);
    options.seed = (int64_t)(fr_random_bits(&random) >> 11);
    if (options.pattern == FR_PATTERN_UNIFORM && !fr_option_is_given(&options, FR_OPTION(grain)) &&
        !fr_option_is_given(&options, FR_OPTION(stretch)))
        options.grain = job->grain;
    options.islands = job->islands;
    options.gap = job->gap;
    options.merge_small = job->merge_small;
    options.roughness = job->roughness;
    options.roughness_size = job->roughness_size;
    fr_options_take_physics(&options, job);
    return options;
}

static fr_status break_again(const fr_parent_task *task, const fr_fragment *shaded, fr_arena *arena,
                             fr_children *children)
{
    const fr_solid *whole = task->result->solid;
    fr_solid solid = {.arena = fr_arena_make(arena->context), .model = whole->model, .lattice = whole->lattice};
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = solidify(&scratch, shaded, &solid);
    fr_arena_release(&scratch);
    fr_arena_adopt(arena, &solid.arena);
    FR_TRY(status);
    fr_options options = options_of(task);
    FR_TRY(fr_piece_size_resolve(solid.arena.context, &solid, &options));
    FR_TRY(fr_grain_resolve(solid.arena.context, &solid, &options));
    fr_options_complete(&options, solid.bounds);
    fr_setting setting = fr_setting_make(arena, &children->warnings, &solid, &options);
    FR_TRY(fr_break(&setting, task->least_mass, &children->breakage));
    if (children->breakage.fragments.count == 0 && options.gap > 0)
        return fr_fail_parameter(
            arena->context, FR_ERR_MESH, "nothing_left", "gap",
            "A gap of %g is wider than each of its pieces. Make `gap` narrower, or the pieces fewer.", options.gap);
    if (children->breakage.fragments.count == 0)
        return fr_fail(arena->context, FR_ERR_MESH, "too_thin", "Nothing of it would be left.");
    return fr_fragments_finish(&setting, &children->breakage);
}

/* Whether the failure is a matter of this one parent's shape or place. */
static bool is_obstacle(const fr_error *error)
{
    static const char *const codes[] = {"pattern_misses", "no_room_for_sites", "cuts_too_fine", "sites_too_far",
                                        "too_thin"};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (strcmp(error->code, codes[i]) == 0)
            return true;
    return error->status == FR_ERR_MESH;
}

#define KEEP_LIST(arena, list)                                                                                         \
    ((list)->capacity = 0, (list)->items = fr_arena_copy(arena, (list)->items, (list)->count, sizeof *(list)->items))

static fr_status keep(const fr_model *model, fr_arena *lasting, fr_arena *passing, fr_children *children)
{
    fr_breakage *made = &children->breakage;
    if (!KEEP_LIST(passing, &made->fragments) || !KEEP_LIST(passing, &made->sites) ||
        !KEEP_LIST(passing, &made->centers) || !KEEP_LIST(passing, &made->bonds) ||
        !KEEP_LIST(passing, &children->warnings))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < made->fragments.count; i++)
        FR_TRY(keep_fragment(lasting, model, &made->fragments.items[i]));
    for (fr_warning *warning = children->warnings.items; warning < children->warnings.items + children->warnings.count;
         warning++) {
        warning->detail = fr_arena_string(passing, warning->detail, strlen(warning->detail));
        if (!warning->detail)
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

static fr_status keep_whole(const fr_model *model, fr_fragment *parent, const char *reason, fr_arena *lasting,
                            fr_arena *passing, fr_children *children)
{
    *children = (fr_children){.breakage.fragments = {parent, 1, 0},
                              .obstacle = fr_arena_string(passing, reason, strlen(reason))};
    return children->obstacle ? keep(model, lasting, passing, children) : FR_ERR_MEMORY;
}

static fr_status make(const fr_parent_task *task, fr_arena *scratch, fr_arena *lasting, fr_arena *passing,
                      fr_children *children)
{
    const fr_model *model = task->result->solid->model;
    fr_fragment shaded;
    fr_error error;
    fr_status status = shade(scratch, model, task->parent, task->materials, &shaded);
    if (status == FR_OK && fr_fragment_is_kept_whole(task->result, task->parent))
        return keep_whole(model, &shaded, "It is kept whole.", lasting, passing, children);
    if (status == FR_OK)
        status = break_again(task, &shaded, scratch, children);
    if (fr_context_end(scratch->context, status, &error) == FR_OK)
        return keep(model, lasting, passing, children);
    FR_TRY(fr_context_check(lasting->context));
    if (!is_obstacle(&error))
        return fr_fail_parameter(lasting->context, error.status, error.code, "levels",
                                 "In entry %u of `levels`, counting from 0: %s", task->level, error.message);
    FR_TRY(keep_whole(model, &shaded, error.message, lasting, passing, children));
    children->is_obstacle_gap = strcmp(error.parameter, "gap") == 0;
    return FR_OK;
}

fr_status fr_children_make(const fr_parent_task *task, fr_arena *lasting, fr_arena *passing, fr_children *children)
{
    fr_context context;
    fr_call call = fr_subcall(lasting->context, task->threads);
    fr_context_begin(&context, &call, 0);
    fr_context_phase(&context, 1);
    fr_arena scratch = fr_arena_make(&context);
    *children = (fr_children){0};
    fr_status status = make(task, &scratch, lasting, passing, children);
    fr_arena_release(&scratch);
    return status;
}
