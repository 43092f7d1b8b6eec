/* The checks that every job makes of its own fragments. */
#ifndef FR_CLIP_CHECK_H
#define FR_CLIP_CHECK_H

#include "mesh/fragment.h"

/* Fails unless every directed edge of the fragment has its opposite. */
fr_status fr_check_closed(fr_context *context, const fr_fragment *fragment);

/* Fails unless `volume` is the solid's, but for `slack`. */
fr_status fr_check_volume(fr_context *context, const fr_solid *solid, double volume, double slack);

#endif
