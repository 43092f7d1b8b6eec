/* A solid's parts: their list, the selectors that choose among them, and the groups that rules make of them.
 * Wherever a solid is passed, its bodies are still its parts. docs/parts.md gives the rules. */
#ifndef FR_REPAIR_PARTS_H
#define FR_REPAIR_PARTS_H

#include "mesh/options.h"
#include "mesh/shells.h"

/* ---- parts.c ---- */

/* Takes a solid and the shells that fr_bodies_build made it of. Each part's exact volume is returned as in a shell. */
fr_status fr_parts_list(fr_arena *scratch, fr_solid *solid, const fr_shells *shells, __int128 **six_volumes);

/* The index of the part that one of the model's triangles became, or FR_NONE if repair left no trace of it. */
uint32_t fr_part_of_triangle(const fr_solid *solid, size_t triangle);

/* `runs` label the model's triangles, as its `node_runs` do. Finds for each part the label of most of its area, judged
 * by a sample, or FR_NONE. */
fr_status fr_parts_label(fr_arena *scratch, const fr_solid *solid, const fr_node_run *runs, size_t run_count,
                         uint32_t **labels);

/* ---- selectors.c ---- */

#define FR_MOST_LISTED_NAMES 12

/* The first few distinct names, quoted for a message. Empty when zeroed. */
typedef struct fr_name_list {
    char text[170];
    const char *names[FR_MOST_LISTED_NAMES];
    size_t count;
    bool is_cut;
} fr_name_list;

void fr_name_list_add(fr_name_list *list, const char *name);

/* What a selector matches by the names of materials and nodes, and what by the numbers and places of parts. */
typedef struct fr_selection {
    bool *materials, *nodes, *parts;
} fr_selection;

typedef struct fr_matcher {
    fr_arena *scratch;
    const fr_solid *solid;
    int64_t steps;             /* Taken so far, by all selectors. */
    const char **folded_names; /* Of the materials and then the nodes. The first selector makes them. */
} fr_matcher;

/* Refuses an item that matches no part, or for `exclude` no triangle, naming `parameter`. */
fr_status fr_selector_match(fr_matcher *matcher, const fr_selector *selector, const char *parameter,
                            fr_selection *selection);

/* `node` and `part` may be FR_NONE. */
static inline bool fr_selection_has(const fr_selection *selection, uint32_t material, uint32_t node, uint32_t part)
{
    return selection->materials[material] || (node != FR_NONE && selection->nodes[node]) ||
           (part != FR_NONE && selection->parts[part]);
}

/* ---- exclude.c ---- */

/* A model without its excluded triangles. It borrows all but its triangles and their runs. */
typedef struct fr_remainder {
    fr_model model;
    FR_LIST(fr_node_run) numbers; /* Label its triangles with the numbers of their parts in the whole model. */
    uint32_t whole_count;         /* Of parts in the whole model. */
} fr_remainder;

fr_status fr_remainder_make(fr_arena *arena, const fr_solid *whole, const fr_selector *exclude, fr_remainder *out);

/* Gives the parts of the remainder's solid the numbers that they have in the whole model. */
fr_status fr_remainder_number(fr_arena *scratch, const fr_remainder *remainder, fr_solid *solid);

/* Gives an empty solid a copy of its model without the `count` triangles of the nodes whose `marks` are not NULL. */
fr_status fr_solid_omit_nodes(fr_solid *solid, const char *const *marks, size_t count);

/* ---- helpers.c ---- */

/* Takes collision meshes and coarser copies out of an empty solid's model, with a warning, unless they are all it has.
 */
fr_status fr_solid_omit_helpers(fr_arena *scratch, fr_solid *solid);

/* ---- groups.c ---- */

/* Lists the solid's groups, and puts each part and body in one. `ranks` are for fr_overlaps_resolve. */
fr_status fr_groups_make(fr_arena *scratch, fr_solid *solid, const fr_options *options, const __int128 *six_volumes,
                         uint32_t **ranks);

#endif
