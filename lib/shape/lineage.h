/* Follows the walls between fragments down the levels, to find which of their descendants touch.
 *
 * Each side of a wall is given a material of its own, numbered on from the model's, which cutting hands down. */
#ifndef FR_SHAPE_LINEAGE_H
#define FR_SHAPE_LINEAGE_H

#include "mesh/result.h"

/* A flat part of a bond. Its normal points out of side 0. */
typedef struct fr_bond_wall {
    fr_vec3 normal;
    uint32_t next; /* Of the same bond, or FR_NONE. */
} fr_bond_wall;

typedef struct fr_old_bond {
    double area;
    uint32_t first_wall;
} fr_old_bond;

/* Zero all but the first four members. */
typedef struct fr_lineage {
    fr_arena *arena;
    const fr_solid *solid;
    double gap, roughness;      /* The most of any group. */
    FR_LIST(fr_old_bond) bonds; /* Between siblings, on every level that was broken again. */
    FR_LIST(fr_bond_wall) walls;
} fr_lineage;

/* Takes in a level that is about to be broken, with the bonds between its siblings. `materials[i]` becomes a list of
 * the materials that the faces of fragment i hand down. */
fr_status fr_lineage_mark(fr_lineage *lineage, const fr_fragment_list *level, const fr_bond_list *bonds,
                          uint32_t **materials);

/* Adds the bonds across all marked walls to those between the siblings of the finest level, and sorts them. The list
 * grows in the lineage's arena. It runs as the current phase of the call. */
fr_status fr_lineage_bond(const fr_lineage *lineage, const fr_fragment_list *finest, fr_bond_list *bonds);

/* Makes inherited walls plain interior faces, each with its mean normal, along which maps are projected. */
void fr_lineage_unmark(const fr_model *model, fr_fragment *fragment);

#endif
