/* The quick way through the usual JPEG, which has one scan of Huffman codes. It finds the mean colour of each block of
 * 8 × 8 pixels, which is its first coefficient, and steps over the others several at a time. */
#ifndef FR_READ_MATERIAL_JPEG_BLOCKS_H
#define FR_READ_MATERIAL_JPEG_BLOCKS_H

#include "base/arena.h"

struct jpeg_decompress_struct;
typedef struct fr_jpeg_blocks fr_jpeg_blocks;

/* libjpeg has just read the header, from memory. NULL if the image is of another kind or there is no memory. */
fr_jpeg_blocks *fr_jpeg_blocks_make(fr_arena *arena, const struct jpeg_decompress_struct *jpeg);

/* The colour at a pixel, which is no higher in the image than the last one. False if the image is damaged. */
bool fr_jpeg_blocks_find(fr_jpeg_blocks *self, uint32_t x, uint32_t y, unsigned char color[3]);

#endif
