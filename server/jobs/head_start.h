/* Gives the store what can be told of a GLB before its cut is done: the images, and a forecast of the vertices, which a
 * thread of its own makes. That only saves time, since the whole result is still appended. */
#ifndef SERVER_JOBS_HEAD_START_H
#define SERVER_JOBS_HEAD_START_H

#include "base/pool.h"
#include "store/blob_store.h"

/* Set the first four members and zero the rest. */
typedef struct head_start {
    blob_store *store;
    blob_writer *blob;
    const fr_model *model;
    uint64_t room; /* The most bytes that may still be written. */
    size_t hole;   /* For the JSON, once it has begun. */
    pool *thread;
    pool_item vertices;
    fr_forecast *forecast;
} head_start;

uint64_t count_image_bytes(const fr_model *model);

/* Comes before the cut. */
void head_start_begin(head_start *self);

/* What an fr_forecast_taker does. */
bool head_start_take(head_start *self, fr_forecast *forecast, size_t cell_count);

/* Comes after the cut, and before the first append. `opening` is the first bytes of the GLB, or NULL if none follow. It
 * accepts a head start that is all zeros or has ended. */
void head_start_end(head_start *self, const char *opening, size_t size);

#endif
