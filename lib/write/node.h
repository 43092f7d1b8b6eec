/* What every format says about a fragment besides its triangles. */
#ifndef FR_WRITE_NODE_H
#define FR_WRITE_NODE_H

#include "base/json_writer.h"
#include "base/numbering.h"
#include "mesh/result.h"

/* Nine digits are more than a float holds, and more than the lattice can vouch for. */
FR_JSON_INLINE void fr_json_put_measure(fr_output *output, const char *key, double value)
{
    fr_json_begin_value(output, key);
    fr_output_rounded(output, value, 9);
}

static inline double fr_node_mass(const fr_result *result, size_t fragment)
{
    const fr_fragment *piece = &result->fragments.items[fragment];
    return piece->volume * fr_group_options(result, piece->group)->density;
}

/* How a fragment's collider meets others. A value that is NaN is left to the engine. */
typedef struct fr_physics_material {
    double friction, restitution;
} fr_physics_material;

static inline fr_physics_material fr_node_physics_material(const fr_result *result, size_t fragment)
{
    const fr_options *options = fr_group_options(result, result->fragments.items[fragment].group);
    return (fr_physics_material){options->friction, options->restitution};
}

/* The distinct physics materials of a result that set something. */
typedef struct fr_physics_materials {
    fr_numbering distinct;
    uint32_t *of_fragments; /* For each fragment: one of those, or FR_NONE. */
} fr_physics_materials;

fr_status fr_physics_materials_find(fr_arena *arena, const fr_result *result, fr_physics_materials *materials);

static inline fr_physics_material fr_physics_materials_at(const fr_physics_materials *materials, size_t number)
{
    fr_physics_material material;
    memcpy(&material, materials->distinct.keys.items[number].bytes, sizeof material);
    return material;
}

#define FR_MOST_EXTRAS 10

/* One fact about a fragment, such as its mass. */
typedef struct fr_extra {
    const char *name;
    enum {
        FR_EXTRA_WHOLE,
        FR_EXTRA_MEASURE,
        FR_EXTRA_FLAG
    } kind;
    double value;
} fr_extra;

/* Returns how many the fragment has. */
size_t fr_node_extras(const fr_result *result, size_t fragment, fr_extra extras[FR_MOST_EXTRAS]);

/* A point of one of the fragment's hulls, relative to the pivot. */
void fr_node_hull_point(const fr_result *result, size_t fragment, fr_point point, float position[3]);

/* "fragment_0007", without quotes. It needs no escapes. */
void fr_node_write_name(size_t fragment, fr_output *output);

/* Likewise "fragment_0007_hull_00", or what the layout has in its place. */
void fr_node_write_hull_name(const fr_result *result, size_t fragment, size_t hull, fr_output *output);

/* These write members of the open JSON object. */
void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_inertia(const fr_inertia *inertia, const char *moments_key, const char *orientation_key,
                           fr_output *output);

/* The collider, inertia and physics material as plain arrays and numbers; nothing without `physics`. */
void fr_node_write_physics(const fr_result *result, size_t fragment, fr_output *output);

#endif
