/* Puts rough walls in the place of a fragment's flat faces. */
#ifndef FR_SHAPE_ROUGH_FRAGMENT_H
#define FR_SHAPE_ROUGH_FRAGMENT_H

#include "shape/rough_wall.h"

typedef struct fr_wall_side {
    uint32_t wall;
    bool is_back;
} fr_wall_side;

typedef struct fr_wall_set {
    const fr_solid *solid;
    double spacing;
    fr_wall *walls;
} fr_wall_set;

/* `sides` has an item for each flat face. A sliver that the walls would turn inside out keeps its flat faces. */
fr_status fr_fragment_take_walls(fr_arena *arena, const fr_wall_set *set, const fr_wall_side *sides,
                                 fr_fragment *fragment);

#endif
