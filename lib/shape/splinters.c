/* The solid is first cut by the plain cells. Sites are then spread just inside both ends of each fragment, at uneven
 * depths, so that they are as fine as the fragment is small. Their Voronoi cells, stretched far along the grain, are
 * the fibres: their sides run almost with the grain, and their corners are long points. */
#include "shape/splinters.h"

#include <assert.h>

#include "base/elementary.h"
#include "base/random.h"
#include "cell/voronoi.h"
#include "clip/clip.h"

/* Fibres are stretched along the grain until they are about 0.7 times as long as cells, within these factors. */
#define LEAST_FACTOR 7
#define MOST_FACTOR 18
/* At `splinters` 1 each cell has FIBRES_EACH, and its share of FIBRES_SHARED, since a few large pieces show more. */
#define FIBRES_EACH 14
#define FIBRES_SHARED 150
#define LEAST_FIBRES 4
/* The greatest depth of a site below the end of its fragment, in lengths of a fibre. */
#define DEEPEST 0.6
/* The widest `gap`, in mean widths of a fibre. Only the outer fibres of a bundle draw back, so they must hold it. */
#define WIDEST_GAP 0.5
/* Of this many random places, a site takes the furthest from the others of its bundle. */
#define CANDIDATES 4

typedef struct splitter {
    const fr_setting *setting;
    fr_arena *scratch;
    fr_vec3 grain;          /* Of unit length. */
    double factor;          /* How many times as long fibres are along it. */
    fr_number_list shadows; /* The running sum of one fragment's triangles' areas as seen along the grain, doubled. */
    fr_vec3_list sites;     /* On the lattice, until all are placed. */
    FR_LIST(uint32_t) pieces;
} splitter;

/* Twice the area of a triangle as seen along the grain; negative if it faces against the grain. */
static double shadow_of(const splitter *self, const fr_vec3 corners[3])
{
    return fr_vec3_dot(fr_vec3_normal(corners[0], corners[1], corners[2]), self->grain);
}

static fr_status sum_shadows(splitter *self, const fr_fragment *fragment)
{
    assert(fragment->triangle_count > 0);
    if (!fr_list_resize(self->scratch, &self->shadows, fragment->triangle_count))
        return FR_ERR_MEMORY;
    double sum = 0;
    for (uint32_t t = 0; t < fragment->triangle_count; t++) {
        fr_vec3 corners[3];
        fr_fragment_corners(fragment, t, corners);
        self->shadows.items[t] = sum += fabs(shadow_of(self, corners));
    }
    return FR_OK;
}

/* How far a ray from within a fragment runs before it meets the plane of a cut, up to `most`. */
static double distance_to_cut(const fr_fragment *fragment, fr_vec3 from, fr_vec3 direction, double most)
{
    for (uint32_t f = 0; f < fragment->face_count; f++) {
        const fr_face *face = &fragment->faces[f];
        fr_vec3 normal = fr_vec3_make(face->normal[0], face->normal[1], face->normal[2]), corners[3];
        if (!fr_face_is_flat(fragment, face) || !face->count || fr_vec3_dot(normal, direction) <= 0)
            continue;
        fr_fragment_corners(fragment, face->first, corners);
        most = fr_min(most, fr_vec3_dot(normal, fr_vec3_sub(corners[0], from)) / fr_vec3_dot(normal, direction));
    }
    return fr_max(most, 0);
}

/* A random place inside an end of the fragment: no deeper than `deepest`, nor than half way to the other end. */
static fr_vec3 draw_site(const splitter *self, const fr_fragment *fragment, double deepest, fr_random *random)
{
    fr_vec3 corners[3];
    fr_fragment_corners(fragment, (uint32_t)fr_random_pick(random, self->shadows.items, self->shadows.count), corners);
    double out = sqrt(fr_random_unit(random)), across = fr_random_unit(random);
    fr_vec3 point = fr_vec3_step(corners[0], fr_vec3_sub(corners[1], corners[0]), out);
    point = fr_vec3_step(point, fr_vec3_sub(corners[2], corners[1]), out * across);
    fr_vec3 inward = fr_vec3_scale(self->grain, shadow_of(self, corners) > 0 ? -1 : 1);
    return fr_vec3_step(point, inward,
                        fr_random_unit(random) * distance_to_cut(fragment, point, inward, 2 * deepest) / 2);
}

/* The squared distance, as fibres measure it, to the nearest of the sites from `first` on. */
static double clearance(const splitter *self, size_t first, fr_vec3 place)
{
    double least = INFINITY;
    for (size_t i = first; i < self->sites.count; i++) {
        fr_vec3 offset = fr_vec3_sub(self->sites.items[i], place);
        offset = fr_vec3_step(offset, self->grain, fr_vec3_dot(offset, self->grain) * (1 / self->factor - 1));
        least = fr_min(least, fr_vec3_dot(offset, offset));
    }
    return least;
}

