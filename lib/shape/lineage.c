#include "shape/lineage.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "shape/bonds.h"
#include "shape/overlap.h"

/* Unit normals of one wall differ by less than this. */
#define SAME_NORMAL 1e-5

typedef struct search {
    const fr_lineage *lineage;
    fr_owned_face *faces; /* By the side of a wall. */
    size_t *starts;       /* For each side, where its faces start. */
    fr_bond_list *found;  /* For each old bond, the bonds that it has become. */
    fr_arena *lanes;
} search;

static fr_status find_wall(fr_lineage *lineage, fr_old_bond *bond, fr_vec3 normal, uint32_t *wall)
{
    for (*wall = bond->first_wall; *wall != FR_NONE; *wall = lineage->walls.items[*wall].next)
        if (fr_vec3_length(fr_vec3_sub(lineage->walls.items[*wall].normal, normal)) < SAME_NORMAL)
            return FR_OK;
    if (!fr_list_push(lineage->arena, &lineage->walls, (fr_bond_wall){normal, bond->first_wall}))
        return FR_ERR_MEMORY;
    *wall = bond->first_wall = (uint32_t)lineage->walls.count - 1;
    return FR_OK;
}

/* `bonds` are the latest of the lineage's. */
static fr_status mark_face(fr_lineage *lineage, const fr_bond_list *bonds, uint32_t owner, const fr_face *face,
                           uint32_t *material)
{
    *material = face->material;
    if (face->neighbour == FR_NONE || bonds->count == 0)
        return FR_OK;
    uint32_t side = owner > face->neighbour, wall;
    fr_bond key = {.a = side ? face->neighbour : owner, .b = side ? owner : face->neighbour};
    const fr_bond *bond = bsearch(&key, bonds->items, bonds->count, sizeof key, fr_bonds_compare);
    if (!bond)
        return FR_OK;
    fr_old_bond *old = lineage->bonds.items + (lineage->bonds.count - bonds->count) + (bond - bonds->items);
    fr_vec3 normal = fr_vec3_unit(fr_face_normal(face));
    FR_TRY(find_wall(lineage, old, fr_vec3_scale(normal, side ? -1 : 1), &wall));
    *material = (uint32_t)lineage->solid->model->materials.count + 2 * wall + side;
    return FR_OK;
}

fr_status fr_lineage_mark(fr_lineage *lineage, const fr_fragment_list *level, const fr_bond_list *bonds,
                          uint32_t **materials)
{
    for (size_t i = 0; i < bonds->count; i++)
        if (!fr_list_push(lineage->arena, &lineage->bonds, (fr_old_bond){bonds->items[i].area, FR_NONE}))
            return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < level->count; i++) {
        if (i % 1024 == 0)
            FR_TRY(fr_context_check(lineage->arena->context));
        const fr_fragment *fragment = &level->items[i];
        materials[i] = fr_arena_array(lineage->arena, fragment->face_count, sizeof **materials);
        if (!materials[i])
            return FR_ERR_MEMORY;
        for (uint32_t f = 0; f < fragment->face_count; f++)
            FR_TRY(mark_face(lineage, bonds, i, &fragment->faces[f], &materials[i][f]));
    }
    return FR_OK;
}

void fr_lineage_unmark(const fr_model *model, fr_fragment *fragment)
{
    for (uint32_t f = 0; f < fragment->face_count; f++) {
        fr_face *face = &fragment->faces[f];
        if (face->material < model->materials.count || face->neighbour != FR_NONE || fr_face_is_flat(fragment, face))
            continue;
        bool is_wall = face->material != FR_MATERIAL_INTERIOR;
        fr_vec3 sum = fr_vec3_make(0, 0, 0), at[3];
        for (uint32_t t = face->first; is_wall && t < face->first + face->count; t++) {
            fr_fragment_corners(fragment, t, at);
            sum = fr_vec3_add(sum, fr_vec3_normal(at[0], at[1], at[2]));
        }
        double length = fr_vec3_length(sum);
        for (int k = 0; k < 3; k++)
            face->normal[k] = length > 0 ? (float)(sum.at[k] / length) : 0;
        face->material = FR_MATERIAL_INTERIOR;
    }
}

/* One pass of a counting sort by wall side. The first counts side s in `starts[s + 2]`; the second, once `faces` is
 * there, places the faces and leaves side s starting at `starts[s]`. */
