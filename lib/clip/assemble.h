/* Makes fragments of a draft. */
#ifndef FR_CLIP_ASSEMBLE_H
#define FR_CLIP_ASSEMBLE_H

#include "base/sort.h"
#include "clip/islands.h"

/* Zero it and set `solid`, `dust` and the draft's arena; it can then be used any number of times. */
typedef struct fr_assembler {
    const fr_solid *solid;
    double dust; /* See fr_islands_find. */
    fr_draft draft;
    fr_island_set found;
    FR_LIST(uint32_t) point_numbers;
    FR_LIST(uint32_t) row_numbers;
    FR_LIST(uint32_t) taken;
    FR_LIST(fr_keyed) keys;
    fr_draft_triangles spare;
    FR_LIST(float) blended;
} fr_assembler;

/* Appends the draft's islands to `fragments`, which grows in the draft's arena, and clears the draft. What the
 * fragments point to goes in `arena`. */
fr_status fr_assemble(fr_assembler *assembler, bool split, uint32_t cell, fr_arena *arena, fr_fragment_list *fragments);

/* Adds a fragment's triangles to the draft, which borrows its attributes. */
fr_status fr_assembler_load(fr_assembler *assembler, const fr_fragment *fragment);

#endif
