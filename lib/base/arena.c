#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

/* With FR_ARENA_UNSHARED every array is a block of its own, so that sanitizers see each one's bounds and a test can
 * refuse each one. */
#ifdef FR_ARENA_UNSHARED
#define OWN_BLOCK_BYTES 1
#define ALIGNMENT 1
#else
#define OWN_BLOCK_BYTES 16384
#define ALIGNMENT 16
#endif
#define LEAST_SHARED_BYTES ((size_t)32 << 10)
#define MOST_SHARED_BYTES ((size_t)1 << 20)

struct fr_block {
    _Alignas(16) fr_block *next;
    fr_block *previous;
    size_t size; /* With this header. */
};

static void *reallocate_with_libc(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user;
    (void)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

fr_arena fr_arena_make(fr_context *context)
{
    const fr_call *call = &context->call;
    return (fr_arena){.context = context,
                      .reallocate = call->reallocate ? call->reallocate : reallocate_with_libc,
                      .user = call->user};
}

/* Makes a block, or enlarges one, to hold `bytes`, and returns its content. */
static void *resize_block(fr_arena *arena, fr_block *old, size_t bytes)
{
    size_t old_size = old ? old->size : 0, size = sizeof(fr_block) + bytes;
    if (fr_context_charge(arena->context, size - old_size) != FR_OK)
        return NULL;
    fr_block *block = arena->reallocate(arena->user, old, old_size, size);
    if (!block) {
        fr_context_refund(arena->context, size - old_size);
        fr_context_record(arena->context, FR_ERR_MEMORY, "out_of_memory", NULL,
                          "The system refused %zu bytes of memory. Try again when less is running.", size);
        return NULL;
    }
    if (old_size == 0)
        *block = (fr_block){.next = arena->blocks};
    block->size = size;
    *(block->previous ? &block->previous->next : &arena->blocks) = block;
    if (block->next)
        block->next->previous = block;
    arena->held_bytes += size - old_size;
    return block + 1;
}

/* A product too large for any budget saturates, and is refused when it is charged. */
static size_t array_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2;
    return bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
}

void *fr_arena_array(fr_arena *arena, size_t count, size_t size)
{
    size_t bytes = array_bytes(count, size);
    if (bytes >= OWN_BLOCK_BYTES)
        return resize_block(arena, NULL, bytes);
    if (bytes > arena->free_bytes) {
        size_t shared = arena->held_bytes / 4 / ALIGNMENT * ALIGNMENT;
        shared = shared < LEAST_SHARED_BYTES ? LEAST_SHARED_BYTES : shared;
        shared = shared > MOST_SHARED_BYTES ? MOST_SHARED_BYTES : shared;
        char *space = resize_block(arena, NULL, shared);
        if (!space)
            return NULL;
        arena->free_space = space;
        arena->free_bytes = shared;
    }
    void *items = arena->free_space;
    arena->free_space += bytes;
    arena->free_bytes -= bytes;
    return items;
}

void *fr_arena_zeroed(fr_arena *arena, size_t count, size_t size)
{
    void *items = fr_arena_array(arena, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

void *fr_arena_copy(fr_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = fr_arena_array(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *fr_arena_string(fr_arena *arena, const char *text, size_t length)
{
    char *copy = fr_arena_array(arena, length + 1, 1);
    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

bool fr_arena_grow(fr_arena *arena, void *items, size_t *capacity, size_t count, size_t total, size_t size)
{
    void *old, *grown;
    memcpy(&old, items, sizeof old);
    size_t wanted = *capacity + *capacity / 2 + 16;
    wanted = total > wanted ? total : wanted;
    if (*capacity && array_bytes(*capacity, size) >= OWN_BLOCK_BYTES) {
        grown = resize_block(arena, (fr_block *)old - 1, array_bytes(wanted, size));
    } else {
        grown = fr_arena_array(arena, wanted, size);
        if (grown && count)
            memcpy(grown, old, count * size);
    }
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

void fr_arena_adopt(fr_arena *arena, fr_arena *from)
{
    fr_block *last = from->blocks;
    if (!last)
        return;
    while (last->next)
        last = last->next;
    last->next = arena->blocks;
    if (last->next)
        last->next->previous = last;
    arena->blocks = from->blocks;
    arena->held_bytes += from->held_bytes;
    *from = (fr_arena){.context = from->context, .reallocate = from->reallocate, .user = from->user};
}

void fr_arena_detach(fr_arena *arena)
{
    arena->context = NULL;
}

void fr_arena_release(fr_arena *arena)
{
    fr_arena held = *arena;
    *arena = (fr_arena){.context = held.context, .reallocate = held.reallocate, .user = held.user};
    if (held.context)
        fr_context_refund(held.context, held.held_bytes);
    for (fr_block *block = held.blocks, *next; block; block = next) {
        next = block->next;
        held.reallocate(held.user, block, block->size, 0);
    }
}
