/* Where a glTF file's default scene puts its meshes. */
#ifndef FR_READ_GLTF_SCENE_H
#define FR_READ_GLTF_SCENE_H

#include "read/gltf/accessor.h"

/* An affine transform: the columns of its matrix, and its translation. */
typedef struct fr_gltf_transform {
    fr_vec3 axes[3], origin;
} fr_gltf_transform;

typedef struct fr_gltf_skin {
    uint32_t index, joint_count; /* It has at least one joint. */
    fr_gltf_transform *joints;   /* From the mesh's space to the world. */
} fr_gltf_skin;

typedef struct fr_gltf_placement {
    fr_gltf_item node; /* The mesh itself, in a file without nodes. */
    uint32_t mesh, model_node;
    const fr_gltf_transform *world;
    const fr_gltf_skin *skin; /* Or NULL. */
    uint32_t instance_count;
    fr_gltf_accessor *instances[3]; /* Translations, rotations and scales. Each may be NULL. */
} fr_gltf_placement;

typedef FR_LIST(fr_gltf_placement) fr_gltf_placements;

extern const fr_gltf_transform fr_gltf_identity;

/* Lists the nodes that show a mesh, parents first, and gives the model all nodes that are not hidden. */
fr_status fr_gltf_scene(fr_gltf *document, fr_gltf_placements *out);

/* The transform into the world of one of a placement's instances. */
fr_status fr_gltf_instance(fr_gltf *document, const fr_gltf_placement *placement, uint32_t instance,
                           fr_gltf_transform *out);

static inline fr_vec3 fr_gltf_turn(const fr_vec3 axes[3], fr_vec3 v)
{
    return fr_vec3_step(fr_vec3_step(fr_vec3_scale(axes[0], v.x), axes[1], v.y), axes[2], v.z);
}

static inline bool fr_gltf_mirrors(const fr_gltf_transform *transform)
{
    return fr_vec3_dot(fr_vec3_cross(transform->axes[0], transform->axes[1]), transform->axes[2]) < 0;
}

#endif
