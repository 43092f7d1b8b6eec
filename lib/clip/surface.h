/* Finds the part of each triangle that lies in a cell, and adds it to the skin. */
#ifndef FR_CLIP_SURFACE_H
#define FR_CLIP_SURFACE_H

#include "clip/coplanar.h"
#include "clip/cull.h"
#include "clip/skin.h"

/* Zero it, and set up the first three members as their own comments say; it can then be used any number of times. */
typedef struct fr_surface {
    fr_culler culler;
    fr_coplanar coplanar;
    fr_skin skin;
    fr_piece piece;
    fr_rings *rings;
} fr_surface;

/* Starts on another cell. */
fr_status fr_surface_begin(fr_surface *surface);

/* Takes the triangles of a node that is well behind all the cell's faces but those listed, in rising order. It is slow
 * for more than FR_CULL_FACES. */
fr_status fr_surface_add(fr_surface *surface, uint32_t node, const uint32_t *faces, size_t face_count);

#endif
