/* The stages that make rigid bodies of fragments. Each runs as the current phase of the call. */
#ifndef FR_PHYSICS_PHYSICS_H
#define FR_PHYSICS_PHYSICS_H

#include "mesh/result.h"

/* Sets each fragment's `collider`, from at most `hull_vertices` of its points. That of a convex fragment may share
 * its points and triangles, unless `roughness` is about to change them. For compound colliders it only notes
 * each fragment's shape there, while its cuts are still flat. A shape that is noted already takes the
 * fragment's place. */
fr_status fr_colliders_make(fr_arena *arena, const fr_options *options, fr_fragment *fragments, size_t count);

/* Replaces the shapes that fr_colliders_make noted by hulls that overlap no other fragment's within a level. */
fr_status fr_compounds_make(fr_result *result, fr_arena *scratch);

/* Warns if the single hulls of two fragments overlap. */
fr_status fr_colliders_check(fr_result *result, fr_arena *scratch);

/* The moments are positive, and none is above the sum of the others, even if the fragment crosses itself. */
fr_inertia fr_inertia_of(const fr_fragment *fragment, double step, double density);
fr_status fr_inertias_find(fr_result *result);

/* Warns if the mass of a mesh suggests a wrong `unit`. */
fr_status fr_mass_warn(fr_result *result);

/* Marks the fragments, of all levels, that touch the job's `anchor`. */
fr_status fr_anchors_find(fr_result *result);

/* Sets `cluster` in the finest level, from the bonds. Clusters are numbered in the order of their first fragments. */
fr_status fr_clusters_find(fr_result *result, fr_arena *scratch);

/* Fills in the hinges, by rising fragment, and anchors the fragments at which chains end. No chain is a cycle and none
 * ends at debris. A positive turn about a hinge's axis lifts its fragment toward the job's `axis`. */
fr_status fr_hinges_find(fr_result *result, fr_arena *scratch);

/* Adds the shortest loose bonds that lead every fragment of the finest level to an anchored one or, with none, to all
 * others. Clusters and hinges follow shared walls alone, so they are found first. */
fr_status fr_loose_bonds_find(fr_result *result, fr_arena *scratch);

/* Lists the indices of the hinges so that each comes before the one that it hangs on. NULL if there is no memory. */
uint32_t *fr_hinges_order(fr_arena *arena, const fr_result *result);

/* Bakes the tracks of `animate`, after the hinges are found, and fills in the defaults of its options. */
fr_status fr_animate(fr_result *result, fr_arena *scratch);

#endif
