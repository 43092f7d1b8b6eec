/* Materials, in glTF's metallic-roughness model, with their textures, samplers and images. Every reader fills these
 * structs and every writer reads them.
 *
 * What came from a glTF file also keeps its object as JSON text, in `gltf`, so that extras and extensions that have no
 * field here reach a glTF result. */
#ifndef FR_MESH_MATERIAL_H
#define FR_MESH_MATERIAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FR_MOST_UV_SETS 16 /* That textures may use. */
#define FR_MEDIA_PNG "image/png"
#define FR_MEDIA_JPEG "image/jpeg"

/* An image file, as it came. */
typedef struct fr_image {
    const char *gltf; /* May be NULL. It lacks the members that locate the file. */
    const char *uri;  /* If it was not sent. */
    const char *media_type;
    const unsigned char *bytes; /* NULL if it was not sent. */
    size_t size;
} fr_image;

/* With glTF's numbers. */
typedef enum fr_wrap {
    FR_WRAP_REPEAT = 10497,
    FR_WRAP_CLAMP = 33071,
    FR_WRAP_MIRROR = 33648,
} fr_wrap;

/* Samplers and textures never change once read, so one that has `gltf` is written as that. */
typedef struct fr_sampler {
    const char *gltf;
    fr_wrap wraps[2];
} fr_sampler;

typedef struct fr_texture {
    const char *gltf;
    uint32_t image, sampler; /* Either may be FR_NONE. */
} fr_texture;

typedef enum fr_map_kind {
    FR_MAP_COLOR,
    FR_MAP_METALLIC_ROUGHNESS,
    FR_MAP_NORMAL,
    FR_MAP_OCCLUSION,
    FR_MAP_EMISSIVE,
    FR_MAP_COUNT
} fr_map_kind;

/* A material's use of a texture. UVs, whose v runs down, are scaled, rotated (in radians) and then offset. */
typedef struct fr_map {
    uint32_t texture, uv_set; /* There is no map if `texture` is FR_NONE. */
    double scale[2], rotation, offset[2];
    double strength; /* Of a normal or occlusion map. */
} fr_map;

typedef enum fr_alpha_mode {
    FR_ALPHA_OPAQUE,
    FR_ALPHA_MASK,
    FR_ALPHA_BLEND,
} fr_alpha_mode;

/* To derive a material, copy one and change its fields. Colours are linear. */
typedef struct fr_material {
    const char *name;  /* Valid UTF-8, never NULL. */
    uint32_t channels; /* Bit c is set if its triangles have channel c. Bit 0 always is. */
    uint32_t uv_sets;  /* How many its textures need, those of extensions included. */
    bool needs_tangents;
    bool is_defined; /* False if the file gave no more than a name. */
    bool double_sided;
    fr_alpha_mode alpha_mode;
    double color[4], metallic, roughness, emissive[3], transmission, attenuation_color[3]; /* From 0 to 1. */
    double alpha_cutoff, ior, thickness, attenuation_distance;
    fr_map maps[FR_MAP_COUNT];

    /* Both or neither are NULL. A field that differs from that of `as_read` replaces its member in `gltf`. */
    const char *gltf;
    const struct fr_material *as_read;
} fr_material;

/* White, matte, opaque and not metal. It has only normals. */
fr_material fr_material_plain(const char *name);

/* Multiplies the lengths in it. */
static inline void fr_material_scale(fr_material *material, double factor)
{
    material->thickness *= factor;
    material->attenuation_distance *= factor;
}

static inline bool fr_material_is_see_through(const fr_material *material)
{
    return material->alpha_mode == FR_ALPHA_BLEND || material->transmission > 0 ||
           (material->alpha_mode == FR_ALPHA_MASK && material->alpha_cutoff > 0);
}

typedef enum fr_property_kind {
    FR_PROPERTY_OBJECT,
    FR_PROPERTY_NUMBER,
    FR_PROPERTY_FACTORS, /* One number or an array, from 0 to 1. */
    FR_PROPERTY_MAP,
    FR_PROPERTY_ALPHA_MODE,
    FR_PROPERTY_FLAG,
} fr_property_kind;

/* Where a glTF material has a field of fr_material. A list of them ends in one without a key. */
typedef struct fr_property {
    const char *key;
    fr_property_kind kind;
    size_t offset, size;
    const struct fr_property *members; /* Of an object, which has no field of its own. */
} fr_property;

extern const fr_property fr_material_properties[];
extern const char *const fr_alpha_mode_names[3];

#endif
