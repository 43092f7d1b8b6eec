#include "boolean/manifold.h"

#include "base/parallel.h"
#include "base/union_find.h"
#include "boolean/arrangement.h"
#include "mesh/shells.h"

#define INSET 1.5          /* In steps. Rounded, it moves a point along at least one axis. */
#define TRIES_FOR_A_STEP 8 /* The search for a free place widens by a step after this many taken ones. */
#define FRAGMENTS_FOR_A_TASK 8

typedef struct pass {
    fr_result *result;
    fr_arena *lasting; /* For each lane. */
    FR_LIST(uint32_t) suspects;
} pass;

/* A fragment while it is mended. */
typedef struct mender {
    fr_arena *arena;
    const fr_fragment *fragment;
    fr_solid mesh;    /* A triangle's `material` is the number of its face. Flat triangles use row 0, to no effect. */
    fr_point *places; /* The fragment's points, and then the places that points have moved to. */
    uint32_t place_count;
    fr_hash_table table; /* Of `places`. */
} mender;

static fr_status test_manifold(fr_arena *scratch, const fr_fragment *fragment, bool *is_manifold)
{
    size_t corner_count = 3 * (size_t)fragment->triangle_count;
    fr_indexed_mesh mesh = {(const uint32_t *)fragment->triangles,
                            3,
                            fragment->triangle_count,
                            fragment->points,
                            fragment->point_count,
                            false};
    uint32_t *opposites = fr_arena_array(scratch, corner_count + 2 * mesh.point_count, sizeof *opposites);
    fr_edge_census census;
    FR_TRY(opposites ? fr_edges_survey(scratch->context, &mesh, opposites, &census) : FR_ERR_MEMORY);
    assert(!census.is_open);
    *is_manifold = !census.is_non_manifold && fr_fans_are_single(&mesh, opposites, opposites + corner_count);
    return FR_OK;
}

static fr_status load(mender *work)
{
    const fr_fragment *fragment = work->fragment;
    fr_solid *mesh = &work->mesh;
    size_t stride = mesh->model->layout.stride;
    if (!fr_list_resize(work->arena, &mesh->points, fragment->point_count) ||
        !fr_list_resize(work->arena, &mesh->triangles, fragment->triangle_count) ||
        !fr_list_resize(work->arena, &mesh->attributes, fragment->row_count * stride))
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < fragment->point_count; p++)
        mesh->points.items[p] = fragment->points[p];
    for (uint32_t f = 0; f < fragment->face_count; f++)
        for (uint32_t t = fragment->faces[f].first; t < fragment->faces[f].first + fragment->faces[f].count; t++) {
            fr_triangle *triangle = &mesh->triangles.items[t];
            *triangle = (fr_triangle){.material = f};
            memcpy(triangle->points, fragment->triangles[t].at, sizeof triangle->points);
            if (t < fragment->shaded_triangle_count)
                memcpy(triangle->rows, fragment->rows[t].at, sizeof triangle->rows);
        }
    if (fragment->row_count == 0)
        return fr_solid_add_normal(work->arena, mesh, fr_vec3_make(1, 0, 0), &(uint32_t){0});
    for (size_t i = 0; i < mesh->attributes.count; i++)
        mesh->attributes.items[i] = fragment->attributes[i];
    return FR_OK;
}

/* Once each fan has its own point, a fin is a shell by itself. Its points stay in the list, unused. */
static fr_status drop_flat_shells(mender *work)
{
    fr_solid *mesh = &work->mesh;
    uint32_t *parents = fr_arena_array(work->arena, mesh->points.count, sizeof *parents);
    fr_shell *shells = fr_arena_zeroed(work->arena, mesh->points.count, sizeof *shells);
    if (!parents || !shells)
        return FR_ERR_MEMORY;
    fr_union_find_reset(parents, mesh->points.count);
    for (uint32_t edge = 0; edge < 3 * mesh->triangles.count; edge++)
        fr_union_find_join(parents, fr_edge_point(mesh, edge), fr_edge_end(mesh, edge));
    for (uint32_t t = 0; t < mesh->triangles.count; t++)
        fr_shell_add(&shells[fr_union_find_root(parents, fr_edge_point(mesh, 3 * t))], mesh, t);
    size_t kept = 0;
    for (uint32_t t = 0; t < mesh->triangles.count; t++)
        if (!fr_shell_is_flat(&shells[fr_union_find_root(parents, fr_edge_point(mesh, 3 * t))]))
            mesh->triangles.items[kept++] = mesh->triangles.items[t];
    mesh->triangles.count = kept;
    return FR_OK;
}

