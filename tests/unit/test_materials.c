/* Side files, colour spaces, and looking into images whole and damaged. */
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>
#include <png.h>
#include <utf8proc.h>

#include "base/color.h"
#include "base/random.h"
#include "base/utf8.h"
#include "read/material/texels.h"
#include "read/reader.h"
#include "support/suite.h"

enum {
    SIDE = 32
};

/* Red above and blue below: a PNG, a JPEG or a progressive JPEG. The caller frees the bytes. */
static fr_image make_image(int kind)
{
    unsigned char pixels[SIDE][SIDE][3] = {0}, *bytes = NULL;
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i / SIDE][i % SIDE][i / SIDE < SIDE / 2 ? 0 : 2] = 255;
    size_t size = sizeof pixels;
    if (kind == 0) {
        png_image png = {.version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGB};
        bytes = malloc(size);
        (void)png_image_write_to_memory(&png, bytes, &size, 0, pixels, 0, NULL);
        return (fr_image){.media_type = FR_MEDIA_PNG, .bytes = bytes, .size = size};
    }
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &bytes, &size);
    jpeg.image_width = jpeg.image_height = SIDE;
    jpeg.input_components = 3;
    jpeg.in_color_space = JCS_RGB;
    jpeg_set_defaults(&jpeg);
    if (kind == 2)
        jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < SIDE; y++)
        (void)jpeg_write_scanlines(&jpeg, &(JSAMPROW){pixels[y][0]}, 1);
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    return (fr_image){.media_type = FR_MEDIA_JPEG, .bytes = bytes, .size = size};
}

static bool shows_red_above_blue(fr_image image, uint64_t allowance)
{
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_texel texels[] = {{.at = {0, 0}}, {.at = {1, 1}}};
    bool found;
    ck_assert_int_eq(fr_texels_find(&context, &image, texels, 2, &allowance, &found), FR_OK);
    ck_assert_uint_eq(context.held_bytes, 0);
    return found && texels[0].color[0] > 250 && texels[0].color[2] < 5 && texels[1].color[2] > 250;
}

START_TEST(images_are_read_within_the_allowance_and_damage_is_survived)
{
    const uint64_t pixel_count = (uint64_t)SIDE * SIDE;
    fr_image image = make_image(_i), half = image;
    unsigned char *bytes = (unsigned char *)image.bytes;
    half.size /= 2;
    ck_assert(shows_red_above_blue(image, pixel_count));
    ck_assert(!shows_red_above_blue(image, pixel_count - 1));
    ck_assert(!shows_red_above_blue(half, pixel_count));
    for (size_t i = 0; i < image.size; i++) {
        bytes[i] ^= 0x55;
        (void)shows_red_above_blue(image, 100 * pixel_count);
        bytes[i] ^= 0x55;
    }
    free(bytes);
}
END_TEST

enum {
    WIDE = 61
};

/* Noise, stretches that repeat the row above, and stripes that are level in some channels. Each row has the next
 * filter. */
