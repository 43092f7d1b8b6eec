#include "read/material/jpeg_blocks.h"

#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include "base/scalar.h"
#include "base/simd.h"

enum {
    MOST_CODE_BITS = 16,
    TABLE_BITS = 12,
    CHANNELS = 3,
    SIXTEEN_ZEROS = 0xf0,
    MARKER = 0xff,
    PADDING_BYTES = 512, /* More than a block can take. */
};

/* Over one or more coefficients. */
typedef struct step {
    uint8_t bits;        /* Zero if the code is invalid, or in a table if it is too long. */
    uint8_t advance;     /* Through the block's 64 places. */
    uint8_t before_last; /* The advance without the last coefficient. */
    uint8_t value_bits;  /* Those that follow the last code. */
} step;

typedef struct code {
    const JHUFF_TBL *source;
    step one[1 << TABLE_BITS], many[1 << TABLE_BITS];
} code;

typedef struct bit_reader {
    const unsigned char *next;
    uint64_t bits; /* The first is highest. */
    unsigned count;
} bit_reader;

typedef struct channel {
    const code *first_code, *other_code;
    unsigned across, down; /* Its blocks in a unit. */
    int32_t quantum;
    int16_t level; /* Of the last block. */
} channel;

/* A unit is the few blocks of each channel that cover the same pixels. */
struct fr_jpeg_blocks {
    fr_arena *arena;
    const struct jpeg_decompress_struct *jpeg;
    const code *codes[2][NUM_HUFF_TBLS];
    channel channels[CHANNELS];
    const unsigned char *rest, *file_end; /* What follows the interval between restarts that is being read. */
    unsigned char *interval, *interval_end;
    bit_reader in;
    uint32_t unit_width, unit_height, units_across, rows_read;
    size_t units_to_restart;
    int16_t (*levels)[D_MAX_BLOCKS_IN_MCU]; /* For each unit of the last row. */
};

static step make_step(unsigned width, unsigned symbol)
{
    unsigned value_bits = symbol % 16, advance = value_bits || symbol == SIXTEEN_ZEROS ? symbol / 16 + 1 : DCTSIZE2;
    return (step){(uint8_t)(width + value_bits), (uint8_t)advance, 0, (uint8_t)value_bits};
}

static step search_code(const JHUFF_TBL *source, uint64_t bits)
{
    for (unsigned width = 1, rank = 0, first = 0; width <= MOST_CODE_BITS; width++, bits <<= 1) {
        rank = 2 * rank + (unsigned)(bits >> 63);
        if (rank < source->bits[width])
            return make_step(width, source->huffval[(first + rank) % sizeof source->huffval]);
        rank -= source->bits[width];
        first += source->bits[width];
    }
    return (step){0};
}

static void join_steps(code *self)
{
    for (unsigned i = 0; i < 1 << TABLE_BITS; i++) {
        step all = self->one[i];
        while (all.bits && all.bits < TABLE_BITS && all.advance < DCTSIZE2) {
            step next = self->one[(i << all.bits) % (1 << TABLE_BITS)];
            if (!next.bits || all.bits + next.bits - next.value_bits > TABLE_BITS)
                break;
            all = (step){(uint8_t)(all.bits + next.bits), (uint8_t)(all.advance + next.advance), all.advance, 0};
        }
        self->many[i] = all;
    }
}

static const code *find_code(fr_jpeg_blocks *self, bool is_first, int number)
{
    if (number < 0 || number >= NUM_HUFF_TBLS)
        return NULL;
    const JHUFF_TBL *source = (is_first ? self->jpeg->dc_huff_tbl_ptrs : self->jpeg->ac_huff_tbl_ptrs)[number];
    if (!source || self->codes[is_first][number])
        return self->codes[is_first][number];
    code *made = fr_arena_zeroed(self->arena, 1, sizeof *made);
    if (!made)
        return NULL;
    made->source = source;
    for (unsigned width = 1, symbol = 0, at = 0; width <= TABLE_BITS; width++)
        for (unsigned i = 0; i < source->bits[width] && at < 1 << TABLE_BITS; i++) {
            step one = make_step(width, source->huffval[symbol++ % sizeof source->huffval]);
            for (unsigned end = at + (1U << (TABLE_BITS - width)); at < end; at++)
                made->one[at] = one;
        }
    if (!is_first)
        join_steps(made);
    return self->codes[is_first][number] = made;
}

/* Copies the data up to the next marker, without the zero that follows each byte that looks like one. */
static void begin_interval(fr_jpeg_blocks *self)
{
    unsigned char *out = self->interval;
    for (const unsigned char *mark; (mark = memchr(self->rest, MARKER, (size_t)(self->file_end - self->rest)));) {
        memcpy(out, self->rest, (size_t)(mark - self->rest));
        out += mark - self->rest;
        while (mark < self->file_end && *mark == MARKER)
            mark++;
        self->rest = mark + (mark < self->file_end);
        if (mark == self->file_end || *mark != 0)
            break;
        *out++ = MARKER;
    }
    memset(out, 0, PADDING_BYTES);
    self->interval_end = out;
    self->in = (bit_reader){.next = self->interval};
    self->units_to_restart = self->jpeg->restart_interval ? self->jpeg->restart_interval : SIZE_MAX;
    for (int c = 0; c < CHANNELS; c++)
        self->channels[c].level = 0;
}

/* Leaves at least 56 bits. */
static inline void refill(bit_reader *in)
{
    uint64_t word;
    memcpy(&word, in->next, sizeof word);
    in->bits |= __builtin_bswap64(word) >> in->count;
    in->next += (63 - in->count) / 8;
    in->count |= 56;
}

