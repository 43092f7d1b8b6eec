/* Breaks one fragment again. */
#ifndef FR_SHAPE_CHILDREN_H
#define FR_SHAPE_CHILDREN_H

#include "shape/breakage.h"

/* The children of one parent, numbered from 0 among themselves. Its lists cannot grow. */
typedef struct fr_children {
    fr_breakage breakage;
    fr_warning_list warnings;
    const char *obstacle; /* Why the parent stays whole, as its own only child; or NULL. */
    bool is_obstacle_gap;
} fr_children;

typedef struct fr_parent_task {
    const fr_result *result;
    uint32_t level, number; /* Of the parent, within its level. */
    const fr_fragment *parent;
    const uint32_t *materials; /* The material that each face passes on to the children, or NULL for their own. */
    unsigned threads;
    double least_mass; /* See fr_break. */
} fr_parent_task;

/* What the fragments point to goes in `lasting`, and the lists and texts in `passing`. */
fr_status fr_children_make(const fr_parent_task *task, fr_arena *lasting, fr_arena *passing, fr_children *children);

#endif
