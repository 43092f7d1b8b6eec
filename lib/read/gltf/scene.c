#include "read/gltf/scene.h"

#include <string.h>

enum {
    MOST_DEPTH = 4096
};

const fr_gltf_transform fr_gltf_identity = {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, {{0, 0, 0}}};

/* Translation, rotation and scale. */
typedef struct pose {
    double parts[3][4];
} pose;

static const pose rest = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
static const struct {
    const char *member, *attribute;
    uint32_t width;
} pose_parts[3] = {{"translation", "TRANSLATION", 3}, {"rotation", "ROTATION", 4}, {"scale", "SCALE", 3}};

typedef struct node_state {
    fr_gltf_transform world;
    uint32_t depth; /* From 1, or 0 if the walk has not come here. */
    const struct node_state *parent;
    uint32_t model_node;
    uint32_t listed_by; /* With `has_parent`: a node that has it among its children. */
    bool is_hidden, has_parent;
} node_state;

typedef struct scene_walk {
    fr_gltf *document;
    node_state *nodes;
    uint32_t *order; /* The nodes reached so far. */
    uint32_t count;
    const char **mesh_names;
    fr_gltf_skin *skins; /* Each is read when it is first used. */
    bool knows_parents;
} scene_walk;

static fr_gltf_transform compose(const fr_gltf_transform *outer, const fr_gltf_transform *inner)
{
    fr_gltf_transform out = {.origin = fr_vec3_add(fr_gltf_turn(outer->axes, inner->origin), outer->origin)};
    for (int k = 0; k < 3; k++)
        out.axes[k] = fr_gltf_turn(outer->axes, inner->axes[k]);
    return out;
}

static fr_gltf_transform from_matrix(const double m[16])
{
    return (fr_gltf_transform){{{{m[0], m[1], m[2]}}, {{m[4], m[5], m[6]}}, {{m[8], m[9], m[10]}}},
                               {{m[12], m[13], m[14]}}};
}

/* The quaternion may have any length; zero means no rotation. */
static fr_gltf_transform from_pose(const pose *from)
{
    const double *move = from->parts[0], *q = from->parts[1], *scale = from->parts[2];
    double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w, s = norm == 0 ? 0 : 2 / norm;
    fr_gltf_transform out = {{{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)}},
                              {{s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)}},
                              {{s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}},
                             {{move[0], move[1], move[2]}}};
    for (int k = 0; k < 3; k++)
        out.axes[k] = fr_vec3_scale(out.axes[k], scale[k]);
    return out;
}

/* `out` stays as it is if the member is missing. */
static fr_status read_numbers(const fr_gltf *document, fr_gltf_item node, const char *name, uint32_t count, double *out)
{
    const cJSON *array;
    FR_TRY(fr_gltf_array(document, node, name, &array));
    uint32_t found = 0;
    const cJSON *item = fr_gltf_first(array);
    for (; item && cJSON_IsNumber(item) && found < count; item = item->next)
        out[found++] = item->valuedouble;
    if (array && (item || found < count))
        return fr_gltf_fail(document, node, "has a \"%s\" that is not %u numbers", name, count);
    return FR_OK;
}

static fr_status read_transform(const fr_gltf *document, fr_gltf_item node, fr_gltf_transform *out)
{
    if (fr_gltf_member(node.json, "matrix")) {
        double m[16] = {0};
        FR_TRY(read_numbers(document, node, "matrix", 16, m));
        if (fabs(m[3]) + fabs(m[7]) + fabs(m[11]) + fabs(m[15] - 1) > 1e-4)
            return fr_gltf_fail(document, node,
                                "has a \"matrix\" whose last row is not 0 0 0 1, as if it were "
                                "written row by row");
        *out = from_matrix(m);
        return FR_OK;
    }
    pose local = rest;
    for (int p = 0; p < 3; p++)
        FR_TRY(read_numbers(document, node, pose_parts[p].member, pose_parts[p].width, local.parts[p]));
    *out = from_pose(&local);
    return FR_OK;
}

