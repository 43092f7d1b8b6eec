#include "fbx_spares.h"

#include <assimp/material.h>
#include <assimp/scene.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct aiString *)left)->data, ((const struct aiString *)right)->data);
}

/* Cut short if it is too long, as assimp's own are. */
static struct aiString to_string(fr_text text)
{
    struct aiString string = {0};
    if (text.start)
        memcpy(string.data, text.start,
               fr_text_size(text) < sizeof string.data ? fr_text_size(text) : sizeof string.data - 1);
    return string;
}

static uint32_t find_image(const struct aiScene *scene, const fbx_records *records, const fbx_object *texture,
                           fbx_spares *out)
{
    fbx_children videos = fbx_children_of(records, texture->id, "Video");
    fbx_object *video = fbx_children_next(&videos);
    if (!video || video->content.start == video->content.end) {
        struct aiString path = to_string(texture->path);
        return fbx_find_image(scene, path.data);
    }
    if (video->place == SIZE_MAX) {
        video->place = scene->mNumTextures + out->image_count;
        out->images[out->image_count++] = video->content;
    }
    return (uint32_t)video->place;
}

/* Roughness follows from shininess by assimp's rule. */
static void add_spare(const struct aiScene *scene, const fbx_records *records, const fbx_object *material,
                      fbx_spares *out)
{
    fbx_spare *spare = &out->items[out->count++];
    *spare = (fbx_spare){.name = material->name,
                         .wire = {.color = {1, 1, 1, 1}, .roughness = 1 - sqrtf(material->shininess) / 10}};
    memcpy(spare->wire.color, material->color, sizeof material->color);
    for (int slot = 0; slot < FR_WIRE_TEXTURES; slot++)
        spare->wire.textures[slot].image = UINT32_MAX;
    fbx_children textures = fbx_children_of(records, material->id, "Texture");
    for (const fbx_object *texture; (texture = fbx_children_next(&textures));) {
        fr_text property = records->links[textures.next - 1].property;
        int slot = fbx_text_is(property, "NormalMap") ? FR_WIRE_NORMAL_TEXTURE : FR_WIRE_BASE_TEXTURE;
        if (!property.start || !texture->path.start || spare->paths[slot].start)
            continue;
        spare->paths[slot] = texture->path;
        spare->wire.textures[slot] =
            (fr_wire_texture){.image = find_image(scene, records, texture, out), .scale = {1, 1}};
    }
}

bool fbx_spares_find(const struct aiScene *scene, const fbx_records *records, fbx_spares *out)
{
    struct aiString *used = calloc(scene->mNumMaterials + 1, sizeof *used);
    if (!used)
        return false;
    for (unsigned i = 0; i < scene->mNumMaterials; i++)
        (void)aiGetMaterialString(scene->mMaterials[i], AI_MATKEY_NAME, &used[i]);
    qsort(used, scene->mNumMaterials, sizeof *used, compare_names);
    out->count = out->image_count = 0;
    for (size_t i = 0; i < records->object_count && out->count < FBX_MOST_SPARES; i++) {
        const fbx_object *object = &records->objects[i];
        if (!fbx_text_is(object->kind, "Material"))
            continue;
        struct aiString name = to_string(object->name);
        if (name.data[0] && !bsearch(&name, used, scene->mNumMaterials, sizeof *used, compare_names))
            add_spare(scene, records, object, out);
    }
    free(used);
    return true;
}
