#include "base/random.h"
#include "base/sort.h"
#include "support/suite.h"

#define MOST_ITEMS 20000

static const size_t counts[] = {0, 1, 47, 48, 4095, 4096, MOST_ITEMS};

START_TEST(items_rise_and_equal_ones_keep_their_order)
{
    static fr_keyed items[MOST_ITEMS], spare[MOST_ITEMS];
    static uint32_t keys[MOST_ITEMS];
    size_t count = counts[_i], wrong_count = 0;
    fr_random random = fr_random_make(count, "keys", 0);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = (uint32_t)fr_random_bits(&random);
        keys[i] = i % 3 == 2 ? keys[i / 2] : bits >> i % 32;
        items[i] = (fr_keyed){keys[i], i};
    }
    fr_keyed_sort(items, spare, count);
    for (size_t i = 0; i < count; i++) {
        wrong_count += items[i].key != keys[items[i].index];
        if (i > 0 && items[i - 1].key >= items[i].key)
            wrong_count += items[i - 1].key > items[i].key || items[i - 1].index >= items[i].index;
    }
    ck_assert_uint_eq(wrong_count, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sort");
    TCase *all = tcase_create("all");
    tcase_add_loop_test(all, items_rise_and_equal_ones_keep_their_order, 0, sizeof counts / sizeof *counts);
    suite_add_tcase(suite, all);
    return suite;
}