/* `parent` is NULL for a root. */
static fr_status reach(scene_walk *walk, uint32_t index, const node_state *parent)
{
    fr_gltf_item node = fr_gltf_at(&walk->document->nodes, index);
    node_state *state = &walk->nodes[index];
    if (state->depth)
        return fr_gltf_fail(walk->document, node, "is in the scene twice, by a cycle or by a second parent");
    state->parent = parent;
    state->depth = parent ? parent->depth + 1 : 1;
    if (state->depth > MOST_DEPTH)
        return fr_gltf_too_large(walk->document, MOST_DEPTH, "levels of nested nodes");
    FR_TRY(fr_gltf_tick(walk->document, walk->count));
    FR_TRY(read_transform(walk->document, node, &state->world));
    if (parent)
        state->world = compose(&parent->world, &state->world);
    state->is_hidden = (parent && parent->is_hidden) ||
                       cJSON_IsFalse(fr_gltf_member(fr_gltf_extension(node.json, "KHR_node_visibility"), "visible"));
    walk->order[walk->count++] = index;
    return FR_OK;
}

static fr_status reach_all(scene_walk *walk, fr_gltf_item owner, const char *name, const node_state *parent)
{
    const cJSON *array;
    FR_TRY(fr_gltf_array(walk->document, owner, name, &array));
    for (const cJSON *item = fr_gltf_first(array); item; item = item->next) {
        uint32_t index;
        FR_TRY(fr_gltf_index(walk->document, owner, name, item, &walk->document->nodes, &index));
        FR_TRY(reach(walk, index, parent));
    }
    return FR_OK;
}

static fr_status find_parents(scene_walk *walk)
{
    const fr_gltf_list *nodes = &walk->document->nodes;
    for (uint32_t n = 0; !walk->knows_parents && n < nodes->count; n++) {
        const cJSON *children;
        FR_TRY(fr_gltf_array(walk->document, fr_gltf_at(nodes, n), "children", &children));
        for (const cJSON *item = fr_gltf_first(children); item; item = item->next) {
            uint32_t child;
            FR_TRY(fr_gltf_index(walk->document, fr_gltf_at(nodes, n), "children", item, nodes, &child));
            walk->nodes[child].has_parent = true;
            walk->nodes[child].listed_by = n;
        }
    }
    walk->knows_parents = true;
    return FR_OK;
}

static fr_status reach_parentless(scene_walk *walk)
{
    FR_TRY(find_parents(walk));
    for (uint32_t n = 0; n < walk->document->nodes.count; n++)
        if (!walk->nodes[n].has_parent)
            FR_TRY(reach(walk, n, NULL));
    return FR_OK;
}

static fr_status walk_scene(scene_walk *walk)
{
    fr_gltf *document = walk->document;
    if (document->scenes.count == 0) {
        FR_TRY(reach_parentless(walk));
    } else {
        uint32_t scene;
        FR_TRY(fr_gltf_link(document, fr_gltf_root(document), "scene", &document->scenes, &scene));
        FR_TRY(reach_all(walk, fr_gltf_at(&document->scenes, scene == FR_NONE ? 0 : scene), "nodes", NULL));
    }
    for (uint32_t i = 0; i < walk->count; i++)
        FR_TRY(reach_all(walk, fr_gltf_at(&document->nodes, walk->order[i]), "children", &walk->nodes[walk->order[i]]));
    for (uint32_t n = 0; document->scenes.count == 0 && n < document->nodes.count; n++)
        if (!walk->nodes[n].depth)
            return fr_gltf_fail(document, fr_gltf_at(&document->nodes, n), "hangs from a cycle of nodes");
    return FR_OK;
}

