#include <cjson/cJSON.h>
#include <stdlib.h>
#include <string.h>

#include "fracture_geometry.h"
#include "support/buffer.h"
#include "support/heap.h"
#include "support/prisms.h"
#include "support/refusal.h"
#include "support/suite.h"
#include "support/written.h"
#include "write/unpack.h"

enum {
    FORMAT_COUNT = FR_FORMAT_ZIP + 1
};

/* Returns the number of the fragment's next corner. */
static size_t check_primitive(const glb *file, const cJSON *primitive, const fr_fragment *fragment, size_t corner)
{
    const cJSON *positions = item(file->json, "accessors", whole(member(primitive, "attributes"), "POSITION"));
    const cJSON *indices = item(file->json, "accessors", whole(primitive, "indices"));
    size_t stride = 0, index_size = 0, count = whole(indices, "count");
    const char *vertex_data = accessor_data(file, positions, &stride);
    const char *index_data = accessor_data(file, indices, &index_size);
    ck_assert_uint_eq(index_size, whole(positions, "count") > 65535 ? 4 : 2);
    fr_bounds bounds = fr_bounds_empty();
    for (size_t i = 0; i < count; i++, corner++) {
        uint32_t index = 0;
        float stored[3];
        memcpy(&index, index_data + i * index_size, index_size);
        memcpy(stored, vertex_data + index * stride, sizeof stored);
        fr_point point = fragment->points[fragment->triangles[corner / 3].at[corner % 3]];
        for (int k = 0; k < 3; k++)
            if (stored[k] * 0x1p22 != point.at[k] - fragment->pivot.at[k] || (stored[k] == 0 && signbit(stored[k])))
                ck_abort_msg("corner %zu is out of place", corner);
        fr_bounds_add(&bounds, fr_vec3_make(stored[0], stored[1], stored[2]));
    }
    for (size_t k = 0; k < 3; k++) {
        ck_assert_double_eq((float)number(positions, "min", k), bounds.low.at[k]);
        ck_assert_double_eq((float)number(positions, "max", k), bounds.high.at[k]);
    }
    return corner;
}

