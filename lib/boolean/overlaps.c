/* Parts whose boxes meet form a cluster. Each cluster is arranged by itself, and gives one body for each rank. */
#include "boolean/overlaps.h"

#include <stdlib.h>

#include "base/union_find.h"
#include "boolean/arrangement.h"
#include "mesh/ray.h"
#include "mesh/shells.h"

#define MOST_TRIES 3
#define MOST_TESTED_TRIANGLES 5000
#define SAMPLES 64
#define LEAST_GROWTH 1.5 /* In steps. Floats and the lattice leave flush faces up to about 2 apart. */
#define GROWTH_MARGIN 2  /* By which a part outgrows those that give way to it. */

/* Each cluster may do this much work for each triangle, and borrow from an allowance that all share. */
#define WORK_PER_TRIANGLE 500
#define SHARED_WORK 50000000

typedef struct part {
    uint32_t number;
    fr_shell measures;
    uint32_t rank, height; /* The height is that of the longest chain of parts that give way to it. */
} part;

typedef struct resolver {
    fr_arena *arena;
    fr_solid *solid;
    fr_overlap_mode mode;
    fr_labelling *labelling;         /* Or NULL. With one, each group is its own rank. */
    const uint32_t *ranks;           /* By group. */
    part *parts;                     /* By rank, and then the smaller first. */
    uint32_t *clusters, *next;       /* Of `parts`, as fr_union_find_chain leaves them. */
    uint32_t *groups;                /* By rank. */
    FR_LIST(uint32_t) shared_groups; /* Scratch, by kind_of. */
    uint32_t *numbers;               /* Scratch for each of the solid's points, all FR_NONE between uses. */
    int64_t shared_work;
    size_t changed_count, kept_count;

    fr_solid made; /* Its rows begin with a copy of the solid's. */
    FR_LIST(uint32_t) owners;
    FR_LIST(fr_shell) shells;
    FR_LIST(fr_body) bodies;
} resolver;

static const fr_bvh_node *node_of(const fr_solid *solid, const part *own)
{
    return &solid->nodes.items[solid->bodies.items[own->number].root];
}

/* Testing a scan against itself would make its job several times as long. So a large part of a mesh that needed no
 * repair is tested only if a sample of its surface shows that some is buried. */
static bool is_taken_clean(const fr_solid *solid, uint32_t body)
{
    uint32_t root = solid->bodies.items[body].root;
    const fr_bvh_node *node = &solid->nodes.items[root];
    if (solid->repairs.count || node->count <= MOST_TESTED_TRIANGLES)
        return false;
    int buried = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t t = node->first + (uint32_t)(fr_scramble(i) % node->count);
        fr_vec3 normal = fr_steady_normal(solid, t), place = normal;
        for (int k = 0; k < 3; k++)
            place = fr_vec3_step(place, fr_triangle_corner(solid, t, k), 1.0 / 3);
        buried += fr_vec3_dot(normal, normal) > 0 && fr_ray_winding(solid, root, place).number != 0;
    }
    return buried < 2;
}

static int compare_parts(const void *left, const void *right)
{
    const part *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->measures.six_volumes != b->measures.six_volumes)
        return a->measures.six_volumes < b->measures.six_volumes ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static fr_status rank_parts(resolver *work)
{
    const fr_solid *solid = work->solid;
    uint32_t count = (uint32_t)solid->bodies.count;
    work->parts = fr_arena_zeroed(work->arena, count, sizeof *work->parts);
    work->groups = fr_arena_zeroed(work->arena, count, sizeof *work->groups);
    if (!work->parts || !work->groups)
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < count; p++) {
        part *own = &work->parts[p];
        own->number = p;
        FR_TRY(p % 64 == 63 ? fr_context_check(work->arena->context) : FR_OK);
        const fr_bvh_node *node = node_of(solid, own);
        own->measures = fr_shell_measure(solid, node->first, node->count);
        uint32_t group = solid->bodies.items[p].group;
        own->rank = work->ranks ? work->ranks[group] : work->labelling ? group : 0;
        work->groups[own->rank] = group;
    }
    qsort(work->parts, count, sizeof *work->parts, compare_parts);
    return FR_OK;
}

