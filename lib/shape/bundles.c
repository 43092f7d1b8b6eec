#include "shape/bundles.h"

#include "base/numbering.h"
#include "base/union_find.h"
#include "shape/merge.h"

/* A set under this share of its piece's largest is tiny. */
#define LEAST_SHARE 0.1
/* A plain fragment lends its shape only if neither it nor its replacement is this many times as large as the other. */
#define MOST_GROWTH 3
/* The most bundles of one piece that are compared with a plain fragment. */
#define MOST_COMPARED 64

typedef struct bundle {
    fr_vec3 middle;
    double volume;            /* 0 if it is to be passed over. */
    double share;             /* Of the volume of the largest bundle of its kind: its piece within its group. */
    uint32_t kind, earlier;   /* The one before it of that kind, or FR_NONE. */
    const fr_fragment *plain; /* The largest that it replaces, or NULL. */
} bundle;

typedef struct kind_summary {
    uint32_t latest;
    double most_volume;
} kind_summary;

/* Gives a plain fragment to the bundle that is nearest for its volume, among `latest` and those before it. */
static void give(const fr_fragment *plain, bundle *bundles, uint32_t latest)
{
    bundle *best = &bundles[latest];
    double least = INFINITY;
    for (uint32_t i = latest, tried = 0; i != FR_NONE && tried < MOST_COMPARED; i = bundles[i].earlier, tried++) {
        double distance = fr_vec3_length(fr_vec3_sub(bundles[i].middle, fr_point_vector(plain->pivot)));
        double cost = distance / bundles[i].volume;
        best = cost < least ? &bundles[i] : best;
        least = fr_min(least, cost);
    }
    if (!best->plain || best->plain->volume < plain->volume)
        best->plain = plain;
}

/* Fills in all but the middles and volumes of the bundles, of which each has the kind of the fragment of its index. */
static fr_status match(fr_arena *scratch, const fr_fragment_list *plain, const fr_fragment_list *fragments,
                       bundle *bundles)
{
    kind_summary *summaries = fr_arena_zeroed(scratch, fragments->count, sizeof *summaries);
    if (!summaries)
        return FR_ERR_MEMORY;
    fr_numbering kinds = {0};
    for (uint32_t i = 0; i < fragments->count; i++) {
        if (!(bundles[i].volume > 0))
            continue;
        uint32_t key[2] = {fragments->items[i].group, fragments->items[i].cell};
        FR_TRY(fr_numbering_intern(&kinds, scratch, key, sizeof key, &bundles[i].kind));
        kind_summary *summary = &summaries[bundles[i].kind];
        bundles[i].earlier = summary->most_volume > 0 ? summary->latest : FR_NONE;
        *summary = (kind_summary){i, fr_max(summary->most_volume, bundles[i].volume)};
    }
    for (size_t i = 0; i < fragments->count; i++)
        bundles[i].share = bundles[i].volume > 0 ? bundles[i].volume / summaries[bundles[i].kind].most_volume : 0;
    for (size_t i = 0; i < plain->count; i++) {
        uint32_t key[2] = {plain->items[i].group, plain->items[i].cell}, kind;
        if (fr_numbering_has(&kinds, key, sizeof key, &kind))
            give(&plain->items[i], bundles, summaries[kind].latest);
    }
    return FR_OK;
}

fr_status fr_stray_fibres_join(fr_arena *scratch, const fr_fragment_list *plain, const fr_fragment_list *fibres,
                               const fr_bond_list *bonds, uint32_t *sets)
{
    bundle *bundles = fr_arena_zeroed(scratch, fibres->count, sizeof *bundles);
    double *weights = fr_arena_array(scratch, fibres->count, sizeof *weights);
    if (!bundles || !weights)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < fibres->count; i++) {
        const fr_fragment *fibre = &fibres->items[i];
        bundle *own = &bundles[fr_union_find_root(sets, i)];
        own->volume += fibre->volume;
        own->middle = fr_vec3_step(own->middle, fr_vec3_sub(fr_point_vector(fibre->pivot), own->middle),
                                   fibre->volume / own->volume);
    }
    FR_TRY(match(scratch, plain, fibres, bundles));
    /* Strays weigh so little that all of them together would still need a neighbour. */
    for (size_t i = 0; i < fibres->count; i++)
        weights[i] = bundles[i].share * (bundles[i].plain ? 1 : LEAST_SHARE / (double)fibres->count);
    return fr_light_sets_join(scratch, bonds, weights, LEAST_SHARE, sets);
}

static fr_status note_shape(fr_arena *arena, const fr_fragment *plain, fr_fragment *fragment)
{
    fr_collider *noted = fr_arena_array(arena, 1, sizeof *noted);
    if (!noted)
        return FR_ERR_MEMORY;
    fragment->collider = noted;
    return fr_collider_copy(
        arena, &(fr_collider){plain->points, plain->triangles, plain->point_count, plain->triangle_count}, noted);
}

fr_status fr_plain_shapes_note(const fr_setting *setting, fr_arena *scratch, const fr_fragment_list *plain,
                               fr_breakage *breakage)
{
    const fr_fragment_list *fragments = &breakage->fragments;
    bundle *bundles = fr_arena_zeroed(scratch, fragments->count, sizeof *bundles);
    if (!bundles)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < fragments->count; i++)
        bundles[i] =
            (bundle){.middle = fr_point_vector(fragments->items[i].pivot), .volume = fragments->items[i].volume};
    FR_TRY(match(scratch, plain, fragments, bundles));
    for (size_t i = 0; i < fragments->count; i++) {
        fr_fragment *fragment = &fragments->items[i];
        const fr_fragment *own = bundles[i].plain;
        bool is_like = own && own->volume < MOST_GROWTH * fragment->volume &&
                       fragment->volume < MOST_GROWTH * own->volume &&
                       !fr_cell_is_unbroken(setting, breakage, fragment->cell);
        fragment->is_joined = !is_like;
        FR_TRY(is_like ? note_shape(setting->arena, own, fragment) : FR_OK);
    }
    return FR_OK;
}
