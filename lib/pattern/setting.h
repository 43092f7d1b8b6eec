/* What every maker of sites or cells works from. */
#ifndef FR_PATTERN_SETTING_H
#define FR_PATTERN_SETTING_H

#include "cell/cell.h"
#include "recipe/options.h"

typedef struct fr_setting {
    fr_arena *arena; /* For sites and warnings, which outlive the cells. */
    fr_warning_list *warnings;
    const fr_solid *solid;
    const fr_options *options; /* With every default filled in. */

    /* A right-handed basis of unit vectors whose last is `axis`. Along x, y or z, so are the other two. */
    fr_frame basis;
    bool flat; /* Whether cells run through the solid along `axis`, so that distances are measured across it. */
} fr_setting;

#endif
