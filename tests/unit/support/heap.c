#include "support/heap.h"

#include <stdlib.h>
#include <string.h>

#include "support/buffer.h"

static void *reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    test_heap *heap = user;
    if (new_size == 0) {
        heap->live_bytes -= old_size;
        free(block);
        return NULL;
    }
    if (++heap->request_count == heap->refused_request)
        return NULL;

    size_t growth = new_size - old_size;
    size_t live = atomic_fetch_add(&heap->live_bytes, growth) + growth, peak = atomic_load(&heap->peak_bytes);
    while (live > peak && !atomic_compare_exchange_weak(&heap->peak_bytes, &peak, live))
        continue;

    /* Fresh pages are zero, which would hide a read of memory that was never set. */
    char *resized = test_resize(block, new_size, 1);
    if (new_size > old_size)
        memset(resized + old_size, 0xa5, new_size - old_size);
    return resized;
}

fr_call test_heap_call(test_heap *heap)
{
    fr_call call = fr_call_default();
    call.user = heap;
    call.reallocate = reallocate;
    return call;
}

bool test_heap_has_refused(test_heap *heap)
{
    return heap->refused_request != 0 && heap->request_count >= heap->refused_request;
}
