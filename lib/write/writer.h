/* What the formats share while a result is written. */
#ifndef FR_WRITE_WRITER_H
#define FR_WRITE_WRITER_H

#include "base/output.h"
#include "write/unpack.h"

typedef struct fr_writer {
    fr_context *context;
    fr_arena *arena;
    const fr_result *result;
    fr_unpacker unpacker;
    fr_sink sink;      /* The caller's. */
    fr_output *output; /* Polls before each block that it hands to `sink`, so loops need only heed its status. */
    double done;       /* The share of the current phase. */
} fr_writer;

fr_status fr_write_gltf(fr_writer *writer);
fr_status fr_write_glb(fr_writer *writer);
fr_status fr_write_json(fr_writer *writer);
fr_status fr_write_obj(fr_writer *writer);

/* The one item of "fragments" that the merged layout has. */
fr_status fr_write_json_merged(fr_writer *writer);

#endif
