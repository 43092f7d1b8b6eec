/* Sites spread evenly through the solid, and strictly inside it however thin it is. Where bodies overlap they are no
 * denser. They come from rejection sampling of a region that covers the solid.
 *
 * For most solids the region is their bounds. For thin ones it is a skin: the prisms that reach from each triangle
 * inward along each axis, to one depth. A point counts only for the prism of the nearest of the six faces that it sees
 * along the axes, so prisms may overlap, and need be no deeper than the solid is thick. */
#include "base/random.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "pattern/occupancy.h"
#include "pattern/spacing.h"

#define CHEAP_DRAWS_PER_SITE 24 /* Up to either of these, the bounds are used without measuring the skin. */
#define CHEAP_DRAWS 16384
#define RAYS_FOR_OCCUPANCY 192 /* An occupancy grid costs about as much as this many rays. */
#define SKIN_DRAW_COST 4       /* In draws from the bounds. */
#define DEPTH_SAMPLES 1024
#define MOST_DRAWS_AT_ONE_DEPTH 256 /* For a site. Beyond it each triangle gets a depth of its own. */
#define DEPTH_MARGIN 1.5            /* The very deepest point lies between samples. */
#define MOST_EVEN_DRAWS 65536
#define MOST_CHORD_DRAWS 4096
#define NUDGE 0x1p-10 /* Steps that keep a ray from meeting the face at its end. */

typedef struct sampler {
    fr_context *context;
    const fr_solid *solid;
    uint64_t seed;
    fr_vec3 low, size;
    double *areas;           /* The running sum of the triangles' areas as seen along the three axes. */
    double depth;            /* Of the skin, or 0 to use `depths` or the bounds. */
    double *depths;          /* For each triangle, or NULL. With them, `areas` sums areas times depths. */
    fr_occupancy *occupancy; /* Or NULL. */
} sampler;

/* A point on the surface, and an axis that leads inward from it. */
typedef struct chord {
    fr_vec3 start, direction;
    uint32_t root; /* Of its body. */
} chord;

static double projected_area(fr_vec3 normal)
{
    return fabs(normal.x) + fabs(normal.y) + fabs(normal.z);
}

static uint32_t draw_triangle(const sampler *work, fr_random *random)
{
    return (uint32_t)fr_random_pick(random, work->areas, work->solid->triangles.count);
}

/* Without regard to area. */
static uint32_t draw_any_triangle(const fr_solid *solid, fr_random *random)
{
    return (uint32_t)((fr_random_bits(random) >> 32) * solid->triangles.count >> 32);
}

static chord draw_chord(const fr_solid *solid, uint32_t triangle, fr_random *random)
{
    double u = fr_random_unit(random);
    double v = fr_random_unit(random);
    if (u + v > 1) {
        u = 1 - u;
        v = 1 - v;
    }
    chord line = {.start = fr_vec3_scale(fr_triangle_corner(solid, triangle, 0), 1 - u - v),
                  .root = solid->bodies.items[fr_bvh_body(solid, triangle)].root};
    line.start = fr_vec3_step(line.start, fr_triangle_corner(solid, triangle, 1), u);
    line.start = fr_vec3_step(line.start, fr_triangle_corner(solid, triangle, 2), v);

    fr_vec3 normal = fr_triangle_normal(solid, triangle);
    double target = fr_random_unit(random) * projected_area(normal);
    int axis = 0;
    for (; axis < 2 && target >= fabs(normal.at[axis]); axis++)
        target -= fabs(normal.at[axis]);
    line.direction.at[axis] = normal.at[axis] > 0 ? -1 : 1;
    return line;
}

/* How far the chord runs before it leaves its body; 0 if it never was inside. */
static double chord_length(const fr_solid *solid, chord line)
{
    fr_hit hit =
        fr_ray_cast(solid, line.root, fr_vec3_step(line.start, line.direction, NUDGE), line.direction, INFINITY);
    if (hit.triangle == FR_NONE || fr_vec3_dot(fr_triangle_normal(solid, hit.triangle), line.direction) <= 0)
        return 0;
    return hit.distance;
}

