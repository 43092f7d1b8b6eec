/* glTF's two containers: one JSON text with its buffer in base64, and GLB. */
#include "write/base64.h"
#include "write/gltf_document.h"

/* A GLB is a header, a chunk of JSON and a chunk of binary data. Each tag is four letters. */
enum {
    GLB_TAG = 0x46546c67,
    GLB_JSON_TAG = 0x4e4f534a,
    GLB_BINARY_TAG = 0x004e4942
};
enum {
    GLB_VERSION = 2,
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8
};

/* The shares of the work that are done after each phase. */
#define PLANNED 0.15
#define DOCUMENT_WRITTEN 0.5

typedef struct counter {
    fr_context *context;
    uint64_t bytes;
} counter;

static fr_status plan(fr_writer *writer, fr_gltf_buffer *buffer)
{
    fr_context_phase(writer->context, PLANNED);
    FR_TRY(fr_gltf_buffer_plan(writer, buffer));
    fr_context_phase(writer->context, DOCUMENT_WRITTEN);
    return FR_OK;
}

/* Leaves the buffer's object and its array open. */
static void begin_buffers(const fr_gltf_buffer *buffer, fr_output *output)
{
    fr_output_labelled(output, ",\"buffers\":[{\"byteLength\":", buffer->bytes);
}

static fr_status write_base64_buffer(fr_writer *writer, const fr_gltf_buffer *buffer)
{
    fr_output *binary = fr_arena_array(writer->arena, 1, sizeof *binary);
    if (!binary)
        return FR_ERR_MEMORY;
    begin_buffers(buffer, writer->output);
    fr_output_text(writer->output, ",\"uri\":\"data:application/octet-stream;base64,");
    fr_base64 encoder;
    fr_sink sink = fr_base64_begin(&encoder, writer->output);
    fr_output_begin(binary, writer->context, &sink);
    fr_context_phase(writer->context, 1);
    FR_TRY(fr_gltf_buffer_write(writer, buffer, binary));
    FR_TRY(fr_output_flush(binary));
    fr_base64_end(&encoder);
    fr_output_text(writer->output, "\"}]");
    return FR_OK;
}

fr_status fr_write_gltf(fr_writer *writer)
{
    fr_gltf_buffer buffer;
    FR_TRY(plan(writer, &buffer));
    fr_gltf_document_begin(writer->result, &buffer, writer->output);
    if (buffer.bytes > 0)
        FR_TRY(write_base64_buffer(writer, &buffer));
    fr_output_text(writer->output, "}\n");
    return FR_OK;
}

static void write_glb_document(const fr_result *result, const fr_gltf_buffer *buffer, fr_output *output)
{
    fr_gltf_document_begin(result, buffer, output);
    if (buffer->bytes > 0) {
        begin_buffers(buffer, output);
        fr_output_text(output, "}]");
    }
    fr_output_char(output, '}');
}

static bool count_bytes(void *user, const void *bytes, size_t size)
{
    (void)bytes;
    counter *count = user;
    count->bytes += size;
    return fr_context_poll(count->context, 0) == FR_OK;
}

/* The document is a quarter of a large result, so it is made twice rather than held. */
static fr_status measure_glb_document(fr_writer *writer, const fr_gltf_buffer *buffer, uint64_t *bytes)
{
    fr_output *output = fr_arena_array(writer->arena, 1, sizeof *output);
    if (!output)
        return FR_ERR_MEMORY;
    counter count = {writer->context, 0};
    fr_output_begin(output, writer->context, &(fr_sink){count_bytes, &count});
    write_glb_document(writer->result, buffer, output);
    FR_TRY(fr_output_flush(output));
    *bytes = count.bytes;
    return FR_OK;
}

fr_status fr_write_glb(fr_writer *writer)
{
    fr_gltf_buffer buffer;
    uint64_t text_bytes = 0;
    FR_TRY(plan(writer, &buffer));
    FR_TRY(measure_glb_document(writer, &buffer, &text_bytes));
    uint64_t padded_bytes = (text_bytes + 3) / 4 * 4, total = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES + padded_bytes;
    if (buffer.bytes > 0)
        total += GLB_CHUNK_HEADER_BYTES + buffer.bytes;
    if (total > UINT32_MAX)
        return fr_fail_parameter(writer->context, FR_ERR_JOB, "result_too_large", "format",
                                 "The result takes %llu bytes, but a GLB holds less than 4 GiB. Ask for fewer "
                                 "fragments or for another format.",
                                 (unsigned long long)total);

    uint32_t header[] = {GLB_TAG, GLB_VERSION, (uint32_t)total, (uint32_t)padded_bytes, GLB_JSON_TAG};
    fr_output_bytes(writer->output, header, sizeof header);
    write_glb_document(writer->result, &buffer, writer->output);
    fr_output_bytes(writer->output, "   ", padded_bytes - text_bytes);
    if (buffer.bytes == 0)
        return FR_OK;
    uint32_t chunk_header[] = {(uint32_t)buffer.bytes, GLB_BINARY_TAG};
    fr_output_bytes(writer->output, chunk_header, sizeof chunk_header);
    fr_context_phase(writer->context, 1);
    return fr_gltf_buffer_write(writer, &buffer, writer->output);
}