/* If that is too much work, all parts become one cluster, with the heights found so far. */
static fr_status find_clusters(resolver *work)
{
    const fr_solid *solid = work->solid;
    uint32_t count = (uint32_t)solid->bodies.count, *places = fr_arena_array(work->arena, count, sizeof *places);
    work->clusters = fr_arena_array(work->arena, count, sizeof *work->clusters);
    work->next = fr_arena_array(work->arena, count, sizeof *work->next);
    if (!places || !work->clusters || !work->next)
        return FR_ERR_MEMORY;
    fr_union_find_reset(work->clusters, count);
    for (uint32_t p = 0; p < count; p++)
        places[work->parts[p].number] = p;
    int64_t work_left = SHARED_WORK + WORK_PER_TRIANGLE * (int64_t)count;
    for (uint32_t p = count; p-- > 0 && work_left >= 0;) {
        FR_TRY(p % 64 == 63 ? fr_context_check(work->arena->context) : FR_OK);
        part *own = &work->parts[p];
        fr_bounds box = fr_bvh_bounds(node_of(solid, own));
        fr_bvh_walk walk;
        for (const fr_bvh_node *node = fr_bvh_begin(&walk, solid->nodes.items, 0); node; node = fr_bvh_next(&walk)) {
            fr_bounds other = fr_bvh_bounds(node);
            work_left--;
            if (!fr_bounds_meet(&box, &other, 2 * FR_LONGEST_MITRE * FR_MOST_GROWTH + 1))
                continue;
            if (node->body == FR_NONE) {
                fr_bvh_open(&walk, node);
            } else if (places[node->body] > p) {
                uint32_t height = work->parts[places[node->body]].height + 1;
                own->height = height > own->height ? height : own->height;
                fr_union_find_join(work->clusters, p, places[node->body]);
            }
        }
    }
    if (work_left < 0)
        memset(work->clusters, 0, count * sizeof *work->clusters);
    fr_union_find_chain(work->clusters, work->next, count);
    return FR_OK;
}

/* Appends all of another mesh's points and triangles. */
static fr_status append_mesh(fr_arena *arena, fr_solid *mesh, const fr_solid *other)
{
    size_t points = mesh->points.count, triangles = mesh->triangles.count;
    if (!fr_list_resize(arena, &mesh->points, points + other->points.count) ||
        !fr_list_resize(arena, &mesh->triangles, triangles + other->triangles.count))
        return FR_ERR_MEMORY;
    for (size_t p = 0; p < other->points.count; p++)
        mesh->points.items[points + p] = other->points.items[p];
    for (size_t t = 0; t < other->triangles.count; t++) {
        fr_triangle *copy = &mesh->triangles.items[triangles + t];
        *copy = other->triangles.items[t];
        for (int k = 0; k < 3; k++)
            copy->points[k] += (uint32_t)points;
    }
    return FR_OK;
}

/* Appends triangles to a mesh, with copies of the points that they use. `numbers` is FR_NONE for each point, and is
 * left so. */
static fr_status append(fr_arena *arena, fr_solid *mesh, const fr_triangle *triangles, size_t count,
                        const fr_point *points, uint32_t *numbers)
{
    size_t held = mesh->triangles.count;
    if (!fr_list_resize(arena, &mesh->triangles, held + count))
        return FR_ERR_MEMORY;
    for (size_t t = 0; t < count; t++) {
        if (!fr_list_reserve(arena, &mesh->points, mesh->points.count + 3))
            return FR_ERR_MEMORY;
        fr_triangle *copy = &mesh->triangles.items[held + t];
        uint32_t next = (uint32_t)mesh->points.count;
        *copy = triangles[t];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) { /* A branch on a point's first use could not be predicted. */
            uint32_t point = triangles[t].points[k], known = numbers[point];
            mesh->points.items[next] = points[point];
            copy->points[k] = numbers[point] = known < next ? known : next;
            next += next < known;
        }
        mesh->points.count = next;
    }
    for (size_t t = 0; t < count; t++)
        numbers[triangles[t].points[0]] = numbers[triangles[t].points[1]] = numbers[triangles[t].points[2]] = FR_NONE;
    return FR_OK;
}

