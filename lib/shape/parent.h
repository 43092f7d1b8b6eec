/* Makes a fragment fit to be broken again. */
#ifndef FR_SHAPE_PARENT_H
#define FR_SHAPE_PARENT_H

#include "mesh/fragment.h"

/* The same fragment with every face shaded, and without neighbours. Face f gets `materials[f]`, or keeps its material
 * if that is NULL. The copy shares the points and triangles; the rest is in `arena`. */
fr_status fr_parent_shade(fr_arena *arena, const fr_model *model, const fr_fragment *fragment,
                          const uint32_t *materials, fr_fragment *out);

/* Takes a solid that has only its arena, model and lattice, and gives it the shape of a fragment whose faces are all
 * shaded. FR_ERR_MESH if no solid has that shape. */
fr_status fr_parent_solidify(const fr_fragment *shaded, fr_solid *solid);

/* Gives the fragment its own copy of all it points to. */
fr_status fr_fragment_keep(fr_arena *arena, const fr_model *model, fr_fragment *fragment);

#endif