static fr_status add_bundle(splitter *self, const fr_fragment *fragment, size_t count)
{
    size_t first = self->sites.count;
    FR_TRY(fr_context_check(self->scratch->context));
    FR_TRY(sum_shadows(self, fragment));
    double width = sqrt(self->shadows.items[self->shadows.count - 1] / 2 / (double)count);
    fr_random random = fr_random_make((uint64_t)self->setting->options->seed, "splinters", first);
    for (size_t i = 0; i < count; i++) {
        fr_vec3 best = fr_point_vector(fragment->pivot);
        double most = -1;
        for (int k = 0; k < CANDIDATES; k++) {
            fr_vec3 site = draw_site(self, fragment, DEEPEST * self->factor * width, &random);
            double room = clearance(self, first, site);
            best = room > most ? site : best;
            most = fr_max(most, room);
        }
        if (!fr_list_push(self->scratch, &self->sites, best) ||
            !fr_list_push(self->scratch, &self->pieces, fragment->cell))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* The fragments of one piece share its fibres by volume. */
static fr_status place_sites(splitter *self, size_t piece_count, const fr_fragment_list *fragments)
{
    double *volumes = fr_arena_zeroed(self->scratch, piece_count, sizeof *volumes), count = 0;
    if (!volumes)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < fragments->count; i++) {
        count += volumes[fragments->items[i].cell] == 0;
        volumes[fragments->items[i].cell] += fragments->items[i].volume;
    }
    if (count < 2)
        return FR_OK;
    double each = self->setting->options->splinters * (FIBRES_EACH + FIBRES_SHARED / count);
    each = fr_clamp(each, LEAST_FIBRES, FR_MOST_FIBRES / count);
    double cell_factor = fr_grain_factor(self->setting->solid, self->setting->options, (size_t)count), due = 0;
    self->factor = fr_clamp(0.6 * cell_factor * sqrt(each), LEAST_FACTOR, MOST_FACTOR);
    for (size_t i = 0; i < fragments->count; i++) {
        const fr_fragment *fragment = &fragments->items[i];
        due += each * fragment->volume / volumes[fragment->cell];
        if (due >= (double)self->sites.count + 1)
            FR_TRY(add_bundle(self, fragment, (size_t)due - self->sites.count));
    }
    return FR_OK;
}

static fr_status make_fibres(splitter *self, fr_arena *arena, fr_cells *cells, fr_fragment_list *plain)
{
    const fr_setting *setting = self->setting;
    fr_fragment_list fragments = {0};
    fr_ledger ledger = {0};
    bool bodies_touch;
    FR_TRY(fr_clip(arena, setting->solid, cells, setting->options->islands == FR_ISLANDS_SPLIT, &fragments, &ledger,
                   &bodies_touch));
    for (size_t i = 0; cells->pieces && i < fragments.count; i++)
        fragments.items[i].cell = cells->pieces[fragments.items[i].cell];
    size_t piece_count = cells->pieces ? cells->piece_count : cells->number_count;
    FR_TRY(place_sites(self, piece_count, &fragments));
    size_t count = self->sites.count;
    if (count == 0)
        return FR_OK;
    double widest = WIDEST_GAP * fr_cube_root(setting->solid->volume / (double)count / self->factor);
    if (setting->options->gap > widest)
        return fr_warn(setting->arena, setting->warnings, "no_splinters",
                       "A gap of %g would take the splinters, so ends are plain. The widest here is %.2g.",
                       setting->options->gap, widest);
    *plain = fragments;
    for (size_t i = 0; i < count; i++)
        self->sites.items[i] = fr_lattice_to_world(&setting->solid->lattice, self->sites.items[i]);
    fr_voronoi_input input = {.sites = self->sites.items,
                              .count = count,
                              .frame = fr_setting_frame(setting, fr_vec3_make(1, 1, 1), self->factor),
                              .flat = setting->flat};
    fr_context_phase(arena->context, arena->context->progress_to);
    FR_TRY(fr_voronoi_make(arena, setting->solid, &input, cells));
    cells->pieces = fr_arena_copy(arena, self->pieces.items, count, sizeof *cells->pieces);
    cells->piece_count = piece_count;
    return cells->pieces ? FR_OK : FR_ERR_MEMORY;
}

fr_status fr_splinters_make(const fr_setting *setting, fr_arena *arena, fr_cells *cells, fr_fragment_list *plain)
{
    if (cells->count < 2)
        return FR_OK;
    if (cells->count > FR_MOST_FIBRES / LEAST_FIBRES)
        return fr_warn(setting->arena, setting->warnings, "no_splinters",
                       "%zu cells are too many to splinter, so their ends are plain. The most is %d.", cells->count,
                       FR_MOST_FIBRES / LEAST_FIBRES);
    fr_arena scratch = fr_arena_make(arena->context);
    splitter self = {.setting = setting, .scratch = &scratch, .grain = fr_vec3_unit(setting->options->grain)};
    fr_status status = make_fibres(&self, arena, cells, plain);
    fr_arena_release(&scratch);
    return status;
}
