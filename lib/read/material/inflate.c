#include "read/material/inflate.h"

#include <string.h>

#include "base/simd.h"

enum {
    HISTORY_BYTES = 32768,
    FRESH_BYTES = 192 << 10, /* Made between two moves of the history. */
    OVERRUN_BYTES = 512,     /* The longest match, and what is stored beyond it. */
    MOST_CODE_BITS = 15,
    LETTER_BITS = 11, /* That a table is looked up by. */
    DISTANCE_BITS = 8,
    END_OF_BLOCK = 256,
    LETTER_SYMBOLS = 288, /* Literals, the end, and the lengths of matches. */
    DISTANCE_SYMBOLS = 32,
    WIDTH_SYMBOLS = 19,
    FREE_BLOCKS = 256,
    LEAST_MEAN_BLOCK_BYTES = 256,
};

/* What a code means: in the low byte, its width with the extra bits that follow; in the next, the width of the code
 * alone and these flags; and above them, the value to which the extra bits are added. */
typedef uint32_t meaning;
enum {
    IS_LITERAL = 1 << 14,
    IS_SPECIAL = 1 << 15, /* A code that is too long for the table, unless it has a width. */
    ENDS_BLOCK = IS_SPECIAL | 1 << 16,
    IS_INVALID = IS_SPECIAL,
};

typedef struct code {
    meaning table[1 << LETTER_BITS];
    meaning sorted[LETTER_SYMBOLS]; /* In the order of their codes. */
    uint16_t counts[MOST_CODE_BITS + 1];
} code;

typedef struct bit_reader {
    const unsigned char *next;
    uint64_t bits;
    unsigned count;
} bit_reader;

struct fr_inflater {
    bit_reader in;
    const unsigned char *end;
    size_t piece_bytes, blocks_left, stored_bytes;
    bool is_in_codes, is_last_block;
    unsigned char *window, *taken, *made;
    code letters, distances;
};

/* Leaves at least 56 bits. */
static inline void refill(bit_reader *in)
{
    uint64_t word;
    memcpy(&word, in->next, sizeof word);
    in->bits |= word << in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

static inline uint64_t take(bit_reader *in, unsigned count)
{
    uint64_t bits = in->bits & ((UINT64_C(1) << count) - 1);
    in->bits >>= count;
    in->count -= count;
    return bits;
}

static inline const unsigned char *next_whole_byte(const bit_reader *in)
{
    return in->next - in->count / 8;
}

/* ---- Codes ---- */

static meaning mean_letter(unsigned symbol)
{
    if (symbol <= END_OF_BLOCK)
        return symbol < END_OF_BLOCK ? symbol << 16 | IS_LITERAL : ENDS_BLOCK;
    unsigned rank = symbol - END_OF_BLOCK - 1, extra = rank < 4 ? 0 : rank / 4 - 1;
    if (rank >= 28)
        return rank == 28 ? 258 << 16 : IS_INVALID;
    return (3 + (rank < 4 ? rank : (4 + rank % 4) << extra)) << 16 | extra;
}

static meaning mean_distance(unsigned symbol)
{
    unsigned extra = symbol < 2 ? 0 : symbol / 2 - 1;
    return symbol >= 30 ? IS_INVALID : (1 + (symbol < 2 ? symbol : (2 + symbol % 2) << extra)) << 16 | extra;
}

/* False if there are more codes than their widths allow. */
static bool build_code(code *self, unsigned table_bits, const uint8_t *widths, unsigned count,
                       meaning (*mean)(unsigned))
{
    unsigned places[MOST_CODE_BITS + 2] = {0}, room = 1;
    memset(self->counts, 0, sizeof self->counts);
    for (unsigned symbol = 0; symbol < count; symbol++)
        self->counts[widths[symbol]]++;
    for (unsigned width = 1; width <= MOST_CODE_BITS; width++) {
        if (self->counts[width] > 2 * room)
            return false;
        room = 2 * room - self->counts[width];
        places[width + 1] = places[width] + self->counts[width];
    }
    for (unsigned symbol = 0; symbol < count; symbol++)
        if (widths[symbol])
            self->sorted[places[widths[symbol]]++] = mean(symbol) + widths[symbol] * 0x101U;
    /* Codes arrive with their first bit lowest, so they are counted in reverse, in a table that doubles. */
    self->table[0] = IS_SPECIAL;
    for (unsigned width = 1, reversed = 0, i = 0; width <= table_bits; width++) {
        unsigned half = 1U << (width - 1);
        memcpy(self->table + half, self->table, half * sizeof *self->table);
        for (; i < places[width]; i++) {
            self->table[reversed] = self->sorted[i];
            unsigned bit = half;
            for (; reversed & bit; bit >>= 1)
                reversed ^= bit;
            reversed |= bit;
        }
    }
    return true;
}

static meaning search_code(const code *self, uint64_t bits)
{
    const meaning *first = self->sorted;
    for (unsigned width = 1, rank = 0; width <= MOST_CODE_BITS; width++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < self->counts[width])
            return first[rank];
        rank -= self->counts[width];
        first += self->counts[width];
    }
    return IS_INVALID;
}

