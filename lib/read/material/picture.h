/* A whole PNG or JPEG image, upright and at a size that is quick to work on. */
#ifndef FR_READ_MATERIAL_PICTURE_H
#define FR_READ_MATERIAL_PICTURE_H

#include "base/arena.h"

enum {
    FR_PICTURE_MOST_SIDE = 1024,      /* A longer side is shrunk, keeping the darkest of each block of pixels. */
    FR_PICTURE_MOST_PIXELS = 1 << 25, /* Of the file. */
};

/* Red, green and blue over a white ground, and then how transparent it is. */
typedef struct fr_pixel {
    unsigned char at[4];
} fr_pixel;

typedef struct fr_picture {
    fr_pixel *pixels; /* Row by row from the top. */
    uint32_t width, height;
    uint32_t file_width, file_height;
    bool is_lossy, is_too_large;
} fr_picture;

/* Leaves `pixels` NULL if the file is damaged, too large or of another type. Its size is set if that could be read. */
fr_status fr_picture_read(fr_arena *arena, const unsigned char *bytes, size_t size, fr_picture *picture);

/* For the decoders. */

typedef struct fr_canvas {
    fr_arena *arena;
    fr_picture picture;
    uint32_t width, height; /* Of the image as it is decoded. */
    unsigned orientation;   /* As EXIF numbers them; 0 is upright too. */
    bool is_complete;
} fr_canvas;

bool fr_canvas_begin(fr_canvas *canvas, uint32_t width, uint32_t height);

/* Takes every `step`th pixel of a row from `first` on, as RGB or RGBA. */
void fr_canvas_paint(fr_canvas *canvas, uint32_t y, uint32_t first, uint32_t step, const unsigned char *row,
                     uint32_t channel_count);

/* Takes the orientation from a JPEG's APP1 segment, if it has one. */
void fr_canvas_read_exif(fr_canvas *canvas, const unsigned char *bytes, size_t size);

#endif
