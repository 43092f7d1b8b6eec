/* Lets another thread make a GLB's vertices from the fragments of each cell, while later cells are still being cut. */
#ifndef FR_WRITE_GLTF_FORECAST_H
#define FR_WRITE_GLTF_FORECAST_H

#include "clip/clip.h"
#include "mesh/result.h"

/* It lives as long as the cut. */
typedef struct fr_forecaster {
    fr_watcher watcher;
    const fr_result *result;
    fr_forecast_taker take;
    fr_forecast *taken;
    struct fr_cut_cell *cells; /* The forecast's. Its own members change all the time, in another core's cache. */
} fr_forecaster;

/* Its watcher is for a cut whose fragments are to be the result's. */
fr_forecaster fr_forecaster_make(const fr_result *result, fr_forecast_taker take);

#endif
