#include "shape/rough/field.h"

#include "base/random.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"

static double squared_distance(const fr_solid *solid, uint32_t triangle, fr_vec3 place, double best)
{
    return fr_triangle_squared_distance(solid->points.items, solid->triangles.items[triangle].points, place, best);
}

#define CREST 1.15 /* The noise is cut off at the height over this. */
#define STIFFEST 1e8
#define BORDER_FALLOFF 1.5 /* The springs of borders and vertices reach 1 / this as far as those of faces. */
#define MOST_TRIANGLES 256 /* With more in reach a point stays: their springs would leave it next to no motion. */

/* Sliding. Each face, border and vertex near a place is a spring against the motion that would take a point off it,
 * stiffer the nearer it is. A spring of stiffness 1 pulls toward the whole shift, and the point rests where they
 * balance. */
typedef struct springs {
    const fr_rough_field *field;
    fr_vec3 place;
    double reach, nearest_vertex;
    fr_vec3 rows[3];
} springs;

static double stiffness_at(const springs *s, double distance)
{
    double x = fr_min(fr_max((distance - FR_ROUGH_SLACK) / (s->reach - FR_ROUGH_SLACK), 0), 1);
    return 1 / fr_max(x * x * (3 - 2 * x), 1 / STIFFEST) - 1;
}

static void resist_along(springs *s, fr_vec3 direction, double stiffness)
{
    for (int k = 0; k < 3; k++)
        s->rows[k] = fr_vec3_step(s->rows[k], direction, stiffness * direction.at[k]);
}

static void resist_all(springs *s, double stiffness)
{
    for (int k = 0; k < 3; k++)
        s->rows[k].at[k] += stiffness;
}

/* False if the triangle is out of reach. */
static bool add_triangle(springs *s, uint32_t triangle)
{
    const fr_solid *solid = s->field->solid;
    double squared = squared_distance(solid, triangle, s->place, s->reach * s->reach);
    if (squared >= s->reach * s->reach)
        return false;
    uint32_t seed = s->field->regions->seeds[triangle];
    if (!fr_region_is_sliver(solid, seed))
        resist_along(s, fr_vec3_unit(fr_triangle_normal(solid, seed)), stiffness_at(s, sqrt(squared)));
    for (int k = 0; k < 3; k++) {
        uint32_t edge = 3 * triangle + (uint32_t)k;
        fr_vec3 start = fr_triangle_corner(solid, triangle, k), offset = fr_vec3_sub(s->place, start);
        s->nearest_vertex = fr_min(s->nearest_vertex, fr_vec3_length(offset));
        if (!fr_edge_rises(solid, edge) || !fr_regions_is_border(s->field->regions, edge))
            continue;
        fr_vec3 side = fr_vec3_sub(fr_triangle_corner(solid, triangle, (k + 1) % 3), start);
        double stiffness = stiffness_at(s, BORDER_FALLOFF * fr_vec3_length(fr_vec3_off_segment(offset, side)));
        resist_all(s, stiffness);
        resist_along(s, side, -stiffness / fr_max(fr_vec3_dot(side, side), 1));
    }
    return true;
}

/* False if there are too many. */
static bool add_triangles(springs *s)
{
    uint32_t added = 0;
    fr_bvh_walk walk;
    const fr_bvh_node *node = fr_bvh_begin(&walk, s->field->solid->nodes.items, 0);
    for (; node && added <= MOST_TRIANGLES; node = fr_bvh_next(&walk))
        if (fr_bvh_squared_distance(node, s->place) < s->reach * s->reach && !fr_bvh_open(&walk, node))
            for (uint32_t t = node->first; t < node->first + node->count; t++)
                added += add_triangle(s, t);
    return added <= MOST_TRIANGLES;
}

/* Elimination needs no pivoting here, since the matrix is positive definite. */
static fr_vec3 solve(fr_vec3 rows[3], fr_vec3 pull)
{
    for (int k = 0; k < 3; k++) {
        for (int i = 0; i < 3; i++) {
            if (i == k)
                continue;
            double factor = rows[i].at[k] / rows[k].at[k];
            rows[i] = fr_vec3_step(rows[i], rows[k], -factor);
            pull.at[i] -= factor * pull.at[k];
        }
    }
    return fr_vec3_make(pull.x / rows[0].x, pull.y / rows[1].y, pull.z / rows[2].z);
}

