/* The form parser, with its input cut at every place. */
#include <check.h>
#include <stdio.h>
#include <string.h>

#include "http/multipart.h"

#define TYPE "multipart/form-data; boundary=\"X;1\"; charset=utf-8"
#define NEAR_BOUNDARY "a\r\n--X;2\r\n\0--X;1\r"

static const char FORM[] =
    "preamble\r\n--X;1\r\ncontent-disposition: form-data; name=count\r\n\r\n12\r\n"
    "--X;1 \r\nContent-Type: text/plain\r\n"
    "Content-Disposition: form-data; filename=\"a; name=b.obj\"; name=\"mesh\"\r\n\r\n" NEAR_BOUNDARY
    "\r\n--X;1\r\nContent-Disposition: form-data; name=\"empty\"\r\n\r\n\r\n--X;1--";

static bool parse(multipart *form, const char *body, size_t size, size_t piece, problem *error)
{
    *form = (multipart){0};
    bool fine = multipart_start(form, TYPE, error);
    for (size_t at = 0; fine && at < size; at += piece)
        fine = multipart_feed(form, body + at, size - at < piece ? size - at : piece, error);
    return fine && multipart_finish(form, error);
}

START_TEST(pieces_of_any_size_give_the_same_parts)
{
    for (size_t piece = 1; piece < sizeof FORM; piece++) {
        multipart form;
        problem error;
        ck_assert(parse(&form, FORM, sizeof FORM - 1, piece, &error));
        ck_assert_uint_eq(form.part_count, 3);
        ck_assert_str_eq(form.parts[0].name, "count");
        ck_assert_ptr_null(form.parts[0].file_name);
        ck_assert_str_eq(form.parts[0].content.bytes, "12");
        ck_assert_str_eq(form.parts[1].name, "mesh");
        ck_assert_str_eq(form.parts[1].file_name, "a; name=b.obj");
        ck_assert_uint_eq(form.parts[1].content.size, sizeof NEAR_BOUNDARY - 1);
        ck_assert_mem_eq(form.parts[1].content.bytes, NEAR_BOUNDARY, sizeof NEAR_BOUNDARY - 1);
        ck_assert_uint_eq(form.parts[2].content.size, 0);
        multipart_free(&form);
    }
}
END_TEST

/* Pieces this long are read partly with what is pending, and partly from where they lie. */
START_TEST(long_pieces_give_the_same_parts)
{
    static char filler[3001], body[5 * sizeof filler];
    for (size_t i = 0; i + 1 < sizeof filler; i++)
        filler[i] = "\r\n--X;"[i % 6];
    int size = snprintf(body, sizeof body,
                        "--X;1\r\nContent-Disposition: form-data; name=a\r\n\r\n%s\r\n"
                        "--X;1\r\nNote: %03000d\r\nContent-Disposition: form-data; name=b\r\n\r\n%s\r\n--X;1--",
                        filler, 0, filler);
    for (size_t piece = 1000; piece <= (size_t)size; piece++) {
        multipart form;
        ck_assert(parse(&form, body, (size_t)size, piece, &(problem){0}) && form.part_count == 2 &&
                  strcmp(form.parts[0].content.bytes, filler) == 0 && strcmp(form.parts[1].content.bytes, filler) == 0);
        multipart_free(&form);
    }
}
END_TEST

START_TEST(every_truncation_is_refused)
{
    for (size_t size = 0; size < sizeof FORM - 1; size++) {
        multipart form;
        problem error;
        ck_assert(!parse(&form, FORM, size, 7, &error));
        ck_assert_str_eq(error.code, "bad_multipart");
        multipart_free(&form);
    }
}
END_TEST

START_TEST(a_changed_byte_gives_named_parts_or_a_problem)
{
    static const char replacements[] = "\r\n-\";=: ";
    for (size_t at = 0; at < sizeof FORM - 1; at++) {
        for (size_t choice = 0; choice < sizeof replacements; choice++) {
            char body[sizeof FORM];
            memcpy(body, FORM, sizeof FORM);
            body[at] = replacements[choice];
            multipart form;
            problem error = {0};
            bool parsed = parse(&form, body, sizeof FORM - 1, 5, &error);
            ck_assert_uint_eq(error.status, parsed ? 0 : 400);
            for (size_t i = 0; i < form.part_count; i++)
                ck_assert_ptr_nonnull(form.parts[i].name);
            multipart_free(&form);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("multipart");
    TCase *all = tcase_create("all");
    tcase_add_test(all, pieces_of_any_size_give_the_same_parts);
    tcase_add_test(all, long_pieces_give_the_same_parts);
    tcase_add_test(all, every_truncation_is_refused);
    tcase_add_test(all, a_changed_byte_gives_named_parts_or_a_problem);
    suite_add_tcase(suite, all);
    return suite;
}
