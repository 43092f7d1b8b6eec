/* The quick way through the usual PNG, with 8 bits to each of 3 or 4 channels and no interlacing. It holds two rows,
 * and works only as far down and to the right as it is asked to. */
#ifndef FR_READ_MATERIAL_PNG_ROWS_H
#define FR_READ_MATERIAL_PNG_ROWS_H

#include "read/material/inflate.h"

typedef struct fr_png_rows {
    uint32_t width, channel_count;
    fr_inflater *inflater;
    unsigned char *row, *above;
} fr_png_rows;

/* The width and the channels are set. `chunks` start with the first IDAT. False if there is no room for their data. */
bool fr_png_rows_begin(fr_png_rows *rows, fr_arena *arena, const unsigned char *chunks, size_t size);

/* The first `width` pixels of the next row; never ask for more than the last time. NULL if it cannot be read. */
const unsigned char *fr_png_rows_next(fr_png_rows *rows, uint32_t width);

#endif