static inline meaning look_up(const code *self, unsigned table_bits, uint64_t bits)
{
    meaning found = self->table[bits % (1U << table_bits)];
    return __builtin_expect(found == IS_SPECIAL, 0) ? search_code(self, bits) : found;
}

static inline uint64_t take_value(bit_reader *in, meaning found)
{
    return (found >> 16) + (take(in, found & 63) >> (found >> 8 & 31));
}

/* ---- The heads of blocks ---- */

static bool build_codes(fr_inflater *self, const uint8_t *widths, unsigned letter_count, unsigned distance_count)
{
    self->is_in_codes = true;
    return build_code(&self->letters, LETTER_BITS, widths, letter_count, mean_letter) &&
           build_code(&self->distances, DISTANCE_BITS, widths + letter_count, distance_count, mean_distance);
}

static bool begin_fixed_block(fr_inflater *self)
{
    uint8_t widths[LETTER_SYMBOLS + DISTANCE_SYMBOLS];
    for (unsigned i = 0; i < sizeof widths; i++)
        widths[i] = i < 144 ? 8 : i < 256 ? 9 : i < 280 ? 7 : i < LETTER_SYMBOLS ? 8 : 5;
    return build_codes(self, widths, LETTER_SYMBOLS, DISTANCE_SYMBOLS);
}

static bool begin_dynamic_block(fr_inflater *self)
{
    static const uint8_t order[WIDTH_SYMBOLS] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t widths[LETTER_SYMBOLS + DISTANCE_SYMBOLS] = {0};
    bit_reader *in = &self->in;
    unsigned letter_count = 257 + take(in, 5);
    unsigned total = letter_count + 1 + take(in, 5);
    for (unsigned i = 0, count = 4 + take(in, 4); i < count; i++) {
        refill(in);
        widths[order[i]] = (uint8_t)take(in, 3);
    }
    if (!build_code(&self->letters, LETTER_BITS, widths, WIDTH_SYMBOLS, mean_letter))
        return false;
    for (unsigned i = 0, repeats; i < total; i += repeats) {
        if (next_whole_byte(in) > self->end)
            return false;
        refill(in);
        meaning found = look_up(&self->letters, LETTER_BITS, in->bits);
        unsigned symbol = take_value(in, found);
        repeats = symbol < 16 ? 1 : symbol < 18 ? 3 + take(in, symbol - 14) : 11 + take(in, 7);
        if (found & IS_SPECIAL || repeats > total - i || (symbol == 16 && i == 0))
            return false;
        memset(widths + i, symbol < 16 ? (int)symbol : symbol == 16 ? widths[i - 1] : 0, repeats);
    }
    return build_codes(self, widths, letter_count, total - letter_count);
}

static bool begin_stored_block(fr_inflater *self)
{
    take(&self->in, self->in.count % 8);
    uint32_t sizes = take(&self->in, 32);
    self->stored_bytes = sizes & UINT16_MAX;
    self->in = (bit_reader){.next = next_whole_byte(&self->in)};
    return self->stored_bytes == ~sizes >> 16 && (ptrdiff_t)self->stored_bytes <= self->end - self->in.next;
}

static bool begin_block(fr_inflater *self)
{
    if (self->is_last_block || self->blocks_left == 0)
        return false;
    self->blocks_left--;
    refill(&self->in);
    self->is_last_block = take(&self->in, 1);
    unsigned kind = take(&self->in, 2);
    return kind == 0   ? begin_stored_block(self)
           : kind == 1 ? begin_fixed_block(self)
                       : kind == 2 && begin_dynamic_block(self);
}

/* ---- Their content ---- */

typedef uint64_t byte_run __attribute__((vector_size(32), aligned(1), may_alias));

