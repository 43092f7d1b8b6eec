#include "base/sort.h"

#define DIGITS 4 /* Even, so that the last pass ends in `items`. */
#define FEWEST_FOR_RADIX 48

static void sort_by_insertion(fr_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        fr_keyed item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > item.key; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

void fr_keyed_sort(fr_keyed *items, fr_keyed *spare, size_t count)
{
    if (count < FEWEST_FOR_RADIX) {
        sort_by_insertion(items, count);
        return;
    }
    uint32_t places[DIGITS][256] = {{0}};
    for (size_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit][items[i].key >> 8 * digit & 255]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        uint32_t total = 0;
        for (int value = 0; value < 256; value++) {
            uint32_t size = places[digit][value];
            places[digit][value] = total;
            total += size;
        }
        const fr_keyed *from = digit % 2 ? spare : items;
        fr_keyed *to = digit % 2 ? items : spare;
        for (size_t i = 0; i < count; i++)
            to[places[digit][from[i].key >> 8 * digit & 255]++] = from[i];
    }
}
