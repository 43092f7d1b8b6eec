#include "write/png.h"

#include <libdeflate.h>
#include <string.h>

enum {
    ROW_BYTES = 1 + FR_PNG_SIDE / 2, /* The filter, which is none, and two texels in each byte. */
    RASTER_BYTES = ROW_BYTES * FR_PNG_SIDE,
    FRAMING_BYTES = 128, /* Enough for all that is neither palette nor raster. */
};

_Static_assert(RASTER_BYTES <= UINT16_MAX, "the raster fits one stored block of deflate");

static unsigned char *put_bytes(unsigned char *at, const void *bytes, size_t size)
{
    memcpy(at, bytes, size);
    return at + size;
}

static unsigned char *put_number(unsigned char *at, uint32_t number)
{
    for (int shift = 24; shift >= 0; shift -= 8)
        *at++ = (unsigned char)(number >> shift);
    return at;
}

/* Frames the data that lies from 8 bytes after `start` up to `end`. */
static unsigned char *close_chunk(unsigned char *start, const char *type, unsigned char *end)
{
    size_t size = (size_t)(end - start) - 8;
    put_bytes(put_number(start, (uint32_t)size), type, 4);
    return put_number(end, libdeflate_crc32(0, start + 4, size + 4));
}

/* A zlib stream of one stored block. */
static unsigned char *put_raster(unsigned char *at, const unsigned char *texels)
{
    const unsigned char opening[] = {
        0x78, 1, 1, RASTER_BYTES % 256, RASTER_BYTES / 256, 255 - RASTER_BYTES % 256, 255 - RASTER_BYTES / 256};
    at = put_bytes(at, opening, sizeof opening);
    for (int y = 0; y < FR_PNG_SIDE; y++) {
        *at++ = 0;
        for (int x = 0; x < FR_PNG_SIDE; x += 2, texels += 2)
            *at++ = (unsigned char)(texels[0] << 4 | texels[1]);
    }
    return put_number(at, libdeflate_adler32(1, at - RASTER_BYTES, RASTER_BYTES));
}

fr_status fr_png_encode(fr_arena *arena, const fr_indexed_image *image, fr_image *out)
{
    const unsigned char four_bits_with_palette[] = {4, 3, 0, 0, 0};
    unsigned char *file = fr_arena_array(arena, FRAMING_BYTES + sizeof image->palette + RASTER_BYTES, 1);
    if (!file)
        return FR_ERR_MEMORY;
    unsigned char *at = put_bytes(file, "\x89PNG\r\n\x1a\n", 8);
    unsigned char *sized = put_number(put_number(at + 8, FR_PNG_SIDE), FR_PNG_SIDE);
    at = close_chunk(at, "IHDR", put_bytes(sized, four_bits_with_palette, sizeof four_bits_with_palette));
    at = close_chunk(at, "PLTE", put_bytes(at + 8, image->palette, sizeof image->palette));
    at = close_chunk(at, "IDAT", put_raster(at + 8, image->texels));
    at = close_chunk(at, "IEND", at + 8);
    *out = (fr_image){.media_type = FR_MEDIA_PNG, .bytes = file, .size = (size_t)(at - file)};
    return FR_OK;
}
