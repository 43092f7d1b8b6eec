#include "shape/breakage.h"

#include "base/numbering.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/union_find.h"
#include "clip/clip.h"
#include "pattern/pattern.h"
#include "shape/bonds.h"
#include "shape/bundles.h"
#include "shape/crumbs.h"
#include "shape/merge.h"
#include "shape/rough/rough.h"
#include "shape/splinters.h"

typedef struct breaker {
    const fr_setting *setting;
    fr_arena *scratch;
    fr_breakage *out;
    fr_cells cells;
    fr_fragment_list plain; /* If the cells are fibres, the fragments as they would be without `splinters`. */
    double least_mass;
    bool linked, joins;
    fr_numbering gapless; /* The pairs of the result's cells between which there is no gap. */
} breaker;

static uint64_t pair_of(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

/* Whether a cell's centre is within `reach` of `center`, measured across the axis if cells are flat. */
static bool is_near(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell, double reach)
{
    fr_vec3 offset = fr_vec3_sub(breakage->centers.items[cell], setting->options->center);
    offset = fr_frame_apply(&setting->basis, offset);
    offset.z = setting->flat ? 0 : offset.z;
    return fr_vec3_length(offset) <= reach;
}

bool fr_cell_is_unbroken(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell)
{
    return !isnan(setting->options->extent) && !is_near(setting, breakage, cell, setting->options->extent);
}

static bool is_unbroken(const breaker *self, uint32_t cell)
{
    return fr_cell_is_unbroken(self->setting, self->out, cell);
}

/* Whether fragments of these cells become one where they meet. */
static bool belong_together(const breaker *self, uint32_t a, uint32_t b)
{
    uint64_t pair = pair_of(a, b);
    uint32_t number;
    return a == b || (is_unbroken(self, a) && is_unbroken(self, b)) ||
           fr_numbering_has(&self->gapless, &pair, sizeof pair, &number);
}

/* A cell's number in the result. */
static uint32_t piece_of(const breaker *self, uint32_t cell)
{
    return self->cells.pieces ? self->cells.pieces[cell] : cell;
}

/* What stays unbroken keeps its walls in place, so that its cells still fit each other. */
static double retreat_from(const void *user, uint32_t cell, uint32_t neighbour)
{
    const breaker *self = user;
    cell = piece_of(self, cell);
    neighbour = piece_of(self, neighbour);
    if (belong_together(self, cell, neighbour) || is_unbroken(self, cell))
        return 0;
    return self->setting->options->gap * (is_unbroken(self, neighbour) ? 1 : 0.5);
}

static fr_status find_centers(breaker *self)
{
    fr_breakage *out = self->out;
    if (out->sites.count && self->setting->options->cells != FR_CELLS_TRIANGLE) {
        out->centers = (fr_vec3_list){out->sites.items, out->sites.count, 0};
        return FR_OK;
    }
    size_t count = self->cells.pieces ? self->cells.piece_count : self->cells.number_count;
    double *volumes = fr_arena_zeroed(self->scratch, count, sizeof *volumes);
    fr_vec3 *centers = fr_arena_zeroed(self->setting->arena, count, sizeof *centers);
    if (!volumes || !centers)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < out->fragments.count; i++) {
        const fr_fragment *piece = &out->fragments.items[i];
        volumes[piece->cell] += piece->volume;
        centers[piece->cell] = fr_vec3_step(centers[piece->cell], fr_point_vector(piece->pivot), piece->volume);
    }
    for (size_t i = 0; i < count; i++)
        centers[i] = fr_lattice_to_world(&self->setting->solid->lattice,
                                         fr_vec3_scale(centers[i], volumes[i] > 0 ? 1 / volumes[i] : 0));
    out->centers = (fr_vec3_list){centers, count, count};
    return FR_OK;
}

/* Drops the fragments whose number is FR_NONE. */
static void keep_numbered(fr_breakage *out, uint32_t *numbers, bool linked)
{
    fr_fragment_list *fragments = &out->fragments;
    uint32_t kept = 0;
    for (size_t i = 0; i < fragments->count; i++)
        if (numbers[i] != FR_NONE) {
            fragments->items[kept] = fragments->items[i];
            numbers[i] = kept++;
        } else {
            out->ledger.removed += fragments->items[i].volume;
        }
    fragments->count = kept;
    if (linked)
        fr_fragments_relink(fragments, numbers);
}

