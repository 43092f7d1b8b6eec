/* What the fuzz targets for images do with an input. */
#ifndef FUZZ_IMAGE_TARGET_H
#define FUZZ_IMAGE_TARGET_H

#include "pattern/stencil/stencil.h"
#include "read/material/texels.h"
#include "target.h"

enum {
    FUZZ_TEXEL_SIDE = 8,
    FUZZ_TEXEL_COUNT = FUZZ_TEXEL_SIDE * FUZZ_TEXEL_SIDE
};

/* With half the budget spent, the quick reader leaves every PNG to libpng. */
static inline bool fuzz_find_texels(const fr_image *image, bool is_quick, fr_texel texels[FUZZ_TEXEL_COUNT])
{
    double width = (double)(1 + image->size % 4) / 4; /* Rows are undone only as far as they are needed. */
    for (int y = 0; y < FUZZ_TEXEL_SIDE; y++)
        for (int x = 0; x < FUZZ_TEXEL_SIDE; x++)
            texels[y * FUZZ_TEXEL_SIDE + x] =
                (fr_texel){.at = {width * x / (FUZZ_TEXEL_SIDE - 1), (double)y / (FUZZ_TEXEL_SIDE - 1)}};
    fr_call call = fuzz_call();
    fr_context context;
    fr_context_begin(&context, &call, is_quick ? 0 : call.memory_budget / 2);
    uint64_t allowance = 1 << 20;
    bool found = false;
    fr_error error;
    fr_status status = fr_texels_find(&context, image, texels, FUZZ_TEXEL_COUNT, &allowance, &found);
    return fuzz_passed(fr_context_end(&context, status, &error), &error) && found;
}

/* Where both readers take a PNG, they must agree. A JPEG is only read. */
static inline void fuzz_png(const uint8_t *bytes, size_t size)
{
    fr_image image = {.media_type = FR_MEDIA_PNG, .bytes = bytes, .size = size};
    fr_texel quick[FUZZ_TEXEL_COUNT], full[FUZZ_TEXEL_COUNT];
    if (size > 0 && bytes[0] == 0xff) {
        image.media_type = FR_MEDIA_JPEG;
        (void)fuzz_find_texels(&image, true, quick);
        return;
    }
    if (!fuzz_find_texels(&image, true, quick) || !fuzz_find_texels(&image, false, full))
        return;
    for (int i = 0; i < FUZZ_TEXEL_COUNT; i++)
        if (memcmp(quick[i].color, full[i].color, sizeof quick[i].color) != 0) {
            (void)fprintf(stderr, "The two readers of PNG disagree about texel %d.\n", i);
            abort();
        }
}

/* Traces the input as an image file or, if it is none, as a square of grey blocks. */
static inline fr_status fuzz_trace(fr_arena *arena, const uint8_t *bytes, size_t size, fr_mosaic *map)
{
    enum {
        BLOCK = 4,
        BLOCKS = 16,
        SIDE = BLOCK * BLOCKS
    };
    fr_pixel pixels[SIDE * SIDE];
    fr_picture picture;
    FR_TRY(fr_picture_read(arena, bytes, size, &picture));
    if (!picture.pixels) {
        for (size_t i = 0; i < sizeof pixels / sizeof *pixels; i++) {
            size_t block = i / SIDE / BLOCK * BLOCKS + i % SIDE / BLOCK;
            uint8_t grey = block < size ? bytes[block] : UINT8_MAX;
            pixels[i] = (fr_pixel){{grey, grey, grey, 0}};
        }
        picture = (fr_picture){.pixels = pixels, .width = SIDE, .height = SIDE};
    }
    fr_stencil_regions regions;
    FR_TRY(fr_stencil_segment(arena, &picture, &regions));
    return regions.count ? fr_stencil_trace(arena, &regions, map) : FR_OK;
}

static inline bool fuzz_straddles(const fr_mosaic *map, fr_border a, fr_border b)
{
    const fr_vec2 *at = map->points.items;
    return fr_orient2d(at[a.from], at[a.to], at[b.from]) * fr_orient2d(at[a.from], at[a.to], at[b.to]) < -1e-9;
}

/* No two borders may cross. */
static inline void fuzz_stencil(const uint8_t *bytes, size_t size)
{
    fr_call call = fuzz_call();
    fr_context context;
    fr_context_begin(&context, &call, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_mosaic map = {0};
    fr_status status = fuzz_trace(&arena, bytes, size, &map);
    const fr_border *borders = map.borders.items;
    for (size_t i = 0; i < map.borders.count; i++)
        for (size_t k = 0; k < i; k++)
            if (fuzz_straddles(&map, borders[i], borders[k]) && fuzz_straddles(&map, borders[k], borders[i])) {
                (void)fprintf(stderr, "Borders %zu and %zu cross.\n", k, i);
                abort();
            }
    fr_arena_release(&arena);
    fr_error error;
    (void)fuzz_passed(fr_context_end(&context, status, &error), &error);
}

#endif
