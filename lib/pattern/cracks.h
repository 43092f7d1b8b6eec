/* The cracks around a blow on glass, as a map of convex polygons on a plane or on a sphere.
 *
 * Points are whole vectors, so every sign is exact: (x, y, 1) on the plane, where the blow is at the origin, and
 * directions on the sphere. In both, a, b and c run counter-clockwise if their determinant is positive. */
#ifndef FR_PATTERN_CRACKS_H
#define FR_PATTERN_CRACKS_H

#include "cell/grid.h"

/* The length of a direction. The cross product of two is within FR_GRID_REACH. */
#define FR_CRACK_SPHERE 5700

/* Lengths are along the surface, in the units of the points. */
typedef struct fr_crack_plan {
    uint64_t seed;
    size_t count;  /* About how many pieces to make. */
    double radius; /* Cross cracks are rare beyond it. */
    double jitter; /* How much cracks wander, from 0 to 1. */
    bool is_flat;
    fr_bounds pane; /* On the plane, what the map must cover. Only x and y count. */
    fr_frame axes;  /* On the sphere: orthonormal, right-handed, and ending in the direction of the blow. */
} fr_crack_plan;

typedef struct fr_crack_polygon {
    uint32_t count;         /* 3 or 4. */
    uint32_t corners[4];    /* Counter-clockwise. */
    uint32_t neighbours[4]; /* The polygon across the side that starts at each corner, or FR_NONE. */
} fr_crack_polygon;

typedef struct fr_crack_map {
    FR_LIST(fr_vec3) points;
    FR_LIST(fr_crack_polygon) polygons; /* They meet side to side. */
    uint32_t *pieces;                   /* Of each polygon. */
    size_t piece_count;
} fr_crack_map;

fr_status fr_crack_map_make(fr_arena *arena, const fr_crack_plan *plan, fr_crack_map *map);

#endif
