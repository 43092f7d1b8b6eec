#include "read/material/png_rows.h"

#include <string.h>

#include "base/simd.h"

enum {
    CHUNK_HEAD_BYTES = 8,
    CHUNK_FRAME_BYTES = 12,
    ZLIB_HEAD_BYTES = 2,
    MARGIN_BYTES = 64, /* On both sides of a row: pixels are loaded and stored in vectors. */
    RUN_PIXELS = 4
};

enum {
    FILTER_NONE,
    FILTER_SUB,
    FILTER_UP,
    FILTER_AVERAGE,
    FILTER_PAETH
};

/* A pixel is in the first lanes. */
typedef uint8_t narrow_pixel __attribute__((vector_size(8)));
typedef int16_t pixel __attribute__((vector_size(16)));
typedef uint8_t byte_run __attribute__((vector_size(16)));
typedef uint8_t long_run __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint64_t word_pair __attribute__((vector_size(16)));

/* Joins the data of the leading IDAT chunks into `out`, unless that is NULL, and returns its size. */
static size_t join_data(const unsigned char *chunk, size_t size, unsigned char *out)
{
    size_t total = 0;
    while (size >= CHUNK_FRAME_BYTES && memcmp(chunk + 4, "IDAT", 4) == 0) {
        size_t length = (size_t)chunk[0] << 24 | (size_t)chunk[1] << 16 | (size_t)chunk[2] << 8 | chunk[3];
        if (length > size - CHUNK_FRAME_BYTES)
            break;
        if (out)
            memcpy(out + total, chunk + CHUNK_HEAD_BYTES, length);
        total += length;
        chunk += length + CHUNK_FRAME_BYTES;
        size -= length + CHUNK_FRAME_BYTES;
    }
    return total;
}

bool fr_png_rows_begin(fr_png_rows *rows, fr_arena *arena, const unsigned char *chunks, size_t size)
{
    size_t row_bytes = (size_t)rows->width * rows->channel_count, data_bytes = join_data(chunks, size, NULL);
    if (data_bytes <= ZLIB_HEAD_BYTES)
        return false;
    unsigned char *data = fr_arena_array(arena, data_bytes + FR_INFLATE_PADDING, 1);
    unsigned char *pair = fr_arena_zeroed(arena, 2, MARGIN_BYTES + row_bytes + MARGIN_BYTES);
    if (!data || !pair)
        return false;
    join_data(chunks, size, data);
    memset(data + data_bytes, 0, FR_INFLATE_PADDING);
    rows->row = pair + MARGIN_BYTES;
    rows->above = rows->row + row_bytes + MARGIN_BYTES + MARGIN_BYTES;
    rows->inflater = fr_inflater_make(arena, data + ZLIB_HEAD_BYTES, data_bytes - ZLIB_HEAD_BYTES, 1 + row_bytes);
    return rows->inflater != NULL;
}

