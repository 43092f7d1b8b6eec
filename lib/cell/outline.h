/* The faces, edges and corners of a finished cell. Vertices that coincide are one corner, named by the lowest of them,
 * and planes that only touch the cell have no face. */
#ifndef FR_CELL_OUTLINE_H
#define FR_CELL_OUTLINE_H

#include "cell/cell.h"

typedef struct fr_outline_face {
    fr_plane plane;
    uint32_t first, count; /* Its edges, counter-clockwise seen from outside. */
} fr_outline_face;

/* One face's side of an edge. */
typedef struct fr_outline_edge {
    uint32_t corner; /* Where it starts. */
    uint32_t face, next;
    uint32_t twin; /* The other face's side. Set by fr_outline_link. */
} fr_outline_edge;

/* Zero it once; it takes its memory from the cell's arena. */
typedef struct fr_outline {
    const fr_cell *cell;
    FR_LIST(fr_outline_face) faces;
    FR_LIST(fr_outline_edge) edges;
    FR_LIST(uint32_t) corner_of_vertex;
    FR_LIST(uint32_t) link_of_plane, next_links, edge_of_link;
    fr_bounds bounds; /* A little larger than the cell. */
    bool is_listed, is_traced, is_linked;
} fr_outline;

/* Sets only `cell` and `bounds`. The cell must not be empty. */
void fr_outline_begin(fr_outline *outline, const fr_cell *cell);

/* Each of these does nothing a second time. This one finds the planes of the faces, and makes room for the rest. */
fr_status fr_outline_list(fr_outline *outline);

/* Finds the edges of the listed faces. */
void fr_outline_trace(fr_outline *outline);

/* Traces and pairs the edges. The two searches below need it. */
void fr_outline_link(fr_outline *outline);

/* The edge of `face` that borders `other`, or FR_NONE. */
uint32_t fr_outline_edge_between(const fr_outline *outline, uint32_t face, uint32_t other);

/* The edge of `face` that starts at its corner with both other faces, or FR_NONE. */
uint32_t fr_outline_edge_from(const fr_outline *outline, uint32_t face, uint32_t other, uint32_t third);

#endif
