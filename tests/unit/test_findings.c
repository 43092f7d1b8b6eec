/* Replays the inputs kept in tests/fuzz/findings, which is found from the project's root. */
#include <glob.h>

#include "../fuzz/targets.h"
#include "support/suite.h"

START_TEST(kept_inputs_do_no_harm)
{
    glob_t found;
    ck_assert_int_eq(glob("tests/fuzz/findings/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        static uint8_t bytes[1 << 16];
        FILE *file = fopen(found.gl_pathv[i], "rb");
        ck_assert_ptr_nonnull(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        ck_assert(fclose(file) == 0 && size < sizeof bytes);
        uint8_t *exact = malloc(size ? size : 1);
        ck_assert_ptr_nonnull(exact);
        fuzz_mesh(memcpy(exact, bytes, size), size);
        fuzz_mtl(exact, size);
        fuzz_numbers(exact, size);
        fuzz_json(exact, size);
        fuzz_bundle(exact, size);
        fuzz_urls(exact, size);
        (void)fuzz_points(exact, size);
        fuzz_geometry(exact, size);
        fuzz_fbx(exact, size);
        fuzz_png(exact, size);
        fuzz_stencil(exact, size);
        fuzz_multipart(exact, size);
        fuzz_headers(exact, size);
        fuzz_parameters(exact, size);
        free(exact);
    }
    globfree(&found);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("findings");
    TCase *tests = tcase_create("findings");
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, kept_inputs_do_no_harm);
    suite_add_tcase(suite, tests);
    return suite;
}
