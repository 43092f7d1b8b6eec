/* Adds pieces of the solid's triangles to the draft, and their edges on the cell's faces to the caps. */
#ifndef FR_CLIP_SKIN_H
#define FR_CLIP_SKIN_H

#include "clip/cap.h"
#include "clip/corners.h"
#include "clip/ring.h"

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

/* Adds those that are known. */
fr_status fr_skin_add_rings(fr_skin *skin, const fr_rings *rings);

/* Any piece of which something is left. */
fr_status fr_skin_add_piece(fr_skin *skin, const fr_triangle *triangle, const fr_piece *piece);

#endif
