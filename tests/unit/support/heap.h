/* An allocator that counts what a call holds, and can refuse one request. Threads may share it. */
#ifndef TEST_SUPPORT_HEAP_H
#define TEST_SUPPORT_HEAP_H

#include <stdatomic.h>

#include "fracture.h"

/* When zeroed it refuses nothing. */
typedef struct test_heap {
    size_t refused_request; /* Counted from 1. */
    atomic_size_t request_count, live_bytes, peak_bytes;
} test_heap;

/* The default call, with its memory from `heap`. */
fr_call test_heap_call(test_heap *heap);

bool test_heap_has_refused(test_heap *heap);

#endif