static inline void drop(bit_reader *in, unsigned count)
{
    in->bits <<= count;
    in->count -= count;
}

FR_SIMD_INLINE bool read_block(bit_reader *in, channel *part)
{
    refill(in);
    step first = part->first_code->one[in->bits >> (64 - TABLE_BITS)];
    if (!first.bits && !(first = search_code(part->first_code->source, in->bits)).bits)
        return false;
    int32_t range = 1 << first.value_bits, value = (int32_t)(in->bits >> (64 - first.bits)) & (range - 1);
    part->level = (int16_t)(part->level + value - (2 * value < range ? range - 1 : 0));
    drop(in, first.bits);
    const code *others = part->other_code;
    for (unsigned place = 1; place < DCTSIZE2;) {
        size_t ahead = in->bits >> (64 - TABLE_BITS); /* Enough bits are left, so this need not wait for more. */
        refill(in);
        const step *next = &others->many[ahead];
        step found;
        if (__builtin_expect(!next->bits || place + next->before_last >= DCTSIZE2, 0)) {
            found = others->one[ahead].bits ? others->one[ahead] : search_code(others->source, in->bits);
            if (!found.bits)
                return false;
            next = &found;
        }
        place += next->advance;
        drop(in, next->bits);
    }
    return true;
}

FR_SIMD_INLINE bool read_row(fr_jpeg_blocks *self)
{
    for (uint32_t unit = 0; unit < self->units_across; unit++, self->units_to_restart--) {
        if (self->units_to_restart == 0)
            begin_interval(self);
        bit_reader in = self->in;
        int16_t *level = self->levels[unit];
        for (channel *part = self->channels; part < self->channels + CHANNELS; part++)
            for (unsigned block = 0; block < part->across * part->down; block++) {
                if (!read_block(&in, part) || in.next - in.count / 8 > self->interval_end)
                    return false;
                *level++ = part->level;
            }
        self->in = in;
    }
    return true;
}

FR_AVX2 static bool read_row_with_avx2(fr_jpeg_blocks *self)
{
    return read_row(self);
}

static bool describe_channels(fr_jpeg_blocks *self)
{
    unsigned block_count = 0;
    for (int c = 0; c < CHANNELS; c++) {
        const jpeg_component_info *info = &self->jpeg->comp_info[c];
        if (self->jpeg->cur_comp_info[c] != info || info->quant_tbl_no < 0 || info->quant_tbl_no >= NUM_QUANT_TBLS)
            return false;
        const JQUANT_TBL *quanta = self->jpeg->quant_tbl_ptrs[info->quant_tbl_no];
        channel *part = &self->channels[c];
        *part = (channel){find_code(self, true, info->dc_tbl_no), find_code(self, false, info->ac_tbl_no),
                          (unsigned)info->h_samp_factor,          (unsigned)info->v_samp_factor,
                          quanta ? quanta->quantval[0] : 0,       0};
        if (!quanta || !part->first_code || !part->other_code)
            return false;
        block_count += part->across * part->down;
    }
    return block_count <= D_MAX_BLOCKS_IN_MCU;
}

fr_jpeg_blocks *fr_jpeg_blocks_make(fr_arena *arena, const struct jpeg_decompress_struct *jpeg)
{
    if (jpeg->progressive_mode || jpeg->arith_code || jpeg->data_precision != 8 || jpeg->Se != DCTSIZE2 - 1 ||
        jpeg->jpeg_color_space != JCS_YCbCr || jpeg->num_components != CHANNELS || jpeg->comps_in_scan != CHANNELS)
        return NULL;
    fr_jpeg_blocks *self = fr_arena_array(arena, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (fr_jpeg_blocks){.arena = arena,
                             .jpeg = jpeg,
                             .rest = jpeg->src->next_input_byte,
                             .file_end = jpeg->src->next_input_byte + jpeg->src->bytes_in_buffer,
                             .unit_width = DCTSIZE * (uint32_t)jpeg->max_h_samp_factor,
                             .unit_height = DCTSIZE * (uint32_t)jpeg->max_v_samp_factor};
    self->units_across = (jpeg->image_width + self->unit_width - 1) / self->unit_width;
    self->levels = fr_arena_array(arena, self->units_across, sizeof *self->levels);
    self->interval = fr_arena_array(arena, jpeg->src->bytes_in_buffer + PADDING_BYTES, 1);
    return self->levels && self->interval && describe_channels(self) ? self : NULL;
}

bool fr_jpeg_blocks_find(fr_jpeg_blocks *self, uint32_t x, uint32_t y, unsigned char color[3])
{
    for (; self->rows_read <= y / self->unit_height; self->rows_read++)
        if (fr_context_check(self->arena->context) != FR_OK ||
            !(fr_has_avx2() ? read_row_with_avx2(self) : read_row(self)))
            return false;
    const int16_t *levels = self->levels[x / self->unit_width];
    double values[CHANNELS];
    for (int c = 0; c < CHANNELS; c++) {
        const channel *part = &self->channels[c];
        unsigned column = x % self->unit_width * part->across / self->unit_width;
        unsigned row = y % self->unit_height * part->down / self->unit_height;
        values[c] = fr_clamp((double)levels[row * part->across + column] * part->quantum / DCTSIZE, -128, 127);
        levels += (size_t)part->across * part->down;
    }
    /* From luma and two chromas, as JFIF defines them. */
    double offsets[] = {1.402 * values[2], -0.344136 * values[1] - 0.714136 * values[2], 1.772 * values[1]};
    for (int k = 0; k < 3; k++)
        color[k] = (unsigned char)fr_clamp(values[0] + offsets[k] + 128.5, 0, UINT8_MAX);
    return true;
}
