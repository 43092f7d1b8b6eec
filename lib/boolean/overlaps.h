/* Makes the bodies of a solid disjoint. */
#ifndef FR_BOOLEAN_OVERLAPS_H
#define FR_BOOLEAN_OVERLAPS_H

#include "mesh/options.h"
#include "mesh/solid.h"

/* Takes a solid whose bodies are its parts, and unless `mode` is to keep them rebuilds it in its own arena. The parts
 * of a group are united. Where groups overlap, the one with the lower rank keeps the space: `ranks` has a different one
 * for each, from 0 up, or is NULL for a single group. Parts that the arrangement cannot resolve stay as they are, with
 * a warning. */
fr_status fr_overlaps_resolve(fr_context *context, fr_solid *solid, fr_overlap_mode mode, const uint32_t *ranks);

#define FR_FIRST_CUT_FACE 0x80000000U

/* One side of a flat stretch of a label's surface. */
typedef struct fr_cut_face {
    uint32_t neighbour; /* The rank across it. */
    fr_vec3 normal;
} fr_cut_face;

/* The bodies of the rank `rest` are the material. Those of each lower rank only label what lies in them. */
typedef struct fr_labelling {
    fr_arena *arena;
    uint32_t rest;
    double error; /* How many steps a label's face may be from one of the material that is meant to be flush. */
    FR_LIST(fr_cut_face) cuts;
} fr_labelling;

/* NULL for a material of the solid's own surface. */
static inline const fr_cut_face *fr_cut_face_of(const fr_labelling *labelling, uint32_t material)
{
    uint32_t number = material - FR_FIRST_CUT_FACE;
    return number < labelling->cuts.count ? &labelling->cuts.items[number] : NULL;
}

/* Takes a solid whose bodies have their ranks as groups, none of them skipped, and rebuilds it as the material of each
 * rank. `*is_done` is false if the arrangement could not resolve some of it. */
fr_status fr_overlaps_label(fr_context *context, fr_solid *solid, fr_labelling *labelling, bool *is_done);

/* Whether every body is known to be disjoint. If not, space may count twice, or negatively in an inverted lobe. */
bool fr_overlaps_are_resolved(const fr_solid *solid);

#endif
