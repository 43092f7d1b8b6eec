/* Carves chips out of one closed mesh. A chip is the mesh's part of a cone whose apex lies just under the surface. */
#ifndef FR_SHAPE_CHIPS_CARVE_H
#define FR_SHAPE_CHIPS_CARVE_H

#include "mesh/fragment.h"

#define FR_CONE_SIDES 6

/* A convex cone, in lattice steps. */
typedef struct fr_cone {
    fr_point apex;
    fr_vec3
        rays[FR_CONE_SIDES]; /* Counter-clockwise, seen from outside the mesh. Side k runs from ray k to the next. */
    fr_vec3 axis;            /* With unit length. Every ray points the same way along it. */
    double reach;            /* How far from the apex the chip may extend. */
} fr_cone;

typedef struct fr_carved_triangle {
    fr_corners points, rows;
    uint32_t face;
} fr_carved_triangle;

typedef FR_LIST(fr_carved_triangle) fr_carved_triangles;

typedef struct fr_carver {
    fr_arena *scratch;
    const fr_layout *layout;
    uint32_t shaded_face_count, first_scar; /* The faces from `first_scar` on were left by chips. */
    FR_LIST(fr_point) points;
    FR_LIST(float) attributes;
    FR_LIST(fr_face) faces;
    fr_carved_triangles triangles;

    /* Of the latest trial. */
    fr_cone cone;
    fr_vec3 normals[FR_CONE_SIDES]; /* Of its sides: outward, with unit length. */
    size_t known_points, known_attributes;
    FR_LIST(uint8_t) sides;   /* For each new point, a bit for each side that it lies on. */
    FR_LIST(uint32_t) taken;  /* The triangles that `near` replaces, rising. */
    fr_carved_triangles near; /* Split along the cone. */
    fr_carved_triangles chip; /* Its part of the surface, and then its part of the cone. */
} fr_carver;

fr_status fr_carver_begin(fr_carver *self, fr_arena *scratch, const fr_layout *layout, const fr_fragment *fragment);

/* Finds the cone's chip, and its volume in cubic steps. That is 0 unless the cone leaves the mesh once, within reach,
 * clear of earlier chips and of any tie. The mesh stays as it is. */
fr_status fr_carver_try(fr_carver *carver, const fr_cone *cone, double *volume);

/* Takes the chip of the latest trial out of the mesh. Its scar faces the fragment `number`. */
fr_status fr_carver_take(fr_carver *self, uint32_t number);

/* Gives `out` the shape, volume and pivot of the carver's `chip` or `triangles`, in `arena`. */
fr_status fr_carver_pack(const fr_carver *carver, const fr_carved_triangles *triangles, double step, fr_arena *arena,
                         fr_fragment *out);

#endif