FR_SIMD_INLINE void copy_match(unsigned char *out, size_t distance, size_t length)
{
    /* For each short distance: what repeats that many bytes through a word, and how many whole repeats fit. */
    static const uint64_t repeaters[8] = {0,           0x0101010101010101, 0x0001000100010001, 0x0001000001000001,
                                          0x100000001, 0x10000000001,      0x1000000000001,    0x100000000000001};
    static const uint8_t steps[8] = {0, 8, 8, 6, 8, 5, 6, 7};
    const unsigned char *end = out + length;
    if (__builtin_expect(distance >= sizeof(byte_run), 1)) {
        do {
            ((byte_run *)out)[0] = ((const byte_run *)(out - distance))[0];
            ((byte_run *)out)[1] = ((const byte_run *)(out - distance))[1];
        } while ((out += 2 * sizeof(byte_run)) < end);
    } else if (distance == 1) {
        byte_run run = (byte_run){0} + out[-1] * repeaters[1];
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++)
            ((byte_run *)out)[i] = run;
    } else if (distance >= 8) {
        do
            memcpy(out, out - distance, 8);
        while ((out += 8) < end);
    } else {
        uint64_t word;
        memcpy(&word, out - distance, sizeof word);
        word = (word & ((UINT64_C(1) << 8 * distance) - 1)) * repeaters[distance];
        size_t step = steps[distance];
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, out += step)
                memcpy(out, &word, sizeof word);
        } while (out < end);
    }
}

/* Goes on to `goal` or the end of the block. */
FR_SIMD_INLINE bool decode(fr_inflater *self, const unsigned char *goal)
{
    bit_reader in = self->in;
    unsigned char *out = self->made;
    const unsigned char *window = self->window, *last = self->end + sizeof in.bits;
    refill(&in);
    /* Each code is looked up early, so that its load overlaps with a copy or a wrong guess at a branch. */
    for (meaning found = look_up(&self->letters, LETTER_BITS, in.bits); out < goal && in.next <= last;) {
        refill(&in);
        if (found & IS_LITERAL) {
            take(&in, found & 63);
            *out++ = (unsigned char)(found >> 16);
            found = look_up(&self->letters, LETTER_BITS, in.bits);
            continue;
        }
        size_t length = take_value(&in, found);
        if (found & IS_SPECIAL) {
            if ((found & ENDS_BLOCK) != ENDS_BLOCK)
                return false;
            self->is_in_codes = false;
            break;
        }
        found = look_up(&self->distances, DISTANCE_BITS, in.bits);
        size_t distance = take_value(&in, found);
        if (found & IS_SPECIAL || distance > (size_t)(out - window))
            return false;
        if (__builtin_expect(in.count < MOST_CODE_BITS, 0))
            refill(&in);
        found = look_up(&self->letters, LETTER_BITS, in.bits);
        copy_match(out, distance, length);
        out += length;
    }
    self->in = in;
    self->made = out;
    return true;
}

FR_AVX2 static bool decode_with_avx2(fr_inflater *self, const unsigned char *goal)
{
    return decode(self, goal);
}

static bool advance(fr_inflater *self, const unsigned char *goal)
{
    if (self->is_in_codes)
        return fr_has_avx2() ? decode_with_avx2(self, goal) : decode(self, goal);
    if (self->stored_bytes == 0)
        return begin_block(self);
    size_t wanted = (size_t)(goal - self->made), size = self->stored_bytes < wanted ? self->stored_bytes : wanted;
    memcpy(self->made, self->in.next, size);
    self->made += size;
    self->in.next += size;
    self->stored_bytes -= size;
    return true;
}

fr_inflater *fr_inflater_make(fr_arena *arena, const unsigned char *stream, size_t size, size_t piece_bytes)
{
    fr_inflater *self = fr_arena_array(arena, 1, sizeof *self);
    unsigned char *window = fr_arena_zeroed(arena, HISTORY_BYTES + FRESH_BYTES + piece_bytes + OVERRUN_BYTES, 1);
    if (!self || !window)
        return NULL;
    *self = (fr_inflater){.in = {.next = stream},
                          .end = stream + size,
                          .piece_bytes = piece_bytes,
                          .blocks_left = FREE_BLOCKS + size / LEAST_MEAN_BLOCK_BYTES};
    self->window = self->taken = self->made = window;
    return self;
}

const unsigned char *fr_inflater_next(fr_inflater *self)
{
    if (self->taken > self->window + HISTORY_BYTES + FRESH_BYTES) {
        size_t ahead = (size_t)(self->made - self->taken);
        memmove(self->window, self->taken - HISTORY_BYTES, HISTORY_BYTES + ahead);
        self->taken = self->window + HISTORY_BYTES;
        self->made = self->taken + ahead;
    }
    unsigned char *piece = self->taken;
    self->taken += self->piece_bytes;
    while (self->made < self->taken)
        if (!advance(self, self->taken) || next_whole_byte(&self->in) > self->end)
            return NULL;
    return piece;
}
