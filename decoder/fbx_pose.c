#include "fbx_pose.h"

#include <stdlib.h>
#include <string.h>

static const placement identity = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, {{0, 0, 0}}};

static placement compose(const placement *outer, const placement *inner)
{
    placement out = {.origin = fr_vec3_add(outer->origin, combine(outer->axes, inner->origin))};
    for (int k = 0; k < 3; k++)
        out.axes[k] = combine(outer->axes, inner->axes[k]);
    return out;
}

static placement from_matrix(const struct aiMatrix4x4 *m)
{
    return (placement){{{{m->a1, m->b1, m->c1}}, {{m->a2, m->b2, m->c2}}, {{m->a3, m->b3, m->c3}}},
                       {{m->a4, m->b4, m->c4}}};
}

static placement from_columns(const double m[16])
{
    return (placement){{{{m[0], m[1], m[2]}}, {{m[4], m[5], m[6]}}, {{m[8], m[9], m[10]}}}, {{m[12], m[13], m[14]}}};
}

static bool mirrors(const placement *place)
{
    return fr_vec3_dot(fr_vec3_cross(place->axes[0], place->axes[1]), place->axes[2]) < 0;
}

/* ---- Nodes ---- */

static bool is_geometric(const struct aiNode *node)
{
    const char *mark = strstr(node->mName.data, "_$AssimpFbx$_Geometric");
    return mark && !strstr(mark, "Inverse");
}

/* Both walks recurse no deeper than assimp did to build the nodes. */
/* NOLINTBEGIN(misc-no-recursion) */
static uint32_t count_nodes(const struct aiNode *node)
{
    uint32_t count = 1;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        count += count_nodes(node->mChildren[i]);
    return count;
}

/* Assimp keeps the file's order of models, and gives metadata to just the nodes that stand for them. */
static void add_children(fbx_pose *pose, uint32_t parent, fbx_children *models)
{
    const fbx_node *outer = &pose->nodes[parent];
    for (unsigned i = 0; i < outer->node->mNumChildren; i++) {
        const struct aiNode *node = outer->node->mChildren[i];
        uint32_t number = pose->count++;
        placement local = from_matrix(&node->mTransformation);
        fbx_node *added = &pose->nodes[number];
        *added = (fbx_node){node,
                            NULL,
                            parent,
                            compose(&outer->world, &local),
                            outer->model ? identity : outer->geometric,
                            outer->is_hidden};
        if (is_geometric(node))
            added->geometric = compose(&added->geometric, &local);
        fbx_object *model = node->mMetaData ? fbx_children_next(models) : NULL;
        if (!model) {
            add_children(pose, number, models);
            continue;
        }
        model->place = number;
        added->model = model;
        added->is_hidden = model->is_hidden || (outer->is_hidden && !model->ignores_hidden_parent);
        fbx_children below = fbx_children_of(&pose->records, model->id, "Model");
        add_children(pose, number, &below);
    }
}
/* NOLINTEND(misc-no-recursion) */

static bool shows_a_mesh(const fbx_pose *pose)
{
    for (uint32_t n = 0; n < pose->count; n++)
        if (!pose->nodes[n].is_hidden && pose->nodes[n].node->mNumMeshes)
            return true;
    return false;
}

bool fbx_pose_find(const struct aiScene *scene, const placement *world, const char *bytes, size_t size, fbx_pose *out)
{
    *out = (fbx_pose){.nodes = calloc(count_nodes(scene->mRootNode), sizeof *out->nodes)};
    if (!out->nodes || !fbx_records_read(bytes, size, &out->records))
        return false;
    out->nodes[out->count++] = (fbx_node){scene->mRootNode, NULL, UINT32_MAX, *world, identity, false};
    fbx_children roots = fbx_children_of(&out->records, 0, "Model");
    add_children(out, 0, &roots);
    /* Nobody sends a file in order to break nothing. */
    for (uint32_t n = shows_a_mesh(out) ? out->count : 0; n < out->count; n++)
        out->nodes[n].is_hidden = false;
    return true;
}

void fbx_pose_free(fbx_pose *pose)
{
    fbx_records_free(&pose->records);
    free(pose->nodes);
}

/* ---- Blend shapes ---- */

static size_t count_shapes(const fbx_pose *pose, const fbx_object *channel)
{
    size_t count = 0;
    for (fbx_children shapes = fbx_children_of(&pose->records, channel->id, "Geometry"); fbx_children_next(&shapes);)
        count++;
    return count;
}

/* The percentage at which a channel has passed through this many of its shapes. */
static double step_at(const fbx_object *channel, size_t passed, size_t count)
{
    bool is_listed = passed && count > 1 && channel->step_count == count;
    return is_listed ? channel->steps[passed - 1] : 100 * (double)passed / (double)count;
}

/* A shape's share rises from the step before it to its own, and falls until the next. */
static double shape_share(const fbx_object *channel, size_t shape, size_t count)
{
    double percent = channel->percent, before = step_at(channel, shape, count),
           own = step_at(channel, shape + 1, count);
    double share = (percent - before) / (own - before);
    if (percent > own && shape + 1 < count)
        share = fr_max(1 - (percent - own) / (step_at(channel, shape + 2, count) - own), 0);
    return isfinite(share) && (shape == 0 || share > 0) ? share : 0;
}

