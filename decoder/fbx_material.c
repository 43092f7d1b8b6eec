/* Puts the materials of an FBX file into glTF's terms. */
#include <assimp/material.h>
#include <assimp/scene.h>
#include <string.h>

#include "fbx_spares.h"

/* For each of our textures, assimp's kinds that may stand for it, the best first. */
static const enum aiTextureType kinds[FR_WIRE_TEXTURES][2] = {
    [FR_WIRE_BASE_TEXTURE] = {aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE},
    [FR_WIRE_NORMAL_TEXTURE] = {aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS},
    [FR_WIRE_EMISSIVE_TEXTURE] = {aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE},
};

static const char *base_name(const char *path)
{
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

uint32_t fbx_find_image(const struct aiScene *scene, const char *path)
{
    uint32_t namesake = UINT32_MAX;
    for (uint32_t i = 0; i < scene->mNumTextures; i++) {
        const char *name = scene->mTextures[i]->mFilename.data;
        if (strcmp(name, path) == 0)
            return i;
        if (namesake == UINT32_MAX && strcmp(base_name(name), base_name(path)) == 0)
            namesake = i;
    }
    return namesake;
}

static fr_wire_texture find_texture(const struct aiScene *scene, const struct aiMaterial *material, int slot,
                                    struct aiString *path)
{
    enum aiTextureType kind = kinds[slot][aiGetMaterialTextureCount(material, kinds[slot][0]) ? 0 : 1];
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    unsigned uv_set = 0;
    if (aiGetMaterialTexture(material, kind, 0, path, NULL, &uv_set, NULL, NULL, modes, NULL) != aiReturn_SUCCESS)
        return (fr_wire_texture){.image = UINT32_MAX};
    float move[5] = {0, 0, 1, 1, 0}; /* An aiUVTransform: offset, scale and rotation. */
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_UVTRANSFORM(kind, 0), move, &(unsigned){5});
    return (fr_wire_texture){.image = fbx_find_image(scene, path->data),
                             .uv_set = uv_set < FR_WIRE_UV_SETS ? uv_set : 0,
                             .clamped = {modes[0] == aiTextureMapMode_Clamp, modes[1] == aiTextureMapMode_Clamp},
                             .offset = {move[0], 1 - move[3] - move[1]},
                             .scale = {move[2], move[3]}};
}

static bool is_from_blender(const struct aiScene *scene)
{
    const struct aiMetadata *facts = scene->mMetaData;
    for (unsigned i = 0; facts && i < facts->mNumProperties; i++)
        if (strcmp(facts->mKeys[i].data, "SourceAsset_Generator") == 0 && facts->mValues[i].mType == AI_AISTRING)
            return strstr(((const struct aiString *)facts->mValues[i].mData)->data, "Blender");
    return false;
}

static bool read_number(const struct aiMaterial *material, const char *key, float *out)
{
    return aiGetMaterialFloatArray(material, key, 0, 0, out, &(unsigned){1}) == aiReturn_SUCCESS;
}

/* FBX itself has no metalness. Blender writes it as reflection, which elsewhere is 0.5 or 1 on plain plastic. Maya's
 * Standard Surface and 3ds Max's Physical Material have properties of their own. */
static void find_finish(const struct aiScene *scene, const struct aiMaterial *material, fr_wire_material *out)
{
    if (is_from_blender(scene))
        (void)aiGetMaterialFloatArray(material, AI_MATKEY_REFLECTIVITY, &out->metallic, &(unsigned){1});
    (void)read_number(material, "$raw.Maya|metalness", &out->metallic);
    (void)read_number(material, "$raw.Maya|specularRoughness", &out->roughness);
    (void)read_number(material, "$raw.3dsMax|Parameters|metalness", &out->metallic);
    float is_inverted = 0;
    (void)read_number(material, "$raw.3dsMax|Parameters|roughness_inv", &is_inverted);
    if (read_number(material, "$raw.3dsMax|Parameters|roughness", &out->roughness) && is_inverted != 0)
        out->roughness = 1 - out->roughness;
}

uint32_t fbx_count_skipped_maps(const struct aiScene *scene)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        count += aiGetMaterialTextureCount(scene->mMaterials[i], aiTextureType_METALNESS) ||
                 aiGetMaterialTextureCount(scene->mMaterials[i], aiTextureType_DIFFUSE_ROUGHNESS) ||
                 aiGetMaterialTextureCount(scene->mMaterials[i], aiTextureType_SHININESS);
    return count;
}

/* What the material does not set keeps the value given here. */
static fr_wire_material find_factors(const struct aiMaterial *material)
{
    fr_wire_material out = {.color = {1, 1, 1, 1}, .roughness = 1};
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_COLOR_DIFFUSE, out.color, &(unsigned){3});
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_BASE_COLOR, out.color, &(unsigned){3});
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_COLOR_EMISSIVE, out.emissive, &(unsigned){3});
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_OPACITY, &out.color[3], &(unsigned){1});
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_METALLIC_FACTOR, &out.metallic, &(unsigned){1});
    (void)aiGetMaterialFloatArray(material, AI_MATKEY_ROUGHNESS_FACTOR, &out.roughness, &(unsigned){1});
    /* Exporters disagree on which way transparency counts, and nobody means a wholly invisible material. */
    if (out.color[3] <= 0)
        out.color[3] = 1;
    out.cut_out = aiGetMaterialTextureCount(material, aiTextureType_OPACITY) > 0;
    return out;
}

static void answer_material(const struct aiScene *scene, const struct aiMaterial *material)
{
    fr_wire_material out = find_factors(material);
    find_finish(scene, material, &out);
    struct aiString name = {0}, paths[FR_WIRE_TEXTURES] = {0};
    (void)aiGetMaterialString(material, AI_MATKEY_NAME, &name);
    for (int slot = 0; slot < FR_WIRE_TEXTURES; slot++)
        out.textures[slot] = find_texture(scene, material, slot, &paths[slot]);
    answer_bytes(&out, sizeof out);
    answer_blob(name.data, name.length);
    for (int slot = 0; slot < FR_WIRE_TEXTURES; slot++)
        answer_blob(paths[slot].data, paths[slot].length);
}

static void answer_text(fr_text text)
{
    answer_blob(text.start ? text.start : "", text.start ? fr_text_size(text) : 0);
}

void fbx_answer_materials(const struct aiScene *scene, const fbx_spares *spares)
{
    /* An image without a height is a file of `mWidth` bytes, as all those in FBX are. */
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        answer_blob(scene->mTextures[i]->pcData, scene->mTextures[i]->mHeight ? 0 : scene->mTextures[i]->mWidth);
    for (uint32_t i = 0; i < spares->image_count; i++)
        answer_text(spares->images[i]);
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        answer_material(scene, scene->mMaterials[i]);
    for (const fbx_spare *spare = spares->items; spare < spares->items + spares->count; spare++) {
        answer_bytes(&spare->wire, sizeof spare->wire);
        answer_text(spare->name);
        for (int slot = 0; slot < FR_WIRE_TEXTURES; slot++)
            answer_text(spare->paths[slot]);
    }
}
