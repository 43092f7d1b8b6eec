/* The parts of a fragment that are drawn with one material each. */
#ifndef FR_WRITE_PRIMITIVE_H
#define FR_WRITE_PRIMITIVE_H

#include "write/material.h"

/* A run of a fragment's faces with one material. */
typedef struct fr_primitive {
    const fr_fragment *fragment;
    uint32_t material;
    uint32_t first_face, end_face;
    uint32_t triangle_count;
} fr_primitive;

/* Steps to the next primitive; false after the last. Start from one that is zero but for its fragment. */
bool fr_primitive_next(fr_primitive *primitive);

/* Where its material is in the result's list. */
static inline size_t fr_primitive_material(const fr_palette *palette, const fr_primitive *primitive)
{
    return fr_palette_index(palette, primitive->fragment, primitive->material);
}

/* Fragments lie scattered in memory, so a loop over them asks for the start of a later one in good time. */
void fr_primitive_prefetch(const fr_primitive *primitive);
void fr_fragment_prefetch_faces(const fr_fragment *fragment);

static inline const fr_face *fr_primitive_faces(const fr_primitive *primitive)
{
    return primitive->fragment->faces + primitive->first_face;
}

static inline size_t fr_primitive_face_count(const fr_primitive *primitive)
{
    return primitive->end_face - primitive->first_face;
}

/* If its faces are fans. */
static inline uint32_t fr_primitive_fan_vertices(const fr_primitive *primitive)
{
    return primitive->triangle_count + 2 * (uint32_t)fr_primitive_face_count(primitive);
}

#endif
