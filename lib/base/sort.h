/* Sorting in linear time. */
#ifndef FR_BASE_SORT_H
#define FR_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct fr_keyed {
    uint32_t key, index;
} fr_keyed;

/* Orders the items by rising key, and keeps the order of equal ones. `spare` is room for as many items. */
void fr_keyed_sort(fr_keyed *items, fr_keyed *spare, size_t count);

#endif