/* The slot that holds a place, or the free one where it belongs. */
static uint32_t *find_place(const mender *work, fr_point place)
{
    uint32_t *slot = fr_hash_table_slot(&work->table, fr_point_hash(place));
    while (*slot != FR_NONE && memcmp(&work->places[*slot], &place, sizeof place) != 0)
        slot = fr_hash_table_next(&work->table, slot);
    return slot;
}

static bool claim_place(mender *work, fr_point place)
{
    uint32_t *slot = find_place(work, place);
    if (*slot != FR_NONE)
        return false;
    work->places[ *slot = work->place_count++] = place;
    return true;
}

static fr_point claim_place_near(mender *work, fr_vec3 aim)
{
    fr_random random = fr_random_make(0, "free place", work->place_count);
    for (int tries = 0;; tries++) {
        fr_vec3 place = aim;
        for (int k = 0; k < 3; k++)
            place.at[k] += (2 * fr_random_unit(&random) - 1) * tries / TRIES_FOR_A_STEP;
        if (claim_place(work, fr_nearest_point(place)))
            return fr_nearest_point(place);
    }
}

/* Each triangle's normal counts at a corner by how wide it is there, so that slivers count for little. */
static void sum_normals(const fr_solid *mesh, fr_vec3 *normals)
{
    for (size_t t = 0; t < mesh->triangles.count; t++) {
        fr_vec3 normal = fr_vec3_unit(fr_triangle_normal(mesh, t));
        for (int k = 0; k < 3; k++) {
            fr_vec3 corner = fr_triangle_corner(mesh, t, k), *sum = &normals[mesh->triangles.items[t].points[k]];
            fr_vec3 ahead = fr_vec3_unit(fr_vec3_sub(fr_triangle_corner(mesh, t, (k + 1) % 3), corner));
            fr_vec3 behind = fr_vec3_unit(fr_vec3_sub(fr_triangle_corner(mesh, t, (k + 2) % 3), corner));
            *sum = fr_vec3_step(*sum, normal, fr_vec3_length(fr_vec3_sub(ahead, behind)));
        }
    }
}

/* Drops the points that no triangle uses. */
static fr_status compact_points(mender *work)
{
    fr_solid *mesh = &work->mesh;
    uint32_t *numbers = fr_arena_zeroed(work->arena, mesh->points.count, sizeof *numbers), count = 0;
    if (!numbers)
        return FR_ERR_MEMORY;
    for (uint32_t corner = 0; corner < 3 * mesh->triangles.count; corner++)
        numbers[fr_edge_point(mesh, corner)] = 1;
    for (size_t p = 0; p < mesh->points.count; p++)
        if (numbers[p])
            mesh->points.items[numbers[p] = count++] = mesh->points.items[p];
    mesh->points.count = count;
    for (uint32_t corner = 0; corner < 3 * mesh->triangles.count; corner++)
        mesh->triangles.items[corner / 3].points[corner % 3] = numbers[fr_edge_point(mesh, corner)];
    return FR_OK;
}

/* Moves the points that share a place, and those that split an edge. */
static fr_status move_points_apart(mender *work)
{
    fr_solid *mesh = &work->mesh;
    uint32_t old_count = work->fragment->point_count;
    uint32_t *uses = fr_arena_zeroed(work->arena, old_count, sizeof *uses);
    fr_vec3 *normals = fr_arena_zeroed(work->arena, mesh->points.count, sizeof *normals);
    work->places = fr_arena_array(work->arena, old_count + mesh->points.count, sizeof *work->places);
    if (!uses || !normals || !work->places)
        return FR_ERR_MEMORY;
    FR_TRY(fr_hash_table_reset(&work->table, work->arena, old_count + mesh->points.count));
    for (uint32_t p = 0; p < old_count; p++)
        claim_place(work, work->fragment->points[p]);
    for (size_t p = 0; p < mesh->points.count; p++) {
        uint32_t place = *find_place(work, mesh->points.items[p]);
        if (place < old_count)
            uses[place]++;
    }
    sum_normals(mesh, normals);
    for (size_t p = 0; p < mesh->points.count; p++) {
        fr_point *point = &mesh->points.items[p];
        uint32_t place = *find_place(work, *point);
        if (place >= old_count || uses[place] > 1)
            *point = claim_place_near(work, fr_vec3_step(fr_point_vector(*point), fr_vec3_unit(normals[p]), -INSET));
    }
    return FR_OK;
}

