/* Patterns turn a job's parameters into cells. Each is a name in FR_PATTERNS and an fr_pattern beside its code. */
#ifndef FR_PATTERN_PATTERN_H
#define FR_PATTERN_PATTERN_H

#include "cell/cell.h"
#include "mesh/fragment.h"
#include "mesh/options.h"

/* How many times as long cells are along `grain`. */
#define FR_GRAIN_FACTOR 8

/* The highest `count` of `shatter`. */
#define FR_MOST_SHARDS 10000

/* What every maker of sites or cells works from. */
typedef struct fr_setting {
    fr_arena *arena; /* For sites and warnings, which outlive the cells. */
    fr_warning_list *warnings;
    const fr_solid *solid;
    const fr_options *options; /* With every default filled in. */
    fr_frame basis; /* Orthonormal, right-handed, and ending in `axis`. If that is x, y or z, so are the others. */
    bool flat;      /* Whether cells run through the solid along `axis`, so that distances are measured across it. */
    struct fr_watcher *watcher; /* For the cut, if its fragments stay as they are. May be NULL. */
} fr_setting;

typedef struct fr_pattern {
    fr_option takes[8];    /* Its own parameters, ending in 0. With sites, it also takes those that shape the cells. */
    fr_option needs;       /* One that must be given, or 0. */
    fr_option selected_by; /* Giving this one selects the pattern, or 0. */
    double jitter;         /* The default of that parameter. */
    bool is_random;        /* Its sites come from fr_sites_draw. Other sites are thinned out to `min_distance`. */
    bool is_staggered;     /* Its cells meet face to face only when each is made as two halves. */

    /* It has one of these two. Sites are in world space, in the setting's arena. Cells point into `arena`. With
     * `halves`, cell n of a staggered pattern is made as the cells 2n and 2n + 1. */
    fr_status (*place_sites)(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites);
    fr_status (*make_cells)(const fr_setting *setting, fr_arena *arena, bool halves, fr_cells *cells);

    /* Or else it has this, and no convex cells. It does what fr_clip does, and also counts the cells. */
    fr_status (*cut)(const fr_setting *setting, fr_arena *arena, fr_fragment_list *fragments, fr_ledger *ledger,
                     size_t *cell_count);

    /* Fills in the defaults of its own that depend on the size of the mesh. May be NULL. */
    void (*complete)(fr_options *options, fr_vec3 size);

    /* About how many cells it makes in each of `piece_count` pieces of the solid. NULL if that is `count`. */
    double (*estimate_cells)(const fr_options *options, const fr_solid *solid, double piece_count);

    /* Whether its cells run through this solid along the last axis of the basis. NULL if `cells` says so. */
    bool (*is_flat)(const fr_frame *basis, const fr_solid *solid);
} fr_pattern;

/* The schema lists them in this order. */
#define FR_PATTERNS(ROW)                                                                                               \
    ROW(UNIFORM, uniform)                                                                                              \
    ROW(IMPACT, impact)                                                                                                \
    ROW(HIT, hit)                                                                                                      \
    ROW(SPHERE, sphere)                                                                                                \
    ROW(DISK, disk)                                                                                                    \
    ROW(CURVE, curve)                                                                                                  \
    ROW(RADIAL, radial)                                                                                                \
    ROW(GRID, grid)                                                                                                    \
    ROW(SITES, sites)                                                                                                  \
    ROW(SLICE, slice)                                                                                                  \
    ROW(BRICK, brick)                                                                                                  \
    ROW(PLANES, planes)                                                                                                \
    ROW(CUTTER, cutter)                                                                                                \
    ROW(STENCIL, stencil)                                                                                              \
    ROW(SHATTER, shatter)                                                                                              \
    ROW(WEAK, weak)

#define FR_PATTERN_INDEX(NAME, name) FR_PATTERN_##NAME,
#define FR_PATTERN_DECLARE(NAME, name) extern const fr_pattern fr_pattern_##name;
enum {
    FR_PATTERNS(FR_PATTERN_INDEX) FR_PATTERN_COUNT
};
FR_PATTERNS(FR_PATTERN_DECLARE)

extern const fr_pattern *const fr_patterns[];
extern const char *const fr_pattern_names[]; /* Ending in NULL. */

/* Fills in the defaults that depend on the mesh. Stored recipes rely on them, so they never change. */
void fr_options_complete(fr_options *options, fr_bounds bounds);

/* Turns the grain `auto` into the solid's own direction, and leaves any other alone. */
fr_status fr_grain_resolve(fr_context *context, const fr_solid *solid, fr_options *options);

/* How many times as long `count` cells are along the grain. With `splinters` it is less than FR_GRAIN_FACTOR where the
 * cells would run through the solid from end to end, so that a short post snaps as well as splits. */
double fr_grain_factor(const fr_solid *solid, const fr_options *options, size_t count);

/* The count that `piece_size` comes to in each of `piece_count` pieces of the solid. */
double fr_piece_count(const fr_options *options, const fr_solid *solid, double piece_count);

/* Sets `count` from `piece_size`, if there is one. Fails if that is more cells than can be made. */
fr_status fr_piece_size_resolve(fr_context *context, const fr_solid *solid, fr_options *options);

/* Orthonormal, right-handed, and ending in the direction of `axis`. */
fr_frame fr_basis_around(fr_vec3 axis);

/* `options` must be complete, and outlive the setting. */
fr_setting fr_setting_make(fr_arena *arena, fr_warning_list *warnings, const fr_solid *solid,
                           const fr_options *options);

/* The frame in which cells are ordinary ones that have this stretch and are `factor` times as long along the grain.
 * Flat cells run along its third axis. */
fr_frame fr_setting_frame(const fr_setting *setting, fr_vec3 stretch, double factor);

/* Makes the cells, in `scratch`, as the current phase of the call. `sites` starts empty, and stays so for a pattern
 * that has none. For `halves`, see fr_pattern. */
fr_status fr_pattern_make(const fr_setting *setting, fr_arena *scratch, bool halves, fr_vec3_list *sites,
                          fr_cells *cells);

/* The first step of that, for a pattern with sites. A random pattern that misses the solid fails. */
fr_status fr_sites_place(const fr_setting *setting, fr_vec3_list *sites);

/* The unit vector along which the size is least: z, then x, on a tie. */
fr_vec3 fr_thinnest_axis(fr_vec3 size);

/* How often to divide each side to get about `count` boxes whose sides are in the given proportions. */
fr_vec3 fr_divisions_fit(fr_vec3 size, fr_vec3 proportions, double count);

/* Bricks twice as long as high, about `count` of which fill the size exactly. */
fr_vec3 fr_brick_fit(fr_vec3 size, double count);

/* `complete` and `estimate_cells` of the patterns that take `divisions`. */
void fr_divisions_complete(fr_options *options, fr_vec3 size);
double fr_divisions_count(const fr_options *options, const fr_solid *solid, double piece_count);

#endif
