#include "write/primitive.h"

#include "write/vertex_format.h"

#define CACHE_LINE_BYTES 64
#define MOST_PREFETCHED_BYTES 1024

bool fr_primitive_next(fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    uint32_t face = primitive->end_face;
    while (face < fragment->face_count && fragment->faces[face].count == 0)
        face++;
    if (face == fragment->face_count)
        return false;
    primitive->material = fragment->faces[face].material;
    primitive->first_face = face;
    primitive->triangle_count = 0;
    for (; face < fragment->face_count && fragment->faces[face].material == primitive->material; face++)
        primitive->triangle_count += fragment->faces[face].count;
    primitive->end_face = face;
    return true;
}

static inline void prefetch(const void *items, size_t bytes)
{
    for (size_t at = 0; at < bytes && at < MOST_PREFETCHED_BYTES; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)items + at);
    __asm__ volatile(""); /* Or GCC takes the function for one without effect. */
}

void fr_fragment_prefetch_faces(const fr_fragment *fragment)
{
    prefetch(fragment->faces, fragment->face_count * sizeof *fragment->faces);
}

void fr_primitive_prefetch(const fr_primitive *primitive)
{
    const fr_fragment *fragment = primitive->fragment;
    bool is_last = primitive->end_face == fragment->face_count; /* Else it is taken to be the first. */
    size_t first = is_last ? fragment->triangle_count - primitive->triangle_count : 0;
    prefetch(fragment->faces + primitive->first_face, (primitive->end_face - primitive->first_face) * sizeof(fr_face));
    prefetch(fragment->triangles + first, primitive->triangle_count * sizeof *fragment->triangles);
    prefetch(fragment->points, fragment->point_count * sizeof *fragment->points);
    if (first < fragment->shaded_triangle_count) {
        prefetch(fragment->rows, fragment->shaded_triangle_count * sizeof *fragment->rows);
        prefetch(fragment->attributes, fragment->row_count * (FR_PLAIN_STRIDE - 3) * sizeof(float));
    }
}
