/* A hash table of indices, with open addressing and linear probing. Keys stay in the caller's own array, and the caller
 * hashes and compares them, so a search compiles to a plain loop:
 *
 *     uint32_t *slot = fr_hash_table_slot(&table, hash(key));
 *     while (*slot != FR_NONE && !equal(keys[*slot], key))
 *         slot = fr_hash_table_next(&table, slot);
 *
 * Storing an index in the free slot that ends a search inserts it. Equal keys are met in the order of insertion. */
#ifndef FR_BASE_HASH_TABLE_H
#define FR_BASE_HASH_TABLE_H

#include <string.h>

#include "base/arena.h"

#define FR_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Fibonacci hashing: the slot of one word in a table of 2^`bits`. */
static inline uint64_t fr_hash_slot(uint64_t word, int bits)
{
    return word * FR_GOLDEN_RATIO >> (64 - bits);
}

/* A quick hash of a few words: start from 0, add each, and end. */
static inline uint64_t fr_hash_add(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * FR_GOLDEN_RATIO;
    return hash ^ hash >> 32; /* Round numbers differ only in their high bits. */
}

static inline uint32_t fr_hash_end(uint64_t hash)
{
    return (uint32_t)(fr_hash_add(hash, 0) >> 32);
}

/* Its `count` of slots is a power of two. A zeroed table has room for nothing. */
typedef FR_LIST(uint32_t) fr_hash_table;

/* Empties the table and gives it room for `count` indices, which fill at most half of its slots. */
static inline fr_status fr_hash_table_reset(fr_hash_table *table, fr_arena *arena, size_t count)
{
    size_t size = 16;
    while (size < 2 * count)
        size *= 2;
    table->count = 0;
    if (!fr_list_resize(arena, table, size))
        return FR_ERR_MEMORY;
    memset(table->items, 0xff, size * sizeof *table->items);
    return FR_OK;
}

static inline size_t fr_hash_table_room(const fr_hash_table *table)
{
    return table->count / 2;
}

/* Where a search starts. The low bits of `hash` must be well mixed. */
static inline uint32_t *fr_hash_table_slot(const fr_hash_table *table, uint64_t hash)
{
    return &table->items[hash & (table->count - 1)];
}

static inline uint32_t *fr_hash_table_next(const fr_hash_table *table, uint32_t *slot)
{
    return slot + 1 == table->items + table->count ? table->items : slot + 1;
}

/* The free slot for a key that need not be compared, as when a table that has grown is filled again. */
static inline uint32_t *fr_hash_table_free_slot(const fr_hash_table *table, uint64_t hash)
{
    uint32_t *slot = fr_hash_table_slot(table, hash);
    while (*slot != FR_NONE)
        slot = fr_hash_table_next(table, slot);
    return slot;
}

#endif
