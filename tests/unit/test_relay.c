#include <string.h>

#include "support/buffer.h"
#include "support/suite.h"
#include "write/relay.h"

enum {
    LANE_COUNT = 3,
    ITEM_COUNT = 400,
    SHORT_BYTES = 10000,
    LONG_BYTES = 5 << 20,
};

/* Long items at both ends, side by side, around too few short ones to share, and nowhere. */
static const size_t LONG_ITEMS[][2] = {{0, ITEM_COUNT - 1}, {200, 201}, {100, 103}, {ITEM_COUNT, ITEM_COUNT}};

typedef struct list {
    const size_t *long_items;
    const fr_writer *caller;
    bool *was_shared;
} list;

static uint64_t item_bytes(const fr_writer *writer, const void *job, size_t item)
{
    (void)writer;
    const list *items = job;
    return item == items->long_items[0] || item == items->long_items[1] ? LONG_BYTES : SHORT_BYTES;
}

/* Writes the item's number, and leaves the length to the estimate. */
static fr_status write_item(fr_writer *writer, const void *job, size_t item)
{
    const list *items = job;
    items->was_shared[item] = writer != items->caller;
    fr_output_bytes(writer->output, &item, sizeof item);
    return FR_OK;
}

START_TEST(long_items_stay_with_the_caller_and_keep_their_place)
{
    fr_context context;
    fr_context_begin(&context, &(fr_call){.threads = LANE_COUNT}, 0);
    fr_lane lanes[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++)
        lanes[i] = (fr_lane){.arena = fr_arena_make(&context)};
    static fr_output output;
    test_buffer written = {0};
    fr_sink sink = test_buffer_sink(&written);
    fr_output_begin(&output, &context, &sink);
    fr_writer writer = fr_writer_for_lane(lanes, 0, NULL);
    writer.output = &output;

    bool was_shared[ITEM_COUNT];
    list items = {LONG_ITEMS[_i], &writer, was_shared};
    ck_assert_int_eq(fr_relay_write_uneven(&writer, ITEM_COUNT, item_bytes, write_item, &items), FR_OK);
    ck_assert_int_eq(fr_output_flush(&output), FR_OK);
    ck_assert_uint_eq(written.size, ITEM_COUNT * sizeof(size_t));
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        ck_assert(memcmp(written.bytes + i * sizeof i, &i, sizeof i) == 0);
        ck_assert(!was_shared[i] || item_bytes(&writer, &items, i) == SHORT_BYTES);
    }
    ck_assert(was_shared[1] && was_shared[ITEM_COUNT - 2]);
    test_buffer_free(&written);
    for (int i = 0; i < LANE_COUNT; i++)
        fr_arena_release(&lanes[i].arena);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("relay");
    TCase *tests = tcase_create("relay");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, long_items_stay_with_the_caller_and_keep_their_place, 0,
                        sizeof LONG_ITEMS / sizeof *LONG_ITEMS);
    suite_add_tcase(suite, tests);
    return suite;
}