/* The distance to the nearest face along any axis, or `reach` if that is less. */
static double clearance(const fr_solid *solid, uint32_t root, fr_vec3 point, double reach)
{
    for (int k = 0; k < 6; k++) {
        fr_vec3 direction = {{0, 0, 0}};
        direction.at[k / 2] = k % 2 ? -1 : 1;
        reach = fr_ray_cast(solid, root, point, direction, reach).distance;
    }
    return reach;
}

/* Raises `deepest` to the clearance at the middle of a chord from the triangle. */
static double sample_depth(const fr_solid *solid, uint32_t triangle, fr_random *random, double deepest)
{
    chord line = draw_chord(solid, triangle, random);
    double half = chord_length(solid, line) / 2;
    if (half <= deepest)
        return deepest;
    return fr_max(deepest, clearance(solid, line.root, fr_vec3_step(line.start, line.direction, half), half));
}

/* Half the samples start from triangles picked without regard to area, to find a small lump on a wide sheet. */
static double measure_depth(const sampler *work)
{
    double deepest = 0;
    fr_random random = fr_random_make(0, "sounding", 0);
    for (int i = 0; i < DEPTH_SAMPLES; i++) {
        uint32_t triangle = i % 2 ? draw_triangle(work, &random) : draw_any_triangle(work->solid, &random);
        deepest = sample_depth(work->solid, triangle, &random, deepest);
    }
    return DEPTH_MARGIN * deepest;
}

/* A lump's depth would waste nearly every draw on a sheet. Depths by triangle waste few, but may miss a little of the
 * volume where the thickness changes sharply behind one triangle. */
static fr_status measure_each_triangle(sampler *work, fr_arena *scratch)
{
    const fr_solid *solid = work->solid;
    size_t count = solid->triangles.count, samples = 2 + DEPTH_SAMPLES / count;
    work->depths = fr_arena_array(scratch, count, sizeof *work->depths);
    if (!work->depths)
        return FR_ERR_MEMORY;
    double total = 0;
    for (uint32_t t = 0; t < count; t++) {
        if (t % 1024 == 1023)
            FR_TRY(fr_context_poll(work->context, 0));
        fr_random random = fr_random_make(0, "sounding", t);
        double deepest = 0.5;
        for (size_t i = 0; i < samples; i++)
            deepest = sample_depth(solid, t, &random, deepest);
        work->depths[t] = 2 * DEPTH_MARGIN * deepest;
        total += projected_area(fr_triangle_normal(solid, t)) * work->depths[t];
        work->areas[t] = total;
    }
    return FR_OK;
}

static fr_status choose_region(sampler *work, fr_arena *scratch, size_t count)
{
    const fr_solid *solid = work->solid;
    double step = solid->lattice.step, room = work->size.x * work->size.y * work->size.z;
    double draws = room / (solid->volume / step / step / step);
    if ((draws - 0.5) * (double)count > RAYS_FOR_OCCUPANCY) {
        work->occupancy = fr_arena_array(scratch, 1, sizeof *work->occupancy);
        if (!work->occupancy)
            return FR_ERR_MEMORY;
        fr_occupancy_make(work->occupancy, solid);
    }
    if (draws <= CHEAP_DRAWS_PER_SITE || (draws * (double)count <= CHEAP_DRAWS && draws <= MOST_EVEN_DRAWS / 32.0))
        return FR_OK;
    work->areas = fr_arena_array(scratch, solid->triangles.count, sizeof *work->areas);
    if (!work->areas)
        return FR_ERR_MEMORY;
    double total = 0;
    for (size_t t = 0; t < solid->triangles.count; t++) {
        FR_TRY(fr_context_tick(work->context, t, SIZE_MAX));
        total += projected_area(fr_triangle_normal(solid, t)) / 2;
        work->areas[t] = total;
    }
    double depth = measure_depth(work);
    double skin_draws = draws * depth * total / room, least = fr_min(draws, SKIN_DRAW_COST * skin_draws);
    if (least > MOST_DRAWS_AT_ONE_DEPTH && least * (double)count > (double)solid->triangles.count)
        return measure_each_triangle(work, scratch);
    work->depth = least < draws ? depth : 0;
    return FR_OK;
}

