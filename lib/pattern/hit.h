/* A blow: where it lands, and the crater that it leaves. */
#ifndef FR_PATTERN_HIT_H
#define FR_PATTERN_HIT_H

#include "pattern/pattern.h"

/* Points that are each this many turns on from the last spread evenly around a circle. */
#define FR_GOLDEN_TURN 0.3819660112501051

/* In world space. */
typedef struct fr_landing {
    fr_vec3 point;    /* Of the surface, nearest to the blow's centre. */
    fr_vec3 normal;   /* Outward, of unit length. */
    double thickness; /* Of the solid behind the point. */
    double miss;      /* How far the centre is outside the solid. */
    uint32_t group;   /* Of the part that is struck. */
} fr_landing;

fr_landing fr_landing_find(const fr_solid *solid, fr_vec3 center);

/* Replaces the sites in the crater by those of its fragments, and appends sites that line its floor from below. Only
 * the first `*piece_count` sites are pieces of their own, and `*pieces`, in `scratch`, gives each site its piece.
 * `weights` is empty or kept in step. */
fr_status fr_crater_dig(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites, fr_number_list *weights,
                        const uint32_t **pieces, size_t *piece_count);

/* Replaces cells that are halves of bricks by cells, in `arena`, whose pieces are the bricks or, within `crater` of the
 * blow, their shards. */
fr_status fr_bricks_shatter(const fr_setting *setting, fr_arena *arena, fr_cells *cells);

#endif
