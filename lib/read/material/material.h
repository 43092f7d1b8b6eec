/* What the readers share to give a model its materials and images. */
#ifndef FR_READ_MATERIAL_MATERIAL_H
#define FR_READ_MATERIAL_MATERIAL_H

#include "base/numbering.h"
#include "read/decoder/decoder.h"
#include "read/reader.h"

/* By content: PNG, JPEG, WebP, KTX2, AVIF or DDS. NULL for any other. */
const char *fr_image_media_type(const void *bytes, size_t size);

/* Copies the bytes. The image's strings must last as long as the model. */
fr_status fr_image_add(fr_builder *builder, fr_image image);

/* Adds a reference to a file that was not sent, and a warning. An absolute path is cut to its base name. */
fr_status fr_image_add_missing(fr_builder *builder, const char *gltf, const char *path, bool is_uri);

/* A map's image, in a format without lists of textures. There is none if both `name` and `bytes` are NULL. */
typedef struct fr_map_file {
    const char *name;  /* A path. Without `bytes`, it names a side file. */
    const void *bytes; /* An embedded file, which must last as long as the cache. */
    size_t size;
    bool clamps;
} fr_map_file;

/* Lets the materials of a model share images. Zero it and set the first two. */
typedef struct fr_image_cache {
    fr_builder *builder;
    const fr_source *source;
    fr_numbering keys;
    FR_LIST(uint32_t) images; /* For each key, the model's image or FR_NONE. */
} fr_image_cache;

/* Completes a material whose factors a reader has set: clamps them, blends it if its alpha is below 1, and gives each
 * map a texture. An image that is missing, or that glTF cannot hold, gets a warning. */
fr_status fr_material_define(fr_image_cache *cache, fr_material *material, const fr_map_file files[FR_MAP_COUNT]);

/* Receives an FBX scene's images and materials, and adds the materials to a model that has none. */
fr_status fr_fbx_read_materials(fr_builder *builder, const fr_source *source, fr_decoder *decoder,
                                const fr_wire_scene *scene);

/* Moves the materials that were added since `before` was copied from the model to its `spares`. Their images, textures
 * and warnings go too, so they show only in a result that asks for one of them. */
fr_status fr_materials_set_aside(fr_model *model, const fr_model *before);

#endif