/* Makes a body of the triangles that were last appended to `made`. */
static fr_status add_body(resolver *work, fr_shell measures, fr_body body)
{
    while (work->owners.count < work->made.triangles.count)
        if (!fr_list_push(work->arena, &work->owners, (uint32_t)work->bodies.count))
            return FR_ERR_MEMORY;
    bool added = fr_list_push(work->arena, &work->shells, measures) && fr_list_push(work->arena, &work->bodies, body);
    return added ? FR_OK : FR_ERR_MEMORY;
}

/* Groups of the same kind have the same rule, and are both whole or both broken. */
static size_t kind_of(const fr_group *group)
{
    return 2 * (group->rule == FR_NONE ? 0 : (size_t)group->rule + 1) + group->is_whole;
}

/* Parts of a kind that may overlap share a group, so that their pieces in a cell are joined. */
static fr_status share_groups(resolver *work, uint32_t first)
{
    fr_solid *solid = work->solid;
    work->shared_groups.count = 0;
    for (uint32_t p = first; p != FR_NONE; p = work->next[p]) {
        uint32_t number = work->parts[p].number, *group = &solid->bodies.items[number].group;
        size_t kind = kind_of(&solid->groups.items[*group]);
        while (work->shared_groups.count <= kind)
            if (!fr_list_push(work->arena, &work->shared_groups, FR_NONE))
                return FR_ERR_MEMORY;
        if (work->shared_groups.items[kind] == FR_NONE)
            work->shared_groups.items[kind] = *group;
        *group = solid->parts.items[number].group = work->shared_groups.items[kind];
    }
    return FR_OK;
}

static bool is_label(const resolver *work, uint32_t p)
{
    return work->labelling && work->parts[p].rank != work->labelling->rest;
}

static fr_status keep_cluster(resolver *work, uint32_t first, bool is_disjoint)
{
    FR_TRY(work->ranks && !is_disjoint ? share_groups(work, first) : FR_OK);
    for (uint32_t p = first; p != FR_NONE; p = work->next[p]) {
        if (is_label(work, p))
            continue;
        const part *own = &work->parts[p];
        const fr_bvh_node *node = node_of(work->solid, own);
        fr_body *body = &work->solid->bodies.items[own->number];
        body->is_disjoint = is_disjoint;
        work->kept_count += !is_disjoint;
        FR_TRY(append(work->arena, &work->made, work->solid->triangles.items + node->first, node->count,
                      work->solid->points.items, work->numbers));
        FR_TRY(add_body(work, own->measures, *body));
    }
    return FR_OK;
}

