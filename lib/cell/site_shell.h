/* Close bounds on the sites of a node: a turned box, and a sphere that none of them is inside.
 *
 * Sites on one sphere or circle are all about as far from its centre, where their cells meet. Upright boxes cannot
 * tell them apart from there, so every cell would try every site. */
#ifndef FR_CELL_SITE_SHELL_H
#define FR_CELL_SITE_SHELL_H

#include "cell/grid.h"
#include "cell/site_tree.h"

typedef struct fr_site_shell {
    fr_vec3 origin;
    fr_frame axes;    /* At right angles, and of length 1. The next two are measured along them, from the origin. */
    fr_bounds bounds; /* Of the sites. */
    fr_vec3 centre;
    double floor;       /* The least of |site|² - 2 site · centre - weight, less a margin for rounding. */
    double most_weight; /* With the same margin. */
} fr_site_shell;

/* Makes one for each node. */
fr_status fr_site_shells_make(fr_arena *arena, const fr_site_tree *tree, fr_site_shell **shells);

/* No site of the node has a lower squared distance from the position, less its weight. */
double fr_site_shell_least_power(const fr_site_shell *shell, fr_vec3 position);

#endif