FR_SIMD_INLINE byte_run load_run(const unsigned char *bytes)
{
    byte_run loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

FR_SIMD_INLINE pixel load_pixel(const unsigned char *bytes)
{
    return (pixel)__builtin_shufflevector(load_run(bytes), (byte_run){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6,
                                          22, 7, 23);
}

FR_SIMD_INLINE pixel choose(pixel mask, pixel if_set, pixel if_clear)
{
    return (mask & if_set) | (~mask & if_clear);
}

FR_SIMD_INLINE pixel predict(int filter, pixel left, pixel up, pixel corner)
{
    if (filter == FILTER_AVERAGE)
        return (left + up) >> 1;
    /* Paeth's choice, rearranged for a short chain from one pixel to the next. */
    pixel low, high, bar = 3 * corner - up - left;
    for (int k = 0; k < 8; k++) {
        low[k] = (int16_t)(left[k] < up[k] ? left[k] : up[k]);
        high[k] = (int16_t)(left[k] < up[k] ? up[k] : left[k]);
    }
    return choose(bar > low, choose(high > bar, corner, low), high);
}

/* Whether the first RUN_PIXELS are zero. */
FR_SIMD_INLINE bool is_blank(byte_run run, size_t step)
{
    word_pair words = (word_pair)run;
    return (words[0] | words[1] << 8 * (sizeof run - RUN_PIXELS * step)) == 0;
}

FR_SIMD_INLINE byte_run repeat_pixel(pixel value, size_t step)
{
    uint64_t one = (uint64_t) __builtin_convertvector(value, narrow_pixel) & ((UINT64_C(1) << 8 * step) - 1);
    uint64_t two = one | one << 8 * step;
    return (byte_run)(step == 4 ? (word_pair){two, two} : (word_pair){two | one << 48, two >> 16});
}

/* Where Paeth's filter has nothing to add, a channel keeps its lead over the row above if that lead is zero or the row
 * above is level. That is most of a drawn image. Returns where it ends. */
FR_SIMD_INLINE size_t follow_above(unsigned char *row, const unsigned char *added, const unsigned char *above,
                                   size_t at, size_t size, size_t step, byte_run lead)
{
    byte_run has_lead = (byte_run)(lead != 0);
    for (; at < size; at += RUN_PIXELS * step) {
        byte_run up = load_run(above + at), sum = up + lead;
        if (!is_blank(load_run(added + at) | (has_lead & (up ^ load_run(above + at - step))), step))
            break;
        memcpy(row + at, &sum, sizeof sum);
    }
    return at;
}

/* For the filters that go from pixel to pixel. */
FR_SIMD_INLINE void undo_chain(int filter, unsigned char *row, const unsigned char *added, const unsigned char *above,
                               size_t size, size_t step)
{
    pixel left = {0}, corner = {0};
    for (size_t at = 0; at < size;) {
        if (filter == FILTER_PAETH && is_blank(load_run(added + at), step)) {
            pixel lead = left - corner;
            at = follow_above(row, added, above, at, size, step, repeat_pixel(lead, step));
            corner = load_pixel(above + at - step);
            left = corner + lead;
        }
#pragma GCC unroll 4
        for (int i = 0; i < RUN_PIXELS; i++, at += step) {
            pixel up = load_pixel(above + at);
            left = (pixel)((byte_run)load_pixel(added + at) + (byte_run)predict(filter, left, up, corner));
            corner = up;
            narrow_pixel stored = __builtin_convertvector(left, narrow_pixel);
            memcpy(row + at, &stored, sizeof stored);
        }
    }
}

/* The bytes of a run in the lanes that LANE(0, n) and so on give. From 16 on they are zero. */
#define FOUR_LANES(LANE, i, n) LANE(i, n), LANE((i) + 1, n), LANE((i) + 2, n), LANE((i) + 3, n)
#define SHUFFLED(run, LANE, n)                                                                                         \
    __builtin_shufflevector(run, (byte_run){0}, FOUR_LANES(LANE, 0, n), FOUR_LANES(LANE, 4, n),                        \
                            FOUR_LANES(LANE, 8, n), FOUR_LANES(LANE, 12, n))
#define MOVED_UP(i, bytes) ((i) < (bytes) ? 16 + (i) : (i) - (bytes))
#define LAST_PIXEL(i, step) ((RUN_PIXELS - 1) * (step) + (i) % (step))

/* A running sum, of RUN_PIXELS at a time. */
FR_SIMD_INLINE void undo_sub(unsigned char *row, const unsigned char *added, size_t size, size_t step)
{
    byte_run left = {0};
    for (size_t at = 0; at < size; at += RUN_PIXELS * step) {
        byte_run sum = load_run(added + at);
        sum += step == 3 ? SHUFFLED(sum, MOVED_UP, 3) : SHUFFLED(sum, MOVED_UP, 4);
        sum += step == 3 ? SHUFFLED(sum, MOVED_UP, 6) : SHUFFLED(sum, MOVED_UP, 8);
        byte_run pixels = left + sum;
        memcpy(row + at, &pixels, sizeof pixels);
        left += step == 3 ? SHUFFLED(sum, LAST_PIXEL, 3) : SHUFFLED(sum, LAST_PIXEL, 4);
    }
}

FR_SIMD_INLINE void undo_up(unsigned char *row, const unsigned char *added, const unsigned char *above, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(long_run))
        *(long_run *)(row + at) = *(const long_run *)(added + at) + *(const long_run *)(above + at);
}

/* Inlined, so that each filter and size of pixel gets a loop of its own. */
FR_SIMD_INLINE void undo(const fr_png_rows *rows, int filter, const unsigned char *added, size_t width, size_t step)
{
    if (filter == FILTER_NONE)
        memcpy(rows->row, added, width * step);
    else if (filter == FILTER_SUB)
        undo_sub(rows->row, added, width * step, step);
    else if (filter == FILTER_UP)
        undo_up(rows->row, added, rows->above, width * step);
    else if (filter == FILTER_AVERAGE)
        undo_chain(FILTER_AVERAGE, rows->row, added, rows->above, width * step, step);
    else
        undo_chain(FILTER_PAETH, rows->row, added, rows->above, width * step, step);
}

FR_SIMD_INLINE void undo_row(const fr_png_rows *rows, const unsigned char *filtered, size_t width)
{
    if (rows->channel_count == 3)
        undo(rows, filtered[0], filtered + 1, width, 3);
    else
        undo(rows, filtered[0], filtered + 1, width, 4);
}

FR_AVX2 static void undo_row_with_avx2(const fr_png_rows *rows, const unsigned char *filtered, size_t width)
{
    undo_row(rows, filtered, width);
}

const unsigned char *fr_png_rows_next(fr_png_rows *rows, uint32_t width)
{
    const unsigned char *filtered = fr_inflater_next(rows->inflater);
    if (!filtered || filtered[0] > FILTER_PAETH)
        return NULL;
    if (fr_has_avx2())
        undo_row_with_avx2(rows, filtered, width);
    else
        undo_row(rows, filtered, width);
    unsigned char *row = rows->row;
    rows->row = rows->above;
    return rows->above = row;
}
