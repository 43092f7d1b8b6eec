/* Cuts a solid by cells. */
#ifndef FR_CLIP_CLIP_H
#define FR_CLIP_CLIP_H

#include "cell/cell.h"
#include "mesh/fragment.h"

/* Follows a cut, if `begin` returns true. `see` comes from any thread for each run of cells, from `turn` up to
 * `end_turn`, with their fragments from `first` on. What those point to lasts until `end`, which comes even after a
 * failure. */
typedef struct fr_watcher {
    bool (*begin)(struct fr_watcher *self, size_t cell_count);
    void (*see)(struct fr_watcher *self, size_t turn, size_t end_turn, const fr_fragment_list *fragments, size_t first);
    void (*end)(struct fr_watcher *self);
} fr_watcher;

/* Appends the solid's part of each cell to `fragments`, in the order of the cells' numbers. With `split`, parts of a
 * cell that do not touch are separate fragments; those of different groups always are. It fails unless the fragments
 * are closed and add up to the solid, but for the dust and gaps that it sets `ledger` to. The list and the fragments go
 * in `arena`. The work is the call's current phase. `bodies_touch` tells whether any bodies of one group overlap or
 * touch. */
fr_status fr_clip(fr_arena *arena, const fr_solid *solid, const fr_cells *cells, bool split,
                  fr_fragment_list *fragments, fr_ledger *ledger, bool *bodies_touch);

#endif
