/* Gives numbered vertices their positions and attributes. */
#ifndef FR_WRITE_VERTICES_H
#define FR_WRITE_VERTICES_H

#include "write/unpack.h"

/* Replaces `vertices`, going by the unpacker's `fans`, or else its `corners` and `face_ends`. */
fr_status fr_vertices_fill(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format);

#endif
