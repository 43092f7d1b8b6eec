/* Shapes the patches that would close each part. */
#ifndef FR_REPAIR_PATCH_H
#define FR_REPAIR_PATCH_H

#include "repair/closing.h"

/* Sets `patches` and `facets`, and counts them into the parts' measures. The solid stays as it is. */
fr_status fr_patches_shape(fr_closing *work);

/* Points outward, and is as long as twice the area. */
fr_vec3 fr_facet_normal(const fr_solid *solid, fr_facet facet);

#endif
