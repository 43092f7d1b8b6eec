/* Sites that crowd toward a blow, and still reach the whole solid. Even sites are ranked by their distance from it and
 * drawn toward it, until each doubling of that distance plus `radius` holds equally many. In a plate they gather on
 * rings that are further apart than the sites on them, so that most cracks run outward. */
#include "pattern/hit.h"

#include "base/elementary.h"
#include "base/sort.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "pattern/axes.h"
#include "pattern/probe.h"

#define CANDIDATES 6           /* For each site. The one with most room is taken. */
#define MOST_CHOSEN_SITES 4096 /* With more, each site has one candidate. */
#define RECENT_SITES 24        /* A candidate's room is measured to this many sites before it. */
#define SPOKES_TO_RINGS 4.5
#define RING_NOISE 0.3       /* As a share of the step between rings. */
#define FURTHEST_CENTER 1024 /* In diagonals of the bounds. From further away, all triangles would be equally near. */

fr_landing fr_landing_find(const fr_solid *solid, fr_vec3 center)
{
    fr_vec3 middle = fr_bounds_middle(solid->bounds), away = fr_vec3_sub(center, middle), corners[3];
    double furthest = FURTHEST_CENTER * fr_vec3_length(fr_bounds_size(solid->bounds)), length = fr_vec3_length(away);
    fr_vec3 place = fr_lattice_from_world(&solid->lattice,
                                          length > furthest ? fr_vec3_step(middle, away, furthest / length) : center);
    uint32_t triangle = fr_surface_nearest(solid, place, INFINITY).triangle;
    assert(triangle != FR_NONE);
    for (int k = 0; k < 3; k++)
        corners[k] = fr_triangle_corner(solid, triangle, k);
    fr_vec3 point = fr_triangle_nearest(corners, place), normal = fr_triangle_normal(solid, triangle);
    fr_vec3 offset = fr_vec3_sub(place, point);
    bool is_outside = fr_vec3_length(offset) > 2 &&
                      !(fr_bounds_squared_distance(&solid->bounds, center) == 0 && fr_probe_point(solid, place));
    /* Beside an edge or a corner, the way to the centre is a better normal than that of any one face. */
    if (is_outside && fr_vec3_length(offset) > FR_LATTICE_REACH / 1024.0)
        normal = offset;
    normal = fr_vec3_length(normal) > 0 ? fr_vec3_unit(normal) : fr_vec3_make(0, 0, 1);

    /* The ray starts a little toward the middle of the triangle, so that it does not graze the face next to it. */
    fr_vec3 inward =
        fr_vec3_sub(fr_vec3_scale(fr_vec3_add(corners[0], fr_vec3_add(corners[1], corners[2])), 1.0 / 3), point);
    const fr_body *body = &solid->bodies.items[fr_bvh_body(solid, triangle)];
    fr_hit back = fr_ray_cast(solid, body->root, fr_vec3_step(fr_vec3_step(point, inward, 0.001), normal, -1),
                              fr_vec3_scale(normal, -1), INFINITY);
    fr_landing landing = {.point = fr_lattice_to_world(&solid->lattice, point), .normal = normal, .group = body->group};
    landing.thickness =
        back.triangle == FR_NONE ? 2 * solid->volume / solid->area : (back.distance + 1) * solid->lattice.step;
    landing.miss = is_outside ? fr_vec3_length(fr_vec3_sub(center, landing.point)) : 0;
    return landing;
}

typedef struct crowd {
    const fr_setting *setting;
    fr_vec3 focus;
    fr_vec3 normal; /* Distances are measured across it. Zero unless the solid is a plate or cells are flat. */
    double rings;   /* 0 for none. */
    double growth;  /* The logarithm of how many times `radius` the furthest site is away, plus `radius`. */
    size_t tries;
    fr_vec3_list even;
    fr_keyed *ranks;
} crowd;

static fr_vec3 across(const crowd *self, fr_vec3 v)
{
    return fr_vec3_step(v, self->normal, -fr_vec3_dot(v, self->normal));
}

static double distance_of(const crowd *self, fr_vec3 site)
{
    return fr_vec3_length(across(self, fr_vec3_sub(site, self->focus)));
}

