#include "write/measured.h"

#include <libdeflate.h>

#define MOST_HELD_BYTES (4 << 20)

fr_status fr_write_redirected(fr_writer *writer, fr_text_maker make, void *user, const fr_sink *sink)
{
    fr_output *usual = writer->output, *aside = fr_arena_array(writer->arena, 1, sizeof *aside);
    if (!aside)
        return FR_ERR_MEMORY;
    fr_output_begin(aside, writer->context, sink);
    writer->output = aside;
    fr_status status = make(writer, user);
    writer->output = usual;
    return status == FR_OK ? fr_output_flush(aside) : status;
}

static bool hold_block(void *user, const void *bytes, size_t size)
{
    fr_measured *text = user;
    text->bytes += size;
    if (text->crc)
        *text->crc = libdeflate_crc32(*text->crc, bytes, size);
    if (text->bytes <= MOST_HELD_BYTES) {
        fr_text_block block = {fr_arena_copy(&text->arena, bytes, size, 1), size};
        if (!block.bytes || !fr_list_push(&text->arena, &text->blocks, block))
            return false;
    }
    return fr_context_check(text->arena.context) == FR_OK;
}

fr_status fr_measure(fr_writer *writer, fr_measured *text)
{
    return fr_write_redirected(writer, text->make, text->user, &(fr_sink){hold_block, text});
}

fr_status fr_measured_write(fr_writer *writer, const fr_measured *text)
{
    if (text->bytes > MOST_HELD_BYTES)
        return text->make(writer, text->user);
    for (size_t i = 0; i < text->blocks.count; i++)
        fr_output_bytes(writer->output, text->blocks.items[i].bytes, text->blocks.items[i].size);
    return writer->output->status;
}
