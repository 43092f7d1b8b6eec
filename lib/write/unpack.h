/* Turns fragments into the indexed vertices that every format stores. */
#ifndef FR_WRITE_UNPACK_H
#define FR_WRITE_UNPACK_H

#include "write/cut_mapping.h"
#include "write/fans.h"
#include "write/primitive.h"
#include "write/vertex_format.h"

typedef struct fr_unpacker {
    fr_arena *arena;
    const fr_solid *solid;
    const fr_palette *palette;
    fr_cut_mapping cuts; /* Of the fragment last unpacked. */
    fr_point pivot;      /* That positions are measured from. */
    bool shares_pivot;   /* If not, it follows the fragment. */
    /* Each vertex ever made has a serial number, and a slot holds the last one made of a point or a row. Old numbers
     * are told by being low, so slots need no clearing. */
    FR_LIST(uint64_t) slots;
    uint64_t next_serial;
    fr_fans fans;                /* Of the primitive last numbered. Then it has no `face_ends`. */
    FR_LIST(uint32_t) corners;   /* For each vertex, the first corner that uses it: 3 × triangle + 0, 1 or 2. */
    FR_LIST(uint32_t) face_ends; /* For each face of the primitive, the number of vertices up to its end. */
    FR_LIST(uint32_t) indices;
    FR_LIST(float) vertices;
} fr_unpacker;

fr_unpacker fr_unpacker_make(fr_arena *arena, const fr_result *result, const fr_palette *palette);

/* Numbers the primitive's vertices, replacing `indices` and `corners`. Corners share a vertex if they have the same
 * point in a flat face (in a fan, if they are also neighbours), or the same row in shaded ones. */
fr_status fr_unpack_indices(fr_unpacker *unpacker, const fr_primitive *primitive);

/* As fr_unpack_indices, and replaces `vertices` too. */
fr_status fr_unpack_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, const fr_vertex_format *format);

/* What numbering found, so that it need not be done again. A primitive that is too large has only its count. */
typedef struct fr_numbered {
    fr_fans fans;
    const uint16_t *indices; /* Unless it is fans. `corners` and `face_ends` follow. */
    uint32_t vertex_count;
} fr_numbered;

/* Finds the bounds of the primitive's positions and numbers it. With `is_kept`, the numbering is kept in the arena. */
fr_status fr_unpack_measure(fr_unpacker *unpacker, const fr_primitive *primitive, bool is_kept, fr_numbered *kept,
                            float low[3], float high[3]);

/* After these, only `vertices` or only `indices` are valid. */
fr_status fr_unpack_kept_vertices(fr_unpacker *unpacker, const fr_primitive *primitive, fr_numbered kept,
                                  const fr_vertex_format *format);
fr_status fr_unpack_fan_indices(fr_unpacker *unpacker, const fr_primitive *primitive, fr_fans fans);

/* Exact, as the lattice promises. */
static inline float fr_stored_coordinate(int32_t coordinate, int32_t pivot, double step)
{
    return (float)((coordinate - pivot) * step);
}

/* The fragment's point that a vertex just numbered lies at. */
static inline uint32_t fr_unpack_point(const fr_unpacker *unpacker, const fr_fragment *fragment, size_t vertex)
{
    _Static_assert(sizeof(fr_corners) == 3 * sizeof(uint32_t), "A fragment's corners are consecutive");
    return ((const uint32_t *)fragment->triangles)[unpacker->corners.items[vertex]];
}

#endif
