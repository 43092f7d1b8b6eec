/* Where cut faces lie on their textures. */
#ifndef FR_WRITE_CUT_MAPPING_H
#define FR_WRITE_CUT_MAPPING_H

#include "base/simd.h"
#include "write/material.h"

/* u = dot(point, axes[0]) + offsets[0] for a point on the lattice, and likewise v. */
typedef struct fr_projection {
    fr_vec3 axes[2];
    double offsets[2];
} fr_projection;

/* How the cut faces of one fragment get their attributes. Set the first three, and fr_cuts_map sets the rest. */
typedef struct fr_cut_mapping {
    const fr_solid *solid;
    const fr_result *result;
    const fr_palette *palette;
    const fr_interior *interior;
    double uv_scale;
    fr_vec3 uv_origin;     /* The lattice's origin in UV units, less whole repeats of a texture. */
    fr_vec3 grain;         /* The unit direction that u follows, or zero. */
    bool follows_surface;  /* For a masked interior. */
    fr_projection surface; /* Then the UVs are these, whichever way a face looks. */
} fr_cut_mapping;

/* A shaded interior triangle is projected along x, y or z, along its normal if it has just one, or along its face's. */
enum {
    FR_ALONG_NORMAL = 3,
    FR_ALONG_FACE = 4,
    FR_PROJECTION_KINDS = 5
};

void fr_cuts_map(fr_cut_mapping *cuts, const fr_fragment *fragment);

/* Its kind. This needs no fr_cuts_map. */
int fr_projection_choose(const fr_cut_mapping *cuts, const fr_fragment *fragment, const fr_face *face,
                         uint32_t triangle);

/* v runs down a wall, as in glTF. The opposite normal gets the same v and a mirrored u. */
FR_SIMD_INLINE fr_projection fr_project_along(const fr_cut_mapping *cuts, fr_vec3 normal)
{
    if (cuts->follows_surface)
        return cuts->surface;
    /* No common slope lies at this threshold, where rounding would pick between two bases. */
    bool is_level = fabs(normal.y) > 0.97;
    fr_vec3 across = is_level ? fr_vec3_make(normal.y, -normal.x, 0) : fr_vec3_make(normal.z, 0, -normal.x);
    if (cuts->interior->finish == FR_FINISH_WOOD) {
        fr_vec3 grain = cuts->grain, fibre = fr_vec3_step(grain, normal, -fr_vec3_dot(grain, normal));
        across = fr_vec3_dot(fibre, fibre) > 1e-4 ? fibre : across;
    }
    fr_vec3 u = fr_vec3_unit(across), v = fr_vec3_cross(u, normal);
    double scale = cuts->solid->lattice.step * cuts->uv_scale;
    return (fr_projection){{fr_vec3_scale(u, scale), fr_vec3_scale(v, scale)},
                           {fr_vec3_dot(u, cuts->uv_origin), fr_vec3_dot(v, cuts->uv_origin)}};
}

/* A corner is 3 × its triangle + 0, 1 or 2. */
static inline const float *fr_corner_row(const fr_solid *solid, const fr_fragment *fragment, uint32_t corner)
{
    size_t row = ((const uint32_t *)fragment->rows)[corner];
    return fragment->attributes + row * solid->model->layout.stride;
}

static inline fr_vec3 fr_vec3_of_floats(const float *vector)
{
    return fr_vec3_make(vector[0], vector[1], vector[2]);
}

#endif
