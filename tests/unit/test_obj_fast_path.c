/* Long runs of plain OBJ lines, against the full parser, which tabs leave them to. */
#include <string.h>

#include "base/random.h"
#include "mesh/model.h"
#include "support/buffer.h"
#include "support/suite.h"

enum {
    ITEM_COUNT = 12000,
    FACE_COUNT = 20000
};

static const char *const corner_forms[] = {" %d", " %d/%d", " %d//%d", " %d/%d/%d"};

/* Now and then a line that ends a run. */
static void interrupt(test_buffer *text, fr_random *random)
{
    static const char *const lines[] = {"# so\n", "\n", "usemtl other\n", "g \\\nv 9.5 9.5 9.5\n", "v 1 2 3 1 0 0\n"};
    if (fr_random_bits(random) % 6000 == 0)
        test_buffer_print(text, "%s", lines[fr_random_bits(random) % 5]);
}

static test_buffer text_make(int form)
{
    const char *end = form % 2 ? "\r\n" : "\n";
    fr_random random = fr_random_make((uint64_t)form, "runs", 0);
    test_buffer text = {0};
    for (int i = 0; i < 3 * ITEM_COUNT; i++) {
        test_buffer_print(&text, "%s", (const char *[]){"v", "vt", "vn"}[i / ITEM_COUNT]);
        for (int k = i / ITEM_COUNT == 1 && form < 2; k < 3; k++)
            test_buffer_print(&text, " %.*f", form ? (i + 1) % 10 : i == 0, 18 * fr_random_unit(&random) - 9);
        test_buffer_print(&text, "%s", end);
        interrupt(&text, &random);
    }
    for (int i = 0; i < FACE_COUNT; i++) {
        int first = 1 + (int)(fr_random_bits(&random) % (ITEM_COUNT - 3));
        test_buffer_print(&text, "f");
        for (int k = 0; k < 3 + (i % 100 == 0); k++)
            test_buffer_print(&text, corner_forms[form], first + k, 1 + i % ITEM_COUNT, first);
        test_buffer_print(&text, "%s", end);
        interrupt(&text, &random);
    }
    return text;
}

static fr_model *read_with(const test_buffer *text, unsigned threads, fr_error *error)
{
    fr_model *model;
    (void)fr_model_read(&(fr_file){NULL, text->bytes, text->size}, 1, "", &(fr_call){.threads = threads}, &model,
                        error);
    return model;
}

#define ARE_LISTS_EQUAL(a, b)                                                                                          \
    ((a).count == (b).count && memcmp((const char *)(a).items, (b).items, (a).count * sizeof *(a).items) == 0)

START_TEST(runs_are_read_as_the_full_parser_reads_them)
{
    test_buffer text = text_make(_i);
    fr_model *quick[] = {read_with(&text, 1, NULL), read_with(&text, 2 + 2 * (unsigned)_i, NULL)};
    for (char *blank = text.bytes; (blank = strchr(blank, ' '));)
        *blank = '\t';
    fr_model *full = read_with(&text, 1, NULL);
    ck_assert(full && full->triangles.count == FACE_COUNT + FACE_COUNT / 100);
    for (int i = 0; i < 2; i++) {
        ck_assert(quick[i] && ARE_LISTS_EQUAL(quick[i]->positions, full->positions));
        ck_assert(ARE_LISTS_EQUAL(quick[i]->attributes, full->attributes));
        ck_assert(ARE_LISTS_EQUAL(quick[i]->triangles, full->triangles));
        fr_model_free(quick[i]);
    }
    fr_model_free(full);
    test_buffer_free(&text);
}
END_TEST

START_TEST(a_stray_character_is_read_as_the_full_parser_reads_it)
{
    static const char lines[] = "v 1.5 -22.25  0.125\nv 1234567.12345678 -1234567.12345678 -1234567.12345678\n"
                                "vt 0.5 0.25\nvn 0.5 0.5 1.0\nf 1 2 03\nf 1/1/1 2/1/1 4/1/1 5/1/1\nf 2//1 3//1 5//1\n";
    for (size_t place = 0; place < sizeof lines - 1; place++)
        for (const char *stray = " -./01e\n"; *stray; stray++) {
            test_buffer text = {0};
            test_buffer_print(&text,
                              "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\n%.*s%c%s#%200s\n",
                              (int)place, lines, *stray, lines + place, "");
            fr_model *quick = read_with(&text, 1, NULL);
            for (char *blank = text.bytes; (blank = strchr(blank, ' '));)
                *blank = '\t';
            fr_model *full = read_with(&text, 1, NULL);
            ck_assert(!quick == !full);
            ck_assert(!full || (ARE_LISTS_EQUAL(quick->positions, full->positions) &&
                                ARE_LISTS_EQUAL(quick->attributes, full->attributes) &&
                                ARE_LISTS_EQUAL(quick->triangles, full->triangles)));
            fr_model_free(quick);
            fr_model_free(full);
            test_buffer_free(&text);
        }
}
END_TEST

