/* Gives each part its rule, gathers parts into groups, and ranks those. */
#include <stdlib.h>

#include "mesh/bvh.h"
#include "repair/parts.h"

/* A part, or a group that is being ranked. */
typedef struct member {
    __int128 six_volumes;
    uint32_t index;
    uint32_t glass; /* Its material if it is see-through, or else FR_NONE. */
    fr_group group; /* That it asks for. */
} member;

typedef struct grouper {
    fr_arena *scratch;
    fr_solid *solid;
    const fr_options *options;
    bool has_rules;
    member *parts;
    member *groups; /* With room for one for each part. */
    size_t group_count;
} grouper;

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

/* Opaque before see-through, and then the smaller first. */
static int compare_ranks(const void *left, const void *right)
{
    const member *a = left, *b = right;
    if ((a->glass == FR_NONE) != (b->glass == FR_NONE))
        return a->glass == FR_NONE ? -1 : 1;
    if (a->six_volumes != b->six_volumes)
        return a->six_volumes < b->six_volumes ? -1 : 1;
    return compare_numbers(a->index, b->index);
}

/* 0 for parts of one group. */
static int compare_groups(const member *a, const member *b)
{
    if (a->group.part != FR_NONE || b->group.part != FR_NONE)
        return compare_numbers(a->group.part == FR_NONE ? FR_NONE : a->index,
                               b->group.part == FR_NONE ? FR_NONE : b->index);
    if (a->group.rule != b->group.rule)
        return compare_numbers(a->group.rule, b->group.rule);
    if (a->group.is_whole != b->group.is_whole)
        return a->group.is_whole ? 1 : -1;
    return compare_numbers(a->glass, b->glass);
}

static int compare_parts(const void *left, const void *right)
{
    int order = compare_groups(left, right);
    return order ? order : compare_ranks(left, right);
}

/* Groups are numbered with the separate parts first, in their own order. */
static int compare_for_numbers(const void *left, const void *right)
{
    const member *a = left, *b = right;
    return a->group.part != FR_NONE || b->group.part != FR_NONE ? compare_groups(a, b) : compare_ranks(a, b);
}

static bool is_clear(const fr_model *model, size_t material)
{
    return material < model->materials.count && fr_material_is_see_through(&model->materials.items[material]);
}

/* A part is see-through if most of its area is. */
static uint32_t find_glass(const fr_solid *solid, uint32_t part)
{
    const fr_bvh_node *node = &solid->nodes.items[solid->bodies.items[part].root];
    uint32_t glass = FR_NONE;
    double total = 0, clear = 0, largest = 0;
    for (uint32_t t = node->first; t < node->first + node->count; t++) {
        uint32_t material = fr_material_front(solid->model, solid->triangles.items[t].material);
        double area = fr_vec3_length(fr_triangle_normal(solid, t));
        total += area;
        if (!is_clear(solid->model, material))
            continue;
        clear += area;
        glass = area > largest ? material : glass;
        largest = fr_max(largest, area);
    }
    return 2 * clear > total ? glass : FR_NONE;
}

static bool is_selected(const fr_solid *solid, const fr_selection *selection, uint32_t part)
{
    return fr_selection_has(selection, solid->parts.items[part].material, solid->parts.items[part].node, part);
}

/* Leaves whole the parts that are in the selector, or those that are not. */
static fr_status keep_whole(grouper *work, fr_matcher *matcher, const fr_selector *selector, const char *name, bool in)
{
    if (selector->count == 0)
        return FR_OK;
    fr_selection selection;
    FR_TRY(fr_selector_match(matcher, selector, name, &selection));
    for (uint32_t p = 0; p < work->solid->parts.count; p++)
        work->parts[p].group.is_whole |= is_selected(work->solid, &selection, p) == in;
    return FR_OK;
}

