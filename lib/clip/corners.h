/* Finds the draft's vertices and rows for corners of the solid's triangles, a batch at a time. */
#ifndef FR_CLIP_CORNERS_H
#define FR_CLIP_CORNERS_H

#include "clip/draft.h"
#include "clip/snapped.h"

#define FR_BATCH_SIZE 384 /* Vertices, each counted for every triangle or piece that has it. */

/* A vertex of a piece, as the draft has it. */
typedef struct fr_placed {
    uint32_t vertex, point, row;
} fr_placed;

typedef struct fr_corner_use {
    uint32_t corner; /* 4 × the solid's triangle + 0, 1 or 2. */
    uint32_t index;  /* Where the answer goes. */
} fr_corner_use;

/* Zero it and set the first two members; it can then be used any number of times. */
typedef struct fr_corner_cache {
    const fr_snapped *snapped;
    fr_draft *draft;
    FR_LIST(struct fr_kept_corner) kept;
    uint32_t *hints;
    uint32_t firsts[FR_BATCH_SIZE]; /* The corner that first uses each new point of a batch. */
} fr_corner_cache;

/* Starts on an empty draft. */
fr_status fr_corner_cache_begin(fr_corner_cache *cache);

/* The vertex at a point of the solid. The draft must have room. */
uint32_t fr_corner_cache_vertex(const fr_corner_cache *cache, uint32_t point);

/* Takes at most FR_BATCH_SIZE uses. The draft must have room. Unless it `needs_rows`, the caller sets them. */
fr_status fr_corner_cache_place(fr_corner_cache *cache, const fr_corner_use *all, size_t count, bool needs_rows,
                                fr_placed *placed);

/* Adds the `chosen` triangles to the draft. */
fr_status fr_corner_cache_add_whole(fr_corner_cache *cache, const uint32_t *chosen, size_t count);

#endif
