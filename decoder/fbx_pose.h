/* Where an FBX file's nodes stand, which of them show, and what blend shapes and skins do to their meshes. */
#ifndef DECODER_FBX_POSE_H
#define DECODER_FBX_POSE_H

#include <assimp/scene.h>

#include "fbx_records.h"
#include "geometry/vector.h"

/* An affine transform: the columns of its matrix, and its translation. */
typedef struct placement {
    fr_vec3 axes[3], origin;
} placement;

typedef struct fbx_node {
    const struct aiNode *node;
    const fbx_object *model; /* NULL for those that assimp makes up: the root, and nodes for pivots. */
    uint32_t parent;         /* Or UINT32_MAX. */
    placement world;
    placement geometric; /* The last part of `world`, which moves the mesh but not the node. */
    bool is_hidden;
} fbx_node;

/* Parents come before their children. */
typedef struct fbx_pose {
    fbx_records records;
    fbx_node *nodes;
    uint32_t count;
} fbx_pose;

typedef struct fbx_vertex {
    fr_vec3 position, normal; /* After blend shapes, in the mesh's space. */
    placement place;
    double weight, mirrored_weight;
} fbx_vertex;

/* False if there is no memory. Freeing is needed either way. */
bool fbx_pose_find(const struct aiScene *scene, const placement *world, const char *bytes, size_t size, fbx_pose *out);
void fbx_pose_free(fbx_pose *pose);

/* Fills in each vertex of one of a node's meshes. */
void fbx_pose_vertices(const fbx_pose *pose, const fbx_node *node, const struct aiMesh *mesh, fbx_vertex *out);

static inline bool fbx_vertex_is_mirrored(const fbx_vertex *vertex)
{
    return 2 * vertex->mirrored_weight > vertex->weight;
}

static inline fr_vec3 widen(struct aiVector3D vector)
{
    return fr_vec3_make(vector.x, vector.y, vector.z);
}

static inline fr_vec3 combine(const fr_vec3 axes[3], fr_vec3 weights)
{
    return fr_vec3_step(fr_vec3_step(fr_vec3_scale(axes[0], weights.x), axes[1], weights.y), axes[2], weights.z);
}

#endif
