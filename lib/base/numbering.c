#include "base/numbering.h"

#include <string.h>

#include "base/random.h"

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    for (; size >= sizeof(uint32_t); size -= sizeof(uint32_t), bytes += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes, sizeof word);
        hash = fr_scramble(hash + word);
    }
    while (size--)
        hash = fr_scramble(hash + *bytes++);
    return (uint32_t)hash;
}

static fr_status grow(fr_numbering *numbering, fr_arena *arena)
{
    size_t count = numbering->slot_count ? 2 * numbering->slot_count : 64;
    fr_numbering_slot *slots = fr_arena_zeroed(arena, count, sizeof *slots);
    if (!slots)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < numbering->slot_count; i++) {
        if (!numbering->slots[i].ordinal)
            continue;
        size_t at = numbering->slots[i].hash & (count - 1);
        while (slots[at].ordinal)
            at = (at + 1) & (count - 1);
        slots[at] = numbering->slots[i];
    }
    numbering->slots = slots;
    numbering->slot_count = count;
    return FR_OK;
}

/* The key's slot, or the free one where it belongs. */
static inline fr_numbering_slot *find_slot(const fr_numbering *numbering, const void *key, size_t size, uint32_t hash)
{
    size_t mask = numbering->slot_count - 1, at = hash & mask;
    for (; numbering->slots[at].ordinal; at = (at + 1) & mask) {
        if (numbering->slots[at].hash != hash)
            continue;
        const fr_numbered_key *known = &numbering->keys.items[numbering->slots[at].ordinal - 1];
        if (known->size == size && memcmp(known->bytes, key, size) == 0)
            break;
    }
    return &numbering->slots[at];
}

fr_status fr_numbering_find(fr_numbering *numbering, fr_arena *arena, const void *key, size_t size, uint32_t *number)
{
    if (2 * numbering->keys.count >= numbering->slot_count)
        FR_TRY(grow(numbering, arena));
    uint32_t hash = hash_bytes(key, size);
    fr_numbering_slot *slot = find_slot(numbering, key, size, hash);
    if (!slot->ordinal) {
        if (!fr_list_push(arena, &numbering->keys, (fr_numbered_key){key, size}))
            return FR_ERR_MEMORY;
        *slot = (fr_numbering_slot){hash, (uint32_t)numbering->keys.count};
    }
    *number = slot->ordinal - 1;
    return FR_OK;
}

bool fr_numbering_has(const fr_numbering *numbering, const void *key, size_t size, uint32_t *number)
{
    uint32_t ordinal = numbering->slot_count ? find_slot(numbering, key, size, hash_bytes(key, size))->ordinal : 0;
    *number = ordinal - 1;
    return ordinal > 0;
}
