/* Small PNG files of sixteen colours. They are not compressed, since a compressor's bytes change with its version. */
#ifndef FR_WRITE_PNG_H
#define FR_WRITE_PNG_H

#include "mesh/model.h"

#define FR_PNG_SIDE 256
#define FR_PNG_COLORS 16

typedef struct fr_indexed_image {
    unsigned char palette[FR_PNG_COLORS][3];
    unsigned char texels[FR_PNG_SIDE * FR_PNG_SIDE]; /* Row by row, from the top. */
} fr_indexed_image;

fr_status fr_png_encode(fr_arena *arena, const fr_indexed_image *image, fr_image *out);

#endif
