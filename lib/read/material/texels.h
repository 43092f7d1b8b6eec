/* Looks up a few texels of a PNG or JPEG image, or all. A large one is held only a row at a time. */
#ifndef FR_READ_MATERIAL_TEXELS_H
#define FR_READ_MATERIAL_TEXELS_H

#include "mesh/model.h"
#include "read/material/picture.h"

typedef struct fr_texel {
    double at[2];           /* From 0 to 1, across and down. */
    unsigned char color[4]; /* sRGB and alpha. */
} fr_texel;

/* `texels` are in order from the top down. An image takes its pixels from `allowance`. `*found` is false if it has more
 * than that, is damaged or is of another type. */
fr_status fr_texels_find(fr_context *context, const fr_image *image, fr_texel *texels, size_t count,
                         uint64_t *allowance, bool *found);

/* Paints all of an image file on a canvas, of which only the arena is set. */
fr_status fr_texels_paint(fr_canvas *canvas, const unsigned char *bytes, size_t size);

#endif