static fr_status remove_hole(const breaker *self)
{
    const fr_options *options = self->setting->options;
    fr_fragment_list *fragments = &self->out->fragments;
    uint32_t *numbers = fr_arena_array(self->scratch, fragments->count, sizeof *numbers);
    if (!numbers)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < fragments->count; i++)
        numbers[i] = is_near(self->setting, self->out, fragments->items[i].cell, options->hole) ? FR_NONE : 0;
    keep_numbered(self->out, numbers, self->linked);
    if (fragments->count == 0)
        return fr_fail_parameter(self->scratch->context, FR_ERR_JOB, "nothing_left", "hole",
                                 "A hole of %g takes every fragment. Make it smaller.", options->hole);
    return FR_OK;
}

static fr_status remove_at_random(const breaker *self)
{
    const fr_options *options = self->setting->options;
    fr_fragment_list *fragments = &self->out->fragments;
    uint32_t *numbers = fr_arena_zeroed(self->scratch, fragments->count, sizeof *numbers);
    fr_keyed *lots = fr_arena_array(self->scratch, 2 * fragments->count, sizeof *lots);
    if (!numbers || !lots)
        return FR_ERR_MEMORY;
    fr_random random = fr_random_make((uint64_t)options->seed, "remove", 0);
    size_t count = 0;
    for (uint32_t i = 0; i < fragments->count; i++)
        if (!is_unbroken(self, fragments->items[i].cell))
            lots[count++] = (fr_keyed){(uint32_t)(fr_random_bits(&random) >> 32), i};
    fr_keyed_sort(lots, lots + count, count);
    size_t dropped = (size_t)(options->remove * (double)count + 0.5);
    for (size_t i = 0; i < dropped && i + 1 < fragments->count; i++)
        numbers[lots[i].index] = FR_NONE;
    keep_numbered(self->out, numbers, self->linked);
    return FR_OK;
}

/* Makes the fragments, in `arena`, without those in the hole. */
static fr_status cut(breaker *self, fr_arena *arena, bool with_gap)
{
    const fr_options *options = self->setting->options;
    fr_breakage *out = self->out;
    self->cells.retreat = with_gap ? retreat_from : NULL;
    self->cells.retreat_user = self;
    out->fragments = (fr_fragment_list){0};
    const fr_pattern *pattern = fr_patterns[options->pattern];
    FR_TRY(pattern->cut ? pattern->cut(self->setting, arena, &out->fragments, &out->ledger, &self->cells.number_count)
                        : fr_clip(arena, self->setting->solid, &self->cells, options->islands == FR_ISLANDS_SPLIT,
                                  &out->fragments, &out->ledger, &out->bodies_touch));
    if (self->linked)
        FR_TRY(fr_fragments_link(arena, &out->fragments, self->cells.number_count));
    for (size_t i = 0; i < out->fragments.count; i++)
        out->fragments.items[i].cell = piece_of(self, out->fragments.items[i].cell);
    if (!out->centers.items)
        FR_TRY(find_centers(self));
    return isnan(options->hole) || !out->fragments.count ? FR_OK : remove_hole(self);
}

/* Within each group, joins the fragments of each cell, and all those that stay unbroken. */
static fr_status join_islands(const breaker *self, uint32_t *sets)
{
    const fr_fragment_list *fragments = &self->out->fragments;
    uint32_t *latest = fr_arena_array(self->scratch, fragments->count, sizeof *latest);
    if (!latest)
        return FR_ERR_MEMORY;
    fr_numbering kinds = {0};
    for (uint32_t i = 0; i < fragments->count; i++) {
        const fr_fragment *fragment = &fragments->items[i];
        uint32_t key[2] = {fragment->group, is_unbroken(self, fragment->cell) ? FR_NONE : fragment->cell}, kind;
        size_t known = kinds.keys.count;
        FR_TRY(fr_numbering_intern(&kinds, self->scratch, key, sizeof key, &kind));
        if (kind < known)
            fr_union_find_join(sets, latest[kind], i);
        latest[kind] = i;
    }
    return FR_OK;
}

