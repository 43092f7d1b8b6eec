#include "read/material/picture.h"

#include <string.h>

#include "read/material/texels.h"

enum {
    LEAST_SIDE = 64, /* A shorter side is enlarged, so that a single pixel can be a region. */
    ENLARGED_SIDE = 256,
    EXIF_HEAD_BYTES = 6,
    EXIF_ENTRY_BYTES = 12,
    EXIF_ORIENTATION = 0x112
};

static uint32_t shrunk(uint32_t side)
{
    uint32_t block = (side + FR_PICTURE_MOST_SIDE - 1) / FR_PICTURE_MOST_SIDE;
    return (side + block - 1) / block;
}

bool fr_canvas_begin(fr_canvas *canvas, uint32_t width, uint32_t height)
{
    fr_picture *picture = &canvas->picture;
    canvas->width = width;
    canvas->height = height;
    picture->width = shrunk(width);
    picture->height = shrunk(height);
    size_t count = (size_t)picture->width * picture->height;
    picture->pixels = fr_arena_array(canvas->arena, count, sizeof *picture->pixels);
    if (picture->pixels)
        memset(picture->pixels, UINT8_MAX, count * sizeof *picture->pixels);
    return picture->pixels != NULL;
}

static int sum_of(fr_pixel pixel)
{
    return pixel.at[0] + pixel.at[1] + pixel.at[2] + pixel.at[3];
}

void fr_canvas_paint(fr_canvas *canvas, uint32_t y, uint32_t first, uint32_t step, const unsigned char *row,
                     uint32_t channel_count)
{
    const fr_picture *picture = &canvas->picture;
    fr_pixel *line = picture->pixels + (size_t)(y * picture->height / canvas->height) * picture->width;
    for (uint32_t x = first; x < canvas->width; x += step, row += channel_count) {
        fr_pixel pixel = {{row[0], row[1], row[2], 0}}, *kept = &line[x * picture->width / canvas->width];
        if (channel_count == 4 && row[3] != UINT8_MAX) {
            pixel.at[3] = (unsigned char)(UINT8_MAX - row[3]);
            for (int k = 0; k < 3; k++)
                pixel.at[k] = (unsigned char)(row[k] * row[3] / UINT8_MAX + pixel.at[3]);
        }
        if (sum_of(pixel) < sum_of(*kept))
            *kept = pixel;
    }
}

static size_t tiff_number(const unsigned char *tiff, size_t at, size_t size)
{
    size_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : size - 1 - i)];
    return value;
}

void fr_canvas_read_exif(fr_canvas *canvas, const unsigned char *bytes, size_t size)
{
    if (size < EXIF_HEAD_BYTES + 8 || memcmp(bytes, "Exif\0", EXIF_HEAD_BYTES) != 0)
        return;
    const unsigned char *tiff = bytes + EXIF_HEAD_BYTES;
    size -= EXIF_HEAD_BYTES;
    size_t at = tiff_number(tiff, 4, 4);
    size_t count = at <= size - 2 ? tiff_number(tiff, at, 2) : 0;
    for (at += 2; count > 0 && at + EXIF_ENTRY_BYTES <= size; count--, at += EXIF_ENTRY_BYTES)
        if (tiff_number(tiff, at, 2) == EXIF_ORIENTATION && tiff_number(tiff, at + 8, 2) <= 8)
            canvas->orientation = (unsigned)tiff_number(tiff, at + 8, 2);
}

static uint32_t enlarged(uint32_t side)
{
    return side < LEAST_SIDE ? side * ((ENLARGED_SIDE + side - 1) / side) : side;
}

static fr_status set_upright(fr_arena *arena, const fr_canvas *canvas, fr_picture *out)
{
    const fr_picture *stored = &canvas->picture;
    unsigned turn = canvas->orientation;
    bool swaps = turn >= 5, mirrors_x = turn == 2 || turn == 3 || turn >= 7;
    bool mirrors_y = turn == 3 || turn == 4 || turn == 6 || turn == 7;
    uint32_t width = enlarged(stored->width), height = enlarged(stored->height);
    out->width = swaps ? height : width;
    out->height = swaps ? width : height;
    out->pixels = fr_arena_array(arena, (size_t)width * height, sizeof *out->pixels);
    if (!out->pixels)
        return FR_ERR_MEMORY;
    for (uint32_t y = 0; y < height; y++) {
        const fr_pixel *row = stored->pixels + (size_t)(y * stored->height / height) * stored->width;
        for (uint32_t x = 0; x < width; x++) {
            uint32_t u = mirrors_x ? width - 1 - x : x, v = mirrors_y ? height - 1 - y : y;
            out->pixels[swaps ? u * height + v : v * width + u] = row[x * stored->width / width];
        }
    }
    return FR_OK;
}

fr_status fr_picture_read(fr_arena *arena, const unsigned char *bytes, size_t size, fr_picture *picture)
{
    fr_arena scratch = fr_arena_make(arena->context);
    fr_canvas canvas = {.arena = &scratch};
    fr_status status = fr_texels_paint(&canvas, bytes, size);
    *picture = canvas.picture;
    picture->pixels = NULL;
    if (status == FR_OK && canvas.is_complete)
        status = set_upright(arena, &canvas, picture);
    fr_arena_release(&scratch);
    return status;
}
