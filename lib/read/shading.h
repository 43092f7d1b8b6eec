/* Normals for the faces that lack them, in formats that say how such faces are shaded. */
#ifndef FR_READ_SHADING_H
#define FR_READ_SHADING_H

#include "read/builder.h"

/* A polygon, as consecutive triangles of the model. */
typedef struct fr_shaded_face {
    size_t first, count;
    uint32_t group; /* Its smoothing group, or 0 if it is flat. */
} fr_shaded_face;

typedef struct fr_shader {
    fr_builder *builder;
    uint32_t *point_rows, latest_row;          /* The last row given to each point, and to any. FR_NONE before that. */
    FR_LIST(struct fr_smooth_vertex) vertices; /* Each point in its first group, and then those of `shared`. */
    fr_numbering shared;                       /* The other pairs of a point and a group. */
} fr_shader;

/* The model must have all its positions and triangles. */
fr_status fr_shader_begin(fr_builder *builder, fr_shader *shader);

/* Counts a face towards the normals of its smoothing group. All are gathered before any is shaded. */
fr_status fr_shader_gather(fr_shader *shader, fr_shaded_face face);

/* Gives a normal to each corner that has none. Where the faces give no direction, that is left to repair. */
fr_status fr_shader_shade(fr_shader *shader, fr_shaded_face face);

#endif
