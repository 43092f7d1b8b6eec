#include "write/writer.h"

static bool poll_and_write(void *user, const void *bytes, size_t size)
{
    fr_writer *writer = user;
    return fr_context_poll(writer->context, writer->done) == FR_OK &&
           writer->sink.write(writer->sink.user, bytes, size);
}

static fr_status write_format(fr_writer *writer)
{
    switch (writer->result->options.format) {
    case FR_FORMAT_GLB:
        return fr_write_glb(writer);
    case FR_FORMAT_JSON:
        return fr_write_json(writer);
    case FR_FORMAT_OBJ:
        return fr_write_obj(writer);
    default:
        return fr_write_gltf(writer);
    }
}

static fr_status write_result(fr_arena *arena, const fr_result *result, const fr_sink *sink)
{
    fr_writer writer = {.context = arena->context,
                        .arena = arena,
                        .result = result,
                        .unpacker = fr_unpacker_make(arena, result),
                        .sink = *sink,
                        .output = fr_arena_array(arena, 1, sizeof(fr_output))};
    if (!writer.output)
        return FR_ERR_MEMORY;
    fr_output_begin(writer.output, writer.context, &(fr_sink){poll_and_write, &writer});
    FR_TRY(write_format(&writer));
    return fr_output_flush(writer.output);
}

fr_status fr_result_write(const fr_result *result, const fr_call *call, const fr_sink *sink, fr_error *error)
{
    const fr_solid *solid = result->solid;
    fr_context context;
    fr_context_begin(&context, call,
                     result->arena.held_bytes + solid->arena.held_bytes + solid->model->arena.held_bytes);
    fr_arena arena = fr_arena_make(&context);
    fr_status status = write_result(&arena, result, sink);
    fr_arena_release(&arena);
    return fr_context_end(&context, status, error);
}
