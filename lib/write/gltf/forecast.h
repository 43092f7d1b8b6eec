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
    /* These are in the forecast's memory, but its own members change all the time in another core's cache. */
    struct fr_cut_run *runs;
    fr_fragment *copies;
    size_t most_copies;
    atomic_size_t copy_count;
} fr_forecaster;

/* Its watcher is for a cut whose fragments are to be the result's. */
fr_forecaster fr_forecaster_make(const fr_result *result, fr_forecast_taker take);

#endif