/* Copies the cluster's parts into one mesh. It has no opposites if some part cannot be made a 2-manifold. */
static fr_status load_cluster(resolver *work, uint32_t first, fr_arena *scratch, fr_arrangement *arrangement,
                              fr_solid *mesh, fr_operand *operands)
{
    FR_LIST(uint32_t) opposites = {0}, operand_of = {0};
    uint32_t count = 0;
    double highest = 1;
    size_t total = 0;
    for (uint32_t p = first; p != FR_NONE; p = work->next[p]) {
        highest = fr_max(highest, work->parts[p].height);
        total += node_of(work->solid, &work->parts[p])->count;
    }
    if (!fr_list_reserve(scratch, &mesh->triangles, total) || !fr_list_reserve(scratch, &opposites, 3 * total))
        return FR_ERR_MEMORY;
    for (uint32_t p = first; p != FR_NONE; p = work->next[p], count++) {
        const fr_bvh_node *node = node_of(work->solid, &work->parts[p]);
        fr_solid own = {0};
        uint32_t *paired, edges = (uint32_t)opposites.count;
        FR_TRY(append(scratch, &own, work->solid->triangles.items + node->first, node->count, work->solid->points.items,
                      work->numbers));
        FR_TRY(fr_mesh_unpinch(scratch, work->arena, &work->made, &own, &paired));
        if (!paired)
            return FR_OK;
        FR_TRY(append_mesh(scratch, mesh, &own));
        if (!fr_list_resize(scratch, &opposites, 3 * mesh->triangles.count) ||
            !fr_list_resize(scratch, &operand_of, mesh->triangles.count))
            return FR_ERR_MEMORY;
        for (size_t edge = edges; edge < opposites.count; edge++)
            opposites.items[edge] = edges + paired[edge - edges];
        for (size_t t = edges / 3; t < operand_of.count; t++)
            operand_of.items[t] = count;
        double slack = is_label(work, p) ? fr_min(work->labelling->error, FR_MOST_GROWTH / 2.0) : 0;
        double margin = fr_min(GROWTH_MARGIN, (FR_MOST_GROWTH - LEAST_GROWTH - slack) / highest);
        operands[count] = (fr_operand){work->parts[p].rank, LEAST_GROWTH + slack + work->parts[p].height * margin,
                                       is_taken_clean(work->solid, work->parts[p].number)};
    }
    arrangement->operand_count = count;
    arrangement->opposites = opposites.items;
    arrangement->operand_of = operand_of.items;
    return FR_OK;
}

static fr_status add_ranks(resolver *work, const fr_arrangement *arrangement, const fr_boundaries *found)
{
    fr_arena *scratch = arrangement->arena;
    size_t count = found->triangles.count, point_count = arrangement->positions.count;
    fr_keyed *order = fr_arena_array(scratch, 2 * count, sizeof *order);
    fr_triangle *sorted = fr_arena_array(scratch, count, sizeof *sorted);
    uint32_t *numbers = fr_arena_array(scratch, point_count, sizeof *numbers);
    bool *is_new = fr_arena_array(scratch, point_count, sizeof *is_new);
    if (!order || !sorted || !numbers || !is_new)
        return FR_ERR_MEMORY;
    memset(numbers, 0xff, point_count * sizeof *numbers);
    for (uint32_t t = 0; t < count; t++)
        order[t] = (fr_keyed){found->ranks.items[t], t};
    if (arrangement->operands[0].rank != arrangement->operands[arrangement->operand_count - 1].rank)
        fr_keyed_sort(order, order + count, count);
    fr_solid boundary = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && order[end].key == order[first].key; end++)
            sorted[end] = found->triangles.items[order[end].index];
        boundary.points.count = boundary.triangles.count = 0;
        FR_TRY(append(scratch, &boundary, sorted + first, end - first, found->points, numbers));
        for (size_t t = 0; t < end - first; t++)
            for (int k = 0; k < 3; k++)
                is_new[boundary.triangles.items[t].points[k]] =
                    fr_new_point_at(arrangement, sorted[first + t].points[k]);
        FR_TRY(fr_mesh_snap(work->arena, &work->made, &boundary, is_new));
        fr_shell measures = fr_shell_measure(&boundary, 0, boundary.triangles.count);
        fr_body body = {.group = work->groups[order[first].key], .is_disjoint = true};
        /* What was buried but for rounding leaves no body. */
        if (measures.six_volumes <= 0 || fr_shell_is_flat(&measures))
            continue;
        FR_TRY(append_mesh(work->arena, &work->made, &boundary));
        FR_TRY(add_body(work, measures, body));
    }
    return FR_OK;
}

