/* Clips one triangle by planes, in its own barycentric coordinates.
 *
 * A plane is a line there, given by its heights at the triangle's three corners, and a vertex is where two lines meet.
 * So no point is ever computed from an earlier cut, and each sign is that of a 3 × 3 determinant of 53-bit integers. */
#ifndef FR_CLIP_PIECE_H
#define FR_CLIP_PIECE_H

#include "base/arena.h"

/* Line k below this is the triangle's own edge opposite corner k. */
#define FR_FIRST_PLANE_LINE 3

typedef struct fr_line {
    double heights[3]; /* Whole numbers; positive is outside. */
    uint32_t face;     /* Of the cell. */
} fr_line;

typedef struct fr_piece_vertex {
    double weights[3]; /* Not negative and not normalised, each right to its last few bits. */
    uint32_t lines[2]; /* Those that made it. */
    uint32_t leaving;  /* The line of the edge to the next vertex. */
    int side;          /* Of the latest line. */
} fr_piece_vertex;

/* Zero it once; it can then be used for any number of triangles. */
typedef struct fr_piece {
    FR_LIST(fr_line) lines;
    FR_LIST(fr_piece_vertex) space;
    fr_piece_vertex *vertices; /* Counter-clockwise; none if nothing is left. */
    uint32_t count;
    bool tied; /* Whether a vertex may lie on lines other than those that made it. */
} fr_piece;

/* Makes room for this many planes. The caller then puts them in `lines`, from FR_FIRST_PLANE_LINE on. */
fr_status fr_piece_reserve(fr_piece *piece, fr_arena *arena, size_t plane_count);

/* Clips by each plane in turn. Vertices are made only between strictly opposite signs. */
void fr_piece_clip(fr_piece *piece);

/* The weights of the point where two lines meet, which must be in the triangle. */
void fr_lines_meet(const fr_line *a, const fr_line *b, double weights[3]);

/* The exact side of a line that a vertex is on: -1, 0 or 1. */
int fr_piece_side(const fr_piece *piece, const fr_piece_vertex *vertex, uint32_t line);

#endif
