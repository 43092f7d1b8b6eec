/* Adds the part of a triangle that lies in a cell to the draft, and its edges on the cell's faces to the caps. */
#ifndef FR_CLIP_SURFACE_H
#define FR_CLIP_SURFACE_H

#include "clip/cap.h"
#include "clip/graze.h"
#include "clip/sieve.h"

/* A point of the solid as the draft has it, with the row that it was last used with. */
typedef struct fr_kept_corner {
    uint32_t source_point, source_row, material;
    uint32_t vertex, point, row; /* In the draft. */
} fr_kept_corner;

/* Zero it and set `caps`, the grazes' reach and the sieve; it can then be used any number of times. */
typedef struct fr_surface {
    fr_caps *caps;
    fr_grazes grazes;
    fr_sieve sieve;
    fr_piece piece;
    FR_LIST(fr_contact) contacts;
    FR_LIST(uint32_t) rows;
    FR_LIST(fr_kept_corner) corners; /* Of the current body. */
    uint32_t *corner_of_point;       /* Hints, each true only if the corner agrees. */
} fr_surface;

/* Starts on another cell. */
fr_status fr_surface_begin(fr_surface *surface);

/* Starts on another body, with an empty draft. */
fr_status fr_surface_begin_body(fr_surface *surface);

/* Takes the triangles of a node that is well behind all the cell's faces but those listed, in rising order. It is slow
 * for more than FR_SIEVE_FACES. */
fr_status fr_surface_add(fr_surface *surface, uint32_t node, const uint32_t *faces, size_t face_count);

#endif