static bool is_shaded(const mender *work, const fr_triangle *triangle)
{
    return !fr_face_is_flat(work->fragment, &work->fragment->faces[triangle->material]);
}

/* A row belongs to the first point that uses it. Corners at other points get copies. */
static fr_status part_rows(mender *work)
{
    fr_solid *mesh = &work->mesh;
    size_t count = mesh->attributes.count / mesh->model->layout.stride;
    uint32_t *owners = fr_arena_array(work->arena, count, sizeof *owners);
    if (!owners)
        return FR_ERR_MEMORY;
    memset(owners, 0xff, count * sizeof *owners);
    for (fr_triangle *own = mesh->triangles.items; own < mesh->triangles.items + mesh->triangles.count; own++)
        for (int k = 0; k < 3 && is_shaded(work, own); k++) {
            uint32_t row = own->rows[k];
            if (owners[row] == FR_NONE)
                owners[row] = own->points[k];
            else if (owners[row] != own->points[k])
                FR_TRY(fr_solid_add_blend(work->arena, mesh, (uint32_t[]){row, row, row}, (double[]){1, 0, 0},
                                          &own->rows[k]));
        }
    return FR_OK;
}

/* Fills in the triangles and faces of a fragment that has room for them. A face that lost all its triangles goes. */
static void store_faces(const mender *work, const fr_keyed *order, fr_fragment *out)
{
    out->face_count = out->shaded_triangle_count = 0;
    for (uint32_t t = 0; t < out->triangle_count; t++) {
        const fr_triangle *triangle = &work->mesh.triangles.items[order[t].index];
        if (t == 0 || order[t].key != order[t - 1].key) {
            fr_face *face = &out->faces[out->face_count++];
            *face = work->fragment->faces[triangle->material];
            face->first = t;
            face->count = 0;
        }
        out->faces[out->face_count - 1].count++;
        memcpy(out->triangles[t].at, triangle->points, sizeof triangle->points);
        if (is_shaded(work, triangle))
            memcpy(out->rows[out->shaded_triangle_count++].at, triangle->rows, sizeof triangle->rows);
    }
}

static fr_status store(const mender *work, fr_arena *lasting, fr_fragment *out)
{
    const fr_solid *mesh = &work->mesh;
    uint32_t count = out->triangle_count = (uint32_t)mesh->triangles.count;
    fr_keyed *order = fr_arena_array(work->arena, 2 * (size_t)count, sizeof *order);
    out->point_count = (uint32_t)mesh->points.count;
    out->row_count = (uint32_t)(mesh->attributes.count / mesh->model->layout.stride);
    out->points = fr_arena_copy(lasting, mesh->points.items, mesh->points.count, sizeof *out->points);
    out->attributes = fr_arena_copy(lasting, mesh->attributes.items, mesh->attributes.count, sizeof(float));
    out->triangles = fr_arena_array(lasting, count, sizeof *out->triangles);
    out->rows = fr_arena_array(lasting, count, sizeof *out->rows);
    out->faces = fr_arena_array(lasting, out->face_count, sizeof *out->faces);
    if (!order || !out->points || !out->attributes || !out->triangles || !out->rows || !out->faces)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < count; t++)
        order[t] = (fr_keyed){mesh->triangles.items[t].material, t};
    fr_keyed_sort(order, order + count, count);
    store_faces(work, order, out);
    return FR_OK;
}