/* Growth alone makes slivers cross their neighbours. A lone part that lost next to no area stays as it was. */
static bool is_as_before(const resolver *work, uint32_t first, const fr_arrangement *arrangement,
                         const fr_boundaries *found)
{
    if (work->next[first] != FR_NONE)
        return false;
    fr_solid boundary = {.points = {.items = found->points, .count = arrangement->positions.count},
                         .triangles = {.items = found->triangles.items, .count = found->triangles.count}};
    double before = work->parts[first].measures.two_areas;
    return fabs(fr_shell_measure(&boundary, 0, boundary.triangles.count).two_areas - before) < 1e-5 * before;
}

static fr_status arrange(resolver *work, uint32_t first, uint64_t seed, fr_arrangement *arrangement)
{
    uint32_t count = arrangement->operand_count;
    fr_boundaries found = {.is_changed = fr_arena_zeroed(arrangement->arena, count, sizeof(bool))};
    if (!found.is_changed)
        return FR_ERR_MEMORY;
    FR_TRY(fr_arrangement_perturb(arrangement, seed));
    FR_TRY(fr_segments_find(arrangement));
    FR_TRY(fr_arrangement_has_failed(arrangement) ? FR_OK : fr_stops_find(arrangement));
    FR_TRY(fr_arrangement_has_failed(arrangement) ? FR_OK : fr_windings_spread(arrangement));
    FR_TRY(fr_arrangement_has_failed(arrangement) ? FR_OK : fr_boundaries_extract(arrangement, &work->made, &found));
    if (fr_arrangement_has_failed(arrangement))
        return FR_OK;
    size_t changed = 0;
    for (uint32_t i = 0; i < count; i++)
        changed += found.is_changed[i];
    if (changed == 0 || is_as_before(work, first, arrangement, &found))
        return keep_cluster(work, first, true);
    size_t known = work->bodies.count;
    FR_TRY(add_ranks(work, arrangement, &found));
    if (work->bodies.count == known) /* The parts are only a few steps thick. */
        return keep_cluster(work, first, false);
    work->changed_count += changed;
    return FR_OK;
}

static fr_status resolve_cluster(resolver *work, uint32_t first, fr_arena *scratch)
{
    uint32_t count = 0, label_count = 0;
    for (uint32_t p = first; p != FR_NONE; p = work->next[p], count++)
        label_count += is_label(work, p);
    if (label_count == count ||
        (count == 1 && (work->labelling || is_taken_clean(work->solid, work->parts[first].number))))
        return keep_cluster(work, first, true);
    fr_solid mesh = {0};
    fr_operand *operands = fr_arena_array(scratch, count, sizeof *operands);
    fr_arrangement loaded = {.lasting = work->arena, .mesh = &mesh, .operands = operands, .labelling = work->labelling};
    FR_TRY(operands ? load_cluster(work, first, scratch, &loaded, &mesh, operands) : FR_ERR_MEMORY);
    int64_t borrowed = work->shared_work / (count > 1 ? 2 : 16);
    int64_t work_left = borrowed + WORK_PER_TRIANGLE * (int64_t)mesh.triangles.count,
            unspent = work->shared_work - borrowed;
    for (uint64_t seed = 0; loaded.opposites && seed < MOST_TRIES && work_left >= 0; seed++) {
        fr_arena passing = fr_arena_make(scratch->context);
        fr_arrangement arrangement = loaded;
        arrangement.arena = &passing;
        arrangement.work_left = arrangement.work_polled = work_left;
        fr_status status = arrange(work, first, seed, &arrangement);
        fr_arena_release(&passing);
        work_left = arrangement.work_left;
        work->shared_work = unspent + (work_left < 0 ? 0 : work_left < borrowed ? work_left : borrowed);
        if (status != FR_OK || !fr_arrangement_has_failed(&arrangement))
            return status;
        /* Huge fans use up the work without any crossing, since all their boxes meet. */
        if (count == 1 && work_left < 0 && arrangement.segments.count == 0)
            return keep_cluster(work, first, true);
        /* The cause may be a part that does cross itself. */
        for (uint32_t i = 0; i < count; i++)
            operands[i].is_taken_clean = false;
    }
    return keep_cluster(work, first, false);
}

