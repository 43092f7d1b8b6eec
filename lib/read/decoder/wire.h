/* What the library and fracture-decode say to each other over the child's standard input, in the machine's byte order.
 *
 * The library sends a request and its bytes. The child sends a verdict and, if that is FR_WIRE_DONE, the answer:
 *
 *     Draco  fr_wire_draco, the indices, and the floats of each attribute
 *     FBX    fr_wire_scene; the bytes of each image, as a blob; for each material fr_wire_material, its name and the
 *            path of each texture, as blobs; and for each node fr_wire_node, its name as a blob, and its parts
 *     Part   fr_wire_part, its positions as doubles, the floats of each channel it has, each polygon's number of
 *            corners, and the corners' vertices
 *
 * A blob is a 32-bit size and that many bytes. */
#ifndef FR_READ_DECODER_WIRE_H
#define FR_READ_DECODER_WIRE_H

#include <stdint.h>

enum {
    FR_WIRE_VERSION = 3,
    FR_WIRE_MOST_ATTRIBUTES = 64,
    FR_WIRE_UV_SETS = 8,
    FR_WIRE_COLOR_SETS = 8,
    FR_WIRE_EXIT_UNCONFINED = 77, /* The child's exit status if it cannot confine itself. */
    FR_WIRE_EXIT_MISMATCH = 78,   /* And if it does not understand a request. */
};

typedef enum fr_wire_format {
    FR_WIRE_DRACO,
    FR_WIRE_FBX,
} fr_wire_format;

typedef struct fr_wire_attribute {
    uint32_t id, width, normalized;
} fr_wire_attribute;

typedef struct fr_wire_request {
    uint32_t version, format;
    uint64_t size;
    uint32_t attribute_count, unused;
    fr_wire_attribute attributes[FR_WIRE_MOST_ATTRIBUTES];
} fr_wire_request;

typedef enum fr_wire_outcome {
    FR_WIRE_DONE,
    FR_WIRE_DAMAGED,
    FR_WIRE_NO_MEMORY,
} fr_wire_outcome;

typedef struct fr_wire_verdict {
    uint32_t outcome;
    char reason[252];
} fr_wire_verdict;

typedef struct fr_wire_draco {
    uint32_t vertex_count, triangle_count;
} fr_wire_draco;

/* Vertex attributes of FBX, as bit numbers. Tangents and colours are 4 floats wide, normals 3 and UVs 2. */
enum {
    FR_WIRE_NORMAL,
    FR_WIRE_TANGENT,
    FR_WIRE_UV,
    FR_WIRE_COLOR = FR_WIRE_UV + FR_WIRE_UV_SETS,
    FR_WIRE_CHANNELS = FR_WIRE_COLOR + FR_WIRE_COLOR_SETS,
};

static inline uint32_t fr_wire_channel_width(uint32_t channel)
{
    if (channel == FR_WIRE_NORMAL)
        return 3;
    return channel >= FR_WIRE_UV && channel < FR_WIRE_COLOR ? 2 : 4;
}

typedef struct fr_wire_scene {
    uint64_t vertex_count, triangle_count; /* Of all the parts. */
    uint32_t image_count, material_count, node_count;
    uint32_t channels; /* Those that any part has. */
    uint32_t skinned, skipped_map_count;
    uint64_t spare_material_count; /* Those that no mesh uses. They follow the others, and `material_count` leaves them
                                      out. */
} fr_wire_scene;

enum {
    FR_WIRE_BASE_TEXTURE,
    FR_WIRE_NORMAL_TEXTURE,
    FR_WIRE_EMISSIVE_TEXTURE,
    FR_WIRE_TEXTURES,
};

/* A texture that is not embedded has the `image` UINT32_MAX, and one that is absent an empty path as well. */
typedef struct fr_wire_texture {
    uint32_t image, uv_set;
    uint32_t clamped[2];
    float offset[2], scale[2]; /* With v as in glTF. */
} fr_wire_texture;

typedef struct fr_wire_material {
    float color[4], emissive[3], metallic, roughness;
    uint32_t cut_out; /* Whether a texture gives its opacity. */
    fr_wire_texture textures[FR_WIRE_TEXTURES];
} fr_wire_material;

typedef struct fr_wire_node {
    uint32_t parent; /* The number of an earlier node, or UINT32_MAX. */
    uint32_t part_count;
} fr_wire_node;

/* One instance of a mesh, in world space: metres, y up, counter-clockwise. Points and lines are left out. */
typedef struct fr_wire_part {
    uint32_t material, channels, vertex_count, polygon_count, corner_count;
} fr_wire_part;

#endif