static fr_status find_instances(fr_gltf *document, fr_gltf_placement *placement)
{
    const cJSON *extension = fr_gltf_extension(placement->node.json, "EXT_mesh_gpu_instancing");
    fr_gltf_item attributes = fr_gltf_within(placement->node, fr_gltf_member(extension, "attributes"));
    bool is_first = true;
    for (int p = 0; p < 3; p++) {
        FR_TRY(fr_gltf_accessor_find(document, attributes, pose_parts[p].attribute, &placement->instances[p]));
        if (!placement->instances[p])
            continue;
        if (is_first)
            placement->instance_count = placement->instances[p]->count;
        is_first = false;
        FR_TRY(fr_gltf_accessor_expect(document, placement->instances[p], pose_parts[p].attribute, pose_parts[p].width,
                                       pose_parts[p].width, placement->instance_count));
    }
    return FR_OK;
}

/* A joint outside the scene still stands where its parents put it. */
static fr_status reach_joint(scene_walk *walk, uint32_t joint)
{
    if (walk->nodes[joint].depth)
        return FR_OK;
    FR_TRY(find_parents(walk));
    uint32_t chain[MOST_DEPTH], count = 0, at = joint;
    for (; at != FR_NONE && !walk->nodes[at].depth;
         at = walk->nodes[at].has_parent ? walk->nodes[at].listed_by : FR_NONE) {
        if (count == MOST_DEPTH)
            return fr_gltf_fail(walk->document, fr_gltf_at(&walk->document->nodes, joint),
                                "is a joint that hangs from a cycle, or from more than %d nodes", MOST_DEPTH);
        chain[count++] = at;
    }
    for (; count; at = chain[--count])
        FR_TRY(reach(walk, chain[count - 1], at == FR_NONE ? NULL : &walk->nodes[at]));
    return FR_OK;
}

/* Without them, each is the identity. */
static fr_status apply_inverse_binds(fr_gltf *document, fr_gltf_item item, fr_gltf_skin *skin)
{
    fr_gltf_accessor *matrices;
    FR_TRY(fr_gltf_accessor_find(document, item, "inverseBindMatrices", &matrices));
    if (!matrices)
        return FR_OK;
    FR_TRY(fr_gltf_accessor_expect(document, matrices, "inverseBindMatrices", 16, 16,
                                   matrices->count > skin->joint_count ? matrices->count : skin->joint_count));
    FR_TRY(fr_gltf_accessor_load(document, matrices));
    for (uint32_t j = 0; j < skin->joint_count; j++) {
        double matrix[16] = {0};
        fr_gltf_accessor_get(matrices, j, matrix);
        fr_gltf_transform unbind = from_matrix(matrix);
        skin->joints[j] = compose(&skin->joints[j], &unbind);
    }
    return FR_OK;
}

static fr_status read_skin(scene_walk *walk, fr_gltf_item item, fr_gltf_skin *out)
{
    fr_gltf *document = walk->document;
    const cJSON *joints;
    FR_TRY(fr_gltf_array(document, item, "joints", &joints));
    if (!fr_gltf_first(joints))
        return fr_gltf_fail(document, item, "has no \"joints\"");
    out->index = item.index;
    out->joints = fr_arena_array(&document->builder->scratch, (size_t)cJSON_GetArraySize(joints), sizeof *out->joints);
    if (!out->joints)
        return FR_ERR_MEMORY;
    for (const cJSON *each = fr_gltf_first(joints); each; each = each->next) {
        uint32_t joint;
        FR_TRY(fr_gltf_tick(document, out->joint_count));
        FR_TRY(fr_gltf_index(document, item, "joints", each, &document->nodes, &joint));
        FR_TRY(reach_joint(walk, joint));
        out->joints[out->joint_count++] = walk->nodes[joint].world;
    }
    return apply_inverse_binds(document, item, out);
}

static fr_status find_skin(scene_walk *walk, fr_gltf_placement *placement)
{
    fr_gltf *document = walk->document;
    uint32_t skin;
    FR_TRY(fr_gltf_link(document, placement->node, "skin", &document->skins, &skin));
    if (skin == FR_NONE)
        return FR_OK;
    placement->skin = &walk->skins[skin];
    return placement->skin->joints ? FR_OK : read_skin(walk, fr_gltf_at(&document->skins, skin), &walk->skins[skin]);
}