/* A fragment that is too thin to survive this stays as it was. */
static fr_status mend(fr_arena *scratch, fr_arena *lasting, const fr_solid *solid, fr_fragment *fragment)
{
    mender work = {.arena = scratch, .fragment = fragment, .mesh.model = solid->model};
    uint32_t *opposites;
    FR_TRY(load(&work));
    FR_TRY(fr_mesh_unpinch(scratch, scratch, &work.mesh, &work.mesh, &opposites));
    if (!opposites)
        return FR_OK;
    FR_TRY(drop_flat_shells(&work));
    FR_TRY(compact_points(&work));
    FR_TRY(move_points_apart(&work));
    FR_TRY(part_rows(&work));
    fr_wide six_volumes = fr_shell_measure(&work.mesh, 0, work.mesh.triangles.count).six_volumes;
    if (six_volumes <= 0)
        return FR_OK;
    fr_fragment mended = *fragment;
    double step = solid->lattice.step;
    mended.volume = fr_wide_to_double(six_volumes) / 6 * step * step * step;
    FR_TRY(store(&work, lasting, &mended));
    *fragment = mended;
    return FR_OK;
}

static fr_status mend_suspects(void *job, size_t first, size_t end, unsigned lane)
{
    pass *work = job;
    fr_arena scratch = fr_arena_make(work->result->arena.context);
    fr_status status = FR_OK;
    for (size_t i = first; i < end && status == FR_OK; i++) {
        fr_fragment *fragment = &work->result->fragments.items[work->suspects.items[i]];
        bool is_manifold;
        status = test_manifold(&scratch, fragment, &is_manifold);
        if (status == FR_OK && !is_manifold)
            status = mend(&scratch, &work->lasting[lane], work->result->solid, fragment);
    }
    fr_arena_release(&scratch);
    return status;
}

/* Flat cuts through a 2-manifold leave a pinch only where points were welded. A solid's lone pinched points are not on
 * record, but they show in Euler's formula. A fragment can also inherit a pinch from the one it was broken from. */
static bool may_be_pinched(const fr_result *result, const fr_fragment *fragment)
{
    const fr_solid *solid = result->solid;
    if (solid->was_non_manifold || solid->repairs.count > 0 || fr_group_options(result, fragment->group)->roughness > 0)
        return true;
    for (;; fragment = &result->fragments.items[fragment->parent]) {
        if (fragment->has_welds || 2 * (size_t)fragment->point_count != (size_t)fragment->triangle_count + 4)
            return true;
        if (fragment->level == 0)
            return false;
    }
}

/* With `overlaps=keep`, or in a group whose parts had to be kept, fragments are shells that overlap. They stay so. */
static fr_status find_suspects(fr_arena *scratch, pass *work)
{
    const fr_result *result = work->result;
    const fr_body *bodies = result->solid->bodies.items;
    uint32_t last_group = 0;
    for (size_t b = 0; b < result->solid->bodies.count; b++)
        last_group = bodies[b].group > last_group ? bodies[b].group : last_group;
    bool *is_kept = fr_arena_zeroed(scratch, (size_t)last_group + 1, sizeof *is_kept);
    if (!is_kept)
        return FR_ERR_MEMORY;
    for (size_t b = 0; b < result->solid->bodies.count; b++)
        is_kept[bodies[b].group] |= !bodies[b].is_disjoint;
    for (uint32_t i = 0; i < result->fragments.count; i++) {
        const fr_fragment *fragment = &result->fragments.items[i];
        assert(fragment->group <= last_group);
        if (!is_kept[fragment->group] && may_be_pinched(result, fragment) && !fr_list_push(scratch, &work->suspects, i))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_fragments_make_manifold(fr_result *result, fr_arena *scratch)
{
    pass work = {.result = result};
    FR_TRY(find_suspects(scratch, &work));
    if (work.suspects.count == 0)
        return FR_OK;
    work.lasting = fr_lane_arenas_make(scratch);
    if (!work.lasting)
        return FR_ERR_MEMORY;
    fr_status status =
        fr_parallel_within(scratch->context, work.suspects.count, FRAGMENTS_FOR_A_TASK, mend_suspects, &work);
    fr_lane_arenas_adopt(&result->arena, work.lasting);
    return status;
}
