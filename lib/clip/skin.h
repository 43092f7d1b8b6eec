/* Adds pieces of the solid's triangles to the draft, and their edges on the cell's faces to the caps. */
#ifndef FR_CLIP_SKIN_H
#define FR_CLIP_SKIN_H

#include "clip/cap.h"
#include "clip/corners.h"
#include "clip/piece.h"

/* Zero it and set `caps`; it can then be used any number of times. */
typedef struct fr_skin {
    fr_caps *caps;
    struct fr_skin_batch *batch;
    FR_LIST(fr_contact) contacts;
    FR_LIST(uint32_t) rows;
    fr_corner_cache corners; /* It also takes the triangles that touch no face. */
} fr_skin;

/* Starts on another body, or another cell, with an empty draft. */
fr_status fr_skin_begin_body(fr_skin *skin);

/* The draft and the caps lack some of what was added until this is called. */
fr_status fr_skin_end_body(fr_skin *skin);

/* The usual piece of a dense mesh: one face crosses the triangle, and passes through no corner. */
fr_status fr_skin_add_split(fr_skin *skin, const fr_triangle *triangle, const fr_line *line);

/* A piece without ties, of which something is left. */
fr_status fr_skin_add_ring(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece, const fr_ring *ring);

/* Any piece of which something is left. */
fr_status fr_skin_add_piece(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece);

#endif
