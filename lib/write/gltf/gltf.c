/* glTF's two containers: one JSON text with its buffer in base64, and GLB. */
#include "write/gltf/gltf.h"

#include "write/base64.h"
#include "write/measured.h"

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
    fr_json_begin_array(output, "buffers");
    fr_json_begin_object(output, NULL);
    fr_json_put_integer(output, "byteLength", buffer->bytes);
}

static fr_status write_buffer(fr_writer *writer, void *buffer)
{
    return fr_gltf_buffer_write(writer, buffer);
}

static fr_status write_base64_buffer(fr_writer *writer, fr_gltf_buffer *buffer)
{
    begin_buffers(buffer, writer->output);
    fr_json_put_raw(writer->output, "uri", "\"data:application/octet-stream;base64,");
    fr_base64 encoder;
    fr_sink sink = fr_base64_begin(&encoder, writer->output);
    fr_context_phase(writer->context, 1);
    FR_TRY(fr_write_redirected(writer, write_buffer, buffer, &sink));
    fr_base64_end(&encoder);
    fr_output_char(writer->output, '"');
    fr_json_end_many(writer->output, 2);
    return FR_OK;
}

fr_status fr_write_gltf(fr_writer *writer)
{
    fr_gltf_buffer buffer;
    FR_TRY(plan(writer, &buffer));
    FR_TRY(fr_gltf_document_begin(writer, &buffer));
    if (buffer.bytes > 0)
        FR_TRY(write_base64_buffer(writer, &buffer));
    fr_json_end(writer->output);
    fr_output_char(writer->output, '\n');
    return FR_OK;
}

static fr_status write_glb_document(fr_writer *writer, void *user)
{
    const fr_gltf_buffer *buffer = user;
    FR_TRY(fr_gltf_document_begin(writer, buffer));
    if (buffer->bytes > 0) {
        begin_buffers(buffer, writer->output);
        fr_json_end_many(writer->output, 2);
    }
    fr_json_end(writer->output);
    return FR_OK;
}

/* All that comes before the binary chunk. */
static fr_status write_glb_text(fr_writer *writer, const fr_gltf_buffer *buffer, fr_measured *text)
{
    FR_TRY(fr_measure(writer, text));
    uint64_t padded_bytes = fr_gltf_padded(text->bytes);
    uint64_t total = GLB_HEADER_BYTES + GLB_CHUNK_HEADER_BYTES + padded_bytes;
    if (buffer->bytes > 0)
        total += GLB_CHUNK_HEADER_BYTES + buffer->bytes;
    if (total > UINT32_MAX)
        return fr_fail_parameter(writer->context, FR_ERR_JOB, "result_too_large", "format",
                                 "The result takes %llu bytes, but a GLB holds less than 4 GiB. Ask for fewer "
                                 "fragments or for another format.",
                                 (unsigned long long)total);

    uint32_t header[] = {GLB_TAG, GLB_VERSION, (uint32_t)total, (uint32_t)padded_bytes, GLB_JSON_TAG};
    fr_output_bytes(writer->output, header, sizeof header);
    FR_TRY(fr_measured_write(writer, text));
    fr_output_bytes(writer->output, "   ", padded_bytes - text->bytes);
    return FR_OK;
}

fr_status fr_write_glb(fr_writer *writer)
{
    fr_gltf_buffer buffer;
    FR_TRY(plan(writer, &buffer));
    fr_measured text = {.arena = fr_arena_make(writer->context), .make = write_glb_document, .user = &buffer};
    fr_status status = write_glb_text(writer, &buffer, &text);
    fr_arena_release(&text.arena);
    FR_TRY(status);
    if (buffer.bytes == 0)
        return FR_OK;
    uint32_t chunk_header[] = {(uint32_t)buffer.bytes, GLB_BINARY_TAG};
    fr_output_bytes(writer->output, chunk_header, sizeof chunk_header);
    fr_context_phase(writer->context, 1);
    return fr_gltf_buffer_write(writer, &buffer);
}
