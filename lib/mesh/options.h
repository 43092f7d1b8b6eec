/* The parameters of a job, parsed and checked. lib/recipe fills them in, and every stage reads them. */
#ifndef FR_MESH_OPTIONS_H
#define FR_MESH_OPTIONS_H

#include "base/json.h"
#include "geometry/vector.h"

typedef FR_LIST(fr_vec3) fr_vec3_list;

/* The points p with normal · p = offset. The normal is not zero, but need not have unit length. */
typedef struct fr_world_plane {
    fr_vec3 normal;
    double offset;
} fr_world_plane;

typedef FR_LIST(fr_world_plane) fr_world_plane_list;

typedef enum fr_cell_kind {
    FR_CELLS_SOLID,
    FR_CELLS_PRISM,
    FR_CELLS_TRIANGLE,
} fr_cell_kind;

typedef enum fr_finish {
    FR_FINISH_NONE,
    FR_FINISH_CONCRETE,
    FR_FINISH_STONE,
    FR_FINISH_WOOD,
    FR_FINISH_BRICK,
    FR_FINISH_COUNT
} fr_finish;

typedef enum fr_islands {
    FR_ISLANDS_SPLIT,
    FR_ISLANDS_KEEP,
} fr_islands;

typedef enum fr_overlap_mode {
    FR_OVERLAPS_UNITE,
    FR_OVERLAPS_SEPARATE,
    FR_OVERLAPS_KEEP,
} fr_overlap_mode;

typedef enum fr_repair_mode {
    FR_REPAIR_AUTO,
    FR_REPAIR_FILL,
    FR_REPAIR_THICKEN,
    FR_REPAIR_NONE,
} fr_repair_mode;

typedef enum fr_helper_mode {
    FR_HELPERS_OMIT,
    FR_HELPERS_KEEP,
} fr_helper_mode;

typedef enum fr_node_layout {
    FR_LAYOUT_NODES,
    FR_LAYOUT_MERGED,
    FR_LAYOUT_BODIES,
    FR_LAYOUT_UCX,
} fr_node_layout;

typedef enum fr_anchor_kind {
    FR_ANCHOR_NONE,
    FR_ANCHOR_BOTTOM,
    FR_ANCHOR_RIM,
    FR_ANCHOR_BOX,
} fr_anchor_kind;

typedef struct fr_anchor {
    int64_t kind; /* fr_anchor_kind */
    fr_bounds box;
} fr_anchor;

typedef enum fr_animation {
    FR_ANIMATE_NONE,
    FR_ANIMATE_EXPLODE,
    FR_ANIMATE_BULLET,
    FR_ANIMATE_PEEL,
} fr_animation;

typedef enum fr_up_axis {
    FR_UP_Y,
    FR_UP_Z,
} fr_up_axis;

/* Items such as "material:oak*" or "part:3,4". It selects what any of them does, and is not given if it has none. */
typedef FR_LIST(const char *) fr_selector;

typedef FR_LIST(struct fr_options) fr_options_list;

/* A number or vector that was not given and has no fixed default is NaN. Choices are held as ints. */
typedef struct fr_options {
    uint8_t given[192]; /* A bit for each fr_option. */
    fr_vec3 box;
    int64_t seed;
    int format; /* fr_format */
    const char *name;
    int repair; /* fr_repair_mode */
    double thickness;
    int overlaps; /* fr_overlap_mode */
    double hollow;
    double unit; /* Metres in one unit of the file. */
    int up;      /* fr_up_axis */
    int helpers; /* fr_helper_mode */

    fr_selector only, keep, exclude;
    fr_options_list parts; /* The rules. In a finished recipe each also has all that it inherits from the job. */
    fr_selector select;    /* Of a rule, as is `whole`. */
    bool whole;
    const struct fr_options *as_given; /* Of a finished rule: itself, without what it inherits. */

    int pattern; /* An index into fr_patterns. */
    int64_t count;
    fr_vec3 center;
    fr_vec3 axis; /* As given, its largest component is 1 or -1; it need not have unit length. */
    double radius;
    int64_t steps; /* 0 for none. */
    double step_noise;
    fr_vec3_list points;
    int64_t rings, spokes;
    double jitter;
    fr_vec3 divisions; /* Whole numbers. */
    fr_vec3_list sites;
    fr_number_list weights;
    fr_vec3 brick;
    fr_world_plane_list planes;
    const char *cutter, *stencil; /* Paths of side files, or NULL, as are `interior_texture` and `interior_normal`. */
    int cells;                    /* fr_cell_kind */
    double min_distance;          /* 0 for none. */
    int64_t relax;
    fr_vec3 stretch;
    fr_vec3 grain; /* Zero stands for `auto`. */
    double piece_size;
    double size_variation;
    int islands;                   /* fr_islands */
    fr_vec3 interior_color;        /* Linear. */
    const char *interior_material; /* NULL if not given. */
    const char *interior_texture, *interior_normal;
    int interior_finish; /* fr_finish */
    double interior_uv_scale;
    int layout; /* fr_node_layout */
    int preset; /* 0 for none. */
    double merge_small, extent, hole, remove, gap, roughness, roughness_size;
    double chipping, splinters, crater;
    fr_options_list levels; /* Each has only its pattern's parameters set. */
    int64_t clusters;       /* 0 for none. */
    double density;
    bool physics, bonds, hinges, rebuild;
    int64_t hulls, hull_vertices;
    double strength, friction, restitution;
    fr_anchor anchor;
    double debris;
    int animate; /* fr_animation */
    double force, duration, floor;
    fr_vec3 gravity;
} fr_options;

/* Names a parameter by the offset of its field. No parameter has the offset 0, which ends a list of them. */
typedef uint16_t fr_option;
#define FR_OPTION(field) offsetof(fr_options, field)

_Static_assert(sizeof(fr_options) <= 8 * sizeof((fr_options){0}.given), "each offset has a bit in `given`");

/* Whether the caller gave the parameter, even if with its default value. */
static inline bool fr_option_is_given(const fr_options *options, fr_option option)
{
    return options->given[option / 8] >> option % 8 & 1;
}

static inline void fr_option_mark_given(fr_options *options, fr_option option)
{
    options->given[option / 8] |= (uint8_t)(1 << option % 8);
}

static inline bool fr_grain_is_auto(const fr_options *options)
{
    return fr_vec3_dot(options->grain, options->grain) == 0;
}

/* A map or a material of the user's own replaces the finish. */
static inline fr_finish fr_options_finish(const fr_options *options)
{
    bool is_replaced = options->interior_material || options->interior_texture || options->interior_normal;
    return is_replaced ? FR_FINISH_NONE : (fr_finish)options->interior_finish;
}

/* Whether fragments get several hulls that keep clear of each other, rather than the one of `layout=nodes`. */
static inline bool fr_has_compound_colliders(const fr_options *options)
{
    return options->physics && options->layout != FR_LAYOUT_NODES;
}

#endif
