/* Sorts out, in floats and four faces at a time, the triangles that are plainly inside or outside a cell. The margin
 * covers all rounding, so it never decides otherwise than the exact tests would. */
#ifndef FR_CLIP_SIEVE_H
#define FR_CLIP_SIEVE_H

#include "cell/outline.h"

#define FR_SIEVE_TRIANGLES 32
#define FR_SIEVE_FACES 8

/* Sets of triangles, with a bit for each. Every triangle is in one of the first two, or outside the cell. */
typedef struct fr_sieved {
    uint32_t inside, doubtful;
    uint32_t near[FR_SIEVE_FACES]; /* For each listed face, those that are not plainly behind it. */
} fr_sieved;

/* `bands` has, for each face of the outline, the height within which a triangle may graze it. */
fr_sieved fr_sieve(const fr_outline *outline, const double *bands, const uint32_t *faces, size_t face_count,
                   const fr_point *points, const fr_triangle *triangles, uint32_t count);

#endif
