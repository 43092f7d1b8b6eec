/* Imports an FBX file with assimp, and flattens its nodes into parts in world space. */
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/scene.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/color.h"
#include "decoder.h"
#include "fbx_pose.h"
#include "fbx_spares.h"

#define METRES_PER_CENTIMETRE 0.01

static fr_vec3 place_normal(const fbx_vertex *posed)
{
    const fr_vec3 *axes = posed->place.axes;
    fr_vec3 cofactors[3] = {fr_vec3_cross(axes[1], axes[2]), fr_vec3_cross(axes[2], axes[0]),
                            fr_vec3_cross(axes[0], axes[1])};
    return fr_vec3_scale(fr_vec3_unit(combine(cofactors, posed->normal)), fbx_vertex_is_mirrored(posed) ? -1 : 1);
}

static double setting(const struct aiScene *scene, const char *name, double usual)
{
    const struct aiMetadata *settings = scene->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, name) != 0)
            continue;
        if (entry->mType == AI_INT32)
            return *(const int32_t *)entry->mData;
        if (entry->mType == AI_FLOAT)
            return *(const float *)entry->mData;
        if (entry->mType == AI_DOUBLE)
            return *(const double *)entry->mData;
    }
    return usual;
}

/* From the file's units and axes to metres with y up. False if its settings make no sense. */
static bool place_world(const struct aiScene *scene, placement *world)
{
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    double unit = setting(scene, "UnitScaleFactor", 1) * METRES_PER_CENTIMETRE;
    unsigned seen = 0;
    *world = (placement){0};
    for (int k = 0; k < 3; k++) {
        double axis = setting(scene, names[k][0], k);
        if (!(axis >= 0 && axis <= 2))
            return false;
        seen |= 1U << (int)axis;
        world->axes[(int)axis].at[k] = setting(scene, names[k][1], 1) < 0 ? -unit : unit;
    }
    return seen == 7 && unit > 0 && isfinite(unit);
}

static bool has_channel(const struct aiMesh *mesh, uint32_t channel)
{
    if (channel == FR_WIRE_NORMAL)
        return mesh->mNormals;
    if (channel == FR_WIRE_TANGENT)
        return mesh->mNormals && mesh->mTangents && mesh->mBitangents;
    if (channel < FR_WIRE_COLOR)
        return mesh->mTextureCoords[channel - FR_WIRE_UV];
    return mesh->mColors[channel - FR_WIRE_COLOR];
}

static fr_wire_part describe(const struct aiMesh *mesh)
{
    fr_wire_part part = {.material = mesh->mMaterialIndex, .vertex_count = mesh->mNumVertices};
    for (uint32_t channel = 0; channel < FR_WIRE_CHANNELS; channel++)
        part.channels |= (uint32_t)has_channel(mesh, channel) << channel;
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        if (mesh->mFaces[f].mNumIndices >= 3) {
            part.polygon_count++;
            part.corner_count += mesh->mFaces[f].mNumIndices;
        }
    }
    return part;
}

static void answer_value(const struct aiMesh *mesh, const fbx_vertex *posed, uint32_t channel, unsigned vertex)
{
    fr_vec3 value;
    float last = 0;
    if (channel == FR_WIRE_NORMAL) {
        value = place_normal(posed);
    } else if (channel == FR_WIRE_TANGENT) {
        fr_vec3 tangent = widen(mesh->mTangents[vertex]),
                across = fr_vec3_cross(widen(mesh->mNormals[vertex]), tangent);
        value = fr_vec3_unit(combine(posed->place.axes, tangent));
        last = (fr_vec3_dot(across, widen(mesh->mBitangents[vertex])) < 0) != fbx_vertex_is_mirrored(posed) ? -1 : 1;
    } else if (channel < FR_WIRE_COLOR) {
        value = widen(mesh->mTextureCoords[channel - FR_WIRE_UV][vertex]);
        value.y = 1 - value.y;
    } else {
        struct aiColor4D color = mesh->mColors[channel - FR_WIRE_COLOR][vertex];
        value = fr_vec3_make(fr_srgb_to_linear(color.r), fr_srgb_to_linear(color.g), fr_srgb_to_linear(color.b));
        last = color.a;
    }
    float floats[4] = {(float)value.x, (float)value.y, (float)value.z, last};
    answer_bytes(floats, fr_wire_channel_width(channel) * sizeof *floats);
}

static void answer_polygons(const struct aiMesh *mesh, const fbx_vertex *posed)
{
    for (unsigned f = 0; f < mesh->mNumFaces; f++)
        if (mesh->mFaces[f].mNumIndices >= 3)
            answer_bytes(&mesh->mFaces[f].mNumIndices, sizeof(uint32_t));
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        unsigned count = mesh->mFaces[f].mNumIndices, mirrored = 0;
        for (unsigned k = 0; k < count; k++)
            mirrored += fbx_vertex_is_mirrored(&posed[mesh->mFaces[f].mIndices[k]]);
        bool reversed = 2 * mirrored > count;
        for (unsigned k = 0; count >= 3 && k < count; k++)
            answer_bytes(&mesh->mFaces[f].mIndices[reversed ? (count - k) % count : k], sizeof(uint32_t));
    }
}

