/* The materials of an FBX file that no mesh uses. Assimp leaves them out, and fails if it is asked for them. */
#ifndef DECODER_FBX_SPARES_H
#define DECODER_FBX_SPARES_H

#include "decoder.h"
#include "fbx_records.h"

enum {
    FBX_MOST_SPARES = 256
};

typedef struct fbx_spare {
    fr_wire_material wire;
    fr_text name, paths[FR_WIRE_TEXTURES];
} fbx_spare;

typedef struct fbx_spares {
    fbx_spare items[FBX_MOST_SPARES];
    fr_text images[FBX_MOST_SPARES * FR_WIRE_TEXTURES]; /* They are numbered after the scene's. */
    uint32_t count, image_count;
} fbx_spares;

/* It borrows the file's bytes. False if there is no memory. */
bool fbx_spares_find(const struct aiScene *scene, const fbx_records *records, fbx_spares *out);

#endif
