/* The pattern `cutter`. The parts of another mesh take the place of cells, and the rest is the last cell. */
#include "shape/cutter.h"

#include "boolean/overlaps.h"
#include "clip/assemble.h"
#include "clip/check.h"
#include "mesh/shells.h"

#define MOST_TRIANGLES 2000000 /* Of the cutter, counted again for each group that they come near. */
#define DUST 2                 /* In steps. */

typedef struct divider {
    const fr_setting *setting;
    fr_arena *lasting, *scratch;
    fr_cutter cutter;
    bool split;
    bool *is_spared; /* For each part: whether it is left out of the current group's division. */
    size_t triangles_left;
    fr_assembler assembler;
    fr_fragment_list made;
} divider;

/* One group's bodies with the parts that come near them. A body's group is its rank. */
typedef struct division {
    fr_arena arena;
    fr_solid solid;
    FR_LIST(fr_shell) shells;
    FR_LIST(uint32_t) owners;
    FR_LIST(uint32_t) parts; /* By rank. The rank after the last is the rest. */
    fr_labelling labelling;
} division;

/* Makes a shell of the triangles from `first` on. */
static fr_status end_shell(division *work, size_t first)
{
    while (work->owners.count < work->solid.triangles.count)
        if (!fr_list_push(&work->arena, &work->owners, (uint32_t)work->shells.count))
            return FR_ERR_MEMORY;
    fr_shell shell = fr_shell_measure(&work->solid, first, work->solid.triangles.count - first);
    return fr_list_push(&work->arena, &work->shells, shell) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status add_part(division *work, const fr_fragment *part, uint32_t number)
{
    fr_solid *solid = &work->solid;
    size_t first = solid->triangles.count;
    uint32_t base = (uint32_t)solid->points.count;
    for (uint32_t p = 0; p < part->point_count; p++)
        if (!fr_list_push(&work->arena, &solid->points, part->points[p]))
            return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < part->triangle_count; t++) {
        const uint32_t *at = part->triangles[t].at;
        fr_triangle triangle = {{base + at[0], base + at[1], base + at[2]}, .material = FR_MATERIAL_INTERIOR};
        if (!fr_list_push(&work->arena, &solid->triangles, triangle))
            return FR_ERR_MEMORY;
    }
    fr_shell measures = fr_shell_measure(solid, first, part->triangle_count);
    if (measures.six_volumes <= 0 || fr_shell_is_flat(&measures)) {
        solid->triangles.count = first;
        return FR_OK;
    }
    return fr_list_push(&work->arena, &work->parts, number) ? end_shell(work, first) : FR_ERR_MEMORY;
}

static bool is_near(const fr_fragment *part, const fr_solid *own)
{
    fr_bounds box = fr_bounds_empty(), around = fr_bvh_bounds(own->nodes.items);
    for (uint32_t p = 0; p < part->point_count; p++)
        fr_bounds_add(&box, fr_point_vector(part->points[p]));
    return fr_bounds_meet(&box, &around, 0);
}

static fr_status gather(divider *self, const fr_solid *own, division *work)
{
    fr_solid *solid = &work->solid;
    *solid = (fr_solid){.arena = solid->arena, .model = own->model, .lattice = own->lattice};
    solid->attributes = own->attributes;
    solid->points.items = fr_arena_copy(&work->arena, own->points.items, own->points.count, sizeof(fr_point));
    solid->points.count = solid->points.capacity = own->points.count;
    if (!solid->points.items)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < self->cutter.parts.count; i++)
        if (!self->is_spared[i] && is_near(&self->cutter.parts.items[i], own))
            FR_TRY(add_part(work, &self->cutter.parts.items[i], i));
    if (solid->triangles.count > self->triangles_left)
        return fr_fail_parameter(work->arena.context, FR_ERR_JOB, "too_many_triangles", "cutter",
                                 "The cutter may have %d triangles, counting each again for every separate part of the "
                                 "mesh that it meets. Simplify it.",
                                 MOST_TRIANGLES);
    self->triangles_left -= solid->triangles.count;
    for (size_t b = 0; b < own->bodies.count; b++) {
        const fr_bvh_node *node = &own->nodes.items[own->bodies.items[b].root];
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            if (!fr_list_push(&work->arena, &solid->triangles, own->triangles.items[t]))
                return FR_ERR_MEMORY;
        FR_TRY(end_shell(work, solid->triangles.count - node->count));
    }
    FR_TRY(fr_bodies_build(work->arena.context, solid,
                           &(fr_shells){work->shells.items, (uint32_t)work->shells.count, work->owners.items}));
    for (uint32_t b = 0; b < solid->bodies.count; b++)
        solid->bodies.items[b].group = b < work->parts.count ? b : (uint32_t)work->parts.count;
    return FR_OK;
}

