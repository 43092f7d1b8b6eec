/* Finds the fragments that overlap or touch. */
#ifndef FR_CLIP_TOUCH_H
#define FR_CLIP_TOUCH_H

#include "base/sort.h"
#include "mesh/fragment.h"

/* Zero it and set the first two members; it can then be used any number of times. */
typedef struct fr_touch_test {
    fr_arena *arena;
    double reach; /* Surfaces this many lattice steps apart still touch. */
    FR_LIST(fr_bounds) bounds;
    FR_LIST(fr_keyed) order;
    FR_LIST(struct fr_triangle_box) boxes;
    FR_LIST(size_t) first_boxes; /* For each fragment, or SIZE_MAX until its boxes are needed. */
    FR_LIST(uint32_t) triangles[2];
} fr_touch_test;

/* Joins in `sets` (see base/union_find.h) every two fragments of one group that touch and differ in `bodies`. One whose
 * body is FR_NONE touches nothing. */
fr_status fr_fragments_join_touching(fr_touch_test *touch_test, const fr_fragment *fragments, const uint32_t *bodies,
                                     size_t count, uint32_t *sets);

#endif