START_TEST(glb_holds_every_corner_exactly)
{
    test_prisms *prisms = test_prisms_make(3, _i ? 17001 : 5, FR_FORMAT_GLB);
    test_buffer written = write_all(prisms);
    glb file = open_glb(&written);
    for (size_t i = 0; i < 3; i++) {
        const fr_fragment *fragment = &prisms->result.fragments.items[i];
        const cJSON *node = item(file.json, "nodes", i + 1), *mesh = item(file.json, "meshes", whole(node, "mesh"));
        ck_assert_double_eq(number(node, "translation", 0), 100000 + (double)i * 0x1p-22);
        ck_assert_uint_eq(whole(member(node, "extras"), "cell"), fragment->cell);
        ck_assert_uint_eq(whole(member(node, "extras"), "mass"), 1000 / (i + 3));
        ck_assert_int_eq(cJSON_GetArraySize(member(mesh, "primitives")), 2 + i % 2);
        size_t corner = 0;
        for (size_t p = 0; p < 2 + i % 2; p++)
            corner = check_primitive(&file, item(mesh, "primitives", p), fragment, corner);
        ck_assert_uint_eq(corner, 3 * (size_t)fragment->triangle_count);
    }
    const cJSON *odd = item(file.json, "meshes", 1);
    ck_assert_int_eq(cJSON_GetArraySize(member(item(odd, "primitives", 0), "attributes")), 4);
    ck_assert_int_eq(cJSON_GetArraySize(member(item(odd, "primitives", 1), "attributes")), 2);
    const cJSON *interior = item(file.json, "materials", whole(item(odd, "primitives", 2), "material"));
    ck_assert(cJSON_IsTrue(member(member(interior, "extras"), "interior")));
    cJSON_Delete(file.json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

/* The last prism gets a lid that is flat, and so a fan larger than its sides, which is written after them. */
START_TEST(equal_indices_are_stored_once_and_fans_go_by_size)
{
    test_prisms *prisms = test_prisms_make(5, 6, FR_FORMAT_GLB);
    fr_fragment *fragments = prisms->result.fragments.items;
    fragments[4].shaded_triangle_count = fragments[4].faces[0].count;
    test_buffer written = write_all(prisms);
    glb file = open_glb(&written);
    const cJSON *sides = item(item(file.json, "meshes", 1), "primitives", 2);
    for (size_t i = 0; i < 4; i++) {
        const cJSON *mesh = item(file.json, "meshes", i), *twin = item(file.json, "meshes", i % 2);
        for (size_t p = 0, corner = 0; p < 2 + i % 2; p++) {
            corner = check_primitive(&file, item(mesh, "primitives", p), &fragments[i], corner);
            ck_assert_uint_eq(whole(item(mesh, "primitives", p), "indices"),
                              whole(item(twin, "primitives", p), "indices"));
        }
    }
    fr_corners sorted[12 + 4];
    memcpy(sorted, fragments[4].triangles + 8, 12 * sizeof *sorted);
    memcpy(sorted + 12, fragments[4].triangles + 4, 4 * sizeof *sorted);
    fragments[4].triangles = sorted;
    const cJSON *cuts = item(item(file.json, "meshes", 4), "primitives", 1);
    ck_assert_uint_ne(whole(cuts, "indices"), whole(sides, "indices"));
    ck_assert_uint_eq(check_primitive(&file, cuts, &fragments[4], 0), 3 * sizeof sorted / sizeof *sorted);
    cJSON_Delete(file.json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(a_document_too_long_to_hold_is_made_again)
{
    const size_t count = 5000;
    test_prisms *prisms = test_prisms_make(count, 3, FR_FORMAT_GLB);
    test_buffer written = write_all(prisms);
    uint32_t text_bytes;
    memcpy(&text_bytes, written.bytes + 12, sizeof text_bytes);
    ck_assert_uint_gt(text_bytes, 4 << 20);
    glb file = open_glb(&written);
    const cJSON *primitive = item(item(file.json, "meshes", count - 1), "primitives", 0);
    ck_assert_uint_gt(check_primitive(&file, primitive, &prisms->result.fragments.items[count - 1], 0), 0);
    cJSON_Delete(file.json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(interior_uvs_keep_lengths_far_from_the_origin)
{
    test_prisms *prisms = test_prisms_make(1, 7, FR_FORMAT_GLB);
    prisms->result.options.interior_uv_scale = 3;
    fr_palette palette;
    ck_assert_int_eq(fr_palette_make(&prisms->arena, &prisms->result, &palette), FR_OK);
    fr_unpacker unpacker = fr_unpacker_make(&prisms->arena, &prisms->result, &palette);
    fr_primitive interior = {.fragment = prisms->result.fragments.items};
    ck_assert(fr_primitive_next(&interior) && fr_primitive_next(&interior));
    fr_vertex_format format = fr_vertex_format_interior(palette.model, palette.interiors.items);
    ck_assert_int_eq(fr_unpack_vertices(&unpacker, &interior, &format), FR_OK);
    ck_assert_uint_eq(unpacker.corners.count, 7 + 4 * 7);
    for (size_t i = 0; i < unpacker.indices.count; i++) {
        const float *a = unpacker.vertices.items + (size_t)unpacker.indices.items[i] * FR_PLAIN_STRIDE;
        const float *b =
            unpacker.vertices.items + (size_t)unpacker.indices.items[i - i % 3 + (i + 1) % 3] * FR_PLAIN_STRIDE;
        double length = fr_vec3_length(fr_vec3_make(a[0] - b[0], a[1] - b[1], a[2] - b[2]));
        ck_assert_double_eq_tol(hypotf(a[6] - b[6], a[7] - b[7]), 3 * length, 1e-4);
    }
    test_prisms_free(prisms);
}
END_TEST

/* Prism 1 follows a rule, and prisms 0 and 2, each a group of its own, follow the job. */
START_TEST(a_rule_gives_its_group_an_interior_and_a_mass)
{
    test_prisms *prisms = test_prisms_make(3, 4, FR_FORMAT_GLB);
    fr_options rule = prisms->result.options;
    rule.interior_color = fr_vec3_make(0.25, 0.5, 1);
    rule.interior_material = "painted";
    rule.interior_uv_scale = 4;
    rule.density = 8;
    prisms->result.group_options = (const fr_options *[]){NULL, &rule, NULL};
    for (uint32_t i = 0; i < 3; i++)
        prisms->result.fragments.items[i].group = i;
    const fr_result_view *view;
    ck_assert_int_eq(fr_result_view_create(&prisms->result, NULL, &view, NULL), FR_OK);
    ck_assert_uint_eq(view->interior_count, 2);
    ck_assert_str_eq(view->interiors[1]->name, "interior_1");
    ck_assert(view->interiors[0]->source == FR_NO_INDEX && view->interiors[1]->source == 0);
    ck_assert(view->interiors[0]->color[0] == 0.5 && view->interiors[1]->color[0] == 0.25);
    ck_assert_double_eq(view->fragments[1]->mass, 2);
    for (size_t i = 0; i < 3; i++) {
        const fr_fragment_view *fragment = view->fragments[i];
        const fr_primitive_view *cuts = fragment->primitives[fragment->primitive_count - 1];
        ck_assert_uint_eq(fragment->primitives[0]->interior, FR_NO_INDEX);
        ck_assert_uint_eq(cuts->interior, i == 1);
        ck_assert_uint_eq(cuts->attribute_count, i == 1 ? 3 : 2);
        const float *a = cuts->positions + 3 * (cuts->vertex_count - 2), *uv = cuts->uvs + 2 * (cuts->vertex_count - 2);
        double length = fr_vec3_length(fr_vec3_make(a[0] - a[3], a[1] - a[4], a[2] - a[5]));
        ck_assert_double_eq_tol(hypotf(uv[0] - uv[2], uv[1] - uv[3]), (i == 1 ? 4 : 1) * length, 1e-4);
    }
    fr_result_view_free(view);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(json_joins_primitives_into_groups)
{
    test_prisms *prisms = test_prisms_make(2, 4, FR_FORMAT_JSON);
    test_buffer written = write_all(prisms);
    cJSON *json = cJSON_Parse(written.bytes);
    const cJSON *fragment = item(json, "fragments", 1), *lid = item(fragment, "groups", 1);
    ck_assert_int_eq(cJSON_GetArraySize(member(fragment, "positions")), 72);
    ck_assert_int_eq(cJSON_GetArraySize(member(fragment, "uvs")), 48);
    ck_assert_pstr_eq(cJSON_GetStringValue(member(lid, "material")), TEST_PRISM_ODD_NAME);
    ck_assert(whole(lid, "first") == 6 && whole(lid, "count") == 6 && cJSON_IsFalse(member(lid, "interior")));
    size_t lid_vertex = (size_t)number(fragment, "indices", 6);
    ck_assert_double_eq(number(fragment, "normals", 3 * lid_vertex + 2), 1);
    ck_assert_double_eq(number(fragment, "uvs", 2 * lid_vertex + 1), 0);
    ck_assert_double_eq(number(fragment, "uvs", 1), 0.125);
    ck_assert_double_eq(cJSON_GetNumberValue(cJSON_GetArrayItem(item(member(json, "fracture"), "sites", 1), 0)),
                        1.0 / 3);
    cJSON_Delete(json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(obj_numbers_points_uvs_and_normals_apart)
{
    test_prisms *prisms = test_prisms_make(2, 3, FR_FORMAT_OBJ);
    test_buffer written = write_all(prisms);
    ck_assert_ptr_nonnull(strstr(written.bytes, "\no fragment_0001\nv 100000.71525597572 -20 0\n"));
    ck_assert_ptr_nonnull(strstr(written.bytes, "\nvt 1 0.875\nusemtl painted\nf 7/19/19 9/20/20 8/21/21\n"));
    ck_assert_ptr_nonnull(strstr(written.bytes, "\nusemtl bare_\"_1\"_\nf 10//22 11//23 12//24\n"));
    ck_assert_ptr_nonnull(strstr(written.bytes, "\nusemtl interior\nf 7/22/25 8/23/26 11/24/27\n"));
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

static const char *const clashing_names[][4] = {
    {"a b", "a_b", "\nusemtl a_b\nf 7/", "\nusemtl a_b_1\nf 10/"},
    {"interior", "interior_0", "\nusemtl interior_0\nf 7/", "\nusemtl interior_0_1\nf 10/"},
    {"material_1", "", "\nusemtl material_1\nf 7/", "\nusemtl material_1_1\nf 10/"},
};

START_TEST(obj_keeps_materials_of_like_names_apart)
{
    test_prisms *prisms = test_prisms_make(2, 3, FR_FORMAT_OBJ);
    for (int i = 0; i < 2; i++)
        prisms->model.materials.items[i].name = clashing_names[_i][i];
    test_buffer written = write_all(prisms);
    ck_assert_ptr_nonnull(strstr(written.bytes, clashing_names[_i][2]));
    ck_assert_ptr_nonnull(strstr(written.bytes, clashing_names[_i][3]));
    ck_assert_ptr_nonnull(strstr(written.bytes, "\nusemtl interior\nf 7/22/25 "));
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(the_summary_gathers_all_warnings_and_has_no_sites)
{
    test_prisms *prisms = test_prisms_make(2, 3, FR_FORMAT_GLB);
    fr_warning_list *lists[] = {&prisms->model.warnings, &prisms->solid.warnings, &prisms->result.warnings};
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(fr_warn(&prisms->arena, lists[i], "code", "%d", i), FR_OK);
    test_buffer written = {0};
    fr_sink sink = test_buffer_sink(&written);
    ck_assert_int_eq(fr_result_summarize(&prisms->result, &sink, NULL), FR_OK);
    cJSON *json = cJSON_Parse(written.bytes);
    ck_assert_uint_eq(whole(json, "fragments"), 2);
    ck_assert_pstr_eq(cJSON_GetStringValue(member(item(json, "warnings", 2), "detail")), "2");
    ck_assert(!cJSON_HasObjectItem(json, "sites"));
    cJSON_Delete(json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(a_solid_is_described)
{
    test_prisms *prisms = test_prisms_make(0, 3, FR_FORMAT_GLB);
    prisms->solid.bounds.high.y = 4;
    ck_assert(fr_list_push(&prisms->arena, &prisms->solid.repairs, (fr_repair){"welded", 5}));
    test_buffer written = {0};
    fr_sink sink = test_buffer_sink(&written);
    ck_assert_int_eq(fr_solid_describe(&prisms->solid, &sink, NULL), FR_OK);
    cJSON *json = cJSON_Parse(written.bytes);
    ck_assert_double_eq(number(member(json, "bounds"), "max", 1), 4);
    ck_assert_uint_eq(whole(item(json, "repairs", 0), "count"), 5);
    ck_assert_pstr_eq(cJSON_GetStringValue(item(json, "materials", 1)), TEST_PRISM_ODD_NAME);
    cJSON_Delete(json);
    test_buffer_free(&written);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(a_refusing_sink_is_asked_once)
{
    test_prisms *prisms = test_prisms_make(100, 9, (fr_format)_i);
    size_t calls = 0;
    fr_sink sink = {test_refuse, &calls};
    ck_assert_int_eq(fr_result_write(&prisms->result, NULL, &sink, NULL), FR_ERR_WRITE);
    ck_assert_uint_eq(calls, 1);
    test_prisms_free(prisms);
}
END_TEST

typedef struct countdown {
    int left;
    double progress;
} countdown;

static bool count_down(void *user, double progress)
{
    countdown *polls = user;
    ck_assert(progress >= polls->progress && progress <= 1);
    polls->progress = progress;
    return polls->left-- > 0;
}

START_TEST(every_poll_can_cancel)
{
    test_prisms *prisms = test_prisms_make(100, 9, (fr_format)_i);
    fr_status status = FR_ERR_CANCELLED;
    int allowed = 0;
    for (; status != FR_OK; allowed++) {
        countdown polls = {allowed, 0};
        test_buffer written = {0};
        fr_sink sink = test_buffer_sink(&written);
        status = fr_result_write(&prisms->result, &(fr_call){.user = &polls, .keep_going = count_down}, &sink, NULL);
        ck_assert_int_eq(status, polls.left < 0 ? FR_ERR_CANCELLED : FR_OK);
        test_buffer_free(&written);
    }
    ck_assert_int_gt(allowed, 3);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(any_allocation_may_fail)
{
    test_prisms *prisms = test_prisms_make(2, 1500, (fr_format)_i);
    fr_status status = FR_ERR_MEMORY;
    size_t request = 1;
    for (; status != FR_OK; request++) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        test_buffer written = {0};
        fr_sink sink = test_buffer_sink(&written);
        status = fr_result_write(&prisms->result, &call, &sink, NULL);
        ck_assert_int_eq(status, test_heap_has_refused(&heap) ? FR_ERR_MEMORY : FR_OK);
        ck_assert_uint_eq(heap.live_bytes, 0);
        test_buffer_free(&written);
    }
    ck_assert_uint_gt(request, 2);
    test_prisms_free(prisms);
}
END_TEST

/* Many slices of every list; slices that outgrow their buffers; and merged parts, which share a pivot. */
static test_prisms *make_for_threads(int variant)
{
    int shape = variant / FORMAT_COUNT;
    test_prisms *prisms =
        test_prisms_make(shape == 0 ? 5000 : 6, shape == 0 ? 3 : 6000, (fr_format)(variant % FORMAT_COUNT));
    if (shape == 2)
        prisms->result.options.layout = FR_LAYOUT_MERGED;
    return prisms;
}

START_TEST(threads_write_the_same_bytes)
{
    test_prisms *prisms = make_for_threads(_i);
    test_buffer alone = write_all(prisms), together = {0};
    fr_sink sink = test_buffer_sink(&together);
    ck_assert_int_eq(fr_result_write(&prisms->result, &(fr_call){.threads = 3}, &sink, NULL), FR_OK);
    ck_assert_uint_eq(together.size, alone.size);
    ck_assert(memcmp(together.bytes, alone.bytes, alone.size) == 0);
    test_buffer_free(&alone);
    test_buffer_free(&together);
    test_prisms_free(prisms);
}
END_TEST

/* The heap comes first, so that the allocator and `keep_going` can share one `user`. */
typedef struct mishap {
    test_heap heap;
    size_t cancelled_poll, refused_block; /* Counted from 1. */
    atomic_size_t poll_count;
    size_t block_count, taken_bytes;
    const test_buffer *expected;
    bool saw_wrong_bytes;
} mishap;

static bool poll_until_mishap(void *user, double progress)
{
    (void)progress;
    mishap *run = user;
    return ++run->poll_count != run->cancelled_poll;
}

static bool compare_until_mishap(void *user, const void *bytes, size_t size)
{
    mishap *run = user;
    run->saw_wrong_bytes |= size > run->expected->size - run->taken_bytes ||
                            memcmp(run->expected->bytes + run->taken_bytes, bytes, size) != 0;
    run->taken_bytes += size;
    return !run->saw_wrong_bytes && ++run->block_count != run->refused_block;
}

START_TEST(a_failure_stops_all_threads_and_leaves_no_gap)
{
    static const fr_status CAUSES[] = {FR_ERR_MEMORY, FR_ERR_CANCELLED, FR_ERR_WRITE};
    fr_status cause = CAUSES[_i % 3], status = cause;
    test_prisms *prisms = test_prisms_make(400, 20, _i < 3 ? FR_FORMAT_GLB : FR_FORMAT_JSON);
    test_buffer expected = write_all(prisms);
    size_t nth = 1;
    for (; status != FR_OK; nth += 1 + nth / 8) {
        mishap run = {.heap.refused_request = cause == FR_ERR_MEMORY ? nth : 0,
                      .cancelled_poll = cause == FR_ERR_CANCELLED ? nth : 0,
                      .refused_block = cause == FR_ERR_WRITE ? nth : 0,
                      .expected = &expected};
        fr_call call = test_heap_call(&run.heap);
        call.keep_going = poll_until_mishap;
        call.threads = 3;
        status = fr_result_write(&prisms->result, &call, &(fr_sink){compare_until_mishap, &run}, NULL);
        ck_assert(!run.saw_wrong_bytes);
        ck_assert(status == cause || (status == FR_OK && run.taken_bytes == expected.size));
        ck_assert(cause != FR_ERR_WRITE || run.block_count <= nth);
        ck_assert_uint_eq(run.heap.live_bytes, 0);
    }
    ck_assert_uint_gt(nth, 5);
    test_buffer_free(&expected);
    test_prisms_free(prisms);
}
END_TEST

START_TEST(a_glb_past_four_gibibytes_is_refused_before_any_byte)
{
    test_prisms *prisms = test_prisms_make(700, 16000, FR_FORMAT_GLB);
    /* Wide vertices reach the limit with few triangles. */
    fr_layout *layout = &prisms->model.layout;
    while (layout->channel_count < 15)
        layout->channels[layout->channel_count++] = layout->channels[1];
    prisms->model.materials.items[0].channels = prisms->model.materials.items[1].channels = (1 << 15) - 1;
    size_t calls = 0;
    fr_sink sink = {test_refuse, &calls};
    fr_error error;
    ck_assert_int_eq(fr_result_write(&prisms->result, NULL, &sink, &error), FR_ERR_JOB);
    ck_assert_str_eq(error.code, "result_too_large");
    ck_assert_uint_eq(calls, 0);
    test_prisms_free(prisms);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("write");
    TCase *tests = tcase_create("write");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, glb_holds_every_corner_exactly, 0, 2);
    tcase_add_test(tests, equal_indices_are_stored_once_and_fans_go_by_size);
    tcase_add_test(tests, a_document_too_long_to_hold_is_made_again);
    tcase_add_test(tests, interior_uvs_keep_lengths_far_from_the_origin);
    tcase_add_test(tests, a_rule_gives_its_group_an_interior_and_a_mass);
    tcase_add_test(tests, json_joins_primitives_into_groups);
    tcase_add_test(tests, obj_numbers_points_uvs_and_normals_apart);
    tcase_add_loop_test(tests, obj_keeps_materials_of_like_names_apart, 0,
                        sizeof clashing_names / sizeof *clashing_names);
    tcase_add_test(tests, the_summary_gathers_all_warnings_and_has_no_sites);
    tcase_add_test(tests, a_solid_is_described);
    tcase_add_loop_test(tests, a_refusing_sink_is_asked_once, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, every_poll_can_cancel, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, FORMAT_COUNT);
    tcase_add_loop_test(tests, threads_write_the_same_bytes, 0, 3 * FORMAT_COUNT);
    tcase_add_loop_test(tests, a_failure_stops_all_threads_and_leaves_no_gap, 0, 6);
    tcase_add_test(tests, a_glb_past_four_gibibytes_is_refused_before_any_byte);
    suite_add_tcase(suite, tests);
    return suite;
}
