/* Where chips go on a fragment, and their shapes. All is in lattice steps. */
#ifndef FR_SHAPE_CHIPS_CONES_H
#define FR_SHAPE_CHIPS_CONES_H

#include "base/random.h"
#include "shape/chips/carve.h"

/* An edge between the outer surface and a cut. */
typedef struct fr_crack_edge {
    uint32_t from, to; /* The fragment's points. */
    fr_vec3 start, end;
    fr_vec3 outer, inner; /* The unit normals of the surface and of the cut. */
} fr_crack_edge;

typedef struct fr_cracks {
    FR_LIST(fr_crack_edge) edges;
    FR_LIST(double) lengths;   /* A running sum. */
    FR_LIST(uint32_t) corners; /* The edges that start where the crack turns sharply. */
    double area;               /* Of the whole fragment. */
} fr_cracks;

fr_status fr_cracks_find(fr_arena *scratch, const fr_fragment *fragment, fr_cracks *cracks);

/* A cone at a random place on the cracks, for a chip about `length` long and at most `most_depth` deep. False if the
 * edge there is too blunt or too sharp. */
bool fr_cone_draw(const fr_cracks *cracks, double length, double most_depth, fr_random *random, fr_cone *cone);

#endif
