/* Compresses a blob a block at a time, in memory that does not grow with its size. */
#ifndef SERVER_HTTP_ENCODER_H
#define SERVER_HTTP_ENCODER_H

#include "http/coding.h"

/* Gives the whole of `content` to `sink` as one gzip member or zstd frame. `keep_going` is asked before each block,
 * with the sink's `user`. Returns false if that or the sink says so, or if reading fails or memory is short. */
bool encode_blob(const blob *content, content_coding coding, fr_sink sink, bool (*keep_going)(void *user));

#endif