static void answer_part(const struct aiMesh *mesh, const fbx_vertex *posed)
{
    fr_wire_part part = describe(mesh);
    answer_bytes(&part, sizeof part);
    for (unsigned v = 0; v < mesh->mNumVertices; v++) {
        fr_vec3 position = fr_vec3_add(posed[v].place.origin, combine(posed[v].place.axes, posed[v].position));
        answer_bytes(&position, sizeof position);
    }
    for (uint32_t channel = 0; channel < FR_WIRE_CHANNELS; channel++)
        for (unsigned v = 0; part.channels >> channel & 1 && v < mesh->mNumVertices; v++)
            answer_value(mesh, &posed[v], channel, v);
    answer_polygons(mesh, posed);
}

/* Assimp makes up the root, and nodes for pivots. */
static bool is_from_file(const struct aiNode *node)
{
    return node->mParent && !strstr(node->mName.data, "_$AssimpFbx$_");
}

static unsigned shown_count(const fbx_node *node)
{
    return node->is_hidden ? 0 : node->node->mNumMeshes;
}

static fr_wire_scene count_scene(const struct aiScene *scene, const fbx_pose *pose, size_t *most_vertices)
{
    fr_wire_scene totals = {.image_count = scene->mNumTextures,
                            .material_count = scene->mNumMaterials,
                            .node_count = pose->count,
                            .skipped_map_count = fbx_count_skipped_maps(scene)};
    for (const fbx_node *node = pose->nodes; node < pose->nodes + pose->count; node++) {
        for (unsigned i = 0; i < shown_count(node); i++) {
            const struct aiMesh *mesh = scene->mMeshes[node->node->mMeshes[i]];
            fr_wire_part part = describe(mesh);
            totals.vertex_count += part.vertex_count;
            totals.triangle_count += part.corner_count - 2 * part.polygon_count;
            totals.channels |= part.channels;
            totals.skinned |= mesh->mNumBones > 0;
            *most_vertices = part.vertex_count > *most_vertices ? part.vertex_count : *most_vertices;
        }
    }
    return totals;
}

static void answer_node(const struct aiScene *scene, const fbx_pose *pose, const fbx_node *node, fbx_vertex *posed)
{
    answer_bytes(&(fr_wire_node){node->parent, shown_count(node)}, sizeof(fr_wire_node));
    answer_blob(node->node->mName.data, is_from_file(node->node) ? node->node->mName.length : 0);
    for (unsigned i = 0; i < shown_count(node); i++) {
        const struct aiMesh *mesh = scene->mMeshes[node->node->mMeshes[i]];
        fbx_pose_vertices(pose, node, mesh, posed);
        answer_part(mesh, posed);
    }
}

/* False, with nothing sent, if there is no memory. */
static bool answer_scene(const struct aiScene *scene, const fbx_pose *pose)
{
    fbx_spares spares;
    if (!fbx_spares_find(scene, &pose->records, &spares))
        return false;
    size_t most_vertices = 1;
    fr_wire_scene totals = count_scene(scene, pose, &most_vertices);
    totals.image_count += spares.image_count;
    totals.spare_material_count = spares.count;
    fbx_vertex *posed = calloc(most_vertices, sizeof *posed);
    if (!posed)
        return false;
    answer_verdict(FR_WIRE_DONE, "");
    answer_bytes(&totals, sizeof totals);
    fbx_answer_materials(scene, &spares);
    for (uint32_t n = 0; n < pose->count; n++)
        answer_node(scene, pose, &pose->nodes[n], posed);
    free(posed);
    return true;
}

/* Assimp leaves out an object that it cannot build, and says so only in its log. */
static void keep_first_error(const char *line, char *reason)
{
    static const char *const signs[] = {"FBX-DOM", "FBX-Parser", "std::bad_alloc"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (!*reason && strncmp(line, "Error", strlen("Error")) == 0 && strstr(line, signs[i]))
            (void)snprintf(reason, sizeof(fr_wire_verdict){0}.reason, "%s", strstr(line, signs[i]));
}

static const struct aiScene *import(const char *bytes, unsigned size, fr_wire_verdict *verdict)
{
    struct aiLogStream log = {keep_first_error, verdict->reason};
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_LIGHTS, 0);
    aiAttachLogStream(&log);
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(bytes, size, 0, "fbx", options);
    aiDetachLogStream(&log);
    aiReleasePropertyStore(options);
    if (!scene)
        (void)snprintf(verdict->reason, sizeof verdict->reason, "%s", aiGetErrorString());
    return scene;
}

void fbx_decode(const char *bytes, size_t size)
{
    if (size > INT_MAX) {
        answer_verdict(FR_WIRE_DAMAGED, "it is larger than 2 GB");
        return;
    }
    fr_wire_verdict verdict = {0};
    const struct aiScene *scene = import(bytes, (unsigned)size, &verdict);
    placement world;
    if (!scene || *verdict.reason) {
        answer_verdict(strstr(verdict.reason, "std::bad_alloc") ? FR_WIRE_NO_MEMORY : FR_WIRE_DAMAGED, verdict.reason);
    } else if (!place_world(scene, &world)) {
        answer_verdict(FR_WIRE_DAMAGED, "the axes or the unit in its GlobalSettings make no sense");
    } else {
        fbx_pose pose;
        if (!fbx_pose_find(scene, &world, bytes, size, &pose) || !answer_scene(scene, &pose))
            answer_verdict(FR_WIRE_NO_MEMORY, "");
        fbx_pose_free(&pose);
    }
    aiReleaseImport(scene);
}
