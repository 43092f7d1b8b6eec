/* Most primitives are a few flat faces, each a fan of triangles about its first corner. These are written from the
 * smallest to the largest, so their indices depend only on how many there are of each size. */
#ifndef FR_WRITE_FANS_H
#define FR_WRITE_FANS_H

#include "mesh/fragment.h"

#define FR_MOST_FANS 64

/* Four bits for each number of triangles from 1 to 16, which count the fans that have it. */
typedef uint64_t fr_fans;

/* Zero unless the faces are such fans, and few enough. */
fr_fans fr_fans_find(const fr_fragment *fragment, const fr_face *faces, size_t count);

/* Lists the faces as they are written. */
void fr_fans_order(fr_fans fans, const fr_face *faces, size_t count, const fr_face *order[FR_MOST_FANS]);

/* A fan's vertices are its first two corners, and then the last of each triangle. */
void fr_fans_index(fr_fans fans, uint32_t *indices);

#endif
