#include "shape/crumbs.h"

#include <stdlib.h>

#include "base/union_find.h"
#include "mesh/substance.h"
#include "shape/bonds.h"
#include "shape/contacts.h"
#include "shape/merge.h"
#include "shape/proximity.h"

typedef struct gathering {
    const fr_setting *setting;
    fr_arena *scratch;
    const fr_fragment_list *fragments;
    uint32_t *sets;
    double *masses; /* Of each set, at its root. */
    bool *is_crumb; /* Likewise. */
    double limit;
} gathering;

fr_status fr_masses_add(fr_arena *arena, const fr_result *result, const fr_fragment_list *fragments,
                        fr_number_list *masses)
{
    for (size_t i = 0; i < fragments->count; i++)
        if (!fr_list_push(arena, masses, fr_fragment_mass(result, &fragments->items[i])))
            return FR_ERR_MEMORY;
    return FR_OK;
}

bool fr_has_crumb(const fr_result *result, const fr_fragment_list *fragments, double limit)
{
    for (size_t i = 0; i < fragments->count && fragments->count > 1; i++)
        if (fr_fragment_mass(result, &fragments->items[i]) < limit)
            return true;
    return false;
}

static int compare_masses(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double fr_crumb_limit(double *masses, size_t count)
{
    double share = 0, least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        share += FR_CRUMB_SHARE * masses[i];
        least = fr_min(least, masses[i]);
    }
    if (least >= share / (double)count)
        return share / (double)count;
    /* Each crumb that goes raises the mean, which can make a crumb of the next. */
    qsort(masses, count, sizeof *masses, compare_masses);
    size_t kept = count;
    while (kept > 1 && masses[count - kept] < share / (double)kept)
        kept--;
    return share / (double)kept;
}

/* Weighs the sets, and returns whether one is a crumb that has another to join. */
static bool weigh_sets(const gathering *self)
{
    size_t set_count = 0, crumb_count = 0;
    for (uint32_t i = 0; i < self->fragments->count; i++) {
        self->masses[i] = 0;
        self->masses[fr_union_find_root(self->sets, i)] +=
            self->fragments->items[i].volume * self->setting->options->density;
    }
    for (uint32_t i = 0; i < self->fragments->count; i++) {
        self->is_crumb[i] = self->sets[i] == i && self->masses[i] < self->limit;
        set_count += self->sets[i] == i;
        crumb_count += self->is_crumb[i];
    }
    return crumb_count > 0 && set_count > 1;
}

/* Joins across cuts, and what is still a crumb then across the walls between groups. */
static fr_status join_touching(const gathering *self)
{
    const fr_solid *solid = self->setting->solid;
    fr_bond_list bonds = {0};
    FR_TRY(fr_bonds_find(self->scratch, &solid->lattice, self->fragments, &bonds));
    FR_TRY(fr_light_sets_join(self->scratch, &bonds, self->masses, self->limit, self->sets));
    if (!weigh_sets(self))
        return FR_OK;
    bool is_complete; /* If not, the search for the nearest still finds what a crumb touches. */
    bonds.count = 0;
    FR_TRY(fr_contacts_add(self->scratch, self->scratch, solid, self->fragments, &bonds, &is_complete));
    return fr_light_sets_join(self->scratch, &bonds, self->masses, self->limit, self->sets);
}

/* Crumbs that join each other may still be one, but each round leaves at most half as many. */
static fr_status join_nearest(const gathering *self)
{
    size_t count = self->fragments->count;
    fr_approach *approaches = fr_arena_array(self->scratch, count, sizeof *approaches);
    if (!approaches)
        return FR_ERR_MEMORY;
    fr_proximity *proximity;
    FR_TRY(fr_proximity_make(self->scratch, self->fragments->items, count, &proximity));
    do {
        FR_TRY(fr_proximity_find(proximity, self->sets, self->is_crumb, approaches));
        for (uint32_t i = 0; i < count; i++)
            if (self->is_crumb[i])
                fr_union_find_join(self->sets, i, approaches[i].fragments[1]);
    } while (weigh_sets(self));
    return FR_OK;
}

fr_status fr_crumbs_join(const fr_setting *setting, fr_arena *scratch, double least_mass, fr_fragment_list *fragments)
{
    size_t count = fragments->count;
    gathering self = {.setting = setting,
                      .scratch = scratch,
                      .fragments = fragments,
                      .sets = fr_arena_array(scratch, count, sizeof *self.sets),
                      .masses = fr_arena_array(scratch, count, sizeof *self.masses),
                      .is_crumb = fr_arena_array(scratch, count, sizeof *self.is_crumb)};
    if (!self.sets || !self.masses || !self.is_crumb)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        self.masses[i] = fragments->items[i].volume * setting->options->density;
    self.limit = fr_max(least_mass, fr_crumb_limit(self.masses, count));
    fr_union_find_reset(self.sets, count);
    if (!weigh_sets(&self))
        return FR_OK;
    /* Building a BVH reports its own progress, which would run backward within the cut's phase. */
    fr_context_phase(scratch->context, scratch->context->progress_to);
    FR_TRY(join_touching(&self));
    if (weigh_sets(&self))
        FR_TRY(join_nearest(&self));
    return fr_fragments_merge(setting->arena, setting->solid, fragments, self.sets);
}