/* The part of a shift that leaves the outer surface in place: within a region's plane, along a crease or seam, and zero
 * at a vertex. It grows smoothly to the whole shift at the fade depth, and is never longer. */
static fr_vec3 slide_along_surface(const fr_rough_field *field, fr_vec3 place, fr_vec3 shift)
{
    springs s = {.field = field, .place = place, .reach = fr_rough_fade_depth(field), .nearest_vertex = INFINITY};
    if (!add_triangles(&s) || s.nearest_vertex <= FR_ROUGH_SLACK)
        return fr_vec3_make(0, 0, 0);
    resist_all(&s, 1 + stiffness_at(&s, BORDER_FALLOFF * s.nearest_vertex));
    return solve(s.rows, shift);
}

/* The noise is a chain of shears, each of which keeps volumes however steep it is. They are linear between the nodes of
 * a grid, so that cracks get kinks and faces get ridges. */
typedef struct octave {
    double width, height; /* Of the grid in wavelengths, and of the noise in heights. */
    fr_vec3 axes[3];      /* Turned, so that no cut along the world's axes follows the grid. */
} octave;

static const octave octaves[] = {
    {0.14, 0.3, {{{1 / 9., 4 / 9., 8 / 9.}}, {{4 / 9., 7 / 9., -4 / 9.}}, {{8 / 9., -4 / 9., 1 / 9.}}}},
    {0.34, 0.6, {{{2 / 7., 3 / 7., 6 / 7.}}, {{3 / 7., -6 / 7., 2 / 7.}}, {{6 / 7., 2 / 7., -3 / 7.}}}},
    {0.9, 0.8, {{{2 / 3., -1 / 3., 2 / 3.}}, {{2 / 3., 2 / 3., -1 / 3.}}, {{-1 / 3., 2 / 3., 2 / 3.}}}},
};

static double node_value(uint64_t seed, double column, double row)
{
    uint64_t bits = fr_scramble((seed + (uint64_t)(int64_t)column) * 0x9e3779b97f4a7c15U + (uint64_t)(int64_t)row);
    return (double)(bits & 0xffff) / 0x8000 - 1;
}

/* Value noise from -1 to 1 on a grid of triangles with sides of about 1. */
static double noise(uint64_t seed, double x, double y)
{
    x += y / 2;
    double column = floor(x), row = floor(y), across = x - column, up = y - row;
    double between = across > up ? node_value(seed, column + 1, row) : node_value(seed, column, row + 1);
    return (1 - fr_max(across, up)) * node_value(seed, column, row) + fabs(across - up) * between +
           fr_min(across, up) * node_value(seed, column + 1, row + 1);
}

fr_vec3 fr_rough_noise(const fr_rough_field *field, fr_vec3 place)
{
    fr_vec3 at = place;
    uint64_t seed = field->seed;
    for (const octave *o = octaves; o < octaves + sizeof octaves / sizeof *octaves; o++) {
        double scale = 1 / (o->width * field->wavelength);
        for (int k = 0; k < 3; k++) {
            seed = fr_scramble(seed + 1);
            double value = noise(seed, scale * fr_vec3_dot(at, o->axes[(k + 1) % 3]) + 0.31,
                                 scale * fr_vec3_dot(at, o->axes[(k + 2) % 3]) + 0.57);
            at = fr_vec3_step(at, o->axes[k], value * o->height * field->height);
        }
    }
    fr_vec3 shift = fr_vec3_sub(at, place);
    return fr_vec3_scale(shift, 1 / fr_max(CREST * fr_vec3_length(shift) / field->height, 1));
}

fr_vec3 fr_rough_shift(const fr_rough_field *field, fr_vec3 place, double depth)
{
    fr_vec3 whole = fr_rough_noise(field, place);
    if (depth >= fr_rough_fade_depth(field))
        return whole;
    fr_vec3 slide = field->regions ? slide_along_surface(field, place, whole) : fr_vec3_make(0, 0, 0);
    return fr_vec3_step(whole, fr_vec3_sub(slide, whole), fr_rough_surface_share(field, depth));
}