static fr_status apply_rules(grouper *work)
{
    const fr_options *options = work->options;
    fr_matcher matcher = {.scratch = work->scratch, .solid = work->solid};
    for (uint32_t r = 0; r < options->parts.count; r++) {
        fr_selection selection;
        FR_TRY(fr_selector_match(&matcher, &options->parts.items[r].select, "parts", &selection));
        for (uint32_t p = 0; p < work->solid->parts.count; p++)
            if (work->parts[p].group.rule == FR_NONE && is_selected(work->solid, &selection, p))
                work->parts[p].group = (fr_group){r, FR_NONE, options->parts.items[r].whole};
    }
    FR_TRY(keep_whole(work, &matcher, &options->only, "only", false));
    return keep_whole(work, &matcher, &options->keep, "keep", true);
}

static fr_status apply_overlaps(grouper *work)
{
    const fr_solid *solid = work->solid;
    bool has_glass = false;
    for (size_t m = 0; solid->parts.count > 1 && m < solid->model->materials.count; m++)
        has_glass |= is_clear(solid->model, m);
    for (uint32_t p = 0; p < solid->parts.count; p++) {
        FR_TRY(p % 64 == 63 ? fr_context_check(work->scratch->context) : FR_OK);
        member *own = &work->parts[p];
        int mode =
            (own->group.rule == FR_NONE ? work->options : &work->options->parts.items[own->group.rule])->overlaps;
        if (mode == FR_OVERLAPS_SEPARATE)
            own->group.part = solid->parts.items[p].number;
        /* Plain `overlaps=separate` goes by size alone. */
        if (has_glass && (mode == FR_OVERLAPS_UNITE || (mode == FR_OVERLAPS_SEPARATE && work->has_rules)))
            own->glass = find_glass(solid, p);
    }
    return FR_OK;
}

/* Each group starts as a copy of its smallest part. Without rules that part's size stands for it. */
static void gather(grouper *work)
{
    size_t count = work->solid->parts.count;
    qsort(work->parts, count, sizeof *work->parts, compare_parts);
    for (size_t p = 0; p < count; p++) {
        const member *own = &work->parts[p];
        if (p == 0 || compare_groups(own - 1, own) != 0) {
            work->groups[work->group_count++] = *own;
        } else if (work->has_rules) {
            work->groups[work->group_count - 1].six_volumes += own->six_volumes;
        }
    }
}

static fr_status number_groups(grouper *work)
{
    fr_solid *solid = work->solid;
    if (!fr_list_resize(&solid->arena, &solid->groups, work->group_count))
        return FR_ERR_MEMORY;
    qsort(work->groups, work->group_count, sizeof(member), compare_for_numbers);
    for (uint32_t g = 0; g < work->group_count; g++) {
        solid->groups.items[g] = work->groups[g].group;
        solid->parts.items[work->groups[g].index].group = g;
    }
    for (const member *own = work->parts, *first = own; own < work->parts + solid->parts.count; own++) {
        first = compare_groups(first, own) == 0 ? first : own;
        solid->bodies.items[own->index].group = solid->parts.items[own->index].group =
            solid->parts.items[first->index].group;
    }
    return FR_OK;
}

fr_status fr_groups_make(fr_arena *scratch, fr_solid *solid, const fr_options *options, const __int128 *six_volumes,
                         uint32_t **ranks)
{
    grouper work = {.scratch = scratch,
                    .solid = solid,
                    .options = options,
                    .has_rules = options->parts.count || options->only.count || options->keep.count,
                    .parts = fr_arena_array(scratch, solid->parts.count, sizeof(member)),
                    .groups = fr_arena_array(scratch, solid->parts.count, sizeof(member))};
    *ranks = fr_arena_array(scratch, solid->parts.count, sizeof **ranks);
    if (!work.parts || !work.groups || !*ranks)
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < solid->parts.count; p++)
        work.parts[p] = (member){six_volumes[p], p, FR_NONE, {FR_NONE, FR_NONE, false}};
    FR_TRY(apply_rules(&work));
    FR_TRY(apply_overlaps(&work));
    gather(&work);
    FR_TRY(number_groups(&work));
    qsort(work.groups, work.group_count, sizeof(member), compare_ranks);
    for (uint32_t rank = 0; rank < work.group_count; rank++)
        (*ranks)[solid->parts.items[work.groups[rank].index].group] = rank;
    return FR_OK;
}