static fr_status rebuild(resolver *work)
{
    fr_solid *solid = work->solid;
    assert(work->bodies.items); /* Material that is not arranged is kept. */
    solid->was_arranged = true;
    solid->points = work->made.points;
    solid->attributes = work->made.attributes;
    solid->triangles = work->made.triangles;
    fr_shells shells = {work->shells.items, (uint32_t)work->shells.count, work->owners.items};
    FR_TRY(fr_bodies_build(work->arena->context, solid, &shells));
    for (size_t b = 0; b < solid->bodies.count; b++) {
        work->bodies.items[b].root = solid->bodies.items[b].root;
        solid->bodies.items[b] = work->bodies.items[b];
    }
    fr_repair repair = {work->mode == FR_OVERLAPS_SEPARATE ? "overlaps_separated" : "overlaps_united",
                        work->changed_count};
    return fr_list_push(&solid->arena, &solid->repairs, repair) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status resolve(resolver *work)
{
    fr_solid *solid = work->solid;
    work->made.model = solid->model;
    work->made.attributes.items =
        fr_arena_copy(work->arena, solid->attributes.items, solid->attributes.count, sizeof(float));
    work->made.attributes.count = work->made.attributes.capacity = solid->attributes.count;
    work->numbers = fr_arena_array(work->arena, solid->points.count, sizeof *work->numbers);
    if (!work->numbers || !work->made.attributes.items)
        return FR_ERR_MEMORY;
    memset(work->numbers, 0xff, solid->points.count * sizeof *work->numbers);
    FR_TRY(rank_parts(work));
    FR_TRY(find_clusters(work));
    for (uint32_t p = 0; p < solid->bodies.count; p++) {
        fr_arena scratch = fr_arena_make(work->arena->context);
        fr_status status = work->clusters[p] == p ? resolve_cluster(work, p, &scratch) : FR_OK;
        fr_arena_release(&scratch);
        FR_TRY(status);
    }
    if (work->changed_count || work->labelling)
        FR_TRY(rebuild(work));
    if (work->kept_count == 0 || work->labelling)
        return FR_OK;
    return fr_warn(
        &solid->arena, &solid->warnings, "overlaps_kept",
        "Parts whose overlaps are too intricate to resolve stay as with `overlaps=keep`: %zu. Where they overlap, "
        "their volume counts twice. Join or remove some of them.",
        work->kept_count);
}

fr_status fr_overlaps_resolve(fr_context *context, fr_solid *solid, fr_overlap_mode mode, const uint32_t *ranks)
{
    if (mode == FR_OVERLAPS_KEEP)
        return FR_OK;
    if (solid->bodies.count == 1 && is_taken_clean(solid, 0)) {
        solid->bodies.items[0].is_disjoint = true;
        return FR_OK;
    }
    fr_arena arena = fr_arena_make(context);
    resolver work = {.arena = &arena, .solid = solid, .mode = mode, .ranks = ranks, .shared_work = SHARED_WORK};
    fr_status status = resolve(&work);
    fr_arena_release(&arena);
    return status;
}

fr_status fr_overlaps_label(fr_context *context, fr_solid *solid, fr_labelling *labelling, bool *is_done)
{
    fr_arena arena = fr_arena_make(context);
    resolver work = {.arena = &arena, .solid = solid, .labelling = labelling, .shared_work = SHARED_WORK};
    fr_status status = resolve(&work);
    *is_done = work.kept_count == 0;
    fr_arena_release(&arena);
    return status;
}

bool fr_overlaps_are_resolved(const fr_solid *solid)
{
    for (size_t b = 0; b < solid->bodies.count; b++)
        if (!solid->bodies.items[b].is_disjoint)
            return false;
    return true;
}