START_TEST(the_first_fault_in_a_run_is_named)
{
    static const char *const faults[] = {"f 1 2 4\n", "f 1 0 3\n", "f 1 2\n", "f 1 2 100000003\n"};
    test_buffer text = {0};
    test_buffer_print(&text, "v 0.0 0 0\nv 1 0 0\nv 0 1 0\n");
    for (int line = 4; line < 60000; line++)
        test_buffer_print(&text, "%s", line == 40000 || line == 45000 ? faults[_i] : "f 1 2 3\n");
    fr_error error;
    ck_assert_ptr_null(read_with(&text, 3, &error));
    ck_assert_msg(strstr(error.message, "at line 40000:"), "%s", error.message);
    test_buffer_free(&text);
}
END_TEST

/* The loop picks the list that is shortest, and the form of the corners. Each index in turn is one too high. */
START_TEST(each_index_is_held_to_its_own_list)
{
    int form = _i % 4, shortest = _i / 4, counts[3] = {6, 6, 6};
    counts[shortest] = 5;
    bool is_used = shortest == 0 || (form & shortest);
    for (int corner = 0; corner < 4; corner++) {
        test_buffer text = {0};
        for (int list = 0; list < 3; list++)
            for (int i = 0; i < counts[list]; i++)
                test_buffer_print(&text, "%s %d.0 %d.0 1.0\n", (const char *[]){"v", "vt", "vn"}[list], i, i * i);
        for (int line = 0; line < 3; line++) {
            test_buffer_print(&text, "f");
            for (int k = 0; k < 4; k++) {
                int at[3] = {k + 1, k + 1, k + 1};
                at[shortest] = line == 2 && k == corner ? 6 : at[shortest];
                test_buffer_print(&text, corner_forms[form], at[0], at[form == 2 ? 2 : 1], at[2]);
            }
            test_buffer_print(&text, "\n");
        }
        test_buffer_print(&text, "#%200s\n", "");
        fr_error error;
        fr_model *model = read_with(&text, 1, &error);
        ck_assert(is_used ? !model && strstr(error.message, "line 20") : model != NULL);
        fr_model_free(model);
        test_buffer_free(&text);
    }
}
END_TEST

/* These turn into the most bytes for their length. */
START_TEST(the_shortest_lines_find_room)
{
    test_buffer text = {0};
    test_buffer_print(&text, "v 0.5 0 0\n");
    for (int i = 0; i < 4 * ITEM_COUNT; i++)
        test_buffer_print(&text, "%s",
                          (const char *[]){"v 1 0 0\n", "vt 0 0\n", "vn 0 0 1\n", "f 1 2 3\n"}[i / ITEM_COUNT]);
    fr_model *model = read_with(&text, 2, NULL);
    ck_assert(model && model->positions.count == ITEM_COUNT + 1 && model->triangles.count == ITEM_COUNT);
    fr_model_free(model);
    test_buffer_free(&text);
}
END_TEST

/* Making the triangles is the last fifth of the call. */
static bool count_late_polls(void *user, double progress)
{
    *(int *)user += progress > 0.8 && progress < 1;
    return true;
}

START_TEST(triangles_between_quads_do_not_escape_polls)
{
    test_buffer text = {0};
    test_buffer_print(&text, "v 0.0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n");
    for (int i = 1; i < 200000; i++)
        test_buffer_print(&text, "%s", i % 5000 ? "f 1 2 3\n" : "f 1 2 3 4\n");
    int poll_count = 0;
    fr_call call = {.user = &poll_count, .keep_going = count_late_polls};
    fr_model *model;
    ck_assert_int_eq(fr_model_read(&(fr_file){NULL, text.bytes, text.size}, 1, "", &call, &model, NULL), FR_OK);
    ck_assert_int_ge(poll_count, 5);
    fr_model_free(model);
    test_buffer_free(&text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("OBJ fast path");
    TCase *all = tcase_create("all");
    tcase_set_timeout(all, 120);
    tcase_add_loop_test(all, runs_are_read_as_the_full_parser_reads_them, 0, 4);
    tcase_add_test(all, a_stray_character_is_read_as_the_full_parser_reads_it);
    tcase_add_loop_test(all, the_first_fault_in_a_run_is_named, 0, 4);
    tcase_add_loop_test(all, each_index_is_held_to_its_own_list, 0, 12);
    tcase_add_test(all, the_shortest_lines_find_room);
    tcase_add_test(all, triangles_between_quads_do_not_escape_polls);
    suite_add_tcase(suite, all);
    return suite;
}
