/* Draws from a cloud of which too little is in the solid to be met by chance. */
#ifndef FR_PATTERN_SURVEY_H
#define FR_PATTERN_SURVEY_H

#include "pattern/cloud.h"

/* A box of the cloud's parameters. */
typedef struct fr_plot {
    fr_cloud_spot low, high;
    double bound; /* The most of the cloud's weight that it can hold. */
    double yield; /* The mean over it of the density, taken as 0 outside the solid. */
    int grain;    /* The parameter that varies along its fibres. */
} fr_plot;

typedef FR_LIST(fr_plot) fr_plot_list;

typedef struct fr_survey {
    const fr_cloud *cloud;
    fr_plot_list plots; /* Empty if the cloud misses the solid. */
    double *weights;    /* The running sum of what they hold. */
} fr_survey;

fr_status fr_survey_make(const fr_cloud *cloud, fr_arena *arena, fr_survey *survey);

/* One try, of bounded work, at a spot whose point is strictly inside the solid. There must be a plot. */
bool fr_survey_draw(const fr_survey *survey, fr_random *random, fr_cloud_spot *spot);

#endif