/* Finds the bonds, and the sets of fragments that are to become one. */
static fr_status choose_sets(breaker *self, fr_bond_list *bonds, uint32_t **made)
{
    const fr_options *options = self->setting->options;
    const fr_fragment_list *fragments = &self->out->fragments;
    uint32_t *sets = *made = fr_arena_array(self->scratch, fragments->count, sizeof *sets);
    if (!sets)
        return FR_ERR_MEMORY;
    FR_TRY(fr_bonds_find(self->scratch, &self->setting->solid->lattice, fragments, bonds));
    fr_union_find_reset(sets, fragments->count);
    for (size_t i = 0; i < bonds->count; i++) {
        const fr_bond *bond = &bonds->items[i];
        if (belong_together(self, fragments->items[bond->a].cell, fragments->items[bond->b].cell))
            fr_union_find_join(sets, bond->a, bond->b);
    }
    if (self->plain.count && options->islands == FR_ISLANDS_SPLIT)
        FR_TRY(fr_stray_fibres_join(self->scratch, &self->plain, fragments, bonds, sets));
    if (options->islands == FR_ISLANDS_KEEP)
        FR_TRY(join_islands(self, sets));
    return options->merge_small > 0 ? fr_small_sets_join(self->scratch, fragments, bonds, options->merge_small, sets)
                                    : FR_OK;
}

/* Joins to a neighbour each set that holds the largest fragment of no piece. */
static fr_status join_strays(const breaker *self, const fr_bond_list *bonds, uint32_t *sets)
{
    const fr_fragment_list *fragments = &self->out->fragments;
    double *weights = fr_arena_zeroed(self->scratch, fragments->count, sizeof *weights);
    uint32_t *largest = fr_arena_zeroed(self->scratch, self->cells.piece_count, sizeof *largest); /* Plus 1. */
    if (!weights || !largest)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < fragments->count; i++) {
        const fr_fragment *fragment = &fragments->items[i];
        weights[fr_union_find_root(sets, i)] += fragment->volume;
        if (!largest[fragment->cell] || fragment->volume > fragments->items[largest[fragment->cell] - 1].volume)
            largest[fragment->cell] = i + 1;
    }
    double enough = 2 * self->setting->solid->volume;
    for (size_t piece = 0; piece < self->cells.piece_count; piece++)
        if (largest[piece])
            weights[fr_union_find_root(sets, largest[piece] - 1)] = enough;
    return fr_light_sets_join(self->scratch, bonds, weights, enough, sets);
}

/* A cut without the gap tells where the cells' centres are and which cells will be joined. */
static fr_status cut_on_trial(breaker *self, fr_arena *arena)
{
    fr_bond_list bonds = {0};
    uint32_t *sets;
    FR_TRY(cut(self, arena, false));
    FR_TRY(choose_sets(self, &bonds, &sets));
    const fr_fragment *fragments = self->out->fragments.items;
    for (size_t i = 0; i < bonds.count; i++) {
        uint32_t a = bonds.items[i].a, b = bonds.items[i].b, number;
        uint64_t pair = pair_of(fragments[a].cell, fragments[b].cell);
        if (fr_union_find_root(sets, a) == fr_union_find_root(sets, b))
            FR_TRY(fr_numbering_intern(&self->gapless, self->scratch, &pair, sizeof pair, &number));
    }
    return FR_OK;
}

static fr_status shape(breaker *self)
{
    const fr_setting *setting = self->setting;
    fr_breakage *out = self->out;
    if (self->joins) {
        fr_bond_list bonds = {0};
        uint32_t *sets;
        FR_TRY(choose_sets(self, &bonds, &sets));
        if (self->cells.joins_strays)
            FR_TRY(join_strays(self, &bonds, sets));
        FR_TRY(fr_fragments_merge(setting->arena, setting->solid, &out->fragments, sets));
    }
    if (setting->options->remove > 0)
        FR_TRY(remove_at_random(self));
    if (fr_has_compound_colliders(setting->options))
        FR_TRY(fr_crumbs_join(setting, self->scratch, self->least_mass, &out->fragments));
    if (self->plain.count && setting->options->physics)
        FR_TRY(fr_plain_shapes_note(setting, self->scratch, &self->plain, out));
    return fr_options_need_links(setting->options)
               ? fr_bonds_find(setting->arena, &setting->solid->lattice, &out->fragments, &out->bonds)
               : FR_OK;
}

