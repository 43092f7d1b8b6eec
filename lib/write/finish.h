/* Finishes: our own tileable colour and normal maps for cut faces. */
#ifndef FR_WRITE_FINISH_H
#define FR_WRITE_FINISH_H

#include "mesh/model.h"
#include "mesh/options.h"

typedef struct fr_finish_maps {
    fr_image color, normal; /* PNG files with the same bytes on every machine. Wood's fibres run along u. */
    double mean[3];         /* Of the colour map, linear. */
} fr_finish_maps;

/* For any finish but none. */
fr_status fr_finish_draw(fr_arena *arena, fr_finish finish, fr_finish_maps *out);

/* Turns the linear colour of a weathered surface into that of a fresh break. */
void fr_finish_freshen(fr_finish finish, double color[3]);

#endif
