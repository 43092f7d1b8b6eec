/* The maps that cut faces have beyond the model's own: side files, finishes, and those of a spare material. */
#ifndef FR_WRITE_INTERIOR_MAPS_H
#define FR_WRITE_INTERIOR_MAPS_H

#include "write/material.h"

/* Finds the images of `interior_texture` and `interior_normal`, or refuses one that was not sent or is of another
 * kind. One that is not asked for has no bytes. */
fr_status fr_interior_images_find(fr_context *context, const fr_model *model, const fr_options *options,
                                  fr_image *color, fr_image *normal);

/* Gives the interiors their maps, and the palette a copy of its model that also lists those. Until then an interior's
 * colour is its mean, and afterwards the factor of its map. */
fr_status fr_palette_add_maps(fr_arena *arena, fr_palette *palette);

#endif
