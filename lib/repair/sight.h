/* Finds out by rays how patches would change what is seen of the source. */
#ifndef FR_REPAIR_SIGHT_H
#define FR_REPAIR_SIGHT_H

#include "repair/closing.h"

/* Areas of the patches, each weighed by the share of its lines of sight from outside that end in that way. Buried
 * patches, and those that hide only faces which are never drawn, count in none. */
typedef struct fr_sight {
    double covering; /* On the front of a face. */
    double hollow;   /* On a back that is drawn and meant to be seen. */
    double jutting;  /* On nothing. */
    double crossing; /* Not a line of sight: the patch lies on its part, or has passed through it. */
} fr_sight;

/* Looks at a run of one part's patches, from `sample_count` places on them. `crossing` stays 0 unless it is sought. */
fr_status fr_sight_take(fr_closing *work, uint32_t part, fr_run patches, uint32_t sample_count, bool seeks_crossing,
                        fr_sight *sight);

#endif
