/* A crater is a cap of a sphere. Its sites come in pairs that mirror each other in the sphere, so that the walls
 * between them make one floor. Each inner site is a fragment, and each outer one joins the nearest site of the pattern.
 */
#include "base/elementary.h"
#include "pattern/hit.h"

#define DEPTH_TO_RADIUS 0.5
#define MOST_DEPTH 0.6 /* Of the solid's thickness. */
#define LEAST_FRAGMENTS 12
#define MOST_FRAGMENTS 48
#define SITES_PER_FRAGMENT 3
#define CLEARANCE 0.2 /* Of the radius: other sites this near the sphere would break through the floor. */

typedef struct crater {
    fr_landing landing;
    double radius, depth;
    fr_vec3 middle; /* Of the sphere. */
    double sphere_radius;
} crater;

static crater crater_of(const fr_setting *setting)
{
    const fr_solid *solid = setting->solid;
    crater self = {.landing = fr_landing_find(solid, setting->options->center),
                   .radius = fr_min(setting->options->crater, fr_vec3_length(fr_bounds_size(solid->bounds)))};
    self.radius = fr_max(self.radius, solid->lattice.step);
    self.depth = fr_min(DEPTH_TO_RADIUS * self.radius, MOST_DEPTH * self.landing.thickness);
    self.sphere_radius = (self.radius * self.radius + self.depth * self.depth) / (2 * self.depth);
    self.middle = fr_vec3_step(self.landing.point, self.landing.normal, self.sphere_radius - self.depth);
    return self;
}

/* Negative in the crater. */
static double distance_from(const crater *self, fr_vec3 site)
{
    return fr_max(fr_vec3_length(fr_vec3_sub(site, self->middle)) - self->sphere_radius,
                  fr_vec3_length(fr_vec3_sub(site, self->landing.point)) - self->radius);
}

/* Leaves at least one site. Weights are lowered until they cannot carry a cell into the crater. */
static void clear_sites(const crater *self, fr_vec3_list *sites, fr_number_list *weights)
{
    size_t kept = 0;
    for (size_t i = 0; i < sites->count; i++) {
        double distance = distance_from(self, sites->items[i]);
        if (distance < CLEARANCE * self->radius && (kept > 0 || i + 1 < sites->count))
            continue;
        if (weights->count)
            weights->items[kept] = fr_min(weights->items[i], distance * distance / 2);
        sites->items[kept++] = sites->items[i];
    }
    sites->count = kept;
    weights->count = weights->count ? kept : 0;
}

/* Fills in `count` inner sites and then as many outer ones, along a sunflower's spiral that is denser in the middle. */
static void lay_pairs(const crater *self, uint64_t seed, size_t count, fr_vec3 *sites)
{
    fr_vec3 normal = self->landing.normal;
    fr_frame basis = fr_basis_around(normal);
    fr_random random = fr_random_make(seed, "crater", 0);
    double start = fr_random_unit(&random), half_gap = self->depth / 4;
    for (size_t i = 0; i < count; i++) {
        double share = ((double)i + fr_random_unit(&random)) / (double)count;
        double sine = 0.9 * (share + sqrt(share)) / 2 * self->radius / self->sphere_radius;
        fr_turn turn = fr_turn_make(start + FR_GOLDEN_TURN * (double)i + 0.08 * fr_random_unit(&random));
        fr_vec3 way = fr_vec3_scale(normal, -sqrt(1 - sine * sine));
        way = fr_vec3_step(fr_vec3_step(way, basis.rows[0], sine * turn.cosine), basis.rows[1], sine * turn.sine);
        double reach = self->sphere_radius + half_gap * (fr_random_unit(&random) - 0.5) / 2;
        sites[i] = fr_vec3_step(self->middle, way, reach - half_gap);
        sites[count + i] = fr_vec3_step(self->middle, way, reach + half_gap);
    }
}

static uint32_t nearest_site(const fr_vec3 *sites, size_t count, fr_vec3 place)
{
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        fr_vec3 offset = fr_vec3_sub(sites[i], place);
        if (fr_vec3_dot(offset, offset) < least) {
            least = fr_vec3_dot(offset, offset);
            nearest = i;
        }
    }
    return nearest;
}

fr_status fr_crater_dig(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites, fr_number_list *weights,
                        const uint32_t **pieces, size_t *piece_count)
{
    crater self = crater_of(setting);
    size_t pairs = (size_t)fr_clamp((double)sites->count / SITES_PER_FRAGMENT, LEAST_FRAGMENTS, MOST_FRAGMENTS);
    clear_sites(&self, sites, weights);
    size_t kept = sites->count, total = kept + 2 * pairs;
    uint32_t *owners = fr_arena_array(scratch, total, sizeof *owners);
    if (!owners || !fr_list_resize(setting->arena, sites, total) ||
        (weights->count && !fr_list_resize(setting->arena, weights, total)))
        return FR_ERR_MEMORY;
    lay_pairs(&self, (uint64_t)setting->options->seed, pairs, sites->items + kept);
    for (size_t i = kept; i < weights->count; i++)
        weights->items[i] = 0;
    for (uint32_t i = 0; i < total; i++)
        owners[i] = i < kept + pairs ? i : nearest_site(sites->items, kept, sites->items[i]);
    *pieces = owners;
    *piece_count = kept + pairs;
    return FR_OK;
}
