/* Fits a preset's values to a mesh, and to the parameters given beside it. */
#ifndef FR_RECIPE_TAILOR_H
#define FR_RECIPE_TAILOR_H

#include "recipe/table.h"

/* What a preset needs to know of a solid. */
typedef struct fr_measures {
    fr_vec3 size;  /* Of its bounds. */
    fr_vec3 front; /* Where a blow along `axis` lands. */
    double volume, area;
    size_t bodies;
} fr_measures;

/* Sets each of the preset's values that was not given, that the pattern takes and that breaks no rule. */
void fr_preset_apply(fr_options *options, const fr_measures *measures);

/* Whether a preset turns `count` into the pattern's own parameters. */
bool fr_preset_takes_count(const fr_options *options);

#endif
