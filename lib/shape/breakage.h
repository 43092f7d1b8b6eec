/* Breaks one solid by one pattern, and shapes the fragments. */
#ifndef FR_SHAPE_BREAKAGE_H
#define FR_SHAPE_BREAKAGE_H

#include "mesh/result.h"
#include "pattern/pattern.h"

typedef struct fr_breakage {
    fr_vec3_list sites, centers; /* As in a result. */
    fr_fragment_list fragments;
    fr_bond_list bonds;
    fr_ledger ledger;
    const fr_solid *bent; /* What was cut for the sake of `roughness`, until fr_fragments_finish; or NULL. */
    bool bodies_touch;
} fr_breakage;

static inline bool fr_options_need_bonds(const fr_options *options)
{
    return options->bonds || options->clusters || options->hinges;
}

/* Whether a job needs to know which fragments touch. */
static inline bool fr_options_need_links(const fr_options *options)
{
    return fr_options_need_bonds(options) || options->roughness > 0;
}

/* Cuts by the pattern with its `gap`, and applies `extent`, `merge_small`, `hole` and `remove`. With compound
 * colliders it joins crumbs, and fragments under `least_mass` (see crumbs.h). If the options need
 * links, the fragments are linked (see bonds.h) and the bonds within each group found. `out` starts zeroed, and grows
 * in the setting's arena. It runs as the current phase of the call. A solid that is all dust gives no fragment, which
 * is no error. */
fr_status fr_break(const fr_setting *setting, double least_mass, fr_breakage *out);

/* Gives options for a cut of their own the values that make rigid bodies of its fragments. */
static inline void fr_options_take_physics(fr_options *options, const fr_options *from)
{
    options->density = from->density;
    options->physics = from->physics;
    options->layout = from->layout;
    options->hull_vertices = from->hull_vertices;
    options->bonds = fr_options_need_links(from);
}

/* Appends a breakage's cells, fragments and bonds, numbered on from those in `all`, whose lists grow in `arena`. A cell
 * must have the same index among sites and centers, so the shorter list is padded from the longer. */
fr_status fr_breakage_append(fr_arena *arena, fr_breakage *all, const fr_breakage *added, bool is_linked);

/* Appends cells as fr_breakage_append does. */
fr_status fr_cells_append(fr_arena *arena, fr_vec3_list *sites, fr_vec3_list *centers, const fr_breakage *added);

void fr_fragment_shift_neighbours(fr_fragment *fragment, size_t offset);

/* Whether the cell is part of what `extent` leaves whole. */
bool fr_cell_is_unbroken(const fr_setting *setting, const fr_breakage *breakage, uint32_t cell);

/* Warns about a cut that worked, but perhaps not as its user meant. */
fr_status fr_breakage_warn(const fr_setting *setting, const fr_breakage *breakage);

#endif
