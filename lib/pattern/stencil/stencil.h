/* From a picture to a planar map: its regions are found, and then their borders are traced. */
#ifndef FR_PATTERN_STENCIL_STENCIL_H
#define FR_PATTERN_STENCIL_STENCIL_H

#include "pattern/mosaic.h"
#include "read/material/picture.h"

typedef struct fr_stencil_regions {
    uint32_t *labels; /* For each pixel, its region. Each region is joined by the sides of its pixels. */
    uint32_t width, height;
    uint32_t count; /* 0 if the picture is too noisy to have any. */
    bool is_noisy;  /* Whether much of the picture is not flat, so that detail was lost. */
} fr_stencil_regions;

fr_status fr_stencil_segment(fr_arena *arena, const fr_picture *picture, fr_stencil_regions *regions);

/* Points are in pixels, right and up from the lower left corner. No border runs along the picture's frame. */
fr_status fr_stencil_trace(fr_arena *arena, const fr_stencil_regions *regions, fr_mosaic *map);

#endif