static uint32_t cell_of(const divider *self, const division *work, uint32_t rank)
{
    return rank < work->parts.count ? self->cutter.parts.items[work->parts.items[rank]].cell
                                    : (uint32_t)self->cutter.part_count;
}

/* `order` has the triangles of one rank, by their materials. */
static fr_status load_draft(divider *self, const division *work, const fr_keyed *order, size_t count)
{
    const fr_solid *solid = &work->solid;
    fr_draft *draft = &self->assembler.draft;
    FR_TRY(fr_draft_reserve(draft, 3 * count, count, count));
    draft->has_welds = true;
    for (size_t i = 0; i < count; i++) {
        const fr_triangle *triangle = &solid->triangles.items[order[i].index];
        const fr_cut_face *cut = fr_cut_face_of(&work->labelling, triangle->material);
        fr_corners vertices, rows = {{0}};
        for (int k = 0; k < 3; k++) {
            const fr_point *point = &solid->points.items[triangle->points[k]];
            const float *row = solid->attributes.items + (size_t)triangle->rows[k] * solid->model->layout.stride;
            vertices.at[k] = fr_draft_vertex_on(draft, point, point);
            rows.at[k] = cut ? 0 : fr_draft_copy_at(draft, vertices.at[k], row, triangle->material);
        }
        if (!cut) {
            fr_draft_add(draft, &draft->shaded, vertices, rows, triangle->material);
            continue;
        }
        fr_face face = {.material = FR_MATERIAL_INTERIOR,
                        .neighbour = cell_of(self, work, cut->neighbour),
                        .normal = {(float)cut->normal.x, (float)cut->normal.y, (float)cut->normal.z}};
        if ((i == 0 || order[i - 1].key != order[i].key) && !fr_list_push(draft->arena, &draft->cuts, face))
            return FR_ERR_MEMORY;
        fr_draft_add_flat(draft, vertices.at[0], vertices.at[1], vertices.at[2]);
    }
    return FR_OK;
}

static fr_status assemble_rank(divider *self, division *work, const fr_keyed *bodies, size_t body_count)
{
    FR_LIST(fr_keyed) order = {0};
    for (size_t b = 0; b < body_count; b++) {
        const fr_bvh_node *node = &work->solid.nodes.items[work->solid.bodies.items[bodies[b].index].root];
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            if (!fr_list_push(&work->arena, &order, (fr_keyed){work->solid.triangles.items[t].material, t}))
                return FR_ERR_MEMORY;
    }
    if (!fr_list_reserve(&work->arena, &order, 2 * order.count + 1))
        return FR_ERR_MEMORY;
    fr_keyed_sort(order.items, order.items + order.count, order.count);
    FR_TRY(load_draft(self, work, order.items, order.count));
    return fr_assemble(&self->assembler, self->split, cell_of(self, work, bodies->key), self->lasting, &self->made);
}

/* Spares the parts that get no fragment. `*has_spared` is set if one of them had left a mark on the others. */
static fr_status assemble(divider *self, division *work, bool *has_spared)
{
    size_t count = work->solid.bodies.count;
    fr_keyed *bodies = fr_arena_array(&work->arena, 2 * count, sizeof *bodies);
    if (!bodies)
        return FR_ERR_MEMORY;
    for (uint32_t b = 0; b < count; b++)
        bodies[b] = (fr_keyed){work->solid.bodies.items[b].group, b};
    fr_keyed_sort(bodies, bodies + count, count);
    for (size_t rank = 0; rank < work->parts.count; rank++)
        self->is_spared[work->parts.items[rank]] = true;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && bodies[end].key == bodies[first].key)
            end++;
        size_t known = self->made.count;
        FR_TRY(assemble_rank(self, work, bodies + first, end - first));
        if (bodies[first].key < work->parts.count)
            self->is_spared[work->parts.items[bodies[first].key]] = self->made.count == known;
    }
    for (size_t i = 0; i < work->labelling.cuts.count; i++) {
        uint32_t rank = work->labelling.cuts.items[i].neighbour;
        *has_spared |= rank < work->parts.count && self->is_spared[work->parts.items[rank]];
    }
    return FR_OK;
}

static fr_status divide_once(divider *self, const fr_solid *own, division *work, bool *has_spared)
{
    fr_context *context = work->arena.context;
    FR_TRY(gather(self, own, work));
    work->labelling =
        (fr_labelling){.arena = &work->arena, .rest = (uint32_t)work->parts.count, .error = self->cutter.error};
    bool is_done;
    FR_TRY(fr_overlaps_label(context, &work->solid, &work->labelling, &is_done));
    if (!is_done)
        return fr_fail_parameter(
            context, FR_ERR_JOB, "cutter_too_intricate", "cutter",
            "The cutter crosses itself or the mesh too often to be resolved. Simplify it, or move it a little.");
    return assemble(self, work, has_spared);
}

