/* The quick readers of DEFLATE and JPEG, against zlib and libjpeg. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <zlib.h>

#include "base/random.h"
#include "read/material/inflate.h"
#include "read/material/jpeg_blocks.h"
#include "read/material/texels.h"
#include "support/suite.h"

enum {
    PIECE_BYTES = 1000,
    PIECES = 500,
    STREAM_BYTES = PIECES * PIECE_BYTES
};

/* Rare and common bytes, and matches of every distance and length. */
static void make_repetitive(unsigned char bytes[STREAM_BYTES])
{
    fr_random random = fr_random_make(1, "inflate", 0);
    for (size_t at = 0; at < STREAM_BYTES;) {
        uint64_t bits = fr_random_bits(&random);
        size_t distance = 1 + (bits % 32768 >> (bits >> 16) % 16), length = (bits >> 24) % 512 >> (bits >> 40) % 16;
        bytes[at++] = (unsigned char)(bits >> 56 >> (bits >> 48) % 8);
        for (; length > 0 && distance <= at && at < STREAM_BYTES; length--, at++)
            bytes[at] = bytes[at - distance];
    }
}

/* Returns how many pieces were read, and sets how many of them were right. It takes a copy, for the sanitizers. */
static size_t inflate_pieces(const unsigned char *stream, size_t size, const unsigned char *plain, size_t *right)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    unsigned char *copy = memcpy(fr_arena_zeroed(&arena, size + FR_INFLATE_PADDING, 1), stream, size);
    fr_inflater *inflater = fr_inflater_make(&arena, copy, size, PIECE_BYTES);
    size_t count = *right = 0;
    for (const unsigned char *piece; (piece = fr_inflater_next(inflater)); count++)
        *right += count < PIECES && memcmp(piece, plain + count * PIECE_BYTES, PIECE_BYTES) == 0;
    fr_arena_release(&arena);
    return count;
}

static const struct {
    int level, strategy;
} ways[] = {{0, Z_DEFAULT_STRATEGY}, {6, Z_DEFAULT_STRATEGY}, {1, Z_FIXED}, {1, Z_HUFFMAN_ONLY}, {1, Z_RLE}};

START_TEST(every_kind_of_block_is_inflated_and_damage_is_survived)
{
    static unsigned char plain[STREAM_BYTES], stream[2 * STREAM_BYTES];
    make_repetitive(plain);
    z_stream zip = {.next_in = plain, .next_out = stream, .avail_out = sizeof stream};
    ck_assert_int_eq(deflateInit2(&zip, ways[_i].level, Z_DEFLATED, -15, 8, ways[_i].strategy), Z_OK);
    for (int half = 0; half < 2; half++) {
        zip.avail_in = STREAM_BYTES / 2;
        ck_assert_int_ge(deflate(&zip, half ? Z_FINISH : Z_SYNC_FLUSH), Z_OK);
    }
    size_t size = zip.total_out, right;
    deflateEnd(&zip);
    ck_assert_uint_eq(inflate_pieces(stream, size, plain, &right), PIECES);
    ck_assert_uint_eq(right, PIECES);
    for (size_t kept = 0; kept < size - 10; kept += 1 + kept / 4) {
        size_t count = inflate_pieces(stream, kept, plain, &right);
        ck_assert(count == right && count < PIECES);
    }
    for (size_t bit = 0; bit < 1000; bit++) {
        stream[bit / 8] ^= 1 << bit % 8;
        (void)inflate_pieces(stream, 2000, plain, &right);
        stream[bit / 8] ^= 1 << bit % 8;
    }
}
END_TEST

enum {
    WIDTH = 123,
    HEIGHT = 77,
    LARGE_SIDE = 512
};

static const struct {
    int across, down, quality;
    unsigned restart_interval;
    bool has_own_codes;
} photos[] = {
    {1, 1, 100, 0, false}, {2, 2, 90, 0, true}, {2, 1, 30, 5, false}, {1, 2, 100, 1, true}, {4, 2, 75, 0, false}};

