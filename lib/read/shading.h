/* Normals for the faces that lack them, in formats that say how such faces are shaded. */
#ifndef FR_READ_SHADING_H
#define FR_READ_SHADING_H

#include "read/builder.h"

/* `count` polygons, each of `size` consecutive triangles of the model, from triangle `first` on. */
typedef struct fr_shaded_faces {
    size_t first, count, size;
    uint32_t group; /* Their smoothing group, or 0 if they are flat. */
} fr_shaded_faces;

typedef struct fr_shader {
    fr_builder *builder;
    struct fr_given_row *given;                /* The last row given to each point, and then the last given to any. */
    FR_LIST(struct fr_smooth_vertex) vertices; /* Each point in its first group, and then those of `shared`. */
    fr_numbering shared;                       /* The other pairs of a point and a group. */
    size_t facet_count;                        /* Triangles whose corners were all given one new row. */
} fr_shader;

/* For a model whose faces are all flat triangles. If it is a large scan of positions alone, leaves the shading to
 * repair and returns true. Its few triangles that share a plane then share no vertices. */
bool fr_shading_put_off(fr_model *model);

/* The model must have all its positions and triangles. */
fr_status fr_shader_begin(fr_builder *builder, fr_shader *shader);

/* Counts faces towards the normals of their smoothing group. All are gathered before any is shaded. */
fr_status fr_shader_gather(fr_shader *shader, fr_shaded_faces faces);

/* Gives a normal to each corner that has none. Where the faces give no direction, that is left to repair. */
fr_status fr_shader_shade(fr_shader *shader, fr_shaded_faces faces);

#endif