static fr_status visit_faces(search *work, const fr_fragment_list *finest)
{
    size_t first = work->lineage->solid->model->materials.count;
    for (uint32_t i = 0; i < finest->count; i++) {
        if (i % 4096 == 0)
            FR_TRY(fr_context_check(work->lineage->arena->context));
        const fr_fragment *fragment = &finest->items[i];
        for (const fr_face *face = fragment->faces; face < fragment->faces + fragment->face_count; face++) {
            if (face->material < first || face->material == FR_MATERIAL_INTERIOR)
                continue;
            if (work->faces)
                work->faces[work->starts[face->material - first + 1]++] = (fr_owned_face){fragment, face, i};
            else
                work->starts[face->material - first + 2]++;
        }
    }
    return FR_OK;
}

static fr_status sort_faces(search *work, const fr_fragment_list *finest)
{
    fr_arena *arena = work->lineage->arena;
    size_t side_count = 2 * work->lineage->walls.count;
    work->starts = fr_arena_zeroed(arena, side_count + 2, sizeof *work->starts);
    if (!work->starts)
        return FR_ERR_MEMORY;
    FR_TRY(visit_faces(work, finest));
    for (size_t s = 1; s < side_count + 2; s++)
        work->starts[s] += work->starts[s - 1];
    work->faces = fr_arena_array(arena, work->starts[side_count + 1], sizeof *work->faces);
    return work->faces ? visit_faces(work, finest) : FR_ERR_MEMORY;
}

/* Divides an old bond among the descendants. Their areas are scaled to add up to the old one, since overlapping bodies
 * would count twice; with a gap they may add up to less. */
static fr_status split_bond(const search *work, size_t number, fr_arena *scratch, fr_arena *arena)
{
    const fr_lineage *lineage = work->lineage;
    const fr_old_bond *old = &lineage->bonds.items[number];
    const fr_lattice *lattice = &lineage->solid->lattice;
    fr_overlaps overlaps = {.arena = scratch, .reach = 2 * (lineage->gap + lineage->roughness) / lattice->step};
    for (uint32_t w = old->first_wall; w != FR_NONE; w = lineage->walls.items[w].next) {
        const size_t *starts = work->starts + 2 * (size_t)w;
        FR_TRY(fr_overlaps_add(&overlaps, lineage->walls.items[w].normal, work->faces + starts[0],
                               starts[1] - starts[0], starts[2] - starts[1]));
    }
    fr_overlaps_finish(&overlaps);
    double total = 0, scale = lattice->step * lattice->step;
    for (size_t i = 0; i < overlaps.bonds.count; i++)
        total += overlaps.bonds.items[i].area;
    if (total > 0 && (lineage->gap == 0 || total * scale > old->area))
        scale = old->area / total;
    fr_bond_list *found = &work->found[number];
    found->count = overlaps.bonds.count;
    found->items = fr_arena_copy(arena, overlaps.bonds.items, found->count, sizeof *found->items);
    if (!found->items)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < found->count; i++) {
        found->items[i].area *= scale;
        found->items[i].centroid = fr_lattice_to_world(lattice, found->items[i].centroid);
    }
    return FR_OK;
}

static fr_status split_bonds(void *job, size_t first, size_t end, unsigned lane)
{
    const search *work = job;
    fr_status status = FR_OK;
    for (size_t i = first; i < end && status == FR_OK; i++) {
        fr_arena scratch = fr_arena_make(work->lineage->arena->context);
        status = split_bond(work, i, &scratch, &work->lanes[lane]);
        fr_arena_release(&scratch);
    }
    return status;
}

fr_status fr_lineage_bond(const fr_lineage *lineage, const fr_fragment_list *finest, fr_bond_list *bonds)
{
    fr_arena *arena = lineage->arena;
    search work = {.lineage = lineage};
    work.found = fr_arena_zeroed(arena, lineage->bonds.count, sizeof *work.found);
    work.lanes = fr_lane_arenas_make(arena);
    if (!work.found || !work.lanes)
        return FR_ERR_MEMORY;
    FR_TRY(sort_faces(&work, finest));
    fr_status status = fr_parallel_for(arena->context, lineage->bonds.count, 8, split_bonds, &work);
    fr_lane_arenas_adopt(arena, work.lanes);
    FR_TRY(status);
    for (size_t i = 0; i < lineage->bonds.count; i++)
        for (size_t j = 0; j < work.found[i].count; j++)
            if (!fr_list_push(arena, bonds, work.found[i].items[j]))
                return FR_ERR_MEMORY;
    /* Two fragments descend from just one pair of siblings, so no pair comes twice. */
    if (bonds->count)
        qsort(bonds->items, bonds->count, sizeof *bonds->items, fr_bonds_compare);
    return FR_OK;
}
