/* Parts a solid at its necks, on the graph of a fine cut: its fragments are the nodes and their bonds the edges. */
#ifndef FR_PATTERN_NECKS_H
#define FR_PATTERN_NECKS_H

#include "mesh/result.h"

typedef struct fr_link {
    uint32_t node, bond;
    double area, length;
} fr_link;

typedef struct fr_node {
    fr_vec3 center;         /* In world space, as are the measures. */
    double volume, surface; /* `surface` leaves out cut faces. */
    uint32_t region;        /* FR_NONE in a loose part that is too small to count. */
    fr_link *links, *links_end;
} fr_node;

typedef struct fr_survey {
    fr_fragment_list fragments;
    fr_bond_list bonds;
    fr_node *nodes; /* One for each fragment. */
    uint32_t node_count, region_count;
} fr_survey;

/* Fills in the nodes from the fragments and bonds, and gives them connected regions. Those start as the solid's largest
 * loose parts, at most `most_parts`. The weakest is then broken in two, until none is weak or there are `most_regions`,
 * which is no more than `most_parts`. No break leaves less than `least_surface` on either side. */
fr_status fr_necks_part(fr_arena *arena, const fr_lattice *lattice, fr_survey *survey, uint32_t most_parts,
                        uint32_t most_regions, double least_surface);

#endif
