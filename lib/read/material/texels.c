#include "read/material/texels.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>
#include <png.h>

#include "read/material/jpeg_blocks.h"
#include "read/material/png_rows.h"

enum {
    MOST_SIDE = 16384,
    LEAST_SHRUNK_SIDE = 512,       /* A JPEG this large is decoded at an eighth of its size. */
    MOST_SCANNED_PIXELS = 1 << 22, /* A JPEG in several scans is held whole. */
    MOST_SCANS = 32,
    CHUNK_HEAD_BYTES = 8,
    MOST_COPIED_BYTES = 16 << 20,   /* The quick reader copies a PNG's data, which libpng does not. */
    JPEG_WORKING_BYTES = 128 * 1024 /* libjpeg's tables. */
};

typedef struct lookup {
    fr_arena arena;
    const fr_image *image;
    fr_canvas *canvas; /* If set, it takes every pixel, and there are no texels. */
    fr_texel *texels;
    size_t count, found_count, read_bytes, charged_bytes;
    uint64_t allowance;
    uint32_t width, height, channel_count;
    jmp_buf escape;
} lookup;

static bool afford(lookup *look, uint64_t width, uint64_t height)
{
    bool is_too_large = width > MOST_SIDE || height > MOST_SIDE || width * height > look->allowance;
    if (look->canvas)
        look->canvas->picture =
            (fr_picture){.file_width = (uint32_t)width, .file_height = (uint32_t)height, .is_too_large = is_too_large};
    if (is_too_large)
        return false;
    look->allowance -= width * height;
    return true;
}

static uint32_t place(double share, uint32_t size)
{
    return (uint32_t)fr_min(share * size, size - 1);
}

/* Returns whether more rows are wanted. */
static bool take_row(lookup *look, uint32_t y, const unsigned char *row)
{
    for (; look->found_count < look->count; look->found_count++) {
        fr_texel *texel = &look->texels[look->found_count];
        if (place(texel->at[1], look->height) > y)
            return fr_context_check(look->arena.context) == FR_OK;
        texel->color[3] = UINT8_MAX;
        memcpy(texel->color, row + (size_t)place(texel->at[0], look->width) * look->channel_count, look->channel_count);
    }
    return false;
}

/* ---- PNG ---- */

