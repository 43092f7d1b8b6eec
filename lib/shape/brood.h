/* Breaks one fragment again. */
#ifndef FR_SHAPE_BROOD_H
#define FR_SHAPE_BROOD_H

#include "shape/breakage.h"

/* The children of one parent, numbered from 0 among themselves. Its lists cannot grow. */
typedef struct fr_brood {
    fr_breakage breakage;
    fr_warning_list warnings;
    const char *obstacle; /* If the parent stays whole, as its own only child in its own cell: why. */
} fr_brood;

typedef struct fr_brood_order {
    const fr_result *result;
    uint32_t level, number; /* Of the parent, within its level. */
    const fr_fragment *parent;
    const uint32_t *materials; /* That its faces hand down, or NULL for their own. */
    unsigned threads;
} fr_brood_order;

/* What the fragments point to goes in `lasting`, and the rest of the brood in `passing`. */
fr_status fr_brood_make(const fr_brood_order *order, fr_arena *lasting, fr_arena *passing, fr_brood *brood);

#endif
