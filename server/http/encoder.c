#include "http/encoder.h"

#include <assert.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "store/blob_file.h"

/* The first client waits for the compression. On meshes, higher levels gain a few percent in several times as long. */
enum {
    BLOCK_BYTES = 256 << 10,
    GZIP_LEVEL = 4,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS, /* Adding 16 selects gzip's header. */
    GZIP_MEMORY_LEVEL = 8,
    ZSTD_LEVEL = 1,
    ZSTD_WINDOW_BITS = 20, /* RFC 9659 allows at most 23. */
};

typedef struct encoder {
    fr_sink sink;
    z_stream gzip;
    ZSTD_CCtx *zstd;
    unsigned char output[BLOCK_BYTES];
} encoder;

static bool start_gzip(encoder *self)
{
    return deflateInit2(&self->gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) ==
           Z_OK;
}

static bool start_zstd(encoder *self, uint64_t size)
{
    self->zstd = ZSTD_createCCtx();
    return self->zstd && !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_windowLog, ZSTD_WINDOW_BITS)) &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1)) &&
           !ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(self->zstd, size));
}

static bool emit(const encoder *self, size_t size)
{
    return !size || self->sink.write(self->sink.user, self->output, size);
}

static bool feed_gzip(encoder *self, const buffer *block, bool is_last)
{
    self->gzip.next_in = (Bytef *)block->bytes;
    self->gzip.avail_in = (uInt)block->size;
    int verdict;
    do {
        self->gzip.next_out = self->output;
        self->gzip.avail_out = BLOCK_BYTES;
        verdict = deflate(&self->gzip, is_last ? Z_FINISH : Z_NO_FLUSH);
        if (!emit(self, BLOCK_BYTES - self->gzip.avail_out))
            return false;
    } while (verdict == Z_OK && (is_last || self->gzip.avail_in));
    return verdict == (is_last ? Z_STREAM_END : Z_OK);
}

static bool feed_zstd(encoder *self, const buffer *block, bool is_last)
{
    ZSTD_inBuffer input = {block->bytes, block->size, 0};
    size_t unflushed;
    do {
        ZSTD_outBuffer output = {self->output, BLOCK_BYTES, 0};
        unflushed = ZSTD_compressStream2(self->zstd, &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
        if (ZSTD_isError(unflushed) || !emit(self, output.pos))
            return false;
    } while (is_last ? unflushed > 0 : input.pos < input.size);
    return true;
}

bool encode_blob(const blob *content, content_coding coding, fr_sink sink, bool (*keep_going)(void *user))
{
    assert(coding == CODING_GZIP || coding == CODING_ZSTD);
    encoder *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    self->sink = sink;
    buffer block = {0};
    bool going = coding == CODING_GZIP ? start_gzip(self) : start_zstd(self, content->size);
    bool is_last = false;
    for (uint64_t offset = 0; going && !is_last; offset += BLOCK_BYTES) {
        uint64_t left = content->size - offset;
        is_last = left <= BLOCK_BYTES;
        block.size = 0;
        going = keep_going(sink.user) &&
                blob_read(content, offset, is_last ? left : BLOCK_BYTES, &block, &(problem){0}) &&
                (coding == CODING_GZIP ? feed_gzip : feed_zstd)(self, &block, is_last);
    }
    buffer_free(&block);
    deflateEnd(&self->gzip);
    ZSTD_freeCCtx(self->zstd);
    free(self);
    return going;
}
