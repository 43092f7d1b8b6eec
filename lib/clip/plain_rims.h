/* Finds the caps' rims from the cell's corners alone, where each corner is covered at most once and the surface crosses
 * each edge at most once. Nearly all cells are such, and this spares them tracing their faces. */
#ifndef FR_CLIP_PLAIN_RIMS_H
#define FR_CLIP_PLAIN_RIMS_H

#include "clip/cap.h"

#define FR_PLAIN_MOST 64 /* Planes, and corners. */

/* A link is named by 4 × its vertex + its number there. It runs along the rim of the face on its left. */
typedef struct fr_plain_rims {
    uint8_t link_on[FR_PLAIN_MOST];  /* For each face that the surface does not touch: one of its links, if covered. */
    uint32_t corners[FR_PLAIN_MOST]; /* The draft's vertex at each covered corner. */
} fr_plain_rims;

/* Adds the rims to the cap edges of the faces. The caps must have only plain edges and turns, and they and
 * the draft need room for the cell. False, with nothing done, if the cell is not plain. */
bool fr_plain_rims_add(fr_plain_rims *rims, fr_caps *caps, fr_spot known);

/* Lists the draft's vertices around a covered face that the surface does not touch, and returns how many. */
size_t fr_plain_rims_list(const fr_plain_rims *rims, const fr_cell *cell, uint32_t face, uint32_t *ring);

#endif