static const char *name_of(const cJSON *object)
{
    const char *name = cJSON_GetStringValue(fr_gltf_member(object, "name"));
    return name ? name : "";
}

/* A node without a name takes that of its mesh. */
static fr_status add_node(const scene_walk *walk, fr_gltf_placement *placement, uint32_t parent)
{
    const char *name = name_of(placement->node.json);
    if (!*name && placement->mesh != FR_NONE)
        name = walk->mesh_names[placement->mesh];
    fr_builder *builder = walk->document->builder;
    FR_TRY(fr_builder_add_node(builder, name, strnlen(name, FR_MOST_NODE_NAME_BYTES), parent, &placement->model_node));
    if (placement->mesh == FR_NONE)
        return FR_OK;
    name = walk->mesh_names[placement->mesh];
    return fr_builder_name_mesh(builder, placement->model_node, name, strnlen(name, FR_MOST_NODE_NAME_BYTES));
}

static fr_status place_node(scene_walk *walk, uint32_t index, fr_gltf_placements *out)
{
    fr_gltf *document = walk->document;
    fr_gltf_placement placement = {
        .node = fr_gltf_at(&document->nodes, index), .world = &walk->nodes[index].world, .instance_count = 1};
    FR_TRY(fr_gltf_link(document, placement.node, "mesh", &document->meshes, &placement.mesh));
    node_state *state = &walk->nodes[index];
    if (state->is_hidden)
        return FR_OK;
    FR_TRY(add_node(walk, &placement, state->parent ? state->parent->model_node : FR_NONE));
    state->model_node = placement.model_node;
    if (placement.mesh == FR_NONE)
        return FR_OK;
    FR_TRY(find_instances(document, &placement));
    FR_TRY(find_skin(walk, &placement));
    return fr_list_push(&document->builder->scratch, out, placement) ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_gltf_scene(fr_gltf *document, fr_gltf_placements *out)
{
    fr_arena *scratch = &document->builder->scratch;
    scene_walk walk = {document,
                       fr_arena_zeroed(scratch, document->nodes.count, sizeof *walk.nodes),
                       fr_arena_array(scratch, document->nodes.count, sizeof *walk.order),
                       0,
                       fr_arena_array(scratch, document->meshes.count, sizeof *walk.mesh_names),
                       fr_arena_zeroed(scratch, document->skins.count, sizeof *walk.skins),
                       false};
    if (!walk.nodes || !walk.order || !walk.mesh_names || !walk.skins)
        return FR_ERR_MEMORY;
    for (uint32_t m = 0; m < document->meshes.count; m++)
        walk.mesh_names[m] = name_of(document->meshes.items[m]);
    FR_TRY(walk_scene(&walk));
    /* Joints that are reached from here on are not in the scene. */
    for (uint32_t i = 0, count = walk.count; i < count; i++) {
        FR_TRY(fr_gltf_tick(document, i));
        FR_TRY(place_node(&walk, walk.order[i], out));
    }
    for (uint32_t m = 0; document->nodes.count == 0 && m < document->meshes.count; m++) {
        fr_gltf_placement placement = {
            .node = fr_gltf_at(&document->meshes, m), .mesh = m, .world = &fr_gltf_identity, .instance_count = 1};
        FR_TRY(add_node(&walk, &placement, FR_NONE));
        if (!fr_list_push(scratch, out, placement))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_gltf_instance(fr_gltf *document, const fr_gltf_placement *placement, uint32_t instance,
                           fr_gltf_transform *out)
{
    pose local = rest;
    for (int p = 0; p < 3; p++) {
        if (placement->instances[p]) {
            FR_TRY(fr_gltf_accessor_load(document, placement->instances[p]));
            fr_gltf_accessor_get(placement->instances[p], instance, local.parts[p]);
        }
    }
    fr_gltf_transform inner = from_pose(&local);
    *out = compose(placement->world, &inner);
    return FR_OK;
}
