#include "pattern/thin.h"

#include "base/random.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"

#define NUDGE 0x1p-4 /* Steps that keep a ray from meeting the face that it starts on. */
#define SAMPLES 256
#define LEAST_THIN_SAMPLES 6
#define MOST_FILL 0.7   /* Of its own box. A solid that fills more is a block, a pillar or a plate. */
#define MOST_WIDTH 0.12 /* Of a thin place, as a share of the box's diagonal. */
#define LEAST_REACH 0.8 /* How far a thin place runs on in both directions, as a share of its width. */
#define DIRECTIONS 4

/* A line through the material, square to the surface where it starts. In lattice steps. */
typedef struct chord {
    fr_vec3 start, direction, across;
    double length;
    uint32_t root; /* Of its body. */
} chord;

/* The running sum of the triangles' areas, or NULL if there is no memory. */
static double *sum_areas(fr_arena *arena, const fr_solid *solid)
{
    double *sums = fr_arena_array(arena, solid->triangles.count, sizeof *sums), sum = 0;
    for (uint32_t t = 0; sums && t < solid->triangles.count; t++)
        sums[t] = sum += fr_vec3_length(fr_triangle_normal(solid, t));
    return sums;
}

static double reach(const fr_solid *solid, uint32_t root, fr_vec3 from, fr_vec3 direction)
{
    fr_hit hit = fr_ray_cast(solid, root, from, direction, INFINITY);
    return hit.triangle == FR_NONE ? 0 : hit.distance;
}

static chord draw_chord(const fr_solid *solid, const double *areas, fr_random *random)
{
    uint32_t triangle = (uint32_t)fr_random_pick(random, areas, solid->triangles.count);
    double along = sqrt(fr_random_unit(random));
    double across = fr_random_unit(random);
    fr_vec3 a = fr_triangle_corner(solid, triangle, 0), b = fr_triangle_corner(solid, triangle, 1);
    fr_vec3 first = fr_vec3_sub(b, a), second = fr_vec3_sub(fr_triangle_corner(solid, triangle, 2), b);
    chord line = {.direction = fr_vec3_scale(fr_vec3_unit(fr_triangle_normal(solid, triangle)), -1),
                  .across = fr_vec3_unit(first),
                  .root = solid->bodies.items[fr_bvh_body(solid, triangle)].root};
    line.start = fr_vec3_step(fr_vec3_step(a, fr_vec3_step(first, second, across), along), line.direction, NUDGE);
    line.length = reach(solid, line.root, line.start, line.direction);
    return line;
}

fr_status fr_thin_sites_draw(fr_arena *arena, const fr_solid *solid, uint64_t seed, size_t count, fr_vec3_list *sites)
{
    const double *areas = sum_areas(arena, solid);
    if (!areas)
        return FR_ERR_MEMORY;
    fr_random random = fr_random_make(seed, "thin", 0);
    for (size_t i = 0; i < count; i++) {
        if (i % 128 == 0)
            FR_TRY(fr_context_check(arena->context));
        chord line = draw_chord(solid, areas, &random);
        fr_vec3 site = fr_vec3_step(line.start, line.direction, line.length * fr_random_unit(&random) / 2);
        if (!fr_list_push(arena, sites, fr_lattice_to_world(&solid->lattice, site)))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* Whether the middle of the chord lies in a rod. */
static bool is_in_rod(const fr_solid *solid, chord line, double most_width)
{
    static const double turns[DIRECTIONS][2] = {{1, 0}, {0.7071, 0.7071}, {0, 1}, {-0.7071, 0.7071}};
    if (line.length > most_width)
        return false;
    fr_vec3 middle = fr_vec3_step(line.start, line.direction, line.length / 2);
    fr_vec3 third = fr_vec3_cross(line.direction, line.across);
    double width = INFINITY, run = 0;
    for (int k = 0; k < DIRECTIONS; k++) {
        fr_vec3 direction = fr_vec3_step(fr_vec3_scale(line.across, turns[k][0]), third, turns[k][1]);
        double ahead = reach(solid, line.root, middle, direction);
        double behind = reach(solid, line.root, middle, fr_vec3_scale(direction, -1));
        width = fr_min(width, ahead + behind);
        run = fr_max(run, fr_min(ahead, behind));
    }
    return width < most_width && run > LEAST_REACH * width;
}

fr_status fr_has_thin_places(fr_arena *scratch, const fr_solid *solid, fr_vec3 size, bool *has)
{
    *has = false;
    if (solid->volume > MOST_FILL * size.x * size.y * size.z)
        return FR_OK;
    const double *areas = sum_areas(scratch, solid);
    if (!areas)
        return FR_ERR_MEMORY;
    fr_random random = fr_random_make(0, "thin", 0);
    double most_width = MOST_WIDTH * fr_vec3_length(size) / solid->lattice.step;
    int found = 0;
    for (int i = 0; i < SAMPLES && found < LEAST_THIN_SAMPLES; i++)
        found += is_in_rod(solid, draw_chord(solid, areas, &random), most_width);
    *has = found == LEAST_THIN_SAMPLES;
    return FR_OK;
}