static fr_status rank_even_sites(crowd *self, fr_arena *scratch)
{
    fr_options options = *self->setting->options;
    options.count *= (int64_t)self->tries;
    options.min_distance = 0;
    fr_setting setting = *self->setting;
    setting.options = &options;
    setting.arena = scratch;
    FR_TRY(fr_pattern_uniform.place_sites(&setting, scratch, &self->even));
    size_t count = self->even.count;
    self->ranks = fr_arena_array(scratch, count, 2 * sizeof *self->ranks);
    if (!self->ranks)
        return FR_ERR_MEMORY;
    double furthest = setting.solid->lattice.step;
    for (size_t i = 0; i < count; i++)
        furthest = fr_max(furthest, distance_of(self, self->even.items[i]));
    for (uint32_t i = 0; i < count; i++)
        self->ranks[i] = (fr_keyed){(uint32_t)(0x1p31 * distance_of(self, self->even.items[i]) / furthest), i};
    fr_keyed_sort(self->ranks, self->ranks + count, count);
    self->growth = fr_log(1 + furthest / options.radius);
    return FR_OK;
}

/* Moves an even site in to a distance from the focus. False if that would take it out of the solid. */
static bool draw_in(const crowd *self, double distance, fr_vec3 *site)
{
    const fr_solid *solid = self->setting->solid;
    double now = distance_of(self, *site);
    if (now <= distance)
        return true;
    fr_vec3 moved = fr_vec3_step(*site, across(self, fr_vec3_sub(*site, self->focus)), distance / now - 1);
    if (!fr_probe_point(solid, fr_lattice_from_world(&solid->lattice, moved)))
        return false;
    *site = moved;
    return true;
}

static fr_vec3 choose_site(const crowd *self, const fr_vec3 *sites, size_t index)
{
    const fr_options *options = self->setting->options;
    fr_random random = fr_random_make((uint64_t)options->seed, "hit", index);
    double share = ((double)index + 0.5) / (double)options->count, most_room = -1;
    if (self->rings > 0)
        share = (floor(share * self->rings) + 0.5 + RING_NOISE * (fr_random_unit(&random) - 0.5)) / self->rings;
    double distance = options->radius * (fr_exp(self->growth * share) - 1);
    const fr_keyed *ranks = self->ranks + index * self->tries;
    fr_vec3 best = self->even.items[ranks[0].index];
    for (size_t k = 0; k < self->tries; k++) {
        fr_vec3 site = self->even.items[ranks[k].index];
        if (!draw_in(self, distance, &site))
            continue;
        double room = INFINITY;
        for (size_t i = index > RECENT_SITES ? index - RECENT_SITES : 0; i < index; i++)
            room = fr_min(room, fr_vec3_length(across(self, fr_vec3_sub(site, sites[i]))));
        if (room > most_room) {
            most_room = room;
            best = site;
        }
    }
    return best;
}

static fr_status place_sites(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites)
{
    const fr_options *options = setting->options;
    fr_landing landing = fr_landing_find(setting->solid, options->center);
    crowd self = {.setting = setting, .tries = options->count > MOST_CHOSEN_SITES ? 1 : CANDIDATES};
    self.focus = landing.miss > 0 || options->crater > 0 ? landing.point : options->center;
    if (setting->flat || fr_is_plate(fr_own_box_find(setting->solid).size, setting->solid->area)) {
        self.normal = setting->basis.rows[2];
        self.rings = isnan(options->grain.x) ? ceil(sqrt((double)options->count / SPOKES_TO_RINGS)) : 0;
    }
    FR_TRY(rank_even_sites(&self, scratch));
    if (!fr_list_resize(setting->arena, sites, (size_t)options->count))
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < sites->count; i++) {
        FR_TRY(fr_context_tick(scratch->context, i, SIZE_MAX));
        sites->items[i] = choose_site(&self, sites->items, i);
    }
    return FR_OK;
}

const fr_pattern fr_pattern_hit = {.takes = {FR_OPTION(count), FR_OPTION(radius), FR_OPTION(crater)},
                                   .place_sites = place_sites};
