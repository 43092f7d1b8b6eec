#include "base/sort.h"

#include <string.h>

/* So many items get their places before any is moved. A processor makes each read of `places` wait for the addresses of
 * all earlier stores, so one loop for both takes half as long again. */
#define BATCH 256
#define FEWEST_FOR_RADIX 48
#define FEWEST_FOR_WIDE_DIGITS 4096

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

/* `places` is a zeroed table for each digit. Inlining makes `digits` and `bits` constants. */
__attribute__((always_inline)) static inline void sort_by_radix(fr_keyed *items, fr_keyed *spare, size_t count,
                                                                uint32_t *places, int digits, int bits)
{
    uint32_t mask = (1U << bits) - 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = items[i].key;
#pragma GCC unroll 4
        for (int digit = 0; digit < digits; digit++)
            places[((size_t)digit << bits) + (key >> bits * digit & mask)]++;
    }
#pragma GCC unroll 4
    for (int digit = 0; digit < digits; digit++, places += mask + 1) {
        for (uint32_t value = 0, total = 0; value <= mask; value++) {
            uint32_t size = places[value];
            places[value] = total;
            total += size;
        }
        const fr_keyed *from = digit % 2 ? spare : items;
        fr_keyed *to = digit % 2 ? items : spare;
        for (size_t first = 0; first < count; first += BATCH) {
            uint32_t targets[BATCH];
            size_t size = count - first < BATCH ? count - first : BATCH;
            for (size_t i = 0; i < size; i++) {
                targets[i] = places[from[first + i].key >> bits * digit & mask]++;
                __builtin_prefetch(to + targets[i], 1);
            }
            for (size_t i = 0; i < size; i++)
                to[targets[i]] = from[first + i];
        }
    }
    if (digits % 2)
        memcpy(items, spare, count * sizeof *items);
}

void fr_keyed_sort(fr_keyed *items, fr_keyed *spare, size_t count)
{
    if (count < FEWEST_FOR_RADIX)
        sort_by_insertion(items, count);
    else if (count < FEWEST_FOR_WIDE_DIGITS)
        sort_by_radix(items, spare, count, (uint32_t[4 << 8]){0}, 4, 8);
    else
        sort_by_radix(items, spare, count, (uint32_t[3 << 11]){0}, 3, 11);
}