/* Rounds the point to where the answer is exact, and counts the bodies that hold it strictly. */
static int count_bodies_at(const fr_solid *solid, fr_vec3 *point)
{
    *point = fr_ray_round(*point);
    fr_winding winding = fr_ray_winding(solid, 0, *point);
    return winding.is_tied ? 0 : winding.number;
}

static bool draw_from_bounds(const sampler *work, fr_random *random, fr_vec3 *point)
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        point->at[k] = work->low.at[k] + fr_random_unit(random) * work->size.at[k];
    int known = work->occupancy ? fr_occupancy_winding(work->occupancy, *point) : FR_OCCUPANCY_UNKNOWN;
    if (known == 0)
        return false;
    *point = fr_ray_round(*point);
    if (known == 1)
        return true;
    double beyond = work->low.x + (point->x < work->low.x + work->size.x / 2 ? -1 : work->size.x + 1);
    fr_winding winding = work->occupancy ? fr_occupancy_cast(work->occupancy, work->solid, *point)
                                         : fr_ray_winding_from(work->solid, *point, (int32_t)beyond, 0);
    return !winding.is_tied && winding.number > 0;
}

static bool draw_from_skin(const sampler *work, fr_random *random, fr_vec3 *point)
{
    uint32_t triangle = draw_triangle(work, random);
    chord line = draw_chord(work->solid, triangle, random);
    double depth = fr_random_unit(random) * (work->depths ? work->depths[triangle] : work->depth),
           reach = depth - NUDGE;
    *point = fr_vec3_step(line.start, line.direction, depth);
    if (clearance(work->solid, line.root, *point, reach) < reach)
        return false;
    int bodies = count_bodies_at(work->solid, point);
    return bodies > 0 && fr_random_unit(random) * bodies < 1;
}

/* The last resort, which favours thin parts but nearly always succeeds. */
static bool draw_from_chord(const sampler *work, fr_random *random, fr_vec3 *point)
{
    const fr_solid *solid = work->solid;
    chord line = draw_chord(solid, draw_any_triangle(solid, random), random);
    *point = fr_vec3_step(line.start, line.direction, fr_random_unit(random) * chord_length(solid, line));
    return count_bodies_at(solid, point) > 0;
}

static fr_status draw_site(const void *source, size_t index, fr_vec3 *site)
{
    const sampler *work = source;
    fr_random random = fr_random_make(work->seed, "uniform", index);
    for (int i = 0; i < MOST_EVEN_DRAWS + MOST_CHORD_DRAWS; i++) {
        if (i % 128 == 127)
            FR_TRY(fr_context_check(work->context));
        fr_vec3 point;
        bool is_inside;
        if (i >= MOST_EVEN_DRAWS)
            is_inside = draw_from_chord(work, &random, &point);
        else
            is_inside = (work->depths || work->depth > 0 ? draw_from_skin : draw_from_bounds)(work, &random, &point);
        if (is_inside) {
            *site = fr_lattice_to_world(&work->solid->lattice, point);
            return FR_OK;
        }
    }
    return fr_fail(work->context, FR_ERR_JOB, "no_room_for_sites",
                   "No point inside the mesh could be found. Give it a thickness, or pass `sites`.");
}

static fr_status place_sites(const fr_setting *setting, fr_arena *scratch, fr_vec3_list *sites)
{
    sampler work = {.context = scratch->context, .solid = setting->solid, .seed = (uint64_t)setting->options->seed};
    const fr_bvh_node *root = setting->solid->nodes.items;
    for (int k = 0; k < 3; k++) {
        work.low.at[k] = root->low[k];
        work.size.at[k] = root->high[k] - root->low[k];
    }
    FR_TRY(choose_region(&work, scratch, (size_t)setting->options->count));
    return fr_sites_draw(setting, draw_site, &work, sites);
}

const fr_pattern fr_pattern_uniform = {.takes = {FR_OPTION(count)}, .is_random = true, .place_sites = place_sites};
