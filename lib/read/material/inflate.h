/* Inflates a DEFLATE stream (RFC 1951) a little at a time. libdeflate can only fill a buffer with all of it, which
 * costs more than the decoding, and zlib is several times as slow on the long runs of an image. */
#ifndef FR_READ_MATERIAL_INFLATE_H
#define FR_READ_MATERIAL_INFLATE_H

#include "base/arena.h"

#define FR_INFLATE_PADDING 64 /* Bytes that may be read after a stream. */

typedef struct fr_inflater fr_inflater;

/* The stream will be taken in pieces of `piece_bytes`. NULL if there is no memory. */
fr_inflater *fr_inflater_make(fr_arena *arena, const unsigned char *stream, size_t size, size_t piece_bytes);

/* The next piece, which lasts until the next call and may be read FR_INFLATE_PADDING bytes too far. NULL if the stream
 * has ended or is damaged, or has so many small blocks that their tables would take long to build. */
const unsigned char *fr_inflater_next(fr_inflater *self);

#endif
