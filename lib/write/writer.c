#include "write/writer.h"

#include "base/parallel.h"
#include "mesh/format.h"
#include "write/interior_maps.h"

static bool poll_and_write(void *user, const void *bytes, size_t size)
{
    fr_writer *writer = user;
    return fr_context_poll(writer->context, fmin(writer->done, 1)) == FR_OK &&
           writer->sink.write(writer->sink.user, bytes, size);
}

#define WRITER_OF(extra, NAME, name, media_type, holds) [FR_FORMAT_##NAME] = fr_write_##name,
static fr_status (*const writers[])(fr_writer *) = {FR_FORMATS(WRITER_OF, )};

static fr_status write_result(fr_lane *lanes, const fr_result *result, const fr_sink *sink)
{
    fr_writer writer = fr_writer_for_lane(lanes, 0, result);
    writer.sink = *sink;
    writer.output = fr_arena_array(writer.arena, 1, sizeof(fr_output));
    if (!writer.output)
        return FR_ERR_MEMORY;
    fr_output_begin(writer.output, writer.context, &(fr_sink){poll_and_write, &writer});
    FR_TRY(writers[result->options.format](&writer));
    assert(writer.output->nesting == 1);
    return fr_output_flush(writer.output);
}

static fr_status write_with_lanes(fr_arena *arena, const fr_result *result, const fr_sink *sink)
{
    fr_palette palette;
    FR_TRY(fr_palette_make(arena, result, &palette));
    if (!(FR_FORMATS_WITHOUT(FR_HOLDS_MATERIALS) >> result->options.format & 1))
        FR_TRY(fr_palette_add_maps(arena, &palette));
    unsigned count = fr_parallel_lanes(arena->context);
    fr_lane *lanes = fr_arena_zeroed(arena, count, sizeof *lanes);
    if (!lanes)
        return FR_ERR_MEMORY;
    for (unsigned i = 0; i < count; i++) {
        lanes[i].arena = fr_arena_make(arena->context);
        lanes[i].unpacker = fr_unpacker_make(&lanes[i].arena, result, &palette);
    }
    fr_status status = write_result(lanes, result, sink);
    for (unsigned i = 0; i < count; i++)
        fr_arena_release(&lanes[i].arena);
    return status;
}

fr_status fr_result_write(const fr_result *result, const fr_call *call, const fr_sink *sink, fr_error *error)
{
    const fr_solid *solid = result->solid;
    fr_context context;
    fr_context_begin(&context, call, result->arena.held_bytes + fr_solid_held_bytes(solid));
    fr_arena arena = fr_arena_make(&context);
    fr_status status = write_with_lanes(&arena, result, sink);
    fr_arena_release(&arena);
    return fr_context_end(&context, status, error);
}
