/* What every reader uses to fill a model: channels first, then positions, rows, materials and faces. */
#ifndef FR_READ_BUILDER_H
#define FR_READ_BUILDER_H

#include "base/numbering.h"
#include "geometry/polygon.h"
#include "mesh/model.h"

#define FR_MOST_TRIANGLES ((size_t)50000000)
#define FR_MOST_VERTICES (3 * FR_MOST_TRIANGLES) /* Of positions, and of rows. */
#define FR_MOST_MATERIALS ((size_t)65536)
#define FR_MOST_NODES ((size_t)65536)
#define FR_MOST_NODE_NAME_BYTES ((size_t)255)
#define FR_DEFAULT_MATERIAL_NAME "default"

typedef struct fr_builder {
    fr_context *context;
    fr_model *model;
    fr_arena scratch; /* Released when the model is done. */
    fr_triangulator triangulator;
    fr_numbering node_keys;
    bool has_dropped_nodes;
    const struct fr_spellings *side_file_names; /* Made by the first call of fr_side_file. */
} fr_builder;

typedef fr_status (*fr_model_filler)(fr_builder *builder, const void *input);

/* The whole of a public call that makes a model: `fill` gets one with only the NORMAL channel. A model that is left
 * without triangles is refused. */
fr_status fr_model_build(fr_model_filler fill, const void *input, const fr_call *call, fr_model **out, fr_error *error);

/* What a glTF attribute's name asks of its values. */
typedef struct fr_channel_role {
    fr_channel_kind kind;
    uint32_t least_width, most_width; /* 0 if no channel can have the name. */
} fr_channel_role;

fr_channel_role fr_channel_role_of(const char *name);

/* Whether the name fits a channel and needs no escapes in JSON. */
bool fr_channel_name_is_plain(const char *name);

/* Whether the name is the prefix and a number, like "COLOR_1". */
bool fr_channel_is_set_of(const char *name, const char *prefix);

/* The index of the channel with this name, or `channel_count`. */
uint32_t fr_layout_find(const fr_layout *layout, const char *name);

/* Appends a channel to the layout, which must have no rows yet. */
fr_status fr_builder_add_channel(fr_builder *builder, const char *name, fr_channel_kind kind, uint32_t width);

/* Appends a plain material with all the channels so far. `name` may be any bytes, and needs no terminator. */
fr_status fr_builder_add_material(fr_builder *builder, const char *name, size_t length);

/* Appends a node. `name` may be any bytes, needs no terminator, and is cut to the limit. Past the limit on nodes,
 * `*node` is FR_NONE and the model gets a warning. */
fr_status fr_builder_add_node(fr_builder *builder, const char *name, size_t length, uint32_t parent, uint32_t *node);

/* The same for formats in which a name that comes again under one parent means the same node. No name gives `parent`.
 */
fr_status fr_builder_find_node(fr_builder *builder, const char *name, size_t length, uint32_t parent, uint32_t *node);

/* Sets the `mesh_name` of a node, which may be FR_NONE. The name is taken as a node's is. */
fr_status fr_builder_name_mesh(fr_builder *builder, uint32_t node, const char *name, size_t length);

/* Gives the triangles from `first` on to a node, or to FR_NONE. `first` never falls from one call to the next. */
fr_status fr_builder_start_node_run(fr_builder *builder, size_t first, uint32_t node);

/* Each appends `count` items, after checking the limits, and points at them until the next call. Rows are zeroed. */
fr_status fr_builder_add_positions(fr_builder *builder, size_t count, fr_vec3 **positions);
fr_status fr_builder_add_rows(fr_builder *builder, size_t count, float **rows);
fr_status fr_builder_add_triangles(fr_builder *builder, size_t count, fr_triangle **triangles);

/* Makes room for `count` more triangles, after checking the limit. */
fr_status fr_builder_expect_triangles(fr_builder *builder, size_t count);

/* Appends the triangles of a face with at least 3 corners, whose points the model holds already. */
fr_status fr_builder_add_polygon(fr_builder *builder, const uint32_t *points, const uint32_t *rows, uint32_t count,
                                 uint32_t material);

/* For the body of a long loop that does not move the progress. */
static inline fr_status fr_builder_tick(fr_builder *builder, size_t step)
{
    return (step & 0x3fff) == 0x3fff ? fr_context_check(builder->context) : FR_OK;
}

/* Sets a row's normal to a direction of any length. One that is zero or not finite leaves the row without. */
void fr_row_set_normal(float *row, fr_vec3 direction);

#define fr_builder_warn(builder, ...) fr_warn(&(builder)->model->arena, &(builder)->model->warnings, __VA_ARGS__)

#endif