/* A part that only touches the surface would turn it into a cut, so the group is then divided again without it. */
static fr_status divide_group(divider *self, const fr_solid *own)
{
    fr_context *context = self->scratch->context;
    size_t known = self->made.count;
    memset(self->is_spared, 0, self->cutter.parts.count * sizeof *self->is_spared);
    bool has_spared = true;
    for (int round = 0; round < 2 && has_spared; round++) {
        division work = {.arena = fr_arena_make(context), .solid.arena = fr_arena_make(context)};
        self->made.count = known;
        has_spared = false;
        fr_status status = divide_once(self, own, &work, &has_spared);
        fr_arena_release(&work.solid.arena);
        fr_arena_release(&work.arena);
        FR_TRY(status);
    }
    for (size_t i = known; i < self->made.count; i++) {
        self->made.items[i].group = own->bodies.items[0].group;
        self->made.items[i].is_joined = true;
        FR_TRY(fr_check_closed(context, &self->made.items[i]));
    }
    return FR_OK;
}

static fr_status divide_groups(divider *self)
{
    const fr_solid *solid = self->setting->solid;
    size_t count = solid->bodies.count;
    bool *is_chosen = fr_arena_zeroed(self->scratch, 2 * count, sizeof *is_chosen);
    self->is_spared = fr_arena_array(self->scratch, self->cutter.parts.count, sizeof *self->is_spared);
    if (!is_chosen || !self->is_spared)
        return FR_ERR_MEMORY;
    bool *is_divided = is_chosen + count;
    for (size_t first = 0; first < count; first++) {
        if (is_divided[first])
            continue;
        for (size_t b = 0; b < count; b++)
            is_divided[b] |= is_chosen[b] = solid->bodies.items[b].group == solid->bodies.items[first].group;
        fr_arena arena = fr_arena_make(self->scratch->context);
        fr_solid own;
        fr_status status = fr_solid_select(&arena, solid, is_chosen, &own);
        if (status == FR_OK)
            status = divide_group(self, &own);
        fr_arena_release(&arena);
        FR_TRY(status);
    }
    return FR_OK;
}

/* Parts that `overlaps=keep` left as they were have been united. Shared space no longer counts twice, and a lobe that
 * is inside out no longer counts against the rest, so the volume may have fallen or risen. */
static fr_status account(const divider *self, const fr_fragment_list *fragments, fr_ledger *ledger)
{
    const fr_solid *solid = self->setting->solid;
    double volume = 0, step = solid->lattice.step;
    for (size_t i = 0; i < fragments->count; i++)
        volume += fragments->items[i].volume;
    *ledger =
        (fr_ledger){fr_overlaps_are_resolved(solid) ? 0 : solid->volume - volume,
                    (2 * DUST + self->cutter.error) * (solid->area + self->assembler.found.area * step * step) * step};
    return fr_check_volume(self->scratch->context, volume, solid->volume - ledger->removed, ledger->slack);
}

static fr_status divide(divider *self, fr_fragment_list *fragments, fr_ledger *ledger)
{
    FR_TRY(fr_cutter_read(self->setting, self->scratch, &self->cutter));
    FR_TRY(divide_groups(self));
    size_t count = self->made.count;
    fr_keyed *order = fr_arena_array(self->scratch, 2 * count, sizeof *order);
    if (!order)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (fr_keyed){self->made.items[i].cell, i};
    fr_keyed_sort(order, order + count, count);
    if (count > 0 && order[0].key == self->cutter.part_count)
        return fr_cutter_refuse_miss(self->setting);
    for (size_t i = 0; i < count; i++)
        if (!fr_list_push(self->lasting, fragments, self->made.items[order[i].index]))
            return FR_ERR_MEMORY;
    return account(self, fragments, ledger);
}

static fr_status cut(const fr_setting *setting, fr_arena *arena, fr_fragment_list *fragments, fr_ledger *ledger,
                     size_t *cell_count)
{
    fr_arena scratch = fr_arena_make(arena->context);
    divider self = {.setting = setting,
                    .lasting = arena,
                    .scratch = &scratch,
                    .split = setting->options->islands == FR_ISLANDS_SPLIT,
                    .triangles_left = MOST_TRIANGLES,
                    .assembler = {.solid = setting->solid, .dust = DUST, .draft.arena = &scratch}};
    /* Building solids reports its own progress, which would run backward within this phase. */
    fr_context_phase(arena->context, arena->context->progress_to);
    fr_status status = divide(&self, fragments, ledger);
    *cell_count = self.cutter.part_count + 1;
    fr_arena_release(&scratch);
    return status;
}

const fr_pattern fr_pattern_cutter = {
    .takes = {FR_OPTION(cutter)},
    .needs = FR_OPTION(cutter),
    .selected_by = FR_OPTION(cutter),
    .cut = cut,
};