static fr_status run(breaker *self)
{
    const fr_options *options = self->setting->options;
    fr_context *context = self->scratch->context;
    bool joins_cells = options->merge_small > 0 || !isnan(options->extent),
         needs_trial = joins_cells && options->gap > 0;
    self->linked = joins_cells || fr_options_need_links(options) || fr_has_compound_colliders(options);
    bool halves = self->linked && fr_patterns[options->pattern]->is_staggered;

    /* Each round of relaxation costs as much as the cut. */
    double until = context->progress_to;
    context->progress_to -= (until - context->progress_from) * 0.9 / (double)(options->relax + 1);
    if (!fr_patterns[options->pattern]->cut)
        FR_TRY(fr_pattern_make(self->setting, self->scratch, halves, &self->out->sites, &self->cells));
    if (options->splinters > 0) {
        fr_context_phase(context, (4 * context->progress_to + until) / 5);
        FR_TRY(fr_splinters_make(self->setting, self->scratch, &self->cells, &self->plain));
    }
    self->joins = joins_cells || self->cells.pieces;
    self->linked |= self->joins;
    if (needs_trial) {
        fr_context_phase(context, (2 * context->progress_to + until) / 3);
        fr_arena arena = fr_arena_make(context);
        fr_status status = cut_on_trial(self, &arena);
        fr_arena_release(&arena);
        FR_TRY(status);
    }
    fr_context_phase(context, until);
    if (!self->linked && isnan(options->hole) && !(options->remove > 0))
        self->cells.watcher = self->setting->watcher;
    FR_TRY(cut(self, self->setting->arena, options->gap > 0));
    return self->out->fragments.count ? shape(self) : FR_OK;
}

fr_status fr_break(const fr_setting *setting, double least_mass, fr_breakage *out)
{
    fr_context *context = setting->arena->context;
    double until = context->progress_to;
    context->progress_to = context->progress_from;
    FR_TRY(fr_rough_bend(setting, &out->bent));
    context->progress_to = until;
    fr_setting bent = *setting;
    bent.solid = out->bent ? out->bent : setting->solid;
    fr_arena scratch = fr_arena_make(setting->arena->context);
    fr_status status = run(&(breaker){.setting = &bent, .scratch = &scratch, .out = out, .least_mass = least_mass});
    fr_arena_release(&scratch);
    return status;
}

fr_status fr_cells_append(fr_arena *arena, fr_vec3_list *sites, fr_vec3_list *centers, const fr_breakage *added)
{
    for (size_t i = 0; i < added->sites.count || i < added->centers.count; i++)
        if (!fr_list_push(arena, sites, (i < added->sites.count ? added->sites : added->centers).items[i]) ||
            !fr_list_push(arena, centers, (i < added->centers.count ? added->centers : added->sites).items[i]))
            return FR_ERR_MEMORY;
    return FR_OK;
}

void fr_fragment_shift_neighbours(fr_fragment *fragment, size_t offset)
{
    for (uint32_t f = 0; f < fragment->face_count; f++)
        if (fragment->faces[f].neighbour != FR_NONE)
            fragment->faces[f].neighbour += (uint32_t)offset;
}

fr_status fr_breakage_append(fr_arena *arena, fr_breakage *all, const fr_breakage *added, bool is_linked)
{
    uint32_t first = (uint32_t)all->fragments.count, first_cell = (uint32_t)all->centers.count;
    FR_TRY(fr_cells_append(arena, &all->sites, &all->centers, added));
    all->ledger.removed += added->ledger.removed;
    all->ledger.slack += added->ledger.slack;
    for (size_t i = 0; i < added->fragments.count; i++) {
        fr_fragment fragment = added->fragments.items[i];
        fragment.cell += first_cell;
        fr_fragment_shift_neighbours(&fragment, is_linked ? first : first_cell);
        if (!fr_list_push(arena, &all->fragments, fragment))
            return FR_ERR_MEMORY;
    }
    for (size_t i = 0; i < added->bonds.count; i++) {
        fr_bond bond = added->bonds.items[i];
        bond.a += first;
        bond.b += first;
        if (!fr_list_push(arena, &all->bonds, bond))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}
