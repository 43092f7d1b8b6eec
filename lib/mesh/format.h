/* The formats of results. A new one is a value of fr_format, a row here, and fr_write_<name> in lib/write. */
#ifndef FR_MESH_FORMAT_H
#define FR_MESH_FORMAT_H

#include "fracture.h"

/* What a format can hold besides triangles with normals, one UV set and the names of their materials. */
enum {
    FR_HOLDS_ATTRIBUTES = 1,
    FR_HOLDS_MATERIALS = 2,
    FR_HOLDS_PHYSICS = 4,
    FR_HOLDS_ANIMATION = 8,
    FR_HOLDS_DATA_MAPS = 16,     /* Of metalness, roughness and occlusion. */
    FR_HOLDS_MAP_PLACEMENT = 32, /* A map's rotation, its UV set, and any wrap modes. */
    FR_HOLDS_EXTENSIONS = 64,    /* Those of glTF's materials and textures. */
    FR_HOLDS_ALL = 127,
};

/* In the order of fr_format. The name is also the ending of a file. `extra` is passed on to each row. */
#define FR_FORMATS(ROW, extra)                                                                                         \
    ROW(extra, GLTF, gltf, "model/gltf+json", FR_HOLDS_ALL)                                                            \
    ROW(extra, GLB, glb, "model/gltf-binary", FR_HOLDS_ALL)                                                            \
    ROW(extra, JSON, json, "application/json", FR_HOLDS_PHYSICS)                                                       \
    ROW(extra, OBJ, obj, "model/obj", 0)                                                                               \
    ROW(extra, USDZ, usdz, "model/vnd.usdz+zip", FR_HOLDS_ALL & ~FR_HOLDS_EXTENSIONS)                                  \
    ROW(extra, ZIP, zip, "application/zip", FR_HOLDS_MATERIALS)

/* A constant with bit f set for each format f that cannot hold `what`. */
#define FR_FORMATS_WITHOUT(what) (FR_FORMATS(FR_FORMAT_BIT_IF_WITHOUT, what) 0u)
/* NOLINTBEGIN(bugprone-macro-parentheses): it is one term of the expression above. */
#define FR_FORMAT_BIT_IF_WITHOUT(what, NAME, name, media_type, holds)                                                  \
    (unsigned)!((holds) & (what)) << FR_FORMAT_##NAME |
/* NOLINTEND(bugprone-macro-parentheses) */

extern const char *const fr_format_names[]; /* Ending in NULL. */

#endif