/* Slopes, with noise that grows from none on the left. The caller frees the bytes. */
static unsigned char *make_photo(int kind, int width, int height, size_t *size)
{
    unsigned char row[LARGE_SIDE * 3], *bytes = NULL;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, size);
    jpeg.image_width = (JDIMENSION)width;
    jpeg.image_height = (JDIMENSION)height;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, photos[kind].quality, TRUE);
    jpeg.comp_info[0].h_samp_factor = photos[kind].across;
    jpeg.comp_info[0].v_samp_factor = photos[kind].down;
    jpeg.restart_interval = photos[kind].restart_interval;
    jpeg.optimize_coding = photos[kind].has_own_codes;
    jpeg_start_compress(&jpeg, TRUE);
    fr_random random = fr_random_make(1, "photo", 0);
    for (int y = 0; y < height; y++) {
        for (int i = 0; i < width * 3; i++)
            row[i] =
                (unsigned char)(int)(50 + (i % 3 ? y * (i % 3) : i / 3.0) + (fr_random_unit(&random) - 0.5) * i / 4);
        (void)jpeg_write_scanlines(&jpeg, &(JSAMPROW){row}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return bytes;
}

static void open_photo(j_decompress_ptr jpeg, const unsigned char *bytes, size_t size)
{
    static struct jpeg_error_mgr errors;
    *jpeg = (struct jpeg_decompress_struct){.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, size);
    (void)jpeg_read_header(jpeg, TRUE);
}

/* The luma and chromas of each pixel must be the first coefficients that libjpeg reads. */
static void check_photo(const unsigned char *bytes, size_t size, unsigned char colors[HEIGHT][WIDTH][3])
{
    static const double weights[3][3] = {{0.299, 0.587, 0.114}, {-0.1687, -0.3313, 0.5}, {0.5, -0.4187, -0.0813}};
    struct jpeg_decompress_struct jpeg;
    open_photo(&jpeg, bytes, size);
    jvirt_barray_ptr *planes = jpeg_read_coefficients(&jpeg);
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < HEIGHT; y++) {
            const jpeg_component_info *info = &jpeg.comp_info[c];
            JDIMENSION row = (JDIMENSION)(y * info->v_samp_factor / jpeg.max_v_samp_factor / 8);
            JBLOCKROW blocks = *jpeg.mem->access_virt_barray((j_common_ptr)&jpeg, planes[c], row, 1, FALSE);
            for (int x = 0; x < WIDTH; x++) {
                int column = x * info->h_samp_factor / jpeg.max_h_samp_factor / 8;
                double level = blocks[column][0] * info->quant_table->quantval[0] / 8.0 + (c ? 0 : 128);
                for (int k = 0; k < 3; k++)
                    level -= weights[c][k] * colors[y][x][k];
                if (fabs(level) > 0.6)
                    ck_abort_msg("Channel %d is off by %g at %d, %d", c, level, x, y);
            }
        }
    jpeg_destroy_decompress(&jpeg);
}

static bool read_photo(const unsigned char *bytes, size_t size, unsigned char colors[HEIGHT][WIDTH][3])
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_arena arena = fr_arena_make(&context);
    struct jpeg_decompress_struct jpeg;
    open_photo(&jpeg, bytes, size);
    fr_jpeg_blocks *blocks = fr_jpeg_blocks_make(&arena, &jpeg);
    bool is_read = blocks != NULL;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; is_read && x < WIDTH; x++)
            is_read = fr_jpeg_blocks_find(blocks, x, y, colors[y][x]);
    jpeg_destroy_decompress(&jpeg);
    fr_arena_release(&arena);
    return is_read;
}

START_TEST(blocks_of_a_jpeg_have_their_mean_colours_and_damage_is_survived)
{
    static unsigned char colors[HEIGHT][WIDTH][3];
    size_t size = 0;
    unsigned char *bytes = make_photo(_i, WIDTH, HEIGHT, &size);
    ck_assert(read_photo(bytes, size, colors));
    check_photo(bytes, size, colors);
    ck_assert(!read_photo(bytes, size - 20, colors));
    for (size_t i = size - 100; i < size; i++) {
        bytes[i] = i % 2 ? 0xff : 0;
        (void)read_photo(bytes, size, colors);
    }
    free(bytes);
}
END_TEST

START_TEST(the_colours_of_a_jpeg_do_not_depend_on_the_memory_that_is_left)
{
    enum {
        COUNT = 100,
        BUDGET = 16 << 20
    };
    fr_image image = {.media_type = FR_MEDIA_JPEG};
    unsigned char *bytes = make_photo(1, LARGE_SIDE, LARGE_SIDE, &image.size);
    image.bytes = bytes;
    fr_texel texels[2][COUNT];
    for (size_t halves_held = 0; halves_held < 2; halves_held++) {
        for (int i = 0; i < COUNT; i++)
            texels[halves_held][i] = (fr_texel){.at = {i % 7 / 7.0, (double)i / COUNT}};
        fr_context context;
        fr_context_begin(&context, &(fr_call){.memory_budget = BUDGET}, halves_held * BUDGET / 2);
        bool found;
        ck_assert_int_eq(fr_texels_find(&context, &image, texels[halves_held], COUNT, &(uint64_t){UINT32_MAX}, &found),
                         FR_OK);
        ck_assert(found);
    }
    for (int i = 0; i < COUNT; i++)
        ck_assert_mem_eq(texels[0][i].color, texels[1][i].color, sizeof texels[0][i].color);
    free(bytes);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("quick images");
    TCase *cases = tcase_create("quick images");
    tcase_add_loop_test(cases, every_kind_of_block_is_inflated_and_damage_is_survived, 0, sizeof ways / sizeof *ways);
    tcase_add_loop_test(cases, blocks_of_a_jpeg_have_their_mean_colours_and_damage_is_survived, 0,
                        sizeof photos / sizeof *photos);
    tcase_add_test(cases, the_colours_of_a_jpeg_do_not_depend_on_the_memory_that_is_left);
    suite_add_tcase(suite, cases);
    return suite;
}