static void leave_png(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

static void ignore_png_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static png_voidp allocate_for_png(png_structp png, png_alloc_size_t size)
{
    return fr_arena_array(png_get_mem_ptr(png), size, 1);
}

static void free_for_png(png_structp png, png_voidp block)
{
    (void)png;
    (void)block;
}

static void feed_png(png_structp png, png_bytep bytes, size_t size)
{
    lookup *look = png_get_io_ptr(png);
    if (size > look->image->size - look->read_bytes)
        png_longjmp(png, 1);
    memcpy(bytes, look->image->bytes + look->read_bytes, size);
    look->read_bytes += size;
}

/* libpng has just read the head of the first IDAT chunk. Returns false to leave the image to it. The two can differ on
 * a damaged file, so only the image may decide. */
static bool read_common_png(lookup *look, png_structp png, png_infop info)
{
    if (look->image->size > MOST_COPIED_BYTES || png_get_bit_depth(png, info) != 8 || png_get_channels(png, info) < 3 ||
        png_get_interlace_type(png, info) != PNG_INTERLACE_NONE || png_get_valid(png, info, PNG_INFO_tRNS))
        return false;
    look->channel_count = png_get_channels(png, info);
    fr_png_rows rows = {.width = look->width, .channel_count = look->channel_count};
    size_t first = look->read_bytes - CHUNK_HEAD_BYTES;
    if (!fr_png_rows_begin(&rows, &look->arena, look->image->bytes + first, look->image->size - first))
        return false;
    double rightmost = 0;
    for (size_t i = 0; i < look->count; i++)
        rightmost = fr_max(rightmost, look->texels[i].at[0]);
    for (uint32_t y = 0;; y++) {
        const unsigned char *row = fr_png_rows_next(&rows, place(rightmost, look->width) + 1);
        if (!row) {
            look->found_count = 0;
            return false;
        }
        if (!take_row(look, y, row))
            return true;
    }
}

static void paint_png(lookup *look, png_structp png, unsigned char *row, bool is_interlaced)
{
    if (!row || !fr_canvas_begin(look->canvas, look->width, look->height))
        return;
    for (int pass = 0; pass < (is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        uint32_t left = (uint32_t)PNG_PASS_START_COL(pass),
                 across = is_interlaced ? (uint32_t)PNG_PASS_COL_OFFSET(pass) : 1;
        uint32_t top = (uint32_t)PNG_PASS_START_ROW(pass),
                 down = is_interlaced ? (uint32_t)PNG_PASS_ROW_OFFSET(pass) : 1;
        for (uint32_t y = top; y < look->height && left < look->width; y += down) {
            if (fr_context_check(look->arena.context) != FR_OK)
                return;
            png_read_row(png, row, NULL);
            fr_canvas_paint(look->canvas, y, left, across, row, look->channel_count);
        }
    }
    look->canvas->is_complete = true;
}

static void read_png_rows(lookup *look, png_structp png, png_infop info)
{
    png_set_read_fn(png, look, feed_png);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    png_read_info(png, info);
    look->width = png_get_image_width(png, info);
    look->height = png_get_image_height(png, info);
    if (!afford(look, look->width, look->height) || (!look->canvas && read_common_png(look, png, info)))
        return;
    bool is_interlaced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    if (is_interlaced && !look->canvas) { /* The first pass is a small copy. */
        look->width = (look->width + 7) / 8;
        look->height = (look->height + 7) / 8;
    }
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_gray_to_rgb(png);
    png_read_update_info(png, info);
    look->channel_count = png_get_channels(png, info);
    unsigned char *row = fr_arena_array(&look->arena, png_get_rowbytes(png, info), 1);
    if (look->canvas) {
        paint_png(look, png, row, is_interlaced);
        return;
    }
    for (uint32_t y = 0; row; y++) {
        png_read_row(png, row, NULL);
        if (!take_row(look, y, row))
            return;
    }
}

/* All of libpng's memory is the arena's, so nothing is left to destroy. */
static void read_png(lookup *look)
{
    png_structp png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, NULL, leave_png, ignore_png_warning, &look->arena,
                                               allocate_for_png, free_for_png);
    if (!png)
        return;
    if (setjmp(png_jmpbuf(png)))
        return;
    png_infop info = png_create_info_struct(png);
    if (info)
        read_png_rows(look, png, info);
}

/* ---- JPEG ---- */

static void leave_jpeg(j_common_ptr jpeg)
{
    longjmp(((lookup *)jpeg->client_data)->escape, 1);
}

/* Negative levels tell of damage. */
static void heed_jpeg_message(j_common_ptr jpeg, int level)
{
    if (level < 0)
        leave_jpeg(jpeg);
}

static void watch_jpeg(j_common_ptr jpeg)
{
    lookup *look = jpeg->client_data;
    if (((j_decompress_ptr)jpeg)->input_scan_number > MOST_SCANS || fr_context_check(look->arena.context) != FR_OK)
        leave_jpeg(jpeg);
}

static void paint_jpeg(lookup *look, j_decompress_ptr jpeg)
{
    fr_canvas *canvas = look->canvas;
    for (jpeg_saved_marker_ptr marker = jpeg->marker_list; marker; marker = marker->next)
        fr_canvas_read_exif(canvas, marker->data, marker->data_length);
    (void)jpeg_start_decompress(jpeg);
    unsigned char *row = fr_arena_array(&look->arena, jpeg->output_width, 3);
    if (!row || !fr_canvas_begin(canvas, jpeg->output_width, jpeg->output_height))
        return;
    for (uint32_t y = 0; y < canvas->height; y++) {
        (void)jpeg_read_scanlines(jpeg, &row, 1);
        fr_canvas_paint(canvas, y, 0, 1, row, 3);
    }
    canvas->picture.is_lossy = canvas->is_complete = true;
}

/* Returns false to leave the image to libjpeg. That finds other chromas, so only the image may decide. */
static bool read_common_jpeg(lookup *look, j_decompress_ptr jpeg)
{
    fr_jpeg_blocks *blocks = fr_jpeg_blocks_make(&look->arena, jpeg);
    for (fr_texel *texel = look->texels; texel < look->texels + look->count; texel++) {
        texel->color[3] = UINT8_MAX;
        if (!blocks || !fr_jpeg_blocks_find(blocks, place(texel->at[0], jpeg->image_width),
                                            place(texel->at[1], jpeg->image_height), texel->color))
            return false;
    }
    look->found_count = look->count;
    return true;
}

static void read_jpeg_rows(lookup *look, j_decompress_ptr jpeg)
{
    jpeg_mem_src(jpeg, look->image->bytes, look->image->size);
    if (look->canvas)
        jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    (void)jpeg_read_header(jpeg, TRUE);
    size_t width = jpeg->image_width, height = jpeg->image_height;
    bool is_held = jpeg_has_multiple_scans(jpeg);
    if ((is_held && !look->canvas && width * height > MOST_SCANNED_PIXELS) || !afford(look, width, height))
        return;
    size_t bytes = JPEG_WORKING_BYTES + (width + 32) * ((is_held ? height : 0) + 32) * 4 * sizeof(JCOEF);
    if (fr_context_charge(look->arena.context, bytes) != FR_OK)
        return;
    look->charged_bytes = bytes;
    jpeg->out_color_space = JCS_RGB;
    if (look->canvas) {
        paint_jpeg(look, jpeg);
        return;
    }
    bool is_shrunk = width >= LEAST_SHRUNK_SIDE && height >= LEAST_SHRUNK_SIDE;
    if (is_shrunk && read_common_jpeg(look, jpeg))
        return;
    jpeg->scale_num = 1;
    jpeg->scale_denom = is_shrunk ? 8 : 1;
    (void)jpeg_start_decompress(jpeg);
    look->width = jpeg->output_width;
    look->height = jpeg->output_height;
    look->channel_count = 3;
    unsigned char *row = fr_arena_array(&look->arena, look->width, look->channel_count);
    for (uint32_t y = 0; row && jpeg_read_scanlines(jpeg, &row, 1) == 1 && take_row(look, y, row);)
        y++;
}

static void guard_jpeg(lookup *look, j_decompress_ptr jpeg, struct jpeg_progress_mgr *progress)
{
    if (setjmp(look->escape))
        return;
    jpeg_create_decompress(jpeg);
    jpeg->progress = progress;
    read_jpeg_rows(look, jpeg);
}

static void read_jpeg(lookup *look)
{
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress = {.progress_monitor = watch_jpeg};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors), .client_data = look};
    errors.error_exit = leave_jpeg;
    errors.emit_message = heed_jpeg_message;
    guard_jpeg(look, &jpeg, &progress);
    jpeg_destroy_decompress(&jpeg);
    fr_context_refund(look->arena.context, look->charged_bytes);
}

fr_status fr_texels_find(fr_context *context, const fr_image *image, fr_texel *texels, size_t count,
                         uint64_t *allowance, bool *found)
{
    lookup look = {
        .arena = fr_arena_make(context), .image = image, .texels = texels, .count = count, .allowance = *allowance};
    if (image->bytes && strcmp(image->media_type, FR_MEDIA_PNG) == 0)
        read_png(&look);
    else if (image->bytes && strcmp(image->media_type, FR_MEDIA_JPEG) == 0)
        read_jpeg(&look);
    fr_arena_release(&look.arena);
    *allowance = look.allowance;
    *found = look.found_count == count;
    return fr_context_check(context);
}

fr_status fr_texels_paint(fr_canvas *canvas, const unsigned char *bytes, size_t size)
{
    fr_context *context = canvas->arena->context;
    lookup look = {.arena = fr_arena_make(context),
                   .image = &(fr_image){.bytes = bytes, .size = size},
                   .canvas = canvas,
                   .allowance = FR_PICTURE_MOST_PIXELS};
    if (png_sig_cmp(bytes, 0, size) == 0)
        read_png(&look);
    else
        read_jpeg(&look);
    fr_arena_release(&look.arena);
    return fr_context_check(context);
}