/* Assimp names a target after its channel or its shape, and lists those of one channel in their order. */
static const struct aiAnimMesh *find_target(const struct aiMesh *mesh, const fbx_object *channel,
                                            const fbx_object *shape, size_t number)
{
    const struct aiAnimMesh *namesake = NULL;
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[i];
        if (fbx_text_is(channel->name, target->mName.data) && number-- == 0)
            return target;
        if (!namesake && fbx_text_is(shape->name, target->mName.data))
            namesake = target;
    }
    return namesake;
}

static void apply_channel(const fbx_pose *pose, const fbx_object *channel, const struct aiMesh *mesh, fbx_vertex *out)
{
    size_t count = channel->percent == 0 ? 0 : count_shapes(pose, channel);
    fbx_children shapes = fbx_children_of(&pose->records, channel->id, "Geometry");
    for (size_t s = 0; s < count; s++) {
        const struct aiAnimMesh *target = find_target(mesh, channel, fbx_children_next(&shapes), s);
        double share = shape_share(channel, s, count);
        for (unsigned v = 0; target && target->mNumVertices == mesh->mNumVertices && v < mesh->mNumVertices; v++) {
            out[v].position = fr_vec3_step(out[v].position,
                                           fr_vec3_sub(widen(target->mVertices[v]), widen(mesh->mVertices[v])), share);
            if (mesh->mNormals && target->mNormals)
                out[v].normal = fr_vec3_step(out[v].normal,
                                             fr_vec3_sub(widen(target->mNormals[v]), widen(mesh->mNormals[v])), share);
        }
    }
}

/* ---- Skins ---- */

static void add_influence(fbx_vertex *vertex, const placement *place, double weight)
{
    for (int k = 0; k < 3; k++)
        vertex->place.axes[k] = fr_vec3_step(vertex->place.axes[k], place->axes[k], weight);
    vertex->place.origin = fr_vec3_step(vertex->place.origin, place->origin, weight);
    vertex->weight += weight;
    vertex->mirrored_weight += mirrors(place) ? weight : 0;
}

/* The bind matrix is the file's own, since releases of assimp differ in what they make of it. */
static void apply_cluster(const fbx_pose *pose, const fbx_node *node, const fbx_object *cluster,
                          const struct aiMesh *mesh, fbx_vertex *out)
{
    fbx_children models = fbx_children_of(&pose->records, cluster->id, "Model");
    const fbx_object *joint = fbx_children_next(&models);
    if (!joint || joint->place == SIZE_MAX || cluster->bind_count != 16)
        return;
    placement bind = from_columns(cluster->bind), local = compose(&bind, &node->geometric);
    placement place = compose(&pose->nodes[joint->place].world, &local);
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        unsigned count = fbx_text_is(joint->name, bone->mName.data) ? bone->mNumWeights : 0;
        for (unsigned i = 0; i < count; i++)
            if (bone->mWeights[i].mVertexId < mesh->mNumVertices && bone->mWeights[i].mWeight > 0)
                add_influence(&out[bone->mWeights[i].mVertexId], &place, bone->mWeights[i].mWeight);
    }
}

/* A blend shape has channels, and a skin has clusters. Each of the two steps ignores the other kind. */
static void apply_deformers(const fbx_pose *pose, const fbx_node *node, const fbx_object *geometry,
                            const struct aiMesh *mesh, fbx_vertex *out)
{
    fbx_children deformers = fbx_children_of(&pose->records, geometry->id, "Deformer");
    for (const fbx_object *deformer; (deformer = fbx_children_next(&deformers));) {
        fbx_children members = fbx_children_of(&pose->records, deformer->id, "Deformer");
        for (const fbx_object *member; (member = fbx_children_next(&members));) {
            apply_channel(pose, member, mesh, out);
            apply_cluster(pose, node, member, mesh, out);
        }
    }
}

/* A vertex that no bone holds follows its node. */
static void finish_vertex(fbx_vertex *vertex, const fbx_node *node)
{
    if (vertex->weight == 0) {
        vertex->place = node->world;
        vertex->weight = 1;
        vertex->mirrored_weight = mirrors(&node->world);
        return;
    }
    for (int k = 0; k < 3; k++)
        vertex->place.axes[k] = fr_vec3_scale(vertex->place.axes[k], 1 / vertex->weight);
    vertex->place.origin = fr_vec3_scale(vertex->place.origin, 1 / vertex->weight);
}

void fbx_pose_vertices(const fbx_pose *pose, const fbx_node *node, const struct aiMesh *mesh, fbx_vertex *out)
{
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        out[v] = (fbx_vertex){.position = widen(mesh->mVertices[v])};
        if (mesh->mNormals)
            out[v].normal = widen(mesh->mNormals[v]);
    }
    if (node->model) {
        fbx_children geometries = fbx_children_of(&pose->records, node->model->id, "Geometry");
        for (const fbx_object *geometry; (geometry = fbx_children_next(&geometries));)
            apply_deformers(pose, node, geometry, mesh, out);
    }
    for (unsigned v = 0; v < mesh->mNumVertices; v++)
        finish_vertex(&out[v], node);
}