static fr_image make_filtered_png(unsigned char pixels[SIDE][WIDE * 4], int channel_count)
{
    static const int filters[] = {PNG_FILTER_NONE, PNG_FILTER_SUB, PNG_FILTER_UP, PNG_FILTER_AVG, PNG_FILTER_PAETH};
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_compression_buffer_size(png, 500);
    png_set_filter(png, 0, PNG_ALL_FILTERS);
    png_set_IHDR(png, info, WIDE, SIDE, 8, channel_count == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGBA, 0, 0, 0);
    png_write_info(png, info);
    fr_random random = fr_random_make(1, "png", 0);
    for (int y = 0; y < SIDE; y++) {
        for (int i = 0; i < WIDE * channel_count; i++)
            pixels[y][i] = y > 0 && i > 3 * y ? pixels[y - 1][i] : (unsigned char)(fr_random_unit(&random) * 256);
        for (int i = 0; y % 10 > 6 && i < WIDE * channel_count; i++)
            pixels[y][i] = (unsigned char)(i % channel_count == 1 ? i : y * 37 + i % channel_count + i / 100);
        if (y > 0)
            png_set_filter(png, 0, filters[y % 5]);
        png_write_row(png, pixels[y]);
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    ck_assert_int_eq(fclose(file), 0);
    return (fr_image){.media_type = FR_MEDIA_PNG, .bytes = (unsigned char *)bytes, .size = size};
}

/* The quick reader runs without a budget, and libpng when the image would take half of it. */
START_TEST(every_filter_of_png_is_undone)
{
    static unsigned char pixels[SIDE][WIDE * 4];
    static fr_texel texels[SIDE * WIDE];
    const size_t channel_count = 3 + _i % 2, count = (size_t)SIDE * WIDE, held = 1 << 24;
    fr_image image = make_filtered_png(pixels, (int)channel_count);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < WIDE; x++)
            texels[y * WIDE + x] = (fr_texel){.at = {(x + 0.5) / WIDE, (y + 0.5) / SIDE}};
    fr_context context;
    fr_context_begin(&context, &(fr_call){.memory_budget = _i < 2 ? 0 : 2 * held}, held);
    uint64_t allowance = count;
    bool found;
    ck_assert_int_eq(fr_texels_find(&context, &image, texels, count, &allowance, &found), FR_OK);
    ck_assert(found);
    for (size_t i = 0; i < count; i++)
        ck_assert_mem_eq(texels[i].color, &pixels[i / WIDE][i % WIDE * channel_count], channel_count);
    free((void *)image.bytes);
}
END_TEST

static const struct {
    const char *path;
    size_t file; /* 0 for none. */
    fr_status status;
} references[] = {
    {"C:\\maps\\a b.png", 2, FR_OK},
    {"../a%20b.png", 3, FR_OK},
    {"maps%5CA%20b.png", 1, FR_OK},
    {"A B.PNG", 0, FR_ERR_MESH},
    {"t\xfcr.PNG", 4, FR_OK},
    {"mesh", 0, FR_OK},
    {"a%", 0, FR_OK},
    {"A b.png%00", 0, FR_OK},
};

START_TEST(side_files_match_by_base_name_and_exactly_first)
{
    const fr_file files[] = {
        {.name = "mesh"}, {.name = "A b.png"}, {.name = "x/a b.png"}, {.name = "a%20b.png"}, {.name = "T\xfcr.png"}};
    fr_context context;
    fr_context_begin(&context, NULL, 0);
    fr_builder builder = {.context = &context, .scratch = fr_arena_make(&context)};
    const fr_file *found;
    fr_source source = {.files = files, .file_count = 5};
    ck_assert_int_eq(fr_side_file(&builder, &source, references[_i].path, true, &found), references[_i].status);
    ck_assert_ptr_eq(found, references[_i].file ? &files[references[_i].file] : NULL);
    fr_arena_release(&builder.scratch);
    (void)fr_context_end(&context, FR_OK, NULL);
}
END_TEST

START_TEST(every_character_folds_within_its_room)
{
    for (utf8proc_int32_t code = 1; code < 0x30000; code++) {
        char text[5] = "", folded[64];
        size_t size = (size_t)utf8proc_encode_char(code, (utf8proc_uint8_t *)text);
        fr_utf8_fold(text, folded);
        if (!*folded || strlen(folded) >= FR_FOLDED_SIZE(size))
            ck_abort_msg("U+%04X folds to %zu bytes", (unsigned)code, strlen(folded));
    }
}
END_TEST

START_TEST(srgb_agrees_with_its_definition)
{
    for (int level = 11; level <= 255; level++)
        ck_assert_double_eq_tol(fr_srgb_to_linear(level / 255.0), pow((level / 255.0 + 0.055) / 1.055, 2.4), 1e-12);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("look");
    TCase *cases = tcase_create("look");
    tcase_add_loop_test(cases, images_are_read_within_the_allowance_and_damage_is_survived, 0, 3);
    tcase_add_loop_test(cases, every_filter_of_png_is_undone, 0, 4);
    tcase_add_loop_test(cases, side_files_match_by_base_name_and_exactly_first, 0,
                        sizeof references / sizeof *references);
    tcase_add_test(cases, every_character_folds_within_its_room);
    tcase_add_test(cases, srgb_agrees_with_its_definition);
    suite_add_tcase(suite, cases);
    return suite;
}
